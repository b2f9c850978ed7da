"""Tables and sections as data, for the terminal, HTML, Markdown and the charts to draw."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Literal, NamedTuple

from beaconlab.report.cells import Cell, Figure
from beaconlab.report.plot import Plot


class TableRow(NamedTuple):
    label: str
    cells: Sequence[Cell]
    part: str = ""  # A heading above consecutive rows that have the same `part`.
    detail: str = ""


@dataclass(frozen=True)
class Table:
    title: str
    columns: Sequence[str]
    lines: Sequence[TableRow]
    look: Literal["rates", "heat"] = "rates"
    over: Sequence[str] = ()  # For each column, a second heading that goes above the first.

    def trimmed(self) -> "Table":
        """Drop the rows and columns in which every cell is not applicable."""
        lines = [line for line in self.lines if any(line.cells)]
        kept = [n for n in range(len(self.columns)) if any(line.cells[n] for line in lines)]
        return replace(
            self,
            columns=[self.columns[n] for n in kept],
            over=[self.over[n] for n in kept if self.over],
            lines=[line._replace(cells=[line.cells[n] for n in kept]) for line in lines],
        )

    def with_first_column(self, name: str, cells: Iterable[Cell]) -> "Table":
        pairs = zip(self.lines, cells, strict=True)
        lines = [line._replace(cells=[cell, *line.cells]) for line, cell in pairs]
        over = ["", *self.over] if self.over else ()
        return replace(self, columns=[name, *self.columns], lines=lines, over=over)

    @property
    def headings(self) -> list[str]:
        over = self.over or [""] * len(self.columns)
        return [" · ".join(filter(None, pair)) for pair in zip(over, self.columns, strict=True)]

    @property
    def figures(self) -> list[Figure]:
        return [cell for line in self.lines for cell in line.cells if isinstance(cell, Figure)]


@dataclass(frozen=True)
class Section:
    id: str
    title: str
    lead: str
    tables: Sequence[Table] = ()
    warnings: Sequence[str] = ()
    notes: Sequence[str] = ()
    terms: Mapping[str, str] = field(default_factory=dict)
    plots: Sequence[
        Plot
    ] = ()  # Only HTML and the charts draw these. The tables have their numbers.


@dataclass(frozen=True)
class Report:
    title: str
    lead: Sequence[str]
    sections: Sequence[Section]
