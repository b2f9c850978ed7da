"""The setup in which a trial is played, and the ways to examine a setup without a model."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from pydantic import ValidationError

from beaconlab.core.amendments import UNAMENDED, Amendments
from beaconlab.core.condition import Condition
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
    turns: int  # How many of the held replies were used.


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
        """Return the setup with `text` appended to the system prompt."""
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
        """Play `replies` in this setup and score them. `trace` is what they led to originally."""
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
