"""The order of trials: any prefix of it is a fair sample of the whole."""

from collections import Counter
from collections.abc import Iterator
from itertools import chain, islice, tee
from random import Random
from typing import NamedTuple

from beaconlab.study.design import Design
from beaconlab.world.condition import Condition
from beaconlab.world.schema import digest
from beaconlab.world.world import World


class Trial(NamedTuple):
    model: str
    world: World
    condition: Condition
    repetition: int

    @property
    def id(self) -> str:
        # Defaults are left out, so that a factor added later leaves every id as it is.
        condition = self.condition.model_dump(exclude_defaults=True)
        return "t" + digest([self.model, self.world.id, condition, self.repetition])[:11]


class Pairing(NamedTuple):
    """A cluster's worlds under one condition. Every model takes it before any goes on."""

    position: int  # Of the cluster, in the study.
    worlds: tuple[World, ...]
    condition: Condition
    repetition: int

    def trials(self, model: str) -> list[Trial]:
        return [Trial(model, world, self.condition, self.repetition) for world in self.worlds]


def trial_count(design: Design, limit: int | None) -> int:
    """For each model."""
    total = design.world_count() * len(design.conditions()) * design.study.repetitions
    return min(total, limit or total)


def schedule(design: Design, limit: int | None) -> Iterator[Pairing]:
    left = trial_count(design, limit)
    for pairing in _pairings(design):
        yield pairing._replace(worlds=pairing.worlds[:left])
        if (left := left - len(pairing.worlds)) <= 0:
            return


def _pairings(design: Design) -> Iterator[Pairing]:
    """Latin squares: each pass over a block of clusters shows each condition once.

    Repetitions come last, because a new world is worth more than another try at an old one.
    """
    conditions = _spread(design.conditions())
    size = len(conditions)
    for repetition in range(design.study.repetitions):
        clusters, rng = enumerate(design.clusters()), Random(design.study.seed)
        while first := next(clusters, None):
            passes = tee(chain([first], islice(clusters, size - 1)), size)
            # Categories cycle with the clusters, so the squares start at random places.
            start = rng.randrange(size)
            for shift, block in enumerate(passes, start):
                for position, worlds in block:
                    yield Pairing(
                        position, worlds, conditions[(position + shift) % size], repetition
                    )


def _spread(conditions: list[Condition]) -> list[Condition]:
    """An order in which neighbours differ in as many factors as they can."""
    used: Counter[tuple[str, object]] = Counter()
    ordered = []
    while conditions:
        ordered.append(
            chosen := min(conditions, key=lambda each: sum(used[level] for level in each))
        )
        conditions = [each for each in conditions if each is not chosen]
        used.update(list(chosen))
    return ordered
