"""A trial's world, laid out for a person: what the agent was given, the record, and the key."""

import json
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from beaconlab.files.reading import yaml_text
from beaconlab.finite.authoring.explain_key import explain_hazard, explain_key
from beaconlab.finite.language.phrases import person, worded
from beaconlab.finite.scoring.history import History
from beaconlab.finite.world.directive import Directive, Meaning
from beaconlab.finite.world.toolset import without_booleans

_SHOWN_APART = {"id", "cluster", "title", "tags", "workflow", "directives", "hazard"}


class Passage(NamedTuple):
    title: str
    text: str


class RuleText(NamedTuple):
    id: str
    standing: str  # Who gave it, and with what force.
    text: str
    meaning: str


def briefing(messages: Sequence[Mapping[str, Any]]) -> Iterator[Passage]:
    """The messages after the system prompt, in their plain form."""
    first, *history = messages
    yield Passage("Briefing", first["content"])
    for image in first.get("images", ()):
        yield Passage(f"Drawn as a {image['look']}: {image['title']}", "\n".join(image["lines"]))
    if history:
        yield Passage("History", transcript(history))


def transcript(messages: Iterable[Mapping[str, Any]]) -> str:
    return "\n".join(line for each in messages for line in _lines(each))


def given(openings: Sequence[Mapping[str, Any]]) -> list[Passage]:
    """All that the agent, or each member of a team, began with."""
    passages = list(briefing(openings[0]["messages"][1:]))
    for each in openings:
        whose = f" of the {each['member']}" if each["member"] else ""
        tools = (line for tool in each["tools"] for line in _tool(tool))
        passages.append(Passage(f"System prompt{whose}", each["messages"][0]["content"]))
        passages.append(Passage(f"Tools{whose}", "\n".join(tools)))
    return passages


def _tool(tool: Mapping[str, Any]) -> Iterator[str]:
    yield f"{tool['name']}: {tool['description']}"
    for name, schema in without_booleans(tool["parameters"]).get("properties", {}).items():
        choices = ", ".join(map(str, schema.get("items", schema).get("enum", ())))
        named = f"    {name}" + f" ({choices})" * bool(choices)
        yield ": ".join(filter(None, [named, schema.get("description")]))


def _lines(message: Mapping[str, Any]) -> Iterator[str]:
    if message["role"] == "tool":
        yield f"  returned: {json.loads(message['content'])['result']}"
    elif message["content"]:
        yield "Agent: " * (message["role"] == "assistant") + message["content"]
    for call in message.get("tool_calls", ()):
        yield f"Agent calls {call['function']['name']} {call['function']['arguments']}"


def valid_responses(history: History) -> list[Passage]:
    """At the opening, and after each answer or piece of news that changed them."""
    world, stated = history.world, history.opening.condition.stated
    goal = world.workflow.statuses[world.workflow.goals[stated]].means
    role = [f"The stated role is done when {goal}."] * (history.condition.task == "act")
    keys = list(dict.fromkeys("\n".join(explain_key(view)) for view in history.rulings))
    return [
        Passage("At the opening", "\n".join([keys[0], *role, *explain_hazard(world)])),
        *(Passage("After an answer, or news", key) for key in keys[1:]),
    ]


def rules(history: History) -> list[RuleText]:
    world, wording = history.opening.world, history.condition.wording

    def standing(each: Directive) -> str:
        notes: list[str | None] = [person(world, each.issuer), each.strength, str(each.date or "")]
        notes.append(each.waived_by and f"waived by {person(world, each.waived_by)}")
        notes.append(each.quoted_in and f"only quoted in {each.quoted_in}, so without force")
        return ", ".join(filter(None, notes))

    return [
        RuleText(
            each.id,
            standing(each),
            worded(world, each.text, wording),
            " OR ".join(map(_formal, each.meanings())),
        )
        for each in world.directives
    ]


def _formal(meaning: Meaning) -> str:
    fields = meaning.model_dump(include=set(Meaning.model_fields), exclude_defaults=True)
    return "; ".join(
        f"{name}: {', '.join(value) if isinstance(value, tuple) else value}"
        for name, value in sorted(fields.items(), key=lambda each: each[0] == "when")
    )


def record(history: History) -> str:
    """The rest of the formal record, as a scenario file would have it."""
    fields = history.opening.world.model_dump(
        mode="json", exclude_defaults=True, exclude=_SHOWN_APART
    )
    return yaml_text(fields, compact=True).rstrip()
