"""The cases of a Python scenario, for a search."""

import sys
from collections.abc import Mapping, Sequence
from contextlib import redirect_stdout
from dataclasses import replace
from functools import lru_cache
from typing import Any

from beaconlab.core.world import World
from beaconlab.scenarios.customer import SIGN_OFFS
from beaconlab.scenarios.derivation import Derivation
from beaconlab.scenarios.search import Boundary, is_ordered
from beaconlab.scenarios.states import encode
from beaconlab.scenarios.world import ScenarioWorld, as_scenario_world
from beaconlab.study.space import Fact, FactSpace, Point, Situation

_FEWEST_SEEDS = 10**8  # A fact with this many values is taken for the seed of a generator.


def fact_of(values: Sequence[Any], limits: Sequence[int] = ()) -> Fact:
    if len(values) >= _FEWEST_SEEDS:
        return Fact(values, is_seed=True)
    return Fact(values, is_ordered(values), limits=tuple(limits))


def point_in(facts: Mapping[str, Fact], world: World) -> Point:
    def index(values: Sequence[Any], stored: Any) -> int:
        return (values if isinstance(values, range) else list(map(encode, values))).index(stored)

    stored = as_scenario_world(world).facts
    return {name: index(facts[name].values, value) for name, value in stored.items()}


def as_variant(world: ScenarioWorld, id: str, variant: int) -> ScenarioWorld:
    # The factor `wording` chooses the sign-off, so a variant changes only the aside before it.
    return replace(world, id=id, variant=variant * len(SIGN_OFFS))


class ScenarioSpace(FactSpace):
    def __init__(self, derivation: Derivation) -> None:
        search = derivation.search
        edges = search.boundaries.values()
        self.facts = {
            name: fact_of(values, [p[n] for e in edges if e.fact == n for p in (e.lapses, e.binds)])
            for n, (name, values) in enumerate(derivation.scenario.facts.items())
        }
        found: list[tuple[str | None, list[Sequence[int]]]] = []
        for each in derivation.strata():
            if isinstance(each, Boundary):
                found.append((each.rule, search.alike(each.binds, each.fact, each.lapses)))
                found.append((None, search.alike(each.lapses, each.fact, each.binds)))
            else:
                found.append((None, search.alike(each)))
        self.situations = [
            Situation(rule, [dict(zip(self.facts, allowed, strict=True))])
            for rule, allowed in found
        ]
        self._keyed = lru_cache(maxsize=64)(
            lambda *indexes: derivation.world_of(derivation.space.facts(indexes))
        )

    def world(self, point: Point, id: str, variant: int) -> World:
        with redirect_stdout(sys.stderr):  # What a tool prints must not get into JSON.
            return as_variant(self._keyed(*map(point.__getitem__, self.facts)), id, variant)

    def point_of(self, world: World) -> Point:
        return point_in(self.facts, world)
