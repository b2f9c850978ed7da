"""Finds the conversation in one record: a list of messages, or a request with its response."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, NamedTuple

from beaconlab.errors import suggest
from beaconlab.logs.conversation import (
    START_MISSING,
    UNREAD_PART,
    Conversation,
    Place,
    Unreadable,
)
from beaconlab.logs.formats.beside import read_beside, values_beside
from beaconlab.logs.formats.contents import Json, decoded, text_of
from beaconlab.logs.formats.fields import fields_of, lookup, thread_in, time_in
from beaconlab.logs.formats.messages import MessageReader, is_message
from beaconlab.logs.formats.usage import note_usage, usage_of

# Where a record may keep its request and its response. "" is the record itself.
_REQUESTS = ("", "request", "request.body", "body", "request_body", "kwargs", "input", "inputs")
_RESPONSES = ("response.body", "response", "response_body", "completion", "output", "outputs", "")
_WITHIN_RESPONSES = ("message", "output.message", "messages")
_RESPONSE_KEYS = {*(path.partition(".")[0] for path in _RESPONSES), "choices"}
_BLOCKS = ("text", "thinking", "tool_use")  # Some logs keep only the content of a reply.
_PROMPTS = ("system", "instructions", "system_prompt")
_MESSAGES = ("messages", "input")


@dataclass(frozen=True)
class Layout:
    """What the user has said about the log's records."""

    messages: str | None = None  # The field that holds the conversation.
    cluster_by: str | None = None

    @property
    def wanted(self) -> list[str]:
        return [self.cluster_by] if self.cluster_by else []


class Exchange(NamedTuple):
    """A record, taken apart."""

    place: Place
    request: Json  # The object that holds the messages, and perhaps a prompt and tools.
    messages: list[Any]
    response: Json | None
    fields: dict[str, str]
    beside: Json = {}  # The record's other values that may hold a reply or calls.

    @property
    def previous(self) -> str | None:
        """The id of the response that this one continues, if the server keeps the history."""
        holders = (self.request, self.response or {})
        return next(filter(None, (each.get("previous_response_id") for each in holders)), None)

    @property
    def response_id(self) -> str | None:
        """Its response's id, if a later request can name that in place of the history."""
        response = self.response or {}
        return response.get("id") if isinstance(response.get("output"), list) else None


def exchange_in(record: Any, place: Place, layout: Layout) -> Exchange:
    """Take a record apart, or raise `Unreadable`."""
    if isinstance(record, list):
        return Exchange(place, {}, record, None, {})
    if not isinstance(record, dict):
        raise Unreadable("It is not a JSON object.")
    response = _response_in(record)
    request, messages = _request_in(record, layout.messages, has_response=bool(response))
    fields = fields_of(record, layout.wanted)
    fields.pop(layout.messages or "messages", None)
    if "model" not in fields and isinstance(name := (response or request).get("model"), str):
        fields["model"] = text_of(name)
    beside = values_beside(record, has_response=bool(response or layout.messages))
    return Exchange(place, request, messages, response, fields, beside)


def has_request(record: Json) -> bool:
    """Whether the record has a request's messages, in one of the usual places."""
    requests = (decoded(lookup(record, path)) for path in _REQUESTS[1:])
    return any(is_conversation(lookup(each, key)) for each in requests for key in _MESSAGES)


def records_within(record: Any, layout: Layout) -> list[Any] | None:
    """The records in a wrapper such as `{"data": [...]}`, or None if this is no wrapper."""
    for value in record.values() if isinstance(record, dict) else ():
        if isinstance(value, list) and value and not is_message(value[0]):
            for item in value[:5]:
                with suppress(Unreadable):
                    if is_conversation(exchange_in(item, Place("", 0), layout).messages):
                        return value
    return None


def conversation_of(*exchanges: Exchange) -> Conversation:
    """Read one exchange, or several of which each continues the one before."""
    first, last = exchanges[0], exchanges[-1]
    conversation = Conversation(last.place, fields=last.fields, is_request=bool(last.response))
    conversation.tools = tools_in(last.request.get("tools") or last.request.get("functions"))
    conversation.thread = thread_in(last.fields)
    conversation.time = time_in(last.fields) or time_in(last.response or {})
    if first.previous:
        conversation.note_gap(START_MISSING, "it continues a response that the log lacks")
    elif first.request.get("conversation") and first.response_id:
        conversation.note_gap(START_MISSING, "the provider kept its history")
    reader = MessageReader(conversation)
    sources = (last.request, last.response or {}, first.request)
    if prompt := _first(each.get(key) for each in sources for key in _PROMPTS):
        reader.say("system", prompt)
    for each in exchanges:
        if not _is_whole_history((each.response or {}).get("output")):
            reader.read(each.messages)
        if each.response:
            _read_response(reader, each.response, is_last=each is last)
    read_beside(reader, last.beside)
    if not conversation.entries and not conversation.lacks:
        raise Unreadable("It has no message of a user or an agent.")
    if not last.response and last.messages:
        ends = (last.messages[-1], last.request)
        reader.stopped(_first(e.get(k) for e in ends for k in ("finish_reason", "stop_reason")))
    return conversation


