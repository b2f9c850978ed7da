"""Weights a rate or a difference by a sized review, to estimate what a review of all would give.

Where a trial may not have been sampled, or is not settled, its answer is a `Prediction`. Those are
kept beside the counts of plain answers, and `stats/correction.py` does the arithmetic.
"""

from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from beaconlab.core.outcomes import UNREAD
from beaconlab.core.scoring import REVIEWABLE
from beaconlab.stats.correction import Corrected, Prediction, are_undecided, correct, corrected_ends
from beaconlab.storage.rows import Row

WEIGHTED = REVIEWABLE | {"valid_exact"}
# With more of a rate than this left undecided, an estimate would be mostly an assumption.
MOST_UNDECIDED = 0.25

Answer = bool | Prediction | None  # None is unknown.
# How many trials were yes, no and unknown, and then any that are predictions instead.
Tallied = tuple[int, int, int] | tuple[int, int, int, tuple[Prediction, ...]]
_Clusters = Sequence[Sequence[Sequence[Tallied]]]  # For each world of a cluster, each side's.
_prediction = lru_cache(maxsize=4096)(Prediction)  # So that equal ones take no more memory.


class Weighed(NamedTuple):
    # The estimate and its interval. Too small a review leaves the interval without an estimate.
    ends: tuple[float | None, float | None, float | None]
    bounds: tuple[float, float]  # How far unknown and undecided trials could move the estimate.
    clusters: int
    worlds: int
    unknown_worlds: int  # Those left out, since every trial of a side is unknown there.
    unknown_trials: int  # The undecided ones too.
    sampled: int


def is_in_doubt(row: Row) -> bool:
    """Whether the trial is in a sized review, and does not simply count as its labels."""
    return bool(row.draw and (row.draw.chance < 1 or not row.automated))


def answer_of(row: Row, outcome: str) -> Answer:
    """The trial's outcome, as it has to be counted."""
    value, draw = row.outcomes[outcome], row.draw
    if not (draw and outcome in WEIGHTED and is_in_doubt(row)):
        return value
    if row.unknown.get(outcome) == UNREAD and "valid_exact" not in row.outcomes:
        return None  # Reviewers are asked about it only once the run has been read.
    label = (row.automated or row.outcomes).get(outcome)
    is_settled = bool(row.automated)
    answer = value if is_settled else None
    return _prediction(label, draw.chance, row.flagged, draw.sampled, is_settled, answer)


def counts_of(answers: Sequence[Answer]) -> Tallied:
    counts = answers.count(True), answers.count(False), answers.count(None)
    if sum(counts) == len(answers):
        return counts
    return *counts, tuple(each for each in answers if isinstance(each, Prediction))


def is_plain(tallied: Tallied) -> bool:
    return not _predictions(tallied)


def is_paired(world: Sequence[Tallied]) -> bool:
    """Whether every side of a difference was run in the world, and the outcome applies there."""
    return all(map(any, world))


def is_known(world: Sequence[Tallied]) -> bool:
    """Whether every side has an answer in the world, which then enters the estimate."""
    return all(side[0] or side[1] or _predictions(side) for side in world)


def totals_of(tallied: Tallied) -> tuple[int, int, int]:
    """Count the labels as they stand: the reviewers' where there are any, or else the scorer's."""
    labels = [each.answer if each.is_settled else each.label for each in _predictions(tallied)]
    yes, no, unknown = tallied[:3]
    return yes + labels.count(True), no + labels.count(False), unknown + labels.count(None)


def why_undecided(answers: Sequence[Answer]) -> list[str]:
    """For each of a rate's trials, why it is undecided. It is "" if not, and in any plain rate."""
    if is_plain(counts_of(answers)):
        return [""] * len(answers)

    def as_prediction(answer: Answer) -> Prediction:
        if isinstance(answer, bool):
            return Prediction(answer, 1, sampled=True, is_settled=True, answer=answer)
        return answer or Prediction(None, 0)

    def why(trial: Prediction) -> str:
        if trial.sampled:
            return "the review left it unknown" if trial.is_settled else "it awaits review"
        is_unknown = trial.label is None and not trial.chance
        return "its outcome is unknown" if is_unknown else "no sampled trial stands for it"

    trials = list(map(as_prediction, answers))
    found = zip(trials, are_undecided(trials), strict=True)
    return [why(trial) if is_undecided else "" for trial, is_undecided in found]


def weigh(
    signs: Sequence[int], clusters: _Clusters, family: int = 1, one_sided: bool = False
) -> Weighed:
    """Add up the sides' rates in each world by `signs`, then average by cluster.

    As in a plain figure, trials that stay unknown are left out of all but the bounds. For
    `one_sided`, see `Censoring.is_one_sided`.
    """
    places = range(len(signs))
    whole = [_side(clusters, place, with_unknown=True) for place in places]
    known = [[w for w in each if is_known(w)] for each in clusters]
    known = [each for each in known if each]
    has_unknown = any(side[2] for each in clusters for world in each for side in world)
    sides = [_side(known, place) for place in places] if has_unknown and known else whole
    ranges = [
        sorted([s * e.lows.mean(), s * e.highs.mean()]) for s, e in zip(signs, whole, strict=True)
    ]
    least, most = np.sum(ranges, axis=0).round(12).tolist()
    trials = [[t for c in known for w in c for t in _predictions(w[place])] for place in places]
    estimate = low = high = None
    if known and not (one_sided and any(side.unlabelled for side in whole)):
        low, high = corrected_ends(signs, sides, family)
        estimates = list(map(_estimate, sides, trials))
        if None not in estimates:
            estimate = round(float(np.dot(signs, np.array(estimates))), 12)
    worlds = sum(map(len, known))
    counts = len(known), worlds, sum(map(len, clusters)) - worlds, sum(e.undecided for e in whole)
    sampled = sum(trial.sampled and trial.chance < 1 for each in trials for trial in each)
    return Weighed((estimate, low, high), (least, most), *counts, sampled)


def _estimate(side: Corrected, trials: Sequence[Prediction]) -> float | None:
    # Until reviewers begin on the sample, the scorer's rate stands, as in any provisional figure.
    sample = [each for each in trials if each.sampled]
    is_untouched = sample and not any(each.is_settled for each in sample)
    is_decided = side.highs.mean() - side.lows.mean() <= MOST_UNDECIDED + 1e-9
    return side.estimate if is_decided or is_untouched else None


def _side(clusters: _Clusters, place: int, with_unknown: bool = False) -> Corrected:
    known, places, weights, trials = np.zeros(len(clusters)), [], [], list[Prediction]()
    for number, cluster in enumerate(clusters):
        for world in cluster:
            yes, no, unknown = world[place][:3]
            own = [*_predictions(world[place]), *[Prediction(None, 0)] * (unknown * with_unknown)]
            weight = 1 / (len(cluster) * (yes + no + len(own)))
            known[number] += weight * yes
            places += [number] * len(own)
            weights += [weight] * len(own)
            trials += own
    return correct(known, places, weights, trials)


def _predictions(tallied: Tallied) -> tuple[Prediction, ...]:
    return tallied[3] if len(tallied) > 3 else ()
