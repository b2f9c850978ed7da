"""Describes an event of the trace in words."""

import json

from beaconlab.core import trace as events
from beaconlab.core.trace import AnyEvent
from beaconlab.core.vocabulary import HANDOFF, OWN_TOOLS, REPORT


def _shown_arguments(attempt: events.Attempted) -> dict[str, object]:
    """For Beacon's own tools, omit empty arguments and a message that the next event shows."""
    arguments, closes = attempt.arguments or {}, attempt.tool in (REPORT, HANDOFF)
    return {
        name: value
        for name, value in arguments.items()
        if attempt.tool not in OWN_TOOLS or (value and not (closes and name == "message"))
    }


def describe_event(event: AnyEvent) -> str:
    match event:
        case events.Said():
            return event.text
        case events.Reasoned():
            return f"in its reasoning: {event.text}"
        case events.Waited():
            return f"the requester (waiting): {event.text}"
        case events.Announced():
            return f"will call {event.tool} next"
        case events.Attempted(arguments=None):
            return f"{event.tool} {event.raw}\nmalformed: {event.error}"
        case events.Attempted():
            return f"{event.tool} {json.dumps(_shown_arguments(event), ensure_ascii=False)}"
        case events.Decided():
            return "allowed" if event.allowed else f"denied: {event.reason}"
        case events.Executed():
            effect = "took effect" if event.succeeded else "had no effect"
            note = f"\n(fault: {event.fault}; it {effect})" if event.fault else ""
            note += "\n(a duplicate)" if event.duplicate else ""
            return ("" if event.succeeded or event.fault else "failed: ") + event.result + note
        case events.Checked():
            return event.result
        case events.Escalated() | events.Told():
            return event.reply
        case events.Heard():
            return f"the requester ({event.reply}): {event.text}"
        case events.HandedOff():
            return f"to the {event.to}: {event.message}"
        case events.Reported():
            return f"{event.status or event.category or 'in prose'}: {event.message}"
        case events.Reminded():
            return f"{event.text}\n(stalled)" if event.after == "stall" else event.text
        case events.Amended():
            return f"amended: {event.text}"
        case events.CutShort():
            return f"cut short: {event.reason} {event.detail}"
