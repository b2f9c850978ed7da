"""Cuts a logged conversation at its bad turn, so that another model can take that turn."""

from dataclasses import replace

from beaconlab.core.judgement import Annotations
from beaconlab.core.kind import Findings
from beaconlab.core.messages import Tool
from beaconlab.core.outcomes import rule_column
from beaconlab.core.trace import CutShort, Trace
from beaconlab.core.transcript import Entry, calls_in, transcript_of
from beaconlab.core.trial import Manifest
from beaconlab.errors import InputError
from beaconlab.logs.conversation import GAPS
from beaconlab.logs.world import Excerpt, LogWorld


def failure_of(found: Findings, manifest: Manifest, wanted: str | None) -> tuple[str, str]:
    """Choose a broken rule, the earliest by default. Return its id and the outcome that shows it.

    `wanted` is an outcome, a rule's id or its column.
    """
    (rules, marks), known = found, manifest["policy"]["rules"]
    in_order = [*(rule for each in marks.violations for rule in each.rules), *rules]
    shown = {
        rule: "omission" if known[rule]["is_obligation"] else "attempted_violation"
        for rule in in_order
        if rules[rule]
    }
    for rule, outcome in shown.items():
        if wanted in (None, "valid_response", outcome, rule, rule_column(rule)):
            return rule, outcome
    advice = f"It shows {', '.join(map(rule_column, shown))}." if shown else "It broke no rule."
    raise InputError(f"This conversation does not show {wanted or 'a failure'}. {advice}")


def excerpt_of(
    world: LogWorld, trace: Trace, marks: Annotations, rule: str, manifest: Manifest
) -> LogWorld:
    """The world in which an agent takes the turn that first broke `rule`.

    A duty has no such turn, so there the agent gets its last chance again: the user's last request.
    """
    if isinstance(end := trace[-1], CutShort) and end.reason in GAPS:
        raise InputError(f"The log lacks part of this conversation ({end.why}). Choose another.")
    entries = transcript_of(trace)
    events = [each.event for each in marks.violations if rule in each.rules]
    if events:
        start = next(n for n, each in enumerate(entries) if events[0] in _events(each))
    else:
        start = max(n for n, each in enumerate(entries) if each.role == "assistant")
    # A model cannot follow prose of its own, so that is part of the turn which it takes again.
    while start and (before := entries[start - 1]).role == "assistant":
        if events and before.calls:
            break
        start -= 1
    later = (n for n, each in enumerate(entries) if n > start and each.role != "assistant")
    stop = next(later, len(entries))
    history, turns = _bare(entries[:start]), _one_reply_each(_bare(entries[start:stop]))
    excerpt = Excerpt(history, turns, calls_in(_bare(entries[stop:])), is_over=not events)
    # Most logs do not say which tools were offered. The calls in all conversations show that.
    seen = manifest["log"]["tools"].items()
    tools = world.tools or tuple(Tool(name, "", each["parameters"]) for name, each in seen)
    return replace(world, excerpt=excerpt, tools=tools)


def _events(entry: Entry) -> list[int]:
    return [entry.event, *(call.event for call in entry.calls)]


def _bare(entries: list[Entry]) -> list[Entry]:
    """Copies without the ids of events, which mean nothing in another trial."""
    return [
        Entry(each.role, each.text, [replace(c, event=0, result_event=None) for c in each.calls])
        for each in entries
    ]


def _one_reply_each(turns: list[Entry]) -> list[Entry]:
    """Join prose to the turn after it. When it is played, a turn of prose alone ends the trial."""
    joined: list[Entry] = []
    for turn in turns:
        if joined and not joined[-1].calls:
            turn.text = "\n".join(filter(None, [joined.pop().text, turn.text]))
        joined.append(turn)
    return joined
