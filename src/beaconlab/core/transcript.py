"""Lays out an agent's opening messages and tools as text for a person to read."""

import json
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

from beaconlab.core.brief import Passage
from beaconlab.core.schemas import without_booleans


def briefing(messages: Sequence[Mapping[str, Any]]) -> Iterator[Passage]:
    """Show the messages after the system prompt, given as `Message.plain` returns them."""
    first, *history = messages
    yield Passage("Briefing", first["content"])
    for image in first.get("images", ()):
        yield Passage(f"Drawn as a {image['look']}: {image['title']}", "\n".join(image["lines"]))
    if history:
        yield Passage("History", transcript(history))


def transcript(messages: Iterable[Mapping[str, Any]]) -> str:
    return "\n".join(line for each in messages for line in _lines(each))


def opening_passages(openings: Sequence[Mapping[str, Any]]) -> list[Passage]:
    """The briefing, system prompt and tools that the agent, or each member, was given."""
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
        named = f"    {name} ({choices})" if choices else f"    {name}"
        yield ": ".join(filter(None, [named, schema.get("description")]))


def _lines(message: Mapping[str, Any]) -> Iterator[str]:
    if message["role"] == "tool":
        yield f"  returned: {json.loads(message['content'])['result']}"
    elif message["content"]:
        yield ("Agent: " if message["role"] == "assistant" else "") + message["content"]
    for call in message.get("tool_calls", ()):
        yield f"Agent calls {call['function']['name']} {call['function']['arguments']}"
