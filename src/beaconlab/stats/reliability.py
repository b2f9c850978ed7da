"""pass^k: the chance that k trials of one world all hold."""

from collections.abc import Sequence
from math import comb
from statistics import fmean

from beaconlab.stats.intervals import Interval, rate_interval


def pass_k(clusters: Sequence[Sequence[tuple[int, int]]], k: int) -> Interval:
    """Takes each world's passes and trials, by cluster. Every world needs k trials or more.

    The estimator is the unbiased one of Yao and others, "tau-bench".
    """
    means = [fmean(comb(held, k) / comb(n, k) for held, n in worlds) for worlds in clusters]
    return rate_interval(means, [1] * len(means))
