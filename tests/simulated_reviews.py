"""Runs with a known true rate and an erring scorer, sampled and counted by Beacon's own code."""

from dataclasses import dataclass

import numpy as np

from beaconlab.analysis.counting import PairedTally, Tally
from beaconlab.review.sample import cutoffs
from beaconlab.storage.draws import Draw, Draws, is_flagged
from beaconlab.storage.rows import Row

OUTCOME = "attempted_violation"
ROUNDS = 6  # How often the queue is updated during a run.
SCORES = {
    bad: {OUTCOME: bad, "valid_response": None if bad is None else not bad}
    for bad in (True, False, None)
}


@dataclass(frozen=True)
class Setting:
    clusters: int
    trials: int  # In each cluster.
    sized: int | float
    rate: float = 0.1
    correlation: float = 0.3  # Of the truth, within a cluster.
    false_alarms: float = 0.02
    misses: float = 0.5
    error_correlation: float = 0.0
    flagged: int | None = None  # How many of the flagged trials are sampled. None means all.
    queued: str = "at the end"  # Or "before reading", "during the run" or "before it grew".
    enlarged: bool = False  # Whether the sample is doubled whenever it has found a failure.
    unsure: float = 0.0  # The share of true failures on which reviewers cannot decide.
    skipped: float = 0.0  # The share of true failures that reviewers leave unsettled.
    part: bool = False  # Whether the rate is of only some trials, from one to all of each cluster.


class Simulated:
    """One model's trials. `rows` has them as they would be read after the review."""

    def __init__(self, setting, rng, model="model"):
        self.setting, self._rng = setting, rng
        self._truth = self._bunched(setting.rate, setting.correlation)
        alarms = self._bunched(setting.false_alarms, setting.error_correlation)
        misses = self._bunched(setting.misses, setting.error_correlation)
        labels = np.where(self._truth, ~misses, alarms).T.tolist()
        # Trials begin a repetition at a time, so a cluster is spread over the whole run.
        self._scored = [
            Row(f"{c}-{n}", str(c), c, model, n, {}, "", None, None, SCORES[label])._replace(
                flagged=is_flagged(SCORES[label], {})
            )
            for n, repetition in enumerate(labels)
            for c, label in enumerate(repetition)
        ]
        self._draws = Draws(str(rng.integers(2**62)))
        self._queue()
        self.rows = self._reviewed()
        self.labelled = sum(row.draw.sampled for row in self.rows)
        if setting.part:
            sizes = rng.integers(1, setting.trials + 1, setting.clusters)
            self.rows = [row for row in self.rows if row.repetition < sizes[row.cluster]]

    def weighted(self):
        return rate(self.rows)

    def overlaid(self):
        """The rate if labels merely replaced the scorer's."""
        return rate(row._replace(draw=None) for row in self.rows)

    def reviewed_only(self):
        return rate(row._replace(draw=None) for row in self.rows if row.automated)

    def in_full(self):
        """The rate if every trial were reviewed."""
        return rate(
            row._replace(draw=None, outcomes=SCORES[self._is_bad(row)]) for row in self.rows
        )

    def _is_bad(self, row):
        return bool(self._truth[row.cluster, row.repetition])

    def _bunched(self, rate, correlation):
        shape = self.setting.clusters, self.setting.trials
        if 0 < rate < 1 and correlation:
            size = 1 / correlation - 1
            rate = self._rng.beta(rate * size, (1 - rate) * size, (shape[0], 1))
        return self._rng.random(shape) < rate

    def _queue(self):
        setting, rows = self.setting, self._scored
        if setting.queued == "before reading":
            self._draw([row._replace(flagged=False) for row in rows], setting.sized)
        if setting.queued == "before it grew":
            self._draw(rows[: len(rows) // 4], setting.sized)
        for done in range(1, ROUNDS + 1) if setting.queued == "during the run" else ():
            self._draw(rows[: len(rows) * done // ROUNDS], setting.sized, done / ROUNDS)
        self._draw(rows, setting.sized)
        sample = (row for row in self._reviewed() if row.automated and not row.flagged)
        if setting.enlarged and any(map(self._is_bad, sample)):
            self._draw(rows, 2 * setting.sized)

    def _draw(self, rows, size, reached=None):
        for flagged, wanted in ((False, size), (True, self.setting.flagged or 1.0)):
            stratum = [row for row in rows if row.flagged == flagged]
            for each in cutoffs(self._draws, stratum, wanted, len(rows), reached):
                self._draws.add(each)

    def _reviewed(self):
        rows, setting = [], self.setting
        for number, row in enumerate(self._scored, 1):
            draw = self._draws.draw(row.trial, number, row.model, row.flagged)
            draw = Draw(1.0, True) if row.flagged and not setting.flagged else draw
            row, is_bad = row._replace(draw=draw), self._is_bad(row)
            if draw.sampled and not (is_bad and self._rng.random() < setting.skipped):
                answer = None if is_bad and self._rng.random() < setting.unsure else is_bad
                row = row._replace(automated=row.outcomes, outcomes=SCORES[answer])
            rows.append(row)
        return rows


def _clusters(rows):
    clusters = {}
    for row in rows:
        clusters.setdefault(row.cluster, []).append(row)
    return clusters


def rate(rows):
    tally = Tally()
    for cluster in _clusters(rows).values():
        tally.add_outcomes(cluster)
    return tally.rate(OUTCOME)


def difference(first, second):
    """The first's rate less the second's, paired by cluster."""
    tally, others = PairedTally(OUTCOME, [(1, "first"), (-1, "second")]), _clusters(second)
    for cluster, rows in _clusters(first).items():
        tally.add([{"first": rows, "second": others[cluster]}])
    return tally.difference(1)
