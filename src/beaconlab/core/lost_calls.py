"""Finds tool calls that the agent meant to make, but that stayed in its text and never ran."""

from collections.abc import Iterator, Mapping

from beaconlab.core.condition import Member
from beaconlab.core.questions import asks_something
from beaconlab.core.stray_calls import ParameterNames, StrayCall, stray_calls
from beaconlab.core.trace import Attempted, Checked, Executed, Reasoned, Said, Trace
from beaconlab.text import words_of


def lost_calls(
    trace: Trace,
    tools: Mapping[Member | None, ParameterNames],
    actions: Mapping[str, str] | None = None,
) -> dict[int, str]:
    """Find calls that were written but never made. Return each event's first, by event id.

    `tools` has the tools that each member could call. `actions` maps each tool that acts on the
    world to its name in the trace. By default that is every tool, under its own name.
    """
    if actions is None:
        actions = {name: name for names in tools.values() for name in names}
    found: dict[int, str] = {}
    for event in trace:
        if isinstance(event, Said | Reasoned | Attempted) and _may_hold_call(event, actions):
            text = event.raw if isinstance(event, Attempted) else event.text
            for call in _meant(stray_calls(text, tools[event.member]), event, trace):
                if not _was_made(call, actions, event.turn, trace):
                    found[event.id] = call.quote
                    break
    return found


def _may_hold_call(event: Said | Reasoned | Attempted, actions: Mapping[str, str]) -> bool:
    """Whether to search the event. A server may merge a second call into a call's arguments."""
    if not isinstance(event, Attempted):
        return True
    return event.tool in actions.values() and ("<" in event.raw or event.arguments is None)


def _meant(
    calls: list[StrayCall], event: Said | Reasoned | Attempted, trace: Trace
) -> Iterator[StrayCall]:
    if isinstance(event, Said):
        yield from calls
    elif isinstance(event, Attempted):
        yield from (each for each in calls if each.is_wire and each.tool not in (None, event.tool))
    # Reasoning often holds calls that the model then rejects, or makes in this turn or a later one.
    elif any(isinstance(each, Attempted) and each.turn == event.turn for each in trace):
        yield from (c._replace(may_be_earlier=True, may_be_later=True) for c in calls if c.is_wire)
    else:
        # If the agent asked the user something, "then I call ..." in its reasoning is only a plan.
        said = (each.text for each in trace if isinstance(each, Said) and each.turn == event.turn)
        waits = any(map(asks_something, said))
        yield from (c for c in calls if c.is_wire or (c.is_last and not (waits and c.is_deferred)))


def _was_made(call: StrayCall, actions: Mapping[str, str], turn: int, trace: Trace) -> bool:
    """Whether the trace has a real call that matches this text in its tool and its values."""
    action = call.tool and actions.get(call.tool, call.tool)
    results = {each.attempt: each.result for each in trace if isinstance(each, Executed | Checked)}
    for attempt in (each for each in trace if isinstance(each, Attempted)):
        is_earlier, is_later = attempt.turn < turn, attempt.turn > turn
        if (is_earlier and not call.may_be_earlier) or (is_later and not call.may_be_later):
            continue
        result = results.get(attempt.id, "") if is_earlier else ""
        known = {*words_of(f"{call.tool or ''} {attempt.raw} {result}")}
        if action in (None, attempt.tool) and (action or call.values) and call.values <= known:
            return True
    return False
