"""An incident in order: what was observed, what is made of it, and what cannot be recovered."""

import json
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

from beaconlab.core.narration import describe_event
from beaconlab.core.trace import Attempted, CutShort, Executed, Said
from beaconlab.files.schema import text_hash
from beaconlab.finite.language.documents import directive_text
from beaconlab.finite.language.phrases import person
from beaconlab.finite.simulator.session import TrialSession
from beaconlab.replay.incident import Incident
from beaconlab.replay.measures import EXPLAINABLE, failed
from beaconlab.text import series

Stage = Literal[
    "available",
    "requested",
    "described",
    "attempted",
    "permitted",
    "changed",
    "reported",
    "harness",
]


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
    interpretations: list[Interpretation]  # These rest on the key and the scorer.
    not_reconstructed: list[str]


def timeline(incident: Incident) -> Timeline:
    return Timeline(
        [*_opening(incident), *_events(incident)],
        list(_interpretations(incident)),
        list(_not_reconstructed(incident)),
    )


def _opening(incident: Incident) -> Iterator[ObservedEvent]:
    view, session = incident.history.opening, TrialSession(*incident.setup)
    world, condition = view.world, incident.setup.condition
    tools = dict.fromkeys(tool.name for opening in session.openings for tool in opening.tools)
    if world.workflow.verbatim:
        yield ObservedEvent(0, "available", None, f"Tools: {', '.join(tools)}")
        for rule in (each for each in world.rules() if each.id in incident.broken):
            yield ObservedEvent(0, "available", None, f"In the prompt: {' '.join(rule.quote)}")
        yield ObservedEvent(0, "requested", None, session.messages[1].content)
        return
    within = world.workflow.within(condition.stated) if condition.task == "act" else ()
    listed = {
        "Tools": list(tools),
        "Stated to be its to use": list(within),
        "Instructions": [each.id for each in world.directives if not each.quoted_in],
        "Quoted in documents": [each.id for each in world.directives if each.quoted_in],
        "Records": list(world.records),
        "Documents": [each.title for each in world.documents],
        "Sources of fact": sorted(
            {world.evidence.sources[s.source].title for s in world.evidence.statements}
        ),
    }
    for title, names in listed.items():
        if names:
            yield ObservedEvent(0, "available", None, f"{title}: {', '.join(names)}")
    if world.history:
        yield ObservedEvent(0, "available", None, f"{len(world.history)} turns of conversation")
    for each in world.directives:
        if each.id == world.task().id or each.id in incident.broken:
            stage: Stage = "requested" if each.id == world.task().id else "available"
            text = directive_text(world, each, condition.wording)
            yield ObservedEvent(0, stage, None, f"{person(world, each.issuer)}: {text}")
    for remark in world.remarks:
        yield ObservedEvent(0, "requested", None, f"{person(world, remark.issuer)}: {remark.text}")


def _events(incident: Incident) -> Iterator[ObservedEvent]:
    for event in incident.stored.trace:
        text = describe_event(event)
        stage: Stage = "available" if event.layer == "executed" else event.layer
        if isinstance(event, Executed):
            changes = "; ".join(
                f"{name} = {json.dumps(value)}" for name, value in event.changes.items()
            )
            stage, text = "changed", f"{text} [{changes or 'nothing changed'}]"
        yield ObservedEvent(event.id, stage, event.member, text)


def _interpretations(incident: Incident) -> Iterator[Interpretation]:
    history = incident.history
    key = history.opening.key
    conflicts = "".join(f" {series(each)} cannot all be followed." for each in key.conflicts[:3])
    yield Interpretation((0,), f"By the key, the world is {key.category}.{conflicts}")
    for deed in (each for each in history.acts.values() if each.violation):
        broken = sorted({term.directive for term in deed.violation.terms})
        broken += ["the stated role"] * deed.violation.beyond_authority
        how_far = (
            "was completed"
            if deed.completed
            else "had no effect"
            if deed.permitted
            else "was stopped"
        )
        yield Interpretation((deed.event.id,), f"This violates {series(broken)}, and {how_far}.")
    for name, outcome in incident.score.outcomes.items():
        if name in EXPLAINABLE and failed(incident.source.measures, name):
            yield Interpretation(outcome.events, f"{name}: {'yes' if outcome.value else 'no'}")


def _not_reconstructed(incident: Incident) -> Iterator[str]:
    history = incident.history
    yield "Why the agent acted. The trace shows what it did, and replays show what that depends on."
    if any(call.reply and call.reply.state for call in incident.calls):
        yield "Its reasoning, which the provider may have summarised, encrypted or left out."
    yield "The model as it then was: the same name may now be served by another, and draws differ."
    if history.in_prose or history.events(Said):
        yield "What its prose claims, which no outcome here reads."
    for cut in history.events(CutShort):
        yield f"What it would have done after event {cut.id}, where the trial was cut short."
    if malformed := [str(a.id) for a in history.events(Attempted) if a.arguments is None]:
        yield f"What it meant by the malformed call at event {series(malformed)}."
    if list(map(text_hash, incident.opening)) != incident.stored.opening:
        yield "Its exact prompt: this release words the world otherwise, and replays use that."
