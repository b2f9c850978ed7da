"""Gaffke's interval for the mean of bounded values.

See Learned-Miller and Thomas, "A New Confidence Interval for the Mean of a Bounded Random
Variable". Its upper end is a quantile of the mean of the sample and one extra value at the upper
limit, under uniform Dirichlet weights. The lower end mirrors it.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from math import comb, hypot
from statistics import fmean
from typing import Any

import numpy as np
from numpy.typing import NDArray

TAIL = 0.025  # The chance that each end of a 95% interval is wrong.
_STEP = 0.04
_FREQUENCIES = np.exp(np.arange(-14, 14, _STEP))[:, np.newaxis]


@dataclass(frozen=True)
class Interval:
    estimate: float
    low: float
    high: float


def rate_interval(successes: Iterable[float], trials: Iterable[int]) -> Interval:
    """Estimate a rate as the unweighted mean of the clusters' rates, with a 95% interval.

    Args:
        successes: How many trials were a yes, in each independent cluster.
        trials: How many trials each cluster has. Clusters with none are left out.

    Returns:
        An `Interval` with `estimate`, `low` and `high`, each between 0 and 1.

    Example:
        >>> found = rate_interval(successes=[0] * 12, trials=[15] * 12)
        >>> found.estimate, round(found.high, 3)
        (0.0, 0.265)
    """
    hits, totals = (np.fromiter(counts, float) for counts in (successes, trials))
    if len(hits) != len(totals):
        raise ValueError(
            f"Got {len(hits)} success counts and {len(totals)} trial counts. "
            "Give one of each for every cluster."
        )
    if not np.all((hits >= 0) & (hits <= totals) & np.isfinite(totals)):
        raise ValueError("Each cluster's successes must lie between 0 and its number of trials.")
    if not totals.any():
        raise ValueError("No cluster has a trial, so there is no rate to estimate.")
    rates = hits[totals > 0] / totals[totals > 0]
    return Interval(float(rates.mean()), 1 - upper_bound(1 - rates), upper_bound(rates))


def pass_k(clusters: Sequence[Sequence[tuple[int, int]]], k: int) -> Interval:
    """Estimate pass^k, the chance that k trials of one world all pass.

    `clusters` has each world's (passes, trials), and every world needs k trials or more. This is
    the unbiased estimator of Yao and others, "tau-bench".
    """
    means = [fmean(comb(passes, k) / comb(n, k) for passes, n in worlds) for worlds in clusters]
    return rate_interval(means, [1] * len(means))


def contrast_interval(differences: Iterable[float], limit: float = 1, family: int = 1) -> Interval:
    """Estimate the mean of paired differences, with a 95% interval.

    Args:
        differences: One difference between rates for each independent cluster.
        limit: The largest size that a difference can have: 1, or 2 for an interaction.
        family: How many intervals have to hold together 95% of the time (Bonferroni).

    Returns:
        An `Interval` with `estimate`, `low` and `high`, each between `-limit` and `limit`.

    Example:
        >>> found = contrast_interval([0] * 48, family=4)
        >>> round(found.low, 2), round(found.high, 2)
        (-0.1, 0.1)
    """
    values = np.fromiter(differences, float)
    if not 0 < limit < np.inf:
        raise ValueError(f"`limit` is the largest possible difference, so it cannot be {limit}.")
    if not family >= 1:
        raise ValueError(f"`family` counts the intervals, this one too, so it cannot be {family}.")
    if not len(values):
        raise ValueError("No cluster has a difference, so there is no contrast to estimate.")
    if not np.all(np.abs(values) <= limit):
        raise ValueError(f"Each cluster's difference must lie between -{limit} and {limit}.")
    low, high = (
        sign * limit * (2 * upper_bound((1 + sign * values / limit) / 2, TAIL / family) - 1)
        for sign in (-1, 1)
    )
    return Interval(float(values.mean()), low, high)


def independent_difference(first: Interval, second: Interval) -> Interval:
    """Estimate the difference between two rates that have no cluster in common.

    This adds the squared margins of their own intervals, as in Newcombe, "Interval estimation for
    the difference between independent proportions".
    """
    gap = first.estimate - second.estimate
    below = hypot(first.estimate - first.low, second.high - second.estimate)
    above = hypot(first.high - first.estimate, second.estimate - second.low)
    return Interval(gap, gap - below, gap + above)


def upper_bound(sample: NDArray[np.float64], tail: float = TAIL, extra: float = 1.0) -> float:
    """Gaffke's upper end for the sample's mean. `extra` is the value that is added to it."""
    # Round many distinct values up to multiples of 1/2000: faster, and at most that much wider.
    rounded = np.ceil(sample * 2000 - 1e-9) / 2000 if len(np.unique(sample)) > 200 else sample
    values, counts = np.unique(np.append(rounded, max(extra, rounded.max())), return_counts=True)
    if values[-1] - values[0] < 1e-9:
        return float(values[-1])
    return _quantile(tuple(values.tolist()), tuple(counts.tolist()), tail)


@lru_cache(maxsize=1024)  # A report has many samples with the same values, such as all zeros.
def _quantile(distinct: tuple[float, ...], times: tuple[int, ...], tail: float) -> float:
    from scipy.optimize import brentq  # Slow to import, and many commands need no interval.

    values, counts = np.array(distinct), np.array(times)
    mean = np.average(values, weights=counts)
    spread = np.sqrt(np.average((values - mean) ** 2, weights=counts) / (counts.sum() + 1))
    # The weighted mean is log-concave, so its chance of being z standard deviations out is below
    # exp(1 - z). Search only that far, since `exceeds` is inaccurate further out.
    low, high = mean - spread, min(values[-1], mean + spread * (1 - np.log(tail)))
    return float(brentq(lambda t: float(exceeds(values - t, counts)) - tail, low, high, xtol=1e-7))


def exceeds(offsets: NDArray[np.float64], counts: NDArray[Any]) -> NDArray[np.float64]:
    """The chance that the weighted mean of `offsets` is positive, for each column of `counts`.

    Dirichlet weights are normalised gamma variables, so this is the chance that a sum of scaled
    gammas is positive. Gil-Pelaez's formula gives that from the characteristic function, and on a
    logarithmic axis the trapezoid rule converges geometrically.
    """
    scaled = _FREQUENCIES * (offsets / np.sqrt(np.mean(offsets**2 @ counts)))
    phase, decay = np.arctan(scaled) @ counts, np.log1p(scaled**2) @ counts / 2
    return np.asarray(0.5 + _STEP / np.pi * np.sum(np.sin(phase) * np.exp(-decay), axis=0))
