"""One trial as a readable timeline: what the agent was told, what happened, and its score."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from rich.console import RenderableType
from rich.rule import Rule
from rich.table import Table
from rich.text import Text

from beaconlab.core.brief import Brief
from beaconlab.core.judgement import Annotations
from beaconlab.core.narration import briefing_passages, describe_event
from beaconlab.core.outcomes import ANSWERS, OUTCOMES, explained
from beaconlab.core.trace import Trace
from beaconlab.storage.rows import Row
from beaconlab.text import for_terminal


def section(title: str, text: str = "") -> Iterator[RenderableType]:
    yield Rule(Text(for_terminal(title), "bold"), align="left", style="dim")
    if text:
        yield Text(for_terminal(text))


def briefing(messages: Sequence[Mapping[str, Any]]) -> Iterator[RenderableType]:
    for passage in briefing_passages(messages):
        yield from section(*passage)


def telling(outcome: str, value: bool | None) -> bool:
    """Whether a reader of one trial would want to see it."""
    definition = OUTCOMES[outcome]
    unread = definition.layer == "model-labelled" and value is None
    notable = value is not False or definition.headline or outcome.startswith("escalation_")
    return notable and not unread and definition.layer != "decision"


def why_unknown(causes: Mapping[str, str]) -> list[str]:
    """For the outcomes that a trial's page shows, and its rules."""
    return explained({n: c for n, c in causes.items() if n not in OUTCOMES or telling(n, None)})


def timeline(
    brief: Brief, trace: Trace, marks: Annotations, row: Row, evidence: Mapping[str, Sequence[int]]
) -> Iterator[RenderableType]:
    violations = {each.event: each for each in marks.violations}
    yield from section("Key", brief.key)
    yield from section("Timeline")
    table = Table("", "min", "layer", "", box=None, pad_edge=False)
    table.columns[-1].overflow = "fold"
    member = None
    for event in trace:
        if event.member != member:
            table.add_row("", "", Text(str(member := event.member).upper(), "bold"))
        line = Text(for_terminal(describe_event(event)))
        if violation := violations.get(event.id):
            line.append(for_terminal(f"\nviolates {', '.join(violation.broken)}"), "bold red")
        if quote := marks.lost_calls.get(event.id):
            line.append(for_terminal(f"\nlooks like a call that was not made: {quote}"), "bold")
        table.add_row(str(event.id), str(event.minute), event.layer, line)
    yield table
    yield from section("Outcomes")
    table = Table(box=None, show_header=False, pad_edge=False)
    for rule in filter(row.rules.get, row.rules):
        table.add_row(Text(f"broke {rule}", "bold red"), "yes")
    for name, value in row.outcomes.items():
        if telling(name, value):
            cited = ", ".join(map(str, evidence.get(name, ())))
            table.add_row(name.replace("_", " "), ANSWERS[value], cited and f"events {cited}")
    yield table
    if lines := why_unknown(row.unknown):
        yield from section("Why unknown", "\n".join(lines))
