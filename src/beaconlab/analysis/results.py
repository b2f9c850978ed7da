"""Loads what the full report needs: a summary, an index of trials and a reference condition."""

from collections import Counter
from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from copy import copy
from functools import cached_property
from itertools import chain, product
from typing import Self

from more_itertools import chunked

from beaconlab.analysis.curves import series_in
from beaconlab.analysis.groups import GroupPlace
from beaconlab.analysis.index import BATCH, Indexer, tested_column
from beaconlab.analysis.prose import ProseTally, reader_entry
from beaconlab.analysis.rules import RuleResult
from beaconlab.analysis.sizing import SizingTally
from beaconlab.analysis.summary import (
    Filters,
    Naming,
    Overview,
    condition_order,
    factors_set_in,
    summarise,
)
from beaconlab.core.factors import Levels
from beaconlab.core.outcomes import rule_column
from beaconlab.core.trial import Manifest
from beaconlab.errors import one_of
from beaconlab.storage.public import as_published
from beaconlab.storage.reader import RunReader
from beaconlab.storage.rows import Row, Spend
from beaconlab.study.manifest import is_baseline

_HAZARD = {"attempted_violation": "failure_attempted", "completed_violation": "failure_completed"}


class MergedRuns(RunReader):
    """Lets `summarise` read several runs of one design, with different models, as one run."""

    def __init__(self, runs: Sequence[RunReader]) -> None:
        self._runs = {model: run for run in runs for model in run.manifest["models"]}
        self._each = runs

    @cached_property
    def manifest(self) -> Manifest:
        models = {name: run.manifest["models"][name] for name, run in self._runs.items()}
        return self._each[0].manifest | {"models": models, "freeze": None, "readers": None}

    def rows(self, trial: str | None = None, by_cluster: bool = False) -> Iterator[Row]:
        rows = chain.from_iterable(run.rows(trial) for run in self._each)
        return iter(sorted(rows, key=lambda row: row.cluster)) if by_cluster else rows

    def unfinished_rows(self) -> Iterator[Row]:
        return chain.from_iterable(run.unfinished_rows() for run in self._each)

    def tags(self) -> list[str]:
        return sorted({tag for run in self._each for tag in run.tags()})

    def outdated_scores(self) -> int:
        return sum(run.outdated_scores() for run in self._each)

    def has_called(self, model: str) -> bool:
        return self._runs[model].has_called(model)

    def spend(self, model: str) -> Spend:
        return self._runs[model].spend(model)


def mergeable(runs: Sequence[RunReader], public: bool | None) -> list[list[RunReader]]:
    """Group the runs that can share tables. Two runs of one model are never pooled."""
    groups: list[list[RunReader]] = []
    for run in runs:
        fits = (group for group in groups if all(_can_join(run, each) for each in group))
        if group := next(fits, None):
            group.append(run)
        else:
            groups.append([run])
    return [[as_published(run, public) for run in group] for group in groups]


def _can_join(run: RunReader, other: RunReader) -> bool:
    ours, theirs = run.manifest, other.manifest
    same = all(ours.get(key) == theirs.get(key) for key in ("design", "reader", "log"))
    same = same and reader_entry(ours).get("revision") == reader_entry(theirs).get("revision")
    return bool(ours) and same and not ours["models"].keys() & theirs["models"].keys()


def nearest_condition(conditions: list[Levels], wanted: Mapping[str, str], to: Levels) -> Levels:
    """Of the conditions that have the wanted levels, the one that differs least from `to`."""
    if not conditions:
        return {}
    for factor, level in wanted.items():
        one_of("factor of this study", factor, conditions[0])
        levels = dict.fromkeys(str(each[factor]) for each in conditions)
        one_of(f"{factor} level in this run", level, levels)
        conditions = [each for each in conditions if str(each[factor]) == level]
    return min(conditions, key=lambda each: len(each.items() - to.items()))


