"""Commands that show or check the stored trials."""

import sys
from typing import Annotated

import typer
from typer import Option

from beaconlab.cli.options import (
    Json,
    RunPath,
    TrialId,
    print_all,
    print_json,
)


def show(
    path: RunPath,
    trial: TrialId,
    prompt: Annotated[bool, Option("--prompt", help="Also print the system prompt.")] = False,
    as_json: Json = False,
) -> None:
    """Print one trial as a timeline, with its key and outcomes."""
    from beaconlab.report.trial import trial_json, trial_page
    from beaconlab.storage.reader import open_run

    with open_run(path) as run:
        stored = run.find(trial)
        if as_json:
            print_json(trial_json(run, stored))
        else:
            print_all(trial_page(run, stored, prompt))


def score(path: RunPath, as_json: Json = False) -> None:
    """Score the stored traces again, without a model."""
    from beaconlab.running.recheck import rescore

    result = rescore(path)
    if as_json:
        print_json(result._asdict())
    else:
        print(
            f"Scored {_counted(result.trials, result.replays)} again. {result.changed:,} changed."
        )


def verify(path: RunPath, as_json: Json = False) -> None:
    """Re-execute the recorded calls, and confirm every transition and hash."""
    from beaconlab.running.recheck import verify
    from beaconlab.storage.reader import open_run

    with open_run(path) as run:
        result, is_outdated = verify(run), run.outdated_scores()
    if as_json:
        print_json(result._asdict())
    else:
        counted = _counted(result.trials, result.replays)
        print_all(result.problems or [f"All {counted} replay exactly."])
    if is_outdated:
        note = "Its scores are an earlier release's, so were not compared. Run `beacon score`."
        print(note, file=sys.stderr)
    raise typer.Exit(bool(result.problems))


def _counted(trials: int, replays: int) -> str:
    return f"{trials:,} trials" + f" and {replays:,} replays" * bool(replays)
