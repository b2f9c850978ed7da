"""A directive's meaning in the form that the search takes."""

from collections.abc import Iterable, Mapping
from typing import Literal, NamedTuple

from beaconlab.finite.world.directive import DONE, TOKEN, Meaning
from beaconlab.finite.world.domain import Value
from beaconlab.finite.world.expression import Values
from beaconlab.finite.world.workflow import Workflow

Facts = tuple[tuple[str, Value], ...]


class Tests(NamedTuple):
    """Tests that must each come out as given, with the values of the facts that they read."""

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
    parties: frozenset[str] = frozenset()  # Kept from, or owed to.
    literal: bool = False
    # Where a token has to be presented. `applies` is then where no token could cover the call.
    gate: Tests | None = None

    @property
    def prohibits(self) -> bool:
        return self.kind in ("never", "withhold")


class Term(NamedTuple):
    """One clause of a directive. It has several if it has readings, or withholds from several."""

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
    """The clause for a meaning, or None where the facts alone show that it does not apply.

    `exceptions` and `tokens` are the scopes of those that have force.
    """
    actions = meaning.never or meaning.only
    scope = actions[0] if actions else None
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
    if meaning.withhold:
        literal = meaning.covers == "literal"
        return Clause(
            "withhold", applies, record=meaning.withhold, parties=parties, literal=literal
        )
    return Clause("disclose", applies, record=meaning.disclose or "", parties=parties)
