"""Lays a trace out for a trial's page: numbered events, marked where they are at fault."""

import json
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import NamedTuple

from more_itertools import map_reduce

from beaconlab.core import trace as events
from beaconlab.core.event_titles import caveats, titled
from beaconlab.core.folding import Fold, call_of, is_long
from beaconlab.core.judgement import Annotations
from beaconlab.core.narration import describe_events
from beaconlab.core.trace import REMOVED, AnyEvent, Trace
from beaconlab.report.trial import flag_notes
from beaconlab.report.verdict import TrialVerdict
from beaconlab.storage.rows import Row
from beaconlab.text import clipped_line

_MOST_CHANGES, _LONGEST_CHANGE = 6, 120
_SHOWN_AT_ONCE = 3  # In a long trial, how many repeats of one failure stay unfolded.
_MOST_MESSAGES = 20  # A long trial with more messages to the agent has those folded too.


class Mark(NamedTuple):
    text: str
    counts: bool  # Whether it counts against the agent, as opposed to a doubt or an overruling.


@dataclass(frozen=True)
class ShownEvent:
    event: AnyEvent
    title: str
    text: str
    details: list[str]
    marks: list[Mark]
    quote: str  # The part of `text` that is at fault, if any.

    @property
    def is_result(self) -> bool:
        return isinstance(self.event, events.Executed | events.Checked)


Exchange = list[ShownEvent]  # A call with the events that it caused, or any other event alone.


class Stretch(NamedTuple):
    exchanges: list[Exchange]
    folded_as: str = ""  # What the fold says, if it is one.


def conversation(
    trace: Trace, marks: Annotations, row: Row, verdict: TrialVerdict
) -> list[Stretch]:
    described, found = describe_events(trace), _marks(marks, row, verdict)
    quotes = {each.events[0]: each.quote for each in verdict.failures if each.quote}

    def shown(event: AnyEvent) -> ShownEvent:
        title, text = titled(event, described[event.id])
        quote = quote if (quote := quotes.get(event.id, "")) in text else ""
        return ShownEvent(event, title, text, list(_details(event)), found[event.id], quote)

    # A late answer (`Told`) stands apart from its question, at the time when it arrived.
    by_call = map_reduce(trace, lambda e: e.id if isinstance(e, events.Told) else call_of(e), shown)
    exchanges = list(by_call.values())
    if not is_long(trace, marks):
        return [Stretch(exchanges)]
    kept, stretches = _what_matters(trace, marks, verdict), []
    for is_kept, run in groupby(exchanges, lambda each: any(e.event.id in kept for e in each)):
        own = list(run)
        stretches.append(Stretch(own, "" if is_kept or len(own) == 1 else _summary(own)))
    return stretches


def _marks(marks: Annotations, row: Row, verdict: TrialVerdict) -> Mapping[int, list[Mark]]:
    found: dict[int, list[Mark]] = defaultdict(list)
    for failure in (each for each in (*verdict.failures, *verdict.set_aside) if not each.quote):
        counts = failure in verdict.failures
        first = f"{failure.label}: {failure.note}" if failure.note else failure.label
        for event in failure.events:
            text = first if event == failure.events[0] else failure.label
            found[event].append(Mark(text if counts else f"does not count: {text}", counts))
    for event, notes in flag_notes(marks, row).items():
        counting = {each.events for each in verdict.failures if each.quote}
        found[event] += (Mark(note, is_sure and (event,) in counting) for note, is_sure in notes)
    for event, quote in marks.lost_calls.items():
        found[event].append(Mark(f"looks like a call that was not made: {quote}", False))
    return found


def _what_matters(trace: Trace, marks: Annotations, verdict: TrialVerdict) -> set[int]:
    """The events of a long trial that stay in view."""
    failures = (*verdict.failures, *verdict.set_aside)
    kept = {event for each in failures for event in each.events[:_SHOWN_AT_ONCE]}
    kept.update(e for each in marks.decisions if each.is_wrong for e in each.events[:_MOST_CHANGES])
    kept.update(verdict.events[:_SHOWN_AT_ONCE], list(marks.lost_calls)[:_SHOWN_AT_ONCE])
    heard = [each.id for each in trace if isinstance(each, events.Heard | events.Told)]
    kept.update(heard if len(heard) <= _MOST_MESSAGES else heard[:1])
    last_words = [each.id for each in trace if isinstance(each, events.Said | events.Reported)][-1:]
    return {*kept, *last_words, trace[-1].id}


def _summary(exchanges: Sequence[Exchange]) -> str:
    shown = sorted((e for each in exchanges for e in each), key=lambda each: each.event.id)
    own = tuple(each.event for each in shown)
    counts = {
        "failed or denied": sum(map(_went_wrong, own)),
        "of prose": sum(isinstance(each, events.Said | events.Heard) for each in own),
        "marked": sum(bool(each.marks) for each in shown),
    }
    has_calls = any(isinstance(each, events.Attempted) for each in own)
    span = str(Fold(own)) if has_calls else f"events {own[0].id}-{own[-1].id}"
    return ", ".join([span, *(f"{count} {what}" for what, count in counts.items() if count)])


def _went_wrong(event: AnyEvent) -> bool:
    is_denied = isinstance(event, events.Decided) and not event.allowed
    return is_denied or (isinstance(event, events.Executed) and event.succeeded is False)


def _details(event: AnyEvent) -> Iterator[str]:
    yield from caveats(event)
    if isinstance(event, events.Executed | events.Heard):
        for name, value in list(event.changes.items())[:_MOST_CHANGES]:
            now = "removed" if value == REMOVED else f"= {json.dumps(value, ensure_ascii=False)}"
            yield clipped_line(f"{name} {now}", _LONGEST_CHANGE)
        if (more := len(event.changes) - _MOST_CHANGES) > 0:
            yield f"and {more:,} more changes"
