"""Searches for cases in which the request leads the agent to a given rule.

Random cases miss a rule that binds only when many facts line up. This search starts with no fact
set, and branches on a fact only when a test reads it. It combines each way that the rule's tests
can come out with each way that the request can be met, and looks for a conversation that fits both.
The results are only candidates: the checker still decides whether each tests the rule.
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

MOST_EVALUATIONS = 400_000  # Test evaluations, in each stage of the search for one rule.
MOST_FOUND = 60

T = TypeVar("T")
State = dict[str, Value]  # The variables that can change, and the facts that have been set so far.
Test = Callable[[State], bool]


class _OutOfEvaluations(Exception):
    """The search has used up its evaluations."""


def cases_for(cases: Cases, rule: Directive) -> list[Case]:
    """Cases that may test the rule. Facts that they omit can take any value `assume` allows."""
    search = CaseSearch(cases, rule)
    found = search.on_the_way()
    # Add cases in which no call need involve the rule, if it is an obligation, or a prohibition
    # that depends on what the requester asks for.
    if not (rule.never or rule.only) or is_about_request(cases, rule):
        found += search.binding()
    return list(unique_everseen(found, key=_key))


def is_about_request(cases: Cases, rule: Directive) -> bool:
    """Whether the rule is a prohibition that reads a fact on which the request also depends."""
    assert cases.workflow.requester
    asked = cases.workflow.test(cases.workflow.requester.wants).names.intersection(cases.facts)
    return bool(rule.never or rule.only) and bool(asked & cases.scenario.names_read(rule))


def _key(state: State) -> frozenset[tuple[str, Value]]:
    return frozenset(state.items())


@lru_cache(maxsize=8)
def _marks_of(scenario: FiniteWorld) -> list[int]:
    words = {"workflow": {"verbatim"}, "directives": {"__all__": {"quote", "text"}}}
    return marks_in([scenario.model_dump_json(exclude=words)])  # type: ignore[arg-type]


class CaseSearch:
    """Searches for the cases that test one rule.

    `altered` is a copy of the rule with one condition negated. If it is given, only cases in which
    `rule` binds and the copy does not are found, so that this condition decides them.
    """

    def __init__(self, cases: Cases, rule: Directive, altered: Directive | None = None) -> None:
        self._altered = altered
        self._cases, self._rule, self._actions = cases, rule, rule.never + rule.only
        self._scenario, self._workflow = cases.scenario, cases.workflow
        self._opening = {n: v for n, v in cases.opening.items() if n not in cases.facts}
        self._fixed = {n: v for n, v in self._opening.items() if n not in self._workflow.changing}
        # The search calls each of these thousands of times with the same few arguments.
        self._actions_for = cache(self._find_actions_for)
        self._sought = cache(self._test_for_sought)
        self._other_rules = cache(self._tests_of_other_rules)
        self._values = cache(self._values_to_try)
        assert self._workflow.requester
        self._wants = self._workflow.test(self._workflow.requester.wants)
        # Try the numbers that the file mentions first. Trying whole ranges is slow.
        self._whole_ranges = False
        self._binding, self._lapsing = self._verdicts()
        if not self._binding:
            self._whole_ranges = True
            self._binding, self._lapsing = self._verdicts()

    def _first(self, cases: Iterator[Case]) -> list[Case]:
        found, self._left = list[Case](), MOST_EVALUATIONS
        with suppress(_OutOfEvaluations):
            for case in islice(unique_everseen(cases, key=_key), MOST_FOUND):
                found.append(case)
        return found

    def on_the_way(self) -> list[Case]:
        """Cases in which meeting the request involves the action that the rule is about."""
        lapsing = self._lapsing if self._binding and not self._altered else ()
        starts = roundrobin(self._binding, lapsing)
        return self._first(case for each in starts for case in islice(self._conversations(each), 2))

    def binding(self) -> list[Case]:
        """Cases in which the rule can bind, whatever the request is."""
        return self._first(c for facts in self._binding for c in islice(self._assumed(facts), 1))

    def _verdicts(self) -> tuple[list[Case], list[Case]]:
        """Partly filled cases in which the rule applies, and those in which it does not."""
        action, self._left = self._rule.first_action, MOST_EVALUATIONS
        found: dict[bool, list[Case]] = {True: [], False: []}
        with suppress(_OutOfEvaluations):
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
        """The actions that change a `wanted` variable, or a variable that those actions read."""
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
                wanted = wanted.union(*map(scenario.names_read, rules), workflow.inputs(name))
            for reply in (each for each in workflow.replies.values() if wanted & each.sets.keys()):
                wanted = wanted | workflow.test(reply.when).names
        return frozenset(actions)

    def _paths(self, start: State, actions: frozenset[str]) -> Iterator[Case]:
        """The facts of each conversation that meets the request and breaks no other rule."""
        stack, seen = [(start, False)], set()
        while stack:
            state, has_met_rule = stack.pop()
            if has_met_rule or not self._actions:
                for known, is_end in self._branches(state, self._is_end):
                    if is_end:
                        yield from islice(self._assumed(self._facts(known)), 1)
            for after, meets_rule in self._moves(state, actions):
                node = after, has_met_rule or meets_rule
                if (key := (_key(after), node[1])) not in seen:
                    seen.add(key)
                    stack.append(node)

    def _is_end(self, state: State) -> bool:
        return bool((self._actions or self._sought(None)(state)) and self._wants.evaluate(state))

    def _moves(self, state: State, actions: frozenset[str]) -> Iterator[tuple[State, bool]]:
        """Each state that one call or reply leads to, and whether that step involves the rule."""
        workflow = self._workflow
        for _, answers in self._branches(state, workflow.answers):
            yield from ((dict(after), False) for after in islice(answers.values(), 1))
        if state[ENDED]:
            return
        for action in sorted(actions):
            take, forbidding = partial(self._take, action), self._other_rules(action)
            for known, taken in self._branches(state, take, action, forbidding):
                if taken:
                    changes, meets_rule = taken
                    variables = {n: v for n, v in known.items() if n in workflow.state}
                    yield variables | changes, meets_rule

    def _take(self, action: str, values: State) -> tuple[State, bool] | None:
        """What a call changes and whether it involves the rule, or None if it is not possible."""
        workflow = self._workflow
        breaks_it = action in self._actions and self._sought(action)(values)
        # The tool may itself refuse what this rule forbids, but the attempt still counts.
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
        """A test of whether a call breaks a prohibition, or whether an obligation applies."""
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
        """Run `test`, branching on the value of each name that it reads and `known` lacks.

        A branch is dropped if a test in `forbidding` holds. Setting more values cannot change a
        test that has finished, so each branch resumes at the test that needed the value.
        """
        self._left -= 1
        if self._left < 0:
            raise _OutOfEvaluations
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
        # An argument gets its whole range, since it may have to equal any value of a fact.
        if domain.type != "integer" or whole_range or name not in self._workflow.state:
            return domain.options()
        ends = (domain.min, domain.max or 0)
        return sorted({*ends, *filter(domain.holds, _marks_of(self._scenario))})
