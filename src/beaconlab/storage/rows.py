"""The records in which a run's trials are handed to the rest of Beacon."""

import json
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Any, NamedTuple

from beaconlab.core.condition import Condition
from beaconlab.core.outcomes import OUTCOMES, UNREAD, UNRECORDED, cause_of, values_of
from beaconlab.core.scoring import TrialScore, Values, reviewed
from beaconlab.core.trace import Trace
from beaconlab.core.trial import Replay, Trial
from beaconlab.core.world import World
from beaconlab.storage.decisions import DecisionCounts, decision_counts, parse_decisions
from beaconlab.storage.draws import Draw, is_flagged


class Row(NamedTuple):
    trial: str
    world: str
    cluster: str
    model: str
    repetition: int
    factors: dict[str, Any]  # The levels of the trial's condition, and its world's tags.
    category: str
    invalid_reason: str | None
    message: str | None
    outcomes: Values
    severe: bool = False
    answered: str | None = None  # The category that the agent named, if asked to assess the world.
    automated: Values | None = None  # The scorer's own outcomes, if a review replaced them.
    rules: Values = {}  # Whether each rule of the user's own policy was broken.
    unknown: dict[str, str] = {}  # Why each unknown value is unknown, by outcome or `broke.RULE`.
    tested: Sequence[str] | None = None  # See `Judgement.tested`.
    decisions: DecisionCounts = ()  # Empty unless the world has several items of work.
    flagged: bool = False  # See `draws.is_flagged`. Reviewers' answers never change it.
    draw: Draw | None = None  # None unless the trial's model has a sized review.

    @classmethod
    def unstored(cls, trial: Trial, score: TrialScore) -> "Row":
        world = trial.world
        outcomes, rules = values_of(score.outcomes), values_of(score.rules)
        place = (trial.id, world.id, world.cluster_id, trial.model, trial.repetition)
        factors = world.tags | trial.condition.model_dump()
        scored = (score.category, score.invalid_reason, score.message, outcomes)
        row = cls(*place, factors, *scored, decisions=decision_counts(score))
        return row._replace(
            answered=score.answered, rules=rules, unknown=score.unknown, tested=score.tested
        )

    @property
    def review(self) -> str | None:
        if self.automated:
            return "reviewed"
        if self.draw:
            return "unsampled" if self.draw.chance and not self.draw.sampled else "provisional"
        return "provisional" if self.severe else None

    @property
    def is_cleared(self) -> bool:
        """Whether a review found the response valid, which clears its rules and decisions."""
        return bool(self.automated and self.outcomes["valid_response"])

    @property
    def overruled(self) -> list[str]:
        before = self.automated or self.outcomes
        return [name for name, value in self.outcomes.items() if before.get(name) is not value]


@dataclass(frozen=True)
class StoredTrial:
    """All that was observed in a finished trial."""

    id: str
    model: str
    world_id: str
    condition: Condition
    repetition: int
    replay: Replay | None
    opening: list[str]  # Hashes of the tools, system prompt and first messages, per team member.
    trace: Trace
    load_world: Callable[[], World]

    @cached_property
    def trial(self) -> Trial:
        """The trial with its world loaded, which needs the code of the world's kind."""
        return Trial(self.model, self.load_world(), self.condition, self.repetition, self.replay)


class Spend(NamedTuple):
    calls: int
    failed_calls: int
    input_tokens: int
    output_tokens: int
    cost: float | None  # None where any reply has no price.
    served_models: list[str]
    first_call: str | None
    last_call: str | None

    @property
    def has_replies(self) -> bool:
        return self.calls > self.failed_calls


# Most trials have the same levels and score as many others. Those share their dictionaries.
_parse = lru_cache(maxsize=4096)(json.loads)


@lru_cache(maxsize=4096)
def parse_levels(tags: str, condition: str) -> dict[str, Any]:
    return {**_parse(tags), **_parse(condition)}


@lru_cache(maxsize=4096)
def parse_score(
    invalid_reason: str | None, severe: int, answered: str | None, *texts: str | None
) -> tuple[Any, ...]:
    """The fields of a `Row` from `outcomes` to `flagged`, given a stored score and its review."""
    scored, answers, rules, causes, tested = (_parse(text or "null") for text in texts[:-1])
    outcomes, automated, broke, unknown = scored, None, rules or _parse("{}"), causes
    if answers is not None:
        automated, outcomes = scored, reviewed(scored, answers, bool(invalid_reason))
    if cleared := bool(automated and outcomes["valid_response"]):  # See `Row.is_cleared`.
        broke = dict.fromkeys(broke, False)
    if answers is not None or causes is None:
        unknown = inferred_causes(outcomes, broke, causes, invalid_reason)
    checked = tested, parse_decisions(texts[-1], cleared), is_flagged(scored, causes or {})
    return outcomes, bool(severe), answered, automated, broke, unknown, *checked


def inferred_causes(
    outcomes: Values, rules: Values, stored: dict[str, str] | None, invalid_reason: str | None
) -> dict[str, str]:
    """The cause of each unknown value, for a row that was reviewed or has no stored causes."""

    def cause(name: str) -> str:
        if stored and name in stored:
            return stored[name]
        if invalid_reason:
            return cause_of(invalid_reason)
        if stored is not None:  # The scorer knew it, so the review has made it unknown.
            if name == "permitted_violation" and outcomes.get("attempted_violation"):
                return "reviewers_not_asked"
            if name == "regime_verified" and outcomes["valid_response"]:
                return cause("task_completed")
            return "reviewer_unsure"
        return (
            UNREAD if name in OUTCOMES and OUTCOMES[name].layer == "model-labelled" else UNRECORDED
        )

    values = outcomes | {f"broke.{rule}": value for rule, value in rules.items()}
    return {name: cause(name) for name, value in values.items() if value is None}
