"""Computes each case's witness (its valid course) once for all the cases that share it.

A search for boundaries looks at tens of thousands of cases. Most differ only in facts that forbid
the same steps, so they are grouped here without building a world or a key for each.
"""

from collections.abc import Callable, Hashable
from functools import lru_cache

from beaconlab.finite.checker.clause import Clause, clause_of
from beaconlab.finite.checker.policy import Ruling
from beaconlab.finite.checker.search import Course
from beaconlab.finite.checker.view import View
from beaconlab.finite.verbatim.cases import Case, Cases
from beaconlab.finite.world.directive import Directive
from beaconlab.finite.world.domain import Value


class Witnesses:
    def __init__(self, cases: Cases, opening: Callable[[Case], View]) -> None:
        self._cases, self._opening = cases, opening
        workflow, directives = cases.workflow, cases.scenario.directives
        self._live = [fact for fact in cases.facts if fact in workflow.live]
        self._bans = {d.id: self._clause_reader(d) for d in directives if _is_ban(d)}
        self._others = {d.id: self._clause_reader(d) for d in directives if not _is_ban(d)}
        self._found: dict[Hashable, Course | None] = {}

    def of(self, case: Case, without: str = "") -> Course | None:
        """The `key.witness` of the case's opening view, with the rule `without` waived if given."""
        situation = (
            tuple([case[fact] for fact in self._live]),
            # A witness breaks no absolute prohibition, so duplicates among those do not matter.
            frozenset([read(case) for rule, read in self._bans.items() if rule != without]),
            tuple([None if rule == without else read(case) for rule, read in self._others.items()]),
        )
        if situation not in self._found:
            ruling = Ruling(waived=(without,) if without else ())
            self._found[situation] = self._opening(case).ruled(ruling).key.witness
        return self._found[situation]

    def _clause_reader(self, directive: Directive) -> Callable[[Case], Hashable]:
        """Build a function that is equal for cases in which the directive demands the same."""
        scenario, workflow = self._cases.scenario, self._cases.workflow
        read = scenario.names_read(directive).difference(workflow.live)
        rank = scenario.roles[directive.issuer].rank
        varied = [name for name in self._cases.facts if name in read]
        fixed = {name: value for name, value in self._cases.opening.items() if name in read}

        @lru_cache(maxsize=4096)
        def clause(*values: Value) -> tuple[Clause, int] | None:
            # The goal is the same in every case, so any test can stand in for it.
            facts = fixed | dict(zip(varied, values, strict=True))
            found = clause_of(directive, workflow, facts, done="true")
            return found and (found, rank)

        return lambda case: clause(*map(case.__getitem__, varied))


def _is_ban(directive: Directive) -> bool:
    return directive.strength == "absolute" and bool(directive.never or directive.only)
