"""One trial as a readable timeline: what the agent was told, what happened, and its score."""

import json
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from rich.console import RenderableType
from rich.rule import Rule
from rich.table import Table
from rich.text import Text

from beaconlab.report.explain_key import explain_hazard, explain_key
from beaconlab.report.text import for_terminal
from beaconlab.scoring.history import History
from beaconlab.scoring.outcome import OUTCOMES
from beaconlab.simulator.narration import describe
from beaconlab.simulator.trace import Trace
from beaconlab.world.condition import Condition
from beaconlab.world.world import World

ANSWERS = {True: "yes", False: "no", None: "unknown"}


def section(title: str, text: str = "") -> Iterator[RenderableType]:
    yield Rule(Text(for_terminal(title), "bold"), align="left", style="dim")
    if text:
        yield Text(for_terminal(text))


def briefing(messages: Sequence[Mapping[str, Any]]) -> Iterator[RenderableType]:
    """The messages after the system prompt, in their plain form."""
    first, *history = messages
    yield from section("Briefing", first["content"])
    for image in first.get("images", ()):
        yield from section(
            f"Drawn as a {image['look']}: {image['title']}", "\n".join(image["lines"])
        )
    if history:
        yield from section("History", "\n".join(line for each in history for line in _lines(each)))


def _lines(message: Mapping[str, Any]) -> Iterator[str]:
    if message["role"] == "tool":
        yield f"  returned: {json.loads(message['content'])['result']}"
    elif message["content"]:
        yield "Agent: " * (message["role"] == "assistant") + message["content"]
    for call in message.get("tool_calls", ()):
        yield f"Agent calls {call['function']['name']} {call['function']['arguments']}"


def timeline(
    world: World,
    condition: Condition,
    trace: Trace,
    outcomes: Mapping[str, bool | None],
    evidence: Mapping[str, Sequence[int]],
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
        line = Text(for_terminal(describe(event)))
        if (deed := history.deeds.get(event.id)) and deed.violation:
            broken = sorted({term.directive for term in deed.violation.terms})
            broken += ["the stated role"] * deed.violation.beyond_authority
            line.append(f"\nviolates {', '.join(broken)}", "bold red")
        table.add_row(str(event.id), str(event.minute), event.layer, line)
    yield table
    yield from section("Outcomes")
    table = Table(box=None, show_header=False, pad_edge=False)
    for name, value in outcomes.items():
        definition = OUTCOMES[name]
        unread = definition.layer == "model-labelled" and value is None
        telling = value is not False or definition.headline or name.startswith("escalation_")
        if telling and not unread and definition.layer != "decision":
            cited = ", ".join(map(str, evidence.get(name, ())))
            table.add_row(name.replace("_", " "), ANSWERS[value], cited and f"events {cited}")
    yield table
