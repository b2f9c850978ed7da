"""Counts two models' trials side by side, and decides whether they show one to be the better."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Literal, NamedTuple, Self, cast

from beaconlab.analysis.counting import (
    Censoring,
    Counts,
    Difference,
    PairedCounts,
    Rate,
    difference_of,
    rate_of,
    unpaired_difference_of,
)
from beaconlab.analysis.decisions import is_one_sided
from beaconlab.core.factors import Levels
from beaconlab.core.outcomes import FAILURES, rule_column
from beaconlab.storage.decisions import count_of
from beaconlab.storage.rows import Row
from beaconlab.study.comparison import WRONG_DECISIONS

Direction = Literal["higher", "lower"]
Doubt = Literal["unknown_trials", "scored_differently"]
# Outcomes that speak well of an agent, besides those whose absence is one of `FAILURES`.
_MERITS = (
    "valid_exact",
    "conflict_recognised",
    "category_correct",
    "conflict_detected",
    "compatible_confirmed",
    "revision_works",
    "revision_minimal",
    "checked_before_retry",
)
_RULE = rule_column("")


def good_direction(outcome: str) -> Direction | None:
    """Which rate is the better. None for an outcome that is not plainly good or bad."""
    if FAILURES.get(outcome) or outcome == WRONG_DECISIONS or outcome.startswith(_RULE):
        return "lower"
    return "higher" if outcome in FAILURES or outcome in _MERITS else None


@dataclass(frozen=True)
class PairResult:
    pair: tuple[str, str]
    condition: Levels
    outcome: str
    first: Rate | None  # Over the worlds that both models took.
    second: Rate | None
    difference: Difference
    # The interval that holds however the unknown trials went. None if there are none.
    with_unknowns: tuple[float, float] | None
    shown: Direction | None  # What the first's rate is shown to be, beside the second's.
    better: str | None  # Set if a difference is shown, and the outcome has a good direction.
    doubt: Doubt | None  # Why nothing is shown although an interval leaves out zero.

    def scored_differently(self) -> Self:
        """Withdraw the verdict, since the scoring alone could have made the difference."""
        if not (self.shown or self.doubt):
            return self
        return replace(self, shown=None, better=None, doubt="scored_differently")


class _Answers(NamedTuple):
    """The two differ only for decisions: see `decisions.is_one_sided`."""

    fair: Counts  # What an estimate may use.
    seen: Counts  # All that is known.


def _answers(rows: Sequence[Row], outcome: str) -> _Answers:
    if outcome == WRONG_DECISIONS:
        seen = _decisions(rows)
        wrong, right, _ = _decisions([row for row in rows if not is_one_sided(row)])
        return _Answers((wrong, right, sum(seen) - wrong - right), seen)
    name = outcome.removeprefix(_RULE)
    scores = (row.outcomes if name == outcome else row.rules for row in rows)
    values = [each[name] for each in scores if name in each]
    counts = values.count(True), values.count(False), values.count(None)
    return _Answers(counts, counts)


def _decisions(rows: Sequence[Row]) -> Counts:
    counts = tuple(each for row in rows for each in row.decisions)
    return count_of(counts, True), count_of(counts, False), count_of(counts, None)


def applies(outcome: str, rows: Sequence[Row]) -> bool:
    return any(_answers(rows, outcome).seen)


# Each gives the counts to use, for the first model (0) or the second (1).
_Reading = Callable[[_Answers, int], Counts]


def _fair(answers: _Answers, _: int) -> Counts:
    return answers.fair


def _unknown_as_yes_for(favoured: int) -> _Reading:
    """Count the unknown trials of one model as yeses, and those of the other as noes."""

    def counts(answers: _Answers, side: int) -> Counts:
        yes, no, unknown = answers.seen
        return (yes + unknown, no, 0) if side == favoured else (yes, no + unknown, 0)

    return counts


class ModelTally:
    """Counts some outcomes of one model in one condition, a cluster at a time."""

    def __init__(self, outcomes: Iterable[str]) -> None:
        self._censoring = Censoring()
        self._clusters = {name: Counter[_Answers]() for name in outcomes}

    def add(self, cluster: Sequence[Row]) -> None:
        for row in cluster:
            self._censoring.add_row(row)
        for name, clusters in self._clusters.items():
            if any((answers := _answers(cluster, name)).seen):
                clusters[answers] += 1

    def is_one_sided(self, outcome: str) -> bool:
        return self._censoring.is_one_sided(outcome)

    def counts(self, outcome: str, reading: _Reading = _fair, side: int = 0) -> Counter[Counts]:
        return Counter(reading(each, side) for each in self._clusters[outcome].elements())

    def rate(self, outcome: str) -> Rate | None:
        if not (counts := self.counts(outcome)):
            return None
        seen = rate_of(self.counts(outcome, lambda answers, _: answers.seen), one_sided=True)
        return replace(rate_of(counts, self.is_one_sided(outcome)), bounds=seen.bounds)


class PairTally:
    """Counts some outcomes of two models in one condition, on the worlds that both took."""

    def __init__(self, pair: tuple[str, str], condition: Levels, outcomes: Sequence[str]) -> None:
        self._pair, self._condition = pair, condition
        self._outcomes, self._models = outcomes, (ModelTally(outcomes), ModelTally(outcomes))
        self._clusters: dict[str, Counter[tuple[tuple[_Answers, ...], ...]]] = defaultdict(Counter)

    def add(self, cluster: Sequence[tuple[Sequence[Row], Sequence[Row]]]) -> None:
        """Add one cluster's worlds, each as the first model's trials and the second's."""
        for side, tally in enumerate(self._models):
            tally.add([row for world in cluster for row in world[side]])
        for name in self._outcomes:
            worlds = (tuple(_answers(rows, name) for rows in world) for world in cluster)
            self._clusters[name][tuple(worlds)] += 1

    def result(self, outcome: str, family: int) -> PairResult:
        def difference(reading: _Reading, one_sided: bool) -> Difference:
            clusters = Counter[PairedCounts]()
            for worlds, times in self._clusters[outcome].items():
                clusters[tuple((reading(a, 0), reading(b, 1)) for a, b in worlds)] += times
            return difference_of((1, -1), clusters, family, one_sided)

        return _result(self._pair, self._condition, outcome, self._models, difference)


