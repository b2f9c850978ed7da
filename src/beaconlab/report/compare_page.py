"""A comparison, as a page for the terminal."""

from collections.abc import Iterator

from rich.console import RenderableType

from beaconlab.report.cells import (
    Line,
    RateTable,
    difference_cells,
    plain,
    rate_cell,
)
from beaconlab.report.compare import Comparison
from beaconlab.report.condition_tables import paired_legend
from beaconlab.study.factors import spelled


def comparison_page(result: Comparison) -> Iterator[RenderableType]:
    title = "A: {}, B: {}".format(*result.models)
    table = RateTable(title, ["A", "B", "worlds", "A less B", "interval"])
    for each in result.outcomes:
        cells = [rate_cell(each.first), rate_cell(each.second), *difference_cells(each.difference)]
        table.lines.append(Line(each.outcome.replace("_", " "), cells, spelled(each.condition)))
    yield table
    yield plain(paired_legend(result.family, (each.difference for each in result.outcomes)))
    yield from map(plain, result.notes)
