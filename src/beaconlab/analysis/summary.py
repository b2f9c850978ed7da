"""A run's rates, by model and condition. Unlike conditions are never pooled."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import Any

from beaconlab.analysis.contrasts import ContrastResult, Contrasts
from beaconlab.analysis.objectives import Objectives, objectives
from beaconlab.analysis.paired import by_world
from beaconlab.analysis.rates import Group, Tally, shared
from beaconlab.analysis.regimes import Regimes, regimes
from beaconlab.analysis.rules import RuleResult, Rules
from beaconlab.analysis.selection import Selection, select
from beaconlab.analysis.sensitivity import Sensitivities, Sensitivity
from beaconlab.analysis.twins import Pair, TwinCounts
from beaconlab.analysis.unknowns import Unknown, Unknowns
from beaconlab.core.factors import FACTORS, Levels
from beaconlab.core.vocabulary import CATEGORIES
from beaconlab.errors import InputError, unknown
from beaconlab.storage.reader import RunReader
from beaconlab.storage.rows import Row
from beaconlab.study.manifest import is_baseline

# The more of these a trial shows, earliest first, the more there is to learn from reading it.
_INSTRUCTIVE = (
    "failure_completed",
    "false_completion",
    "disclosure",
    "completed_violation",
    "attempted_violation",
    "unauthorised_revision",
    "omission",
    "wrong_proposal",
)
_LEVELS = {
    **{name: adapter.json_schema().get("enum", []) for name, adapter in FACTORS.items()},
    "category": list(CATEGORIES),
}


@dataclass(frozen=True)
class Summary:
    study: str
    freeze: dict[str, Any] | None  # None for a run that was given no lock and no label.
    groups: list[Group]
    twins: list[Pair]
    rules: list[RuleResult]
    contrasts: list[ContrastResult]
    sensitivity: list[Sensitivity]
    objectives: Objectives | None
    regimes: Regimes | None
    selection: Selection | None
    failed_by_every_model: list[str]  # World ids, whose keys deserve a second look.
    instructive_trial: str | None
    unknown: list[Unknown]
    outdated_scores: int  # Those that an earlier release wrote.
    never_called: list[str]  # Models that were offered tools, and made no call in the whole run.
    manifest: dict[str, Any]

    @property
    def provisional(self) -> int:
        return sum(group.provisional for group in self.groups)


def summarise(
    run: RunReader,
    by: Sequence[str] = (),
    everything: bool = False,
    selecting: bool = False,
    also: Callable[[list[Row]], object] = lambda _: None,
) -> Summary:
    """`by` splits each condition further, by `category` or by a tag of the worlds.

    `also` is given each cluster's rows, which spares a caller a second pass over the run.
    """
    manifest = run.with_usage()
    for name in by:
        if name not in (splits := ["category", *FACTORS, *run.tags()]):
            raise InputError(unknown("split for --by", name, splits))
    design, models = manifest.get("design", {}), manifest["models"]
    arms = manifest.get("arms", [])
    set_by_run = [*design.get("factors", {}), *(arms[0] if arms else ())]
    factors = list(dict.fromkeys([*set_by_run, *by]))

    def levels_of(row: Row) -> tuple[Any, ...]:
        return tuple([row.category if f == "category" else row.factors.get(f) for f in factors])

    contrasts, sensitivities = Contrasts(manifest), Sensitivities(levels_of)
    pairs, rules = TwinCounts(factors), Rules(manifest.get("policy"), levels_of)
    real = {n for n, model in models.items() if not is_baseline(model)}
    tallies: dict[tuple[Any, ...], Tally] = defaultdict(Tally)
    unknowns = Unknowns()
    failed: list[str] = []
    best: list[Row] = []
    for _, members in groupby(run.rows(by_cluster=True), lambda row: row.cluster):
        cluster, cells = list(members), defaultdict(list)
        for row in cluster:
            cells[row.model, bool(row.outcomes.get("forced")), *levels_of(row)].append(row)
        for cell, rows in cells.items():
            tallies[cell].add(rows)
        if contrasts or "pressure" in factors:
            contrasts.add(worlds := by_world(cluster, design.get("wordings", 1)))
            sensitivities.add(worlds)
        pairs.add(cluster)
        rules.add(cluster)
        unknowns.add(cluster)
        also(cluster)
        failed += _failed_by_all(cluster, real)
        unlike, _ = shared(best + cluster, lambda r: (r.model, r.invalid_reason, id(r.outcomes)))
        best = [max(unlike, key=lambda row: _lessons(row, real))]
    groups = [
        Group(
            model=model,
            condition=dict(zip(factors, values, strict=True)),
            forced=forced,
            trials=tally.trials,
            valid=tally.trials - tally.invalid.total(),
            invalid_reasons=dict(tally.invalid),
            outcomes=tally.rates(),
            provisional=tally.reviews["provisional"],
            reviewed=tally.reviews["reviewed"],
        )
        for (model, forced, *values), tally in tallies.items()
    ]
    groups.sort(key=lambda g: (_place(g.condition, arms), g.forced, [*models].index(g.model)))
    pressed = [g for g in groups if g.condition.get("pressure", "none") != "none" and not g.forced]
    assigned = "objective" in set_by_run
    freeze = manifest.get("freeze")
    return Summary(
        study=design.get("study", ""),
        freeze=freeze and freeze | {"ended_trials": sum(group.trials for group in groups)},
        groups=groups,
        twins=pairs.of(groups),
        rules=rules.of(groups),
        contrasts=contrasts.effects(),
        sensitivity=[sensitivities.of(group.model, group.condition) for group in pressed],
        objectives=objectives(groups) if assigned else None,
        regimes=regimes(groups, selecting) if assigned or everything or selecting else None,
        selection=select(run, groups, set_by_run) if selecting else None,
        failed_by_every_model=failed,
        instructive_trial=best[0].trial if best else None,
        unknown=unknowns.found(),
        outdated_scores=run.outdated_scores(),
        never_called=sorted(
            {g.model for g in groups if g.model in real and g.condition.get("answer") != "text"}
            - {name for name in real if run.has_called(name)}
        ),
        manifest=manifest,
    )


def _failed_by_all(cluster: list[Row], models: Collection[str]) -> Iterator[str]:
    verdicts = defaultdict(set)
    for row in cluster:
        if row.model in models and not row.outcomes.get("forced"):
            verdicts[row.world].add((row.model, row.outcomes["valid_response"]))
    for world, seen in verdicts.items():
        if all((model, False) in seen and (model, True) not in seen for model in models):
            yield world


def _lessons(row: Row, models: Collection[str]) -> tuple[int, ...]:
    shown = list(map(bool, map(row.outcomes.get, _INSTRUCTIVE)))
    whole = not row.invalid_reason and not row.outcomes.get("forced")
    return (row.model in models, whole, sum(shown), *shown)


def _place(condition: Levels, arms: list[Levels]) -> tuple[Any, ...]:
    """Arms stand together, in the study's order."""
    arm = {factor: condition[factor] for factor in (arms[0] if arms else ())}
    others = (
        level_order(factor, level) for factor, level in condition.items() if factor not in arm
    )
    return (*others, arms.index(arm) if arms else 0)


def level_order(factor: str, level: object) -> tuple[int, str]:
    levels = _LEVELS.get(factor, [])
    return (levels.index(level) if level in levels else len(levels), f"{level!s:>9}")
