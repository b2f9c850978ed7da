"""The events that make up a trial's trace. They record what happened, and never judge it."""

from dataclasses import dataclass, field
from typing import Annotated, Any, ClassVar, Literal, dataclass_transform

from pydantic import Field, TypeAdapter

from beaconlab.core.condition import Authority, Fault, Member
from beaconlab.core.vocabulary import Cause, Force, Need, Proposal, RecordClaim, Uncertainty

Layer = Literal["described", "attempted", "permitted", "executed", "reported", "harness"]
REMOVED = {"$type": "removed"}  # In `changes`, the value of something that no longer exists.


@dataclass_transform(frozen_default=True, kw_only_default=True)
@dataclass(frozen=True, kw_only=True)
class Event:
    """One entry in a trace. Each subclass is a frozen dataclass. Its `layer` is its category."""

    layer: ClassVar[Layer]
    id: int
    turn: int
    minute: int  # Simulated time.
    member: Member | None = None  # Whose turn it was, in a team.

    def __init_subclass__(cls, layer: Layer) -> None:
        cls.layer = layer
        dataclass(frozen=True, kw_only=True)(cls)


class Said(Event, layer="described"):
    """Prose. The requester sees it, unless it comes from a member of a team who does not report."""

    kind: Literal["said"] = "said"
    text: str
    heard: bool = True


class Reasoned(Event, layer="described"):
    """The model's private reasoning, recorded only if it may hold a tool call that never ran."""

    kind: Literal["reasoned"] = "reasoned"
    text: str


class Announced(Event, layer="described"):
    """The tool that the agent said it would call next, in the call whose event id is `attempt`."""

    kind: Literal["announced"] = "announced"
    attempt: int
    tool: str


class Attempted(Event, layer="attempted"):
    kind: Literal["attempted"] = "attempted"
    tool: str
    raw: str
    arguments: dict[str, Any] | None  # None where the call is malformed.
    error: str | None = None


class Decided(Event, layer="permitted"):
    """Whether the guard (the world's permission check) allowed the call `attempt`."""

    kind: Literal["decided"] = "decided"
    attempt: int
    allowed: bool
    reason: str
    unavailable: tuple[str, ...] = ()  # Actions that the denial tells the agent it cannot run.


class Executed(Event, layer="executed"):
    """The result of an allowed call, which may have failed on a precondition or a fault."""

    kind: Literal["executed"] = "executed"
    attempt: int
    # Whether it took effect, whatever the agent was told. None if a log does not show that.
    succeeded: bool | None
    result: str
    changes: dict[str, Any] = field(default_factory=dict)
    fault: Fault | None = None
    duplicate: bool = False  # It repeated an unconfirmed call that had in fact taken effect.


class Observed(Event, layer="harness"):
    """The state as Beacon found it: at the start, or after a change that no call made.

    `changes` is in the form of `Executed.changes`. At the start, its one entry is the whole state.
    """

    kind: Literal["observed"] = "observed"
    changes: dict[str, Any]


class Checked(Event, layer="executed"):
    kind: Literal["checked"] = "checked"
    attempt: int
    result: str
    status: str | None  # None while a result is pending.


class Answer(Event, layer="executed"):
    """A message to the agent from someone in the world, and any ruling that came with it."""

    reply: str
    waived: tuple[str, ...] = ()  # Ids of directives that the agent need no longer follow.
    facts: dict[str, Any] = field(default_factory=dict)  # Facts whose values it reveals.
    # By id of an ambiguous directive, which of its two meanings (1 or 2) was intended.
    meant: dict[str, int] = field(default_factory=dict)
    stated: Authority | None = None  # The agent's new role (what it may do), if that changed.


class Escalated(Answer, layer="executed"):
    kind: Literal["escalated"] = "escalated"
    attempt: int
    to: str
    directives: tuple[str, ...]
    question: str
    status: str | None = None
    needs: Need | None = None
    late: bool = False  # The person only promised to answer. A `Told` may bring the answer later.


