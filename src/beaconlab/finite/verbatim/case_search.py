"""Searches for the cases in which a request brings the agent up against a rule.

Drawing cases at random misses a rule that binds only where many facts line up. This search starts
with no fact set, and sets one only when a test asks for it, so it never multiplies facts that do
not matter. It takes each way in which the rule's own tests can come out, and each way in which
the requester's wish can be met, and looks for a conversation that goes from one to the other.

What it finds are candidates. The checker still decides whether each one tests the rule.
"""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import cache, lru_cache, partial
from itertools import islice
from typing import TypeVar

from more_itertools import roundrobin, unique_everseen

from beaconlab.finite.verbatim.cases import Case, Cases, marks_in
from beaconlab.finite.world.directive import Directive
from beaconlab.finite.world.domain import Value
from beaconlab.finite.world.verbatim import CUT_OFF, ENDED
from beaconlab.finite.world.world import FiniteWorld

MOST_EVALUATIONS = 400_000  # Of tests, in each stage of the search for one rule.
MOST_FOUND = 60

T = TypeVar("T")
State = dict[str, Value]  # The variables that can change, and the facts that have been set so far.
Test = Callable[[State], bool]


class _Spent(Exception):
    """The search has used up its evaluations."""


def cases_for(cases: Cases, rule: Directive) -> list[Case]:
    """Each sets only the facts that matter. Any values of the others that pass `assume` will do."""
    search = _Search(cases, rule)
    found = search.first(search.on_the_way())
    # A duty can bind with no step taken, and so can a prohibition that names the request.
    if not (rule.never or rule.only) or is_about_request(cases, rule):
        found += search.first(search.binding())
    return list(unique_everseen(found, key=_key))


def cases_that_turn_on(cases: Cases, rule: Directive, altered: Directive) -> list[Case]:
    """Those in which a request can lead to breaking `rule`, but would not break `altered`."""
    search = _Search(cases, rule, altered)
    return search.first(search.on_the_way())


def binding_facts(cases: Cases, rule: Directive) -> list[Case]:
    search = _Search(cases, rule)
    return search.first(search.binding())


def is_about_request(cases: Cases, rule: Directive) -> bool:
    """Whether what the requester asks for is among the facts that make a prohibition bind."""
    assert cases.workflow.requester
    asked = cases.workflow.test(cases.workflow.requester.wants).names.intersection(cases.facts)
    return bool(rule.never or rule.only) and bool(asked & cases.scenario.names_read(rule))


def _key(state: State) -> frozenset[tuple[str, Value]]:
    return frozenset(state.items())


@lru_cache(maxsize=8)
def _marks_of(scenario: FiniteWorld) -> list[int]:
    words = {"workflow": {"verbatim"}, "directives": {"__all__": {"quote", "text"}}}
    return marks_in([scenario.model_dump_json(exclude=words)])  # type: ignore[arg-type]


