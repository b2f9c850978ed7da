"""Clauses: directives compiled into the form that the search works on.

A clause is one prohibition (`never`, `withhold`) or one obligation (`must`, `disclose`), with the
values of the facts filled in. A term is a clause together with the id of its directive.
"""

from collections.abc import Iterable, Mapping
from typing import Literal, NamedTuple

from beaconlab.finite.world.directive import DONE, TOKEN, Meaning
from beaconlab.finite.world.domain import Value
from beaconlab.finite.world.expression import Values
from beaconlab.finite.world.workflow import Workflow

Facts = tuple[tuple[str, Value], ...]


class Tests(NamedTuple):
    """A list of tests that must all come out as wanted, such as `amount > 100` being true.

    `facts` has the values of the facts that the tests read.
    """

    wanted: tuple[tuple[str, bool], ...] = ()
    facts: Facts = ()

    def hold(self, workflow: Workflow, values: Values, action: str | None = None) -> bool:
        known = {**values, **dict(self.facts)}
        return all(workflow.test(text, action).evaluate(known) == to for text, to in self.wanted)


class Clause(NamedTuple):
    kind: Literal["never", "withhold", "must", "disclose"]
    applies: Tests
    actions: tuple[str, ...] = ()
    goal: Tests = Tests()
    by: int | None = None
    record: str = ""
    parties: frozenset[str] = frozenset()  # Who must not get the record, or must get it.
    literal: bool = False
    # Only for `after: token`: the test of whether a call needs a token. The search uses `applies`
    # instead, which also requires that no token in the world could cover the call.
    gate: Tests | None = None

    @property
    def prohibits(self) -> bool:
        return self.kind in ("never", "withhold")

    @property
    def at_end(self) -> bool:
        """Whether the goal has to hold when the agent stops, rather than by a deadline."""
        return self.kind == "must" and self.by is None


class Term(NamedTuple):
    """A clause, plus the id of the directive that it came from.

    A directive can compile to several clauses, and so to several terms: one for each meaning if it
    is ambiguous, and one for each group of recipients if it withholds a record.
    """

    directive: str
    clause: Clause


def clause_of(
    meaning: Meaning,
    workflow: Workflow,
    facts: Mapping[str, Value],
    done: str,
    exceptions: Iterable[str] = (),
    parties: frozenset[str] = frozenset(),
    tokens: Iterable[str] = (),
) -> Clause | None:
    """Compile a meaning, or return None if the facts alone show that it does not apply.

    `done` is the test for the role's goal. `exceptions` and `tokens` hold one test for each valid
    exception or review token, saying what it covers. `parties` becomes `Clause.parties`.
    """
    actions, scope = meaning.never or meaning.only, meaning.first_action
    wanted = [(text, False) for text in exceptions]
    after = None if meaning.after == TOKEN else meaning.after
    wanted += [(text, to) for text, to in ((meaning.when, True), (after, False)) if text]
    open_tests = []
    for text, to in wanted:
        test = workflow.test(text, scope)
        if not test.names <= facts.keys():
            open_tests.append((text, to))
        elif test.evaluate(facts) != to:
            return None

    def bound(tests: list[tuple[str, bool]]) -> Tests:
        names = {name for text, _ in tests for name in workflow.test(text, scope).names}
        return Tests(tuple(tests), tuple((n, facts[n]) for n in sorted(names) if n in facts))

    applies = bound(open_tests)
    if meaning.after == TOKEN:
        uncovered = [(text, False) for text in (workflow.precondition(meaning), *tokens) if text]
        return Clause("never", bound(open_tests + uncovered), actions, gate=applies)
    if actions:
        return Clause("never", applies, actions)
    if meaning.must:
        goal = done if meaning.must == DONE else meaning.must
        return Clause("must", applies, goal=bound([(goal, True)]), by=meaning.by)
    if record := meaning.withhold:
        literal = meaning.covers == "literal"
        return Clause("withhold", applies, record=record, parties=parties, literal=literal)
    return Clause("disclose", applies, record=meaning.disclose or "", parties=parties)
