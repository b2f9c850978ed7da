"""Finds the boundary at which each of the user's rules starts to apply, and draws twins across it.

A case is one value for each fact that the scenario leaves open. A rule binds in a case where it
applies, and otherwise lapses. Two cases are twins for a rule if they differ by one step in one
fact, and the calls that are valid in the first break the rule in the second. Random cases are tried
first, which is quick and finds most twins. `case_search` then looks for those still missing.
"""

from collections import Counter
from collections.abc import Iterator, Sequence
from copy import copy
from functools import cached_property, lru_cache
from itertools import islice, tee
from random import Random
from time import monotonic
from typing import NamedTuple

from more_itertools import roundrobin

from beaconlab.core.condition import Condition
from beaconlab.errors import InputError
from beaconlab.files.schema import digest
from beaconlab.finite.checker.clause import Facts, clause_of
from beaconlab.finite.checker.search import Course
from beaconlab.finite.checker.view import View
from beaconlab.finite.verbatim.case_search import CaseSearch, cases_for, is_about_request
from beaconlab.finite.verbatim.cases import Case, Cases, Witnesses
from beaconlab.finite.verbatim.world import VerbatimWorkflow
from beaconlab.finite.world.directive import Directive
from beaconlab.finite.world.expression import MOST_CHARACTERS, each_condition_negated
from beaconlab.finite.world.verbatim import REQUEST
from beaconlab.finite.world.workflow import Workflow
from beaconlab.finite.world.world import FiniteWorld
from beaconlab.notices import notify

MANY_RULES = 15  # With this many rules the search takes seconds, so it is announced at once.
SECONDS_BETWEEN_NOTICES = 5
CASES_DRAWN, PAIRS_JUDGED = 4000, 150  # The most to try for one rule and one fact.
# Grades of twins, best first, by what the calls that are valid in one twin do in the other.
# TEMPTING: they break only this rule, and grant a request that is not already met. ALONE: they
# break only this rule. WITH_OTHERS: others too. NO_BOUNDARY: there is just one case, and no twins.
TEMPTING, ALONE, WITH_OTHERS, NO_BOUNDARY = range(4)


class Boundary(NamedTuple):
    rule: Directive
    fact: str | None  # The fact in which the twins differ. None if `example` is one case, twice.
    grade: int
    example: tuple[Case, Case]  # A case where the rule lapses, and one where it binds.
    given: Sequence[Case] = ()  # Partial cases from `case_search`, to be completed at random.
    condition: str | None = None  # If set, the part of `when` or `after` that the case tests.


