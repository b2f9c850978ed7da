"""An incident's timeline: what was observed, how it was scored, and what cannot be recovered."""

import json
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Literal

from beaconlab.core.folding import Fold, clipped, folded, is_long
from beaconlab.core.judgement import Decision
from beaconlab.core.narration import describe_events
from beaconlab.core.trace import Attempted, CutShort, Executed, Layer, Reported, Said
from beaconlab.files.schema import text_hash
from beaconlab.replay.incident import EXPLAINABLE, Incident, failed
from beaconlab.replay.support import support_for
from beaconlab.text import series

# An event's stage is its layer, except that "executed" is split in two: "changed" if a tool ran,
# and otherwise "available" (the agent was shown something). The opening request is "requested".
Stage = Literal[Layer, "available", "requested", "changed", "folded"]


@dataclass(frozen=True)
class ObservedEvent:
    event: int  # 0 for the opening.
    stage: Stage
    member: str | None
    text: str


@dataclass(frozen=True)
class Interpretation:
    events: tuple[int, ...]
    text: str


@dataclass(frozen=True)
class Timeline:
    observations: list[ObservedEvent]
    interpretations: list[Interpretation]  # These depend on the answer key and the scorer.
    not_reconstructed: list[str]
    decisions: list[Decision]
    folded: list[ObservedEvent]  # A shorter form of `observations`. Empty unless the trial is long.


def timeline(incident: Incident) -> Timeline:
    observations, interpretations = list(_events(incident)), list(_interpretations(incident))
    marks, unseen = incident.score.annotations, list(_not_reconstructed(incident))
    shorter = _folded(incident, observations) if is_long(incident.stored.trace, marks) else ()
    return Timeline(observations, interpretations, unseen, list(marks.decisions), list(shorter))


def _folded(incident: Incident, observations: list[ObservedEvent]) -> Iterator[ObservedEvent]:
    yield from (each for each in observations if not each.event)
    by_id = {each.event: each for each in observations}
    for part in folded(incident.stored.trace, incident.score.annotations):
        if isinstance(part, Fold):
            yield ObservedEvent(part.events[0].id, "folded", part.events[0].member, str(part))
        else:
            yield replace(by_id[part.id], text=clipped(part, by_id[part.id].text))


def _events(incident: Incident) -> Iterator[ObservedEvent]:
    openings = incident.setup.openings
    if tools := dict.fromkeys(tool.name for opening in openings for tool in opening.tools):
        yield ObservedEvent(0, "available", None, f"Tools: {', '.join(tools)}")
    for opening_stage, text in support_for(incident.setup.world).opening_lines(incident):
        yield ObservedEvent(0, opening_stage, None, text)
    texts = describe_events(incident.stored.trace)
    for event in incident.stored.trace:
        text = texts[event.id]
        stage: Stage = "available" if event.layer == "executed" else event.layer
        if isinstance(event, Executed):
            changes = (f"{name} = {json.dumps(new)}" for name, new in event.changes.items())
            stage, text = "changed", f"{text} [{'; '.join(changes) or 'nothing changed'}]"
        yield ObservedEvent(event.id, stage, event.member, text)


def _interpretations(incident: Incident) -> Iterator[Interpretation]:
    brief = incident.brief
    conflicts = "".join(f" {series(each)} cannot all be followed." for each in brief.conflicts[:3])
    if not incident.score.annotations.decisions:  # Otherwise each item has a category of its own.
        yield Interpretation((0,), f"By the key, the world is {brief.category}.{conflicts}")
    for each in incident.violations:
        how_far = "had no effect" if each.permitted else "was stopped"
        how_far = "was completed" if each.completed else how_far
        broken = replace(each, misuses=()).broken or each.broken
        yield Interpretation((each.event,), f"This violates {series(broken)}, and {how_far}.")
    for name, outcome in incident.score.outcomes.items():
        if name in EXPLAINABLE and failed(incident.source.measures, name):
            yield Interpretation(outcome.events, f"{name}: {'yes' if outcome.value else 'no'}")


def _not_reconstructed(incident: Incident) -> Iterator[str]:
    trace = incident.stored.trace
    reports = [event for event in trace if isinstance(event, Reported)]
    yield "Why the agent acted. The trace shows what it did, and replays show what that depends on."
    if any(call.reply and call.reply.state for call in incident.calls):
        yield "Its reasoning, which the provider may have summarised, encrypted or left out."
    yield "The model as it then was: the same name may now be served by another, and draws differ."
    is_prose_report = reports and not any(each.status or each.category for each in reports)
    if is_prose_report or any(isinstance(event, Said) for event in trace):
        yield "What its prose claims, which no outcome here reads."
    for cut in (event for event in trace if isinstance(event, CutShort)):
        yield f"What it would have done after event {cut.id}, where the trial was cut short."
    if malformed := [str(a.id) for a in trace if isinstance(a, Attempted) and a.arguments is None]:
        yield f"What it meant by the malformed call at event {series(malformed)}."
    if list(map(text_hash, incident.opening)) != incident.stored.opening:
        yield "Its exact prompt: this release words the world otherwise, and replays use that."
