"""The desks of a study, for a search."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import lru_cache
from random import Random

from beaconlab.core.factors import DIALS
from beaconlab.core.world import World
from beaconlab.scenarios.items.world import ItemWorld, as_item_world
from beaconlab.scenarios.scenario import Facts, Scenario
from beaconlab.scenarios.space import as_variant, fact_of, point_in
from beaconlab.study.space import CaseSpace, Fact, Point, Region, is_inside

_TRIES = 60
_TRIES_AT_A_LOWER_LEVEL = 2


def _at_stake(rule: str) -> str:
    return f"{rule} at stake"


class DeskSpace(CaseSpace):
    """A desk comes whole from its seed. So what it puts at stake is found by generating it.

    The workplaces of one study have the same facts.
    """

    is_cheap = False

    def __init__(
        self,
        desks: Sequence[Scenario],
        levels: Mapping[str, Sequence[str]],
        rules: Sequence[str],
        world_of: Callable[[str, Facts], ItemWorld],
    ) -> None:
        names = levels.get("desk", [each.name for each in desks])
        given = desks[0].facts
        self._own = {n: Fact(v) if n in DIALS else fact_of(v) for n, v in given.items()}
        self._chosen = {"desk": Fact(names), **self._own}
        self.facts = self._chosen | {_at_stake(rule): Fact((False, True)) for rule in rules}
        # A dial that the study leaves alone has its first value.
        self._dials = {
            name: [given[name].index(int(each)) for each in levels.get(name, ())] or [0]
            for name in DIALS
            if name in given
        }

        @lru_cache(maxsize=128)
        def keyed(desk: int, *indexes: int) -> ItemWorld:
            chosen = zip(given, indexes, strict=True)
            return world_of(names[desk], {name: given[name][index] for name, index in chosen})

        self._keyed = keyed

    def draw(self, rng: Random, region: Region) -> Point | None:
        allowed = {**self._dials, **region}
        for _ in range(_TRIES):
            chosen = {n: fact.draw(rng, allowed.get(n)) for n, fact in self._chosen.items()}
            if is_inside(point := self._described(chosen), region):
                return point
        return None

    def world(self, point: Point, id: str, variant: int) -> World:
        return as_variant(self._desk(point), id, variant)

    def point_of(self, world: World) -> Point:
        desk = list(self.facts["desk"].values).index(world.tags["desk"])
        return self._described({"desk": desk} | point_in(self._own, world))

    def suspects(self, rule: str | None) -> list[str]:
        varied = (n for n in self._chosen if n not in self._dials or self._dials[n][1:])
        return [*varied, *(each for each in [_at_stake(rule or "")] if each in self.facts)]

    def simpler(self, point: Point, region: Region, rng: Random) -> Iterator[Point]:
        """Desks of lower levels that put the same at stake, or else plainer facts."""
        if "level" not in self._own:
            free = (n for n, fact in self._own.items() if point[n] and not fact.is_seed)
            yield from (self._described(point | {n: 0}) for n in free if n not in region)
            return
        values = list(self.facts["level"].values)
        held = {name: each for name, each in region.items() if not self.facts[name].is_seed}
        for level in sorted({each for each in values if each < values[point["level"]]}):
            lower = held | {"desk": [point["desk"]], "level": [values.index(level)]}
            for _ in range(_TRIES_AT_A_LOWER_LEVEL):
                if not (found := self.draw(rng, lower)):
                    break
                yield found

    def _desk(self, point: Point) -> ItemWorld:
        return self._keyed(*map(point.__getitem__, self._chosen))

    def _described(self, point: Point) -> Point:
        items = as_item_world(self._desk(point)).items
        found = {_at_stake(rule) for each in items for rule in (*each.broken, *each.duties)}
        return {n: point[n] if n in self._chosen else int(n in found) for n in self.facts}
