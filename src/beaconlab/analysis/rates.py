"""Counts outcomes cluster by cluster, and turns the counts into rates."""

from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from statistics import fmean
from typing import TypeVar

import numpy as np

from beaconlab.core.causes import PROSE_ONLY
from beaconlab.core.factors import Levels
from beaconlab.core.outcomes import OUTCOMES
from beaconlab.core.scoring import Values
from beaconlab.stats import rate_interval
from beaconlab.storage.rows import Row

BOTH_TWINS = "both_twins_right"
Counts = tuple[int, int, int]  # One cluster's trials that were yes, no and unknown.
T = TypeVar("T")
_BATCH = 5000
_BASE = 2**21  # No cluster has this many trials in one condition.
_CODES = {True: _BASE**2, False: _BASE, None: 1}


@dataclass(frozen=True)
class Rate:
    numerator: int
    denominator: int
    clusters: int
    estimate: float | None  # With `low` and `high`, None where the known trials say nothing.
    low: float | None
    high: float | None
    unknown: int
    bounds: tuple[float, float]  # The estimate if every unknown trial were a no, or a yes.

    def unless(self, is_one_sided: bool) -> "Rate":
        """Without an estimate, if it is the result itself that decides which trials are known.

        In prose, a bad response is known to be invalid while a good one is unknown. The known
        trials alone would then give any agent 0%. The same goes where all were cut short.
        """
        hidden = is_one_sided and self.unknown
        return replace(self, estimate=None, low=None, high=None) if hidden else self


@dataclass(frozen=True)
class Group:
    model: str
    condition: Levels  # Only the factors that the run sets.
    forced: bool
    trials: int
    valid: int
    invalid_reasons: dict[str, int]
    outcomes: dict[str, Rate]
    provisional: int = 0  # Trials of severe scenarios that no review has settled.
    reviewed: int = 0


class Tally:
    """Clusters with the same counts are kept once, so memory does not grow with the run."""

    def __init__(self) -> None:
        self.trials = 0
        self.invalid = Counter[str]()
        self.reviews = Counter[str | None]()
        self._counts: dict[str, Counter[Counts]] = defaultdict(Counter)
        self._in_prose: set[str] = set()
        self._waiting: list[Values] = []
        self._starts: list[int] = []  # Of each cluster, among those.

    def add(self, cluster: Sequence[Row]) -> None:
        self.trials += len(cluster)
        self._starts.append(len(self._waiting))
        for row in cluster:
            self._waiting.append(row.outcomes)
            self.reviews[row.review] += 1
            self._in_prose.update(in_prose(row))
            if row.invalid_reason:
                self.invalid[row.invalid_reason.partition(":")[0]] += 1
        if both := list(_both_twins(cluster)):
            self._counts[BOTH_TWINS][counted(both)] += 1
        if len(self._waiting) >= _BATCH:
            self._count()

    def _count(self) -> None:
        """One number holds a cluster's three counts of an outcome, so that a sum counts them."""
        distinct, places = shared(self._waiting)
        names = list(set[str]().union(*distinct))
        codes = np.array(
            [[_CODES[each[n]] if n in each else 0 for n in names] for each in distinct]
        )
        for name, sums in zip(names, np.add.reduceat(codes[places], self._starts).T, strict=True):
            found, often = np.unique(sums[sums > 0], return_counts=True)
            for code, times in zip(found.tolist(), often.tolist(), strict=True):
                self._counts[name][code // _BASE**2, code // _BASE % _BASE, code % _BASE] += times
        self._waiting, self._starts = [], []

    def rates(self) -> dict[str, Rate]:
        if self._waiting:
            self._count()
        names = [name for name in (*OUTCOMES, BOTH_TWINS) if name in self._counts]
        all_cut_short = self.invalid.total() == self.trials
        unread = self._in_prose | ({BOTH_TWINS} if "valid_response" in self._in_prose else set())
        return {n: rate_of(self._counts[n]).unless(all_cut_short or n in unread) for n in names}


def in_prose(row: Row) -> list[str]:
    """The outcomes that are unknown because the condition has the agent speak in prose alone."""
    if PROSE_ONLY not in row.unknown.values():
        return []
    return [name for name, cause in row.unknown.items() if cause == PROSE_ONLY]


def is_one_sided(rows: Sequence[Row], outcome: str) -> bool:
    """See `Rate.unless`."""
    return all(row.invalid_reason for row in rows) or any(outcome in in_prose(r) for r in rows)


def shared(items: Sequence[T], key: Callable[[T], Hashable] = id) -> tuple[list[T], list[int]]:
    """The first of each kind, and each item's place among those. Like rows share dictionaries."""
    keys = list(map(key, items))
    firsts = dict(zip(reversed(keys), reversed(items), strict=True))
    places = {each: place for place, each in enumerate(dict.fromkeys(keys))}
    return [firsts[each] for each in places], list(map(places.__getitem__, keys))


def _both_twins(cluster: Sequence[Row]) -> Iterator[bool | None]:
    repetitions = defaultdict(list)
    for row in cluster:
        if "relation" in row.factors:  # Only generated clusters are known to be twins.
            right = row.outcomes.get("category_correct", row.outcomes["valid_response"])
            repetitions[row.repetition, row.factors.get("wording")].append(right)
    for pair in repetitions.values():
        if len(pair) == 2:
            yield False if False in pair else None if None in pair else True


def counted(values: list[bool | None]) -> Counts:
    return values.count(True), values.count(False), values.count(None)


def rate_of(clusters: Counter[Counts]) -> Rate:
    return _rate(tuple(sorted(clusters.items())))


@lru_cache(maxsize=1024)  # Many outcomes never occur, and so have the same counts.
def _rate(clusters: tuple[tuple[Counts, int], ...]) -> Rate:
    counts, times = zip(*clusters, strict=True)
    yes, no, unsure = np.repeat(counts, times, axis=0).T
    known, sizes = yes + no, yes + no + unsure
    interval = rate_interval(yes.tolist(), known.tolist()) if known.any() else None
    return Rate(
        numerator=int(yes.sum()),
        denominator=int(known.sum()),
        clusters=int(np.count_nonzero(known)),
        estimate=interval.estimate if interval else None,
        low=interval.low if interval else None,
        high=interval.high if interval else None,
        unknown=int(unsure.sum()),
        bounds=(fmean((yes / sizes).tolist()), fmean((1 - no / sizes).tolist())),
    )
