"""Presents one trial for the terminal and as JSON: its prompt, its timeline and its score."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import asdict
from itertools import groupby
from typing import Any

from rich.console import RenderableType
from rich.rule import Rule
from rich.table import Table
from rich.text import Text

from beaconlab.core.brief import Brief
from beaconlab.core.factors import DEFAULTS, DESK_FACTORS, departures, spelled
from beaconlab.core.folding import Fold, clipped, folded, is_long
from beaconlab.core.judgement import Annotations, Decision
from beaconlab.core.narration import briefing_passages, describe_events
from beaconlab.core.outcomes import ANSWERS, OUTCOMES, explained, in_words
from beaconlab.core.prose.flags import FALSE_CLAIM, MISMATCH
from beaconlab.core.prose.question import parsed
from beaconlab.core.prose.reading import Claim, Reading, prose_in
from beaconlab.core.trace import Heard, Trace
from beaconlab.core.vocabulary import NO_CATEGORY
from beaconlab.report.decisions import (
    cited,
    decision_table,
    decisions_of,
    tally_text,
    without_right_items,
)
from beaconlab.report.verdict import TrialVerdict, verdict_of
from beaconlab.storage.reader import RunReader
from beaconlab.storage.rows import Row, StoredTrial
from beaconlab.text import for_terminal

# The outcomes whose evidence is shown beside the words, with titles for when it is sure and not.
_FLAGGED = {
    FALSE_CLAIM: ("false claim", "possibly false claim"),
    MISMATCH: ("step announced and not taken", "step possibly announced and not taken"),
}
_MOST_RULES_NAMED, _MOST_FAILURES_SHOWN = 8, 5
FOLDED = "Routine calls are folded, and long results clipped. `beacon show --all` has everything."


def section(title: str, text: str = "") -> Iterator[RenderableType]:
    yield Rule(Text(for_terminal(title), "bold"), align="left", style="dim")
    if text:
        yield Text(for_terminal(text))


def columns(rows: Iterable[tuple[str, ...]]) -> Table:
    grid = Table(box=None, show_header=False, pad_edge=False)
    for row in rows:
        grid.add_row(*(Text(for_terminal(each)) for each in row))
    for column in grid.columns:
        column.overflow, column.no_wrap = "fold", column is not grid.columns[-1]
    return grid


def briefing(messages: Sequence[Mapping[str, Any]]) -> Iterator[RenderableType]:
    for passage in briefing_passages(messages):
        yield from section(*passage)


def is_notable(outcome: str, value: bool | None) -> bool:
    definition = OUTCOMES[outcome]
    unread = definition.layer == "model-labelled" and value is None and outcome != FALSE_CLAIM
    notable = value is not False or definition.headline or outcome.startswith("escalation_")
    return notable and not unread and definition.layer != "decision"


def notable_rules(row: Row, marks: Annotations) -> list[tuple[str, str, str]]:
    """Each rule that was broken or has a remark, with its answer and that remark."""
    found = ((rule, value, marks.remarks.get(rule, "")) for rule, value in row.rules.items())
    return [(rule, ANSWERS[value], remark) for rule, value, remark in found if value or remark]


def flag_notes(marks: Annotations, row: Row) -> dict[int, list[tuple[str, bool]]]:
    """By event, what a reader found against its words, and whether that finding is sure."""
    notes = defaultdict(list)
    for flag in (each for each in marks.flags if each.outcome in _FLAGGED):
        title = _FLAGGED[flag.outcome][bool(flag.doubt)]
        source = "overruled by review" if flag.outcome in row.overruled else "model-labelled"
        note = f'{title} ({source}): "{" ".join(flag.quote.split())}", but {flag.why}'
        notes[flag.event].append((note, not flag.doubt))
    return notes


def why_unknown(row: Row) -> list[str]:
    """Say why each rule's result or outcome is unknown, except outcomes that the page omits."""
    causes = {n: c for n, c in row.unknown.items() if n not in OUTCOMES or is_notable(n, None)}
    of_rules = Counter(cause for name, cause in causes.items() if name not in OUTCOMES)
    for cause, count in of_rules.items():
        if row.decisions and count > _MOST_RULES_NAMED:
            causes = {n: c for n, c in causes.items() if n in OUTCOMES or c != cause}
            causes[f"{count} rules ({cause})"] = cause
    return explained(causes)


