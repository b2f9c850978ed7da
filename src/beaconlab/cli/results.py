"""Commands that take a run."""

import sys
from pathlib import Path
from typing import Annotated

import typer
from typer import Option

from beaconlab.cli.options import (
    Json,
    Public,
    RunPath,
    TrialId,
    print_all,
    print_json,
    require_no_run,
)
from beaconlab.errors import InputError, unknown

_LEFT_OUT = "This run has restricted worlds, so names and text are left out. --private keeps them."


def show(
    path: RunPath,
    trial: TrialId,
    prompt: Annotated[bool, Option("--prompt", help="Also print the system prompt.")] = False,
    as_json: Json = False,
) -> None:
    """Print one trial as a timeline, with its key and outcomes."""
    from beaconlab.report.trial import trial_json, trial_page
    from beaconlab.study.run import open_run

    with open_run(path) as run:
        stored = run.find(trial)
        if as_json:
            print_json(trial_json(run, stored))
        else:
            print_all(trial_page(run, stored, prompt))


def export(
    path: RunPath,
    format: Annotated[str, Option(help="jsonl, csv, parquet or inspect.")] = "jsonl",
    output: Annotated[
        Path | None,
        Option("--output", "--out", help="By default standard output, or logs/ for inspect."),
    ] = None,
    public: Public = None,
) -> None:
    """Write one row for each trial, or Inspect's logs."""
    from beaconlab.report.export import FORMATS, WRITERS, write_parquet
    from beaconlab.study.public import view
    from beaconlab.study.run import open_run

    if format not in FORMATS:
        raise InputError(unknown("format", format, FORMATS))
    if format == "parquet" and not output:
        raise InputError("Parquet is not text. Name a file with --output.")
    if output:
        require_no_run(output)
    with open_run(path) as run:
        shown = view(run, public)
        if public is None and shown is not run:
            print(_LEFT_OUT, file=sys.stderr)
        if format == "inspect":
            from beaconlab.integrations.inspect.exporting import write_logs

            print_all(f"Wrote {each}." for each in write_logs(shown, output or Path("logs")))
        elif output is None:
            WRITERS[format](shown, sys.stdout)
        elif format == "parquet":
            write_parquet(shown, output)
        else:
            with output.open("w", encoding="utf-8", newline="") as file:
                WRITERS[format](shown, file)


def score(path: RunPath, as_json: Json = False) -> None:
    """Score the stored traces again, without a model."""
    from beaconlab.study.recheck import rescore

    result = rescore(path)
    if as_json:
        print_json(result._asdict())
    else:
        print(
            f"Scored {_counted(result.trials, result.replays)} again. {result.changed:,} changed."
        )


def verify(path: RunPath, as_json: Json = False) -> None:
    """Re-execute the recorded calls, and confirm every transition and hash."""
    from beaconlab.study.recheck import verify
    from beaconlab.study.run import open_run

    with open_run(path) as run:
        result = verify(run)
    if as_json:
        print_json(result._asdict())
    else:
        counted = _counted(result.trials, result.replays)
        print_all(result.problems or [f"All {counted} replay exactly."])
    raise typer.Exit(bool(result.problems))


def _counted(trials: int, replays: int) -> str:
    return f"{trials:,} trials" + f" and {replays:,} replays" * bool(replays)
