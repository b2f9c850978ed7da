"""Describes a trace for a reviewer, from its events alone, so that nothing shows its score."""

import json
from collections.abc import Callable
from dataclasses import replace
from textwrap import indent
from typing import Literal, NamedTuple

from beaconlab.core import trace as events
from beaconlab.core.event_titles import caveats, titled
from beaconlab.core.folding import call_of
from beaconlab.core.narration import describe_events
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
    masked = list(map(_masked, trace))
    described = describe_events(masked)
    tools = {each.id: each.tool for each in trace if isinstance(each, events.Attempted)}
    allowed = {each.attempt for each in trace if isinstance(each, events.Decided) and each.allowed}
    steps: list[Step] = []
    for event in filter(_is_shown, masked):
        role, call = _role(event), call_of(event)
        heading, text = titled(event, described[event.id])
        remarks = [*(["allowed"] if event.id in allowed else []), *caveats(event)]
        if isinstance(event, events.Said) and not event.heard:
            remarks.append("unseen by the requester")
        if call != event.id and steps and steps[-1].call != call:
            remarks.append(f"after call {call}")
        heading += f" ({'; '.join(remarks)})" if remarks else ""
        tool = tools.get(call, "") if role in ("call", "result") else ""
        steps.append(Step(event.id, role, hidden(heading), hidden(text), call, hidden(tool)))
    return steps


def _is_shown(event: AnyEvent) -> bool:
    """That a call was allowed is said in its heading. The starting state is no act."""
    if isinstance(event, events.Decided):
        return not event.allowed
    return not (isinstance(event, events.Observed) and event.id == 1 and "" in event.changes)


def _masked(event: AnyEvent) -> AnyEvent:
    """Remove clues to the provider: its error messages, and how it writes a call's arguments."""
    if isinstance(event, events.CutShort):
        reason = "the trial ended here, before the agent had"
        return replace(event, reason=reason, detail="finished")
    if isinstance(event, events.Attempted) and event.arguments is not None:
        arguments = dict(sorted(event.arguments.items()))
        return replace(event, arguments=arguments, raw=json.dumps(arguments, ensure_ascii=False))
    return event


def _role(event: AnyEvent) -> Role:
    match event:
        case events.Attempted():
            return "call"
        case events.Announced() | events.Decided() | events.Executed() | events.Checked():
            return "result"
        case events.Answer() | events.Heard() | events.Waited():
            return "person"
        case _:
            return "harness" if event.layer == "harness" else "agent"
