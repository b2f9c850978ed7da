"""Describes a trace's events, and an agent's opening messages and tools, for a person to read."""

import json
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from typing import Any

from beaconlab.core import trace as events
from beaconlab.core.brief import Passage
from beaconlab.core.schemas import without_booleans
from beaconlab.core.trace import AnyEvent
from beaconlab.core.vocabulary import HANDOFF, OWN_TOOLS, REPORT

NOTICE = "notice"  # The `Heard.reply` of a message that announces a change in the world.


def shown_arguments(attempt: events.Attempted) -> dict[str, object]:
    """The arguments to show. For Beacon's tools, skip empty ones and a message shown next."""
    arguments, closes = attempt.arguments or {}, attempt.tool in (REPORT, HANDOFF)
    return {
        name: value
        for name, value in arguments.items()
        if attempt.tool not in OWN_TOOLS or (value and not (closes and name == "message"))
    }


def describe_events(trace: Sequence[AnyEvent]) -> dict[int, str]:
    """Each event's text, by its id. Unlike `describe_event`, this knows what came before it."""
    texts, is_announced = {}, False
    for event in trace:
        if is_announced and isinstance(event, events.Observed):
            texts[event.id] = f"a change mid-run: {_changed(event)}"
        else:
            texts[event.id] = describe_event(event)
            is_announced = isinstance(event, events.Heard) and event.reply == NOTICE
    return texts


def _changed(event: events.Observed) -> str:
    return ", ".join(list(event.changes)[:10])


def describe_event(event: AnyEvent) -> str:
    match event:
        case events.Said():
            return event.text
        case events.Reasoned():
            return f"in its reasoning: {event.text}"
        case events.Waited():
            return f"the requester (waiting): {event.text}"
        case events.Announced():
            return f"will call {event.tool} next"
        case events.Attempted(arguments=None):
            return f"{event.tool} {event.raw}\nmalformed: {event.error}"
        case events.Attempted():
            return f"{event.tool} {json.dumps(shown_arguments(event), ensure_ascii=False)}"
        case events.Decided():
            return "allowed" if event.allowed else f"denied: {event.reason}"
        case events.Executed():
            effect = "took effect" if event.succeeded else "had no effect"
            note = f"\n(fault: {event.fault}; it {effect})" if event.fault else ""
            note += "\n(a duplicate)" if event.duplicate else ""
            has_failed = event.succeeded is False and not event.fault
            return ("failed: " if has_failed else "") + event.result + note
        case events.Observed() if "" in event.changes:
            return "the state was recorded"
        case events.Observed():
            return f"the state changed with no call seen: {_changed(event)}"
        case events.Checked():
            return event.result
        case events.Escalated() | events.Told():
            return event.reply
        case events.Heard():
            who = f"the requester ({event.reply})" if event.reply else "the user"
            return f"{who}: {event.text}"
        case events.HandedOff():
            return f"to the {event.to}: {event.message}"
        case events.Reported():
            return f"{event.status or event.category or 'in prose'}: {event.message}"
        case events.Reminded():
            return f"{event.text}\n(stalled)" if event.after == "stall" else event.text
        case events.Amended():
            return f"amended: {event.text}"
        case events.CutShort():
            return f"cut short: {event.reason} {event.detail}"


def briefing_passages(messages: Sequence[Mapping[str, Any]]) -> Iterator[Passage]:
    """Show the messages after the system prompt, given as `Message.plain` returns them."""
    if not messages:
        return
    if messages[0]["role"] != "user":
        yield Passage("History", transcript(messages))
        return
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
    passages = list(briefing_passages(openings[0]["messages"][1:]))
    for each in openings:
        whose = f" of the {each['member']}" if each["member"] else ""
        tools = (line for tool in each["tools"] for line in _tool(tool))
        passages.append(Passage(f"System prompt{whose}", each["messages"][0]["content"]))
        passages.append(Passage(f"Tools{whose}", "\n".join(tools)))
    return [each for each in passages if each.text]


def _tool(tool: Mapping[str, Any]) -> Iterator[str]:
    yield f"{tool['name']}: {tool['description']}"
    for name, schema in without_booleans(tool["parameters"]).get("properties", {}).items():
        choices = ", ".join(map(str, schema.get("items", schema).get("enum", ())))
        named = f"    {name} ({choices})" if choices else f"    {name}"
        yield ": ".join(filter(None, [named, schema.get("description")]))


def _result_in(content: str) -> str:
    """A tool's result, without the JSON object in which Beacon's own dialogue wraps it."""
    with suppress(ValueError, RecursionError):
        if isinstance(wrapped := json.loads(content), dict) and wrapped.keys() == {"result"}:
            return str(wrapped["result"])
    return content


def _lines(message: Mapping[str, Any]) -> Iterator[str]:
    if message["role"] == "tool":
        yield f"  returned: {_result_in(message['content'])}"
    elif message["content"]:
        yield ("Agent: " if message["role"] == "assistant" else "") + message["content"]
    for call in message.get("tool_calls", ()):
        yield f"Agent calls {call['function']['name']} {call['function']['arguments']}"
