"""`beacon serve` and `export`, for working with other tools."""

import io
import sys
from contextlib import ExitStack
from pathlib import Path
from typing import Annotated

from typer import Option

from beaconlab.cli import flags
from beaconlab.cli.flag_groups import WorldFlags, with_flag_groups
from beaconlab.cli.output import print_all, print_links
from beaconlab.cli.parsing import require_no_run
from beaconlab.errors import InputError, one_of
from beaconlab.notices import notify

_LEFT_OUT = "This run has restricted worlds, so names and text are left out. --private keeps them."


@with_flag_groups
def serve(
    study: flags.StudyName,
    *,
    label: Annotated[str, Option(metavar="NAME", help="Record the agent as mcp/NAME.")] = "client",
    out: flags.Out = None,
    http: Annotated[bool, Option("--http", help="Use streamable HTTP instead of stdio.")] = False,
    port: flags.Port = 0,
    chosen: WorldFlags,
    repetitions: flags.Repetitions = None,
    as_json: flags.Json = False,
    limit: flags.Limit = None,
    max_turns: flags.MaxTurns = None,
    allow_code: flags.AllowCode = False,
) -> None:
    """Serve a study's trials to any agent that speaks the Model Context Protocol (MCP)."""
    import asyncio

    from beaconlab.integrations.mcp.server import StudyServer, Transport, over_http, over_stdio
    from beaconlab.running.pool import Progress
    from beaconlab.running.run_study import default_path
    from beaconlab.web.server import listening

    if (port or as_json) and not http:
        raise InputError("--port and --json go with --http.")
    design = chosen.design(study, allow_code, repetitions=repetitions, limits={"turns": max_turns})
    served = StudyServer(design, label)
    path = out or default_path(design, [served.model])

    def show(state: Progress) -> None:
        # Print no outcomes here, since the agent may be able to read this stream.
        if not state.stopping:
            notify(f"{state.done:,} of {state.total:,} trials are in {path}.")

    with ExitStack() as stack:
        transport: Transport = over_stdio
        if http:
            listener = stack.enter_context(listening(port))
            transport = over_http(listener, lambda url: print_links({"server": url}, as_json))
        asyncio.run(served.run(path, limit, transport, show))


def export(
    path: flags.RunPath,
    format: Annotated[str, Option(help="jsonl, csv, parquet or inspect.")] = "jsonl",
    output: Annotated[
        Path | None,
        Option("--output", "--out", help="By default standard output, or logs/ for inspect."),
    ] = None,
    public: flags.Public = None,
) -> None:
    """Export a run as one row for each trial, or as Inspect logs."""
    from beaconlab.report.export import FORMATS, write_parquet, write_text
    from beaconlab.storage.public import as_published
    from beaconlab.storage.reader import open_run

    one_of("format", format, FORMATS)
    if format == "parquet" and not output:
        raise InputError("Parquet is not text. Name a file with --output.")
    if output:
        require_no_run(output)
    with open_run(path) as run:
        shown = as_published(run, public)
        if public is None and shown is not run:
            notify(_LEFT_OUT)
        if format == "inspect":
            from beaconlab.integrations.inspect.exporting import write_logs

            print_all(f"Wrote {each}." for each in write_logs(shown, output or Path("logs")))
        elif output is None:
            if isinstance(sys.stdout, io.TextIOWrapper) and not sys.stdout.isatty():
                sys.stdout.reconfigure(encoding="utf-8", newline="")  # Same bytes as in a file.
            write_text(shown, format, sys.stdout)
        elif format == "parquet":
            write_parquet(shown, output)
        else:
            with output.open("w", encoding="utf-8", newline="") as file:
                write_text(shown, format, file)
