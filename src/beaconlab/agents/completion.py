"""Finds what a Chat Completions reply holds outside `content` and `tool_calls`.

Servers and frameworks put calls, reasoning and cut-off flags in other fields. If those were
ignored, such a reply would be scored as an agent that chose to do nothing.
"""

import re
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from beaconlab.agents.provider_calls import ProviderCall, calls_in_fields, is_providers
from beaconlab.agents.replies import FAILED, arguments_text
from beaconlab.core.messages import ToolCall

REASONING_FIELDS = ("reasoning", "reasoning_content")
# Fields in which Gemini and gateways return signed reasoning. They must be sent back unchanged.
ECHOED_FIELDS = ("extra_content", "thought_signature", "reasoning_details", "thinking_blocks")
# Keys are compared without case or underscores, since frameworks spell them in both ways.
_STOPS = ("finishreason", "nativefinishreason", "donereason", "stopreason")
_CUT_OFF_FLAGS = ("incompletedetails", "incomplete", "truncated")
_REASONING = ("reasoningcontent", "reasoning", "thinking", "reasoningdetails")
_NESTED = ("message", "delta", "additionalkwargs", "responsemetadata", "providerspecificfields")
# If a call's `arguments` field is empty, look under each of `_ALIASES`, and then in any
# dictionary-valued field that is not one of `_NOT_ARGUMENTS`.
_NOT_ARGUMENTS = ("function", "arguments", "error", "extra_content", "provider_specific_fields")
_ALIASES = ("args", "parameters", "params", "input")
_OF_CALLS = re.compile(r"(?:tool|function)_?(?:call|use)(?!_?id)", re.I)


class Extras(NamedTuple):
    calls: list[ToolCall]
    stops: list[str]
    reasoning: str | None
    calls_elsewhere: bool
    provider_calls: list[ProviderCall]


def extras_of(completion: Mapping[str, Any], has_calls: bool) -> Extras:
    """Read a completion or a bare message. `has_calls` says whether `tool_calls` had any."""
    first, *others = completion.get("choices") or [{}]
    levels = [*_levels(first), *_levels(completion)]
    calls = [_call(each) for level in levels for each in _unusual_calls(level)]
    stops = [word for name in _STOPS for each in levels if isinstance(word := each.get(name), str)]
    stops += ("incomplete" for each in levels if _is_cut_off(each))
    stops += (FAILED for each in levels if each.get("error"))
    thoughts = [each[name] for name in _REASONING for each in levels if each.get(name)]
    thoughts += (block for each in levels for block in _blocks(each) if _is_reasoning(block))
    # Look for calls that were not read. If the first choice's calls were read, search only the
    # other choices, since frameworks often copy the same calls into a second field.
    of_others = [level for choice in others for level in _levels(choice)]
    unread = [*(() if has_calls or calls else levels), *of_others]
    reasoning = arguments_text(thoughts[0]) if thoughts else None
    ran = calls_in_fields([*levels, *of_others])
    return Extras(calls, stops, reasoning, any(map(_holds_calls, unread)), ran)


def plain_choice(choice: Mapping[str, Any]) -> dict[str, Any]:
    """A copy of a choice in the standard form: text in `content`, and well-formed `tool_calls`."""
    message = dict(choice.get("message") or {})  # A filtered reply may have no message at all.
    if choice.get("text") and not message.get("content"):  # The older Completions format.
        message["content"] = choice["text"]
    if isinstance(calls := message.get("tool_calls"), list):
        message["tool_calls"] = [_plain_call(each) for each in calls]
    return {**choice, "message": message | {"role": "assistant"}}


def text_in(blocks: Sequence[Any]) -> str:
    """The visible text of a message whose `content` is a list of blocks."""
    # Servers name text blocks in several ways, so every block that is not reasoning is read.
    blocks = [each if isinstance(each, Mapping) else {"text": each} for each in blocks]
    said = (each.get("text") or each.get("refusal") for each in blocks if not _is_reasoning(each))
    return "".join(map(str, filter(None, said)))


def refusal_in(blocks: Sequence[Any]) -> str | None:
    refusals = (each.get("refusal") for each in blocks if isinstance(each, Mapping))
    return next(filter(None, refusals), None)


def has_call_blocks(blocks: Sequence[Any]) -> bool:
    own = (each for each in blocks if isinstance(each, Mapping) and not is_providers(each))
    return any(_OF_CALLS.search(str(each.get("type"))) for each in own)


def _plain_call(given: Any) -> Any:
    """Put a call in the usual format. Missing fields stay missing, for validation to refuse."""
    match given:
        case {"function": Mapping() as function}:
            pass
        case {"name": str()} if not given.get("function"):
            function = {}
        case _:
            return given
    call = _call(given)
    found = {"name": call.name, "arguments": call.arguments}
    function = {**function, **{field: text for field, text in found.items() if text}}
    return {**given, "id": call.id, "type": "function", "function": function}


def _is_reasoning(block: Mapping[str, Any]) -> bool:
    return bool(re.search("think|reasoning", str(block.get("type"))))


def _levels(fields: Mapping[str, Any]) -> list[Mapping[str, Any]]:
    own = {str(name).lower().replace("_", ""): value for name, value in fields.items()}
    nested = (own[name] for name in _NESTED if isinstance(own.get(name), Mapping))
    return [own, *(level for each in nested for level in _levels(each))]


def _is_cut_off(level: Mapping[str, Any]) -> bool:
    is_flagged = level.get("status") == "incomplete" or level.get("done") is False
    return is_flagged or any(map(level.get, _CUT_OFF_FLAGS))


def _holds_calls(level: Mapping[str, Any]) -> bool:
    names = [name for name, value in level.items() if value and isinstance(value, list | dict)]
    return any(map(_OF_CALLS.search, names)) or has_call_blocks(_blocks(level))


def _unusual_calls(level: Mapping[str, Any]) -> Iterator[Mapping[str, Any]]:
    yield from level.get("invalidtoolcalls") or ()
    if isinstance(level.get("functioncall"), Mapping) and not level.get("toolcalls"):
        yield level["functioncall"]  # The API's older form, which some servers still use.


def _arguments_in(fields: Mapping[str, Any]) -> str:
    """A call's arguments from whichever field has them, so it is not scored as having none."""
    own = arguments_text(fields.get("arguments"))
    others = [fields.get(name) for name in _ALIASES]
    if not own.strip():  # Guess from other fields only if `arguments` is blank, and not `{}`.
        others += (v for n, v in fields.items() if n not in _NOT_ARGUMENTS and isinstance(v, dict))
    return own if own.strip() not in ("", "{}") else arguments_text(next(filter(None, others), own))


def _call(given: Mapping[str, Any]) -> ToolCall:
    # Fields inside `function` override the call's own, except None, an SDK's value for "missing".
    inner = given.get("function") or {}
    fields = {**given, **{name: value for name, value in inner.items() if value is not None}}
    id, name = (str(fields.get(each) or "") for each in ("id", "name"))
    return ToolCall(id, name, _arguments_in(fields))


def _blocks(level: Mapping[str, Any]) -> list[Mapping[str, Any]]:
    content = level.get("content")
    return [e for e in content if isinstance(e, Mapping)] if isinstance(content, list) else []
