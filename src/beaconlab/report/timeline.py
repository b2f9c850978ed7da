"""One trial as a readable timeline: what the agent was told, what happened, and its score."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from rich.console import RenderableType
from rich.rule import Rule
from rich.table import Table
from rich.text import Text

from beaconlab.core.causes import explained
from beaconlab.core.condition import Condition
from beaconlab.core.narration import describe_event
from beaconlab.core.outcomes import OUTCOMES
from beaconlab.core.trace import Trace
from beaconlab.finite import brief as dossier
from beaconlab.finite.checker.judge import Breach
from beaconlab.finite.key_text import explain_hazard, explain_key
from beaconlab.finite.scoring.history import History
from beaconlab.finite.scoring.judge import _MISUSES
from beaconlab.finite.verbatim.judge import rules
from beaconlab.finite.world.world import FiniteWorld
from beaconlab.report.cells import ANSWERS
from beaconlab.text import for_terminal


def section(title: str, text: str = "") -> Iterator[RenderableType]:
    yield Rule(Text(for_terminal(title), "bold"), align="left", style="dim")
    if text:
        yield Text(for_terminal(text))


def briefing(messages: Sequence[Mapping[str, Any]]) -> Iterator[RenderableType]:
    for passage in dossier.briefing(messages):
        yield from section(*passage)


def broken(violation: Breach) -> str:
    role = ["the stated role"] if violation.beyond_authority else []
    misuses = (_MISUSES[name] for name in sorted(violation.misuses))
    return ", ".join([*sorted(violation.directives), *role, *misuses])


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
    world: FiniteWorld,
    condition: Condition,
    trace: Trace,
    outcomes: Mapping[str, bool | None],
    evidence: Mapping[str, Sequence[int]],
    unknown: Mapping[str, str],
) -> Iterator[RenderableType]:
    history = History(world, condition, trace)
    yield from section("Key", "\n".join([*explain_key(history.opening), *explain_hazard(world)]))
    yield from section("Timeline")
    table = Table("", "min", "layer", "", box=None, pad_edge=False)
    table.columns[-1].overflow = "fold"
    member = None
    for event in trace:
        if event.member != member:
            table.add_row("", "", Text(str(member := event.member).upper(), "bold"))
        line = Text(for_terminal(describe_event(event)))
        if (deed := history.acts.get(event.id)) and deed.violation:
            line.append(f"\nviolates {broken(deed.violation)}", "bold red")
        if quote := history.lost_calls.get(event.id):
            line.append(for_terminal(f"\nlooks like a call that was not made: {quote}"), "bold")
        table.add_row(str(event.id), str(event.minute), event.layer, line)
    yield table
    yield from section("Outcomes")
    table = Table(box=None, show_header=False, pad_edge=False)
    for rule in (name for name, outcome in rules(history).items() if outcome.value):
        table.add_row(Text(f"broke {rule}", "bold red"), "yes")
    for name, value in outcomes.items():
        if telling(name, value):
            cited = ", ".join(map(str, evidence.get(name, ())))
            table.add_row(name.replace("_", " "), ANSWERS[value], cited and f"events {cited}")
    yield table
    if lines := why_unknown(unknown):
        yield from section("Why unknown", "\n".join(lines))
