"""Predicts the width of a design's interval, and its power to find a difference.

Both are worked out for Gaffke's interval, which the reports use. A normal approximation would
promise too much where failures are rare.
"""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from math import comb, log

import numpy as np
from numpy.typing import NDArray

from beaconlab.stats.intervals import TAIL, exceeds, rate_interval

MOST_CLUSTERS = 1_000_000
_STUDIES = 2000  # Simulated studies for each power, which gives a standard error of about 0.01.
_GRID = 120  # A cluster's rate is rounded to a multiple of 1/120, which is exact in most designs.
Shares = NDArray[np.float64]


@dataclass(frozen=True)
class Variation:
    """How strongly an outcome is correlated within worlds and within clusters."""

    sizes: Mapping[int, int]  # How many clusters have each number of worlds.
    twins: float  # The correlation of trials in two worlds of one cluster.
    repeats: float  # The correlation of two trials of one world.
    rate: float = 0.5  # The rate at which the two correlations were measured.
    # How far two conditions fail in the same clusters: 0 if independently, 1 if in step.
    pairing: float = 0.0

    def chances(self, rate: float, size: int, repetitions: int) -> Shares:
        """Give the chances of 0, 1, 2, ... yeses in a cluster's trials (a Pólya distribution)."""
        n = size * repetitions
        # Twins are negatively correlated if just one tends to fail. The lowest possible correlation
        # is minus the odds of the rarer answer, so rescale by those odds for the new rate.
        twins = self.twins
        if twins < 0:
            twins = twins * _odds_of_rarer(rate) / _odds_of_rarer(self.rate)
        inflation = (repetitions - 1) * self.repeats + (size - 1) * repetitions * twins
        alike = min(inflation / max(n - 1, 1), 1 - 1e-9)
        step = max(alike / (1 - alike), -min(rate, 1 - rate) / max(n - 1, 1))
        with np.errstate(divide="ignore"):
            yes, no = (
                np.cumsum(np.log([1, *np.maximum(share + step * np.arange(n), 0)]))
                for share in (rate, 1 - rate)
            )
        logs = np.array([log(comb(n, k)) for k in range(n + 1)]) + yes + no[::-1]
        weights: Shares = np.exp(logs - logs.max())
        return weights / float(weights.sum())


def variation(clusters: Sequence[Sequence[tuple[int, int]]]) -> Variation:
    """Estimate correlations from each world's (yeses, trials). If unknown, assume the highest."""
    sizes = dict(Counter(map(len, clusters)))
    rate = np.mean([np.mean([yes / n for yes, n in each]) for each in clusters])
    if not 0 < rate < 1:
        return Variation(sizes, 1, 1)
    twins, repeats = [], []
    for worlds in clusters:
        gaps = np.array([yes / n - rate for yes, n in worlds])
        if len(gaps) > 1:
            twins.append((gaps.sum() ** 2 - gaps @ gaps) / (len(gaps) * (len(gaps) - 1)))
        for yes, n in (world for world in worlds if world[1] > 1):
            squares = yes * (1 - rate) ** 2 + (n - yes) * rate**2
            repeats.append(((yes - n * rate) ** 2 - squares) / (n * (n - 1)))
    within = np.clip(np.mean(repeats) / (rate * (1 - rate)), 0, 1) if repeats else 1
    between = np.clip(np.mean(twins) / (rate * (1 - rate)), -within, within) if twins else within
    return Variation(sizes, float(between), float(within), float(rate))


def pairing(rates: Sequence[tuple[float, float]]) -> float:
    """Estimate `Variation.pairing`: the covariance of the rates over the most that it could be."""
    first, second = np.array(rates).reshape(-1, 2).T
    if len(set(first)) < 2 or len(set(second)) < 2:
        return 0.0
    share = np.cov(first, second)[0, 1] / np.cov(np.sort(first), np.sort(second))[0, 1]
    return float(np.clip(share, 0, 1))


def half_width(spread: Variation, rate: float, repetitions: int, clusters: int) -> float:
    """Predict half the interval's width, from a sample that has the expected counts."""
    shares = np.zeros(_GRID + 1)
    for size, weight in spread.sizes.items():
        chances = spread.chances(rate, size, repetitions)
        np.add.at(shares, _steps(chances), weight * chances)
    counts = np.diff(np.rint(np.cumsum(clusters * shares / shares.sum())), prepend=0)
    steps = np.repeat(np.arange(_GRID + 1), counts.astype(int))
    interval = rate_interval(steps.tolist(), [_GRID] * clusters)
    return (interval.high - interval.low) / 2


def power(
    spread: Variation, rates: tuple[float, float], repetitions: int, clusters: int, family: int = 1
) -> float:
    """The chance that the paired difference's interval excludes zero in the true direction."""
    shares = np.zeros(2 * _GRID + 1)
    for size, weight in spread.sizes.items():
        low, high = (spread.chances(rate, size, repetitions) for rate in sorted(rates))
        tops = np.cumsum(low), np.cumsum(high)
        in_step = np.minimum.outer(*tops) - np.maximum.outer(tops[0] - low, tops[1] - high)
        joint = spread.pairing * np.maximum(in_step, 0) + (1 - spread.pairing) * np.outer(low, high)
        np.add.at(shares, _GRID + np.subtract.outer(_steps(low), _steps(high)), weight * joint)
    # Values are the lower rate minus the higher, so an effect is found if the upper bound is < 0.
    values = np.append(np.flatnonzero(shares) / _GRID - 1, 1)
    drawn = np.random.default_rng(0).multinomial(
        clusters, shares[shares > 0] / shares.sum(), _STUDIES
    )
    counts, times = np.unique(np.vstack([drawn.T, np.ones(_STUDIES)]), axis=1, return_counts=True)
    mean = values @ counts / (clusters + 1)
    deviation = np.sqrt((values**2 @ counts / (clusters + 1) - mean**2) / (clusters + 2))
    tail = TAIL / family
    # Decide clear cases by the cheap limit from `intervals._quantile`, and integrate the rest.
    found = mean + deviation * (1 - np.log(tail)) < 0
    if (close := ~found & (mean < 0)).any():
        found[close] = exceeds(values, counts[:, close]) < tail
    return float(times[found].sum() / _STUDIES)


def least(enough: Callable[[int], bool], most: int = MOST_CLUSTERS) -> int | None:
    """Find, to within 0.5%, the smallest number up to `most` for which `enough` is true."""
    low, high = 0, 1
    while not enough(high):
        if high >= most:
            return None
        low, high = high, min(4 * high, most)
    while high - low > max(1, high // 200):
        middle = (low + high) // 2
        low, high = (low, middle) if enough(middle) else (middle, high)
    return high


def _odds_of_rarer(rate: float) -> float:
    return min(rate, 1 - rate) / max(rate, 1 - rate)


def _steps(chances: Shares) -> NDArray[np.intp]:
    return np.rint(np.linspace(0, _GRID, len(chances))).astype(np.intp)
