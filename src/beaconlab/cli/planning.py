"""`beacon plan`."""

from dataclasses import asdict
from functools import partial
from typing import Annotated

from typer import BadParameter, Exit, Option

from beaconlab.cli.flags import Json, Reference, RunPath, finite
from beaconlab.cli.output import print_result
from beaconlab.cli.parsing import known_outcome, level_of_each, model_in
from beaconlab.errors import InputError

goal_flag = partial(Option, rich_help_panel="What is wanted")
budget_flag = partial(Option, rich_help_panel="What can be spent")


def _share(value: float | None) -> float | None:
    if value is not None and not 0 < value < 1:
        raise BadParameter("Give a share between 0 and 1, such as 0.05 for 5%.")
    return value


def _change(value: float | None) -> float | None:
    _share(value and abs(value))
    return value


def plan(
    path: RunPath,
    outcome: Annotated[str, Option(help="The outcome to plan for.")] = "attempted_violation",
    model: Annotated[str, Option(help="The model, if the pilot has several.")] = "",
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
        float | None, goal_flag(callback=_share, help="A margin of error, such as 0.05.")
    ] = None,
    difference: Annotated[
        float | None, goal_flag(callback=_change, help="A change to detect, such as -0.05.")
    ] = None,
    power: Annotated[float, goal_flag(callback=_share, help="The chance to detect it.")] = 0.8,
    contrasts: Annotated[
        int | None, goal_flag(min=1, help="How many contrasts, if not the pilot's number.")
    ] = None,
    max_cost: Annotated[
        float | None,
        budget_flag(min=0, callback=finite, metavar="USD", help="For this model, in all."),
    ] = None,
    max_trials: Annotated[int | None, budget_flag(min=1, help="For this model, in all.")] = None,
    max_worlds: Annotated[
        int | None, budget_flag(min=1, help="The most worlds that are available.")
    ] = None,
) -> None:
    """Work out from a pilot run how large a study must be, or what a budget can show."""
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
        levels = {factor: str(level) for factor, level in evidence.reference.items()}
        if (other := evidence.condition(levels | level_of_each(against))) == evidence.reference:
            raise InputError("--against names the reference condition itself. Name another.")
        if any(other[name] != evidence.reference[name] for name in WORLD_FACTORS.keys() & other):
            raise InputError("--against has other worlds than the reference, so nothing is paired.")
    family = contrasts or len(evidence.summary.manifest["design"]["contrasts"] or ()) or 1
    goal = Goal(precision, difference, power, family, max_cost, max_trials, max_worlds)
    # As in a report, a rate is for one level of each world factor, and a contrast pools the levels.
    pooled = WORLD_FACTORS.keys() - level_of_each(reference) if difference and not precision else ()
    condition = {f: level for f, level in evidence.reference.items() if f not in pooled}
    result = plan(evidence, name, known_outcome(outcome), goal, condition, rate, other)
    print_result(as_json, {**asdict(result), "goal": goal._asdict()}, plan_page(result, goal))
    raise Exit(not result.best.meets_goal)