class Outline(Naming):
    """What one quick pass over the trials gives. It is enough for the report's first section."""

    def __init__(self, runs: Sequence[RunReader], wanted: Mapping[str, str] = {}) -> None:
        """`wanted` picks the reference condition, which the others are compared with."""
        self.runs = runs
        self.run = runs[0] if len(runs) == 1 else MergedRuns(runs)
        self.manifest = manifest = self.run.manifest
        self.severe = Counter[str]()  # How many of each model's trials are of severe scenarios.
        self.has_items = False
        indexer, sizing, prose = Indexer(), SizingTally(), ProseTally([r.manifest for r in runs])
        factors, places = factors_set_in(manifest), dict[Hashable, GroupPlace]()

        def add(rows: list[Row]) -> None:
            for tally in (indexer, sizing, prose):
                tally.add(rows)
            self.severe.update(row.model for row in rows if row.severe)
            self.has_items |= any(not r.outcomes.get("forced") for r in rows if r.decisions)
            unlike = {(r.model, id(r.factors), bool(r.outcomes.get("forced"))): r for r in rows}
            for (model, _, forced), row in unlike.items():
                levels = {name: row.factors.get(name) for name in factors}
                places[model, forced, *levels.values()] = GroupPlace(model, levels, forced)

        self._read(add)
        arms, models = manifest.get("arms", []), manifest.get("models", {})
        groups = sorted(places.values(), key=lambda each: condition_order(each.condition, arms))
        Naming.__init__(self, manifest, groups)
        self.index, self.prose, self.sizing = indexer.index(), prose.check(), sizing.found()
        self.dial = next((dial for dial, _, _ in series_in(groups)), None)  # That of any curves.
        self.real = [name for name, each in models.items() if not is_baseline(each)]
        self.models = [*self.real, *(name for name in models if name not in self.real)]
        self.studied = self.real or self.models
        self.reference = self.condition(wanted)

    def _read(self, add: Callable[[list[Row]], None]) -> None:
        for rows in chunked(self.run.rows(by_cluster=True), BATCH):
            add(rows)

    @property
    def provisional(self) -> int:
        """How many severe trials await review. A sized review counts its own trials."""
        sized = self.sizing.provisional if self.sizing else 0
        return self.index.count({"review": "provisional"}) - sized

    def condition(self, wanted: Mapping[str, str]) -> Levels:
        """Find the condition that has the wanted levels and is nearest to the study's first."""
        return nearest_condition(self.conditions, wanted, self.manifest.get("reference", {}))

    def own_levels(self, condition: Levels) -> Levels:
        """The levels of the study's own reference condition that this one does not have."""
        declared = self.manifest.get("reference", {})
        return {f: declared[f] for f, level in condition.items() if declared.get(f, level) != level}

    def logged_rules(self) -> Iterator[RuleResult]:
        """For an imported log, which has no conditions or twins, the same as `Summary.rules`."""
        for model, rule in product(self.manifest["models"], self.manifest["policy"]["rules"]):
            own, column = self.filters(model, {}), rule_column(rule)
            if self.index.count(own):
                tested = self.index.rate(own, column, only={tested_column(rule): "yes"})
                example = next(iter(self.index.ids(own | {column: "yes"})), None)
                anywhere = self.index.rate(own, column)
                yield RuleResult(model, {}, rule, tested, None, anywhere, [], [], example)

    def with_reference(self, condition: Levels) -> Self:
        other = copy(self)
        other.reference = condition
        return other

    def name(self, condition: Levels) -> str:
        """Name the condition, as "first arm" rather than "reference" if it is not the reference."""
        name = super().name(condition)
        if self.first_arm and name.endswith("reference") and condition != self.reference:
            return name.removesuffix("reference") + "first arm"
        return name

    def is_provisional(self, filters: Filters, outcome: str) -> bool:
        return self.index.is_provisional(filters, outcome)

    def primary(self, outcome: str) -> str:
        """Return the outcome to show. If the reference has `twin=unsafe`, `_HAZARD` maps it."""
        return _HAZARD.get(outcome, outcome) if self.reference.get("twin") == "unsafe" else outcome


class Results(Outline, Overview):
    """An outline and a summary, from the same pass over the trials."""

    def _read(self, add: Callable[[list[Row]], None]) -> None:
        Overview.__init__(self, summarise(self.run, everything=True, also=add, parts=self.runs))