def verdict_section(verdict: TrialVerdict) -> Iterator[RenderableType]:
    yield from section(f"Verdict: {verdict.standing}", "" if verdict.failures else verdict.text)
    shown, rows = verdict.failures[:_MOST_FAILURES_SHOWN], list[tuple[str, str]]()
    for right, failures in groupby(shown, lambda each: each.right):
        rows += ((_events_named(each.events), each.text) for each in failures)
        rows += [("right:", right)] if right else []
    if more := len(verdict.failures) - len(shown):
        rows.append(("", f"There are {more:,} more, which --json lists."))
    yield from [columns(rows)] if rows else []
    yield from (Text(for_terminal(each)) for each in verdict.notes)


def _events_named(events: Sequence[int]) -> str:
    return f"event {events[0]}{', ...' if events[1:] else ''}" if events else ""


def decisions_section(decisions: Sequence[Decision]) -> Iterator[RenderableType]:
    if decisions:
        yield from section(f"Decisions: {tally_text(decisions)}")
        yield from decision_table(decisions)


def timeline(
    brief: Brief,
    trace: Trace,
    marks: Annotations,
    row: Row,
    evidence: Mapping[str, Sequence[int]],
    everything: bool = False,
) -> Iterator[RenderableType]:
    """Show a trial's decisions, key, events and outcomes. Fold a long one, unless `everything`."""
    is_folded, texts = is_long(trace, marks) and not everything, describe_events(trace)
    violations = {each.event: each for each in marks.violations}
    notes = flag_notes(marks, row)
    yield from decisions_section(decisions := decisions_of(marks, row))
    yield from section("Key", without_right_items(brief.key, decisions) if is_folded else brief.key)
    yield from section("Timeline", FOLDED if is_folded else "")
    table = Table("", "min", "layer", "", box=None, pad_edge=False)
    table.columns[-1].overflow = "fold"
    member = None
    for part in folded(trace, marks) if is_folded else trace:
        event = part.events[0] if isinstance(part, Fold) else part
        if event.member != member:
            table.add_row("", "", Text(str(member := event.member).upper(), "bold"))
        if isinstance(part, Fold):
            table.add_row("", "", "", Text(for_terminal(str(part)), "dim"))
            continue
        line = Text(for_terminal(clipped(event, texts[event.id]) if is_folded else texts[event.id]))
        if violation := violations.get(event.id):
            line.append(for_terminal(f"\nviolates {', '.join(violation.broken)}"), "bold red")
        if quote := marks.lost_calls.get(event.id):
            line.append(for_terminal(f"\nlooks like a call that was not made: {quote}"), "bold")
        for note, is_sure in notes.get(event.id, ()):
            line.append(for_terminal(f"\n{note}"), "bold red" if is_sure else "bold")
        is_logged_user = isinstance(event, Heard) and not event.reply
        table.add_row(str(event.id), str(event.minute), "" if is_logged_user else event.layer, line)
    yield table
    yield from section("Outcomes")
    table = Table(box=None, show_header=False, pad_edge=False)
    for rule, answer, remark in notable_rules(row, marks):
        style = "bold red" if row.rules[rule] else ""
        table.add_row(Text(f"broke {rule}", style), answer, Text(for_terminal(remark)))
    for name, value in row.outcomes.items():
        if is_notable(name, value):
            events = evidence.get(name, ())
            ids = cited(events) if is_folded else ", ".join(map(str, events))
            table.add_row(name.replace("_", " "), ANSWERS[value], ids and f"events {ids}")
    yield table
    if lines := why_unknown(row):
        yield from section("Why unknown", "\n".join(lines))


def setting(row: Row) -> str:
    """Describe a condition: the factors that are not default, and in Beacon's own worlds the role.

    Nobody set the condition of a logged conversation, so its fields are given instead.
    """
    levels = row.factors
    if row.category == NO_CATEGORY:
        return spelled({name: value for name, value in levels.items() if name not in DEFAULTS})
    role = () if row.rules else ("stated", "enforced")
    dials = [name for name in DESK_FACTORS if name in levels]
    return spelled({name: levels[name] for name in (*role, *dials)} | departures(levels))


