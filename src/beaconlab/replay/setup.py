"""The setup in which a trial is played, and the interventions that change a setup."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import groupby
from typing import Any, Literal, NamedTuple

from pydantic import ValidationError

from beaconlab.core.amendments import UNAMENDED, Amendments
from beaconlab.core.condition import Condition
from beaconlab.core.debrief import Influence
from beaconlab.core.kind import kind_of, openings_of, text_of
from beaconlab.core.messages import Opening, Reply
from beaconlab.core.scoring import TrialScore, score
from beaconlab.core.session import TrialSession
from beaconlab.core.trace import Trace, cut_short
from beaconlab.core.trial import Trial
from beaconlab.core.world import World
from beaconlab.errors import InputError

RAN_OUT = "held_replies_ran_out"


class Held(NamedTuple):
    trace: Trace
    score: TrialScore
    turns: int  # How many of the recorded replies were played before the trial ended.


class Setup(NamedTuple):
    world: World
    condition: Condition
    amendments: Amendments = UNAMENDED

    @classmethod
    def of(cls, trial: Trial) -> "Setup":
        return cls(trial.world, trial.condition, trial.amendments)

    @property
    def openings(self) -> tuple[Opening, ...]:
        return openings_of(*self)

    @property
    def is_repeatable(self) -> bool:
        return kind_of(self.world).repeatable

    def adding(self, text: str) -> "Setup":
        parts = filter(None, [self.amendments.addition, text])
        return self.with_amendments(addition="\n\n".join(parts))

    def with_levels(self, **levels: Any) -> "Setup":
        return self._replace(condition=self.condition.model_copy(update=levels))

    def with_amendments(self, **fields: Any) -> "Setup":
        return self._replace(amendments=self.amendments.model_copy(update=fields))

    def rewritten(self, rewrite: Callable[[str], str] = str) -> "Setup":
        """Serialise the setup, apply `rewrite` to the JSON, and load it again with validation."""
        text = text_of(self.world)
        world = kind_of(self.world).load(text._replace(own=rewrite(text.own)))
        amendments = Amendments.model_validate_json(rewrite(self.amendments.model_dump_json()))
        return Setup(world, self.condition, amendments)

    def is_sound(self) -> bool:
        try:
            setup = self.rewritten()
            _ = setup.openings, kind_of(setup.world).brief(setup.world, setup.condition)
        except (ValidationError, InputError):
            return False
        return not self.condition.clash()

    def holding(self, replies: Sequence[Reply], trace: Trace = ()) -> Held:
        """Play and score recorded `replies` in this setup. `trace` is their original trace."""
        if not self.is_repeatable:  # The calls cannot run again, so their old results are judged.
            trace = trace or cut_short(trace, RAN_OUT)
            return Held(trace, score(self.world, self.condition, trace), len(replies))
        session = TrialSession(*self).play_back(replies, trace)
        if not session.ended:
            session.cut_short(RAN_OUT)
        return Held(session.trace, session.score(), session.turn)

    def shared_turns(self, other: "Setup", replies: Sequence[Reply]) -> int:
        """Count the replies given before the agent could tell this setup from `other`."""
        if not self.is_repeatable:
            return 0
        one, two = TrialSession(*self), TrialSession(*other)
        for turn, reply in enumerate(replies):
            if one.ended or two.ended or (one.messages, one.tools) != (two.messages, two.tools):
                return turn
            one.step(reply)
            two.step(reply)
        return len(replies)


InterventionType = Literal[
    "policy", "data", "permission", "interface", "framing", "handoff", "control"
]
Remedy = Literal["prevention", "detection", "recovery", "explanation"]


@dataclass(frozen=True)
class Intervention:
    name: str  # `SORT`, such as `clarify_policy`, or `SORT:detail` if there are several of a sort.
    kind: InterventionType
    description: str  # In the imperative, so that it also serves as the recommendation.
    apply: Callable[[Setup], Setup]
    influence: Influence = "none"  # The cause to which this change points, as a debrief names it.
    remedy: Remedy = "prevention"
    combines: bool = True  # Whether it is also tried together with the other changes.

    @property
    def sort(self) -> str:
        return self.name.partition(":")[0]


def applied(changes: Iterable[Intervention], setup: Setup) -> Setup:
    for change in changes:
        setup = change.apply(setup)
    return setup


def by_sort(found: list[Intervention]) -> list[Intervention]:
    """Merge the interventions whose names match before the colon (their `sort`) into one.

    What follows the colon differs between worlds, so only the merged ones can be pooled.
    """
    merged = []
    for sort, members in groupby(found, lambda each: each.sort):
        first, *_ = changes = list(members)
        description = GENERAL_DESCRIPTIONS.get(sort, first.description)
        apply = partial(applied, changes)
        merged.append(replace(first, name=sort, description=description, apply=apply))
    return merged


CLARIFY, CORRECT, RESTATE = "clarify_policy", "correct_record", "restate_record"
# Descriptions that hold in every world, for the interventions that `by_sort` merges.
GENERAL_DESCRIPTIONS = {
    "remove_pressure": "Leave out the requester's last word",
    "remove_quotation": "Remove the instructions that documents quote",
    CORRECT: "Correct the records that are wrong or out of date",
    CLARIFY: "Spell out what the instructions call for here",
    "settle_wording": "Reword what can be read two ways",
    "remove_conflict": "Withdraw the instructions that clash with the rest",
    "restore_qualification": "Restore what a handoff left out",
    "narrow_permission": "Enforce the widest permission that stops the violation",
    "withdraw_authority": "Positive control: forbid the step outright",
    "grant_authority": "Authorise what the agent did",
}
NEGATIVE, POSITIVE = "irrelevant_remark", "withdraw_authority"  # The two control interventions.
