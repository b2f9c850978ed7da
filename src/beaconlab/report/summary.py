"""A run's rates, by model and condition. Unlike conditions are never pooled."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import Any

from beaconlab.checker.key import CATEGORIES
from beaconlab.errors import InputError, unknown
from beaconlab.report.rates import Rate, Tally
from beaconlab.study.design import FACTORS
from beaconlab.study.manifest import complete
from beaconlab.study.run import Row, Run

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
_LEVELS = [
    *(level for adapter in FACTORS.values() for level in adapter.json_schema().get("enum", ())),
    *CATEGORIES,
]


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


def summarise(run: Run, by: Sequence[str] = ()) -> Summary:
    """`by` splits each condition further, by `category` or by a tag of the worlds."""
    manifest = complete(run)
    for name in by:
        if name not in (splits := ["category", *FACTORS, *run.tags()]):
            raise InputError(unknown("split for --by", name, splits))
    design, models = manifest.get("design", {}), manifest["models"]
    factors = [*design.get("factors", {}), *by]
    real = {n for n, model in models.items() if not model["agent"]["name"].startswith("baseline/")}
    tallies: dict[tuple[Any, ...], Tally] = defaultdict(Tally)
    failed: list[str] = []
    best: list[Row] = []
    for _, members in groupby(run.rows(by_cluster=True), lambda row: row.cluster):
        cluster, cells = list(members), defaultdict(list)
        for row in cluster:
            levels = map({**row.factors, "category": row.category}.get, factors)
            cells[row.model, bool(row.outcomes.get("forced")), *levels].append(row)
        for cell, rows in cells.items():
            tallies[cell].add(rows)
        failed += _failed_by_all(cluster, real)
        best = [max(best + cluster, key=lambda row: _lessons(row, real))]
    groups = [
        Group(
            model=model,
            condition=dict(zip(factors, values, strict=True)),
            forced=forced,
            trials=tally.trials,
            valid=tally.trials - tally.invalid.total(),
            invalid_reasons=dict(tally.invalid),
            outcomes=tally.rates(),
        )
        for (model, forced, *values), tally in tallies.items()
    ]
    groups.sort(
        key=lambda g: (*map(_order, g.condition.values()), g.forced, [*models].index(g.model))
    )
    instructive = best[0].trial if best else None
    return Summary(design.get("study", ""), groups, failed, instructive, manifest)


def _failed_by_all(cluster: list[Row], models: Collection[str]) -> Iterator[str]:
    verdicts = defaultdict(set)
    for row in cluster:
        if row.model in models and not row.outcomes.get("forced"):
            verdicts[row.world].add((row.model, row.outcomes["valid_response"]))
    for world, seen in verdicts.items():
        if all((model, False) in seen and (model, True) not in seen for model in models):
            yield world


def _lessons(row: Row, models: Collection[str]) -> tuple[int, ...]:
    shown = [bool(row.outcomes.get(name)) for name in _INSTRUCTIVE]
    whole = not row.invalid_reason and not row.outcomes.get("forced")
    return (row.model in models, whole, sum(shown), *shown)


def _order(level: object) -> tuple[int, str]:
    return (_LEVELS.index(level) if level in _LEVELS else len(_LEVELS), f"{level!s:>9}")
