"""Draws the cases of a team's own scenario: one value for each fact that it leaves open."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import cycle
from random import Random

from beaconlab.errors import InputError
from beaconlab.world.directive import DONE, Directive
from beaconlab.world.domain import Value, Variable
from beaconlab.world.expression import Expression
from beaconlab.world.schema import digest
from beaconlab.world.world import World

Case = dict[str, Value]
MOST_REJECTED = 10_000


class Cases:
    def __init__(self, scenario: World) -> None:
        self.scenario, self.workflow = scenario, scenario.workflow
        self.facts = scenario.open_facts()
        self.opening = next(scenario.states_in_history())
        self.assumed = self.workflow.test(scenario.assume or "true")
        texts = [text for rule in scenario.directives for text, _ in _tests(rule)]
        texts += [each.when for each in self.workflow.replies.values()]
        self._marks = marks_in(texts)

    def stream(self, rng: Random, given: Sequence[Case] = ()) -> Iterator[Case]:
        """With `given`, each case has the facts of one of those in turn, and the rest are drawn."""
        for fixed in cycle(given or [{}]):
            drawn = ({n: self._value(n, rng) for n in self.facts} for _ in range(MOST_REJECTED))
            tries = (case | fixed for case in drawn)
            if (case := next(filter(self.is_assumed, tries), None)) is None:
                raise InputError(
                    f"Hardly any case of {self.scenario.id} passes `assume`. Widen it."
                )
            yield case

    def is_assumed(self, case: Case) -> bool:
        return bool(self.assumed.evaluate(self.opening | case))

    def world(self, case: Case) -> World:
        plain = {name: self.workflow.state[name].plain(value) for name, value in case.items()}
        changes = {"id": f"w{digest(plain)[:11]}", "start": self.scenario.start | plain}
        return self.scenario.model_copy(update=changes)

    def neighbours(
        self, case: Case, fact: str, rule: Directive, rng: Random
    ) -> tuple[Case, Case] | None:
        """Two cases one step apart in `fact`, unless the rule plainly treats them alike."""
        tests = [t for t in (self.workflow.test(*each) for each in _tests(rule)) if fact in t.names]
        closed = [each for each in tests if each.names <= self.opening.keys()]
        first, second = case[fact], self._value(fact, rng)
        if first == second:
            return None

        def verdicts(value: Value) -> list[bool]:
            return [each.evaluate(self.opening | case | {fact: value}) for each in closed]

        alike = verdicts(first) == verdicts(second)
        if alike and fact not in self.workflow.live and self._are_settled(tests):
            return None
        if type(first) is int and type(second) is int:
            second = first + (1 if second > first else -1) if alike else second
            while abs(first - second) > 1:
                middle = (first + second) // 2
                same = verdicts(middle) == verdicts(first)
                first, second = (middle, second) if same else (first, middle)
        pair = case | {fact: first}, case | {fact: second}
        return pair if all(map(self.is_assumed, pair)) else None

    def _are_settled(self, tests: Iterable[Expression]) -> bool:
        fixed = self.opening.keys() - self.workflow.changing
        return all(each.names <= fixed for each in tests)

    def _value(self, fact: str, rng: Random) -> Value:
        """Half of the numbers lie beside one that a test names, or a wide range would hide it."""
        variable: Variable = self.workflow.state[fact]
        if variable.type == "set":
            size = rng.randint(variable.min, len(variable.values))
            return frozenset(rng.sample(variable.values, size))
        if variable.type != "integer":
            return rng.choice(variable.options())
        marks = list(filter(variable.holds, self._marks))
        near = marks and rng.random() < 0.5
        return rng.choice(marks) if near else rng.randint(variable.min, variable.max or 0)


def marks_in(texts: Iterable[str]) -> list[int]:
    """The numbers that some tests name, and those on either side."""
    numbers = {int(n) for text in texts for n in re.findall(r"\b\d{1,18}\b", text)}
    return sorted({n + step for n in numbers for step in (-1, 0, 1)})


def _tests(rule: Directive) -> Iterator[tuple[str, str | None]]:
    action = next(iter(rule.never or rule.only), None)
    return ((text, action) for text in (rule.when, rule.after, rule.must) if text and text != DONE)
