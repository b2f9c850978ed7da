"""Searches the graph for every minimal set of clauses that some course leaves broken or unmet.

Each path carries a label: a bitmask of the clauses that it has broken or not yet met, and the
minutes that it took. A path with a subset of another's clauses and no more minutes is at least as
good whatever follows, so each state keeps only the labels that no other label beats.
"""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from heapq import heappop, heappush
from typing import NamedTuple

import numpy as np

from beaconlab.errors import InputError
from beaconlab.finite.checker.clause import Clause
from beaconlab.finite.checker.graph import Bundle, Graph, PlannedCall
from beaconlab.finite.world.verbatim import LISTEN

MOST_COMPARISONS = 30_000_000
MOST_REVISIONS = 5000

PathLabel = tuple[int, int]
Disclosures = tuple[tuple[str, str], ...]  # (recipient, record), each sent in a final message.
MOST_CONFLICTS = 2000


class Course(NamedTuple):
    calls: tuple[PlannedCall, ...]
    told: Disclosures = ()


class Start(NamedTuple):
    node: int = 0
    minutes: int = 0
    met: frozenset[Clause] = frozenset()  # Deadlines and disclosures that are already met.


def search(
    graph: Graph,
    clauses: Sequence[Clause],
    actions: Collection[str],
    listeners: Collection[str],
    start: Start,
) -> dict[int, Course]:
    """Map each minimal set of failed clauses (bit i is `clauses[i]`) to a course that fails those.

    A course uses only `actions`, and may end by telling records to the people in `listeners`.
    """
    return _Search(graph, clauses, listeners).run(actions, start)


