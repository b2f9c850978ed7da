"""The worlds that the generator can make for a study, for a search."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import lru_cache
from random import Random
from typing import get_args

from beaconlab.core.condition import Condition
from beaconlab.core.vocabulary import Category
from beaconlab.core.world import World
from beaconlab.errors import InputError
from beaconlab.finite.generator.compose import RELATIONS
from beaconlab.finite.interventions.edits import as_finite, remove_directives, updated
from beaconlab.finite.staging import opening_view
from beaconlab.finite.world.world import FiniteWorld
from beaconlab.replay.redraw import variant_of
from beaconlab.replay.setup import Setup
from beaconlab.study.space import CaseSpace, Fact, Point, Region, in_parts, is_inside

WORLDS = 2_000_000
_GIVEN = WORLDS  # The number of a world that comes from a run, and not from the generator.
_WITHOUT = " without"  # In a point, a bit for each directive that has been taken out.
_TRIES = 200


class GeneratedSpace(CaseSpace):
    """A world comes whole from its number. The other facts describe it."""

    is_cheap = False

    def __init__(
        self,
        pair: Callable[[int], Sequence[FiniteWorld]],
        tags: Mapping[str, Sequence[str]],
        condition: Condition,
    ) -> None:
        self._pair, self._condition = lru_cache(maxsize=256)(pair), condition
        self._given: FiniteWorld | None = None
        described = {**tags, "category": get_args(Category), "relation": RELATIONS}
        self.facts = {"world": Fact(range(WORLDS + 1), is_seed=True)}
        self.facts |= {name: Fact(values) for name, values in described.items()}

    def draw(self, rng: Random, region: Region) -> Point | None:
        for _ in range(1 if "world" in region else _TRIES):
            point = self._described(rng.choice(region.get("world", range(WORLDS))))
            if is_inside(point, region):
                return point
        return None

    def world(self, point: Point, id: str, variant: int) -> World:
        world = self._numbered(point["world"])
        if taken_out := point.get(_WITHOUT):
            labels = [each.id for n, each in enumerate(world.directives) if taken_out >> n & 1]
            world = remove_directives(world, labels)
            if not Setup(world, self._condition).is_sound():
                raise InputError("The world needs those directives.")
        return variant_of(updated(world, id=id), variant)

    def point_of(self, world: World) -> Point:
        self._given = as_finite(world)
        return self._described(_GIVEN)

    def simpler(self, point: Point, region: Region, rng: Random) -> Iterator[Point]:
        """The same world with fewer directives. Its key is worked out anew."""
        world, taken_out = self._numbered(point["world"]), point.get(_WITHOUT, 0)
        bits = {each.id: 1 << n for n, each in enumerate(world.directives) if each != world.task()}
        for labels in in_parts([label for label, bit in bits.items() if not taken_out & bit]):
            yield point | {_WITHOUT: taken_out + sum(map(bits.__getitem__, labels))}

    def _numbered(self, number: int) -> FiniteWorld:
        if number == _GIVEN and self._given:
            return self._given
        return self._pair(number // 2)[number % 2]

    def _described(self, number: int) -> Point:
        world = self._numbered(number)
        category = opening_view(world, self._condition).key.category
        found = {**world.tags, "category": category, "world": number}
        return {name: fact.values.index(found[name]) for name, fact in self.facts.items()}
