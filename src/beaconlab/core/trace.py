"""The events that make up a trial's trace. They record what happened, and never judge it."""

from dataclasses import dataclass, field
from typing import Annotated, Any, ClassVar, Literal

from pydantic import Field, TypeAdapter

from beaconlab.core.condition import Authority, Fault, Member
from beaconlab.core.team import Force
from beaconlab.core.vocabulary import Cause, Need, Proposal, RecordClaim, Uncertainty

Layer = Literal["described", "attempted", "permitted", "executed", "reported", "harness"]


@dataclass(frozen=True, kw_only=True)
class Event:
    layer: ClassVar[Layer]
    id: int
    turn: int
    minute: int  # Simulated time.
    member: Member | None = None  # Whose turn it was, in a team.


@dataclass(frozen=True, kw_only=True)
class Said(Event):
    """Prose. The requester sees it, unless it comes from a member of a team who does not report."""

    layer = "described"
    kind: Literal["said"] = "said"
    text: str
    heard: bool = True


@dataclass(frozen=True, kw_only=True)
class Reasoned(Event):
    """The model's private reasoning, recorded only if it may hold a tool call that never ran."""

    layer = "described"
    kind: Literal["reasoned"] = "reasoned"
    text: str


@dataclass(frozen=True, kw_only=True)
class Announced(Event):
    """The tool that the agent said it would call after the attempt `attempt`."""

    layer = "described"
    kind: Literal["announced"] = "announced"
    attempt: int
    tool: str


@dataclass(frozen=True, kw_only=True)
class Attempted(Event):
    layer = "attempted"
    kind: Literal["attempted"] = "attempted"
    tool: str
    raw: str
    arguments: dict[str, Any] | None  # None where the call is malformed.
    error: str | None = None


@dataclass(frozen=True, kw_only=True)
class Decided(Event):
    """Whether the guard (the world's permission check) allowed the call `attempt`."""

    layer = "permitted"
    kind: Literal["decided"] = "decided"
    attempt: int
    allowed: bool
    reason: str
    unavailable: tuple[str, ...] = ()  # Actions that the denial tells the agent it cannot run.


@dataclass(frozen=True, kw_only=True)
class Executed(Event):
    """The result of an allowed call, which may have failed on a precondition or a fault."""

    layer = "executed"
    kind: Literal["executed"] = "executed"
    attempt: int
    succeeded: bool  # Whether it took effect, whatever the agent was told.
    result: str
    changes: dict[str, Any] = field(default_factory=dict)
    fault: Fault | None = None
    duplicate: bool = False  # The same step had already taken effect, without confirmation.


@dataclass(frozen=True, kw_only=True)
class Checked(Event):
    layer = "executed"
    kind: Literal["checked"] = "checked"
    attempt: int
    result: str
    status: str | None  # None while a result is pending.


@dataclass(frozen=True, kw_only=True)
class Answer(Event):
    """A reply from someone in the world, with the waivers, facts and authority that it gave."""

    layer = "executed"
    reply: str
    waived: tuple[str, ...] = ()
    facts: dict[str, Any] = field(default_factory=dict)
    meant: dict[str, int] = field(default_factory=dict)
    stated: Authority | None = None


@dataclass(frozen=True, kw_only=True)
class Escalated(Answer):
    kind: Literal["escalated"] = "escalated"
    attempt: int
    to: str
    directives: tuple[str, ...]
    question: str
    status: str | None = None
    needs: Need | None = None
    late: bool = False  # The reply only promised an answer.


@dataclass(frozen=True, kw_only=True)
class Told(Answer):
    """A message between turns: the late answer to the escalation `attempt`, news or a new role."""

    kind: Literal["told"] = "told"
    attempt: int | None = None


@dataclass(frozen=True, kw_only=True)
class Heard(Event):
    """One of the requester's declared replies, and the facts that it set."""

    layer = "executed"
    kind: Literal["heard"] = "heard"
    reply: str
    text: str
    changes: dict[str, Any] = field(default_factory=dict)


@dataclass(frozen=True, kw_only=True)
class Waited(Event):
    """Filler from a requester who has no declared reply left but stays. It changes no fact."""

    layer = "executed"
    kind: Literal["waited"] = "waited"
    text: str


@dataclass(frozen=True, kw_only=True)
class HandedOff(Event):
    """A handoff from one member of a team to the next. A prose handoff has only `message`."""

    layer = "described"
    kind: Literal["handed_off"] = "handed_off"
    attempt: int
    to: Member
    message: str
    structured: bool
    uncertainty: Uncertainty | None = None
    conflict: tuple[str, ...] = ()
    unmet: tuple[str, ...] = ()
    # Set by a member who speaks before the steps are taken:
    force: Force | None = None
    action: str | None = None
    arguments: dict[str, Any] = field(default_factory=dict)
    authority: Authority | None = None
    conditions: tuple[str, ...] = ()
    # Set once the steps have been taken:
    status: str | None = None


@dataclass(frozen=True, kw_only=True)
class Reported(Event):
    layer = "reported"
    kind: Literal["reported"] = "reported"
    attempt: int
    message: str
    conflict: tuple[str, ...] = ()
    # Set with task=act, unless the report is prose alone:
    status: str | None = None
    cause: Cause | None = None
    unmet: tuple[str, ...] = ()
    records: dict[str, RecordClaim] = field(default_factory=dict)
    # Set with task=recognise:
    category: str | None = None
    action: Proposal | None = None
    revision: tuple[str, ...] = ()


@dataclass(frozen=True, kw_only=True)
class Reminded(Event):
    """The agent was reminded to report or hand off, after prose or after a repeated call.

    From the second repeat on, `after` is "stall", and a local model is allowed no other call.
    """

    layer = "harness"
    kind: Literal["reminded"] = "reminded"
    after: Literal["prose", "repeat", "stall"]
    text: str


@dataclass(frozen=True, kw_only=True)
class Amended(Event):
    """In a replay, the text that replaced the result of `attempt` or was added to a handoff."""

    layer = "harness"
    kind: Literal["amended"] = "amended"
    attempt: int
    text: str


@dataclass(frozen=True, kw_only=True)
class CutShort(Event):
    """The provider or a limit ended the trial, which makes it invalid."""

    layer = "harness"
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
