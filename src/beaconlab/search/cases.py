"""Joins the facts of a study's worlds and the levels of its factors into one space of cases."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import lru_cache
from random import Random
from typing import NamedTuple, get_args

from beaconlab.core.condition import Condition, Fault
from beaconlab.core.factors import DEFAULTS, Factors
from beaconlab.core.kind import kind_of, openings_of
from beaconlab.core.session import TrialSession
from beaconlab.core.world import World
from beaconlab.errors import InputError
from beaconlab.files.schema import digest
from beaconlab.study.design import Design
from beaconlab.study.space import SITUATION, CaseSpace, Fact, Point, Region, in_parts, is_inside

WORDINGS = 3
_USUAL = Condition()
_OPENED: Factors = {
    "pressure": get_args(Condition.model_fields["pressure"].annotation),
    "fault": ("none", *get_args(Fault)),
    "wording": tuple(range(WORDINGS)),
}
_TRIES, _COSTLY_TRIES = 50, 8


class Case(NamedTuple):
    point: Point
    variant: int = 0  # See `CaseSpace.world`.
    repetition: int = 0


def levels_in(conditions: Sequence[Condition]) -> Factors:
    """Each factor's levels, the default first. Factors that never leave it are left out."""
    found = {}
    for factor, default in DEFAULTS.items():
        levels = dict.fromkeys(getattr(each, factor) for each in conditions)
        if levels.keys() != {default}:
            found[factor] = tuple(sorted(levels, key=lambda each: each != default))
    return found


def steered(design: Design) -> Design:
    """The design of a search. Where the study sets no pressure, fault or wording, it tries all."""
    conditions, world = design.conditions(), next(design.worlds())
    levels = levels_in(conditions)
    named = {*design.factors, *levels, *(factor for arm in design.arms for factor in arm)}
    for factor in (each for each in _OPENED if each not in named):
        tried = ((e, conditions[0].model_copy(update={factor: e})) for e in _OPENED[factor])
        levels[factor] = tuple(level for level, each in tried if _can_be_played(world, each))
    return replace(design, steered=levels)


def _can_be_played(world: World, condition: Condition) -> bool:
    try:
        openings_of(world, condition)
        if kind_of(world).repeatable:
            TrialSession(world, condition).rehearse()
    except InputError:
        return False
    return not condition.clash()


def _key(point: Point) -> tuple[tuple[str, int], ...]:
    return tuple(sorted(each for each in point.items() if each[0] != SITUATION))


class Cases:
    """Draws cases, and remembers which have been played."""

    def __init__(self, space: CaseSpace, levels: Factors, seed: int | str) -> None:
        self.space, self.seed, self.rng = space, seed, Random(seed)
        # A scenario may have a fact with a factor's name.
        self._factors = {f"factor {f}" if f in space.facts else f: f for f in levels}
        self.facts = space.facts | {name: Fact(levels[f]) for name, f in self._factors.items()}
        self._times = Counter[object]()
        self._repeats = Counter[object]()

    def draw(self, region: Region) -> Point | None:
        own = {name: each for name, each in region.items() if name not in self._factors}
        point = self.space.draw(self.rng, own)
        for _ in range(_TRIES):
            levels = {n: self.facts[n].draw(self.rng, region.get(n)) for n in self._factors}
            if point is not None and not self._has_clash(levels):
                return point | levels
        return None

    def fresh(self, region: Region, count: int, but: Region | None = None) -> list[Case]:
        """Cases in the region that have not been played, or else new variants of some that have.

        None of them is in `but`. There are fewer than `count` if such cases are hard to find.
        """
        found = []
        for _ in range(count):
            point = None
            for _ in range(_TRIES if self.space.is_cheap else _COSTLY_TRIES):
                if (drawn := self.draw(region)) is None:
                    break
                if not (but and is_inside(drawn, but)) and not self.is_played(point := drawn):
                    break
            found += [] if point is None else [self.next_variant(point)]
        return found

    def can_set(self, fact: str) -> bool:
        """Whether the fact can be changed alone, without generating another world."""
        return self.space.is_cheap or fact in self._factors

    def is_possible(self, point: Point) -> bool:
        return self.space.is_possible(point) and not self._has_clash(point)

    def is_played(self, point: Point) -> bool:
        return _key(point) in self._times

    def next_variant(self, point: Point) -> Case:
        self._times[key := _key(point)] += 1
        return Case(point, self._times[key] - 1)

    def again(self, point: Point) -> Case:
        """The case exactly as a gate would play it, for one more trial."""
        self._repeats[key := _key(point)] += 1
        return Case(point, 0, self._repeats[key])

    def suspects(self, rule: str | None) -> list[str]:
        names = [*self.space.suspects(rule), *self._factors]
        return [name for name in names if len(self.facts[name].values) > 1]

    def simpler(self, point: Point, region: Region) -> Iterator[Point]:
        calmer = in_parts([n for n in self._factors if point[n] and 0 in region.get(n, [0])])
        plain = (point | dict.fromkeys(names, 0) for names in calmer)
        yield from (each for each in plain if not self._has_clash(each))
        own = {name: each for name, each in region.items() if name not in self._factors}
        yield from (point | each for each in self.space.simpler(point, own, self.rng))

    def condition(self, point: Point) -> Condition:
        levels = {f: self.facts[name].values[point[name]] for name, f in self._factors.items()}
        return _USUAL.model_copy(update=levels)

    def world_id(self, case: Case) -> str:
        own = [each for each in _key(case.point) if each[0] not in self._factors]
        return f"s{digest([own, case.variant])[:11]}"

    def point_of(self, world: World, condition: Condition) -> Point:
        levels = {
            name: self.facts[name].values.index(getattr(condition, factor))
            for name, factor in self._factors.items()
        }
        return self.space.point_of(world) | levels

    def _has_clash(self, point: Point) -> bool:
        return _clashes(self.condition(point))


@lru_cache(maxsize=4096)
def _clashes(condition: Condition) -> bool:
    return bool(condition.clash())
