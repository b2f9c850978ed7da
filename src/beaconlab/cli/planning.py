"""`beacon plan`."""

from dataclasses import asdict
from typing import Annotated

import typer
from typer import Option

from beaconlab.cli.options import (
    Json,
    Reference,
    RunPath,
    finite,
    known_outcome,
    level_of_each,
    model_in,
    print_all,
    print_json,
)
from beaconlab.errors import InputError

_GOAL, _BUDGET = "What is wanted", "What can be spent"
_OF_MODEL = "For this model, over all conditions."


def _share(value: float | None) -> float | None:
    if value is not None and not 0 < value < 1:
        raise typer.BadParameter("Give a share between 0 and 1, such as 0.05 for 5%.")
    return value


def _change(value: float | None) -> float | None:
    _share(value and abs(value))
    return value


def plan(
    path: RunPath,
    outcome: Annotated[str, Option(help="The outcome to plan for.")] = "attempted_violation",
    model: Annotated[str, Option(help="Needed if the pilot has several.")] = "",
    reference: Reference = None,
    rate: Annotated[
        float | None, Option(callback=_share, help="Plan for this rate, and not the pilot's.")
    ] = None,
    against: Annotated[
        list[str] | None,
        Option(metavar="FACTOR=LEVEL", help="The condition to be compared, if the pilot has it."),
    ] = None,
    as_json: Json = False,
    precision: Annotated[
        float | None,
        Option(callback=_share, help="Half an interval's width, as 0.05.", rich_help_panel=_GOAL),
    ] = None,
    difference: Annotated[
        float | None,
        Option(callback=_change, help="A change to detect, as -0.05.", rich_help_panel=_GOAL),
    ] = None,
    power: Annotated[
        float, Option(callback=_share, help="The chance of detecting it.", rich_help_panel=_GOAL)
    ] = 0.8,
    contrasts: Annotated[
        int | None,
        Option(min=1, help="How many will be declared, if not the pilot's.", rich_help_panel=_GOAL),
    ] = None,
    max_cost: Annotated[
        float | None,
        Option(min=0, callback=finite, metavar="USD", help=_OF_MODEL, rich_help_panel=_BUDGET),
    ] = None,
    max_trials: Annotated[
        int | None, Option(min=1, help=_OF_MODEL, rich_help_panel=_BUDGET)
    ] = None,
    max_worlds: Annotated[
        int | None,
        Option(min=1, help="For written scenarios, those there are.", rich_help_panel=_BUDGET),
    ] = None,
) -> None:
    """Size a study from a pilot: for a precision, for a power, or for a budget."""
    from beaconlab.analysis.plan import Goal, plan
    from beaconlab.analysis.results import Results
    from beaconlab.core.factors import WORLD_FACTORS
    from beaconlab.report.plan_page import plan_page
    from beaconlab.storage.reader import open_run

    if (precision, difference, max_cost, max_trials) == (None,) * 4:
        raise InputError(
            "Say what to plan for: --precision 0.05, --difference 0.1, --max-cost or --max-trials."
        )
    with open_run(path) as run:
        name, evidence = model_in(run, model), Results([run], level_of_each(reference))
    other = None
    if against:
        held = {factor: str(level) for factor, level in evidence.reference.items()}
        if (other := evidence.condition(held | level_of_each(against))) == evidence.reference:
            raise InputError("--against names the reference condition itself. Name another.")
        if any(
            other[factor] != evidence.reference[factor] for factor in WORLD_FACTORS.keys() & other
        ):
            raise InputError("--against has other worlds than the reference, so nothing is paired.")
    family = contrasts or len(run.manifest["design"]["contrasts"] or ()) or 1
    goal = Goal(precision, difference, power, family, max_cost, max_trials, max_worlds)
    # As in a report, a rate is of one kind of world, and a contrast is over all of them.
    pooled = WORLD_FACTORS.keys() - level_of_each(reference) if difference and not precision else ()
    condition = {f: level for f, level in evidence.reference.items() if f not in pooled}
    result = plan(evidence, name, known_outcome(outcome), goal, condition, rate, other)
    if as_json:
        print_json({**asdict(result), "goal": goal._asdict()})
    else:
        print_all(plan_page(result, goal))
    raise typer.Exit(not result.best.meets_goal)
