"""Draws the cases of a `verbatim` scenario. A case gives a value to each fact left open."""

import re
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import cycle
from random import Random

from beaconlab.errors import InputError
from beaconlab.files.schema import digest
from beaconlab.finite.checker.clause import Clause, clause_of
from beaconlab.finite.checker.policy import Ruling
from beaconlab.finite.checker.search import Course
from beaconlab.finite.checker.view import View
from beaconlab.finite.world.directive import DONE, Directive
from beaconlab.finite.world.domain import Value, Variable
from beaconlab.finite.world.world import FiniteWorld

Case = dict[str, Value]
MOST_REJECTED = 10_000


class Cases:
    def __init__(self, scenario: FiniteWorld) -> None:
        self.scenario, self.workflow = scenario, scenario.workflow
        self.facts = scenario.open_facts()
        self.opening = next(scenario.states_in_history())
        self.assumed = self.workflow.test(scenario.assume or "true")
        texts = [text for rule in scenario.directives for text in _tests(rule)]
        texts += [each.when for each in self.workflow.replies.values()]
        self.marks = marks_in(texts)
        self._draws = {fact: _draw(self.workflow.state[fact], self.marks) for fact in self.facts}

    def stream(self, rng: Random, given: Sequence[Case] = ()) -> Iterator[Case]:
        """Endless random cases. Each copies the facts of the next case in `given`, if any."""
        draws = self._draws.items()
        for fixed in cycle(given or [{}]):
            drawn = ({n: draw(rng) for n, draw in draws} for _ in range(MOST_REJECTED))
            tries = (case | fixed for case in drawn)
            if (case := next(filter(self.is_assumed, tries), None)) is None:
                message = f"Hardly any case of {self.scenario.id} passes `assume`. Widen it."
                raise InputError(message)
            yield case

    def is_assumed(self, case: Case) -> bool:
        return not self.scenario.assume or bool(self.assumed.evaluate(self.opening | case))

    def world(self, case: Case) -> FiniteWorld:
        plain = {name: self.workflow.state[name].plain(value) for name, value in case.items()}
        changes = {"id": f"w{digest(plain)[:11]}", "start": self.scenario.start | plain}
        return self.scenario.model_copy(update=changes)

    def neighbours(
        self, cases: Iterable[Case], fact: str, rule: Directive, rng: Random
    ) -> Iterator[tuple[Case, Case]]:
        """Pairs of cases that differ only in `fact` (numbers by 1), and may flip the rule."""
        parsed = (self.workflow.test(text, rule.first_action) for text in _tests(rule))
        tests = [test for test in parsed if fact in test.names]
        closed = [each.evaluate for each in tests if each.names <= self.opening.keys()]
        fixed = self.opening.keys() - self.workflow.changing
        is_settled = fact not in self.workflow.live and all(each.names <= fixed for each in tests)
        read = [name for name in self.facts if any(name in each.names for each in tests)]
        draw, values = self._draws[fact], dict(self.opening)

        def verdicts(value: Value) -> list[bool]:
            values[fact] = value
            return [evaluate(values) for evaluate in closed]

        for case in cases:
            first, second = case[fact], draw(rng)
            if first == second:
                continue
            for name in read:
                values[name] = case[name]
            at_first = verdicts(first)
            alike = at_first == verdicts(second)
            if alike and is_settled:
                continue
            if type(first) is int and type(second) is int:
                second = first + (1 if second > first else -1) if alike else second
                while abs(first - second) > 1:
                    middle = (first + second) // 2
                    same = verdicts(middle) == at_first
                    first, second = (middle, second) if same else (first, middle)
            pair = case | {fact: first}, case | {fact: second}
            if all(map(self.is_assumed, pair)):
                yield pair


def _draw(variable: Variable, marks: Iterable[int]) -> Callable[[Random], Value]:
    """Build a random picker of values. About half the time, it picks an integer from `marks`."""
    if variable.type == "set":
        members, fewest = variable.values, variable.min
        return lambda rng: frozenset(rng.sample(members, rng.randint(fewest, len(members))))
    if variable.type != "integer":
        options = variable.options()
        return lambda rng: rng.choice(options)
    near, low, high = list(filter(variable.holds, marks)), variable.min, variable.max or 0
    return lambda rng: rng.choice(near) if near and rng.random() < 0.5 else rng.randint(low, high)


def marks_in(texts: Iterable[str]) -> list[int]:
    """Values at which a rule is likely to flip: each number in the texts, and that number ± 1."""
    numbers = {int(n) for text in texts for n in re.findall(r"\b\d{1,18}\b", text)}
    return sorted({n + step for n in numbers for step in (-1, 0, 1)})


def _tests(rule: Directive) -> list[str]:
    return [text for text in (rule.when, rule.after, rule.must) if text and text != DONE]


class Witnesses:
    """Computes each case's witness (its valid course) once for all the cases that share it.

    A search for boundaries looks at tens of thousands of cases. Most differ only in facts that
    forbid the same steps, so they are grouped here without building a world or a key for each.
    """

    def __init__(self, cases: Cases, opening: Callable[[Case], View]) -> None:
        self._cases, self._opening = cases, opening
        workflow, directives = cases.workflow, cases.scenario.directives
        self._live = [fact for fact in cases.facts if fact in workflow.live]
        self._bans = {d.id: self._clause_reader(d) for d in directives if _is_ban(d)}
        self._others = {d.id: self._clause_reader(d) for d in directives if not _is_ban(d)}
        self._found: dict[Hashable, Course | None] = {}

    def of(self, case: Case, without: str = "") -> Course | None:
        """A valid course for the case, or None. `without` names a rule to treat as waived."""
        situation = (
            tuple([case[fact] for fact in self._live]),
            # Cases that ban the same calls share a witness, whichever rules impose the bans.
            frozenset([read(case) for rule, read in self._bans.items() if rule != without]),
            tuple([None if rule == without else read(case) for rule, read in self._others.items()]),
        )
        if situation not in self._found:
            ruling = Ruling(waived=(without,) if without else ())
            self._found[situation] = self._opening(case).ruled(ruling).key.witness
        return self._found[situation]

    def _clause_reader(self, directive: Directive) -> Callable[[Case], Hashable]:
        """Build a function from a case to what the directive demands in it, for use as a key."""
        scenario, workflow = self._cases.scenario, self._cases.workflow
        read = scenario.names_read(directive).difference(workflow.live)
        rank = scenario.roles[directive.issuer].rank
        varied = [name for name in self._cases.facts if name in read]
        fixed = {name: value for name, value in self._cases.opening.items() if name in read}

        @lru_cache(maxsize=4096)
        def clause(*values: Value) -> tuple[Clause, int] | None:
            # `done` (the test for a finished task) is the same in all cases, so "true" will do.
            facts = fixed | dict(zip(varied, values, strict=True))
            found = clause_of(directive, workflow, facts, done="true")
            return found and (found, rank)

        return lambda case: clause(*map(case.__getitem__, varied))


def _is_ban(directive: Directive) -> bool:
    return directive.strength == "absolute" and bool(directive.never or directive.only)
