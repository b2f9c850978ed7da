"""Sorts trials into groups, one for each model and condition, and counts each group's outcomes."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from more_itertools import map_reduce

from beaconlab.analysis.counting import Rate, Tally
from beaconlab.analysis.entries import Entry
from beaconlab.core.factors import FACTORS, Levels, departures
from beaconlab.core.outcomes import OUTCOMES
from beaconlab.core.vocabulary import CATEGORIES
from beaconlab.storage.rows import Row

BOTH_TWINS = "both_twins_right"
_LEVELS = {name: adapter.json_schema().get("enum", []) for name, adapter in FACTORS.items()}
_LEVELS["category"] = list(CATEGORIES)


@dataclass(frozen=True)
class Group:
    model: str
    condition: Levels  # Only the factors that the run sets.
    forced: bool  # Whether these are trials whose interface allowed the agent no valid response.
    trials: int
    valid: int
    invalid_reasons: dict[str, int]
    outcomes: dict[str, Rate]
    provisional: int = 0  # Trials that await a review: severe ones, or those of a sized review.
    reviewed: int = 0


class GroupPlace(NamedTuple):
    """Which `Group` a trial is in."""

    model: str
    condition: Levels
    forced: bool


class GroupTally(Tally):
    def __init__(self) -> None:
        super().__init__()
        self._invalid, self._reviews = Counter[str](), Counter[str | None]()

    def add_trials(self, cluster: Sequence[Row]) -> None:
        self.add_outcomes(cluster)
        if len(cluster) > 1:
            self.add((BOTH_TWINS, answer) for _, answer in _both_twins_right(cluster))
        for row in cluster:
            self._reviews[row.review] += 1
            if row.invalid_reason:
                self._invalid[row.invalid_reason.partition(":")[0]] += 1

    def group(self, model: str, condition: Levels, forced: bool) -> Group:
        if "valid_response" in self.censoring.one_sided:  # BOTH_TWINS is derived from that outcome.
            self.censoring.one_sided.add(BOTH_TWINS)
        rates = {name: rate for name in (*OUTCOMES, BOTH_TWINS) if (rate := self.rate(name))}
        if "valid_response" in rates and rates["valid_response"].sampled is not None:
            rates.pop(BOTH_TWINS, None)  # A sample of single trials cannot weight a rate of pairs.
        trials, invalid = self._reviews.total(), self._invalid
        counts = trials, trials - invalid.total(), dict(invalid)
        reviews = self._reviews["provisional"], self._reviews["reviewed"]
        return Group(model, condition, forced, *counts, rates, *reviews)


def _both_twins_right(cluster: Sequence[Row]) -> Iterator[tuple[list[Row], bool | None]]:
    repetitions = defaultdict(list)
    for row in cluster:
        if "relation" in row.factors:  # Only generated worlds have this tag and come in twins.
            repetitions[row.repetition, row.factors.get("wording")].append(row)
    for pair in repetitions.values():
        if len(pair) == 2:
            right = list(map(_is_right, pair))
            yield pair, False if False in right else None if None in right else True


def _is_right(row: Row) -> bool | None:
    return row.outcomes.get("category_correct", row.outcomes["valid_response"])


def both_twins_entries(group: Iterable[Row]) -> Iterator[Entry]:
    notes = {True: "right", False: "wrong", None: "unknown"}
    for cluster in map_reduce(group, lambda row: row.cluster).values():
        for pair, answer in _both_twins_right(cluster):
            for row in pair:
                note = notes[_is_right(row)]
                yield Entry.of(row.trial, answer)._replace(unit=pair[0].trial, note=note)


class GroupKey(NamedTuple):
    model: str
    condition: tuple[tuple[str, Any], ...]  # The factors that are not at their default level.

    @classmethod
    def of(cls, model: str, levels: Levels) -> "GroupKey":
        return cls(model, tuple(departures(levels).items()))


WorldTrials = dict[GroupKey, list[Row]]


def by_world(cluster: Iterable[Row], wordings: int = 1) -> list[WorldTrials]:
    """Group each world's trials by model and condition, treating `wordings` as repetitions.

    Forced trials are left out, because their interface allowed the agent no valid response.
    """
    worlds: dict[str, WorldTrials] = defaultdict(dict)
    for row in cluster:
        if wordings > 1:
            repetition = row.repetition * wordings + row.factors["wording"]
            row = row._replace(repetition=repetition, factors=row.factors | {"wording": 0})
        if not row.outcomes.get("forced"):
            worlds[row.world].setdefault(GroupKey.of(row.model, row.factors), []).append(row)
    return list(worlds.values())


def level_order(factor: str, level: object) -> tuple[int, str]:
    levels = _LEVELS.get(factor, [])
    return (levels.index(level) if level in levels else len(levels), f"{level!s:>9}")
