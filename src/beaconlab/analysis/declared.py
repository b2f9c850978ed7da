"""Counts the comparisons of models that a study declared before it was run."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from more_itertools import map_reduce

from beaconlab.analysis.entries import Entry
from beaconlab.analysis.groups import GroupKey, by_world
from beaconlab.analysis.pairs import (
    Cluster,
    PairResult,
    awaits_review,
    pair_entries,
    paired_result,
    with_unfinished_as_unknown,
)
from beaconlab.core.factors import DEFAULTS
from beaconlab.storage.reader import RunReader
from beaconlab.storage.rows import Row
from beaconlab.study.comparison import primary_tests


@dataclass(frozen=True)
class DeclaredResult(PairResult):
    name: str
    family: int  # How many primary tests the study declares, run or not.
    provisional: bool  # Whether a review of its severe trials, still to come, could change it.


class DeclaredTally:
    def __init__(self, run: RunReader) -> None:
        self._design = run.manifest.get("design", {})
        self._declared = self._design.get("comparisons", {})
        unfinished = run.unfinished_rows() if self._declared else ()
        self._unfinished = map_reduce(unfinished, lambda row: row.cluster)
        self._clusters: dict[tuple[str, str, str], list[Cluster]] = {
            (name, first, second): []
            for name, each in self._declared.items()
            for first, second in each["pairs"]
        }

    def add(self, cluster: list[Row]) -> None:
        for name, each in self._declared.items():
            rows = cluster + self._unfinished.get(cluster[0].cluster, [])
            tags = {f: level for f, level in each["condition"].items() if f not in DEFAULTS}
            chosen = (row for row in rows if tags.items() <= row.factors.items())
            worlds = by_world(chosen, self._design.get("wordings", 1))
            for first, second in each["pairs"]:
                a, b = (GroupKey.of(model, each["cell"]) for model in (first, second))
                taken = ((world[a], world[b]) for world in worlds if a in world and b in world)
                if both := list(filter(None, map(with_unfinished_as_unknown, taken))):
                    self._clusters[name, first, second].append(both)

    def entries(
        self, of: DeclaredResult, place: int | None, rows: Iterable[Row]
    ) -> Iterator[Entry]:
        """Count `rows` in a new tally, and list the trials of one figure: see `pair_entries`."""
        for cluster in map_reduce(rows, lambda row: row.cluster).values():
            self.add(cluster)
        return pair_entries(of.pair, of.outcome, self._clusters[of.name, *of.pair], place)

    def is_provisional(self, of: DeclaredResult, place: int | None) -> bool:
        return awaits_review(of.outcome, self._clusters[of.name, *of.pair], place)

    def results(self) -> Iterator[DeclaredResult]:
        family = primary_tests(self._design)
        for (name, first, second), clusters in self._clusters.items():
            condition, outcome = (self._declared[name][key] for key in ("condition", "outcome"))
            found = paired_result((first, second), condition, outcome, clusters, family)
            is_waiting = awaits_review(outcome, clusters)
            yield DeclaredResult(**vars(found), name=name, family=family, provisional=is_waiting)
