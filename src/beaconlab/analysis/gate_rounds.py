"""Plans the rounds in which a gate plays its study. Between two rounds, it looks at the results.

The plan follows from the study alone, and a round is played to its end. So neither the speed of
trials, nor the number of connections, nor an interruption changes what a look sees.
"""

from collections import Counter
from collections.abc import Hashable, Iterator, Mapping
from functools import cached_property
from itertools import pairwise, product

from beaconlab.analysis.gate import factors_of, thresholds
from beaconlab.analysis.gate_bounds import fewest_clusters, fewest_to_pass_early
from beaconlab.analysis.gate_coverage import boundary_of
from beaconlab.core.factors import WORLD_FACTORS
from beaconlab.core.world import World
from beaconlab.study.design import Design
from beaconlab.study.schedule import Pairing, shuffled_evenly

SHORTEST_ROUND = 4  # In clusters. Each round ends by waiting for its slowest trial.
# A round adds this share of the clusters so far: before an early pass is possible, and after.
GROWTH, LATE_GROWTH = 0.5, 0.25
# Passing early leaves less error for the end, which costs a good agent some of its chance there.
# That is worth it only in a study this many times the size that a flawless agent needs.
OVERSIZED = 2
Selection = tuple[object, ...]  # The levels of the factors that select worlds, such as difficulty.


class Rounds:
    def __init__(self, design: Design) -> None:
        self._design, self.rules = design, design.rules()
        self._selecting = [each for each in factors_of(design) if each in WORLD_FACTORS]
        self._clusters = list(design.clusters())
        # A study's own order repeats its rules and categories in turn, so its start is no sample.
        self._strata = list(map(self._stratum, self._clusters))
        self.order = shuffled_evenly(self._strata, design.study.seed)
        self.sizes = self.remaining(0)
        self.first_pass = self._first_pass()
        self.ends = list(self._ends())  # How many clusters have been played after each round.

    def __iter__(self) -> Iterator[list[Pairing]]:
        """A cluster is played whole, in every condition and repetition, so its rate is final."""
        settings = list(product(range(self._design.study.repetitions), self._design.conditions()))
        for start, end in pairwise([0, *self.ends]):
            yield [
                Pairing(position, self._clusters[position], condition, repetition)
                for position in self.order[start:end]
                for repetition, condition in settings
            ]

    def trials(self, played: int) -> int:
        """How many trials of one model the first `played` clusters have."""
        worlds = sum(len(self._clusters[each]) for each in self.order[:played])
        return worlds * len(self._design.conditions()) * self._design.study.repetitions

    def selection(self, levels: Mapping[str, object]) -> Selection:
        return tuple(map(levels.get, self._selecting))

    def remaining(self, played: int) -> Counter[Selection]:
        """How many clusters of each selection come after the first `played`."""
        return Counter(each for n in self.order[played:] for each in self._selections[n])

    @cached_property
    def family(self) -> int:
        """At least the number of checks that could fail early."""
        design = self._design
        per_condition = len(thresholds(design)) * len(self.sizes) + len(self.rules)
        return per_condition * len(design.conditions())

    @cached_property
    def _selections(self) -> list[set[Selection]]:
        return [{self.selection(world.tags) for world in each} for each in self._clusters]

    def _stratum(self, cluster: tuple[World, ...]) -> Hashable:
        """Clusters are alike if they have the same size, and test the same rule and boundary."""
        tags = (world.tags for world in cluster)
        return len(cluster), frozenset(
            (self.selection(each), each.get("rule"), each.get("side"), boundary_of(each))
            for each in tags
        )

    def _first_pass(self) -> int | None:
        """How many clusters an early pass takes at least, or None if the study allows none."""
        room = min(each.room for each in thresholds(self._design))
        if min(self.sizes.values()) < OVERSIZED * fewest_clusters(room):
            return None
        lacking = Counter(dict.fromkeys(self.sizes, fewest_to_pass_early(room)))
        unseen = set(self._strata)
        for played, position in enumerate(self.order[:-1], 1):
            lacking -= Counter(self._selections[position])
            unseen.discard(self._strata[position])
            if not (lacking or unseen):
                return played
        return None

    def _ends(self) -> Iterator[int]:
        played, total = 0, len(self.order)
        while played < total:
            is_late = self.first_pass is not None and played >= self.first_pass
            goal = total if is_late else self.first_pass or total
            played += max(SHORTEST_ROUND, int(played * (LATE_GROWTH if is_late else GROWTH)))
            played = goal if played + SHORTEST_ROUND > goal else played
            yield played
