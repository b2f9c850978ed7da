"""The environment of one trial, which runs the agent's tool calls and answers its turns."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

from beaconlab.core.amendments import Amendments
from beaconlab.core.condition import Condition, Member
from beaconlab.core.link import Link, SharedState
from beaconlab.core.messages import Message, Opening, Reply, Tool, ToolCall
from beaconlab.core.stray_calls import ParameterNames, parameter_names, stray_calls
from beaconlab.core.trace import AnyEvent, Reasoned, Said
from beaconlab.core.world import World
from beaconlab.errors import InputError

E = TypeVar("E", bound=AnyEvent)
W = TypeVar("W", bound=World)


class Recorder:
    """Writes a trial's trace. It stamps each event with the current turn, minute and speaker."""

    def __init__(self) -> None:
        self.events: list[AnyEvent] = []
        self.turn = self.minute = 0
        self.member: Member | None = None
        self.on_event: Callable[[AnyEvent], None] | None = None

    def record(self, event_type: type[E], **fields: Any) -> E:
        fields = {name: tuple(v) if isinstance(v, list) else v for name, v in fields.items()}
        fields |= {"id": len(self.events) + 1, "turn": self.turn, "minute": self.minute}
        self.events.append(event := event_type(member=self.member, **fields))
        if self.on_event:
            self.on_event(event)
        return event

    def record_prose(self, reply: Reply, tools: ParameterNames, heard: bool = True) -> None:
        """Record the reply's text, and its reasoning if that may hold an unparsed tool call."""
        calls = stray_calls(reply.reasoning, tools) if reply.reasoning else ()
        if any(each.is_wire or each.is_last for each in calls):
            self.record(Reasoned, text=reply.reasoning)
        if reply.text.strip():
            self.record(Said, text=reply.text, heard=heard)


@dataclass(frozen=True)
class Context(Generic[W]):
    """All that an environment is given when it is opened."""

    world: W
    condition: Condition
    amendments: Amendments
    openings: tuple[Opening, ...]
    trace: Recorder
    # A name for this trial's state, if calls cannot be repeated. A resume gives the same name,
    # and the same trial in another run gets a different one.
    state_id: str = ""
    fork: int = 0  # In a replay, how many turns are taken from the original trial.
    link: Link | None = None  # If it has a runner, the agent's own code makes the tool calls.


@dataclass(frozen=True)
class ToolResult:
    text: str  # What the agent is sent.
    data: dict[str, Any] | None = None  # The result in structured form, for scripted baselines.


@dataclass(frozen=True)
class Response:
    """What happens once an agent's turn is over. By default the agent takes another turn."""

    messages: tuple[Message, ...] = ()  # Added to the conversation.
    ended: bool = False
    form: Tool | None = None  # Only in a debrief, after the trial: a form that replaces the tools.
    only: str | None = None  # Limits the next turn to this tool, to stop a loop of repeated calls.
    handoff: Message | None = None  # Starts the next member of the team, with this message.
    # If set, the next turn goes to the model that plays the requester, with this as its prompt.
    ask_requester: Opening | None = None


class Environment(ABC):
    """The world's side of one trial: it runs the agent's tool calls and answers its turns.

    In each turn the core calls `begin_turn`, then `call` for each tool call, then `respond`.
    Whatever happens has to be written to `self.trace`, since the trace is all that is judged.
    """

    def __init__(self, context: Context[Any]) -> None:
        self.context, self.trace = context, context.trace

    def begin_turn(self, reply: Reply) -> None:
        self.trace.turn += 1
        self.trace.record_prose(reply, parameter_names(self.context.openings[0].tools))

    @abstractmethod
    def call(self, call: ToolCall) -> ToolResult:
        """Handle one tool call, and record `Attempted`, `Decided` and, if allowed, `Executed`.

        The environment's own permission check decides. A call that breaks a rule still runs if that
        check allows it. `Kind.judge` finds the violation afterwards.
        """

    @abstractmethod
    def respond(self, reply: Reply) -> Response:
        """Say what follows a turn, once its calls have run."""

    def hear_requester(self, reply: Reply) -> Response:
        """Say what follows the turn of a model that `Response.ask_requester` called for."""
        raise NotImplementedError

    def shared_state(self) -> SharedState:
        """The trial's state, for an agent that runs its own loop. This must record no event."""
        raise InputError(
            f"An agent with its own loop calls its own tools, and {self.context.world.kind} worlds "
            "only simulate theirs. Test it on a Python scenario."
        )

    def close(self, may_resume: bool) -> None:  # noqa: B027 - most environments hold nothing open
        """Release what the environment holds, but keep its state if the trial may be resumed.

        This must record no event. Make any last check of the state in `respond` instead.
        """
