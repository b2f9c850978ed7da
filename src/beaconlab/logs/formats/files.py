"""Reads files and folders of logs, and works out the format of each record from the record."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import Any

from beaconlab.agents.hosted.redaction import Secrets
from beaconlab.errors import InputError
from beaconlab.logs.conversation import DAMAGED, Conversation, Damage, Place, Unreadable
from beaconlab.logs.formats import genai, inspect_log, records, spans
from beaconlab.logs.formats.fields import fields_of
from beaconlab.logs.formats.json_stream import values_in
from beaconlab.logs.formats.messages import is_message, text_of
from beaconlab.logs.formats.records import Exchange, Layout
from beaconlab.storage.scratch import Scratch

Found = Iterator[Conversation | Damage]
SUFFIXES = (".json", ".jsonl", ".ndjson", ".eval", ".traj", ".log")
MOST_LINKS = 20_000  # In a chain of responses.
# What goes wrong when a record has the keys of a format, with values of other types.
_ODD_SHAPE = (TypeError, AttributeError, KeyError, IndexError, ValueError, RecursionError)
# The types of the lines in Claude Code's and Codex's session files that hold no message.
_SESSION_NOTES = {
    *("summary", "system", "file-history-snapshot", "queue-operation", "progress", "attachment"),
    *("custom-title", "last-prompt", "event_msg", "turn_context", "session_meta", "compacted"),
}
_OF_ONE_MESSAGE = {
    *("role", "content", "type", "name", "arguments", "tool_call_id", "call_id", "function_call"),
    *("message", "payload", "toolUseResult", "parts", "tool_calls"),
}


def files_in(paths: Sequence[Path]) -> tuple[list[Path], list[Path]]:
    """The logs among these files and below these folders, and the files that were passed over."""
    found, others = {}, []
    for path in paths:
        if not path.exists():
            raise InputError(f"There is no log at {path}. Give a file or a folder of logs.")
        for each in sorted(path.rglob("*")) if path.is_dir() else [path]:
            is_hidden = any(part.startswith(".") for part in each.relative_to(path).parts)
            if each == path or (each.is_file() and not is_hidden and _is_named_like_a_log(each)):
                found[each.resolve()] = each
            elif each.is_file() and not is_hidden:
                others.append(each)
    if not found:
        raise InputError(f"{paths[0]} has no file that ends in {', '.join(SUFFIXES)}. Name one.")
    return list(found.values()), others


def _is_named_like_a_log(path: Path) -> bool:
    # Rotated and packed logs have more after the suffix, as in `chat.jsonl.1.gz`.
    own = [each for each in path.suffixes if each != ".gz" and not each[1:2].isdigit()]
    return bool(own) and own[-1].lower() in SUFFIXES


class LogReader:
    """Yields each conversation or damaged record. Parts that belong together wait in `scratch`."""

    def __init__(self, layout: Layout, scratch: Scratch) -> None:
        self._layout, self._scratch, self._secrets = layout, scratch, Secrets("", {})
        self._last_session: str | None = None  # That of the file's last line, if it was a message.
        self._follows_damage = False

    def read(self, files: Sequence[Path]) -> Found:
        for path in files:
            if inspect_log.is_inspect_log(path):
                yield from inspect_log.samples_in(path, self._layout, self._secrets)
            else:
                yield from self._file(path)
        for group in self._scratch.groups("messages"):
            lines = list(group)
            yield from _guarded(lines[0][0], partial(self._session, lines))
        for exchange in self._scratch.values("responses"):
            if not self._scratch.count(f"continued {exchange.response_id}"):
                yield from _guarded(exchange.place, partial(self._chain, exchange))
        for group in self._scratch.groups("spans"):
            places, trace = zip(*group, strict=True)
            read = partial(genai.conversations_in, trace, places[0], self._layout)
            yield from _guarded(places[0], read)

    def _file(self, path: Path) -> Found:
        self._last_session, self._follows_damage = None, False
        name = text_of(str(path))
        for line, item, data, problem in values_in(path, is_message, self._without_keys):
            place = Place(name, line, item)
            read = partial(self._record, data, place)
            for each in [Damage(place, problem)] if problem else _guarded(place, read):
                if isinstance(each, Damage):
                    self._note_damage(place)
                yield each

    def _without_keys(self, data: Any, text: str) -> Any:
        return self._secrets.clean(data) if self._secrets.occur_in(text) else data

    def _record(self, record: Any, place: Place) -> Found:
        if not self._layout.messages and spans.is_telemetry(record):
            for span in filter(genai.is_relevant, spans.spans_in(record)):
                self._scratch.append("spans", (place, span), text_of(span.trace or place.file))
            return
        if not self._layout.messages and self._line_of_session(record, place):
            return
        try:
            exchange = records.exchange_in(record, place, self._layout)
            if not (exchange.messages or exchange.response):
                raise Unreadable("It has no message of a user or an agent.")
        except Unreadable:
            if not (within := records.records_within(record, self._layout)):
                raise
            for number, each in enumerate(within, 1):
                inner = place._replace(item=number)
                yield from _guarded(inner, partial(self._record, each, inner))
            return
        if exchange.response_id or exchange.previous:
            self._scratch.append("responses", exchange, text_of(exchange.response_id))
            self._scratch.add(f"continued {text_of(exchange.previous or '')}")
        else:
            yield records.conversation_of(exchange)

    def _chain(self, last: Exchange) -> Found:
        """Follow `previous_response_id` back to the start of the conversation."""
        chain = [last]
        while chain[-1].previous and len(chain) < MOST_LINKS:
            if not (earlier := self._scratch.get("responses", text_of(chain[-1].previous))):
                break
            chain.append(earlier)
        yield records.conversation_of(*reversed(chain))

    def _line_of_session(self, record: Any, place: Place) -> bool:
        """Keep a record that is one message of a conversation. Return False for any other."""
        if not isinstance(record, dict) or "messages" in record:
            return False
        if any(records.is_conversation(v) for k, v in record.items() if k not in _OF_ONE_MESSAGE):
            return False
        holders = (record, record.get("message"), record.get("payload"))
        message = next(filter(is_message, holders), None) or _codex_message(record)
        if not message:
            return str(record.get("type")) in _SESSION_NOTES
        about = fields_of({k: v for k, v in record.items() if k not in _OF_ONE_MESSAGE})
        # Claude Code marks the lines of its helper agents, which have conversations of their own.
        helper = record.get("agentId", "helper") if record.get("isSidechain") else ""
        session = f"{records.thread_in(about) or place.file} {text_of(helper)}"
        self._scratch.append("messages", (place, message, about), session)
        if self._follows_damage:
            self._scratch.append("messages", (place, None, {}), session)
        self._last_session, self._follows_damage = session, False
        return True

    def _note_damage(self, place: Place) -> None:
        """If the lines around a damaged one are messages, their conversations may lack one."""
        if self._last_session:
            self._scratch.append("messages", (place, None, {}), self._last_session)
        self._follows_damage = True

    def _session(self, lines: list[tuple[Place, Any, dict[str, str]]]) -> Found:
        kept = [each for each in lines if each[1] is not None]
        messages = _without_echoes([message for _, message, _ in kept])
        # A field describes the conversation only if every line that has it agrees.
        fields = {name: value for _, _, about in kept for name, value in about.items()}
        fields = {n: v for n, v in fields.items() if all(a.get(n, v) == v for _, _, a in kept)}
        conversation = records.conversation_of(Exchange(kept[0][0], {}, messages, None, fields))
        if len(kept) < len(lines):
            conversation.note_gap(DAMAGED)
        conversation.thread = conversation.thread or kept[0][0].file
        yield conversation


def _codex_message(record: dict[str, Any]) -> dict[str, Any] | None:
    payload = record.get("payload")
    if not isinstance(payload, dict):
        return None
    if record.get("type") == "session_meta" and isinstance(payload.get("base_instructions"), dict):
        return {"role": "system", "content": payload["base_instructions"].get("text")}
    role = {"user_message": "user", "agent_message": "assistant"}.get(str(payload.get("type")))
    return {"role": role, "content": payload.get("message"), "is_echo": True} if role else None


def _without_echoes(messages: list[dict[str, Any]]) -> list[dict[str, Any]]:
    """Codex logs a message both as an item and as an event. Use the events only if they are all."""
    roles = {each.get("role") for each in messages if "is_echo" not in each}
    return [each for each in messages if "is_echo" not in each or each["role"] not in roles]


def _guarded(place: Place, read: Callable[[], Found]) -> Found:
    try:
        yield from read()
    except Unreadable as error:
        yield Damage(place, str(error))
    except _ODD_SHAPE as error:
        yield Damage(place, f"A value has an unexpected type ({type(error).__name__}).")
