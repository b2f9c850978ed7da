"""Orders a study's trials, so that a run that stops early is still a balanced sample."""

from collections import Counter
from collections.abc import Hashable, Iterator, Sequence
from itertools import chain, islice
from math import lcm
from random import Random
from typing import NamedTuple

from more_itertools import map_reduce

from beaconlab.core.condition import Condition
from beaconlab.core.trial import Trial
from beaconlab.core.world import World
from beaconlab.study.design import Design


class Pairing(NamedTuple):
    """One cluster's worlds under one condition. Every model starts these before any later ones."""

    position: int  # The cluster's index in the study.
    worlds: tuple[World, ...]
    condition: Condition
    repetition: int

    def trials(self, model: str) -> list[Trial]:
        return [Trial(model, world, self.condition, self.repetition) for world in self.worlds]


def trial_count(design: Design, limit: int | None) -> int:
    """Return the number of trials for each model."""
    total = design.world_count() * design.conditions_per_world() * design.study.repetitions
    return min(total, limit or total)


def schedule(design: Design, limit: int | None) -> Iterator[Pairing]:
    left, untouched = trial_count(design, limit), len(design.conditions())
    for pairing in _as_pinned(design) if design.pinned else _pairings(design):
        # Near the limit, play only part of a cluster, to save a trial for each condition not yet
        # run.
        untouched = max(0, untouched - 1)
        worlds = pairing.worlds[: max(1, left - untouched)]
        yield pairing._replace(worlds=worlds)
        if (left := left - len(worlds)) <= 0:
            return


def shuffled_evenly(strata: Sequence[Hashable], seed: int) -> list[int]:
    """A random order of the indices of `strata`, through which each stratum is spread evenly.

    However early it is cut off, each stratum then has about its share of what came before the cut.
    """
    rng, places = Random(f"order {seed}"), dict[int, float]()
    for members in map_reduce(range(len(strata)), strata.__getitem__).values():
        rng.shuffle(members)
        places |= {each: (n + rng.random()) / len(members) for n, each in enumerate(members)}
    return sorted(places, key=places.__getitem__)


def _as_pinned(design: Design) -> Iterator[Pairing]:
    for repetition in range(design.study.repetitions):
        for position, world in enumerate(design.scenarios):
            yield Pairing(position, (world,), design.pinned[world.id], repetition)


def _pairings(design: Design) -> Iterator[Pairing]:
    """Pair clusters with conditions in Latin squares, so that the conditions are used evenly.

    Repetitions come last, because a new world adds more information than a repeat of an old one.
    """
    conditions = _spread(design.conditions())
    size = len(conditions)
    for repetition in range(design.study.repetitions):
        clusters, rng = enumerate(design.clusters()), Random(design.study.seed)
        while first := next(clusters, None):
            # Generated clusters come in a repeating order of categories (compatible, ambiguous and
            # so on). A random start keeps a category from always getting the same condition first.
            start = rng.randrange(size)
            block = chain([first], islice(clusters, size - 1))
            for position, worlds, shift in _square(block, size):
                condition = conditions[(position + start + shift) % size]
                yield Pairing(position, worlds, condition, repetition)


def _square(
    clusters: Iterator[tuple[int, tuple[World, ...]]], size: int
) -> Iterator[tuple[int, tuple[World, ...], int]]:
    """Yield each cluster `size` times, each with a different offset into the list of conditions.

    With fewer than `size` clusters, a pass over them starts at the condition after the last used.
    """
    block = []
    for cluster in clusters:  # Yield as they come, since generating a whole block takes time.
        block.append(cluster)
        yield *cluster, 0
    for done in range(len(block), len(block) * size, len(block)):
        shift = done + done // lcm(len(block), size)
        yield from ((*cluster, shift) for cluster in block)


def _spread(conditions: list[Condition]) -> list[Condition]:
    """Order conditions so that levels are used evenly: each next has the least-used levels."""
    used: Counter[tuple[str, object]] = Counter()
    ordered = []
    while conditions:
        chosen = min(conditions, key=lambda each: sum(used[level] for level in each))
        ordered.append(chosen)
        conditions = [each for each in conditions if each is not chosen]
        used.update(list(chosen))
    return ordered
