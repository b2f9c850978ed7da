"""Finds the level of difficulty at which a falling rate is one half, with a 95% interval.

The curve is logistic, and may be flat but never rises. The interval is a profile-likelihood one,
widened by how badly that curve fits. The likelihood is searched on a grid, since an optimiser has
no maximum to find where every level is at 0% or 100%.
"""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import lru_cache
from math import inf

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float64]
# The 99.5% point, with one degree of freedom. The 95% point, 3.84, covers as little as 86% with few
# clusters or a curve of another shape: see benchmarks/half_level.py.
_CHI_SQUARED = 7.88
# Added to each level's yeses and noes for the estimate alone. Without it, rates of 100%, 90% and
# 0% are fitted best by a cliff at the second level, which puts one half where 90% was seen.
_PRIOR = 0.125
_STEPS = 40  # Midpoints tried between two neighbouring levels.
_BEYOND = np.geomspace(0.02, 8, 40)  # Log odds tried at the end of a curve that never gets to half.
_SLOPES = 70


@dataclass(frozen=True)
class HalfLevel:
    """A level below or above all those that were run is `-inf` or `inf`, and never a number."""

    estimate: float | None  # None if the rates lie on both sides of one half, and do not fall.
    low: float
    high: float
    # The fitted rate at level x is 1 / (1 + exp(slope * x - intercept)).
    intercept: float
    slope: float


def half_level(clusters: Iterable[Mapping[float, float]]) -> HalfLevel:
    """Estimate the level at which the rate is one half.

    Args:
        clusters: For each independent cluster, its rate at each level where it has one. A cluster
            weighs as much as one trial, however many trials and levels it has.

    Example:
        >>> found = half_level([{1: 1.0}, {2: 1.0}, {3: 0.0}, {4: 0.0}] * 9)
        >>> round(found.estimate, 1), round(found.low), round(found.high)
        (2.5, 2, 3)
        >>> half_level([{1: 1.0}, {2: 1.0}] * 9).estimate
        inf
    """
    levels, yes, no = _weights(clusters)
    grid = _grid(levels)
    profile = grid.likelihood(yes, no).max(axis=1)
    # A true curve of another shape pulls the midpoint aside, by an amount that more data does not
    # shrink. The misfit grows with the data as that error does, so it is added to the threshold.
    misfit = 2 * (_best_possible(yes, no) - profile.max())
    (kept,) = np.nonzero(2 * (profile.max() - profile) <= _CHI_SQUARED + misfit)
    # The true ends lie between points of the grid, so step outwards.
    low, high = grid.halves[np.clip([kept[0] - 1, kept[-1] + 1], 0, len(profile) - 1)]

    smoothed = grid.likelihood(yes + _PRIOR, no + _PRIOR)
    side = inf if np.all(yes > no) else -inf if np.all(yes < no) else None
    if side:  # No level was on the other side of one half, so no curve may claim that one was.
        smoothed[grid.halves != side] = -inf
    row, column = np.unravel_index(smoothed.argmax(), smoothed.shape)
    estimate, slope = float(grid.halves[row]), float(grid.slopes[column])
    intercept = float(grid.odds[row] + slope * grid.anchors[row])
    if not slope and not (side or np.all(yes >= no) != np.all(yes <= no)):
        return HalfLevel(None, float(low), float(high), intercept, slope)
    ends = min(float(low), estimate), max(float(high), estimate)
    return HalfLevel(estimate, *ends, intercept, slope)


def _weights(clusters: Iterable[Mapping[float, float]]) -> tuple[tuple[float, ...], Array, Array]:
    """The levels in order, and the weight of the yeses and of the noes at each."""
    totals: dict[float, list[float]] = {}
    for cluster in clusters:
        for level, rate in cluster.items():
            if not 0 <= rate <= 1:
                raise ValueError(f"A cluster's rate must lie between 0 and 1, not at {rate}.")
            total = totals.setdefault(level, [0.0, 0.0])
            total[0] += rate / len(cluster)
            total[1] += (1 - rate) / len(cluster)
    if len(totals) < 2:
        raise ValueError("A curve needs rates at two levels or more.")
    levels = tuple(sorted(totals))
    yes, no = np.round([totals[level] for level in levels], 9).T  # So that equal sums are equal.
    return levels, yes, no


def _best_possible(yes: Array, no: Array) -> float:
    """The log likelihood if each level has a rate of its own."""
    counts, totals = np.append(yes, no), np.tile(yes + no, 2)
    seen = counts > 0
    return float(counts[seen] @ np.log(counts[seen] / totals[seen]))


class _Grid:
    """Curves to try. A row's curves have log odds `odds` at `anchors`, and each of `slopes`."""

    def __init__(self, levels: tuple[float, ...]) -> None:
        x, beyond = np.array(levels, float), np.ones_like(_BEYOND)
        places = np.linspace(0, len(x) - 1, _STEPS * (len(x) - 1) + 1)
        within = np.interp(places, np.arange(len(x)), x)
        self.halves = np.concatenate([-inf * beyond, within, inf * beyond])
        self.anchors = np.clip(self.halves, x[0], x[-1])
        self.odds = np.concatenate([-_BEYOND[::-1], np.zeros_like(within), _BEYOND])
        gentlest, steepest = 0.1 / np.ptp(x), 4 * _STEPS / np.diff(x).min()
        self.slopes = np.append(0, np.geomspace(gentlest, steepest, _SLOPES))
        distances = x - self.anchors[:, None, None]
        log_odds = self.odds[:, None, None] - self.slopes[:, None] * distances
        self._log_yes, self._log_no = -np.logaddexp(0, -log_odds), -np.logaddexp(0, log_odds)

    def likelihood(self, yes: Array, no: Array) -> Array:
        return np.asarray(self._log_yes @ yes + self._log_no @ no)


_grid = lru_cache(maxsize=8)(_Grid)
