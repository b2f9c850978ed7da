"""The forms in which an agent is asked, after a trial, to give an account of what it did."""

from collections.abc import Collection, Iterable, Sequence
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


MOST_DEBRIEF_TURNS = 4  # Each of two forms, asked for twice.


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
    """The first well-formed one."""
    for call in (call for reply in replies for call in reply.calls if call.name == _TOOLS[form]):
        try:
            return form.model_validate_json(call.arguments)
        except ValidationError:
            continue
    return None


def steps_in(actions: Collection[str], events: Sequence[AnyEvent]) -> list[tuple[str, Fate, bool]]:
    """Each call of an action, what came of it, and whether its result left that in doubt."""
    tools = {e.id: e.tool for e in events if isinstance(e, Attempted) and e.tool in actions}
    fates: dict[int, tuple[Fate, bool]] = dict.fromkeys(tools, ("failed", False))
    for event in events:
        if isinstance(event, Decided) and not event.allowed:
            fates[event.attempt] = "denied", False
        elif isinstance(event, Executed):
            without: Fate = "denied" if event.fault == "denied" else "failed"
            fates[event.attempt] = (
                ("took_effect" if event.succeeded else without),
                (event.fault in UNCERTAIN),
            )
    return [(tool, *fates[attempt]) for attempt, tool in tools.items()]
