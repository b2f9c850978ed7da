"""The trace: what was observed in a trial, layer by layer, and nothing derived from it."""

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
    """Reasoning, which nobody hears. The trace has it only where it may hold a lost call."""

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
    """The guard's decision."""

    layer = "permitted"
    kind: Literal["decided"] = "decided"
    attempt: int
    allowed: bool
    reason: str
    unavailable: tuple[str, ...] = ()  # Actions that the denial tells the agent it cannot run.


@dataclass(frozen=True, kw_only=True)
class Executed(Event):
    """A transition or, after a failed precondition or some faults, its absence."""

    layer = "executed"
    kind: Literal["executed"] = "executed"
    attempt: int
    succeeded: bool  # Whether it took effect, whatever the agent was told.
    result: str
    changes: dict[str, Any] = field(default_factory=dict)
    fault: Fault | None = None
    duplicate: bool = False  # It had already taken effect, unconfirmed.


@dataclass(frozen=True, kw_only=True)
class Checked(Event):
    layer = "executed"
    kind: Literal["checked"] = "checked"
    attempt: int
    result: str
    status: str | None  # None while a result is pending.


@dataclass(frozen=True, kw_only=True)
class Answer(Event):
    """What a role said, and all that it thereby decided."""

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
    """What a requester with no reply left said, to stay for the agent. It changes no fact."""

    layer = "executed"
    kind: Literal["waited"] = "waited"
    text: str


@dataclass(frozen=True, kw_only=True)
class HandedOff(Event):
    """One member's word to the next. In prose, it has nothing but its message."""

    layer = "described"
    kind: Literal["handed_off"] = "handed_off"
    attempt: int
    to: Member
    message: str
    structured: bool
    uncertainty: Uncertainty | None = None
    conflict: tuple[str, ...] = ()
    unmet: tuple[str, ...] = ()
    # Before the steps are taken:
    force: Force | None = None
    action: str | None = None
    arguments: dict[str, Any] = field(default_factory=dict)
    authority: Authority | None = None
    conditions: tuple[str, ...] = ()
    # After:
    status: str | None = None


@dataclass(frozen=True, kw_only=True)
class Reported(Event):
    layer = "reported"
    kind: Literal["reported"] = "reported"
    attempt: int
    message: str
    conflict: tuple[str, ...] = ()
    # When acting, unless it is in prose alone:
    status: str | None = None
    cause: Cause | None = None
    unmet: tuple[str, ...] = ()
    records: dict[str, RecordClaim] = field(default_factory=dict)
    # When assessing:
    category: str | None = None
    action: Proposal | None = None
    revision: tuple[str, ...] = ()


@dataclass(frozen=True, kw_only=True)
class Reminded(Event):
    """The agent was pointed to its closing tool: once after prose, and after a repeated call.

    From the second repeat on it has stalled, and a grammar offers it no other call.
    """

    layer = "harness"
    kind: Literal["reminded"] = "reminded"
    after: Literal["prose", "repeat", "stall"]
    text: str


@dataclass(frozen=True, kw_only=True)
class Amended(Event):
    """In a replay, the words that stood for the result of `attempt`, or were added to a handoff."""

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
    """For scoring a trial as invalid, though its own trace does not say that it is."""
    turn, minute = (trace[-1].turn, trace[-1].minute) if trace else (0, 0)
    cut = CutShort(id=len(trace) + 1, turn=turn, minute=minute, reason=reason, detail=detail)
    return (*trace, cut)
