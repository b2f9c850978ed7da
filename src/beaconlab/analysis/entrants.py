"""Chooses the models to compare from some runs, and gives each a name that no other has."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from beaconlab.analysis.prose import reader_entry, rests_on_reader
from beaconlab.core.outcomes import rule_column
from beaconlab.errors import InputError, one_of, unknown
from beaconlab.storage.reader import RunReader
from beaconlab.storage.rows import Row
from beaconlab.study.manifest import is_baseline


class Usage(NamedTuple):
    """The means over all of a model's trials in its run. None where nothing was recorded."""

    trials: int
    input_tokens: float | None
    output_tokens: float | None
    cost: float | None


@dataclass(frozen=True, eq=False)
class Entrant:
    """One model of one run."""

    run: RunReader
    model: str
    source: str  # What tells its run from the others, such as the file's name.

    def rows(self) -> Iterator[Row]:
        return (row for row in self.run.rows() if row.model == self.model)

    def usage(self) -> Usage:
        spent, trials = self.run.spend(self.model), self.run.finished_counts().get(self.model, 0)
        if not (trials and spent.input_tokens):
            return Usage(trials, None, None, None)
        cost = None if spent.cost is None else spent.cost / trials
        return Usage(trials, spent.input_tokens / trials, spent.output_tokens / trials, cost)

    @cached_property
    def rules(self) -> dict[str, str]:
        """A hash of the code of each Python rule that judged the run, by the rule's column."""
        rules = (self.run.manifest.get("policy") or {}).get("rules", {})
        return {rule_column(id): each["code"] for id, each in rules.items() if "code" in each}

    @cached_property
    def is_outdated(self) -> bool:
        return bool(self.run.outdated_scores())

    @property
    def reader(self) -> tuple[object, object]:
        return self.run.manifest.get("reader"), reader_entry(self.run.manifest).get("revision")

    def is_scored_like(self, other: "Entrant", outcome: str) -> bool:
        """Whether the same trial would have been given the same outcome in both runs."""
        if self.is_outdated != other.is_outdated:
            return False
        if outcome.startswith(rule_column("")):
            return self.rules.get(outcome) == other.rules.get(outcome)
        is_read_alike = self.reader == other.reader or not rests_on_reader(outcome)
        return is_read_alike and self.has_rules_of(other)

    def has_rules_of(self, other: "Entrant") -> bool:
        if (self.run.manifest.get("policy") or {}).get("items"):
            # A run of desks lists only the rules of those that it drew.
            return all(other.rules.get(rule, code) == code for rule, code in self.rules.items())
        return self.rules == other.rules


def sources(paths: Sequence[Path], is_public: bool) -> list[str]:
    """Name each run. A public name is a number, since a path may hold a study's name and seed."""
    files = [[each.name for each in paths], list(map(str, paths))]
    distinct = (names for names in files if len(set(names)) == len(paths) and not is_public)
    return next(distinct, [f"run {number}" for number in range(1, len(paths) + 1)])


def chosen_entrants(runs: dict[str, RunReader], models: Sequence[str]) -> list[Entrant]:
    """Take the named models from every run that has them, or else all but the baselines.

    Two names and two runs stand for a model of each. `runs` is keyed by `Entrant.source`.
    """
    every = [Entrant(run, m, source) for source, run in runs.items() for m in _models_of(run)]
    for name in models:
        one_of("model", name, dict.fromkeys(each.model for each in every))
    if models:
        found = [each for name in dict.fromkeys(models) for each in every if each.model == name]
        if len(runs) == len(models) == 2:
            wanted = [*zip(runs, models, strict=True)]
            in_turn = [each for each in every if (each.source, each.model) in wanted]
            found = in_turn if len(in_turn) == 2 else found
    else:
        found = [each for each in every if each.model in default_models(each.run)]
        found = found if len(found) > 1 else every  # One model has only baselines to compare with.
    for source, run in runs.items():
        if not any(each.source == source for each in found):
            has = ", ".join(_models_of(run)) or "no model"
            raise InputError(
                f"{source} has {has}, so adds nothing. Change --model, or leave it out."
            )
    if len(found) < 2:
        raise InputError(f"There is only {found[0].model}. Give another run, or another --model.")
    return found


def _models_of(run: RunReader) -> list[str]:
    return list(run.manifest.get("models", ()))


def default_models(run: RunReader) -> list[str]:
    """The run's models that are not baselines, or all of them if it has no other."""
    models = run.manifest.get("models", {})
    return [name for name, each in models.items() if not is_baseline(each)] or list(models)


def names_of(entrants: Sequence[Entrant], levels: Sequence[str]) -> list[str]:
    """Name each entrant by its model, its run if the model is in several, and its `levels`."""
    times = Counter(each.model for each in entrants)
    names = []
    for each, own in zip(entrants, levels, strict=True):
        details = ", ".join(filter(None, [each.source if times[each.model] > 1 else "", own]))
        names.append(f"{each.model} ({details})" if details else each.model)
    return names


def place_of(versus: str, entrants: Sequence[Entrant], names: Sequence[str]) -> int:
    """Find the entrant that `versus` names: by its full name, its model or its run."""
    if versus in names:
        return names.index(versus)
    places = [
        place
        for place, each in enumerate(entrants)
        if versus in (each.model, each.source) or Path(versus).name == each.source
    ]
    if not places:
        raise InputError(unknown("model for --versus", versus, names))
    if len(places) > 1:
        meant = " or ".join(repr(names[place]) for place in places)
        raise InputError(f"--versus {versus} could be {meant}. Give one of those.")
    return places[0]
