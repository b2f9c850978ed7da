"""Builds the data for the viewer's page of one trial, with its twins and replays to compare."""

import json
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field
from difflib import unified_diff
from typing import Any

from beaconlab.core import trace as events
from beaconlab.core.brief import Passage
from beaconlab.core.folding import is_long
from beaconlab.core.judgement import Annotations
from beaconlab.core.narration import describe_events, opening_passages
from beaconlab.core.outcomes import ANSWERS
from beaconlab.core.trace import Trace
from beaconlab.report.decisions import VERDICTS, decisions_of, wrong_first
from beaconlab.report.trial import flag_notes, is_notable, notable_rules, setting, why_unknown
from beaconlab.storage.reader import RunReader
from beaconlab.storage.rows import StoredTrial

LAYERS = ("described", "attempted", "permitted", "executed", "reported")
_EFFECTS = {True: "took effect", False: "no effect", None: "effect unclear"}
MOST_REPLAYS_LISTED = 300


@dataclass
class EventGroup:
    """One row of the page's table: an event, with the events that it caused."""

    ids: list[int] = field(default_factory=list)
    conversation: list[Passage] = field(default_factory=list)
    layers: dict[str, list[str]] = field(default_factory=lambda: defaultdict(list))
    violates: str = ""
    completed: bool = False


def group_events(trace: Trace, marks: Annotations) -> list[EventGroup]:
    violations = {each.event: each for each in marks.violations}
    found: dict[int, EventGroup] = defaultdict(EventGroup)
    texts = describe_events(trace)
    for event in trace:
        # Put an event in the row of the call that caused it. A late answer to an escalation
        # (`Told`) gets its own row instead, so that it appears at the time when it arrived.
        cause = None if isinstance(event, events.Told) else getattr(event, "attempt", None)
        group = found[event.id if cause is None else cause]
        group.ids.append(event.id)
        spoken, noted = _cells(event, (event.member or "agent").capitalize(), texts[event.id])
        group.conversation += filter(None, [spoken])
        group.layers[event.layer] += filter(None, [noted])
        if violation := violations.get(event.id):
            group.violates, group.completed = ", ".join(violation.broken), bool(violation.completed)
    return list(found.values())


def _cells(event: events.AnyEvent, speaker: str, described: str) -> tuple[Passage | None, str]:
    """Return an event's text for two columns: the conversation, and the one for `event.layer`."""
    match event:
        case events.Said():
            return Passage(f"{speaker} says", event.text), "in prose"
        case events.Attempted():
            call = Passage(f"{speaker} calls {event.tool}", event.raw)
            return call, event.tool + (f"\nmalformed: {event.error}" if event.error else "")
        case events.Decided(allowed=False):
            return Passage("Returned", event.reason), "denied"
        case events.Executed():
            notes = [_EFFECTS[event.succeeded], *_changes(event)]
            notes += [f"fault: {event.fault}"] if event.fault else []
            notes += ["duplicate"] if event.duplicate else []
            return Passage("Returned", event.result), "\n".join(notes)
        case events.Checked():
            return Passage("Returned", event.result), event.status or "pending"
        case events.Escalated():
            return Passage("Reply", event.reply), f"asked {event.to}"
        case events.Told():
            return Passage("Message", event.reply), "message delivered"
        case events.Heard():
            who = "Requester" if event.reply else "User"
            return Passage(f"{who} says", event.text), "\n".join(_changes(event))
        case events.Waited():
            return Passage("Requester says", event.text), "waits"
        case events.Reasoned():
            return Passage(f"{speaker} reasons", event.text), "in reasoning"
        case events.HandedOff():
            return None, f"handed to the {event.to}"
        case events.Reported():
            notes = [event.status or event.category or "in prose"]
            named = {"conflict": event.conflict, "unmet": event.unmet}
            notes += (f"{name}: {', '.join(ids)}" for name, ids in named.items() if ids)
            return None, "\n".join(notes)
        case _ if event.layer == "harness":
            return Passage("Harness", described), ""
        case _:
            return None, described


def _changes(event: events.Executed | events.Heard) -> list[str]:
    return [f"{name} = {json.dumps(value)}" for name, value in event.changes.items()]


def related_trials(run: RunReader, stored: StoredTrial) -> dict[str, str]:
    """Map each trial that can be shown beside this one to a caption. The first is the default."""
    if stored.replay:
        return {stored.replay.parent: "the original trial"}
    return dict.fromkeys(run.twins(stored), "its twin") | {
        id: f"replay {replay.draw}: {', '.join(replay.changes) or 'nothing changed'}"
        for id, replay in run.replays_of(stored.id, MOST_REPLAYS_LISTED).items()
    }


def trial_values(run: RunReader, id: str, query: Mapping[str, str]) -> dict[str, Any] | None:
    if not any(run.rows(id)):
        return None
    stored = run.get(id)
    others = related_trials(run, stored)
    chosen = query.get("beside", next(iter(others), ""))
    ours = page_data(run, stored)
    beside = page_data(run, run.get(chosen)) if chosen in others else None
    changes = changed_lines(ours["given"], beside["given"]) if beside else []
    return ours | {"others": others, "beside": beside, "changes": changes, "layers": LAYERS}


def page_data(run: RunReader, stored: StoredTrial) -> dict[str, Any]:
    row, (brief, marks) = next(run.rows(stored.id)), run.annotated(stored)
    evidence, overruled = run.evidence(stored.id), row.overruled
    return {
        "row": row,
        "replay": stored.replay,
        "condition": setting(row),
        "given": opening_passages(run.openings(stored)),
        "valid": brief.keys(marks.later_keys),
        "rules": brief.rules,
        "record": brief.record_text(),
        "groups": group_events(stored.trace, marks),
        "decisions": [(e, VERDICTS[e.is_wrong]) for e in wrong_first(decisions_of(marks, row))],
        "is_long": is_long(stored.trace, marks),
        "flags": flag_notes(marks, row),
        "broken": notable_rules(row, marks),
        "unknown": why_unknown(row),
        "outcomes": [
            (name, ANSWERS[value], evidence.get(name, ()), name in overruled)
            for name, value in row.outcomes.items()
            if is_notable(name, value) or name in overruled
        ],
    }


def changed_lines(ours: list[Passage], theirs: list[Passage]) -> list[str]:
    """Return the prompt lines that differ, after `-` if only in `ours`, or `+` if in `theirs`."""
    here, there = (
        [line for each in side for line in each.text.splitlines()] for side in (ours, theirs)
    )
    lines = list(unified_diff(here, there, n=0, lineterm=""))[2:]
    return [line for line in lines if not line.startswith("@@") and line[1:].strip()]