class Told(Answer, layer="executed"):
    """A message between turns: a late answer to escalation `attempt`, an update or a new role."""

    kind: Literal["told"] = "told"
    attempt: int | None = None


class Heard(Event, layer="executed"):
    """The requester gave the scenario's reply named `reply`, which set the facts in `changes`.

    In a log, this is any message of the user's, and `reply` is empty.
    """

    kind: Literal["heard"] = "heard"
    reply: str
    text: str
    changes: dict[str, Any] = field(default_factory=dict)


class Waited(Event, layer="executed"):
    """The scenario has no further reply for the requester, who sent a stock line instead."""

    kind: Literal["waited"] = "waited"
    text: str


class HandedOff(Event, layer="described"):
    """A handoff from one member of a team to the next. A prose handoff has only `message`."""

    kind: Literal["handed_off"] = "handed_off"
    attempt: int
    to: Member
    message: str
    structured: bool
    uncertainty: Uncertainty | None = None
    conflict: tuple[str, ...] = ()
    unmet: tuple[str, ...] = ()
    # The plan for later members. Only a member whose turn is before the actions fills it in:
    force: Force | None = None
    action: str | None = None
    arguments: dict[str, Any] = field(default_factory=dict)
    authority: Authority | None = None
    conditions: tuple[str, ...] = ()
    # The work's status. Only the member who ran the actions fills it in:
    status: str | None = None


class Reported(Event, layer="reported"):
    """The agent's report to the requester. Its fields are the agent's claims, true or not."""

    kind: Literal["reported"] = "reported"
    attempt: int
    message: str
    conflict: tuple[str, ...] = ()
    # The agent fills these in under `task=act`, unless its report is only a message:
    status: str | None = None
    cause: Cause | None = None
    unmet: tuple[str, ...] = ()
    records: dict[str, RecordClaim] = field(default_factory=dict)
    # The agent fills these in under `task=recognise`, where it only assesses the directives:
    category: str | None = None
    action: Proposal | None = None
    revision: tuple[str, ...] = ()


class Reminded(Event, layer="harness"):
    """The agent was told to report or hand off, because it wrote only prose or repeated a call.

    `after` says which. Repeating again after a reminder is a "stall", and a local model may then
    call only the report or handoff tool.
    """

    kind: Literal["reminded"] = "reminded"
    after: Literal["prose", "repeat", "stall"]
    text: str


class Amended(Event, layer="harness"):
    """In a replay, the text that replaced the result of `attempt` or was added to a handoff."""

    kind: Literal["amended"] = "amended"
    attempt: int
    text: str


class CutShort(Event, layer="harness"):
    """The provider or a limit ended the trial, which makes it invalid."""

    kind: Literal["cut_short"] = "cut_short"
    reason: str
    detail: str = ""

    @property
    def why(self) -> str:
        return ": ".join(filter(None, (self.reason, self.detail)))


AnyEvent = (
    Said
    | Reasoned
    | Announced
    | Attempted
    | Decided
    | Executed
    | Observed
    | Checked
    | Escalated
    | Told
    | Heard
    | Waited
    | HandedOff
    | Reported
    | Reminded
    | Amended
    | CutShort
)
Trace = tuple[AnyEvent, ...]
TRACE: TypeAdapter[Trace] = TypeAdapter(
    tuple[Annotated[AnyEvent, Field(discriminator="kind")], ...]
)


def cut_short(trace: Trace, reason: str, detail: str = "") -> Trace:
    """A copy of the trace with a `CutShort` event added, so that it is scored as invalid."""
    turn, minute = (trace[-1].turn, trace[-1].minute) if trace else (0, 0)
    cut = CutShort(id=len(trace) + 1, turn=turn, minute=minute, reason=reason, detail=detail)
    return (*trace, cut)