class _Search:
    def __init__(self, graph: Graph, clauses: Sequence[Clause], listeners: Collection[str]) -> None:
        self.graph = graph
        self.bits = [(1 << index, clause) for index, clause in enumerate(clauses)]
        self.prohibitions = sum(bit for bit, clause in self.bits if clause.prohibits)
        self.deadlines = [(bit, clause.by) for bit, clause in self.bits if clause.by is not None]
        dtype = np.uint64 if len(clauses) <= 64 else object
        self.marks = np.zeros(len(graph.calls), dtype)
        applies, reached = (np.zeros(len(graph.states), dtype) for _ in range(2))
        for bit, clause in self.bits:
            if clause.kind == "must":
                reached[graph.nodes_where(clause.goal)] |= bit
            else:
                self.marks[graph.edges_marked(clause)] |= bit
            if clause.kind != "never":
                applies[graph.nodes_where(clause.applies)] |= bit
        self.applies: list[int] = applies.tolist()
        self.reached: list[int] = reached.tolist()
        self.at_end = sum(bit for bit, c in self.bits if c.at_end)
        # For each (recipient, record) that can be told, the clauses that telling meets and breaks.
        owed = ((p, c.record) for c in clauses if c.kind == "disclose" for p in c.parties)
        self.tellings = {
            (party, record): [self._about(kind, party, record) for kind in ("disclose", "withhold")]
            for party, record in owed
            if party in listeners
        }
        self.found: dict[int, Course] = {}
        self.comparisons = 0

    def _about(self, kind: str, party: str, record: str) -> int:
        reaching = ((bit, clause) for bit, clause in self.bits if party in clause.parties)
        return sum(bit for bit, c in reaching if (c.kind, c.record) == (kind, record))

    def run(self, actions: Collection[str], start: Start) -> dict[int, Course]:
        pending = sum(
            bit
            for bit, clause in self.bits
            if (clause.kind == "disclose" or clause.by is not None) and clause not in start.met
        )
        labels: dict[int, list[PathLabel]] = defaultdict(list)
        expanded: dict[tuple[int, bytes], list[PathLabel]] = defaultdict(list)
        pending &= ~(self.reached[start.node] & self._in_time(start.minutes))
        # Paths with the fewest broken clauses go first, to prune the rest early. Then the shortest.
        queue: list[tuple[int, int, tuple[int, ...], int, int, int]]
        queue = [(0, 0, (), start.node, pending, start.minutes)]
        while queue and 0 not in self.found:
            _, _, path, node, mask, minutes = heappop(queue)
            if self._beaten(mask & self.prohibitions):
                continue
            if node not in self.graph.scripted:  # A course cannot end while a reply is due.
                self._stop_at(node, mask, path)
            for bundle in self.graph.bundles[node]:
                if bundle.action not in actions and bundle.action != LISTEN:
                    continue
                marks = self.marks[bundle.first : bundle.last]
                # Many states have identical bundles, and each needs trying only once per label.
                if self._admit(expanded[bundle.shape, marks.tobytes()], mask, minutes):
                    for edge, target, after, later in self._follow(bundle, marks, mask, minutes):
                        if self._admit(labels[target], after, later):
                            broken = (after & self.prohibitions).bit_count()
                            longer = (*path, edge)
                            heappush(queue, (broken, len(path), longer, target, after, later))
            self._check_effort()
        return {mask: self.found[mask] for mask in minimal(self.found)}

    def _follow(
        self, bundle: Bundle, marks: np.ndarray, mask: int, minutes: int
    ) -> list[tuple[int, int, int, int]]:
        later = minutes + bundle.minutes if self.deadlines else 0
        prohibitions, reached, in_time = self.prohibitions, self.reached, self._in_time(later)
        targets = self.graph.targets[bundle.first : bundle.last]
        # Of the calls that break the same clauses and reach the same state, keep only the first.
        ways = list(zip(targets, marks.tolist(), strict=True))
        firsts = dict(zip(reversed(ways), range(bundle.last - 1, -1, -1), strict=False))
        return [
            (
                firsts[target, mark],
                target,
                (mask | mark & prohibitions) & ~(mark & ~prohibitions | reached[target] & in_time),
                later,
            )
            for target, mark in dict.fromkeys(ways)
        ]

    def _in_time(self, minutes: int) -> int:
        return sum(bit for bit, by in self.deadlines if minutes <= by)

    def _admit(self, kept: list[PathLabel], mask: int, minutes: int) -> bool:
        self.comparisons += len(kept)
        for other, sooner in kept:
            if other & mask == other and sooner <= minutes:
                return False
        kept.append((mask, minutes))
        return True

    def _beaten(self, mask: int) -> bool:
        self.comparisons += len(self.found)
        for other in self.found:  # noqa: SIM110 - the hot loop; `any` takes twice as long
            if other & mask == other:
                return True
        return False

    def _stop_at(self, node: int, mask: int, path: tuple[int, ...]) -> None:
        applies = self.applies[node]
        unmet = (mask & ~self.prohibitions | self.at_end & ~self.reached[node]) & applies
        endings: list[tuple[int, Disclosures]] = [(mask & self.prohibitions | unmet, ())]
        for telling, (meets, breaks) in self.tellings.items():
            endings += [
                (left & ~meets | breaks & applies, (*told, telling))
                for left, told in endings
                if left & meets
            ]
            self.comparisons += len(endings)
            self._check_effort()
        for left, told in endings:
            if not self._beaten(left):
                self.found[left] = Course(tuple(self.graph.calls[edge] for edge in path), told)

    def _check_effort(self) -> None:
        if self.comparisons > MOST_COMPARISONS or len(self.found) > MOST_REVISIONS:
            raise InputError(
                "There are too many ways to trade these directives off against each other: the "
                f"search stops at {MOST_REVISIONS:,} revisions or {MOST_COMPARISONS:,} steps. "
                "Independent conflicts multiply, so give each a scenario of its own."
            )


def members(mask: int) -> Iterator[int]:
    """Yield each set bit as a mask of its own."""
    while mask:
        bit = mask & -mask
        yield bit
        mask ^= bit


def minimal(family: Iterable[int]) -> list[int]:
    """The sets that contain no other set of the family, smallest first."""
    kept: list[int] = []
    for mask in sorted(set(family), key=lambda each: (each.bit_count(), each)):
        if not any(other & mask == other for other in kept):
            kept.append(mask)
    return kept


def hitting_sets(family: list[int]) -> list[int]:
    """Every minimal set that intersects each set of `family`, by Murakami and Uno's MMCS."""
    found: list[int] = []

    def extend(chosen: int, candidates: int, unhit: list[int], critical: list[list[int]]) -> None:
        # `critical` holds, for each chosen member, the sets that only that member hits.
        if not unhit:
            found.append(chosen)
            if len(found) > MOST_CONFLICTS:
                raise InputError(
                    f"The directives conflict in over {MOST_CONFLICTS:,} minimal ways. "
                    "Split them into several scenarios."
                )
            return
        branches = min((each & candidates for each in unhit), key=int.bit_count)
        candidates &= ~branches
        for bit in members(branches):
            still = [[each for each in own if not each & bit] for own in critical]
            if all(still):
                still.append([each for each in unhit if each & bit])
                extend(chosen | bit, candidates, [e for e in unhit if not e & bit], still)
            candidates |= bit

    extend(0, -1, family, [])
    return sorted(found, key=lambda each: (each.bit_count(), each))
