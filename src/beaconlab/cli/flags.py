"""The single flags and arguments that several commands share."""

import math
from functools import partial
from pathlib import Path
from typing import Annotated

from typer import Argument, BadParameter, Option

limit_flag = partial(Option, rich_help_panel="Limits")
call_flag = partial(Option, rich_help_panel="Calls")
trust_flag = partial(Option, rich_help_panel="Trust in a file")


def finite(value: float | None) -> float | None:
    if value is not None and not math.isfinite(value):
        raise BadParameter("Give a finite number.")
    return value


cost_flag = partial(limit_flag, min=0, callback=finite, metavar="USD")
StudyName = Annotated[
    str,
    Argument(
        metavar="STUDY",
        help="pilot, authority, recognition, faults, pressure, incentives, handoffs, hazards, "
        "histories, visual, transfer, unannounced, desks, or a study, scenario or workflow file.",
    ),
]
RunPath = Annotated[
    Path, Argument(metavar="RUN", help="A file that `beacon run` or `import` wrote.")
]
TrialId = Annotated[str, Argument(metavar="TRIAL", help="A trial's id, or the start of it.")]
Out = Annotated[Path | None, Option(metavar="RUN", help="The run file. By default under runs/.")]
AllowCode = Annotated[
    bool, Option("--allow-code", help="Run the Python scenario that a study file names.")
]
RulesFile = Annotated[
    Path | None,
    Option("--rules", metavar="FILE", help="A Python file of rules or a scenario, which is run."),
]
Seed = Annotated[int | None, Option(help="The same seed gives the same worlds.")]
Settings = Annotated[
    list[str] | None,
    Option("--set", metavar="FACTOR=LEVEL[,LEVEL...]", help="Choose a factor's levels."),
]
Public = Annotated[
    bool | None,
    Option(
        "--public/--private",
        help="Leave out the worlds' names and text, and the seed. "
        "That is the default if any world is restricted.",
    ),
]
Reference = Annotated[
    list[str] | None,
    Option(metavar="FACTOR=LEVEL", help="The reference condition, if not the study's first."),
]
Port = Annotated[int, Option(min=0, max=65535, help="The port on 127.0.0.1. 0 picks a free one.")]
LinkPort = Annotated[
    int | None,
    Option(min=0, max=65535, help="The port on 127.0.0.1, if not the usual. 0 picks a free one."),
]
NewLinks = Annotated[
    bool, Option("--new-links", help="Revoke this command's earlier links, and make new ones.")
]
Json = Annotated[bool, Option("--json", help="Print only JSON.")]
DryRun = Annotated[
    bool, Option("--dry-run", help="Show the cost and where requests go, and call no model.")
]
Models = Annotated[
    list[str] | None,
    Option("--model", metavar="PROVIDER/NAME", help="The model to test. Repeat it for several."),
]
Members = Annotated[
    list[str] | None,
    Option("--member", metavar="SEAT=MODEL", help="The model of a team member or the requester."),
]
Repetitions = Annotated[int | None, Option(min=1, help="Trials of each world and condition.")]
Limit = Annotated[int | None, limit_flag(min=1, help="The most trials for each model.")]
MaxCost = Annotated[float | None, cost_flag(help="The most to spend on the whole run.")]
MaxTurns = Annotated[int | None, limit_flag(min=1, help="The most turns in a trial.")]
