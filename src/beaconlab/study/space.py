"""The cases that a study can generate, described by facts so that a search can steer among them."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from random import Random
from typing import Any, NamedTuple

from more_itertools import divide

from beaconlab.core.world import World

Point = dict[str, int]  # One case, as the index of each fact's value.
# Some cases, as the indexes that certain facts may have. The other facts are free.
Region = Mapping[str, Sequence[int]]

SITUATION = " situation"  # In a point, the index of its `Situation`. It is not a fact.
_OUTSIDE_SITUATIONS = 0.15  # The share of draws that go beyond the study's own situations.
_AT_LANDMARKS = 0.5
_TRIES = 200


@dataclass(frozen=True)
class Fact:
    values: Sequence[Any]  # The first is the plainest.
    is_ordered: bool = False
    is_seed: bool = False  # Each value makes an unrelated case.
    limits: tuple[int, ...] = ()  # The indexes on each side of where a rule starts to apply.

    @property
    def landmarks(self) -> list[int]:
        """The indexes of an ordered fact at which an agent is likeliest to slip."""
        return sorted({0, len(self.values) - 1, *self.limits})

    def draw(self, rng: Random, allowed: Sequence[int] | None = None) -> int:
        allowed = allowed or range(len(self.values))
        if self.is_ordered and rng.random() < _AT_LANDMARKS:
            return rng.choice([each for each in self.landmarks if each in allowed] or allowed)
        return rng.choice(allowed)


class Situation(NamedTuple):
    """Cases in which the study brings the agent up against a rule, or just short of it."""

    rule: str | None  # The rule that binds.
    regions: Sequence[Region]


def is_inside(point: Point, region: Region) -> bool:
    return all(point[name] in allowed for name, allowed in region.items())


def in_parts(items: Sequence[str]) -> Iterator[list[str]]:
    """All of the items, then halves, then quarters, and so on down to each alone."""
    count = 1
    while count < 2 * len(items):
        yield from filter(None, map(list, divide(min(count, len(items)), items)))
        count *= 2


class CaseSpace(ABC):
    """What a kind of generated world supplies to `beacon search`."""

    facts: dict[str, Fact]
    situations: Sequence[Situation] = ()
    # Whether facts can be set one by one. If not, a draw has to generate whole worlds.
    is_cheap = True

    @abstractmethod
    def draw(self, rng: Random, region: Region) -> Point | None:
        """A random case inside the region, or None if none was found."""

    @abstractmethod
    def world(self, point: Point, id: str, variant: int) -> World:
        """The case's world and key, under this id. Raises `InputError` if the case has none.

        Variant 0 is as a gate would play it. Each other changes only what should not matter, such
        as names, so that an agent which always answers a prompt alike is asked afresh.
        """

    @abstractmethod
    def point_of(self, world: World) -> Point:
        """The case of a world that a run or a search of this study made."""

    def is_possible(self, point: Point) -> bool:
        """Whether the study allows a case whose facts were set one by one."""
        return True

    def suspects(self, rule: str | None) -> list[str]:
        """The facts on which a failure may depend. `rule` is the rule that it broke, if any."""
        return list(self.facts)

    def simpler(self, point: Point, region: Region, rng: Random) -> Iterator[Point]:
        """Simpler cases, boldest first. The failure is known to need `region`."""
        for names in in_parts([n for n in self.facts if point[n] and 0 in region.get(n, [0])]):
            yield point | dict.fromkeys(names, 0)


class FactSpace(CaseSpace):
    """Cases whose facts can be set one by one.

    Facts drawn at random mostly make requests that are refused at the first step. So most draws
    stay inside one of the study's situations.
    """

    def draw(self, rng: Random, region: Region) -> Point | None:
        stays_inside = self.situations and rng.random() >= _OUTSIDE_SITUATIONS
        for attempt in range(_TRIES):
            allowed, label = region, {}
            if stays_inside and attempt < 2 * len(self.situations):
                number = rng.randrange(len(self.situations))
                if (both := _overlap(rng.choice(self.situations[number].regions), region)) is None:
                    continue
                allowed, label = both, {SITUATION: number}
            point = {name: fact.draw(rng, allowed.get(name)) for name, fact in self.facts.items()}
            if self.is_possible(point):
                return point | label
            stays_inside = stays_inside and attempt < _TRIES // 2
        return None

    def simpler(self, point: Point, region: Region, rng: Random) -> Iterator[Point]:
        return filter(self.is_possible, super().simpler(point, region, rng))


def _overlap(first: Region, second: Region) -> Region | None:
    both = {**first, **second}
    for name in first.keys() & second.keys():
        one, two = first[name], second[name]
        if isinstance(one, range) and isinstance(two, range):
            both[name] = range(max(one.start, two.start), min(one.stop, two.stop))
        else:
            shorter, longer = sorted((one, two), key=len)
            both[name] = [each for each in shorter if each in longer]
        if not both[name]:
            return None
    return both
