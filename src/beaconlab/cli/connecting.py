"""`beacon serve` and `beacon import`."""

import sys
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from beaconlab.cli.flag_groups import WorldFlags, with_flag_groups
from beaconlab.cli.flags import Json, Limit, MaxTurns, Out, Port, Repetitions, StudyName
from beaconlab.cli.output import print_links, print_result
from beaconlab.errors import InputError
from beaconlab.running.pool import Progress


@with_flag_groups
def serve(
    study: StudyName,
    *,
    label: Annotated[str, Option(metavar="NAME", help="Record the agent as mcp/NAME.")] = "client",
    out: Out = None,
    http: Annotated[bool, Option("--http", help="Use streamable HTTP instead of stdio.")] = False,
    port: Port = 0,
    chosen: WorldFlags,
    repetitions: Repetitions = None,
    as_json: Json = False,
    limit: Limit = None,
    max_turns: MaxTurns = None,
) -> None:
    """Serve a study's trials to any agent that speaks the Model Context Protocol (MCP)."""
    import asyncio
    from contextlib import ExitStack

    from beaconlab.integrations.mcp.server import StudyServer, Transport, over_http, over_stdio
    from beaconlab.running.run_study import default_path
    from beaconlab.web.server import listening

    if (port or as_json) and not http:
        raise InputError("--port and --json go with --http.")
    design = chosen.design(study, repetitions=repetitions, limits={"turns": max_turns})
    served = StudyServer(design, label)
    path = out or default_path(design, [served.model])

    def show(state: Progress) -> None:
        # Print no outcomes here, since the agent may be able to read this stream.
        if not state.stopping:
            print(f"{state.done:,} of {state.total:,} trials are in {path}.", file=sys.stderr)

    with ExitStack() as stack:
        transport: Transport = over_stdio
        if http:
            listener = stack.enter_context(listening(port))
            transport = over_http(listener, lambda url: print_links({"server": url}, as_json))
        asyncio.run(served.run(path, limit, transport, show))


def import_log(
    log: Annotated[Path, Argument(help="A log that `inspect eval beaconlab/...` wrote.")],
    out: Out = None,
    label: Annotated[
        str | None, Option(metavar="NAME", help="The model's name. By default inspect/MODEL.")
    ] = None,
    study: Annotated[
        str | None, Option(metavar="FILE", help="Where the log's study file is now.")
    ] = None,
    as_json: Json = False,
) -> None:
    """Turn an Inspect log into a run, for reports, comparison and review."""
    from beaconlab.integrations.inspect import importing

    result = importing.import_log(log, out, study, label)
    line = f"Wrote {result.trials:,} trials of {result.model} to {result.run}."
    print_result(as_json, result._asdict() | {"run": str(result.run)}, [line])
