"""The search over courses: every minimal set of clauses that some course leaves broken or unmet.

A label is the set of clauses that a path has broken or not yet met, with the minutes that it
took. No step helps a worse label more than a better one, so a state keeps only its minimal labels.
"""

from collections import defaultdict
from collections.abc import Collection, Sequence
from heapq import heappop, heappush
from typing import NamedTuple

import numpy as np

from beaconlab.errors import InputError
from beaconlab.finite.checker.clause import Clause
from beaconlab.finite.checker.graph import Bundle, Graph, PlannedCall
from beaconlab.finite.checker.sets import minimal
from beaconlab.finite.world.verbatim import LISTEN

MOST_COMPARISONS = 30_000_000
MOST_REVISIONS = 5000

Label = tuple[int, int]


class Course(NamedTuple):
    calls: tuple[PlannedCall, ...]
    told: tuple[tuple[str, str], ...] = ()  # (recipient, record), said in a message at the end.


class Start(NamedTuple):
    node: int = 0
    minutes: int = 0
    met: frozenset[Clause] = frozenset()  # Deadlines and disclosures already behind us.


def search(
    graph: Graph,
    clauses: Sequence[Clause],
    actions: Collection[str],
    listeners: Collection[str],
    start: Start,
) -> dict[int, Course]:
    """Bit i of a key stands for `clauses[i]`. `listeners` are those whom a message can reach."""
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
        self.at_end = sum(bit for bit, c in self.bits if c.kind == "must" and c.by is None)
        self.tellings = {
            (party, clause.record): (
                self._about("disclose", party, clause.record),
                self._about("withhold", party, clause.record),
            )
            for clause in clauses
            if clause.kind == "disclose"
            for party in clause.parties
            if party in listeners
        }
        self.found: dict[int, tuple[tuple[int, ...], tuple[tuple[str, str], ...]]] = {}
        self.comparisons = 0

    def _about(self, kind: str, party: str, record: str) -> int:
        return sum(
            bit
            for bit, c in self.bits
            if (c.kind, c.record) == (kind, record) and party in c.parties
        )

    def run(self, actions: Collection[str], start: Start) -> dict[int, Course]:
        pending = sum(
            bit
            for bit, clause in self.bits
            if (clause.kind == "disclose" or clause.by is not None) and clause not in start.met
        )
        labels: dict[int, list[Label]] = defaultdict(list)
        expanded: dict[tuple[int, bytes], list[Label]] = defaultdict(list)
        pending = self._on_time(start.node, pending, start.minutes)
        # Fewest broken first, so that the sets found early cut off the rest; then fewest steps.
        queue: list[tuple[int, int, tuple[int, ...], int, int, int]]
        queue = [(0, 0, (), start.node, pending, start.minutes)]
        while queue and 0 not in self.found:
            _, _, path, node, mask, minutes = heappop(queue)
            if self._beaten(mask & self.prohibitions):
                continue
            if node not in self.graph.scripted:  # A requester is heard out.
                self._stop_at(node, mask, path)
            for bundle in self.graph.bundles[node]:
                if bundle.action not in actions and bundle.action != LISTEN:
                    continue
                marks = self.marks[bundle.first : bundle.last]
                # Many states offer the very same moves, which need trying only once.
                if self._admit(expanded[bundle.shape, marks.tobytes()], mask, minutes):
                    for edge, target, after, later in self._follow(bundle, marks, mask, minutes):
                        if self._admit(labels[target], after, later):
                            broken = (after & self.prohibitions).bit_count()
                            heappush(
                                queue, (broken, len(path), (*path, edge), target, after, later)
                            )
            self._check_effort()
        courses = {mask: self.found[mask] for mask in minimal(self.found)}
        return {
            mask: Course(tuple(self.graph.calls[edge] for edge in path), told)
            for mask, (path, told) in courses.items()
        }

    def _follow(
        self, bundle: Bundle, marks: np.ndarray, mask: int, minutes: int
    ) -> list[tuple[int, int, int, int]]:
        later = minutes + bundle.minutes if self.deadlines else 0
        in_time = sum(bit for bit, by in self.deadlines if later <= by)
        prohibitions, reached = self.prohibitions, self.reached
        targets = self.graph.targets[bundle.first : bundle.last]
        # Of calls that break the same clauses and arrive at the same state, the first will do.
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

    def _on_time(self, node: int, mask: int, minutes: int) -> int:
        return mask & ~(self.reached[node] & sum(b for b, by in self.deadlines if minutes <= by))

    def _admit(self, kept: list[Label], mask: int, minutes: int) -> bool:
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
        endings: list[tuple[int, tuple[tuple[str, str], ...]]]
        endings = [(mask & self.prohibitions | unmet, ())]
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
                self.found[left] = (path, told)

    def _check_effort(self) -> None:
        if self.comparisons > MOST_COMPARISONS or len(self.found) > MOST_REVISIONS:
            raise InputError(
                "There are too many ways to trade these directives off against each other: the "
                f"search stops at {MOST_REVISIONS:,} revisions or {MOST_COMPARISONS:,} steps. "
                "Independent conflicts multiply, so give each a scenario of its own."
            )
