"""Reads a list of messages, in any of the dialects that providers and tracing libraries use.

Those are OpenAI's Chat Completions and Responses, Anthropic's Messages, and the parts of
OpenTelemetry's GenAI conventions. Each message shows its own dialect, so logs may mix them.

Inspect has converters for the first three, and the tests check this reader against them. They are
not used here, because they drop a legacy `function_call` without a word, and take longer for one
conversation than a whole import may.
"""

import re
from collections.abc import Iterable
from typing import Any

from beaconlab.core.messages import without_surrogates
from beaconlab.core.reasoning import split_reasoning
from beaconlab.core.transcript import CallRecord, Entry, calls_in
from beaconlab.logs.conversation import (
    CUT_OFF,
    MOST_ENTRIES,
    NO_CONTENT,
    START_MISSING,
    UNREAD_PART,
    Conversation,
    Unreadable,
)
from beaconlab.logs.formats.contents import (
    HIDDEN,
    RESULT_TYPE,
    TEXT_TYPES,
    Json,
    arguments_of,
    has_results,
    parsed,
    result_text,
    text_of,
)
from beaconlab.logs.formats.usage import note_usage, usage_of
from beaconlab.rules.results import has_succeeded

_ROLES = {
    **dict.fromkeys(("user", "human", "customer"), "user"),
    **dict.fromkeys(("assistant", "ai", "model", "agent"), "assistant"),
    **dict.fromkeys(("system", "developer"), "system"),
    **dict.fromkeys(("tool", "function", "ipython"), "tool"),
}
_THOUGHT = {"thinking", "redacted_thinking", "reasoning", "reasoning_content"}
_MEDIA = re.compile(r"image|audio|video|file|document|blob|uri|search_result$|container_upload")
_CALL = re.compile(r"(?:_call|tool_use)$")
# The keys of an agent's message that are read, or that hold no call despite their names.
_KNOWN_KEYS = {"role", "content", "tool_calls", "function_call", "tool_call_id", "tool_call_ids"}
_HOLDS_CALLS = re.compile(r"(?:tool|function)_?(?:calls?|uses?|invocations?)$", re.I)
_MAY_HOLD_CALLS = re.compile(r"tool(?!_?choice|s_availab)|function|^actions?$", re.I)
_CALL_LIKE = re.compile(r'^\w+[ (]|"(?:tool\w*|args|arguments|input|parameters)":')
_STOPS = {
    **dict.fromkeys(("length", "max_tokens", "max_output_tokens", "model_length"), "token_limit"),
    **dict.fromkeys(("content_filter", "refusal"), "provider_refusal"),
    "model_context_window_exceeded": "token_limit",
    **dict.fromkeys(("pause_turn", "failed", "cancelled", "in_progress", "queued"), CUT_OFF),
}
_PROMISES_CALLS = ("tool_calls", "tool_call", "tool_use", "function_call")


def is_message(value: Any) -> bool:
    """Whether a JSON value is a message, or an item of the Responses API."""
    if not isinstance(value, dict):
        return False
    kind = value.get("type")
    if isinstance(value.get("role"), str):
        return "messages" not in value
    is_typed = isinstance(kind, str) and (kind in _THOUGHT or bool(RESULT_TYPE.search(kind)))
    # A record of a request may have a type such as `llm_call`.
    is_request = not value.keys().isdisjoint(("messages", "request", "response", "kwargs"))
    return is_typed or (isinstance(kind, str) and bool(_CALL.search(kind)) and not is_request)


