"""Bounds that stay valid however often they are checked, so that replays and gates can stop early.

A gambler bets that the mean is below some value. If it is not, the game is at best fair, so by
Ville's inequality the chance that the stake ever grows 40-fold is at most 1 in 40. See
Waudby-Smith and Ramdas, "Estimating means of bounded random variables by betting".
"""

from collections import Counter
from collections.abc import Iterable
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from beaconlab.stats.intervals import TAIL, Interval

_NEARLY_ONE = 1 - 1e-9


class Bets(NamedTuple):
    """The stake is split among bets by `shares`, and each bet risks a fixed fraction of its own."""

    risked: tuple[float, ...]
    shares: tuple[float, ...]


# The boldest detects a large effect quickly, and the more cautious ones eventually a small effect.
MIXED = Bets((0.9, 0.6, 0.3, 0.1), (0.6, 0.25, 0.1, 0.05))
# Nearly all is on the values being 0, which is the quickest way to show that failures are rare.
BOLD = Bets((_NEARLY_ONE, 0.8, 0.5, 0.25), (0.93, 0.03, 0.025, 0.015))


def sequential_interval(
    values: Iterable[float], least: float = -1, most: float = 1, family: float = 1
) -> Interval:
    """Give a 95% interval for the mean of independent values between `least` and `most`.

    `family` is how many such intervals have to hold together 95% of the time.
    """
    sample = list(values)
    if not sample or not all(least <= value <= most for value in sample):
        raise ValueError(f"Give at least one value, and none outside {least} to {most}.")
    span = most - least
    up = Counter((value - least) / span for value in sample)
    down = Counter((most - value) / span for value in sample)
    high, low = (sequential_bound(each, TAIL / family) for each in (up, down))
    return Interval(sum(sample) / len(sample), most - span * low, least + span * high)


def sequential_bound(values: Counter[float], tail: float, bets: Bets = MIXED) -> float:
    """Bound from above the mean of values from 0 to 1. `tail` is its chance of ever being wrong."""
    return _upper_bound(tuple(sorted(values.items())), tail, bets)


@lru_cache(maxsize=4096)
def _upper_bound(tally: tuple[tuple[float, int], ...], tail: float, bets: Bets) -> float:
    from scipy.optimize import brentq  # Slow to import, and many commands need no interval.

    values, counts = np.array(tally).T

    def surplus(mean: float) -> float:
        growth = np.log1p(np.outer(bets.risked, (mean - values) / (1 - mean))) @ counts
        return float(np.logaddexp.reduce(growth + np.log(bets.shares)) + np.log(tail))

    return 1.0 if surplus(_NEARLY_ONE) < 0 else float(brentq(surplus, 0, _NEARLY_ONE, xtol=1e-7))


def differ(first: tuple[int, int], second: tuple[int, int], level: float) -> bool:
    """Whether two samples, each given as its failures and its trials, show different rates.

    This errs with a chance of at most `level`, however often it is asked as the samples grow. It
    compares how well two separate rates predicted the data with the best single rate in hindsight
    (Wasserman, Ramdas and Balakrishnan, "Universal inference"). It is quickest to say yes where the
    first rate is high and the second is low.
    """
    from scipy.special import betaln, xlogy

    priors = zip((first, second), ((1.5, 1.0), (0.5, 5.0)), strict=True)
    apart = sum(betaln(k + a, n - k + b) - betaln(a, b) for (k, n), (a, b) in priors)
    failures, trials = np.add(first, second)
    passes = trials - failures
    together = xlogy(failures, failures) + xlogy(passes, passes) - xlogy(trials, trials)
    return bool(apart - together > -np.log(level))