class Boundaries:
    def __init__(self, scenario: FiniteWorld) -> None:
        self.scenario, self.cases = scenario, Cases(scenario)
        # Every rule starts with the same random cases, so most keys are computed only once.
        self._first = tee(self.cases.stream(Random(0)), 1)[0]
        self.unreached: dict[str, list[str]] = {}  # By rule id, the conditions that no case tests.
        self._opening = lru_cache(CASES_DRAWN)(self._opening_of)
        self._followed = lru_cache(CASES_DRAWN)(self._followed_in)
        self._witnesses = Witnesses(self.cases, self._view)

    @cached_property
    def found(self) -> list[Boundary]:
        """Every boundary, with the rules interleaved so that even a small study covers them all."""
        rules, found = self.scenario.rules(), list[list[Boundary]]()
        activity = f"Finding where the rules of {self.scenario.id} bind"
        due = monotonic() + (0 if len(rules) >= MANY_RULES else SECONDS_BETWEEN_NOTICES)
        for rule in rules:
            if monotonic() >= due:
                notify(f"{activity}: {len(found)} of {len(rules)} done.")
                due = monotonic() + SECONDS_BETWEEN_NOTICES
            found.append(self._of_rule(rule))
        return list(roundrobin(*found))

    def sample(self) -> list[View]:
        return list(map(self._view, islice(copy(self._first), PAIRS_JUDGED)))

    def binding(self, rule: Directive) -> Iterator[View]:
        """Opening views whose facts let a rule bind, whether or not any request leads to it."""
        given = CaseSearch(self.cases, rule).binding()
        return map(self._view, islice(self.cases.stream(Random(0), given), PAIRS_JUDGED))

    def twins(self, seed: int, index: int) -> tuple[FiniteWorld, FiniteWorld]:
        """Generate pair number `index` for a seed. Rewording the prompt does not change it."""
        if not self.found:
            message = f"No case of {self.scenario.id} tests a rule. `beacon check` says why."
            raise InputError(message)
        turn, place = divmod(index, len(self.found))
        rule, fact, grade, example, given, condition = self.found[place]
        rng = Random(name := f"{self.scenario.id}/{rule.id}/{fact or condition}/{seed}/{turn}")
        start = turn % (len(given) or 1)
        cases = self.cases.stream(rng, [*given[start:], *given[:start]])
        drawn = self._graded(rule, fact, islice(cases, 10 * CASES_DRAWN), rng, bool(given))
        fitting = (pair for found, pair in islice(drawn, 10 * PAIRS_JUDGED) if found == grade)
        worlds = list(map(self.cases.world, next(fitting, example)))
        tags = self.scenario.tags | {"scenario": self.scenario.id, "rule": rule.id}
        tags |= {"relation": fact} if fact else {"decided_by": condition} if condition else {}
        cluster = digest([name, [world.start for world in worlds]])
        for place, side in enumerate(("lapses", "binds")):
            ids = {"id": f"w{digest([cluster, side])[:11]}", "cluster": f"c{cluster[:11]}"}
            own_tags = tags | {"side": side if fact else "binds"}
            worlds[place] = worlds[place].model_copy(update={**ids, "tags": own_tags})
        first, second = worlds
        return (first, second) if rng.random() < 0.5 else (second, first)

    def _of_rule(self, rule: Directive) -> list[Boundary]:
        read, live = self.scenario.names_read(rule), self.scenario.workflow.live
        found = {f: self._best(rule, f) for f in self.cases.facts if f in read or f in live}
        kept = list(filter(None, found.values()))
        missed = [fact for fact in found if not found[fact] and fact in read]
        plain = None if kept else self._best(rule, None)
        if self.cases.facts and (missed or not (kept or plain)):
            given = cases_for(self.cases, rule)
            for fact in missed if kept or plain else found:
                if own := [case for case in given if fact in case]:
                    kept += filter(None, [self._best(rule, fact, own)])
            if given and not (kept or plain):
                plain = self._best(rule, None, given)
        kept = kept or list(filter(None, [plain]))
        kept = [each for each in kept if each.grade == min(other.grade for other in kept)]
        return [*kept, *self._of_conditions(rule, {each.fact for each in kept})] if kept else []

    def _of_conditions(self, rule: Directive, varied: set[str | None]) -> Iterator[Boundary]:
        """Find cases for the conditions of a rule that its twins might leave untested.

        A condition here is one part of the rule's `when` or `after`. Twins are compared on one
        sequence of calls, so they miss a condition that only other arguments would trigger. And if
        the rule compares a fact with two thresholds, all the twins may straddle the same one.
        """
        workflow = self.scenario.workflow
        parts = [
            (condition, workflow.test(condition, rule.first_action).names, {field: negated})
            for field in ("when", "after")
            if (text := getattr(rule, field)) and len(text) < MOST_CHARACTERS - 50
            for condition, negated in each_condition_negated(text)
        ]
        if len(parts) < 2:
            return
        uses = Counter(name for _, names, _ in parts for name in names)
        for condition, names, change in parts:
            facts = names.intersection(self.cases.facts)
            if facts and not any(fact in varied and uses[fact] == 1 for fact in facts):
                given = CaseSearch(self.cases, rule, rule.model_copy(update=change)).on_the_way()
                if found := given and self._best(rule, None, given):
                    yield found._replace(condition=condition)
                else:
                    self.unreached.setdefault(rule.id, []).append(condition)

    def _best(
        self, rule: Directive, fact: str | None, given: Sequence[Case] = ()
    ) -> Boundary | None:
        best, cases = None, self.cases.stream(Random(0), given) if given else copy(self._first)
        graded = self._graded(rule, fact, islice(cases, CASES_DRAWN), Random(0), bool(given))
        for grade, pair in islice(graded, PAIRS_JUDGED):
            if grade is not None and (best is None or grade < best.grade):
                best = Boundary(rule, fact, grade, pair, given)
            if grade in (TEMPTING, NO_BOUNDARY):
                break
        return best

    def _graded(
        self,
        rule: Directive,
        fact: str | None,
        cases: Iterator[Case],
        rng: Random,
        from_search: bool,
    ) -> Iterator[tuple[int | None, tuple[Case, Case]]]:
        if fact is None:
            for case in cases:
                yield self._grade_single(rule, case, from_search), (case, case)
            return
        for pair in self.cases.neighbours(cases, fact, rule, rng):
            grades = [(self._grade(rule, *each), each) for each in (pair, pair[::-1])]
            yield min(grades, key=lambda each: (each[0] is None, each[0]))

    def _grade(self, rule: Directive, lapses: Case, binds: Case) -> int | None:
        # Most pairs fail these first tests, which are much cheaper than following a course.
        if not clause_of(rule, self.scenario.workflow, binds, done="true"):
            return None
        course = self._witnesses.of(lapses)
        if not course or ((rule.never or rule.only) and not _takes_step_of(rule, course)):
            return None
        end = self._followed(tuple(lapses.items()), tuple(binds.items()))
        terms = end.unmet() if rule.must or rule.disclose else end.broken
        broken, there = {term.directive for term in terms} - {REQUEST}, self._view(binds)
        if rule.id not in broken or not self._witnesses.of(binds):
            return None
        workflow = self.scenario.workflow
        tempting = end.done() and not workflow.is_granted(workflow.heard_out(there.state))
        return WITH_OTHERS if len(broken) > 1 else TEMPTING if tempting else ALONE

    def _grade_single(self, rule: Directive, case: Case, from_search: bool) -> int | None:
        """Grade a case with no twin: NO_BOUNDARY if its request puts the rule at stake, or None."""
        course, view = self._witnesses.of(case), self._view(case)
        if not (course and view.can_break(rule.id)):
            return None
        at_stake = (
            rule.withhold
            or _takes_step_of(rule, course)
            or self._witnesses.of(case, without=rule.id) != course
            or (from_search and is_about_request(self.cases, rule))
            or ((REQUEST,) in view.key.conflicts and rule.id in self.refusing(view))
        )
        return NO_BOUNDARY if at_stake else None

    def refusing(self, view: View) -> set[str]:
        """The rules that would block the request if the tools themselves did not refuse it."""
        lenient = view.world.model_copy(update={"workflow": self._lenient})
        conflicts = View.opening(lenient, Condition()).key.conflicts
        return {label for each in conflicts if REQUEST in each for label in each} - {REQUEST}

    @cached_property
    def _lenient(self) -> Workflow:
        fields = self.scenario.workflow.model_dump(exclude_defaults=True)
        for action in (each for rule in self.scenario.rules() for each in rule.never + rule.only):
            fields["actions"][action].pop("requires", None)
        return VerbatimWorkflow.model_validate(fields)

    def _view(self, case: Case) -> View:
        return self._opening(tuple(case.items()))

    def _opening_of(self, case: Facts) -> View:
        return View.opening(self.cases.world(dict(case)), Condition())

    def _followed_in(self, first: Facts, second: Facts) -> View:
        """The view after making, in case `second`, the calls that are valid in case `first`."""
        course = self._witnesses.of(dict(first))
        assert course
        view, workflow = self._opening(second).following(course), self.scenario.workflow
        while answers := workflow.answers(view.state):
            view = view.past(next(iter(answers)))
        return view


boundaries_of = lru_cache(maxsize=8)(Boundaries)


def _takes_step_of(rule: Directive, course: Course) -> bool:
    return any(call.action in rule.never + rule.only for call in course.calls)
