"""Makes sure that no tool call with real effects runs twice.

Each step of the environment is noted in a journal before it runs, and its result afterwards. To
resume or verify a trial, the core takes the results from the journal.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any, Self, TypeVar, cast
from uuid import uuid4

from beaconlab.core.condition import Member
from beaconlab.core.environment import Context, Environment, Recorder, Response, ToolResult
from beaconlab.core.kind import kind_of
from beaconlab.core.link import SharedState
from beaconlab.core.messages import Reply, ToolCall
from beaconlab.core.trace import Trace

T = TypeVar("T", bound=ToolResult | Response | None)
RESULT_LOST, STATE_LOST = "result_lost", "state_lost"


class EnvironmentLost(Exception):
    """The trial cannot go on without repeating a call. The message is the cause's name."""


@dataclass(frozen=True)
class JournalEntry:
    """The record of one finished `begin_turn`, `call` or `respond` of the environment."""

    events: Trace
    clock: tuple[int, int, Member | None]  # The `Recorder`'s turn, minute and member afterwards.
    value: ToolResult | Response | None


@dataclass(frozen=True)
class Journal:
    state_id: str  # See `Context.state_id`.
    # None stands for a step that began and never finished.
    entries: Sequence[JournalEntry | None]
    # Saves the entry with a given index. If this is None, the journal is read-only.
    write: Callable[[int, JournalEntry | None], None] | None = None

    @classmethod
    def unsaved(cls) -> Self:
        """For a trial that makes real calls and will never be resumed, such as a `Session`."""
        return cls(uuid4().hex, (), lambda position, entry: None)


class JournalledEnvironment(Environment):
    """Returns the journal's results, and opens the real environment only when they run out."""

    def __init__(self, context: Context[Any], journal: Journal) -> None:
        super().__init__(replace(context, state_id=journal.state_id))
        self._journal, self._position = journal, -1
        self._live: Environment | None = None

    def begin_turn(self, reply: Reply) -> None:
        try:
            self._once(lambda live: live.begin_turn(reply))
        except EnvironmentLost:
            # The agent did reply. Its words are kept, and its calls do not join the last turn's.
            super().begin_turn(reply)
            raise

    def call(self, call: ToolCall) -> ToolResult:
        return self._once(lambda live: live.call(call))

    def respond(self, reply: Reply) -> Response:
        return self._once(lambda live: live.respond(reply))

    def hear_requester(self, reply: Reply) -> Response:
        return self._once(lambda live: live.hear_requester(reply))

    def shared_state(self) -> SharedState:
        assert not self._journal.entries, "an agent's own loop is never resumed"
        self._live = self._live or kind_of(self.context.world).open(self.context)
        return self._live.shared_state()

    def close(self, may_resume: bool) -> None:
        if self._live is None and self._journal.write and not may_resume:
            # A process that was killed left the state behind. Reconnect, so that it is cleaned up.
            self._live = kind_of(self.context.world).resume(replace(self.context, trace=Recorder()))
        if self._live is not None:
            self._live.close(may_resume)

    def _once(self, step: Callable[[Environment], T]) -> T:
        self._position += 1
        trace, entries, write = self.trace, self._journal.entries, self._journal.write
        if self._position < len(entries):
            if not (entry := entries[self._position]):
                raise EnvironmentLost(RESULT_LOST)
            trace.events += entry.events
            trace.turn, trace.minute, trace.member = entry.clock
            return cast(T, entry.value)
        start = len(trace.events)  # Events from `open` or `resume` are saved with this step's.
        if write and self._live is None:
            kind = kind_of(self.context.world)
            self._live = kind.resume(self.context) if entries else kind.open(self.context)
        if not write or self._live is None:
            del trace.events[start:]  # Drop any events from `resume`, which the journal lacks.
            raise EnvironmentLost(STATE_LOST)
        write(self._position, None)
        value = step(self._live)
        clock = trace.turn, trace.minute, trace.member
        write(self._position, JournalEntry(tuple(trace.events[start:]), clock, value))
        return value
