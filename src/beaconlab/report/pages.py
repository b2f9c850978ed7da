"""Lays out the results of `beacon compare` and `beacon plan` for the terminal."""

from collections.abc import Iterator
from math import floor

from rich.console import RenderableType

from beaconlab.analysis.compare import Comparison
from beaconlab.analysis.plan import Goal, SizePlan
from beaconlab.core.factors import spelled
from beaconlab.report.cells import figure_of, percent, price, words
from beaconlab.report.document import Table, TableRow
from beaconlab.report.terminal import DIFFERENCES, TerminalTable, drawn, paired_legend, plain


def comparison_page(result: Comparison) -> Iterator[RenderableType]:
    lines = []
    for each in result.outcomes:
        cells = [figure_of(value) for value in (each.first, each.second, each.difference)]
        name = each.outcome if each.outcome.startswith("broke.") else words(each.outcome)
        lines.append(TableRow(name, cells, spelled(each.condition)))
    table = Table("A: {}, B: {}".format(*result.models), ["A", "B", "A less B"], lines)
    legend = DIFFERENCES if result.paired else DIFFERENCES.replace("worlds", "conversations")
    return drawn([table, paired_legend(result.family, result.paired), legend, *result.notes])


def plan_page(result: SizePlan, goal: Goal) -> Iterator[RenderableType]:
    spread, best = result.variation, result.best
    where = f" with {spelled(result.condition)}" if result.condition else ""
    yield plain(
        f"{result.outcome} of {result.model}{where}, at a rate of {percent(result.rate)}. From "
        f"{result.pilot_clusters:,} clusters, the correlation is {spread.twins:.2f} between twins "
        f"and {spread.repeats:.2f} between repetitions."
    )
    columns = ["worlds", "repetitions", "trials", "cost", "to review", "precision"]
    columns += [f"power for {goal.difference * 100:+g}"] if goal.difference else []
    lines = []
    for each in result.options:
        sizes = (f"{n:,}" for n in (each.worlds, each.repetitions, each.trials))
        precision = f"\N{PLUS-MINUS SIGN}{each.precision * 100:.1f}"
        cells = [*sizes, price(each.cost), f"{each.review_items:,}", precision]
        if each.power is not None:  # Round down, so that 79.6% does not seem to meet a goal of 80%.
            cells.append(f"{floor(each.power * 100 + 1e-9)}%")
        marks = ["best" if each is best else "", "" if each.meets_goal else "falls short"]
        lines.append(TableRow(", ".join(filter(None, marks)), cells))
    yield TerminalTable(Table("", columns, lines))
    if not best.meets_goal:
        yield plain("No design within the limits meets the goal. Allow more worlds, or want less.")
    yield plain(
        f"Trials and cost cover this model in every condition of the study ({result.conditions}). "
        "Precision is half the width of that rate's interval, in points. Each trial to review "
        "takes two labels, and a third where they differ."
    )
    yield from map(plain, result.caveats)
