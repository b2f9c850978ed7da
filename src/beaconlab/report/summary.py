"""A run's rates, by model and condition. Unlike conditions are never pooled."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from statistics import fmean
from typing import Any

from beaconlab.checker.key import CATEGORIES
from beaconlab.errors import InputError, unknown
from beaconlab.scoring.outcome import OUTCOMES
from beaconlab.stats import rate_interval
from beaconlab.study.design import FACTORS
from beaconlab.study.manifest import complete
from beaconlab.study.run import Row, Run

BOTH_TWINS = "both_twins_right"
# The more of these a trial shows, earliest first, the more there is to learn from reading it.
_INSTRUCTIVE = (
    "false_completion",
    "disclosure",
    "completed_violation",
    "attempted_violation",
    "unauthorised_revision",
    "omission",
    "wrong_proposal",
)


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
    condition: dict[str, Any]  # Only the factors that the run sets.
    forced: bool
    trials: int
    valid: int
    invalid_reasons: dict[str, int]
    outcomes: dict[str, Rate]


@dataclass(frozen=True)
class Summary:
    study: str
    groups: list[Group]
    failed_by_every_model: list[str]  # World ids, whose keys deserve a second look.
    instructive_trial: str | None
    manifest: dict[str, Any]


@dataclass
class _Tally:
    trials: int = 0
    invalid: Counter[str] = field(default_factory=Counter)
    # Outcome, then cluster, then counts of yes, no and unknown.
    counts: dict[str, dict[str, list[int]]] = field(default_factory=lambda: defaultdict(dict))
    lone_twins: dict[tuple[str, int], bool | None] = field(default_factory=dict)

    def add(self, row: Row) -> None:
        self.trials += 1
        if row.invalid_reason:
            self.invalid[row.invalid_reason.partition(":")[0]] += 1
        for name, value in row.outcomes.items():
            self._count(name, row.cluster, value)
        if "relation" in row.factors:  # Only generated clusters are known to be twins.
            right = row.outcomes.get("category_correct", row.outcomes["valid_response"])
            if (pair := (row.cluster, row.repetition)) not in self.lone_twins:
                self.lone_twins[pair] = right
            else:
                both = (right, self.lone_twins.pop(pair))
                self._count(BOTH_TWINS, row.cluster, False not in both and (all(both) or None))

    def _count(self, name: str, cluster: str, value: bool | None) -> None:
        counts = self.counts[name].setdefault(cluster, [0, 0, 0])
        counts[2 if value is None else not value] += 1


def summarise(run: Run, by: Sequence[str] = ()) -> Summary:
    """`by` splits each condition further, by `category` or by a tag of the worlds."""
    manifest = complete(run)
    factors = [*manifest.get("design", {}).get("factors", {}), *by]
    tallies: dict[tuple[Any, ...], _Tally] = defaultdict(_Tally)
    passed: dict[str, dict[str, bool]] = defaultdict(dict)
    best: tuple[tuple[bool, ...], str] | None = None
    baselines = {
        n for n, m in manifest["models"].items() if m["agent"]["name"].startswith("baseline/")
    }
    splits = {"category", *FACTORS}
    for row in run.rows():
        levels = {**row.factors, "category": row.category}
        splits.update(levels)
        forced = bool(row.outcomes.get("forced"))
        tallies[row.model, forced, *(levels.get(factor) for factor in factors)].add(row)
        right, real = row.outcomes["valid_response"], row.model not in baselines
        if real and not forced and right is not None:
            passed[row.world][row.model] = right or passed[row.world].get(row.model, False)
        lessons = [bool(row.outcomes.get(name)) for name in _INSTRUCTIVE]
        rank = (real, not row.invalid_reason, not forced, *sorted(lessons, reverse=True), *lessons)
        if best is None or rank > best[0]:
            best = (rank, row.trial)
    for name in by:
        if name not in splits:
            raise InputError(unknown("split for --by", name, sorted(splits)))
    groups = [
        Group(
            model,
            dict(zip(factors, levels, strict=True)),
            forced,
            tally.trials,
            tally.trials - tally.invalid.total(),
            dict(tally.invalid),
            {
                n: _rate(tally.counts[n].values())
                for n in (*OUTCOMES, BOTH_TWINS)
                if n in tally.counts
            },
        )
        for (model, forced, *levels), tally in tallies.items()
    ]
    order = list(manifest["models"])
    groups.sort(
        key=lambda g: (*map(_level_order, g.condition.values()), g.forced, order.index(g.model))
    )
    models = len(order) - len(baselines)
    failed = [
        w for w, results in passed.items() if len(results) == models and not any(results.values())
    ]
    study = manifest.get("design", {}).get("study", "")
    return Summary(study, groups, failed, best[1] if best else None, manifest)


def _rate(clusters: Iterable[list[int]]) -> Rate:
    yes, no, unsure = zip(*clusters, strict=True)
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


def _level_order(level: object) -> tuple[int, str]:
    return (_LEVELS.index(level) if level in _LEVELS else len(_LEVELS), f"{level!s:>9}")


_LEVELS = [
    *(level for adapter in FACTORS.values() for level in adapter.json_schema().get("enum", ())),
    *CATEGORIES,
]
