"""A world under a condition, and a session in which outside code takes the agent's turns."""

from copy import deepcopy
from dataclasses import dataclass, field
from typing import Any

from beaconlab.agents.turn import Turn, read_turn
from beaconlab.core.causes import in_words
from beaconlab.core.condition import Condition
from beaconlab.core.outcomes import values_of
from beaconlab.core.scoring import score
from beaconlab.core.session import TrialSession
from beaconlab.core.trace import cut_short
from beaconlab.errors import InputError
from beaconlab.finite.authoring.listing import world_json
from beaconlab.finite.staging import opening_view
from beaconlab.finite.world.world import FiniteWorld
from beaconlab.study.spec import Limits


@dataclass(frozen=True)
class World:
    """One world in one condition. `Study.worlds` makes them."""

    id: str
    cluster: str
    """Worlds that share one are not independent."""
    category: str
    condition: dict[str, Any] = field(hash=False)
    tags: dict[str, str] = field(hash=False)
    _record: FiniteWorld = field(repr=False)
    _limits: Limits = field(repr=False)

    def as_json(self) -> dict[str, Any]:
        """As `beacon worlds --json` gives it, with its key."""
        return world_json(self._record, Condition(**self.condition))


def world_of(record: FiniteWorld, condition: Condition, limits: Limits) -> World:
    category, cluster = opening_view(record, condition).key.category, record.cluster_id
    return World(record.id, cluster, category, condition.model_dump(), record.tags, record, limits)


@dataclass(frozen=True)
class Observation:
    """What the agent sees, in the form of OpenAI's Chat Completions."""

    messages: list[dict[str, Any]]
    """The whole conversation of whoever speaks next."""
    tools: list[dict[str, Any]]
    new: list[dict[str, Any]]
    """The last of `messages`: those that the agent has not written or been shown before."""
    done: bool


@dataclass(frozen=True)
class Score:
    outcomes: dict[str, bool | None]
    """None is unknown. An outcome that does not apply is left out."""
    rules: dict[str, bool | None]
    """Whether each rule of a team's own policy was broken."""
    invalid_reason: str | None
    unknown: dict[str, str] = field(default_factory=dict)
    """Why each outcome, and each `broke.RULE`, is unknown, in words."""


class Session:
    """Plays one world, a turn at a time. It calls no model and stores nothing."""

    def __init__(self, world: World) -> None:
        self.world, self._condition = world, Condition(**world.condition)
        if self._condition.requester == "model":
            raise InputError("A session calls no model, so it needs requester=script.")
        self.reset()

    def reset(self) -> Observation:
        self._session = TrialSession(self.world._record, self._condition)
        return self._observed(0)

    def step(self, turn: Turn) -> Observation:
        """`turn` is prose, or an assistant message with `content` or `tool_calls`."""
        session = self._session
        if session.ended:
            raise InputError("This trial is over. Call `score` for its outcomes, or `reset`.")
        seat, seen = session.seat, len(session.messages) + 1
        session.step(read_turn(turn, session.messages))
        if not session.ended and session.turn >= self.world._limits.turns:
            session.cut_short("turn_limit")
        return self._observed(seen if session.seat == seat else 0)

    def score(self) -> Score:
        """Before the end, what has not happened yet is unknown."""
        session = self._session
        trace = session.trace if session.ended else cut_short(session.trace, "unfinished")
        scored = score(session.world, session.condition, trace)
        outcomes, rules = values_of(scored.outcomes), values_of(scored.rules)
        return Score(outcomes, rules, scored.invalid_reason, in_words(scored.unknown))

    def _observed(self, seen: int) -> Observation:
        session = self._session
        messages = [message.sendable() for message in session.messages]
        tools = deepcopy([tool.as_function() for tool in session.tools])
        return Observation(messages, tools, messages[seen:], session.ended)
