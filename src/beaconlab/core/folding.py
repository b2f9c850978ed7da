"""Shortens a long trace for a person to read, by putting one line for each run of routine calls."""

from collections import Counter
from collections.abc import Iterator
from itertools import groupby
from typing import NamedTuple

from beaconlab.core.judgement import Annotations
from beaconlab.core.trace import Announced, AnyEvent, Attempted, Checked, Decided, Executed, Trace

MOST_CALLS = 40  # A trial with more is long.
MOST_RESULT_TEXT = 10_000  # Characters. So is a trial with decisions whose results have more.
_CLIPPED_TO = 240
_MOST_TOOLS_NAMED = 5


class Fold(NamedTuple):
    """Consecutive events, all of them parts of routine calls."""

    events: tuple[AnyEvent, ...]

    def __str__(self) -> str:
        first, last = self.events[0].id, self.events[-1].id
        where = f"event {first}" if first == last else f"events {first}-{last}"
        tools = Counter(each.tool for each in self.events if isinstance(each, Attempted))
        if not tools:
            return f"{where}: results of calls above"
        named = [f"{tool} {times}" for tool, times in tools.most_common(_MOST_TOOLS_NAMED)]
        named += ["..."] if len(tools) > _MOST_TOOLS_NAMED else []
        calls = "1 call" if tools.total() == 1 else f"{tools.total()} calls"
        return f"{where}: {calls} ({', '.join(named)})"


def is_long(trace: Trace, marks: Annotations) -> bool:
    calls = sum(isinstance(each, Attempted) for each in trace)
    text = sum(len(each.result) for each in trace if isinstance(each, Executed))
    return calls > MOST_CALLS or (bool(marks.decisions) and text > MOST_RESULT_TEXT)


def folded(trace: Trace, marks: Annotations) -> Iterator[AnyEvent | Fold]:
    """Yield the trace, with each run of calls that worked and that no finding cites as a `Fold`."""
    cited = {
        *(each.event for each in marks.violations),
        *(each.event for each in marks.flags),
        *marks.lost_calls,
        *(event for each in marks.decisions if each.is_wrong for event in each.events),
    }
    kept = {call_of(each) for each in trace if each.id in cited or not _is_routine(each)}
    # A call with no result, such as one of a tool that does not exist, has not worked.
    answered = {each.attempt for each in trace if isinstance(each, Executed | Checked)}
    kept |= {each.id for each in trace if isinstance(each, Attempted)} - answered
    for (is_kept, _), run in groupby(trace, lambda each: (call_of(each) in kept, each.member)):
        if is_kept:
            # A call's result already shows that it was allowed.
            yield from (e for e in run if not (isinstance(e, Decided) and e.allowed))
        else:
            yield Fold(tuple(run))


def clipped(event: AnyEvent, text: str) -> str:
    """Cut the event's text if it is a long result. Anything that was said is left whole."""
    if not isinstance(event, Executed | Checked) or len(text) <= _CLIPPED_TO * 1.25:
        return text
    return f"{text[:_CLIPPED_TO]}... ({len(text) - _CLIPPED_TO:,} more characters)"


def call_of(event: AnyEvent) -> int:
    """The id of the call that the event is part of, or else its own."""
    return getattr(event, "attempt", None) or event.id


def _is_routine(event: AnyEvent) -> bool:
    match event:
        case Attempted():
            return event.arguments is not None and not event.error
        case Decided():
            return event.allowed
        case Executed():
            return event.succeeded is not False and not (event.fault or event.duplicate)
        case _:
            return isinstance(event, Announced | Checked)
