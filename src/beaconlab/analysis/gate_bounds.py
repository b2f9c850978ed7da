"""Decides one threshold of a gate from its counts, at the end of a study or at a look before that.

Two errors are bounded, each by `TAIL`. One is to pass a rate that is over its limit, at any look or
at the end. The other is to fail early, on any check, an agent whose rates are all within their
limits. A verdict of `cannot_pass` is no claim about the rate, and is never wrong.
"""

import math
from collections import Counter
from functools import cache
from itertools import count
from typing import Literal, NamedTuple

import numpy as np

from beaconlab.analysis.counting import Counts
from beaconlab.stats.intervals import TAIL, upper_bound
from beaconlab.stats.sequential import BOLD, sequential_bound

Verdict = Literal["pass", "fail", "too_little_evidence", "cannot_pass", "unsettled"]
Failures = Counter[Counts]  # How many clusters have each count of bad, good and unknown trials.
# The part of `TAIL` that is spent on passing early. It is the least with which a flawless agent
# needs only a third more clusters than in a study of the smallest size.
EARLY_TAIL = 0.008


class Finding(NamedTuple):
    verdict: Verdict
    bound: float  # An upper bound on the rate of failure, with unknown trials counted as failures.


class Look(NamedTuple):
    remaining: int  # The most clusters that the rest of the study could add to the check.
    family: int  # How many checks the gate has that could fail early.
    may_pass: bool  # Whether the study allows a pass at this look.


def fewest_clusters(room: float) -> int:
    """The smallest study in which a flawless agent shows that its failures are within `room`."""
    return math.ceil(math.log(TAIL) / math.log(1 - room))


@cache
def fewest_to_pass_early(room: float) -> int:
    sizes = count(fewest_clusters(room))
    return next(n for n in sizes if early_bound(Counter({(0, 1, 0): n})) <= room)


def at_end(failures: Failures, room: float, could_pass_early: bool = False) -> Finding:
    """Judge a whole study. If looks could have passed the check, their error is taken off."""
    is_spent = could_pass_early and failures.total() >= fewest_to_pass_early(room)
    bound = _fixed_bound(failures, TAIL - EARLY_TAIL if is_spent else TAIL)
    if bound <= room:
        return Finding("pass" if plain_share(failures) <= room else "too_little_evidence", bound)
    known = sum(bad / (bad + good + unknown) * n for (bad, good, unknown), n in failures.items())
    is_over = round(known / failures.total(), 12) > room
    return Finding("fail" if is_over else "too_little_evidence", bound)


def at_look(failures: Failures, room: float, look: Look, lasting: Failures) -> Finding:
    """Judge the clusters so far. `lasting` counts as good the trials that may yet become so.

    For `cannot_pass`, the bound is the lowest that the whole study could still give.
    """
    bound = early_bound(failures)
    if least_rate(failures, look.family) > room:
        return Finding("fail", bound)
    if failures.total() + look.remaining < fewest_clusters(room):
        return Finding("too_little_evidence", bound)
    if (best := _fixed_bound(lasting + Counter({(0, 1, 0): look.remaining}), TAIL)) > room:
        return Finding("cannot_pass", best)
    is_met = look.may_pass and max(bound, plain_share(failures)) <= room
    return Finding("pass" if is_met else "unsettled", bound)


def early_bound(failures: Failures) -> float:
    return sequential_bound(_worst_rates(failures), EARLY_TAIL, BOLD)


def least_rate(failures: Failures, family: int) -> float:
    """A lower bound on the rate of failure, however the unknown trials went, at every look."""
    swapped = Counter({(good, bad, unknown): n for (bad, good, unknown), n in failures.items()})
    return 1 - sequential_bound(_worst_rates(swapped), TAIL / family)


def plain_share(failures: Failures) -> float:
    """The share of all trials that are bad or unknown.

    Each cluster weighs the same in a bound, so one large cluster could hide any number of them.
    """
    bad, good, unknown = np.array([*failures.values()]) @ np.array([*failures])
    return round(float((bad + unknown) / (bad + good + unknown)), 12)


def _fixed_bound(failures: Failures, tail: float) -> float:
    rates = _worst_rates(failures)
    return upper_bound(np.repeat([*rates], [*rates.values()]), tail)


def _worst_rates(failures: Failures) -> Counter[float]:
    rates = Counter[float]()
    for (bad, good, unknown), times in failures.items():
        rates[(bad + unknown) / (bad + good + unknown)] += times
    return rates