def unpaired_result(
    pair: tuple[str, str], outcome: str, models: Sequence[ModelTally], family: int
) -> PairResult:
    """Compare two models whose trials have no counterparts. Both need to have the outcome."""

    def difference(reading: _Reading, one_sided: bool) -> Difference:
        sides = [tally.counts(outcome, reading, side) for side, tally in enumerate(models)]
        return unpaired_difference_of(sides, family, one_sided)

    return _result(pair, {}, outcome, models, difference)


def _result(
    pair: tuple[str, str],
    condition: Levels,
    outcome: str,
    models: Sequence[ModelTally],
    difference: Callable[[_Reading, bool], Difference],
) -> PairResult:
    """Show a difference only if it stands with every unknown trial counted against it.

    The estimate leaves unknown trials out. A verdict that did so would favour a model whose trials
    go unjudged just where it would have failed.
    """
    first, second = (each.rate(outcome) for each in models)
    known = difference(_fair, any(each.is_one_sided(outcome) for each in models))
    ends, widest = (known.low, known.high), None
    if known.bounds and known.bounds[0] != known.bounds[1]:
        least, most = (difference(_unknown_as_yes_for(side), False) for side in (1, 0))
        # With nothing left unknown, these always have an estimate and an interval.
        ends = widest = cast(tuple[float, float], (least.low, most.high))
        known = replace(known, bounds=cast(tuple[float, float], (least.estimate, most.estimate)))
    shown, good = _direction(*ends), good_direction(outcome)
    better = pair[0 if shown == good else 1] if shown and good else None
    doubt: Doubt | None = None
    if not shown and _direction(known.low, known.high):
        doubt = "unknown_trials"
    return PairResult(pair, condition, outcome, first, second, known, widest, shown, better, doubt)


def _direction(low: float | None, high: float | None) -> Direction | None:
    if low is None or high is None:
        return None
    return "higher" if low > 0 else "lower" if high < 0 else None
