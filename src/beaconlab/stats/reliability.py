"""pass^k: the chance that k trials of one world all pass."""

from collections.abc import Sequence
from math import comb
from statistics import fmean

from beaconlab.stats.intervals import Interval, rate_interval


def pass_k(clusters: Sequence[Sequence[tuple[int, int]]], k: int) -> Interval:
    """Estimate pass^k from each world's (passes, trials), by cluster. Each needs k trials or more.

    This is the unbiased estimator of Yao and others, "tau-bench".
    """
    means = [fmean(comb(passes, k) / comb(n, k) for passes, n in worlds) for worlds in clusters]
    return rate_interval(means, [1] * len(means))
