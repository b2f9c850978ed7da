"""Reads logs that have one message in each record, such as the session files of coding agents."""

from collections.abc import Sequence
from itertools import groupby
from typing import Any, NamedTuple

from more_itertools import unique_everseen

from beaconlab.logs.conversation import (
    DAMAGED,
    SHORTEST_UNIQUE_ID,
    UNREAD_PART,
    Conversation,
    Place,
)
from beaconlab.logs.formats.contents import Json, text_of
from beaconlab.logs.formats.fields import fields_of, lookup, thread_in, time_in, user_in
from beaconlab.logs.formats.messages import is_message
from beaconlab.logs.formats.records import Exchange, conversation_of, is_conversation

# The types of the lines in Claude Code's and Codex's session files that hold no message.
_NOTES = {
    *("summary", "system", "file-history-snapshot", "queue-operation", "progress", "attachment"),
    *("custom-title", "last-prompt", "event_msg", "turn_context", "session_meta", "compacted"),
}
_OF_ONE_MESSAGE = {
    *("role", "content", "type", "name", "arguments", "tool_call_id", "call_id", "function_call"),
    *("message", "payload", "toolUseResult", "parts", "tool_calls"),
}


class Line(NamedTuple):
    place: Place
    session: str
    message: Json | None  # None if the line is damaged, or holds only a note.
    fields: dict[str, str]


def line_in(record: Any, place: Place) -> Line | None:
    """Read a record that is one line of a session. Return None for any other record."""
    if not isinstance(record, dict) or "messages" in record:
        return None
    if any(is_conversation(value) for key, value in record.items() if key not in _OF_ONE_MESSAGE):
        return None
    if record.get("type") == "progress" and is_message(lookup(record, "data.message.message")):
        agent = {"isSidechain": True, "agentId": record["data"].get("agentId", "helper")}
        record = {**record, **record["data"]["message"], **agent, "data": None}
    holders = (record, record.get("message"), record.get("payload"))
    if not (message := next(filter(is_message, holders), None) or _codex_message(record)):
        return Line(place, "", None, {}) if str(record.get("type")) in _NOTES else None
    fields = fields_of({key: value for key, value in record.items() if key not in _OF_ONE_MESSAGE})
    # Claude Code marks the lines of its helper agents, which have conversations of their own.
    helper = record.get("agentId", "helper") if record.get("isSidechain") else ""
    return Line(place, f"{thread_in(fields) or place.file} {text_of(helper)}", message, fields)


def names_its_session(message: Any) -> bool:
    """Whether a message is a row of a table, which may hold the messages of many sessions."""
    return is_message(message) and bool(thread_in(message))


def session_in(lines: Sequence[Line]) -> Conversation:
    kept = _in_order([each for each in lines if each.message])
    messages = _without_echoes([each.message for each in kept if each.message])
    # A field describes the conversation only if every line that has it agrees.
    fields = {name: value for each in kept for name, value in each.fields.items()}
    fields = {n: v for n, v in fields.items() if all(e.fields.get(n, v) == v for e in kept)}
    conversation = conversation_of(Exchange(kept[0].place, {}, messages, None, fields))
    if not all(each.message for each in lines):
        conversation.note_gap(DAMAGED)
    if not conversation.thread and (name := _grouping_field(kept)):
        advice = f"if its {name} tells conversations apart, name that field conversation_id"
        conversation.note_gap(UNREAD_PART, advice)
    users = {user_in(each.fields) for each in kept} - {""}
    if len(users) > 1 and len(conversation.thread) < SHORTEST_UNIQUE_ID:
        conversation.note_gap(UNREAD_PART, "several users share its id, so it may be several")
    conversation.thread = conversation.thread or kept[0].place.file
    conversation.session, conversation.time = kept[0].session, time_in(kept[0].fields)
    return conversation


def _in_order(lines: Sequence[Line]) -> list[Line]:
    """Put together the lines that several files have of one session. The files may overlap."""
    kept: list[Line] = []
    parts = [list(part) for _, part in groupby(lines, lambda each: each.place.file)]
    for part in sorted(parts, key=lambda each: time_in(each[0].fields)):
        ours, theirs = ([(each.message, each.fields) for each in e] for e in (kept, part))
        starts = (n for n, each in enumerate(ours) if each == theirs[0])
        overlaps = (n for n in starts if ours[n : n + len(part)] == theirs[: len(kept) - n])
        kept += part[len(kept) - next(overlaps, len(kept)) :]
    if len(parts) > 1 and all(time_in(each.fields) for each in kept):
        kept.sort(key=lambda each: time_in(each.fields))
    return list(unique_everseen(kept, lambda e: (e.fields.get("uuid", id(e)), str(e.message))))


def _grouping_field(lines: Sequence[Line]) -> str | None:
    """A field such as `ticket_id`, whose values each cover whole exchanges of a file's lines."""
    for name in (each for each in lines[0].fields if each.lower().endswith("id")):
        values = {each.fields.get(name) for each in lines}
        if None not in values and 1 < len(values) <= len(lines) / 2:
            return name
    return None


def _codex_message(record: Json) -> Json | None:
    payload = record.get("payload")
    if not isinstance(payload, dict):
        return None
    if record.get("type") == "session_meta" and isinstance(payload.get("base_instructions"), dict):
        return {"role": "system", "content": payload["base_instructions"].get("text")}
    role = {"user_message": "user", "agent_message": "assistant"}.get(str(payload.get("type")))
    return {"role": role, "content": payload.get("message"), "is_echo": True} if role else None


def _without_echoes(messages: Sequence[Json]) -> list[Json]:
    """Codex logs a message both as an item and as an event. Use the events only if they are all."""
    roles = {each.get("role") for each in messages if "is_echo" not in each}
    return [each for each in messages if "is_echo" not in each or each["role"] not in roles]
