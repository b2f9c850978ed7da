"""Counts the comparisons of models that a study declared before it was run."""

from collections.abc import Iterator
from dataclasses import dataclass

from beaconlab.analysis.groups import GroupKey, by_world
from beaconlab.analysis.pairs import PairResult, PairTally
from beaconlab.core.factors import DEFAULTS
from beaconlab.core.scoring import REVIEWABLE
from beaconlab.core.trial import Manifest
from beaconlab.storage.rows import Row
from beaconlab.study.comparison import WRONG_DECISIONS, primary_tests


@dataclass(frozen=True)
class DeclaredResult(PairResult):
    name: str
    family: int  # How many primary tests the study declares, run or not.
    provisional: bool  # Whether a review of its severe trials, still to come, could change it.


class DeclaredTally:
    def __init__(self, design: Manifest) -> None:
        self._design, self._declared = design, design.get("comparisons", {})
        self._waiting: set[tuple[str, str, str]] = set()
        self._tallies = {
            (name, first, second): PairTally((first, second), each["condition"], [each["outcome"]])
            for name, each in self._declared.items()
            for first, second in each["pairs"]
        }

    def add(self, cluster: list[Row]) -> None:
        for name, each in self._declared.items():
            tags = {f: level for f, level in each["condition"].items() if f not in DEFAULTS}
            chosen = (row for row in cluster if tags.items() <= row.factors.items())
            worlds = by_world(chosen, self._design.get("wordings", 1))
            for first, second in each["pairs"]:
                a, b = (GroupKey.of(model, each["cell"]) for model in (first, second))
                both = [(world[a], world[b]) for world in worlds if a in world and b in world]
                self._tallies[name, first, second].add(both)
                if any(row.review == "provisional" for x, y in both for row in x + y):
                    self._waiting.add((name, first, second))

    def results(self) -> Iterator[DeclaredResult]:
        family = primary_tests(self._design)
        for key, tally in self._tallies.items():
            name = key[0]
            found = tally.result(self._declared[name]["outcome"], family)
            is_waiting = key in self._waiting and found.outcome in (*REVIEWABLE, WRONG_DECISIONS)
            yield DeclaredResult(**vars(found), name=name, family=family, provisional=is_waiting)
