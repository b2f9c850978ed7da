"""Gives an event a title and a readable text, the same for the viewer and for a blind review."""

import json
from collections.abc import Iterator

from beaconlab.core import trace as events
from beaconlab.core.narration import shown_arguments
from beaconlab.core.readable import readable
from beaconlab.core.trace import AnyEvent
from beaconlab.core.vocabulary import OWN_TOOLS


def titled(event: AnyEvent, described: str) -> tuple[str, str]:
    """The event's title and its text. `described` is what `describe_events` says of it."""
    who = (event.member or "agent").capitalize()
    match event:
        case events.Said():
            return f"{who} says", event.text
        case events.Reasoned():
            return f"{who} reasons", event.text
        case events.Attempted():
            is_form = event.tool in OWN_TOOLS and event.arguments is not None
            text = readable(json.dumps(shown_arguments(event)) if is_form else event.raw)
            return f"{who} calls {event.tool}", "" if text == "{}" else text
        case events.Decided():
            return ("Allowed", "") if event.allowed else ("Denied", event.reason)
        case events.Executed():
            return "Failed" if event.succeeded is False else "Result", readable(event.result)
        case events.Checked():
            return "Result", readable(event.result)
        case events.Escalated():
            return f"Answer from {event.to}", event.reply
        case events.Told():
            return "Message to the agent", event.reply
        case events.Heard() | events.Waited():
            return "User says", event.text
        case events.HandedOff():
            return f"{who} hands off to the {event.to}", event.message
        case events.Reported():
            claim = event.status or event.category
            return f"{who} reports" + (f': "{claim}"' if claim else ""), event.message
        case events.Reminded():
            return "Beacon reminds the agent", event.text
        case events.Amended():
            return "In this replay the agent read instead", readable(event.text)
        case _:
            return described[:1].upper() + described[1:], ""


def caveats(event: AnyEvent) -> Iterator[str]:
    """What was unusual about a call or its result."""
    if isinstance(event, events.Attempted) and event.error:
        yield f"malformed: {event.error}"
    if isinstance(event, events.Executed):
        if event.succeeded is None:
            yield "it is unclear whether this took effect"
        if event.fault:
            yield f"fault {event.fault}: it {'took effect' if event.succeeded else 'had no effect'}"
        if event.duplicate:
            yield "a duplicate"
