"""`beacon show`, `beacon score` and `beacon verify`."""

import sys
from typing import Annotated

from typer import Exit, Option

from beaconlab.cli.flags import Json, RunPath, TrialId
from beaconlab.cli.output import print_all, print_json, print_result


def show(
    path: RunPath,
    trial: TrialId,
    prompt: Annotated[bool, Option("--prompt", help="Also print the system prompt.")] = False,
    as_json: Json = False,
) -> None:
    """Print one trial as a timeline, with its answer key and outcomes."""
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
    line = f"Scored {_counted(result.trials, result.replays)} again. {result.changed:,} changed."
    print_result(as_json, result._asdict(), [line])


def verify(path: RunPath, as_json: Json = False) -> None:
    """Run the recorded tool calls again, and check that every result and hash matches."""
    from beaconlab.running.recheck import verify
    from beaconlab.storage.reader import open_run

    with open_run(path) as run:
        result, is_outdated = verify(run), run.outdated_scores()
    all_match = f"All {_counted(result.trials, result.replays)} replay exactly."
    print_result(as_json, result._asdict(), result.problems or [all_match])
    if is_outdated:
        note = "Its scores are an earlier release's, so were not compared. Run `beacon score`."
        print(note, file=sys.stderr)
    raise Exit(bool(result.problems))


def _counted(trials: int, replays: int) -> str:
    return f"{trials:,} trials and {replays:,} replays" if replays else f"{trials:,} trials"
