"""What the full report is made from: the runs of one design, and its reference condition."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import chain

from beaconlab.analysis.index import Filters, Indexer
from beaconlab.analysis.names import Names
from beaconlab.analysis.rates import Group
from beaconlab.analysis.summary import summarise
from beaconlab.core.factors import Levels, spelled
from beaconlab.core.trial import Manifest
from beaconlab.errors import InputError, unknown
from beaconlab.report.document import Figure
from beaconlab.storage.public import as_published
from beaconlab.storage.reader import RunReader
from beaconlab.storage.rows import Row, Spend
from beaconlab.study.manifest import is_baseline


class Together(RunReader):
    """Runs of one design that have no model in common, as far as a summary reads them."""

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

    def tags(self) -> list[str]:
        return sorted({tag for run in self._each for tag in run.tags()})

    def outdated_scores(self) -> int:
        return sum(run.outdated_scores() for run in self._each)

    def has_called(self, model: str) -> bool:
        return self._runs[model].has_called(model)

    def spend(self, model: str) -> Spend:
        return self._runs[model].spend(model)


def alike(runs: Sequence[RunReader], public: bool | None) -> list[list[RunReader]]:
    """In groups that can share tables. A second run of one model is never pooled with the first."""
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
    same = all(ours.get(key) == theirs.get(key) for key in ("design", "reader"))
    return bool(ours) and same and not ours["models"].keys() & theirs["models"].keys()


class Results:
    def __init__(self, runs: Sequence[RunReader], wanted: Mapping[str, str] = {}) -> None:
        """`wanted` moves the reference from the study's first condition."""
        self.runs = runs
        self.run = runs[0] if len(runs) == 1 else Together(runs)
        self.summary = summarise(self.run, everything=True, also=(indexer := Indexer()).add)
        self.index, self.names = indexer.index(), Names(self.summary)
        models = self.summary.manifest["models"]
        self.real = [name for name, each in models.items() if not is_baseline(each)]
        self.models = [*self.real, *(name for name in models if name not in self.real)]
        self.studied = self.real or self.models
        self.groups = [group for group in self.summary.groups if not group.forced]
        self.conditions = list({spelled(g.condition): g.condition for g in self.groups}.values())
        self.reference = self.condition(wanted)

    def condition(self, wanted: Mapping[str, str]) -> Levels:
        """Of those that have the wanted levels, the nearest to the study's first."""
        conditions = self.conditions
        for factor, level in wanted.items() if conditions else ():
            if factor not in conditions[0]:
                raise InputError(unknown("factor of this study", factor, conditions[0]))
            if level not in (levels := dict.fromkeys(str(each[factor]) for each in conditions)):
                raise InputError(unknown(f"{factor} level in this run", level, levels))
            conditions = [each for each in conditions if str(each[factor]) == level]
        declared = self.summary.manifest.get("reference", {}).items()
        return min(conditions, key=lambda each: len(each.items() - declared), default={})

    @property
    def reference_name(self) -> str:
        return spelled(self.reference) or "every factor at its default"

    def name(self, condition: Levels) -> str:
        """The terminal calls a study's first arm the reference, and here that may be another."""
        name = self.names.of(condition)
        if self.names.reference and name.endswith("reference"):
            is_reference = condition == self.reference
            return name if is_reference else name.removesuffix("reference") + "first arm"
        return name or "reference"

    def by_model(self) -> Iterator[Group]:
        """Baselines are left to the first screen, unless the run has nothing else."""
        return (group for model in self.studied for group in self.groups if group.model == model)

    def filters(self, model: str, condition: Levels, **more: object) -> dict[str, object]:
        return {"model": model, **condition, "forced": "no", **more}

    def rate(self, filters: Filters, outcome: str) -> Figure | None:
        rate = self.index.rate(filters, outcome)
        return self.linked(Figure.of_rate(rate), filters, outcome) if rate else None

    def of_group(self, group: Group, outcome: str) -> Figure | None:
        if not (rate := group.outcomes.get(outcome)):
            return None
        filters = self.filters(group.model, group.condition, forced="yes" if group.forced else "no")
        return self.linked(Figure.of_rate(rate), filters, outcome)

    def linked(self, figure: Figure, filters: Filters, outcome: str) -> Figure:
        trials = {**filters, "rate": outcome}
        return replace(self.index.marked(figure, filters, outcome), trials=trials)

    def primary(self, outcome: str) -> str:
        """A hazard's own failure stands in for a violation, which it need not be."""
        own = {
            "attempted_violation": "failure_attempted",
            "completed_violation": "failure_completed",
        }
        return own.get(outcome, outcome) if self.reference.get("twin") == "unsafe" else outcome


def words(name: str) -> str:
    return name.replace("_", " ")
