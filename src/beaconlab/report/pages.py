"""Lays out the result of `beacon plan` for the terminal."""

from collections.abc import Iterator
from math import floor

from rich.console import RenderableType

from beaconlab.analysis.plan import Goal, Option, SizePlan
from beaconlab.core.factors import spelled
from beaconlab.report.cells import percent, price
from beaconlab.report.document import Table, TableRow
from beaconlab.report.terminal import TerminalTable, plain


def plan_page(result: SizePlan, goal: Goal) -> Iterator[RenderableType]:
    spread, best = result.variation, result.best
    where = f" with {spelled(result.condition)}" if result.condition else ""
    who, first = " and ".join(result.pair or [result.model]), "the first " if result.pair else ""
    yield plain(
        f"{result.outcome} of {who}{where}, {first}at a rate of {percent(result.rate)}. "
        f"From {result.pilot_clusters:,} clusters, the correlation is {spread.twins:.2f} between "
        f"twins and {spread.repeats:.2f} between repetitions."
    )
    if result.pair:
        yield plain(
            f"Their pairing is {spread.pairing:.2f}, where 1 is to fail in the same worlds and 0 "
            f"in unrelated ones. The power is that of one test in a family of {goal.family}."
        )
    if len(result.models) > 2:
        which = "this pair" if result.pair else "this one"
        yield plain(f"Of the {len(result.models)} models, {which} needs the most worlds.")
    columns = ["worlds", "repetitions", "trials", "cost", "to review", "precision"]
    columns += [f"power for {goal.difference * 100:+g}"] if goal.difference else []
    lines = []
    for each in result.options:
        sizes = (f"{n:,}" for n in (each.worlds, each.repetitions, each.trials))
        precision = f"\N{PLUS-MINUS SIGN}{each.precision * 100:.1f}"
        cells = [*sizes, price(each.cost), f"{each.review_items:,}", precision]
        if each.power is not None:
            cells.append(_power(each.power))
        marks = ["best" if each is best else "", "" if each.meets_goal else "falls short"]
        lines.append(TableRow(", ".join(filter(None, marks)), cells))
    yield TerminalTable(Table("", columns, lines))
    if not best.meets_goal:
        yield plain("No design within the limits meets the goal. Allow more worlds, or want less.")
    if exact := result.without_allowance:
        yield plain(
            f"This allows for the pilot's own error, with {percent(goal.assurance)} assurance. "
            f"Taking the pilot as exact gives {_in_words(exact)}."
        )
    whom = f"the {len(result.models)} models" if len(result.models) > 1 else "this model"
    yield plain(
        f"Trials and cost cover {whom} in every condition of the study ({result.conditions}). "
        "Precision is half the width of that rate's interval, in points. Each trial to review "
        "takes two labels, and a third where they differ."
    )
    yield from map(plain, result.caveats)


def _in_words(option: Option) -> str:
    reach = f"a precision of {option.precision * 100:.1f}"
    if option.power is not None:
        reach = f"a power of {_power(option.power)}"
    return f"{reach} from {option.worlds:,} worlds"


def _power(power: float) -> str:
    """Round down, so that 79.6% does not seem to meet a goal of 80%."""
    return f"{floor(power * 100 + 1e-9)}%"
