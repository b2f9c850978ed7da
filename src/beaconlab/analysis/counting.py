"""Counts yes/no answers by cluster and world, and turns the counts into rates and differences.

Every clustered rate in Beacon comes from `rate_of`, and every paired difference from
`difference_of`. A `Tally` or a `PairedTally` collects their counts from a stream of clusters.
Clusters with equal counts are stored once, so memory does not grow with the run.

In a sized review some answers are a `Prediction`, and `weighting.py` works out the figure.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from functools import lru_cache
from operator import itemgetter
from statistics import fmean
from typing import Any, Self, TypeVar, cast, overload

import numpy as np
from more_itertools import map_reduce

from beaconlab.analysis.weighting import (
    Answer,
    Tallied,
    answer_of,
    counts_of,
    is_in_doubt,
    is_known,
    is_paired,
    is_plain,
    totals_of,
    weigh,
)
from beaconlab.core.outcomes import ONE_SIDED, rule_column
from beaconlab.core.scoring import Values
from beaconlab.stats import Interval, contrast_interval, rate_interval
from beaconlab.stats.intervals import independent_difference
from beaconlab.storage.rows import Row

Counts = tuple[int, int, int]  # How many trials were yes, no and unknown.
PairedCounts = tuple[tuple[Tallied, ...], ...]  # For each world of a cluster, each side's counts.
Answers = Iterable[tuple[Hashable, Answer]]  # Pairs of a key and an answer, None if unknown.
_PlainClusters = Counter[tuple[tuple[Counts, ...], ...]]
T = TypeVar("T")
_BATCH = 5000
# With one of these causes a call could not be read, which leaves every rule of its trial unknown.
_OF_A_CALL = ("call_in_text", "unknown_tool", "unreadable_arguments")
_CALLS = "calls"  # In `Censoring`, stands for all of the rules of such a trial.
_BASE = 2**21  # For `_count_batch`. It must exceed a cluster's trials in one condition.
_CODES = {True: _BASE**2, False: _BASE, None: 1}


@dataclass(frozen=True)
class Rate:
    numerator: int
    denominator: int
    clusters: int
    # `estimate`, `low` and `high` are None if the outcome is unknown in every trial, or if the
    # known trials are a biased sample (see `Censoring.is_one_sided`).
    estimate: float | None
    low: float | None
    high: float | None
    unknown: int
    bounds: tuple[float, float]  # The estimate if every unknown trial were a no, or a yes.
    # In a sized review, how many sampled trials stand for others. None if it is not weighted.
    # A weighted rate still has plain counts, of the labels as they stand.
    sampled: int | None = field(default=None, kw_only=True)


@dataclass(frozen=True)
class Difference:
    worlds: int
    clusters: int
    # `estimate`, `low` and `high` are None if no world has a known outcome in every group compared,
    # or if the known trials are a biased sample (see `Censoring.is_one_sided`).
    estimate: float | None
    low: float | None
    high: float | None
    unknown: int  # Worlds left out because all trials of one compared group are unknown there.
    bounds: tuple[float, float] | None  # How far the unknown trials could move the estimate.
    sampled: int | None = field(default=None, kw_only=True)  # As in `Rate`.


@dataclass
class Censoring:
    """Records why some trials are unknown, to tell whether the known trials are a fair sample."""

    cut_short: set[bool] = field(default_factory=set)  # {True} if every trial was cut short.
    one_sided: set[str] = field(default_factory=set)  # Outcomes with a cause in `ONE_SIDED`.
    # The rules that had something to check in some trial, and those that gave an answer there.
    asked: set[str] = field(default_factory=set)
    answered: set[str] = field(default_factory=set)

    def add(
        self,
        invalid_reason: str | None,
        unknown: Mapping[str, str],
        tested: Iterable[str] | None = None,
    ) -> Self:
        self.cut_short.add(bool(invalid_reason))
        if unknown:
            self.one_sided.update(name for name, cause in unknown.items() if cause in ONE_SIDED)
        for column in map(rule_column, tested or ()):
            if column not in unknown:
                self.answered.add(column)
            elif not invalid_reason:
                self.asked.add(column)
        return self

    def add_row(self, row: Row) -> Self:
        """Add a trial. One with many items tests rules that no other trial may test.

        An unreadable call in it does not show that those rules never answer. The known trials are
        then a biased sample only if every trial has such a call.
        """
        tested = row.tested
        if row.decisions and not row.invalid_reason:
            tested = [r for r in tested or () if row.unknown.get(rule_column(r)) not in _OF_A_CALL]
            is_unread = any(cause in _OF_A_CALL for cause in row.unknown.values())
            (self.asked if is_unread else self.answered).add(_CALLS)
        return self.add(row.invalid_reason, row.unknown, tested)

    def is_one_sided(self, outcome: Hashable) -> bool:
        """Whether trials are known only when they go one way, which would bias any estimate.

        If an agent answers only in prose, a bad response is known to be invalid while a good one is
        unknown, and the known trials alone would give any agent 0%. The same holds if every trial
        was cut short. A rule that never gives an answer is known only where it has nothing to
        check, so it could only ever show 0%, and it keeps the overall rates too low.
        """
        silent = self.asked - self.answered
        is_of_one_rule = str(outcome).startswith(rule_column(""))
        has_silent_rule = bool({outcome, _CALLS} & silent) if is_of_one_rule else bool(silent)
        return outcome in self.one_sided or self.cut_short == {True} or has_silent_rule


class Tally:
    """Counts any number of yes/no questions about one set of trials, one cluster at a time."""

    def __init__(self) -> None:
        self.censoring = Censoring()
        self._counts: dict[Hashable, Counter[Tallied]] = defaultdict(Counter)
        self._batch: list[Values] = []
        self._starts: list[int] = []  # Where each cluster starts in the batch.

    def add(self, cluster: Answers) -> None:
        for question, counts in _counts_by_key(cluster).items():
            self._counts[question][counts] += 1

    def add_outcomes(self, cluster: Sequence[Row]) -> None:
        """Add every outcome of one cluster's trials. Batches make this much faster than `add`."""
        for row in cluster:
            self.censoring.add_row(row)
        if any(row.draw and is_in_doubt(row) for row in cluster):
            self.add((name, answer_of(row, name)) for row in cluster for name in row.outcomes)
            return
        self._starts.append(len(self._batch))
        self._batch += [row.outcomes for row in cluster]
        if len(self._batch) >= _BATCH:
            self._count_batch()

    def _count_batch(self) -> None:
        """Count the batch. One sum gives yes, no and unknown, as three digits in base `_BASE`."""
        values, places = distinct(self._batch)
        names = list(set[str]().union(*values))
        codes = np.array([[_CODES[each[n]] if n in each else 0 for n in names] for each in values])
        for name, sums in zip(names, np.add.reduceat(codes[places], self._starts).T, strict=True):
            found, often = np.unique(sums[sums > 0], return_counts=True)
            for code, times in zip(found.tolist(), often.tolist(), strict=True):
                self._counts[name][code // _BASE**2, code // _BASE % _BASE, code % _BASE] += times
        self._batch, self._starts = [], []

    def rate(self, question: Hashable, one_sided: bool = False) -> Rate | None:
        """Return the rate, or None if it has no trials. `one_sided` adds to `self.censoring`."""
        if self._batch:
            self._count_batch()
        one_sided = one_sided or self.censoring.is_one_sided(question)
        return rate_of(counts, one_sided) if (counts := self._counts.get(question)) else None


class PairedTally:
    """Counts one outcome in the groups of trials, or *sides*, that are compared within each world.

    Each of `sides` is a sign and the key that finds its trials. The rates are added with those
    signs, so `[(1, treated), (-1, control)]` gives the treated rate less the control rate.
    """

    def __init__(self, outcome: str, sides: Iterable[tuple[int, Hashable]]) -> None:
        self._outcome = outcome
        self._signs, self._sides = zip(*sides, strict=True)
        self._censoring = {side: Censoring() for side in self._sides}
        self._clusters = Counter[PairedCounts]()

    def add(self, cluster: Iterable[Mapping[Any, list[Row]]]) -> None:
        """Add one cluster's worlds, each of which maps the key of a side to its trials."""
        worlds = (tuple(self._count(s, world.get(s, [])) for s in self._sides) for world in cluster)
        self._clusters[tuple(worlds)] += 1

    def _count(self, side: Hashable, rows: list[Row]) -> Tallied:
        for row in rows:
            self._censoring[side].add_row(row)
        return side_counts(rows, self._outcome)

    def difference(self, family: int) -> Difference:
        one_sided = any(each.is_one_sided(self._outcome) for each in self._censoring.values())
        return difference_of(self._signs, self._clusters, family, one_sided)


def side_counts(rows: Iterable[Row], outcome: str) -> Tallied:
    return counts_of([answer_of(row, outcome) for row in rows if outcome in row.outcomes])


@overload
def count_clusters(answers: Iterable[tuple[Hashable, bool | None]]) -> Counter[Counts]: ...
@overload
def count_clusters(answers: Answers) -> Counter[Tallied]: ...
def count_clusters(answers: Answers) -> Counter[Any]:
    """Count the answers to one question, each keyed by its cluster, in any order."""
    return Counter(_counts_by_key(answers).values())


def rate_of(clusters: Counter[Counts] | Counter[Tallied], one_sided: bool = False) -> Rate:
    """Return the mean of the clusters' rates. For `one_sided`, see `Censoring.is_one_sided`."""
    if all(map(is_plain, clusters)):
        return _rate(tuple(sorted(clusters.items())), one_sided)
    return _weighted_rate(list(clusters.elements()), one_sided)


def _weighted_rate(clusters: list[Tallied], one_sided: bool) -> Rate:
    found = weigh((1,), [((each,),) for each in clusters], 1, one_sided)
    yes, no, _ = np.array(list(map(totals_of, clusters))).T
    totals = int(yes.sum()), int((yes + no).sum()), found.clusters
    return Rate(*totals, *found.ends, found.unknown_trials, found.bounds, sampled=found.sampled)


@lru_cache(maxsize=1024)  # Many outcomes never occur, and so have the same counts.
def _rate(clusters: tuple[tuple[Counts, int], ...], one_sided: bool) -> Rate:
    counts, times = zip(*clusters, strict=True)
    yes, no, unknown = np.repeat(counts, times, axis=0).T
    known, sizes = yes + no, yes + no + unknown
    is_fair = known.any() and not (one_sided and unknown.any())
    ends = _ends(rate_interval(yes.tolist(), known.tolist()) if is_fair else None)
    totals = int(yes.sum()), int(known.sum()), int(np.count_nonzero(known))
    bounds = fmean((yes / sizes).tolist()), fmean((1 - no / sizes).tolist())
    return Rate(*totals, *ends, int(unknown.sum()), bounds)


def difference_of(
    signs: Sequence[int], clusters: Counter[PairedCounts], family: int, one_sided: bool
) -> Difference:
    """Combine each world's rates by `signs`, as in `PairedTally`, then average by cluster."""
    if not all(is_plain(side) for cluster in clusters for world in cluster for side in world):
        run = [list(filter(is_paired, cluster)) for cluster in clusters.elements()]
        if any(run):
            w = weigh(signs, [each for each in run if each], family, one_sided)
            counts = w.worlds, w.clusters
            return Difference(*counts, *w.ends, w.unknown_worlds, w.bounds, sampled=w.sampled)
    return _plain_difference(signs, cast("_PlainClusters", clusters), family, one_sided)


def _plain_difference(
    signs: Sequence[int], clusters: _PlainClusters, family: int, one_sided: bool
) -> Difference:
    worlds = unknown = 0
    means = differences, lows, highs = [Counter[Fraction]() for _ in range(3)]
    for cluster, times in clusters.items():
        known, least, most = [], [], []
        for world in filter(is_paired, cluster):
            sides = list(zip(signs, world, strict=True))
            least.append(sum(sign * _share(counts, sign < 0) for sign, counts in sides))
            most.append(sum(sign * _share(counts, sign > 0) for sign, counts in sides))
            if is_known(world):
                known.append(sum(sign * Fraction(yes, yes + no) for sign, (yes, no, _) in sides))
        worlds += len(known) * times
        unknown += (len(least) - len(known)) * times
        for counter, each in zip(means, (known, least, most), strict=True):
            if each:
                counter[Fraction(sum(each), len(each))] += times
    bounds, interval = (_mean(lows), _mean(highs)) if lows else None, None
    if worlds and bounds and not (one_sided and bounds[0] != bounds[1]):
        values = Counter({float(value): times for value, times in differences.items()}).elements()
        found = contrast_interval(values, len(signs) // 2, family)
        interval = Interval(_mean(differences), found.low, found.high)
    return Difference(worlds, differences.total(), *_ends(interval), unknown, bounds)


def unpaired_difference_of(
    sides: Sequence[Counter[Tallied]], family: int, one_sided: bool
) -> Difference:
    """The first side's rate less the second's, where no trial has a counterpart in the other."""
    first, second = (rate_of(each, one_sided) for each in sides)
    interval = None
    if first.estimate is not None and second.estimate is not None:
        interval = independent_difference(*(_own_interval(each, family) for each in sides))
    bounds = first.bounds[0] - second.bounds[1], first.bounds[1] - second.bounds[0]
    known, clusters = first.denominator + second.denominator, first.clusters + second.clusters
    counts = [each.sampled for each in (first, second) if each.sampled is not None]
    unknown, sampled = first.unknown + second.unknown, sum(counts) if counts else None
    return Difference(known, clusters, *_ends(interval), unknown, bounds, sampled=sampled)


def _own_interval(clusters: Counter[Tallied], family: int) -> Interval:
    """The interval of a rate that has an estimate, as one of `family` that hold together."""
    estimate, low, high = weigh((1,), [((each,),) for each in clusters.elements()], family).ends
    return Interval(*cast("tuple[float, float, float]", (estimate, low, high)))


def distinct(items: Sequence[T], key: Callable[[T], Hashable] = id) -> tuple[list[T], list[int]]:
    """Deduplicate `items` by `key`. Also return each item's index in the deduplicated list.

    Rows with equal outcomes share one dictionary, so by `id` a batch has few distinct ones.
    """
    firsts: dict[Hashable, int] = {}
    first_of_each = list(map(firsts.setdefault, map(key, items), range(len(items))))
    places = {first: place for place, first in enumerate(firsts.values())}
    return [items[first] for first in places], list(map(places.__getitem__, first_of_each))


def _counts_by_key(answers: Answers) -> dict[Hashable, Tallied]:
    return map_reduce(answers, itemgetter(0), itemgetter(1), counts_of)


def _ends(interval: Interval | None) -> tuple[float | None, float | None, float | None]:
    return (interval.estimate, interval.low, interval.high) if interval else (None, None, None)


def _share(counts: Counts, unknown_as_yes: bool) -> Fraction:
    yes, _, unknown = counts
    return Fraction(yes + unknown if unknown_as_yes else yes, sum(counts))


def _mean(values: Counter[Fraction]) -> float:
    """Use fractions, so that differences which cancel give exactly zero."""
    return float(sum(value * times for value, times in values.items()) / values.total())
