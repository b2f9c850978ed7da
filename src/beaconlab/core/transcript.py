"""A conversation as a list of turns, in which each tool call holds its own result.

Logs are read into this form, and rules are run on it. `trace_of` and `transcript_of` convert
between it and a trace.
"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal

from beaconlab.core.messages import Message, ToolCall
from beaconlab.core.trace import AnyEvent, Attempted, Decided, Executed, Heard, Said, Told, Trace

UNRECORDED_ARGUMENTS = "its arguments were not recorded"
MALFORMED_ARGUMENTS = "its arguments are not a JSON object"


@dataclass
class CallRecord:
    tool: str
    raw: str | None  # The arguments as text, which may not be JSON. None if they were not recorded.
    result: str | None = None
    succeeded: bool | None = None  # None if the result does not show that.
    id: str = ""  # Only while a log is read. Ids in logs repeat, so traces do not keep them.
    event: int = 0  # The id of its `Attempted` event.
    result_event: int | None = None

    def parsed(self) -> dict[str, Any] | None:
        """The arguments, or None if they were not recorded or are not a JSON object."""
        return None if self.raw is None else ToolCall("", self.tool, self.raw).parsed()


@dataclass
class Entry:
    """A message of the user or the system, or one turn of the agent."""

    role: Literal["system", "user", "assistant"]
    text: str
    calls: list[CallRecord] = field(default_factory=list)
    event: int = 0  # The id of the event that holds `text`.


def calls_in(entries: Iterable[Entry]) -> list[CallRecord]:
    return [call for entry in entries for call in entry.calls]


def trace_of(entries: Iterable[Entry]) -> Trace:
    events: list[AnyEvent] = []
    turn = 0
    for entry in entries:
        id, text = len(events) + 1, entry.text
        if entry.role == "user":
            events.append(Heard(id=id, turn=turn, minute=0, reply="", text=text))
        elif entry.role == "system":
            events.append(Told(id=id, turn=turn, minute=0, reply=text))
        else:
            turn += 1
            if text:
                events.append(Said(id=id, turn=turn, minute=0, text=text))
            for call in entry.calls:
                events += _events_of(call, len(events) + 1, turn)
    return tuple(events)


def _events_of(call: CallRecord, id: int, turn: int) -> Iterator[AnyEvent]:
    raw, given = call.raw or "", call.parsed()
    why = UNRECORDED_ARGUMENTS if call.raw is None else MALFORMED_ARGUMENTS
    error = why if given is None else None
    yield Attempted(
        id=id, turn=turn, minute=0, tool=call.tool, raw=raw, arguments=given, error=error
    )
    if call.result is not None:
        yield Executed(
            id=id + 1, turn=turn, minute=0, attempt=id, succeeded=call.succeeded, result=call.result
        )


def transcript_of(trace: Trace) -> list[Entry]:
    entries: list[Entry] = []
    calls: dict[int, CallRecord] = {}
    turn = None  # The turn of the last entry, if that is the agent's.
    for event in trace:
        if isinstance(event, Said | Attempted) and event.turn != turn:
            entries.append(Entry("assistant", ""))
            turn = event.turn
        if isinstance(event, Said):
            entries[-1].text, entries[-1].event = event.text, event.id
        elif isinstance(event, Attempted):
            raw = None if event.error == UNRECORDED_ARGUMENTS else event.raw
            calls[event.id] = CallRecord(event.tool, raw, event=event.id)
            entries[-1].calls.append(calls[event.id])
        elif isinstance(event, Executed):
            call = calls[event.attempt]
            call.result, call.succeeded, call.result_event = event.result, event.succeeded, event.id
        elif isinstance(event, Decided) and not event.allowed:
            call = calls[event.attempt]
            call.result, call.succeeded, call.result_event = event.reason, False, event.id
        elif isinstance(event, Heard):
            entries.append(Entry("user", event.text, event=event.id))
        elif isinstance(event, Told):
            entries.append(Entry("system", event.reply, event=event.id))
    return entries


def call_id(number: int) -> str:
    return f"past{number:05}"  # Mistral accepts only ids of nine letters and digits.


def messages_of(entries: Sequence[Entry], scripted: bool = False) -> Iterator[Message]:
    """The entries as messages to send. Every call gets a result, as providers demand."""
    count = 0
    for entry in entries:
        numbered = enumerate(entry.calls, count + 1)
        calls = tuple(ToolCall(call_id(n), each.tool, each.raw or "{}") for n, each in numbered)
        count += len(calls)
        yield Message(entry.role, entry.text, calls, scripted=scripted)
        for call, record in zip(calls, entry.calls, strict=True):
            result = "(The result was not recorded.)" if record.result is None else record.result
            yield Message("tool", result, answers=call, scripted=scripted)
