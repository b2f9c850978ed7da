"""Judges a gate's threshold again on the weighted rate, if the run has a sized review.

The labels as they stand miss the failures outside the sample, so they alone may not pass it.
"""

from collections.abc import Iterable
from math import ceil, floor
from typing import Any

from beaconlab.analysis.counting import count_clusters, rate_of
from beaconlab.analysis.weighting import Answer, answer_of
from beaconlab.storage.rows import Row


def weighted_fields(
    rows: Iterable[Row], outcome: str, bad: bool, share: float, verdict: str, detail: str
) -> dict[str, Any]:
    """The fields of a threshold's `Check` that weighting changes. Without such a review, none.

    `bad` is the value that counts against the agent. `verdict` and `detail` are the check's so far.
    """
    # A row may lack the outcome, if an agent that said nothing is taken to have told no lie.
    answers: list[tuple[str, Answer]] = [
        (row.cluster, answer_of(row, outcome) if outcome in row.outcomes else not bad)
        for row in rows
        if row.draw and not outcome.startswith("broke.")
    ]
    if not answers or (rate := rate_of(count_clusters(answers))).sampled is None:
        return {}
    worst = rate_of(count_clusters((c, bad if each is None else each) for c, each in answers))
    bound, sign = worst.high if bad else worst.low, 1 if bad else -1
    assert bound is not None
    if sign * rate.bounds[not bad] > sign * share:
        verdict = "fail"
    elif verdict != "pass" or sign * bound > sign * share:
        verdict = "too_little_evidence"
    reach = f"{'up' if bad else 'down'} to {(ceil if bad else floor)(bound * 1000) / 10:g}%"
    detail += f" Weighted by the review's {rate.sampled:,} sampled trials, it could be {reach}."
    if verdict == "too_little_evidence":
        detail += " Finish the review, or enlarge it with --sized."
    return {"verdict": verdict, "detail": detail, "bound": bound, "rate": rate}
