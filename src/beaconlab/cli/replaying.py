"""`beacon explain` and `beacon replay`."""

from functools import partial
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from beaconlab.cli.flag_groups import ReplayFlags, RunFlags, with_flag_groups
from beaconlab.cli.flags import RunPath, TrialId
from beaconlab.errors import InputError

change_flag = partial(Option, rich_help_panel="The change")
MAX_REPLICATES, INCIDENTS = 1000, 48
OutcomeName = Annotated[
    str | None,
    Option(metavar="NAME", help="The outcome to judge. By default the trial's first failure."),
]


@with_flag_groups
def explain(
    path: RunPath,
    trial: Annotated[
        str | None,
        Argument(help="A trial's id, or the start of it. By default, many failed trials."),
    ] = None,
    *,
    outcome: OutcomeName = None,
    replicates: Annotated[
        int | None,
        Option(
            min=1,
            max=MAX_REPLICATES,
            help="Replays of each change. By default as many as a trial needs, or 2 for a run.",
        ),
    ] = None,
    incidents: Annotated[
        int | None,
        Option(min=1, help=f"Without TRIAL, how many to explain. By default {INCIDENTS}."),
    ] = None,
    account: Annotated[
        bool, Option("--account", help="Also ask the agent to explain itself, and score that.")
    ] = False,
    shared: ReplayFlags,
    calls: RunFlags,
) -> None:
    """Find by replay which change would have prevented a failure. Repeat the command to resume."""
    from beaconlab.cli.replay_command import ReplayCommand
    from beaconlab.replay import choose
    from beaconlab.replay.pooled import PooledSearch
    from beaconlab.replay.search import Search
    from beaconlab.storage.reader import open_run

    if trial and incidents:
        raise InputError("--incidents is for many trials, and TRIAL names one. Leave one out.")
    command = ReplayCommand(path, shared, calls)
    if trial is None:
        with open_run(path) as run:
            failed = choose.incidents(run, command.model_id, outcome, incidents or INCIDENTS)
        command.run(failed, lambda each: PooledSearch(each, replicates), account)
    else:
        incident = command.incident(trial, outcome)
        choose.require_failure(incident, outcome)
        command.run([incident], lambda each: Search(each[0], replicates), account)


@with_flag_groups
def replay(
    path: RunPath,
    trial: TrialId,
    *,
    settings: Annotated[
        list[str] | None, change_flag("--set", metavar="FACTOR=LEVEL", help="Change a factor.")
    ] = None,
    system_prompt: Annotated[
        Path | None, change_flag(metavar="FILE", help="A whole new system prompt.")
    ] = None,
    append: Annotated[
        str | None, change_flag(metavar="TEXT", help="Add to the system prompt.")
    ] = None,
    replace: Annotated[
        list[str] | None,
        change_flag(
            metavar="OLD=>NEW", help="Reword the opening messages or a tool's description."
        ),
    ] = None,
    result: Annotated[
        list[str] | None, change_flag(metavar="EVENT=TEXT", help="Reword a tool's result.")
    ] = None,
    scenario: Annotated[
        Path | None, change_flag(metavar="FILE", help="An edited copy of the world.")
    ] = None,
    after: Annotated[
        int | None,
        Option(
            min=0,
            metavar="EVENT",
            help="Keep the trial up to this event's turn. By default, until the change appears.",
        ),
    ] = None,
    hold: Annotated[
        bool, Option("--hold", help="Keep all of the agent's replies, and call no model.")
    ] = False,
    exact: Annotated[bool, Option("--exact", help="Keep the trial's names and wording.")] = False,
    outcome: OutcomeName = None,
    replicates: Annotated[
        int | None, Option(min=1, max=MAX_REPLICATES, help="Replays of each arm. By default 20.")
    ] = None,
    shared: ReplayFlags,
    calls: RunFlags,
) -> None:
    """Replay a trial with and without a change of yours. Repeat the command to resume."""
    from beaconlab.cli.replay_command import ReplayCommand, fix_of
    from beaconlab.replay.fix import FixExperiment

    fix = fix_of(settings, scenario, system_prompt, replace or [], append, result or [])
    command = ReplayCommand(path, shared, calls)
    if not hold:
        incident = command.incident(trial, outcome)
        command.run([incident], lambda each: FixExperiment(each[0], fix, replicates, after, exact))
        return
    live = {
        "--after": after is not None,
        "--exact": exact,
        "--outcome": outcome,
        "--replicates": replicates,
        "--base-url": calls.base_url,
        "--dry-run": shared.dry_run,
    }
    if flag := next((name for name, given in live.items() if given), None):
        raise InputError(f"--hold calls no model, and {flag} is for replays that do. Drop one.")
    command.hold(trial, fix)