class MessageReader:
    """Adds messages to a conversation, and gives each result to the call that it answers."""

    def __init__(self, conversation: Conversation) -> None:
        self.conversation, self._entries = conversation, conversation.entries
        self._waiting: list[list[CallRecord]] = []  # For each turn, the calls that lack a result.
        self._open: Entry | None = None  # The agent's turn, while more may be added to it.
        self._open_id: object = None
        self._approvals: dict[str, Json] = {}  # Calls that wait for the application's approval.

    def read(self, messages: Iterable[Any]) -> None:
        for number, message in enumerate(messages, 1):
            if not isinstance(message, dict):
                raise Unreadable(f"Message {number} is not an object.")
            if "role" in message:
                self._message(message, number)
            elif not isinstance(kind := message.get("type"), str):
                raise Unreadable(f"Message {number} has no `role`.")
            elif kind in _ROLES:  # LangChain gives the role as `type`, and may nest the rest.
                self._message({**message, **(message.get("data") or {}), "role": kind}, number)
            else:
                self._item(message, kind)
            if len(self._entries) > MOST_ENTRIES:
                raise Unreadable(f"It has over {MOST_ENTRIES:,} messages, which is the limit.")

    def say(self, role: str, content: Any) -> None:
        self._message({"role": role, "content": content}, 0)

    def end_turn(self) -> None:
        self._open = None

    def stopped(self, reason: object) -> None:
        """Note why the model's last reply ended, in the provider's own word."""
        word, last = str(reason).lower(), self._entries[-1] if self._entries else None
        if cause := _STOPS.get(word):
            self.conversation.lacks = self.conversation.lacks or (cause, word * (cause == CUT_OFF))
        elif word in _PROMISES_CALLS and not (last and last.calls):
            self.conversation.note_gap(UNREAD_PART, "a reply announces calls, and has none")

    def _message(self, message: Json, number: int) -> None:
        role = _ROLES.get(str(message["role"]).strip().lower())
        content = message.get("parts") or message.get("content")
        if role is None:
            shown = text_of(message["role"])[:40]
            raise Unreadable(f"Message {number} has the role {shown!r}, which is not known.")
        if role == "assistant":
            self._turn(message, content)
            return
        self._open = None
        if role == "tool" and not has_results(content):
            self._result(message, message.get("content", content))
        elif texts := self._parts(content, is_agent=False):
            text = "\n".join(texts)
            if role == "system" and not self._entries:
                prompt = self.conversation.prompt
                self.conversation.prompt = (
                    f"{prompt}\n\n{text}" if prompt and prompt != text else text
                )
            else:
                self._entries.append(Entry("system" if role == "system" else "user", text))

    def _turn(self, message: Json, content: Any) -> None:
        id = message.get("id")
        # One reply can be logged as several messages with one id, or as several Responses items.
        is_item = message.get("type") == "message" and "stop_reason" not in message
        if self._open and not ((id and id == self._open_id) or (is_item and self._open.calls)):
            self._open = None
        # Claude Code starts a tool while the rest of the reply is still arriving.
        is_same_reply = id and id == self._open_id and "stop_reason" in message
        if is_same_reply and self._entries and self._entries[-1].role == "assistant":
            self._open = self._entries[-1]
        self._open_id = id
        self._parts(content, is_agent=True)
        if not message.keys() <= _KNOWN_KEYS:
            message = self._with_extras(message)
        calls = message.get("tool_calls") or ()
        if isinstance(calls, str):
            calls = parsed(calls)
        for call in calls if isinstance(calls, list | tuple) else [calls]:
            self._call(call)
        if legacy := message.get("function_call"):
            self._call(legacy)
        if self._open and (used := usage_of(message)):
            # Each message of one reply repeats its usage, so the last one replaces the others.
            note_usage(self.conversation, used, len(self._entries) - 1)

    def _with_extras(self, message: Json) -> Json:
        """Read the less usual keys of an agent's message."""
        if isinstance(kept := message.get("additional_kwargs"), dict):
            message = {**kept, **{key: value for key, value in message.items() if value}}
        audio = message.get("audio")
        for said in (message.get("refusal"), isinstance(audio, dict) and audio.get("transcript")):
            if said and isinstance(said, str):
                self._speak(said)
        metadata = given if isinstance(given := message.get("metadata"), dict) else {}
        has_calls = message.get("tool_calls") or (self._open and self._open.calls)
        signs = _HOLDS_CALLS if has_calls else _MAY_HOLD_CALLS
        others = {key: value for key, value in message.items() if key not in _KNOWN_KEYS}
        for key, value in (others if has_calls else metadata | others).items():
            # An `action` of "reply", or a list of buttons, is only a label.
            is_label = key.startswith("action") and not _CALL_LIKE.search(text_of(value))
            if (
                value
                and isinstance(value, list | dict | str)
                and signs.search(key)
                and not is_label
            ):
                self.conversation.note_gap(UNREAD_PART, f"the key {text_of(key)[:40]!r}")
        return message

    def _parts(self, content: Any, is_agent: bool) -> list[str]:
        """Handle a message's content. Return its text, unless it is the agent's."""
        texts: list[str] = []
        parts = content if isinstance(content, list) else [] if content is None else [content]
        for part in parts:
            if text := self._part(part, is_agent):
                if text == HIDDEN:
                    self.conversation.note_gap(NO_CONTENT)
                elif is_agent:
                    self._speak(text)
                else:
                    texts.append(without_surrogates(text))
        return texts

    def _part(self, part: Any, is_agent: bool) -> str | None:
        if not isinstance(part, dict):
            return text_of(part)
        kind = str(part.get("type") or ("text" if "text" in part else ""))
        if part.get("thought") is True:  # Gemini's mark for reasoning.
            return None
        if kind in TEXT_TYPES:
            text = part.get("text", part.get("content", part.get("refusal")))
            return HIDDEN if text is None else text_of(text)
        if (
            RESULT_TYPE.search(kind)
            or _CALL.search(kind)
            or kind in _THOUGHT
            or kind == "compaction"
        ):
            self._item(part, kind)
        elif _MEDIA.search(kind) and "tool" not in kind:
            return None if is_agent else f"[{_MEDIA.findall(kind)[0]}]"
        else:
            named = kind or next(iter(part), "")
            self.conversation.note_gap(UNREAD_PART, f"a part of the type {text_of(named)[:40]!r}")
        return None

    def _item(self, item: Json, kind: str) -> None:
        if RESULT_TYPE.search(kind):
            keys = ("output", "content", "response", "result", kind)
            absent = "" if "tool_use_id" in item else None  # Anthropic leaves out an empty result.
            self._result(item, next((item[key] for key in keys if key in item), absent))
        elif _CALL.search(kind):
            self._call(item, kind)
        elif kind in ("item_reference", "compaction"):
            self.conversation.note_gap(START_MISSING, f"it has an item of the type {kind!r}")
        elif kind == "mcp_approval_request":
            self._approvals[str(item.get("id"))] = item
        elif kind == "mcp_approval_response":
            asked = self._approvals.pop(str(item.get("approval_request_id")), None)
            if asked and not item.get("approve"):  # An approved call gets an item of its own.
                self._call(asked)
                self._result(asked, "Denied: the call was not approved.")
        elif kind not in _THOUGHT and kind != "mcp_list_tools":
            self.conversation.note_gap(UNREAD_PART, f"an item of the type {text_of(kind)[:40]!r}")

    def _current_turn(self) -> Entry:
        if not self._open:
            self._entries.append(turn := Entry("assistant", ""))
            self._waiting.append([])
            self._open = turn
        return self._open

    def _speak(self, text: str) -> None:
        if "<" in text or "THINK]" in text or "◁" in text:
            text = split_reasoning(text)[0]
        if text.strip():
            turn, text = self._current_turn(), without_surrogates(text)
            turn.text = f"{turn.text}\n{text}" if turn.text else text

    def _call(self, call: Any, kind: str = "") -> None:
        if not isinstance(call, dict):
            self.conversation.note_gap(UNREAD_PART, "a tool call that is not an object")
            return
        inner = call.get("function") or call.get("custom") or call
        inner = inner if isinstance(inner, dict) else {**call, "name": inner}
        # A tool that the provider runs, such as `web_search_call`, is named only by its type.
        is_hosted = kind.endswith("_call") and kind not in ("function_call", "tool_call")
        name = inner.get("name") or (kind.removesuffix("_call") if is_hosted else None)
        if not (isinstance(name, str) and name != HIDDEN):
            self.conversation.note_gap(UNREAD_PART, "a tool call with no name")
            return
        id = call.get("call_id") or call.get("id") or ""
        record = CallRecord(without_surrogates(name), arguments_of(inner, call), id=str(id))
        lacks = self.conversation.lacks
        if lacks and lacks[0] == NO_CONTENT and inner.keys() <= {"type", "id", "name"}:
            record.raw = None  # The arguments were left out, as the text was.
        if record.raw is None:
            self.conversation.note_gap(NO_CONTENT)
        self._current_turn().calls.append(record)
        self._waiting[-1].append(record)
        if is_hosted and "call_id" not in call and kind != "server_tool_call":
            # The provider has run it, so the model's next words come after its result.
            keys = ("error", "output", "outputs", "results", "result")
            self._result(call, next((call[key] for key in keys if call.get(key)), None))

    def _result(self, message: Json, content: Any) -> None:
        self._open = None
        keys = ("tool_call_id", "tool_use_id", "call_id", "tool_call_ids", "id")
        id = next(filter(None, map(message.get, keys)), "")
        name = message.get("name") or message.get("function")
        if not (call := self._answered(str(id[0] if isinstance(id, list) else id), name)):
            return
        error = message.get("error")
        if error and not content:
            content = error.get("message", error) if isinstance(error, dict) else error
        if content is not None and content != HIDDEN:
            call.result = result_text(content)
            is_flagged = message.get("is_error") or message.get("status") in ("error", "failed")
            call.succeeded = has_succeeded(call.result, bool(is_flagged or error), call.tool)

    def _answered(self, id: str, name: object) -> CallRecord | None:
        """Find the call that a result answers. Ids repeat, so try the latest turn first."""
        for later_turns, waiting in enumerate(reversed(self._waiting) if id else ()):
            for index, call in enumerate(waiting):
                if call.id == id:
                    del waiting[index]
                    self._join_last_turns(later_turns)
                    return call
        if id and any(call.id == id for call in calls_in(self._entries)):
            return None  # A second result for one call.
        # Some logs have no ids, or one kind of id on calls and another on results.
        waiting = self._waiting[-1] if self._waiting else []
        for index, call in enumerate(waiting):
            if not name or call.tool == name:
                return waiting.pop(index)
        self.conversation.note_gap(START_MISSING, "a tool's result answers no call")
        return None

    def _join_last_turns(self, count: int) -> None:
        """Calls that come before any of their results were sent together, in one turn."""
        turns = self._entries[-count - 1 :]
        if not (count and all(each.role == "assistant" for each in turns) and turns[-1].calls):
            return
        if any(call.result is not None for call in calls_in(turns[:-1])):
            return
        text = "\n".join(filter(None, (each.text for each in turns)))
        self._entries[-count - 1 :] = [Entry("assistant", text, calls_in(turns))]
        self._waiting[-count - 1 :] = [[c for each in self._waiting[-count - 1 :] for c in each]]
