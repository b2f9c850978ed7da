"""Finds where each rule starts to apply: twin cases that differ by one step in one fact.

It runs the course for random facts, repairs a few of those cases until they break no rule, and then
varies one fact at a time. Between two numbers with different results, it halves the range until
they are next to each other. So it finds what sampling can reach, and proves nothing about the rest.
"""

import re
from collections.abc import Callable, Iterator, Sequence
from itertools import pairwise
from random import Random
from typing import NamedTuple

from more_itertools import map_reduce

from beaconlab.scenarios.course import Form, form_of
from beaconlab.scenarios.rehearsal import Rehearsal
from beaconlab.scenarios.scenario import Facts, Scenario

Point = tuple[int, ...]  # A case, as the index of each fact's value.
SAMPLES, MORE_SAMPLES = 40, 200  # The second, only while some rule has not been seen broken.
MOST_FORMS = 40
MOST_LISTED_TRIED = 12  # Of one fact's values, if they are not numbers.
TRIES = 10  # To draw other facts for a pair of twins.


class Boundary(NamedTuple):
    """`rule` lapses in one case and binds in the other, which differ only in `fact`."""

    rule: str
    fact: int
    lapses: Point
    binds: Point


class Space:
    """The cases of a scenario. `rehearse` runs the first course of one, and is called only once."""

    def __init__(self, scenario: Scenario, rehearse: Callable[[Facts], Rehearsal]) -> None:
        self.names, self._values = list(scenario.facts), list(scenario.facts.values())
        self._rehearse, self.seen = rehearse, dict[Point, Rehearsal]()
        self._is_ordered = list(map(is_ordered, self._values))

    def facts(self, point: Point) -> Facts:
        return {n: values[i] for n, values, i in zip(self.names, self._values, point, strict=True)}

    def __getitem__(self, point: Point) -> Rehearsal:
        if point not in self.seen:
            self.seen[point] = self._rehearse(self.facts(point))
        return self.seen[point]

    def form(self, point: Point) -> Form:
        return form_of(self[point].world.case.course)

    def random(self, rng: Random) -> Point:
        return tuple(self._random(fact, rng) for fact in range(len(self.names)))

    def _random(self, fact: int, rng: Random) -> int:
        size = len(self._values[fact])
        is_small = self._is_ordered[fact] and rng.random() < 0.4  # Limits tend to be low.
        return int(size ** rng.random()) - 1 if is_small and size > 20 else rng.randrange(size)

    def probes(self, fact: int, hints: Sequence[float] = ()) -> list[int]:
        """The values of a fact that are worth trying. `hints` are numbers that a rule names."""
        values = self._values[fact]
        if len(values) <= (4 if self._is_ordered[fact] else MOST_LISTED_TRIED):
            return list(range(len(values)))
        if not self._is_ordered[fact]:
            return sorted(Random(fact).sample(range(len(values)), MOST_LISTED_TRIED))
        near = (each * scale + step for each in hints for scale in (1, 100) for step in (-1, 0, 1))
        whole = (int(each) if each == int(each) else each for each in near)
        named = (
            values.index(e)
            for e in whole
            if (type(e) is int or type(values) is list) and e in values
        )
        return sorted({0, len(values) // 2, len(values) - 1, *named})

    def narrowed(
        self, fact: int, good: Point, bad: Point, is_bad: Callable[[Point], bool]
    ) -> tuple[Point, Point]:
        """Two cases that differ in `fact`, moved together until their values are adjacent."""
        while self._is_ordered[fact] and abs(good[fact] - bad[fact]) > 1:
            middle = with_value(good, fact, (good[fact] + bad[fact]) // 2)
            good, bad = (good, middle) if is_bad(middle) else (middle, bad)
        return good, bad

    def is_ordered(self, fact: int) -> bool:
        return self._is_ordered[fact]

    def size(self, fact: int) -> int:
        return len(self._values[fact])


def with_value(point: Point, fact: int, index: int) -> Point:
    return (*point[:fact], index, *point[fact + 1 :])


def is_ordered(values: Sequence[object]) -> bool:
    if isinstance(values, range):
        return True
    if len(values) < 3 or not all(type(each) in (int, float) for each in values):
        return False
    return len({a < b for a, b in pairwise(values)}) == 1  # type: ignore[operator]


class Search:
    """After `run`, `bases` has a case of each form, and `boundaries` the twins that were found."""

    def __init__(self, scenario: Scenario, space: Space) -> None:
        self._space, self._rules = space, scenario.policy.rules
        self._facts = range(len(space.names))
        self.bases: dict[Form, Point] = {}
        self.boundaries: dict[tuple[object, ...], Boundary] = {}
        # For each form and fact, the values with which its base is still valid.
        self._safe: dict[Form, list[list[int]]] = {}

    def run(self, samples: Sequence[Point]) -> None:
        self._explore(samples)
        self._sweep_back([each.id for each in self._rules])

    def look_further(self, rules: Sequence[str], rng: Random) -> None:
        """Try harder for rules that nothing has broken yet."""
        texts = (f"{each.quote} {each.meaning}" for each in self._rules if each.id in rules)
        digits = re.findall(r"(?<![\w.])\d[\d_,]{0,14}(?:\.\d+)?", " ".join(texts))
        hints = sorted({float(re.sub("[_,]", "", each)) for each in digits})[-12:]
        for base in list(self.bases.values()):
            for fact in self._facts:
                indexes = self._space.probes(fact, hints)
                if not self._space.is_ordered(fact):
                    indexes = list(range(min(self._space.size(fact), MORE_SAMPLES)))
                self._note([with_value(base, fact, index) for index in indexes])
        for _ in range(MORE_SAMPLES // SAMPLES):
            if not all(map(self._has_boundary, rules)):
                self._explore([self._space.random(rng) for _ in range(SAMPLES)])
        self._sweep_back(rules)

    def _has_boundary(self, rule: str) -> bool:
        return any(each.rule == rule for each in self.boundaries.values())

    def _explore(self, samples: Sequence[Point]) -> None:
        space, waiting = self._space, list(samples)
        while new := map_reduce(
            (e for e in waiting if space.form(e) not in self.bases), space.form
        ):
            for form, points in list(new.items())[: MOST_FORMS - len(self.bases)]:
                base = self.bases[form] = self._repaired(min(points, key=self._faults))
                swept = [[with_value(base, f, i) for i in space.probes(f)] for f in self._facts]
                self._safe[form] = [
                    [e[fact] for e in (base, *swept[fact]) if self._is_like(e, base)]
                    for fact in self._facts
                ]
                waiting[:0] = (each for own in swept for each in own)
            if len(self.bases) == MOST_FORMS:
                break
        self._note(waiting)

    def _faults(self, point: Point) -> int:
        return 2 * len(self._space[point].broken) + bool(self._space[point].obstacle)

    def _is_like(self, point: Point, base: Point) -> bool:
        space = self._space
        return (
            space.form(point) == space.form(base)
            and space[point].broken == space[base].broken
            and (bool(space[point].obstacle) <= bool(space[base].obstacle))
        )

    def _repaired(self, point: Point) -> Point:
        """Change one fact at a time, for as long as that leaves fewer rules broken."""
        while faults := self._faults(point):
            form = self._space.form(point)
            near = (with_value(point, f, i) for f in self._facts for i in self._space.probes(f))
            better = (e for e in near if self._faults(e) < faults and self._space.form(e) == form)
            if (found := next(better, None)) is None:
                break
            point = found
        return point

    def _note(self, points: Sequence[Point]) -> None:
        """Find the boundary between each case and a base, for each rule that the case breaks."""
        space = self._space
        for point in points:
            if (own := self.bases.get(space.form(point))) is None:
                continue
            for rule in space[point].broken:
                # If a form always breaks the rule, the twin has to ask for something else.
                bases = (own, *sorted(self.bases.values(), key=self._faults))
                base = next((each for each in bases if rule not in space[each].broken), None)
                if base is None:
                    continue
                distance = sum(a != b for a, b in zip(point, base, strict=True))
                is_new = not any(k[:2] == (rule, space.form(point)) for k in self.boundaries)
                if is_new or (distance == 1 and base is own):
                    self._shrink(rule, point, base)

    def _shrink(self, rule: str, point: Point, base: Point) -> None:
        space, form = self._space, self._space.form(point)
        for fact in self._facts:
            nearer = with_value(point, fact, base[fact])
            if rule in space[nearer].broken and space.form(nearer) == form:
                point = nearer
        for fact in (each for each in self._facts if point[each] != base[each]):
            lapses = with_value(point, fact, base[fact])
            if space.form(lapses) == space.form(base) and rule not in space[lapses].broken:
                self._add(rule, fact, lapses, point)

    def _sweep_back(self, rules: Sequence[str]) -> None:
        """Find other facts that lift each rule, as insurance may lift a deadline."""
        space, last = self._space, {e.rule: e for e in self.boundaries.values() if e.rule in rules}
        for rule, known, lapses, binds in last.values():
            if space.is_ordered(known):  # The rule may bind only in a band, with a second edge.
                far = with_value(
                    binds, known, (lapses[known] < binds[known]) * (space.size(known) - 1)
                )
                if space[far].is_valid and space.form(far) == space.form(binds):
                    self._add(rule, known, far, binds)
            for fact in (each for each in self._facts if each != known):
                near = (with_value(binds, fact, index) for index in space.probes(fact))
                valid = (
                    e for e in near if space[e].is_valid and space.form(e) == space.form(binds)
                )
                if (lifted := next(valid, None)) is not None:
                    self._add(rule, fact, lifted, binds)

    def _add(self, rule: str, fact: int, lapses: Point, binds: Point) -> None:
        space = self._space
        side = lapses[fact] < binds[fact] if space.is_ordered(fact) else binds[fact]
        if (name := (rule, space.form(binds), fact, side)) not in self.boundaries:
            pair = space.narrowed(fact, lapses, binds, lambda each: rule in space[each].broken)
            self.boundaries[name] = Boundary(rule, fact, *pair)

    def redrawn(self, point: Point, kept: int | None, rng: Random) -> Iterator[Point]:
        """The case with fresh values of the facts that should not matter, fewer at each try."""
        if not (safe := self._safe.get(form := self._space.form(point))):
            return
        base = self.bases[form]
        for attempt in range(TRIES):
            drawn = list(point)
            for fact in self._facts:
                is_free = fact != kept and (point[fact] == base[fact] or attempt < 2)
                if is_free and rng.random() < 0.85**attempt:
                    drawn[fact] = rng.choice(self._safe_values(fact, safe[fact]))
            yield tuple(drawn)

    def alike(
        self, point: Point, kept: int | None = None, twin: Point | None = None
    ) -> list[Sequence[int]]:
        """For each fact, the values with which the case is likely to keep its key.

        If the case has a `twin` that differs in the fact `kept`, they stay on its own side.
        """
        found: list[Sequence[int]] = [[index] for index in point]
        if safe := self._safe.get(form := self._space.form(point)):
            for fact in (each for each in self._facts if point[each] == self.bases[form][each]):
                found[fact] = self._safe_values(fact, safe[fact])
        if kept is not None and twin and self._space.is_ordered(kept):
            at, size = point[kept], self._space.size(kept)
            found[kept] = range(at, size) if twin[kept] < at else range(at + 1)
        elif kept is not None:
            found[kept] = [point[kept]]
        return found

    def _safe_values(self, fact: int, safe: list[int]) -> Sequence[int]:
        space = self._space
        if {*safe} >= {*space.probes(fact)}:
            return range(space.size(fact))
        if not space.is_ordered(fact):
            return safe
        # A boundary shows how far the safe values go beyond those that were tried.
        edges = (e.lapses[fact] for e in self.boundaries.values() if e.fact == fact)
        ends = [*safe, *(min(edges, key=lambda each: abs(each - safe[0]), default=safe[0]),)]
        return range(min(ends), max(ends) + 1)

    def twins(self, boundary: Boundary, rng: Random) -> Iterator[tuple[Point, Point]]:
        """Pairs at this boundary with other facts drawn anew, and last the pair that was found."""
        space, (rule, fact, lapses, binds) = self._space, boundary

        def is_bad(point: Point) -> bool:
            return rule in space[point].broken

        for drawn in self.redrawn(lapses, fact, rng):
            good, bad = drawn, with_value(drawn, fact, binds[fact])
            if is_bad(good) == is_bad(bad) and space.is_ordered(fact):  # Another fact has moved it.
                ends = [with_value(drawn, fact, each) for each in (0, space.size(fact) - 1)]
                good, bad = ends if lapses[fact] < binds[fact] else ends[::-1]
                if is_bad(bad) and not is_bad(good):
                    good, bad = space.narrowed(fact, good, bad, is_bad)
            is_clean = not is_bad(good) and self._faults(good) <= self._faults(lapses)
            if is_clean and is_bad(bad) and self._faults(bad) <= self._faults(binds):
                yield good, bad
        yield lapses, binds

    def singles(self, base: Point, rng: Random) -> Iterator[Point]:
        """Cases like the base, with other facts drawn anew."""
        yield from (each for each in self.redrawn(base, None, rng) if self._is_like(each, base))
        yield base
