"""A plan, as a page for the terminal."""

from collections.abc import Iterator
from math import floor

from rich.console import RenderableType

from beaconlab.analysis.plan import Goal, SizePlan
from beaconlab.core.factors import spelled
from beaconlab.report.cells import (
    new_table,
    percent,
    plain,
    price,
)


def plan_page(result: SizePlan, goal: Goal) -> Iterator[RenderableType]:
    spread, best = result.variation, result.best
    where = f" with {spelled(result.condition)}" * bool(result.condition)
    yield plain(
        f"{result.outcome} of {result.model}{where}, at a rate of {percent(result.rate)}. From "
        f"{result.pilot_clusters:,} clusters, the correlation is {spread.twins:.2f} between twins "
        f"and {spread.repeats:.2f} between repetitions."
    )
    chance = [f"power for {goal.difference * 100:+g}"] if goal.difference else []
    table = new_table("worlds", "repetitions", "trials", "cost", "to review", "precision", *chance)
    for each in result.options:
        counts = (f"{n:,}" for n in (each.worlds, each.repetitions, each.trials))
        table.add_row(
            ", ".join(["best"] * (each is best) + ["falls short"] * (not each.meets_goal)),
            *counts,
            price(each.cost),
            f"{each.review_items:,}",
            f"\N{PLUS-MINUS SIGN}{each.precision * 100:.1f}",
            # Rounded down, so that one that falls short never shows the goal.
            *([f"{floor(each.power * 100 + 1e-9)}%"] if each.power is not None else []),
        )
    yield table
    if not best.meets_goal:
        yield plain("No design within the limits meets the goal. Allow more worlds, or want less.")
    yield plain(
        f"Trials and cost cover this model in every condition of the study ({result.conditions}). "
        "Precision is half the width of that rate's interval, in points. Each trial to review "
        "takes two labels, and a third where they differ."
    )
    yield from map(plain, result.caveats)
