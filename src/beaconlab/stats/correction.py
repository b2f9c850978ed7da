"""Corrects a rate of predicted labels with the true answers for a random sample of the trials.

This is prediction-powered inference, with the prediction calibrated on the sample: a trial outside
the sample counts as the share of true yeses among sampled trials with its label. A sampled trial
counts as its answer, plus that share's error for each other trial that it stands for. The
clusters' means of those values carry both the variation between clusters and the luck of the draw.

Their interval is Gaffke's (see `intervals`), since a normal one fails when the sample happens to
hold no error. Its extra value is a cluster that is all yes or all no, and has the most influential
trial that could have been drawn. If every trial is sampled, the result is `rate_interval`'s.
"""

from collections.abc import Hashable, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from beaconlab.stats.intervals import Interval, upper_bound

# With more of the rate than this left undecided, an estimate would be mostly an assumption.
MOST_UNDECIDED = 0.25
Floats = NDArray[np.float64]


class Prediction(NamedTuple):
    """One trial's label, and its part in the sample."""

    cluster: Hashable
    label: bool | None  # None if the trial has no label.
    chance: float  # Its chance of being sampled, which may be 0.
    sampled: bool = False
    answer: bool | None = None  # The truth about a sampled trial. None if nobody could tell.


def corrected_interval(trials: Sequence[Prediction]) -> Interval | None:
    """Estimate the mean of the clusters' true rates, with a 95% interval.

    A trial is *undecided* if it was sampled and has no answer, or if no sampled trial stands for
    it. It is a no for the lower end and a yes for the upper end. Returns None if no trial has an
    answer, or if undecided trials are over `MOST_UNDECIDED` of the rate.
    """
    if not any(each.sampled and each.answer is not None for each in trials):
        return None
    sample = _Sample(trials)
    lows, below, _ = sample.cluster_values(np.zeros(len(trials)))
    highs, _, above = sample.cluster_values(np.ones(len(trials)))
    if highs.mean() - lows.mean() > MOST_UNDECIDED:
        return None
    # In the estimate an undecided trial keeps its label, and one with no label is like the rest.
    least, most = (
        float(sample.cluster_values(np.nan_to_num(sample.labels, nan=fill))[0].mean())
        for fill in (0, 1)
    )
    low, high = -upper_bound(-lows, extra=below), upper_bound(highs, extra=1 + above)
    return Interval(*np.clip([least / (1 - most + least), low, high], 0, 1).tolist())


class _Sample:
    def __init__(self, trials: Sequence[Prediction]) -> None:
        clusters, labels, chances, sampled, answers = zip(*trials, strict=True)
        places = {each: place for place, each in enumerate(dict.fromkeys(clusters))}
        self._clusters = np.array([places[each] for each in clusters])
        self._weights = 1 / np.bincount(self._clusters)[self._clusters]
        self.labels, self._answers = np.array(labels, float), np.array(answers, float)
        self._chances, self._sampled = np.array(chances, float), np.array(sampled, bool)

    def cluster_values(self, undecided: Floats) -> tuple[Floats, float, float]:
        """Each cluster's corrected rate, with `undecided` as the values of undecided trials.

        Also returns how far one sampled trial could take a cluster below 0, and above 1.
        """
        truth = np.where(self._sampled & ~np.isnan(self._answers), self._answers, undecided)
        values, below, above = self._weights * truth, 0.0, 0.0
        in_doubt = (self._chances > 0) & (self._chances < 1)
        for has_label in (self.labels == 0, self.labels == 1, np.isnan(self.labels)):
            alike = np.flatnonzero(has_label & in_doubt)
            weights, drawn = self._weights[alike], self._sampled[alike]
            if not drawn.any():
                continue
            # The weight that each trial would stand for, scaled so that the sample stands for all.
            others, rest = weights * (1 / self._chances[alike] - 1), weights[~drawn].sum()
            share = np.average(truth[alike][drawn], weights=others[drawn])
            others = np.minimum(others * rest / others[drawn].sum(), rest)
            corrected = values[alike] + others * (truth[alike] - share)
            values[alike] = np.where(drawn, corrected, weights * share)
            below, above = max(below, others.max() * share), max(above, others.max() * (1 - share))
        return np.bincount(self._clusters, values).astype(float), below, above
