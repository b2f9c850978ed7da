"""A difference between cells, taken within each world and averaged by cluster."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from fractions import Fraction
from statistics import mean
from typing import Any, NamedTuple

from beaconlab.stats import contrast_interval
from beaconlab.study.factors import departures
from beaconlab.study.run import Row


class Cell(NamedTuple):
    """One model under one condition."""

    model: str
    condition: tuple[tuple[str, Any], ...]

    @classmethod
    def of(cls, model: str, levels: dict[str, Any]) -> "Cell":
        return cls(model, tuple(departures(levels).items()))


Trials = dict[Cell, list[Row]]  # Of one world.


def by_world(cluster: Iterable[Row], wordings: int = 1) -> list[Trials]:
    """Forced trials are left out, since what goes wrong in them is the interface's doing.

    A study's `wordings` count as further repetitions of the first.
    """
    worlds: dict[str, Trials] = defaultdict(dict)
    for row in cluster:
        if wordings > 1:
            repetition = row.repetition * wordings + row.factors["wording"]
            row = row._replace(repetition=repetition, factors=row.factors | {"wording": 0})
        if not row.outcomes.get("forced"):
            worlds[row.world].setdefault(Cell.of(row.model, row.factors), []).append(row)
    return list(worlds.values())


@dataclass(frozen=True)
class Difference:
    worlds: int
    clusters: int
    estimate: float | None  # With `low` and `high`, None where no world is known in every cell.
    low: float | None
    high: float | None
    unknown: int  # Worlds left out because every trial in one of their cells is unknown.
    bounds: tuple[float, float] | None  # How far the unknown trials could move the estimate.


class Paired:
    """Clusters with the same difference are kept once, so memory does not grow with the run."""

    def __init__(self, outcome: str, cells: Sequence[tuple[int, Cell]]) -> None:
        self._outcome, self._cells = outcome, cells
        self._worlds = self._unknown = 0
        self._differences: Counter[Fraction] = Counter()
        self._least: Counter[Fraction] = Counter()
        self._most: Counter[Fraction] = Counter()

    def add(self, cluster: Iterable[Trials]) -> None:
        known, least, most = [], [], []
        for world in cluster:
            cells = [(sign, self._values(world.get(cell, []))) for sign, cell in self._cells]
            if not all(values for _, values in cells):
                continue  # Not run in some cell, or the outcome does not apply there.
            least.append(sum(sign * _share(values, sign < 0) for sign, values in cells))
            most.append(sum(sign * _share(values, sign > 0) for sign, values in cells))
            if all(set(values) != {None} for _, values in cells):
                known.append(sum(sign * _share(values) for sign, values in cells))
        self._worlds += len(known)
        self._unknown += len(least) - len(known)
        for tally, each in ((self._differences, known), (self._least, least), (self._most, most)):
            if each:
                tally[Fraction(sum(each), len(each))] += 1

    def difference(self, family: int) -> Difference:
        values = map(float, self._differences.elements())
        limit = len(self._cells) // 2
        interval = contrast_interval(values, limit, family) if self._worlds else None
        return Difference(
            worlds=self._worlds,
            clusters=self._differences.total(),
            estimate=_mean(self._differences) if interval else None,
            low=interval.low if interval else None,
            high=interval.high if interval else None,
            unknown=self._unknown,
            bounds=(_mean(self._least), _mean(self._most)) if self._least else None,
        )

    def _values(self, rows: list[Row]) -> list[bool | None]:
        return [row.outcomes[self._outcome] for row in rows if self._outcome in row.outcomes]


def _share(values: list[bool | None], unknown_as: bool | None = None) -> Fraction:
    filled = [unknown_as if value is None else value for value in values]
    return Fraction(filled.count(True), len(filled) - filled.count(None))


def _mean(tally: Counter[Fraction]) -> float:
    """Exact, so that differences which cancel give zero and not a sign."""
    return float(mean(tally.elements()))
