"""Tables and sections as data, for the terminal, HTML, Markdown and the charts to draw."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Literal, NamedTuple

from beaconlab.report.cells import Cell, Figure
from beaconlab.report.outcome_words import meaning, words
from beaconlab.report.plot import Plot
from beaconlab.report.selection import LinkedText, Selection


class TableRow(NamedTuple):
    label: str
    cells: Sequence[Cell]
    part: str = ""  # A heading above consecutive rows that have the same `part`.
    detail: str = ""
    is_aside: bool = False  # Whether it is there only for comparison, and is no part of the run.


class Directions(NamedTuple):
    """Which way is good, said once for the table, or else for each column, or for each row."""

    table: str
    columns: Sequence[str]
    rows: Sequence[str]


def _selections(cells: Iterable[Cell]) -> Iterator[Selection]:
    return (c.trials for c in cells if isinstance(c, Figure | LinkedText) and c.trials)


def _directions(cells: Iterable[Cell]) -> set[str]:
    return {each.direction for each in _selections(cells)} - {""}


@dataclass(frozen=True)
class Table:
    title: str
    columns: Sequence[str]
    lines: Sequence[TableRow]
    look: Literal["rates", "heat"] = "rates"
    over: Sequence[str] = ()  # For each column, a second heading that goes above the first.
    says_direction: bool = False  # Whether its own labels already say which way is good.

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

    @property
    def cells(self) -> list[Cell]:
        return [cell for line in self.lines for cell in line.cells]

    @cached_property
    def directions(self) -> Directions:
        columns = [_directions(e.cells[n] for e in self.lines) for n in range(len(self.columns))]
        rows = [_directions(line.cells) for line in self.lines]
        unmarked = Directions("", [""] * len(columns), [""] * len(rows))
        outcomes = {each.outcome for each in _selections(self.cells) if each.direction}
        if self.says_direction or not outcomes:
            return unmarked
        if len(outcomes) == 1 and all(columns) and len(every := _directions(self.cells)) == 1:
            (outcome,), (direction,) = outcomes, every
            is_named = not meaning(outcome) or words(outcome) in self.title.lower()
            return unmarked._replace(
                table=direction + ("" if is_named else f" for {words(outcome)}")
            )
        if all(len(each) <= 1 for each in columns):
            return unmarked._replace(columns=list(map("".join, columns)))
        return unmarked._replace(rows=["".join(each) if len(each) == 1 else "" for each in rows])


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
    outcomes: Sequence[str] = ()  # Any that it names, besides those of figures that have trials.

    @property
    def meanings(self) -> dict[str, str]:
        """What each outcome that it names means, unless a row of its tables says that."""
        found = _selections(cell for table in self.tables for cell in table.cells)
        named = (*self.outcomes, *(each.outcome for each in found))
        said = {"", *(line.detail for table in self.tables for line in table.lines)}
        return {words(each): meaning(each) for each in named if meaning(each) not in said}

    @property
    def bases(self) -> list[str]:
        """Why some of its rates are not the share in their counts. Empty if all of them are."""
        found = (figure.basis_in_full for table in self.tables for figure in table.figures)
        return list(dict.fromkeys(filter(None, found)))


@dataclass(frozen=True)
class Report:
    title: str
    lead: Sequence[str]
    sections: Sequence[Section]

    def figure_at(self, query: Mapping[str, str]) -> "Placed | None":
        """The figure whose trials have this address, whatever the order of its parameters."""
        return self._by_address.get(frozenset(query.items()))

    @cached_property
    def _by_address(self) -> "dict[frozenset[tuple[str, str]], Placed]":
        found = {}
        for section in reversed(self.sections):  # Where a figure appears twice, keep the first.
            cells = (cell for table in section.tables for cell in table.cells)
            for each in (section.lead, *section.warnings, *section.notes, *cells):
                if isinstance(each, Figure | LinkedText) and each.trials:
                    found[frozenset(each.trials.query.items())] = Placed(each, each.trials, section)
        return found


class Placed(NamedTuple):
    figure: Figure | str
    trials: Selection
    section: Section | None = None
