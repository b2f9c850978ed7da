"""The full report as data. The page, the viewer, Markdown and the charts each only draw it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Literal, NamedTuple
from urllib.parse import urlencode

from beaconlab.analysis.paired import Difference
from beaconlab.analysis.rates import Rate
from beaconlab.report.cells import NONE, NOT_APPLICABLE, outwards, percent, points

PROVISIONAL = "†"


@dataclass(frozen=True)
class Figure:
    """A rate or a difference, with all that must be read beside it."""

    count: str
    estimate: float | None = None
    low: float | None = None
    high: float | None = None
    limit: int = 0  # A difference lies within this of zero. For a rate it is 0.
    unknown: int = 0
    bounds: tuple[float, float] | None = None  # Where unknown trials could put the estimate.
    provisional: bool = False
    trials: Mapping[str, object] | None = None  # The viewer's filters that give its trials.

    @classmethod
    def of_rate(cls, rate: Rate) -> "Figure":
        bounds = rate.bounds if rate.unknown else None
        count = f"{rate.numerator:,}/{rate.denominator:,}"
        return cls(count, rate.estimate, rate.low, rate.high, 0, rate.unknown, bounds)

    @classmethod
    def of_difference(cls, found: Difference, limit: int = 1) -> "Figure":
        bounds = found.bounds if found.bounds and len(set(found.bounds)) > 1 else None
        figure = cls(f"{found.worlds:,} worlds", found.estimate, found.low, found.high, limit)
        return replace(figure, unknown=found.unknown, bounds=bounds)

    @property
    def point(self) -> str:
        if self.estimate is None:
            return "no estimate" if self.bounds else "no data"
        return self._written(self.estimate)

    @property
    def value(self) -> str:
        return self.point + PROVISIONAL * self.provisional

    @property
    def interval(self) -> str:
        if self.low is None or self.high is None:
            return ""
        low, high = outwards(self.low, self.high)
        return f"{low:+} to {high:+}" if self.limit else f"{low}\N{EN DASH}{high}%"

    @property
    def doubt(self) -> str:
        if not self.bounds:
            return ""
        unknown = f"{self.unknown:,} unknown" if self.unknown else "with unknowns"
        return f"{unknown}: {' to '.join(map(self._written, self.bounds))}"

    @property
    def query(self) -> str:
        levels = (self.trials or {}).items()
        return urlencode({name: NONE if each is None else each for name, each in levels})

    def place(self, value: float) -> float:
        """Along its axis, from 0 to 1."""
        return (value / self.limit + 1) / 2 if self.limit else value

    def _written(self, value: float) -> str:
        return points(value) if self.limit else percent(value)

    def __str__(self) -> str:
        return f"{self.value} ({'; '.join(filter(None, [self.interval, self.count, self.doubt]))})"


Cell = Figure | str | None  # None where it does not apply.


def written(cell: Cell) -> str:
    return NOT_APPLICABLE if cell is None else str(cell)


class TableRow(NamedTuple):
    label: str
    cells: Sequence[Cell]
    part: str = ""  # A heading that it shares with its neighbours.
    detail: str = ""


@dataclass(frozen=True)
class Table:
    title: str
    columns: Sequence[str]
    lines: Sequence[TableRow]
    look: Literal["rates", "heat"] = "rates"
    over: Sequence[str] = ()  # A heading above each column's.

    def trimmed(self) -> "Table":
        """Without the lines and columns to which nothing applies."""
        lines = [line for line in self.lines if any(line.cells)]
        kept = [n for n in range(len(self.columns)) if any(line.cells[n] for line in lines)]
        return replace(
            self,
            columns=[self.columns[n] for n in kept],
            over=[self.over[n] for n in kept if self.over],
            lines=[line._replace(cells=[line.cells[n] for n in kept]) for line in lines],
        )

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


@dataclass(frozen=True)
class Report:
    title: str
    lead: Sequence[str]
    sections: Sequence[Section]
