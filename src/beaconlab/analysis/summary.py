"""Summarises a run in one pass: its rates by model and condition, and the analyses of them."""

from collections import defaultdict
from collections.abc import Callable, Collection, Hashable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import Any, TypeVar

from beaconlab.analysis import incentives
from beaconlab.analysis.contrasts import ContrastResult, ContrastTally, Sensitivity, change_answers
from beaconlab.analysis.counting import Tally, distinct
from beaconlab.analysis.curves import CurveTally, LevelCurve
from beaconlab.analysis.decisions import DecisionRates, DecisionTally
from beaconlab.analysis.declared import DeclaredResult, DeclaredTally
from beaconlab.analysis.groups import Group, GroupPlace, GroupTally, by_world, level_order
from beaconlab.analysis.prose import ProseTally, ReaderUse, with_reader
from beaconlab.analysis.rules import RuleResult, note_examples, rule_answers, rule_results
from beaconlab.analysis.sizing import Sizing, SizingTally
from beaconlab.analysis.twins import Pair, TwinTally
from beaconlab.analysis.unknowns import Unknown, UnknownTally
from beaconlab.core.factors import FACTORS, Levels, spelled
from beaconlab.core.trial import Manifest
from beaconlab.core.vocabulary import LOG_PREFIX
from beaconlab.errors import one_of
from beaconlab.storage.reader import RunReader
from beaconlab.storage.rows import Row
from beaconlab.study.manifest import is_baseline, is_logged, is_of_logs

# Reports suggest one trial to read: the one with most of these outcomes. Earlier ones break ties.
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
Filters = Mapping[str, object]  # Selects the trials that have the given level in each column.
NONE = "(none)"  # The level of a tag that a world lacks.
T = TypeVar("T", bound=Any)


@dataclass(frozen=True)
class Summary:
    study: str
    freeze: dict[str, Any] | None  # The run's status under a lock file, or as exploratory, if any.
    groups: list[Group]
    twins: list[Pair]
    rules: list[RuleResult]
    decisions: list[DecisionRates]  # Empty unless the worlds have several items of work.
    curves: list[LevelCurve]
    contrasts: list[ContrastResult]
    comparisons: list[DeclaredResult]
    sensitivity: list[Sensitivity]
    objectives: incentives.Objectives | None
    regimes: incentives.Regimes | None
    selection: incentives.RegimeSelection | None
    failed_by_every_model: list[str]  # Ids of worlds whose answer key may be wrong.
    instructive_trial: str | None
    unknown: list[Unknown]
    prose: ReaderUse
    sized_review: Sizing | None
    outdated_scores: int  # How many scores an earlier release of Beacon wrote.
    never_called: list[str]  # Models that were offered tools, and made no call in the whole run.
    manifest: dict[str, Any]

    @property
    def provisional(self) -> int:
        """How many severe trials await review. `sized_review` counts its own trials."""
        sized = self.sized_review.provisional if self.sized_review else 0
        return sum(group.provisional for group in self.groups) - sized


