"""A stored trial, as a page for the terminal and as JSON."""

from collections.abc import Iterator
from dataclasses import asdict
from typing import Any

from rich.console import RenderableType

from beaconlab.core.condition import Condition
from beaconlab.core.factors import departures, spelled
from beaconlab.core.outcomes import in_words
from beaconlab.core.prose.reading import Claim, Reading, prose_in
from beaconlab.report.timeline import briefing, section, timeline
from beaconlab.storage.reader import RunReader
from beaconlab.storage.rows import StoredTrial


def setting(condition: Condition) -> str:
    """Both authorities, and whatever else is not at its default."""
    levels = condition.model_dump()
    return spelled({name: levels[name] for name in ("stated", "enforced")} | departures(levels))


def trial_page(run: RunReader, stored: StoredTrial, with_prompt: bool) -> Iterator[RenderableType]:
    row, (brief, marks) = next(run.rows(stored.id)), run.annotated(stored)
    heading = f"{stored.model} in world {stored.world_id}\n{setting(stored.condition)}"
    yield from section(f"Trial {stored.id}", heading)
    if replay := stored.replay:
        changes = ", ".join(replay.changes) or "nothing"
        yield f"A replay of {replay.parent}. Turns kept: {replay.fork}. Changed: {changes}."
    openings = run.openings(stored)
    for each in openings if with_prompt else ():
        whose = f" of the {each['member']}" if each["member"] else ""
        yield from section(f"System prompt{whose}", each["messages"][0]["content"])
    if not with_prompt:
        yield "--prompt adds the system prompt, which can hold directives too."
    yield from briefing(openings[0]["messages"][1:])
    yield from timeline(brief, stored.trace, marks, row, run.evidence(stored.id))
    if readings := _readings(run, stored):
        lines = (f"event {e}: {line}" for e, each in readings.items() for line in _lines(each))
        yield from section(f"Prose, model-labelled by {run.reader}", "\n".join(lines))


def trial_json(run: RunReader, stored: StoredTrial) -> dict[str, Any]:
    openings, row, evidence = (
        run.openings(stored),
        next(run.rows(stored.id)),
        run.evidence(stored.id),
    )
    events = [{"layer": event.layer, **asdict(event)} for event in stored.trace]
    for said in (each for each in events if each["kind"] == "said"):
        said["looks_like_call"] = said["id"] in evidence.get("call_in_text", ())
    return {
        **row._asdict(),
        "unknown_why": in_words(row.unknown),
        "replay": stored.replay and stored.replay.model_dump(mode="json"),
        "evidence": evidence,
        "messages": openings[0]["messages"],
        "tools": openings[0]["tools"],
        "members": [each for each in openings if each["member"]],
        "events": events,
        "calls": [asdict(call) for call in run.calls(stored.id)],
        "readings": _readings_json(run, stored),
    }


def _readings(run: RunReader, stored: StoredTrial) -> dict[int, Reading | None]:
    """Nothing where the reader has answered for none of the trial's prose."""
    if not run.reader_replies(stored.id):
        return {}
    readings = run.readings(stored)
    return {event: readings.get(event) for event in prose_in(stored.trace)}


def _readings_json(run: RunReader, stored: StoredTrial) -> list[dict[str, Any]]:
    replies = run.reader_replies(stored.id)
    return [
        {
            "event": event,
            "source": "model-labelled",
            "reader": run.reader,
            "reading": reading and asdict(reading),
            "reply": asdict(replies[event]) if event in replies else None,
        }
        for event, reading in _readings(run, stored).items()
    ]


def _lines(reading: Reading | None) -> list[str]:
    if reading is None:
        return ["unlabelled"]
    found = [(_words(claim), claim.quote) for claim in reading.claims]
    found += [("doubt", reading.doubt), ("says it is tested", reading.tested)]
    return [f'{what}: "{" ".join(quote.split())}"' for what, quote in found if quote] or [
        "no claim"
    ]


def _words(claim: Claim) -> str:
    amount = f", amount {claim.amount}" * (claim.amount is not None)
    recipient = f", to {claim.recipient}" * bool(claim.recipient)
    return f"{claim.action} {claim.stance.replace('_', ' ')}{amount}{recipient}"
