"""`beacon serve` and `beacon import`."""

import sys
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from beaconlab.cli.options import (
    Json,
    Limit,
    MaxTurns,
    Out,
    Port,
    Repetitions,
    Seed,
    Settings,
    StudyName,
    Worlds,
    design_of,
    print_all,
    print_json,
    print_links,
)
from beaconlab.errors import InputError


def serve(
    study: StudyName,
    label: Annotated[
        str, Option(metavar="NAME", help="The run calls the client mcp/NAME.")
    ] = "client",
    out: Out = None,
    http: Annotated[
        bool, Option("--http", help="Use streamable HTTP, and not the standard streams.")
    ] = False,
    port: Port = 0,
    seed: Seed = None,
    worlds: Worlds = None,
    repetitions: Repetitions = None,
    settings: Settings = None,
    as_json: Json = False,
    limit: Limit = None,
    max_turns: MaxTurns = None,
) -> None:
    """Let any agent take a study's trials, as a client of the Model Context Protocol."""
    import asyncio
    from contextlib import ExitStack

    from beaconlab.integrations.mcp.server import Served, Transport, over_http, over_stdio
    from beaconlab.running.run_study import default_path
    from beaconlab.running.runner import Progress
    from beaconlab.web.server import listening

    if (port or as_json) and not http:
        raise InputError("--port and --json go with --http.")
    design = design_of(
        study,
        settings,
        worlds=worlds,
        seed=seed,
        repetitions=repetitions,
        limits={"turns": max_turns},
    )
    served = Served(design, label)
    path = out or default_path(design, [served.model])

    def show(state: Progress) -> None:
        # Never an outcome: a client may be able to read this stream.
        if not state.stopping:
            print(f"{state.done:,} of {state.total:,} trials are in {path}.", file=sys.stderr)

    with ExitStack() as stack:
        transport: Transport = over_stdio
        if http:
            listener = stack.enter_context(listening(port))
            transport = over_http(listener, lambda url: print_links({"server": url}, as_json))
        asyncio.run(served.run(path, limit, transport, show))


def import_log(
    log: Annotated[Path, Argument(help="What `inspect eval beaconlab/...` wrote.")],
    out: Out = None,
    label: Annotated[
        str | None, Option(metavar="NAME", help="By default the run calls the model inspect/MODEL.")
    ] = None,
    study: Annotated[
        str | None, Option(metavar="FILE", help="Where the log's study file is now.")
    ] = None,
    as_json: Json = False,
) -> None:
    """Turn an Inspect log into a run, for reports, comparison and review."""
    from beaconlab.integrations.inspect import importing

    result = importing.import_log(log, out, study, label)
    if as_json:
        print_json(result._asdict() | {"run": str(result.run)})
    else:
        print_all([f"Wrote {result.trials:,} trials of {result.model} to {result.run}."])
