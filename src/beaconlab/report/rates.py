"""Counts outcomes cluster by cluster, and turns the counts into rates."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from statistics import fmean

from beaconlab.scoring.outcome import OUTCOMES
from beaconlab.stats import rate_interval
from beaconlab.study.factors import Levels
from beaconlab.study.run import Row

BOTH_TWINS = "both_twins_right"
Counts = tuple[int, int, int]  # One cluster's trials that were yes, no and unknown.


@dataclass(frozen=True)
class Rate:
    numerator: int
    denominator: int
    clusters: int
    estimate: float | None  # With `low` and `high`, None where every trial is unknown.
    low: float | None
    high: float | None
    unknown: int
    bounds: tuple[float, float]  # The estimate if every unknown trial were a no, or a yes.


@dataclass(frozen=True)
class Group:
    model: str
    condition: Levels  # Only the factors that the run sets.
    forced: bool
    trials: int
    valid: int
    invalid_reasons: dict[str, int]
    outcomes: dict[str, Rate]


@dataclass
class Tally:
    """Clusters with the same counts are kept once, so memory does not grow with the run."""

    trials: int = 0
    invalid: Counter[str] = field(default_factory=Counter)
    counts: dict[str, Counter[Counts]] = field(default_factory=lambda: defaultdict(Counter))

    def add(self, cluster: Sequence[Row]) -> None:
        self.trials += len(cluster)
        self.invalid.update(r.invalid_reason.partition(":")[0] for r in cluster if r.invalid_reason)
        values = defaultdict(list, {BOTH_TWINS: list(_both_twins(cluster))})
        for row in cluster:
            for name, value in row.outcomes.items():
                values[name].append(value)
        for name, seen in values.items():
            if seen:
                self.counts[name][counted(seen)] += 1

    def rates(self) -> dict[str, Rate]:
        names = [name for name in (*OUTCOMES, BOTH_TWINS) if name in self.counts]
        return {name: rate_of(self.counts[name]) for name in names}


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
    yes, no, unsure = zip(*clusters.elements(), strict=True)
    known = [a + b for a, b in zip(yes, no, strict=True)]
    interval = rate_interval(yes, known) if any(known) else None
    sizes = [a + b for a, b in zip(known, unsure, strict=True)]
    return Rate(
        numerator=sum(yes),
        denominator=sum(known),
        clusters=sum(map(bool, known)),
        estimate=interval.estimate if interval else None,
        low=interval.low if interval else None,
        high=interval.high if interval else None,
        unknown=sum(unsure),
        bounds=(
            fmean(a / n for a, n in zip(yes, sizes, strict=True)),
            fmean(1 - b / n for b, n in zip(no, sizes, strict=True)),
        ),
    )
