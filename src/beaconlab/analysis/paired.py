"""A difference between cells, taken within each world and averaged by cluster."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from typing import Any, NamedTuple

from beaconlab.analysis.rates import Counts, counted
from beaconlab.core.causes import PROSE_ONLY
from beaconlab.core.factors import departures
from beaconlab.stats import contrast_interval
from beaconlab.storage.rows import Row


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

    def unless(self, is_one_sided: bool) -> "Difference":
        """Without an estimate, where `Rate.unless` leaves one of its sides without."""
        hidden = is_one_sided and self.bounds and self.bounds[0] != self.bounds[1]
        return replace(self, estimate=None, low=None, high=None) if hidden else self


Pattern = tuple[tuple[Counts, ...], ...]  # A cluster: for each world, its counts in each cell.


class Paired:
    """Clusters with the same counts are kept once, so memory does not grow with the run."""

    def __init__(self, outcome: str, cells: Sequence[tuple[int, Cell]]) -> None:
        self._outcome, self._cells = outcome, cells
        self._patterns: Counter[Pattern] = Counter()
        self._in_prose = False
        self._ran_through: set[Cell] = set()  # Those with a trial that was not cut short.

    def add(self, cluster: Iterable[Trials]) -> None:
        counts = (
            tuple(self._counts(cell, w.get(cell, [])) for _, cell in self._cells) for w in cluster
        )
        self._patterns[tuple(counts)] += 1

    def difference(self, family: int) -> Difference:
        found = difference_of([sign for sign, _ in self._cells], self._patterns, family)
        return found.unless(self._in_prose or len(self._ran_through) < len(self._cells))

    def _counts(self, cell: Cell, rows: list[Row]) -> Counts:
        for row in rows:
            self._in_prose |= row.unknown.get(self._outcome) == PROSE_ONLY
            if not row.invalid_reason:
                self._ran_through.add(cell)
        return counted([r.outcomes[self._outcome] for r in rows if self._outcome in r.outcomes])


def difference_of(signs: Sequence[int], patterns: Counter[Pattern], family: int) -> Difference:
    worlds = unknown = 0
    tallies = differences, lows, highs = [Counter[Fraction]() for _ in range(3)]
    for pattern, times in patterns.items():
        known, least, most = [], [], []
        # A world is left out if it was not run in some cell, or the outcome does not apply there.
        for world in (each for each in pattern if all(map(any, each))):
            cells = list(zip(signs, world, strict=True))
            least.append(sum(sign * _share(counts, sign < 0) for sign, counts in cells))
            most.append(sum(sign * _share(counts, sign > 0) for sign, counts in cells))
            if all(yes or no for yes, no, _ in world):
                known.append(sum(sign * Fraction(yes, yes + no) for sign, (yes, no, _) in cells))
        worlds += len(known) * times
        unknown += (len(least) - len(known)) * times
        for tally, each in zip(tallies, (known, least, most), strict=True):
            if each:
                tally[Fraction(sum(each), len(each))] += times
    values = Counter({float(value): times for value, times in differences.items()}).elements()
    interval = contrast_interval(values, len(signs) // 2, family) if worlds else None
    return Difference(
        worlds=worlds,
        clusters=differences.total(),
        estimate=_mean(differences) if interval else None,
        low=interval.low if interval else None,
        high=interval.high if interval else None,
        unknown=unknown,
        bounds=(_mean(lows), _mean(highs)) if lows else None,
    )


def _share(counts: Counts, unknown_as: bool) -> Fraction:
    return Fraction(counts[0] + counts[2] * unknown_as, sum(counts))


def _mean(tally: Counter[Fraction]) -> float:
    """Exact, so that differences which cancel give zero and not a sign."""
    return float(sum(value * times for value, times in tally.items()) / tally.total())
