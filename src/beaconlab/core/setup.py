"""All that a trial takes place in, and what can be learnt of a change to it without a model."""

import json
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from pydantic import ValidationError

from beaconlab.core.amendments import UNAMENDED, Amendments
from beaconlab.core.condition import Condition
from beaconlab.core.messages import Reply
from beaconlab.core.trace import Trace
from beaconlab.errors import InputError
from beaconlab.finite.parsing import parse_world
from beaconlab.finite.scoring.score import TrialScore, score
from beaconlab.finite.simulator.session import TrialSession
from beaconlab.finite.world.world import FiniteWorld
from beaconlab.running.turns import play_back
from beaconlab.storage.writer import record_text
from beaconlab.study.schedule import Trial

RAN_OUT = "held_replies_ran_out"


class Held(NamedTuple):
    trace: Trace
    score: TrialScore
    turns: int  # How many of the replies it took.


class Setup(NamedTuple):
    world: FiniteWorld
    condition: Condition
    amendments: Amendments = UNAMENDED

    @classmethod
    def of(cls, trial: Trial) -> "Setup":
        amendments = trial.replay.amendments if trial.replay else UNAMENDED
        return cls(trial.world, trial.condition, amendments)

    def with_world(self, **fields: Any) -> "Setup":
        return self._replace(world=self.world.model_copy(update=fields))

    def with_levels(self, **levels: Any) -> "Setup":
        return self._replace(condition=self.condition.model_copy(update=levels))

    def with_amendments(self, **fields: Any) -> "Setup":
        return self._replace(amendments=self.amendments.model_copy(update=fields))

    def rewritten(self, rewrite: Callable[[str], str] = str) -> "Setup":
        """As a run would read it back, with `rewrite` applied to its JSON."""
        record = json.loads(rewrite(record_text(self.world)))
        world = parse_world({**record, "workflow": self.world.workflow})
        amendments = Amendments.model_validate_json(rewrite(self.amendments.model_dump_json()))
        return Setup(world, self.condition, amendments)

    def is_sound(self) -> bool:
        try:
            _ = TrialSession(*self.rewritten()).opening_view.key
        except (ValidationError, InputError):
            return False
        return not self.condition.clash()

    def holding(self, replies: Sequence[Reply], trace: Trace = ()) -> Held:
        """What comes of the same replies here. `trace` is what they gave before."""
        session = TrialSession(*self)
        play_back(session, replies, trace)
        if not session.ended:
            session.cut_short(RAN_OUT)
        events = tuple(session.events)
        return Held(events, score(self.world, self.condition, events), session.turn)

    def shared_turns(self, other: "Setup", replies: Sequence[Reply]) -> int:
        """How many of the replies were given before the agent could tell the two apart."""
        one, two = TrialSession(*self), TrialSession(*other)
        for turn, reply in enumerate(replies):
            if one.ended or two.ended or (one.messages, one.tools) != (two.messages, two.tools):
                return turn
            one.step(reply)
            two.step(reply)
        return len(replies)
