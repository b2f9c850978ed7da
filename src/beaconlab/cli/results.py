"""Commands that take a run."""

import shlex
import sys
from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from beaconlab.cli.options import Json, Public, RunPath, print_all, print_json
from beaconlab.errors import InputError, unknown

_LEFT_OUT = "This run has restricted worlds, so names and text are left out. --private keeps them."


def report(
    path: RunPath,
    by: Annotated[
        list[str] | None, Option(help="Split each condition by `category` or a tag of the worlds.")
    ] = None,
    everything: Annotated[
        bool, Option("--all", help="Also show lesser outcomes never seen.")
    ] = False,
    selecting: Annotated[
        bool,
        Option("--select", help="Pick by each scoring regime, and compare on held-out worlds."),
    ] = False,
    public: Public = None,
    as_json: Json = False,
) -> None:
    """Print each layer's rates with their intervals, by model and condition."""
    from beaconlab.report.summary import summarise
    from beaconlab.report.tables import tables
    from beaconlab.study.public import view
    from beaconlab.study.run import open_run

    with open_run(path) as run:
        shown = view(run, public)
        for name in by or ():
            if name in run.tags() and name not in shown.tags():
                raise InputError(f"A public report leaves out the tag {name!r}. Add --private.")
        summary = summarise(shown, by or (), everything, selecting)
    if as_json:
        # A default path is made from the study's name and its seed.
        print_json({"run": str(path) if shown is run else None, **asdict(summary)})
        return
    print_all(tables(summary, everything))
    if shown is run and (trial := summary.instructive_trial):
        command = shlex.join([_program(), "show", str(path), trial])
        print_all(["\nThe most instructive trial:", f"  {command}"])


def show(
    path: RunPath,
    trial: Annotated[str, Argument(help="A trial's id, or the start of it.")],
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
    format: Annotated[str, Option(help="jsonl or csv.")] = "jsonl",
    output: Annotated[Path | None, Option(help="By default, standard output.")] = None,
    public: Public = None,
) -> None:
    """Write one row for each trial."""
    from beaconlab.report.export import WRITERS
    from beaconlab.study.public import view
    from beaconlab.study.run import open_run

    if format not in WRITERS:
        raise InputError(unknown("format", format, WRITERS))
    with open_run(path) as run:
        shown = view(run, public)
        if public is None and shown is not run:
            print(_LEFT_OUT, file=sys.stderr)
        if output is None:
            WRITERS[format](shown, sys.stdout)
        elif output.exists() and output.samefile(path):
            raise InputError("--output is the run itself, which would destroy it. Choose another.")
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


def _program() -> str:
    """How to call Beacon again, which outside an active virtual environment takes its path."""
    from shutil import which

    return "beacon" if which("beacon") or Path(sys.argv[0]).stem != "beacon" else sys.argv[0]
