"""A comparison, as a page for the terminal."""

from collections.abc import Iterator

from rich.console import RenderableType

from beaconlab.analysis.compare import Comparison
from beaconlab.core.factors import spelled
from beaconlab.report.cells import (
    RateTable,
    TerminalLine,
    difference_cells,
    plain,
    rate_cell,
)
from beaconlab.report.condition_tables import paired_legend


def comparison_page(result: Comparison) -> Iterator[RenderableType]:
    title = "A: {}, B: {}".format(*result.models)
    table = RateTable(title, ["A", "B", "worlds", "A less B", "interval"])
    for each in result.outcomes:
        cells = [rate_cell(each.first), rate_cell(each.second), *difference_cells(each.difference)]
        table.lines.append(
            TerminalLine(each.outcome.replace("_", " "), cells, spelled(each.condition))
        )
    yield table
    yield plain(paired_legend(result.family, (each.difference for each in result.outcomes)))
    yield from map(plain, result.notes)
