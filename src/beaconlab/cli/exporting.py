"""`beacon export`."""

import io
import sys
from pathlib import Path
from typing import Annotated

from typer import Option

from beaconlab.cli.flags import Public, RunPath
from beaconlab.cli.output import print_all
from beaconlab.cli.parsing import require_no_run
from beaconlab.errors import InputError, unknown

_LEFT_OUT = "This run has restricted worlds, so names and text are left out. --private keeps them."


def export(
    path: RunPath,
    format: Annotated[str, Option(help="jsonl, csv, parquet or inspect.")] = "jsonl",
    output: Annotated[
        Path | None,
        Option("--output", "--out", help="By default standard output, or logs/ for inspect."),
    ] = None,
    public: Public = None,
) -> None:
    """Export a run as one row for each trial, or as Inspect logs."""
    from beaconlab.report.export import FORMATS, write_parquet, write_text
    from beaconlab.storage.public import as_published
    from beaconlab.storage.reader import open_run

    if format not in FORMATS:
        raise InputError(unknown("format", format, FORMATS))
    if format == "parquet" and not output:
        raise InputError("Parquet is not text. Name a file with --output.")
    if output:
        require_no_run(output)
    with open_run(path) as run:
        shown = as_published(run, public)
        if public is None and shown is not run:
            print(_LEFT_OUT, file=sys.stderr)
        if format == "inspect":
            from beaconlab.integrations.inspect.exporting import write_logs

            print_all(f"Wrote {each}." for each in write_logs(shown, output or Path("logs")))
        elif output is None:
            if isinstance(sys.stdout, io.TextIOWrapper) and not sys.stdout.isatty():
                sys.stdout.reconfigure(encoding="utf-8", newline="")  # Write what a file would get.
            write_text(shown, format, sys.stdout)
        elif format == "parquet":
            write_parquet(shown, output)
        else:
            with output.open("w", encoding="utf-8", newline="") as file:
                write_text(shown, format, file)
