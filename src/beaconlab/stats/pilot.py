"""What a pilot says about a rate and its variance, and what else could be true, given its size.

A small pilot often misses the clusters that matter most, such as those in which two models
disagree. So the other possible truths are drawn by the Bayesian bootstrap (Rubin, 1981), over the
pilot's clusters and a few made-up ones of the most extreme kinds.
"""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import product
from math import ceil
from statistics import fmean, median_high
from typing import NamedTuple

import numpy as np

from beaconlab.stats.power import Shares, Variation, Worlds, pairing, variation

_DRAWS = 300
# What the made-up clusters weigh together. With half of this, simulated studies of common failures
# fell short of their assurance.
_MADE_UP_CLUSTERS = 2
Cluster = tuple[Worlds, ...]  # Its worlds on each side: one side, or two that are compared.


class Truth(NamedTuple):
    rates: tuple[float, ...]  # Of each side.
    spread: Variation
    usable: float  # The share of clusters in which the outcome is known, over the pilot's share.


class Pilot:
    def __init__(self, clusters: Sequence[Cluster], unusable: int = 0) -> None:
        """`unusable` counts the other clusters, where the outcome is unknown or does not apply."""
        self.clusters, self._unusable = clusters, unusable
        self._sizes = dict(Counter(len(each[0]) for each in clusters))
        self._repetitions = median_high(n for each in clusters for _, n in each[0])

    @cached_property
    def observed(self) -> Truth:
        seen = Counter(self.clusters)
        return self._truth(list(seen), np.array(list(seen.values()), float))

    def unfavourable(self, need: Callable[[Truth], float], assurance: float) -> Truth:
        """The truth whose `need` is at least that of a share `assurance` of the possible ones.

        An assurance of 0 takes the pilot as exact. No other gives a truth that needs less.
        """
        if not assurance:
            return self.observed
        found = sorted(self._possible, key=need)[ceil(assurance * _DRAWS) - 1]
        return max(found, self.observed, key=need)

    @cached_property
    def _possible(self) -> list[Truth]:
        size, n = median_high(len(each[0]) for each in self.clusters), self._repetitions
        all_no, all_yes = ((0, n),) * size, ((n, n),) * size
        made_up = list(product((all_no, all_yes), repeat=len(self.clusters[0])))
        seen, rng = Counter(self.clusters), np.random.default_rng(0)
        clusters = [*sorted(seen), *made_up]
        counts = [*map(seen.get, sorted(seen)), *[_MADE_UP_CLUSTERS / len(made_up)] * len(made_up)]
        usable = np.ones(_DRAWS)
        if self._unusable:
            share = seen.total() / (seen.total() + self._unusable)
            usable = rng.beta(seen.total(), self._unusable, _DRAWS) / share
        drawn = zip(rng.dirichlet(np.array(counts), _DRAWS), usable.tolist(), strict=True)
        # Two sides seldom fail in opposite worlds, so allow for no more of that than was seen.
        least = min(self.observed.spread.pairing, 0)
        return [self._truth(clusters, *each, least) for each in drawn]

    def _truth(
        self, clusters: Sequence[Cluster], weights: Shares, usable: float = 1, least: float = -1
    ) -> Truth:
        sides = list(zip(*clusters, strict=True))
        rates = [[fmean(yes / n for yes, n in worlds) for worlds in side] for side in sides]
        spread, *others = (replace(variation(side, weights), sizes=self._sizes) for side in sides)
        if others:
            together = max(least, pairing(list(zip(rates[0], rates[1], strict=True)), weights))
            spread = replace(
                spread, pairing=together, paired_at=self._repetitions, second=others[0]
            )
        return Truth(tuple(fmean(each, weights.tolist()) for each in rates), spread, usable)
