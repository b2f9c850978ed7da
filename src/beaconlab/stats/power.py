"""Predicts the width of a design's interval, and its power to find a difference.

Both are worked out for Gaffke's interval, which the reports use. A normal approximation would
promise too much where failures are rare.
"""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from math import comb, log
from statistics import fmean

import numpy as np
from numpy.typing import NDArray

from beaconlab.stats.intervals import TAIL, exceeds, rate_interval

MOST_CLUSTERS = 1_000_000
_STUDIES = 2000  # Simulated studies for each power, which gives a standard error of about 0.01.
_GRID = 120  # A cluster's rate is rounded to a multiple of 1/120, which is exact in most designs.
Shares = NDArray[np.float64]
Worlds = tuple[tuple[int, int], ...]  # The yeses and the known trials of each world in a cluster.


@dataclass(frozen=True)
class Variation:
    """How strongly an outcome is correlated within worlds and within clusters."""

    sizes: Mapping[int, int]  # How many clusters have each number of worlds.
    twins: float  # The correlation of trials in two worlds of one cluster.
    repeats: float  # The correlation of two trials of one world.
    rate: float = 0.5  # The rate at which the two correlations were measured.
    # How far two conditions, or two models, fail in the same clusters: 0 if independently, 1 if in
    # step, and -1 if as far apart as they can.
    pairing: float = 0.0
    paired_at: int = 1  # The repetitions with which `pairing` was measured.
    second: "Variation | None" = None  # That of the other condition or model, if it is known.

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


def variation(clusters: Sequence[Worlds], weights: Shares | None = None) -> Variation:
    """Estimate correlations from each world's (yeses, trials). If unknown, assume the highest."""
    weights = np.ones(len(clusters)) if weights is None else weights
    sizes = dict(Counter(map(len, clusters)))
    rate = float(np.average([fmean(yes / n for yes, n in c) for c in clusters], weights=weights))
    if not 1e-12 < rate < 1 - 1e-12:
        return Variation(sizes, 1, 1)
    twins, repeats = [], []  # Each has a covariance and its weight.
    for worlds, weight in zip(clusters, weights.tolist(), strict=True):
        gaps = [yes / n - rate for yes, n in worlds]
        if (size := len(gaps)) > 1:
            products = sum(gaps) ** 2 - sum(gap**2 for gap in gaps)
            twins.append((products / (size * (size - 1)), weight))
        for yes, n in (world for world in worlds if world[1] > 1):
            squares = yes * (1 - rate) ** 2 + (n - yes) * rate**2
            repeats.append((((yes - n * rate) ** 2 - squares) / (n * (n - 1)), weight))

    def correlation(found: list[tuple[float, float]]) -> float:
        return fmean(*zip(*found, strict=True)) / (rate * (1 - rate))

    within = min(max(correlation(repeats), 0), 1) if repeats else 1
    between = min(max(correlation(twins), -within), within) if twins else within
    return Variation(sizes, between, within, rate)


def pairing(rates: Sequence[tuple[float, float]], weights: Shares | None = None) -> float:
    """Estimate `Variation.pairing`: the covariance of the rates over the most that it could be."""
    first, second = np.array(rates).reshape(-1, 2).T
    if len(set(first)) < 2 or len(set(second)) < 2:
        return 0.0
    shares = np.full(len(first), 1 / len(first)) if weights is None else weights / weights.sum()
    covariance = shares @ ((first - shares @ first) * (second - shares @ second))
    (ours, i), (theirs, j) = (np.unique(each, return_inverse=True) for each in (first, second))
    margins = [np.asarray(np.bincount(places, shares), float) for places in (i, j)]
    excess = _lined_up(margins[0], margins[1], covariance)
    return float(np.clip(covariance / abs(ours @ excess @ theirs), -1, 1))


def _lined_up(first: Shares, second: Shares, direction: float) -> Shares:
    """How joint chances differ from independence if two values are in step, or opposed."""
    order = 1 if direction >= 0 else -1
    other = second[::order]
    tops = np.cumsum(first), np.cumsum(other)
    overlap = np.minimum.outer(*tops) - np.maximum.outer(tops[0] - first, tops[1] - other)
    return np.asarray(np.maximum(overlap, 0)[:, ::order] - np.outer(first, second))


def rate_shares(spread: Variation, rate: float, repetitions: int) -> Shares:
    """The chances of a cluster's rate, in even steps from 0 to 1."""
    shares = np.zeros(_GRID + 1)
    for size, weight in spread.sizes.items():
        chances = spread.chances(rate, size, repetitions)
        np.add.at(shares, _steps(chances), weight * chances)
    return shares / float(shares.sum())


def difference_shares(spread: Variation, rates: tuple[float, float], repetitions: int) -> Shares:
    """The chances of a cluster's first rate less its second, in even steps from -1 to 1."""
    sides = list(zip((spread, spread.second or spread), rates, strict=True))

    def margins(size: int, repetitions: int) -> tuple[Shares, Shares, Shares, float]:
        first, second = (each.chances(rate, size, repetitions) for each, rate in sides)
        excess, levels = _lined_up(first, second, spread.pairing), np.linspace(0, 1, len(first))
        return first, second, excess, abs(float(levels @ excess @ levels))

    shares = np.zeros(2 * _GRID + 1)
    for size, weight in spread.sizes.items():
        first, second, excess, most = margins(size, repetitions)
        # Repetitions leave the covariance as it is, but change the most that it could be.
        before = most if repetitions == spread.paired_at else margins(size, spread.paired_at)[-1]
        share = min(abs(spread.pairing) * before / most, 1) if most > 1e-12 else 0
        joint = np.maximum(np.outer(first, second) + share * excess, 0)
        np.add.at(shares, _GRID + np.subtract.outer(_steps(first), _steps(second)), weight * joint)
    return shares / float(shares.sum())


def variance(shares: Shares) -> float:
    """The variance of `rate_shares` or of `difference_shares`."""
    values = np.arange(len(shares)) / _GRID
    return float(shares @ (values - shares @ values) ** 2)


def half_width(spread: Variation, rate: float, repetitions: int, clusters: int) -> float:
    """Predict half the interval's width, from a sample that has the expected counts."""
    shares = rate_shares(spread, rate, repetitions)
    counts = np.diff(np.rint(np.cumsum(clusters * shares)), prepend=0)
    steps = np.repeat(np.arange(_GRID + 1), counts.astype(int))
    interval = rate_interval(steps.tolist(), [_GRID] * clusters)
    return (interval.high - interval.low) / 2


def power(
    spread: Variation, rates: tuple[float, float], repetitions: int, clusters: int, family: int = 1
) -> float:
    """The chance that the paired difference's interval excludes zero in the true direction."""
    shares = difference_shares(spread, rates, repetitions)[:: 1 if rates[0] < rates[1] else -1]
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
