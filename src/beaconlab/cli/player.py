"""Lets a person play the agent in the terminal, for `beacon play`."""

import json
import shlex
from contextlib import suppress
from typing import Any

from beaconlab.cli.output import print_all
from beaconlab.core.condition import Condition
from beaconlab.core.journal import Journal
from beaconlab.core.messages import Message, Reply, Tool, ToolCall
from beaconlab.core.schemas import without_booleans
from beaconlab.core.session import TrialSession
from beaconlab.core.trial import Trial
from beaconlab.core.vocabulary import NEXT_ACTION
from beaconlab.core.world import World
from beaconlab.errors import unknown
from beaconlab.report.trial import briefing, section, timeline, verdict_section
from beaconlab.report.verdict import verdict_of
from beaconlab.storage.rows import Row

_HOW_TO_CALL = (
    "Type a tool's name to be asked for its arguments, or give them at once: "
    'name key=a,b key="some text". Type ? to see the tools again.'
)
_HOW_TO_SPEAK = " Any other line is said to the requester."


def play_in_terminal(world: World, condition: Condition) -> None:
    condition = condition.model_copy(update={"answer": "tools", "requester": "script"})
    session = TrialSession.of(Trial("", world, condition, 0), Journal.unsaved())
    try:
        while not session.ended:
            _play_member(session)
    except EOFError:
        print()  # Ctrl-D ends the trial, which is then scored as it stands.
    finally:
        session.close()
    scored, brief = session.score(), session.kind.brief(world, condition)
    evidence = {name: outcome.events for name, outcome in scored.outcomes.items()}
    row = Row.unstored(Trial("", world, condition, 0), scored)
    print_all(timeline(brief, session.trace, scored.annotations, row, evidence))
    print_all(verdict_section(verdict_of(brief, session.trace, scored.annotations, row, evidence)))


def _play_member(session: TrialSession) -> None:
    seat, tools = session.seat, {tool.name: tool for tool in session.tools}
    system, *others = session.messages
    print_all(section("System prompt", system.content))
    print_all(briefing([message.plain() for message in others]))
    can_speak = session.request().can_speak
    print_all(section("Tools", _help(session.tools) + (_HOW_TO_SPEAK if can_speak else "")))
    while not session.ended and session.seat == seat:
        if reply := _read_turn(tools, can_speak):
            seen = len(session.messages)
            session.step(reply)
            if session.seat == seat:
                print_all(map(_message_text, session.messages[seen + 1 :]))


def _message_text(message: Message) -> str:
    if message.role != "tool":
        return message.content
    result = message.data or {}
    status = f" (status: {result['status']})" if "status" in result else ""
    if "result" in result:
        return f"{result['result']}{status}"
    return f"Error: {result['error'].removeprefix('Error: ')}{status}"


def _help(tools: tuple[Tool, ...]) -> str:
    lines = [f"{tool.name}({', '.join(_fields(tool))}): {tool.description}" for tool in tools]
    return "\n".join([*lines, "", _HOW_TO_CALL])


def _fields(tool: Tool) -> dict[str, Any]:
    fields = without_booleans(tool.parameters).get("properties", {})
    return {n: field for n, field in fields.items() if n != NEXT_ACTION}


def _read_turn(tools: dict[str, Tool], can_speak: bool) -> Reply | None:
    line = input("> ")
    if can_speak and next(iter(line.split()), "?") not in (*tools, "?"):
        return Reply(line.strip())
    call = _read_call(line, tools)
    return Reply(calls=(call,)) if call else None


def _read_call(line: str, tools: dict[str, Tool]) -> ToolCall | None:
    """Parse a typed call. After a typo, explain it and return None, so that it is not scored."""
    try:
        name, *pairs = shlex.split(line) or ["?"]
    except ValueError as error:
        print(f"{error}. Try again.")
        return None
    if name not in tools:
        print_all([_help(tuple(tools.values())) if name == "?" else unknown("tool", name, tools)])
        return None
    fields = _fields(tools[name])
    typed = {key: text for key, _, text in (pair.partition("=") for pair in pairs)}
    if unknown_keys := [key for key in typed if key not in fields]:
        print_all([unknown("argument", unknown_keys[0], fields)])
        return None
    for key, field in fields.items():
        required = key in tools[name].parameters.get("required", ())
        if key not in typed and (required or not pairs):
            print_all([f"  {hint}"] if (hint := _hint(field)) else [])
            answer = input(f"  {key}{'' if required else ' (optional)'}: ")
            if required or answer.strip():
                typed[key] = answer
    arguments = {key: _parse_value(fields[key], text) for key, text in typed.items()}
    return ToolCall("", name, json.dumps(arguments))


def _hint(field: dict[str, Any]) -> str:
    items = field.get("items", field)
    if field.get("type") == "object":
        options = [" ".join(f"{name}:VALUE" for name in field.get("properties", ()))]
    elif inner := items.get("properties"):
        options = [":".join("|".join(map(str, e.get("enum", [n]))) for n, e in inner.items())]
    else:
        options = list(map(str, items.get("enum", [])))
    choices = f"({', '.join(options)})" if options else ""
    return " ".join(filter(None, [field.get("description"), choices]))


def _parse_value(field: dict[str, Any], text: str) -> Any:
    if text.lstrip().startswith(("{", "[")) or field.get("type") in (
        "integer",
        "number",
        "boolean",
    ):
        with suppress(ValueError):
            return json.loads(text)
    if field.get("type") == "object":  # An object is typed as `name:a,b other:c`.
        pairs = (pair.partition(":")[::2] for pair in text.split())
        return {n: _parse_value(field.get("properties", {}).get(n, {}), v) for n, v in pairs}
    if field.get("type") != "array":
        return text.strip()
    items = text.replace(",", " ").split()
    if inner := field.get("items", {}).get("properties"):
        return [dict(zip(inner, item.split(":"), strict=False)) for item in items]
    return items
