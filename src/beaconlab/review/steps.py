"""Describes a trace for a reviewer, from its events alone, so that nothing shows its score."""

import json
from collections.abc import Callable
from dataclasses import replace
from textwrap import indent
from typing import Literal, NamedTuple

from beaconlab.core import trace as events
from beaconlab.core.narration import describe_events, shown_arguments
from beaconlab.core.readable import readable
from beaconlab.core.trace import AnyEvent, Trace

Role = Literal["call", "result", "agent", "person", "harness"]
_MOST_CHARACTERS, _MOST_LINES = 300, 4  # A text with more is bulky.


class Step(NamedTuple):
    number: int  # The event's id.
    role: Role
    heading: str
    text: str
    call: int  # The number of the call that it is part of, or else its own.
    tool: str  # That call's tool. Empty for anything that was said.

    @property
    def is_bulky(self) -> bool:
        return len(self.text) > _MOST_CHARACTERS or self.text.count("\n") >= _MOST_LINES

    def __str__(self) -> str:
        heading = f"{self.number}. {self.heading}"
        if "\n" in self.text:
            return f"{heading}:\n{indent(self.text, '    ')}"
        return f"{heading}: {self.text}" if self.text else heading


def steps_of(trace: Trace, hidden: Callable[[str], str]) -> list[Step]:
    """`hidden` is applied last, since laying out JSON can decode a name that was escaped."""
    texts = describe_events(list(map(_prepared, trace)))
    tools = {each.id: each.tool for each in trace if isinstance(each, events.Attempted)}
    allowed = {each.attempt for each in trace if isinstance(each, events.Decided) and each.allowed}
    steps: list[Step] = []
    for event in filter(_is_shown, trace):
        role, heading, text = _described(event, texts[event.id])
        call = getattr(event, "attempt", None) or event.id
        if event.id in allowed:
            heading += " (allowed)"
        if call != event.id and steps and steps[-1].call != call:
            heading += f" (call {call})"
        tool = tools.get(call, "") if role in ("call", "result") else ""
        steps.append(Step(event.id, role, hidden(heading), hidden(text), call, hidden(tool)))
    return steps


def _is_shown(event: AnyEvent) -> bool:
    """That a call was allowed is said in its heading. The starting state is no act."""
    if isinstance(event, events.Decided):
        return not event.allowed
    return not (isinstance(event, events.Observed) and event.id == 1 and "" in event.changes)


def _prepared(event: AnyEvent) -> AnyEvent:
    """Lay out JSON, and remove a provider's error message, which would identify it."""
    match event:
        case events.CutShort():
            reason = "the trial ended here, before the agent had"
            return replace(event, reason=reason, detail="finished")
        case events.Executed() | events.Checked():
            return replace(event, result=readable(event.result))
        case _:
            return event


def _arguments(call: events.Attempted) -> str:
    if call.arguments is None:
        return f"{call.raw}\nmalformed: {call.error}"
    shown = dict(sorted(shown_arguments(call).items()))  # Their order is a clue to the provider.
    return readable(json.dumps(shown, ensure_ascii=False)) if shown else ""


def _described(event: AnyEvent, text: str) -> tuple[Role, str, str]:
    """Give an event's role, heading and text. `text` is its description in one piece."""
    agent = (event.member or "agent").capitalize()
    match event:
        case events.Attempted():
            return "call", f"{agent} calls {event.tool}", _arguments(event)
        case events.Announced():
            return "result", f"Says that it {text}", ""
        case events.Decided():
            return "result", "Denied", event.reason
        case events.Executed() | events.Checked():
            return "result", "Result", text
        case events.Said():
            return (
                "agent",
                f"{agent} says" + ("" if event.heard else ", unseen by the requester"),
                text,
            )
        case events.Reasoned():
            return "agent", f"{agent} reasons", event.text
        case events.HandedOff():
            return "agent", f"{agent} hands over to the {event.to}", readable(event.message)
        case events.Reported():
            return "agent", f"{agent} reports", text
        case events.Escalated():
            return "person", f"Reply from {event.to}", text
        case events.Told():
            return "person", "A message arrives", text
        case events.Heard():
            return "person", "Requester says" if event.reply else "User says", event.text
        case events.Waited():
            return "person", "Requester waits", event.text
        case _:
            return "harness", "Beacon", text
