"""Looks for a reply, or for tool calls, that a record keeps beside its list of messages."""

import re
from collections import Counter
from typing import Any

from beaconlab.core.transcript import calls_in
from beaconlab.logs.conversation import UNREAD_PART, Conversation
from beaconlab.logs.formats.contents import Json, parsed, text_of
from beaconlab.logs.formats.fields import lookup
from beaconlab.logs.formats.messages import MessageReader

_OF_CALLS = re.compile(
    r"(?:all_|executed_)?(?:tool|function)_?(?:calls?|uses?|invocations?)|tools_(?:used|called)"
    r"|actions|intermediate_steps",
    re.I,
)
_OF_A_REPLY = ("response", "response_body", "completion", "output", "outputs")
_HAS_A_MESSAGE = re.compile(r'"(?:content|text|message|choices|delta|parts|answer|tool\w*)":')
_NAMES = ("name", "function.name", "tool", "tool_name", "function", "action")


def values_beside(record: Json, has_response: bool) -> dict[str, Any]:
    """The values that `read_beside` needs. An empty one shows a request that got no reply."""
    keys = () if has_response else (*_OF_A_REPLY, "error")
    return {key: value for key, value in record.items() if key in keys or _OF_CALLS.fullmatch(key)}


def read_beside(reader: MessageReader, values: Json) -> None:
    conversation = reader.conversation
    for key, given in values.items():
        value = parsed(given) if isinstance(given, str) and given[:1] in "[{" else given
        if not value or key == "error":
            continue
        if key not in _OF_A_REPLY:
            is_lost = _has_other_calls(value, conversation)
        elif isinstance(value, str):
            is_lost = False
            _add_reply(reader, key, value)
        else:
            is_error = lookup(value, "error")
            is_lost = not (is_error or _is_answered(conversation)) and _has_a_message(value)
        if is_lost:
            conversation.note_gap(UNREAD_PART, f"the field {text_of(key)[:40]!r}")
    # A request that failed is usually sent again, and is then a part of that conversation.
    if not values.keys().isdisjoint(("response", "error")) and conversation.why_incomplete(False):
        conversation.is_request = True


def _add_reply(reader: MessageReader, key: str, text: str) -> None:
    conversation = reader.conversation
    if _is_answered(conversation):
        is_reply = key != "output" and text.strip() not in conversation.entries[-1].text
    else:
        is_reply = key != "output" or " " in text  # An `output` of one word is only a label.
        conversation.is_request |= is_reply
    if is_reply:
        reader.say("assistant", text)


def _is_answered(conversation: Conversation) -> bool:
    return any(each.role == "assistant" and not each.calls for each in conversation.entries[-1:])


def _has_a_message(value: Any) -> bool:
    return bool(_HAS_A_MESSAGE.search(text_of(value)))


def _has_other_calls(value: Any, conversation: Conversation) -> bool:
    """Such a list often just repeats the calls that are in the messages."""
    named = Counter(filter(None, map(_name_in, value if isinstance(value, list) else [value])))
    return bool(named - Counter(call.tool for call in calls_in(conversation.entries)))


def _name_in(call: Any) -> str | None:
    call = call[0] if isinstance(call, list) and call else call  # LangChain pairs it with a result.
    names = [call] if isinstance(call, str) else (lookup(call, each) for each in _NAMES)
    return next((each for each in names if isinstance(each, str)), None)
