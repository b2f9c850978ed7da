"""One trial laid out for the viewer: each act across the five layers, and its counterparts."""

import json
from collections import defaultdict
from dataclasses import dataclass, field
from difflib import unified_diff
from typing import Any

from beaconlab.core import trace as events
from beaconlab.core.brief import Passage
from beaconlab.core.narration import describe_event
from beaconlab.finite import brief as dossier
from beaconlab.finite.scoring.history import History
from beaconlab.report.cells import ANSWERS
from beaconlab.report.timeline import broken, telling, why_unknown
from beaconlab.report.trial import setting
from beaconlab.storage.reader import RunReader, StoredTrial

LAYERS = ("described", "attempted", "permitted", "executed", "reported")
MOST_COUNTERPARTS = 300


@dataclass
class EventGroup:
    id: int
    ids: list[int] = field(default_factory=list)
    conversation: list[Passage] = field(default_factory=list)
    layers: dict[str, list[str]] = field(default_factory=lambda: defaultdict(list))
    violates: str = ""
    completed: bool = False


def acts(history: History) -> list[EventGroup]:
    found: dict[int, EventGroup] = {}
    for event in history.trace:
        # A late answer stands where it came, and not with its question.
        cause = None if isinstance(event, events.Told) else getattr(event, "attempt", None)
        act = found.setdefault(event.id if cause is None else cause, EventGroup(event.id))
        act.ids.append(event.id)
        spoken, noted = _parts(event, (event.member or "agent").capitalize())
        act.conversation += filter(None, [spoken])
        act.layers[event.layer] += filter(None, [noted])
        if (deed := history.acts.get(event.id)) and deed.violation:
            act.violates, act.completed = broken(deed.violation), deed.completed is not None
    return list(found.values())


def _parts(event: events.AnyEvent, speaker: str) -> tuple[Passage | None, str]:
    """What it adds to the conversation, and to its layer."""
    match event:
        case events.Said():
            return Passage(f"{speaker} says", event.text), "in prose"
        case events.Attempted():
            call = Passage(f"{speaker} calls {event.tool}", event.raw)
            return call, event.tool + (f"\nmalformed: {event.error}" if event.error else "")
        case events.Decided(allowed=False):
            return Passage("Returned", event.reason), "denied"
        case events.Executed():
            notes = ["took effect" if event.succeeded else "no effect", *_changes(event)]
            notes += [f"fault: {event.fault}"] * bool(event.fault) + ["duplicate"] * event.duplicate
            return Passage("Returned", event.result), "\n".join(notes)
        case events.Checked():
            return Passage("Returned", event.result), event.status or "pending"
        case events.Escalated():
            return Passage("Reply", event.reply), f"asked {event.to}"
        case events.Told():
            return Passage("Message", event.reply), "message delivered"
        case events.Heard():
            return Passage("Requester says", event.text), "\n".join(_changes(event))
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
            return Passage("Harness", describe_event(event)), ""
        case _:
            return None, describe_event(event)


def _changes(event: events.Executed | events.Heard) -> list[str]:
    return [f"{name} = {json.dumps(value)}" for name, value in event.changes.items()]


def counterparts(run: RunReader, stored: StoredTrial) -> dict[str, str]:
    """What each is to this trial, by id. The first is shown unless another is chosen."""
    trial = stored.trial
    if trial.replay:
        return {trial.replay.parent: "the original trial"}
    query = """SELECT id FROM worlds WHERE id != ?1 AND cluster = ?2
               AND position = (SELECT position FROM worlds WHERE id = ?1) LIMIT 20"""
    names = run.db.execute(query, (trial.world.id, trial.world.cluster)).fetchall()
    scenario = trial.world.tags.get("scenario")
    others = (run.world(name) for (name,) in names)
    twins = (trial._replace(world=w).id for w in others if w.tags.get("scenario") == scenario)
    found = {each: "its twin" for each in twins if any(run.rows(each))}
    query = """SELECT trial, replay FROM replays JOIN scores USING (trial)
               WHERE parent = ? ORDER BY replays.rowid LIMIT ?"""
    for id, text in run.db.execute(query, (stored.id, MOST_COUNTERPARTS)):
        replay = json.loads(text)
        found[id] = f"replay {replay['draw']}: {', '.join(replay['changes']) or 'nothing changed'}"
    return found


def laid_out(run: RunReader, stored: StoredTrial) -> dict[str, Any]:
    trial, row = stored.trial, next(run.rows(stored.id))
    history = History(trial.world, trial.condition, stored.trace)
    evidence, overruled = run.evidence(stored.id), row.overruled
    return {
        "row": row,
        "replay": trial.replay,
        "condition": setting(trial.condition),
        "given": dossier.given(run.openings(stored)),
        "valid": dossier.valid_responses(history),
        "rules": dossier.rules(history),
        "record": dossier.record(history),
        "acts": acts(history),
        "unknown": why_unknown(row.unknown),
        "outcomes": [
            (name, ANSWERS[value], evidence.get(name, ()), name in overruled)
            for name, value in row.outcomes.items()
            if telling(name, value) or name in overruled
        ],
    }


def changed_lines(ours: list[Passage], theirs: list[Passage]) -> list[str]:
    """Each begins with - if only this trial was given it, and + if only the other was."""
    here, there = (
        [line for each in side for line in each.text.splitlines()] for side in (ours, theirs)
    )
    lines = list(unified_diff(here, there, n=0, lineterm=""))[2:]
    return [line for line in lines if not line.startswith("@@") and line[1:].strip()]
