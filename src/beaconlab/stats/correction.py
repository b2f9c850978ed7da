"""Corrects predicted labels with the true answers for a random sample of the trials.

This is prediction-powered inference, with the prediction calibrated on the sample: a trial outside
the sample counts as the share of true yeses among sampled trials like it. A sampled trial counts as
its answer, plus that share's error for each other trial that it stands for. The clusters' means of
those values carry both the variation between clusters and the luck of the draw.

Their interval is Gaffke's (see `intervals`), since a normal one fails when the sample happens to
hold no error. Its extra value is a cluster at the limit, which also has the most influential trial
that could have been drawn. If every trial is sampled, the result is the plain interval.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from beaconlab.stats.intervals import TAIL, upper_bound

Floats = NDArray[np.float64]


class Prediction(NamedTuple):
    """One trial's label, and its part in the sample."""

    label: bool | None  # None if the trial has no label.
    chance: float  # Its chance of being sampled, which may be 0.
    stratum: int = 0  # A sampled trial stands only for those with its label and its stratum.
    sampled: bool = False
    is_settled: bool = False
    answer: bool | None = None  # The truth, if anyone could tell. It is used only if `sampled`.


class Corrected(NamedTuple):
    """Each cluster's corrected rate.

    A trial is *undecided* if it was sampled and has no answer, or if no sampled trial stands for
    it. It is a no in `lows` and a yes in `highs`.
    """

    lows: Floats
    highs: Floats
    below: float  # How far one sampled trial could take a cluster below 0.
    above: float  # How far one could take it above 1.
    # The clusters' mean. An undecided trial keeps its label, and one with none is like the rest.
    estimate: float | None
    undecided: int
    unlabelled: int  # How many of the undecided trials have no label either.


def correct(
    known: Floats, clusters: Sequence[int], weights: Sequence[float], trials: Sequence[Prediction]
) -> Corrected:
    """`known` is the part of each cluster's rate that needs no correction.

    Each of `trials` has the place of its cluster, and its weight in that cluster's rate.
    """
    if not trials:
        return Corrected(known, known, 0, 0, float(known.mean()), 0, 0)
    sample = _Sample(known, np.array(clusters), np.array(weights), trials)
    lows, below, _ = sample.cluster_values(np.zeros(len(trials)))
    highs, _, above = sample.cluster_values(np.ones(len(trials)))
    least, most = (
        float(sample.cluster_values(np.nan_to_num(sample.labels, nan=fill))[0].mean())
        for fill in (0, 1)
    )
    estimate = min(max(least / (1 - most + least), 0), 1) if most - least < 1 - 1e-9 else None
    unlabelled = sample.undecided & np.isnan(sample.labels)
    counts = int(sample.undecided.sum()), int(unlabelled.sum())
    return Corrected(lows, highs, below, above, estimate, *counts)


def are_undecided(trials: Sequence[Prediction]) -> list[bool]:
    """Which of a rate's trials `correct` counts as undecided."""
    ones = np.ones(len(trials))  # Neither clusters nor weights bear on that.
    return list(map(bool, _Sample(ones, ones.astype(int), ones, trials).undecided))


def corrected_ends(
    signs: Sequence[int], sides: Sequence[Corrected], family: int = 1
) -> tuple[float, float]:
    """The 95% interval of a sum of rates of the same clusters, each with its sign.

    `family` is how many intervals have to hold together 95% of the time.
    """

    def upper_end(signs: Sequence[int]) -> float:
        signed = list(zip(signs, sides, strict=True))
        values = np.sum([side.highs if sign > 0 else -side.lows for sign, side in signed], axis=0)
        limit = sum(sign > 0 for sign in signs)
        extra = limit + max(side.above if sign > 0 else side.below for sign, side in signed)
        return min(upper_bound(values, TAIL / family, extra), limit)

    return 0.0 - upper_end([-sign for sign in signs]), float(upper_end(signs))


class _Sample:
    def __init__(
        self,
        known: Floats,
        clusters: NDArray[np.int_],
        weights: Floats,
        trials: Sequence[Prediction],
    ) -> None:
        self._known, self._clusters, self._weights = known, clusters, weights
        places: dict[Prediction, int] = {}  # Few predictions differ, so convert each only once.
        index = [places.setdefault(each, len(places)) for each in trials]
        columns = np.array(list(places), float)[index].T
        self.labels, self._chances, strata, sampled, _, self._answers = columns
        self._sampled = sampled > 0
        self.undecided = ~self._sampled | np.isnan(self._answers)
        kinds = 3 * strata + np.nan_to_num(self.labels, nan=2)
        in_doubt = (self._chances > 0) & (self._chances < 1)
        alike = (np.flatnonzero(in_doubt & (kinds == each)) for each in np.unique(kinds))
        self._groups = [each for each in alike if self._sampled[each].any()]
        for each in self._groups:
            self.undecided[each] &= self._sampled[each]

    def cluster_values(self, undecided: Floats) -> tuple[Floats, float, float]:
        """Each cluster's corrected rate, with `undecided` as the values of undecided trials.

        Also returns how far one sampled trial could take a cluster below 0, and above 1.
        """
        truth = np.where(self._sampled & ~np.isnan(self._answers), self._answers, undecided)
        values, below, above = self._weights * truth, 0.0, 0.0
        for alike in self._groups:
            weights, drawn = self._weights[alike], self._sampled[alike]
            # The weight that each trial would stand for, scaled so that the sample stands for all.
            others, rest = weights * (1 / self._chances[alike] - 1), weights[~drawn].sum()
            share = np.average(truth[alike][drawn], weights=others[drawn])
            others = np.minimum(others * rest / others[drawn].sum(), rest)
            corrected = values[alike] + others * (truth[alike] - share)
            values[alike] = np.where(drawn, corrected, weights * share)
            below, above = max(below, others.max() * share), max(above, others.max() * (1 - share))
        return self._known + np.bincount(self._clusters, values, len(self._known)), below, above
