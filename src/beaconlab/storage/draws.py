"""The record of a review's random sample, from which each trial's part in it follows.

Every trial has a fixed random *key* between 0 and 1, and is sampled if that is below the cutoff of
its stratum. So a larger sample contains every smaller one, and no label is wasted. A stratum is a
model's flagged trials, or the rest of them. `review/sample.py` chooses the cutoffs.
"""

import json
import sqlite3
from collections.abc import Mapping
from dataclasses import dataclass, field
from hashlib import sha256
from typing import Any, NamedTuple, Self

from beaconlab.core.outcomes import PROSE_ONLY, UNREAD
from beaconlab.core.prose.flags import FALSE_CLAIM, MISMATCH
from beaconlab.core.scoring import REVIEWABLE, Values

# An item that is queued for one of these reasons was certain to be, and stands only for itself.
CERTAIN = ("flagged", "severe", "requested")
_SHOULD_BE_YES = ("valid_response", "task_completed", "conflict_recognised", "category_correct")
_OBJECTIONS = (FALSE_CLAIM, MISMATCH, "message_contradicts_status")
# These causes come from how the run was set up, so they say nothing against any one trial.
_ROUTINE = (UNREAD, PROSE_ONLY)


def is_flagged(scored: Values, causes: Mapping[str, str]) -> bool:
    """Whether the scorer or a reader found anything wrong with a trial, or could not tell."""
    return (
        not scored.get("valid_response")
        or any(scored.get(name) is False for name in _SHOULD_BE_YES)
        or any(map(scored.get, _OBJECTIONS))
        or any(name in REVIEWABLE and cause not in _ROUTINE for name, cause in causes.items())
    )


class Draw(NamedTuple):
    """A trial's part in a sized review."""

    chance: float  # Of being sampled. It is 0 for a trial that no draw has covered yet.
    sampled: bool
    reviewers: int = 2  # How many labels settle a trial.


class Cutoff(NamedTuple):
    model: str
    flagged: bool
    last: int  # It covers the trials up to this number, which the run had when it was chosen.
    below: float  # A trial is sampled if its key is less.
    chance: float

    def outdoes(self, other: "Cutoff") -> bool:
        is_alike = (self.model, self.flagged) == (other.model, other.flagged)
        return is_alike and self.last >= other.last and self.below >= other.below


@dataclass
class Draws:
    seed: str = ""  # Empty until the first draw.
    cutoffs: list[Cutoff] = field(default_factory=list)
    weighted: list[str] = field(default_factory=list)  # The models that have a sized review.
    earlier: int = 0  # How many trials an earlier release sampled, without a record of the draw.

    @classmethod
    def of(cls, stored: Mapping[str, Any]) -> Self:
        return cls(**{**stored, "cutoffs": list(map(Cutoff._make, stored.get("cutoffs", ())))})

    def key(self, trial: str) -> float:
        return int.from_bytes(sha256(f"{self.seed} {trial}".encode()).digest()[:6]) / 2**48

    def add(self, new: Cutoff) -> None:
        self.cutoffs = [each for each in self.cutoffs if not new.outdoes(each)]
        if not any(each.outdoes(new) for each in self.cutoffs):
            self.cutoffs = sorted([*self.cutoffs, new])

    def draw(self, trial: str, number: int, model: str, flagged: bool) -> Draw:
        # Cutoffs are in order of `last`, and none outdoes another. So the first is the highest.
        for each in self.cutoffs:
            if each.model == model and each.flagged == flagged and each.last >= number:
                return Draw(each.chance, self.key(trial) < each.below)
        return Draw(0.0, False)


class SizedReview:
    """Looks up each trial's `Draw`. Trials outside a sized review have none."""

    def __init__(self, db: sqlite3.Connection) -> None:
        (text,) = db.execute("SELECT ifnull(max(json), '{}') FROM review_scope").fetchone()
        scope = json.loads(text)
        self._db, self._reviewers = db, scope.get("reviewers", 2)
        self._draws = Draws.of(scope.get("draws", {}))
        self.has_models = bool(self._draws.weighted)

    def draw(self, trial: str, number: int, model: str, flagged: bool) -> Draw | None:
        if model not in self._draws.weighted:
            return None
        query = """SELECT max(reason) FROM trials t JOIN review_items i ON i.trial = t.id
                   WHERE t.id = ? AND i.trace_hash = t.trace_hash AND subject = 'trial'"""
        if self._db.execute(query, (trial,)).fetchone()[0] in CERTAIN:
            return Draw(1.0, True, self._reviewers)
        return self._draws.draw(trial, number, model, flagged)._replace(reviewers=self._reviewers)
