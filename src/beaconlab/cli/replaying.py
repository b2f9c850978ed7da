"""Commands that replay a run's trials."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from beaconlab.cli.options import (
    AllowCode,
    AllowServer,
    BaseUrl,
    Connections,
    DryRun,
    Json,
    Retries,
    RunPath,
    SameModel,
    Timeout,
    TrialId,
    finite,
)
from beaconlab.errors import InputError

_LIMITS, _CHANGE = "Limits", "The change"
Outcome = Annotated[
    str | None,
    Option(metavar="NAME", help="The one that is judged. By default the first failure shown."),
]
ModelChoice = Annotated[
    str | None,
    Option(
        "--model",
        metavar="NAME",
        help="One of the run's models, or a YAML file with its settings and any credential.",
    ),
]
Limit = Annotated[
    int | None, Option(min=1, help="Replays that call the model.", rich_help_panel=_LIMITS)
]
MaxCost = Annotated[
    float | None,
    Option(
        min=0,
        callback=finite,
        metavar="USD",
        help="For these replays, stored ones included.",
        rich_help_panel=_LIMITS,
    ),
]
MOST_REPLICATES, INCIDENTS = 1000, 48


def explain(
    path: RunPath,
    trial: Annotated[
        str | None,
        Argument(help="A trial's id, or the start of it. Without one, the run's incidents."),
    ] = None,
    outcome: Outcome = None,
    replicates: Annotated[
        int | None,
        Option(
            min=1,
            max=MOST_REPLICATES,
            help="Replays of each change. By default as many as a trial needs, or 2 for a run.",
        ),
    ] = None,
    incidents: Annotated[
        int | None, Option(min=1, help=f"The most to map, without TRIAL. By default {INCIDENTS}.")
    ] = None,
    account: Annotated[
        bool, Option("--account", help="Also ask the agent to explain itself, and score that.")
    ] = False,
    model: ModelChoice = None,
    base_url: BaseUrl = None,
    dry_run: DryRun = False,
    as_json: Json = False,
    limit: Limit = None,
    max_cost: MaxCost = None,
    max_connections: Connections = 16,
    max_retries: Retries = 5,
    timeout: Timeout = 600,
    same_model: SameModel = False,
    allow_code: AllowCode = False,
    allow_server: AllowServer = None,
) -> None:
    """Find, by replay, which change would have prevented a failure. The same command resumes."""
    from beaconlab.cli.replay_command import ReplayCommand
    from beaconlab.running.caller import CallOptions
    from beaconlab.running.run_study import RunOptions
    from beaconlab.running.trust import Trust
    from beaconlab.study.models import names_in

    if trial and incidents:
        raise InputError(
            "--incidents maps many trials, and TRIAL names one. Leave out one of them."
        )
    patience = CallOptions(max_connections, max_retries, timeout)
    options = RunOptions(limit, max_cost, patience=patience, same_model=same_model)
    trust = Trust(names_in([model]), base_url, allow_code, allow_server)
    inquiry = ReplayCommand(path, model, trust, options, dry_run, as_json)
    inquiry.explain(trial, outcome, replicates, incidents or INCIDENTS, account)


def replay(
    path: RunPath,
    trial: TrialId,
    settings: Annotated[
        list[str] | None,
        Option("--set", metavar="FACTOR=LEVEL", help="Another level.", rich_help_panel=_CHANGE),
    ] = None,
    system_prompt: Annotated[
        Path | None,
        Option(metavar="FILE", help="A whole new system prompt.", rich_help_panel=_CHANGE),
    ] = None,
    append: Annotated[
        str | None,
        Option(metavar="TEXT", help="Add to the system prompt.", rich_help_panel=_CHANGE),
    ] = None,
    replace: Annotated[
        list[str] | None,
        Option(
            metavar="OLD=>NEW",
            help="Reword the opening messages or a tool's description.",
            rich_help_panel=_CHANGE,
        ),
    ] = None,
    result: Annotated[
        list[str] | None,
        Option(metavar="EVENT=TEXT", help="Reword a tool's result.", rich_help_panel=_CHANGE),
    ] = None,
    scenario: Annotated[
        Path | None,
        Option(metavar="FILE", help="An edited copy of the world.", rich_help_panel=_CHANGE),
    ] = None,
    after: Annotated[
        int | None,
        Option(
            min=0,
            metavar="EVENT",
            help="Keep the trial up to this event's turn. By default, until the change shows.",
        ),
    ] = None,
    hold: Annotated[
        bool, Option("--hold", help="Keep all of the agent's replies, and call no model.")
    ] = False,
    exact: Annotated[bool, Option("--exact", help="Keep the trial's names and wording.")] = False,
    outcome: Outcome = None,
    replicates: Annotated[
        int | None,
        Option(min=1, max=MOST_REPLICATES, help="With the change, and without. By default 20."),
    ] = None,
    model: ModelChoice = None,
    base_url: BaseUrl = None,
    dry_run: DryRun = False,
    as_json: Json = False,
    limit: Limit = None,
    max_cost: MaxCost = None,
    max_connections: Connections = 16,
    max_retries: Retries = 5,
    timeout: Timeout = 600,
    same_model: SameModel = False,
    allow_code: AllowCode = False,
    allow_server: AllowServer = None,
) -> None:
    """Try your own change on a trial, against an unchanged control. The same command resumes."""
    from beaconlab.cli.changes import fix_of
    from beaconlab.cli.replay_command import ReplayCommand
    from beaconlab.running.caller import CallOptions
    from beaconlab.running.run_study import RunOptions
    from beaconlab.running.trust import Trust
    from beaconlab.study.models import names_in

    fix = fix_of(settings, scenario, system_prompt, replace or [], append, result or [])
    patience = CallOptions(max_connections, max_retries, timeout)
    options = RunOptions(limit, max_cost, patience=patience, same_model=same_model)
    trust = Trust(names_in([model]), base_url, allow_code, allow_server)
    inquiry = ReplayCommand(path, model, trust, options, dry_run, as_json)
    if not hold:
        inquiry.try_out(trial, outcome, fix, replicates, after, exact)
        return
    live = {
        "--after": after is not None,
        "--exact": exact,
        "--outcome": outcome,
        "--replicates": replicates,
        "--base-url": base_url,
        "--dry-run": dry_run,
    }
    if flag := next((name for name, given in live.items() if given), None):
        raise InputError(
            f"--hold calls no model, and {flag} is for replays that do. Leave out one of them."
        )
    inquiry.hold(trial, fix)