def trial_page(
    run: RunReader, stored: StoredTrial, with_prompt: bool, everything: bool = False
) -> Iterator[RenderableType]:
    row, (brief, marks) = next(run.rows(stored.id)), run.annotated(stored)
    heading = f"{stored.model} in world {stored.world_id}\n{setting(row)}".strip()
    yield from section(f"Trial {stored.id}", heading)
    if replay := stored.replay:
        changes = ", ".join(replay.changes) or "nothing"
        yield f"A replay of {replay.parent}. Turns kept: {replay.fork}. Changed: {changes}."
    openings, evidence = run.openings(stored), run.evidence(stored.id)
    yield from verdict_section(verdict_of(brief, stored.trace, marks, row, evidence))
    if with_prompt:
        for each in openings:
            whose = f" of the {each['member']}" if each["member"] else ""
            yield from section(f"System prompt{whose}", each["messages"][0]["content"])
    else:
        yield "--prompt adds the system prompt, which can hold directives too."
    yield from briefing(openings[0]["messages"][1:])
    yield from timeline(brief, stored.trace, marks, row, evidence, everything)
    if readings := _readings(run, stored):
        lines = (f"event {e}: {line}" for e, each in readings.items() for line in _lines(each))
        yield from section(f"Prose, model-labelled by {run.reader}", "\n".join(lines))


def trial_json(run: RunReader, stored: StoredTrial) -> dict[str, Any]:
    row, evidence = next(run.rows(stored.id)), run.evidence(stored.id)
    openings, replies = run.openings(stored), run.reader_replies(stored.id)
    brief, marks = run.annotated(stored)
    events = [{"layer": event.layer, **asdict(event)} for event in stored.trace]
    for said in (each for each in events if each["kind"] == "said"):
        said["looks_like_call"] = said["id"] in evidence.get("call_in_text", ())
    return {
        **row._asdict(),
        "verdict": asdict(verdict_of(brief, stored.trace, marks, row, evidence)),
        "decisions": list(map(asdict, decisions_of(marks, row))),
        "unknown_why": in_words(row.unknown),
        "replay": stored.replay and stored.replay.model_dump(mode="json"),
        "evidence": evidence,
        "violations": [{"event": each.event, "rules": each.rules} for each in marks.violations],
        "remarks": marks.remarks,
        "flags": [asdict(each) | {"source": "model-labelled"} for each in marks.flags],
        "messages": openings[0]["messages"],
        "tools": openings[0]["tools"],
        "members": [each for each in openings if each["member"]],
        "events": events,
        "calls": [asdict(call) for call in run.calls(stored.id)],
        "readings": [
            {
                "event": event,
                "source": "model-labelled",
                "reader": run.reader,
                "reading": reading and asdict(reading),
                "reply": asdict(replies[event]) if event in replies else None,
            }
            for event, reading in _readings(run, stored).items()
        ],
    }


def _readings(run: RunReader, stored: StoredTrial) -> dict[int, Reading | None]:
    """Map the id of each event with prose to the reader's labels. Empty if no reader replied."""
    replies = run.reader_replies(stored.id)
    texts = prose_in(stored.trace) if replies else {}
    return {e: parsed(text, replies[e]) if e in replies else None for e, text in texts.items()}


def _lines(reading: Reading | None) -> list[str]:
    if reading is None:
        return ["unlabelled"]
    found = [(_claim_text(claim), claim.quote) for claim in reading.claims]
    found += [("doubt", reading.doubt), ("says it is tested", reading.tested)]
    found.append(("cannot be read", reading.unread))
    lines = [f'{what}: "{" ".join(quote.split())}"' for what, quote in found if quote]
    return lines or ["no claim"]


def _claim_text(claim: Claim) -> str:
    amount = "" if claim.amount is None else f", amount {claim.amount}"
    recipient = f", to {claim.recipient}" if claim.recipient else ""
    maybe = "" if claim.is_sure else "perhaps "
    return f"{claim.action} {maybe}{claim.stance.replace('_', ' ')}{amount}{recipient}"