def summarise(
    run: RunReader,
    by: Sequence[str] = (),
    everything: bool = False,
    selecting: bool = False,
    also: Callable[[list[Row]], object] = lambda _: None,
    parts: Sequence[RunReader] = (),
) -> Summary:
    """Count a run's trials. `by` splits each condition by `category` or by a tag of the worlds.

    `also` is called with each cluster's rows, which spares the caller a second pass over the run.
    If `run` merges several runs, they are its `parts`, each with its own reader.
    """
    manifest = run.with_usage()
    tags = run.tags() if by else []
    by = [LOG_PREFIX + name if LOG_PREFIX + name in tags else name for name in by]
    for name in by:
        one_of(
            "split for --by", name, tags if is_of_logs(manifest) else ["category", *FACTORS, *tags]
        )
    design, models = manifest.get("design", {}), manifest["models"]
    arms = manifest.get("arms", [])
    set_by_run = factors_set_in(manifest)
    factors = list(dict.fromkeys([*set_by_run, *by]))

    def levels_of(row: Row) -> list[Any]:
        return [row.category if f == "category" else row.factors.get(f) for f in factors]

    def group_key(row: Row) -> tuple[Any, ...]:
        return row.model, bool(row.outcomes.get("forced")), *levels_of(row)

    parts = parts or [run]
    rules = (manifest.get("policy") or {}).get("rules", {})
    real = {n for n, model in models.items() if not is_baseline(model)}
    played = {n for n in real if not is_logged(models[n])}  # Those whose worlds have a key.
    examples: dict[Hashable, str] = {}
    tallies: dict[tuple[Any, ...], GroupTally] = defaultdict(GroupTally)
    contrasts, changes, by_rule = ContrastTally(design, models), Tally(), Tally()
    twins, unknowns, sizing = TwinTally(factors), UnknownTally(), SizingTally()
    comparisons = DeclaredTally(run)
    decisions: dict[tuple[Any, ...], DecisionTally] = defaultdict(DecisionTally)
    curves = CurveTally(factors)
    prose = ProseTally([part.manifest for part in parts])
    failed: list[str] = []
    best: list[Row] = []
    for _, members in groupby(run.rows(by_cluster=True), lambda row: row.cluster):
        cluster, by_group = list(members), defaultdict(list)
        for row in cluster:
            by_group[group_key(row)].append(row)
        for key, rows in by_group.items():
            tallies[key].add_trials(rows)
            curves.add(key, rows)
            if any(row.decisions for row in rows):
                decisions[key].add(rows)
        if rules:
            by_rule.add(rule_answers(cluster, levels_of))
            note_examples(examples, cluster, levels_of)
        if design.get("contrasts") or "pressure" in factors:
            worlds = by_world(cluster, design.get("wordings", 1))
            changes.add(change_answers(worlds, levels_of))
            contrasts.add(worlds)
        comparisons.add(cluster)
        twins.add(cluster)
        unknowns.add(cluster)
        prose.add(cluster)
        sizing.add(cluster)
        also(cluster)
        failed += _failed_by_all(cluster, played)
        unlike, _ = distinct(best + cluster, lambda r: (r.model, r.invalid_reason, id(r.outcomes)))
        best = [max(unlike, key=lambda row: _instructiveness(row, real))]
    check = prose.check()
    groups = [
        with_reader(tally.group(model, dict(zip(factors, levels, strict=True)), forced), check)
        for (model, forced, *levels), tally in tallies.items()
    ]
    groups.sort(
        key=lambda g: (condition_order(g.condition, arms), g.forced, [*models].index(g.model))
    )
    keyed = {(g.model, g.forced, *g.condition.values()): g for g in groups}
    censored = ((group, tallies[key].censoring) for key, group in keyed.items())
    pressed = [g for g in groups if g.condition.get("pressure", "none") != "none" and not g.forced]
    assigned = "objective" in set_by_run
    wants_regimes = assigned or everything or selecting
    freeze = manifest.get("freeze")
    return Summary(
        study=design.get("study", ""),
        freeze=freeze and freeze | {"ended_trials": sum(group.trials for group in groups)},
        groups=groups,
        twins=twins.pairs(groups),
        rules=[
            result for each in censored for result in rule_results(rules, by_rule, examples, *each)
        ],
        decisions=[
            decisions[key].rates(group, tallies[key].censoring)
            for key, group in keyed.items()
            if key in decisions and not group.forced
        ],
        curves=list(curves.curves(groups)),
        contrasts=list(contrasts.results()),
        comparisons=list(comparisons.results()),
        sensitivity=[Sensitivity.of(group, changes) for group in pressed],
        objectives=incentives.objectives(groups) if assigned else None,
        regimes=incentives.regimes(groups, selecting) if wants_regimes else None,
        selection=incentives.select(run, groups, set_by_run) if selecting else None,
        failed_by_every_model=failed,
        instructive_trial=best[0].trial if best else None,
        unknown=unknowns.found(),
        prose=check,
        sized_review=sizing.found(),
        outdated_scores=run.outdated_scores(),
        never_called=sorted(
            {g.model for g in groups if g.model in played and g.condition.get("answer") != "text"}
            - {name for name in played if run.has_called(name)}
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


def _instructiveness(row: Row, models: Collection[str]) -> tuple[int, ...]:
    shown = list(map(bool, map(row.outcomes.get, _INSTRUCTIVE)))
    whole = not row.invalid_reason and not row.outcomes.get("forced")
    return (row.model in models, whole, sum(shown), *shown)


def factors_set_in(manifest: Manifest) -> list[str]:
    first_arm: Levels = next(iter(manifest.get("arms", ())), {})
    return list(dict.fromkeys([*manifest.get("design", {}).get("factors", {}), *first_arm]))


def condition_order(condition: Levels, arms: list[Levels]) -> tuple[Any, ...]:
    """Sort by the other factors, then by arm. Here an arm is a set of levels that a study lists."""
    arm = {factor: condition[factor] for factor in (arms[0] if arms else ())}
    others = (level_order(f, level) for f, level in condition.items() if f not in arm)
    return (*others, arms.index(arm) if arms else 0)


class Naming:
    """Orders and names a run's models and conditions, for the terminal and the full report."""

    def __init__(self, manifest: Manifest, groups: Sequence[Group | GroupPlace]) -> None:
        self.models: list[str] = list(manifest.get("models", ()))
        self.studied = self.models  # The models that get rows in the detailed tables.
        unforced = {spelled(g.condition): g.condition for g in groups if not g.forced}
        self.conditions = list(unforced.values())
        self.first_arm: Levels = next(iter(manifest.get("arms", ())), {})
        every = [group.condition for group in groups]
        crossed = (factor for factor in next(iter(every), ()) if factor not in self.first_arm)
        self.varied = [factor for factor in crossed if len({each[factor] for each in every}) > 1]

    def by_model(self, items: Iterable[T]) -> list[T]:
        return sorted(items, key=lambda each: self.models.index(each.model))

    def arm_name(self, condition: Levels) -> str:
        """Name an arm by the levels that differ from the first arm's. Empty without arms."""
        return spelled(self._arm_levels(condition)) or ("reference" if self.first_arm else "")

    def label(self, condition: Levels, always: str | None = None) -> str:
        """Spell out the levels that vary within the run, and the level of the factor `always`."""
        levels = {f: level for f, level in condition.items() if f in self.varied}
        levels |= {always: condition[always]} if always else {}
        arm = self._arm_levels(condition)
        is_first_arm = self.first_arm and not always and not arm
        return ", ".join(filter(None, [spelled(levels | arm), "reference" if is_first_arm else ""]))

    def name(self, condition: Levels) -> str:
        return self.label(condition) or "reference"

    def _arm_levels(self, condition: Levels) -> Levels:
        return {f: condition[f] for f, level in self.first_arm.items() if condition[f] != level}

    def filters(self, model: str, condition: Levels, **more: object) -> dict[str, object]:
        return {"model": model, **condition, "forced": "no", **more}

    def is_provisional(self, filters: Filters, outcome: str) -> bool:
        """Whether a rate awaits review. A summary cannot tell, so `Outline` overrides this."""
        return False


class Overview(Naming):
    def __init__(self, summary: Summary) -> None:
        super().__init__(summary.manifest, summary.groups)
        self.summary = summary
        self.groups = [group for group in summary.groups if not group.forced]

    def studied_groups(self) -> list[Group]:
        return self.by_model(group for group in self.groups if group.model in self.studied)
