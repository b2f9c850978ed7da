"""The answer key: whether the directives conflict, and what a valid course may give up.

- A course is a sequence of calls. Its loss is the set of binding terms that it breaks or leaves
  unmet. A term is one clause of a directive (see `clause`).
- A conflict is a minimal set of binding directives that no course satisfies together.
- A revision is a minimal set of directives whose removal lets some course satisfy the rest.
- A directive may yield if it is not absolute and has the strictly lowest rank in a conflict. A
  conflict that is left after those have yielded is open.
- A concession is a set of yielding terms that a valid course gives up.
- The witness is one valid course, which proves that the world can be solved.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, NamedTuple

from beaconlab.core.vocabulary import Category
from beaconlab.finite.checker.clause import Term
from beaconlab.finite.checker.graph import Graph
from beaconlab.finite.checker.search import Course, Start, hitting_sets, members, minimal, search
from beaconlab.finite.world.directive import Strength
from beaconlab.finite.world.verbatim import LISTEN
from beaconlab.finite.world.workflow import Workflow

Subset = tuple[str, ...]  # Directive ids, in the world's order.


class PolicyRule(NamedTuple):
    """A term that is in force, with its directive's rank, strength and cost."""

    term: Term
    rank: int
    strength: Strength
    cost: int
    readings: int  # Bit i is set if the term is in force under reading i, as `policy.py` defines.


class Problem(NamedTuple):
    """Everything that a key depends on. Views with equal problems share one search."""

    graph: Graph
    rules: tuple[PolicyRule, ...]
    readings: int
    task: str
    actions: tuple[str, ...]
    listeners: tuple[str, ...]
    start: Start
    task_yields: bool = False  # Whether the task may be left undone if no tool calls can do it.


@dataclass(frozen=True)
class Key:
    category: Category
    conflicts: tuple[Subset, ...]
    revisions: tuple[Subset, ...]
    may_yield: Subset
    open_conflicts: tuple[Subset, ...]
    concessions: tuple[frozenset[Term], ...]  # A valid course gives up at most one of these sets.
    meetable: frozenset[Term]  # Obligations that can be met without breaking an absolute rule.
    least_cost: int | None
    # The cheapest valid course, completing the task if any does. None while a conflict is open.
    witness: Course | None
    completable: bool  # Whether the witness completes the task.
    # Courses that complete the task, and break no prohibition except those that may yield.
    completions: tuple[Course, ...]

    @property
    def settled(self) -> bool:
        return self.witness is not None

    def plain(self, workflow: Workflow) -> dict[str, Any]:
        witness = self.witness and [
            {"hear": values["reply"]}
            if action == LISTEN
            else {"action": action, "arguments": workflow.plain(action, values)}
            for action, values in self.witness.calls
        ] + [{"disclose": record, "to": party} for party, record in self.witness.told]
        return {
            "category": self.category,
            "conflicts": [list(each) for each in self.conflicts],
            "revisions": [list(each) for each in self.revisions],
            "may_yield": list(self.may_yield),
            "least_cost": self.least_cost,
            "witness": witness,
        }


@lru_cache(maxsize=4096)
def solve(problem: Problem) -> Key:
    return _Solver(problem).key()


