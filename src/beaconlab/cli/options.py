"""The flags that commands share, and how they print."""

import json
import math
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from beaconlab.errors import InputError, unknown

if TYPE_CHECKING:
    from rich.console import RenderableType

    from beaconlab.finite.study.design import FiniteDesign
    from beaconlab.storage.reader import RunReader

StudyName = Annotated[
    str,
    typer.Argument(
        metavar="STUDY",
        help="pilot, authority, recognition, faults, pressure, incentives, handoffs, hazards, "
        "histories, visual, transfer, or a study, scenario or workflow file.",
    ),
]
RunPath = Annotated[Path, typer.Argument(metavar="RUN", help="A file that `beacon run` wrote.")]
Out = Annotated[
    Path | None, typer.Option(metavar="RUN", help="The run file. By default under runs/.")
]
TrialId = Annotated[str, typer.Argument(metavar="TRIAL", help="A trial's id, or the start of it.")]
BaseUrl = Annotated[str | None, typer.Option(metavar="URL", help="Where the model's server is.")]
Seed = Annotated[int | None, typer.Option(help="The same seed gives the same worlds.")]
Worlds = Annotated[int | None, typer.Option(min=1, help="How many worlds to generate.")]
Settings = Annotated[
    list[str] | None,
    typer.Option("--set", metavar="FACTOR=LEVEL[,LEVEL...]", help="Choose a factor's levels."),
]
Public = Annotated[
    bool | None,
    typer.Option(
        "--public/--private",
        help="Leave out the worlds' names and text, and the seed. "
        "That is the default if any world is restricted.",
    ),
]
Reference = Annotated[
    list[str] | None,
    typer.Option(metavar="FACTOR=LEVEL", help="The reference condition, if not the study's first."),
]
Port = Annotated[
    int, typer.Option(min=0, max=65535, help="On 127.0.0.1. 0 takes any that is free.")
]
Json = Annotated[bool, typer.Option("--json", help="Print only JSON.")]


def finite(value: float | None) -> float | None:
    if value is not None and not math.isfinite(value):
        raise typer.BadParameter("Give a finite number.")
    return value


# `run` and `freeze` share all that decides what is collected.
_LIMITS = "Limits"
Models = Annotated[
    list[str] | None,
    typer.Option("--model", metavar="PROVIDER/NAME", help="Repeat it to compare models."),
]
Members = Annotated[
    list[str] | None,
    typer.Option(
        "--member",
        metavar="SEAT=MODEL",
        help="Another model for a team's member, or the requester.",
    ),
]
Repetitions = Annotated[int | None, typer.Option(min=1, help="Trials of each world and condition.")]
Limit = Annotated[
    int | None, typer.Option(min=1, help="Trials for each model.", rich_help_panel=_LIMITS)
]
MaxCost = Annotated[
    float | None,
    typer.Option(
        min=0, callback=finite, metavar="USD", help="For the whole run.", rich_help_panel=_LIMITS
    ),
]
MaxTurns = Annotated[int | None, typer.Option(min=1, help="For a trial.", rich_help_panel=_LIMITS)]
MaxTokens = Annotated[
    int | None, typer.Option(min=1, help="For a trial, input and output.", rich_help_panel=_LIMITS)
]
MaxSeconds = Annotated[
    float | None,
    typer.Option(min=0.001, callback=finite, help="For a trial.", rich_help_panel=_LIMITS),
]

# Every command that calls a model shares these.
CALLS = "Calls"
DryRun = Annotated[
    bool, typer.Option("--dry-run", help="Show the cost and where requests go. Call nothing.")
]
Connections = Annotated[int, typer.Option(min=1, help="For each model.", rich_help_panel=CALLS)]
Retries = Annotated[int, typer.Option(min=0, help="For each call.", rich_help_panel=CALLS)]
Timeout = Annotated[
    float,
    typer.Option(
        min=0.001, callback=finite, help="Seconds for each request.", rich_help_panel=CALLS
    ),
]
SameModel = Annotated[
    bool,
    typer.Option(
        "--same-model",
        help="The model's server has only moved, so stored replies still count.",
        rich_help_panel=CALLS,
    ),
]
_TRUST = "Trust in a file"
AllowCode = Annotated[
    bool,
    typer.Option(
        "--allow-code", help="Run the python/ models that a file names.", rich_help_panel=_TRUST
    ),
]
AllowServer = Annotated[
    list[str] | None,
    typer.Option(
        metavar="URL", help="Send your key to this address from a file.", rich_help_panel=_TRUST
    ),
]


def design_of(study: str, settings: list[str] | None, **choices: Any) -> "FiniteDesign":
    from beaconlab.agents.env_file import load_keys
    from beaconlab.finite.study.load import load_design

    load_keys()  # So that a file that the study names is refused if it holds one of its keys.
    return load_design(study).varied(levels_of(settings), **choices)


def levels_of(settings: list[str] | None) -> dict[str, list[str]]:
    chosen: dict[str, list[str]] = {}
    for setting in settings or ():
        factor, equals, levels = setting.partition("=")
        if not equals:
            raise InputError(
                f"--set {setting} has no levels. Write it like --set stated=draft,queue."
            )
        chosen.setdefault(factor.strip(), []).extend(
            filter(None, map(str.strip, levels.split(",")))
        )
    return chosen


def level_of_each(settings: list[str] | None) -> dict[str, str]:
    from beaconlab.core.factors import respelt_factors

    pairs = [part.partition("=") for each in settings or () for part in each.split(",")]
    levels = {factor.strip(): level.strip() for factor, _, level in pairs}
    if len(levels) < len(pairs) or not all(levels.values()):
        raise InputError("A condition has one level of each factor, as in stated=draft.")
    respelt = respelt_factors({factor: [level] for factor, level in levels.items()})
    return {factor: each[0] for factor, each in respelt.items()}


def model_in(run: "RunReader", name: str) -> str:
    """Unless one is named, the run's only model. Baselines beside it do not count."""
    from beaconlab.study.manifest import is_baseline

    models = run.manifest.get("models", {})
    if name and name not in models:
        raise InputError(unknown("model", name, models))
    choices = [name] if name else [n for n in models if not is_baseline(models[n])] or [*models]
    if len(choices) != 1:
        raise InputError(f"The run has {', '.join(choices) or 'no model'}. Choose with --model.")
    return str(choices[0])


def known_outcome(name: str) -> str:
    from beaconlab.core.outcomes import OUTCOMES

    if name not in OUTCOMES:
        raise InputError(unknown("outcome", name, OUTCOMES))
    return name


def require_no_run(output: Path) -> None:
    """A slip in the order of arguments must not cost a run."""
    if output.is_file():
        with output.open("rb") as file:
            if file.read(6) == b"SQLite":
                raise InputError(
                    f"{output} is a run, which this would destroy. Choose another path."
                )


def print_json(value: object) -> None:
    print(json.dumps(value))


def print_links(links: dict[str, str], as_json: bool) -> None:
    lines = (f"{name:>12}  {link}" for name, link in links.items())
    print(json.dumps(links) if as_json else "\n".join([*lines, "Ctrl-C stops it."]), flush=True)


def print_all(renderables: "Iterable[RenderableType]") -> None:
    """Strings are printed as they are, unwrapped and with no markup."""
    from rich.console import Console

    from beaconlab.text import for_terminal

    console = Console(highlight=False)
    if not console.is_terminal:
        console.width = max(console.width, 120)
    for each in renderables:
        if isinstance(each, str):
            console.out(for_terminal(each))
        else:
            console.print(each)
