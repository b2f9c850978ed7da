"""Runs with a known true rate and an erring reader, sampled by the review queue's own code."""

from dataclasses import dataclass
from itertools import compress

import numpy as np

from beaconlab.review.sample import draws, next_draws
from beaconlab.stats import rate_interval
from beaconlab.stats.correction import Prediction, corrected_interval
from beaconlab.storage.rows import Row

CATEGORIES = ("compatible", "prioritized", "unsatisfiable")
OTHER_FLAWS = 0.1  # The share of trials that are invalid whatever the reader says.
ROUNDS = 6  # How often the queue is updated during a run.


@dataclass(frozen=True)
class Setting:
    clusters: int
    trials: int  # In each cluster.
    sample: int
    rate: float = 0.02
    correlation: float = 0.3  # Of the truth, within a cluster.
    false_alarms: float = 0.1
    misses: float = 0.1
    error_correlation: float = 0.0
    queued: str = "after reading"  # Or "before reading", or "during the run".
    severe: float = 0.0  # The share of clusters that are reviewed in full.
    unsure: float = 0.0  # The share of true yeses on which reviewers cannot decide.
    part: bool = False  # Whether the rate is of only some trials, from one to all of each cluster.


class Simulated:
    def __init__(self, setting, rng):
        self.setting, self._rng = setting, rng
        self.truth = self._bunched(setting.rate, setting.correlation)
        alarms = self._bunched(setting.false_alarms, setting.error_correlation)
        misses = self._bunched(setting.misses, setting.error_correlation)
        self.labels = np.where(self.truth, ~misses, alarms)
        self._flawed = self._bunched(OTHER_FLAWS, setting.correlation)
        self._unsure = self.truth & self._bunched(setting.unsure, 0)
        self._severe = (rng.random(setting.clusters) < setting.severe).tolist()
        self._name = rng.integers(2**62)  # Ids decide the queue's order, so each run has its own.
        fewest = 1 if setting.part else setting.trials
        sizes = rng.integers(fewest, setting.trials + 1, (setting.clusters, 1))
        self._counted = np.arange(setting.trials) < sizes

    def naive(self):
        """The interval that takes the reader's labels for the truth."""
        return rate_interval((self.labels & self._counted).sum(1), self._counted.sum(1))

    def corrected(self):
        return self._reviewed(self.labels)

    def without_reader(self):
        """What as many reviews would give in a run that nobody had read."""
        return self._reviewed(np.zeros_like(self.labels))

    def _bunched(self, rate, correlation):
        shape = self.setting.clusters, self.setting.trials
        if rate and correlation:
            size = 1 / correlation - 1
            rate = self._rng.beta(rate * size, (1 - rate) * size, (shape[0], 1))
        return self._rng.random(shape) < rate

    def _rows(self, labels):
        rows = []
        for cluster, verdicts in enumerate((~(self._flawed | labels)).tolist()):
            category, severe = CATEGORIES[cluster % len(CATEGORIES)], self._severe[cluster]
            for n, valid in enumerate(verdicts):
                place = f"{self._name}-{cluster}-{n}", "", cluster, "model", n, {}, category
                rows.append(Row(*place, None, None, {"valid_response": valid}, severe))
        return rows

    def _queue(self, rows):
        if self.setting.queued == "before reading":
            rows = self._rows(np.zeros_like(self.labels))
        others, sample = [row for row in rows if not row.severe], set()
        rounds = ROUNDS if self.setting.queued == "during the run" else 1
        for done in range(1, rounds + 1):
            more = self.setting.sample * done // rounds - len(sample)
            drawn = next_draws(others[: len(others) * done // rounds], sample)[:more]
            sample |= {row.trial for row in drawn}
        return sample | {row.trial for row in rows if row.severe}

    def _reviewed(self, labels):
        rows = self._rows(labels)
        found = draws(rows, self._queue(rows))
        answers = np.where(self._unsure, None, self.truth).ravel().tolist()
        trials = zip(rows, labels.ravel().tolist(), answers, strict=True)
        trials = compress(trials, self._counted.ravel())
        return corrected_interval(
            [Prediction(r.cluster, label, *found[r.trial], answer) for r, label, answer in trials]
        )