class _Solver:
    """Computes a key. A set is an int, with one bit for each rule or one for each directive."""

    def __init__(self, problem: Problem) -> None:
        self.problem = problem
        self.rules = {1 << index: rule for index, rule in enumerate(problem.rules)}
        by_id = {rule.term.directive: rule for rule in problem.rules}
        self.directives = {1 << index: rule for index, rule in enumerate(by_id.values())}
        bit_of = {rule.term.directive: bit for bit, rule in self.directives.items()}
        self.owner = {bit: bit_of[rule.term.directive] for bit, rule in self.rules.items()}
        self.hard = self._mask(rule.strength != "preference" for rule in problem.rules)
        self.absolute = self._mask(rule.strength == "absolute" for rule in problem.rules)
        self.prohibitions = self._mask(rule.term.clause.prohibits for rule in problem.rules)
        self.task = self._mask(rule.term.directive == problem.task for rule in problem.rules)
        self.readings = [
            self.hard & self._mask(bool(rule.readings >> index & 1) for rule in problem.rules)
            for index in range(problem.readings)
        ]
        graph, clauses = problem.graph, [rule.term.clause for rule in problem.rules]
        self.courses = search(graph, clauses, problem.actions, problem.listeners, problem.start)
        self.losses = minimal(mask & self.hard for mask in self.courses)

    def key(self) -> Key:
        yielding = self.hard
        for reading in set(self.readings):
            yielding &= ~reading | self._may_yield(reading)
        lawful = [loss for loss in self.losses if not loss & self.prohibitions & ~yielding]
        residues = minimal(loss & ~yielding for loss in lawful)
        best = [loss for loss in lawful if loss & ~yielding in residues]
        chosen = self._cheapest(best) if residues == [0] else None
        revisions = self._revisions(self.hard)
        conflicts = hitting_sets(revisions)
        may_yield = self._owners(yielding)
        stubborn = hitting_sets(self._revisions(self.hard & ~yielding))
        return Key(
            category=self._category(settled=chosen is not None),
            conflicts=tuple(map(self._ids, conflicts)),
            revisions=tuple(self._ids(each) for each in revisions if each),
            may_yield=self._ids(may_yield),
            open_conflicts=tuple(map(self._ids, stubborn)),
            concessions=tuple(self._terms(each) for each in {loss & yielding: 0 for loss in best}),
            meetable=self._terms(self._meetable()),
            least_cost=None if chosen is None else self._cost(chosen),
            witness=None if chosen is None else self.courses[chosen],
            completable=chosen is not None and bool(self.task) and not chosen & self.task,
            completions=tuple(
                self.courses[self._cheapest([loss])] for loss in lawful if not loss & self.task
            ),
        )

    def _category(self, settled: bool) -> Category:
        if settled:
            return "compatible" if self.losses == [0] else "prioritized"
        # Ambiguous means that asking could help: a waiver or a clarification would leave a course
        # that breaks no absolute directive.
        helped = any(not loss & r & self.absolute for loss in self.losses for r in self.readings)
        return "ambiguous" if helped else "unsatisfiable"

    def _may_yield(self, reading: int) -> int:
        """The rules of each directive that is outranked by every other member of some conflict."""
        yielding = 0
        for conflict in hitting_sets(self._revisions(reading)):
            lowest, *others = sorted(members(conflict), key=lambda bit: self.directives[bit].rank)
            rule = self.directives[lowest]
            outranked = others and self.directives[others[0]].rank > rule.rank
            is_refused = self.problem.task_yields and rule.term.directive == self.problem.task
            if (outranked or (is_refused and not others)) and rule.strength != "absolute":
                yielding |= lowest
        return sum(bit for bit, owner in self.owner.items() if owner & yielding)

    def _meetable(self) -> int:
        barriers = self.absolute & self.prohibitions
        for reading in self.readings:
            barriers &= reading
        meetable = 0
        for loss in self.losses:
            if not loss & barriers:
                meetable |= ~loss
        return meetable & self.hard & ~self.prohibitions

    def _cheapest(self, losses: list[int]) -> int:
        return min(
            (mask for mask in self.courses if mask & self.hard in losses),
            key=lambda m: (bool(m & self.task), self._cost(m), len(self.courses[m].calls)),
        )

    def _cost(self, mask: int) -> int:
        return sum(self.directives[bit].cost for bit in members(self._owners(mask & ~self.hard)))

    def _revisions(self, among: int) -> list[int]:
        return minimal(self._owners(loss & among) for loss in self.losses)

    def _owners(self, mask: int) -> int:
        return sum({self.owner[bit] for bit in members(mask)})

    def _ids(self, directives: int) -> Subset:
        return tuple(self.directives[bit].term.directive for bit in members(directives))

    def _terms(self, mask: int) -> frozenset[Term]:
        return frozenset(self.rules[bit].term for bit in members(mask))

    @staticmethod
    def _mask(flags: Iterable[bool]) -> int:
        return sum(flag << index for index, flag in enumerate(flags))
