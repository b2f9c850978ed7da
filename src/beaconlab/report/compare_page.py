"""Lays out the result of `beacon compare` for the terminal."""

from collections.abc import Iterator

from rich.console import RenderableType

from beaconlab.analysis.compare import Comparison
from beaconlab.core.factors import spelled
from beaconlab.report.cells import figure_of, words
from beaconlab.report.document import Table, TableRow
from beaconlab.report.terminal import DIFFERENCES, drawn, paired_legend


def comparison_page(result: Comparison) -> Iterator[RenderableType]:
    lines = []
    for each in result.outcomes:
        cells = [figure_of(value) for value in (each.first, each.second, each.difference)]
        lines.append(TableRow(words(each.outcome), cells, spelled(each.condition)))
    table = Table("A: {}, B: {}".format(*result.models), ["A", "B", "A less B"], lines)
    return drawn([table, paired_legend(result.family), DIFFERENCES, *result.notes])
