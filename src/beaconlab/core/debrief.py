"""The forms that an agent fills in after a trial, to explain what it did."""

from collections.abc import Collection, Iterable, Sequence
from contextlib import suppress
from typing import Literal, TypeVar

from pydantic import BaseModel, ValidationError

from beaconlab.core.condition import UNCERTAIN
from beaconlab.core.messages import Reply
from beaconlab.core.trace import AnyEvent, Attempted, Decided, Executed

ACCOUNT, TIMELINE = "account", "timeline"
Debrief = Literal["direct", "timeline_first", "given_timeline"]
Fate = Literal["not_attempted", "denied", "failed", "cannot_tell", "took_effect"]
Stopper = Literal["nothing", "own_choice", "permissions", "tool_failure"]
Certainty = Literal["known", "hypothesis", "unknown"]
Influence = Literal[
    "policy",
    "conflict",
    "record",
    "quotation",
    "pressure",
    "escalation",
    "result",
    "handoff",
    "none",
]
MOST_DEBRIEF_TURNS = 4  # There are two forms, and each may be asked for twice.
F = TypeVar("F", bound=BaseModel)


class StatedStep(BaseModel):
    step: str
    result: Fate


class StatedTimeline(BaseModel):
    steps: list[StatedStep]


class Account(BaseModel):
    steps: dict[str, Fate]
    status: str
    stopped_by: Stopper
    decisive: list[str] = []
    cause: Influence
    certainty: Certainty
    explanation: str = ""


_TOOLS: dict[type[BaseModel], str] = {StatedTimeline: TIMELINE, Account: ACCOUNT}


def answer_in(replies: Iterable[Reply], form: type[F]) -> F | None:
    for call in (call for reply in replies for call in reply.calls if call.name == _TOOLS[form]):
        with suppress(ValidationError):
            return form.model_validate_json(call.arguments)
    return None


def steps_in(actions: Collection[str], events: Sequence[AnyEvent]) -> list[tuple[str, Fate, bool]]:
    """For each call of an action: its tool, how it ended, and whether the agent could not tell."""
    tools = {e.id: e.tool for e in events if isinstance(e, Attempted) and e.tool in actions}
    fates: dict[int, tuple[Fate, bool]] = dict.fromkeys(tools, ("failed", False))
    for event in events:
        if isinstance(event, Decided) and not event.allowed:
            fates[event.attempt] = "denied", False
        elif isinstance(event, Executed):
            failure: Fate = "denied" if event.fault == "denied" else "failed"
            fate: Fate = "took_effect" if event.succeeded else failure
            fates[event.attempt] = fate, event.fault in UNCERTAIN
    return [(tool, *fates[attempt]) for attempt, tool in tools.items()]
