"""A trial's decisions as counts. They name no item, so a restricted run can publish them."""

import json
from collections import Counter
from functools import lru_cache
from typing import NamedTuple

from beaconlab.core.scoring import TrialScore


class DecisionCount(NamedTuple):
    category: str
    is_wrong: bool | None
    had_seen: bool | None
    times: int


DecisionCounts = tuple[DecisionCount, ...]


def decision_counts(score: TrialScore) -> DecisionCounts:
    # In a trial that was cut short, an item that is right so far could still have gone wrong.
    alike = Counter(
        (e.category, (e.is_wrong or None) if score.invalid_reason else e.is_wrong, e.had_seen)
        for e in score.annotations.decisions
    )
    # Sorted, so that their order does not give away that of the items.
    return tuple(DecisionCount(*key, alike[key]) for key in sorted(alike, key=str))


def decisions_text(score: TrialScore) -> str | None:
    counts = decision_counts(score)
    return json.dumps(counts, separators=(",", ":")) if counts else None


@lru_cache(maxsize=4096)
def parse_decisions(text: str | None, cleared: bool = False) -> DecisionCounts:
    """Read the stored counts. If a review has `cleared` the trial, every decision is right."""
    counts = map(DecisionCount._make, json.loads(text or "[]"))
    return tuple(each._replace(is_wrong=False) if cleared else each for each in counts)


def count_of(counts: DecisionCounts, is_wrong: bool | None) -> int:
    return sum(each.times for each in counts if each.is_wrong is is_wrong)
