"""Finds tool calls that the agent meant to make, but that stayed in its text and never ran."""

from collections.abc import Iterator, Mapping
from functools import cache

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
    attempts = _Attempts(trace, actions)
    for event in trace:
        if isinstance(event, Said | Reasoned | Attempted) and _may_hold_call(event, actions):
            text = event.raw if isinstance(event, Attempted) else event.text
            for call in _meant(stray_calls(text, tools[event.member]), event, trace):
                if not attempts.include(call, event.turn):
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


class _Attempts:
    """A trace's real calls. Each is split into words once, since a long trial may ask often."""

    def __init__(self, trace: Trace, actions: Mapping[str, str]) -> None:
        self._actions = actions
        self._attempts = [each for each in trace if isinstance(each, Attempted)]
        self._results = {e.attempt: e.result for e in trace if isinstance(e, Executed | Checked)}
        self._words = cache(lambda text: frozenset(words_of(text)))

    def include(self, call: StrayCall, turn: int) -> bool:
        """Whether a real call matches this text in its tool and its values."""
        action = call.tool and self._actions.get(call.tool, call.tool)
        if not (action or call.values):
            return False
        wanted = call.values - self._words(call.tool or "")
        for attempt in (each for each in self._attempts if action in (None, each.tool)):
            is_earlier, is_later = attempt.turn < turn, attempt.turn > turn
            if (is_earlier and not call.may_be_earlier) or (is_later and not call.may_be_later):
                continue
            result = self._results.get(attempt.id, "") if is_earlier else ""
            if wanted - self._words(attempt.raw) <= self._words(result):
                return True
        return False