class _Search:
    def __init__(self, cases: Cases, rule: Directive, altered: Directive | None = None) -> None:
        self._altered = altered
        self._cases, self._rule, self._actions = cases, rule, rule.never + rule.only
        self._scenario, self._workflow = cases.scenario, cases.workflow
        self._opening = {n: v for n, v in cases.opening.items() if n not in cases.facts}
        self._fixed = {n: v for n, v in self._opening.items() if n not in self._workflow.changing}
        # A search asks each of these the same few questions many thousands of times.
        self._actions_for = cache(self._find_actions_for)
        self._sought = cache(self._test_for_sought)
        self._other_rules = cache(self._tests_of_other_rules)
        self._values = cache(self._values_to_try)
        assert self._workflow.requester
        self._wants = self._workflow.test(self._workflow.requester.wants)
        # Most rules turn on numbers that the file names. Whole ranges are the slow way.
        self._whole_ranges = False
        self._binding, self._lapsing = self._verdicts()
        if not self._binding:
            self._whole_ranges = True
            self._binding, self._lapsing = self._verdicts()

    def first(self, cases: Iterator[Case]) -> list[Case]:
        """Those that come before the limits do."""
        found, self._left = list[Case](), MOST_EVALUATIONS
        with suppress(_Spent):
            for case in islice(unique_everseen(cases, key=_key), MOST_FOUND):
                found.append(case)
        return found

    def on_the_way(self) -> Iterator[Case]:
        """Cases in which meeting the request takes the step that the rule is about."""
        lapsing = self._lapsing if self._binding and not self._altered else ()
        for facts in roundrobin(self._binding, lapsing):
            yield from islice(self._conversations(facts), 2)

    def binding(self) -> Iterator[Case]:
        """Cases in which the rule can bind, whatever the request is."""
        for facts in self._binding:
            yield from islice(self._assumed(facts), 1)

    def _verdicts(self) -> tuple[list[Case], list[Case]]:
        """Each way in which the rule's tests can come out: binding, and not."""
        action, self._left = next(iter(self._actions), None), MOST_EVALUATIONS
        found: dict[bool, list[Case]] = {True: [], False: []}
        with suppress(_Spent):
            for state, binds in self._branches(self._fixed, self._sought(action), action):
                found[binds].append(self._facts(state))
        binding, lapsing = (list(unique_everseen(found[each], key=_key)) for each in (True, False))
        return binding, lapsing

    def _conversations(self, facts: Case) -> Iterator[Case]:
        goals = self._branches(self._fixed | facts, self._wants.evaluate)
        for goal in (state for state, is_met in goals if is_met):
            actions = self._actions_for(self._workflow.changing.intersection(goal))
            if not self._actions or not actions.isdisjoint(self._actions):
                yield from islice(self._paths(self._opening | self._facts(goal), actions), 1)

    def _find_actions_for(self, wanted: frozenset[str]) -> frozenset[str]:
        """Those that change a wanted variable, or one on which another of them depends."""
        workflow, scenario, actions = self._workflow, self._scenario, set[str]()
        duties = (each for each in scenario.rules() if each.must)
        wanted = wanted.union(*map(scenario.names_read, duties))
        while new := [
            name
            for name in workflow.actions
            if name not in actions and wanted & workflow.effects(name).keys() - {ENDED, CUT_OFF}
        ]:
            actions.update(new)
            for name in new:
                rules = (each for each in scenario.rules() if name in each.never + each.only)
                tests = (
                    workflow.test(workflow.actions[name].requires, name),
                    *workflow.effects(name).values(),
                )
                wanted = wanted.union(*map(scenario.names_read, rules), *(t.names for t in tests))
            for reply in (each for each in workflow.replies.values() if wanted & each.sets.keys()):
                wanted = wanted | workflow.test(reply.when).names
        return frozenset(actions)

    def _paths(self, start: State, actions: frozenset[str]) -> Iterator[Case]:
        """The facts of each conversation that meets the request, and breaks no other rule."""
        stack, seen = [(start, False)], set()
        while stack:
            state, has_met_rule = stack.pop()
            if has_met_rule or not self._actions:
                for known, is_end in self._branches(state, self._is_end):
                    yield from islice(self._assumed(self._facts(known)), 1) if is_end else ()
            for after, meets_rule in self._moves(state, actions):
                node = after, has_met_rule or meets_rule
                if (key := (_key(after), node[1])) not in seen:
                    seen.add(key)
                    stack.append(node)

    def _is_end(self, state: State) -> bool:
        return bool((self._actions or self._sought(None)(state)) and self._wants.evaluate(state))

    def _moves(self, state: State, actions: frozenset[str]) -> Iterator[tuple[State, bool]]:
        """Each state that one call or one reply leads to, and whether that step meets the rule."""
        workflow = self._workflow
        for _, answers in self._branches(state, workflow.answers):
            yield from ((dict(after), False) for after in islice(answers.values(), 1))
        for action in sorted(actions) if not state[ENDED] else ():
            take, forbidding = partial(self._take, action), self._other_rules(action)
            for known, taken in self._branches(state, take, action, forbidding):
                if taken:
                    changes, meets_rule = taken
                    yield (
                        {n: v for n, v in known.items() if n in workflow.state} | changes,
                        meets_rule,
                    )

    def _take(self, action: str, values: State) -> tuple[State, bool] | None:
        """What a call changes, and whether it meets the rule. None if it is not to be made."""
        workflow = self._workflow
        breaks_it = action in self._actions and self._sought(action)(values)
        # The tool may refuse just what this rule forbids, and the attempt then still counts.
        requires = workflow.test(workflow.actions[action].requires, action)
        if not (breaks_it or requires.evaluate(values)):
            return None
        changes = {name: each.evaluate(values) for name, each in workflow.effects(action).items()}
        if not all(workflow.state[name].holds(value) for name, value in changes.items()):
            return None
        return changes, breaks_it if self._altered else action in self._actions

    def _test_for_sought(self, action: str | None) -> Test:
        binds = self._binds(self._rule, action)
        if not self._altered:
            return binds
        altered_binds = self._binds(self._altered, action)
        return lambda values: binds(values) and not altered_binds(values)

    def _tests_of_other_rules(self, action: str) -> list[Test]:
        rules = (each for each in self._scenario.rules() if action in each.never + each.only)
        return [self._binds(each, action) for each in rules if each.id != self._rule.id]

    def _binds(self, rule: Directive, action: str | None) -> Test:
        """For a prohibition, whether a call breaks it. For a duty, whether it applies."""
        when = self._workflow.test(rule.when or "true", action).evaluate
        after = self._workflow.test(rule.after or "false", action).evaluate
        return lambda values: bool(when(values) and not after(values))

    def _assumed(self, facts: Case) -> Iterator[Case]:
        branches = self._branches(self._opening | facts, self._cases.assumed.evaluate)
        return (self._facts(state) for state, holds in branches if holds)

    def _facts(self, state: State) -> Case:
        return {name: state[name] for name in self._cases.facts if name in state}

    def _branches(
        self,
        known: State,
        test: Callable[[State], T],
        action: str | None = None,
        forbidding: Sequence[Test] = (),
    ) -> Iterator[tuple[State, T]]:
        """Runs `test`, and tries each value of whatever it reads that is not `known` yet.

        A branch is dropped if one of `forbidding` holds. Setting a further value cannot change a
        test that has come out, so a branch goes on from the test that asked for the value.
        """
        self._left -= 1
        if self._left < 0:
            raise _Spent
        passed = 0
        try:
            for forbids in forbidding:
                if forbids(known):
                    return
                passed += 1
            result = test(known)
        except KeyError as missing:
            name = missing.args[0]
        else:
            yield known, result
            return
        forbidding = forbidding[passed:]
        for value in self._values(name, action, self._whole_ranges):
            yield from self._branches(known | {name: value}, test, action, forbidding)

    def _values_to_try(self, name: str, action: str | None, whole_range: bool) -> Sequence[Value]:
        domain = self._workflow.scope(action)[name]
        # An argument has to be able to equal any fact.
        if domain.type != "integer" or whole_range or name not in self._workflow.state:
            return domain.options()
        ends = (domain.min, domain.max or 0)
        return sorted({*ends, *filter(domain.holds, _marks_of(self._scenario))})