def tools_in(given: Any) -> list[dict[str, Any]]:
    """The function tools of a request. Ones that the provider runs have no schema to keep."""
    tools = []
    for each in listed if isinstance(listed := decoded(given), list) else ():
        each = decoded(each)
        tool = each.get("function", each) if isinstance(each, dict) else None
        if isinstance(tool, dict) and isinstance(tool.get("name"), str):
            schema = decoded(tool.get("parameters") or tool.get("input_schema"))
            is_sound = isinstance(schema, dict) and isinstance(schema.get("properties", {}), dict)
            tools.append(
                {
                    "name": text_of(tool["name"]),
                    "description": text_of(tool.get("description") or ""),
                    "parameters": schema if is_sound else {"type": "object"},
                }
            )
    return tools


def _request_in(record: Json, field: str | None, has_response: bool) -> tuple[Json, list[Any]]:
    if field:
        value = decoded(lookup(record, field))
        if isinstance(value, dict):
            return _request_in(value, None, has_response)
        if isinstance(value, list):
            return lookup(record, field.rpartition(".")[0]) or record, value
        if value is None:
            raise Unreadable(f"It has no field {field!r}. {suggest(field, _shown(record))}")
        raise Unreadable(f"Its field {field!r} is not a list of messages.")
    for path in _REQUESTS:
        request = decoded(lookup(record, path)) if path else record
        for key in _MESSAGES if isinstance(request, dict) else ():
            value = decoded(request.get(key))
            if isinstance(value, list) and (key == "messages" or is_conversation(value)):
                return request, value
            if key == "input" and isinstance(value, str) and has_response:
                return request, [{"role": "user", "content": value}]
    found = dict(_conversations_in(record))
    if has_response:
        found.pop("output", None)
    if len(found) == 1:
        return _request_in(record, next(iter(found)), has_response)
    if found:
        raise Unreadable(f"It has messages under {' and '.join(found)}. Choose with --messages.")
    if has_response:
        return record, []
    keys = ", ".join(_shown(record)[:8]) or "none"
    raise Unreadable(f"It has no list of messages (its fields: {keys}). Name one with --messages.")


def _conversations_in(record: Json, depth: int = 3) -> Iterator[tuple[str, Any]]:
    for key, value in record.items():
        if is_conversation(value := decoded(value) if depth == 3 else value):
            yield key, value
        elif isinstance(record[key], dict) and depth > 1:
            yield from ((f"{key}.{k}", v) for k, v in _conversations_in(value, depth - 1))


def is_conversation(value: Any) -> bool:
    return isinstance(value, list) and any(map(is_message, value[:3]))


def _response_in(record: Json) -> Json | None:
    if record.keys().isdisjoint(_RESPONSE_KEYS):
        return None
    for path in _RESPONSES:
        value = decoded(lookup(record, path)) if path else record
        if path and isinstance(value, list) and lookup(next(iter(value), None), "type") in _BLOCKS:
            return {"role": "assistant", "content": value}
        if path and is_conversation(value):
            return {**record, "output": value}
        if isinstance(value, dict):
            is_reply = bool(path) and value.get("role") == "assistant"
            if is_reply or value.get("choices") or is_conversation(value.get("output")):
                return value
            for inner in (lookup(value, each) for each in _WITHIN_RESPONSES if path):
                if is_message(inner) or is_conversation(inner):
                    return {**value, "output": inner if isinstance(inner, list) else [inner]}
    return None


def _is_whole_history(output: Any) -> bool:
    """Whether a response repeats its request, as the output of a LangGraph agent does."""
    messages = (e for e in output[:2] if isinstance(e, dict)) if isinstance(output, list) else ()
    roles = [str(each.get("role", each.get("type"))) for each in messages]
    return next((each for each in roles if each != "system"), None) in ("user", "human")


def _read_response(reader: MessageReader, response: Json, is_last: bool) -> None:
    conversation = reader.conversation
    entries, count = conversation.entries, len(conversation.entries)
    if not (entries or _is_whole_history(response.get("output"))):
        conversation.note_gap(START_MISSING, "it has a response without its request")
    reader.end_turn()
    if choices := response.get("choices"):
        first, *others = choices
        reader.read([{"role": "assistant", **first["message"]}])
        reason = first.get("finish_reason")
        if any(each["message"].get("tool_calls") for each in others):
            conversation.note_gap(UNREAD_PART, "a second choice has tool calls")
    elif "role" in response:
        reader.read([response])
        reason = response.get("stop_reason") or response.get("finish_reason")
    else:
        reader.read(response["output"])
        reason = (response.get("incomplete_details") or {}).get("reason") or response.get("status")
    # A logger that keeps the application's own list finds the reply already added to it.
    if count and entries[count:] == entries[count - 1 : count]:
        del entries[count:]
        count -= 1
    if not _is_whole_history(response.get("output")):
        note_usage(conversation, usage_of(response), count)
    if is_last:
        reader.stopped(reason)


def _first(values: Iterator[Any]) -> Any:
    return next(filter(None, values), None)


def _shown(record: Json) -> list[str]:
    return [text_of(key)[:40] for key in record]
