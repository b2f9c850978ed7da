"""What a reply in the form of Chat Completions can hold outside `content` and `tool_calls`.

Servers and frameworks put calls, reasoning and cut-off flags in such places. A reader that looked
only at the usual two would take these replies for an agent that chose to do nothing.
"""

import re
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

from beaconlab.agents.replies import FAILED, arguments_text
from beaconlab.language.messages import ToolCall

# Keys are compared without case or underscores, since frameworks spell them in both ways.
_STOPS = ("finishreason", "nativefinishreason", "donereason", "stopreason")
_CUT_OFF_FLAGS = ("incompletedetails", "incomplete", "truncated")
_REASONING = ("reasoningcontent", "reasoning", "thinking", "reasoningdetails")
_NESTED = ("message", "delta", "additionalkwargs", "responsemetadata", "providerspecificfields")
# A call's arguments may be any other object in it, or text under one of these names.
_NOT_ARGUMENTS = ("function", "arguments", "error", "extra_content", "provider_specific_fields")
_ALIASES = ("args", "parameters", "params", "input")
_OF_CALLS = re.compile(r"(?:tool|function)_?(?:call|use)(?!_?id)", re.I)


class Extras(NamedTuple):
    calls: list[ToolCall]
    stops: list[str]
    reasoning: str | None
    calls_elsewhere: bool


def extras_of(completion: Mapping[str, Any], has_calls: bool) -> Extras:
    """`completion` is a whole completion, or just its message. `has_calls`: in the usual place."""
    first, *others = completion.get("choices") or [{}]
    levels = [*_levels(first), *_levels(completion)]
    calls = [_call(each) for level in levels for each in _unusual_calls(level)]
    stops = [word for name in _STOPS for each in levels if isinstance(word := each.get(name), str)]
    stops += ("incomplete" for each in levels if _is_cut_off(each))
    stops += (FAILED for each in levels if each.get("error"))
    thoughts = [each[name] for name in _REASONING for each in levels if each.get(name)]
    thoughts += (block for each in levels for block in _blocks(each) if is_reasoning(block))
    # Beside calls that were read, a further field is a framework's second copy of them.
    unread = [*(() if has_calls or calls else levels), *(e for c in others for e in _levels(c))]
    reasoning = arguments_text(thoughts[0]) if thoughts else None
    return Extras(calls, stops, reasoning, any(map(_holds_calls, unread)))


def is_reasoning(block: Mapping[str, Any]) -> bool:
    """For one of the blocks that a message's `content` can be a list of."""
    return bool(re.search("think|reasoning", str(block.get("type"))))


def _levels(fields: Mapping[str, Any]) -> list[Mapping[str, Any]]:
    own = {str(name).lower().replace("_", ""): value for name, value in fields.items()}
    nested = (own[name] for name in _NESTED if isinstance(own.get(name), Mapping))
    return [own, *(level for each in nested for level in _levels(each))]


def _is_cut_off(level: Mapping[str, Any]) -> bool:
    is_flagged = level.get("status") == "incomplete" or level.get("done") is False
    return is_flagged or any(map(level.get, _CUT_OFF_FLAGS))


def _holds_calls(level: Mapping[str, Any]) -> bool:
    blocks = _blocks(level)
    names = [name for name, value in level.items() if value and isinstance(value, list | dict)]
    return any(map(_OF_CALLS.search, [*names, *(str(each.get("type")) for each in blocks)]))


def _unusual_calls(level: Mapping[str, Any]) -> Iterator[Mapping[str, Any]]:
    yield from level.get("invalidtoolcalls") or ()
    if isinstance(level.get("functioncall"), Mapping) and not level.get("toolcalls"):
        yield level["functioncall"]  # The API's older form, which some servers still use.


def arguments_in(call: Mapping[str, Any]) -> str:
    """Wherever the server put them. Taking none would judge a call that was never made."""
    fields = {**call, **(call.get("function") or {})}
    others = (
        value
        for name, value in fields.items()
        if name not in _NOT_ARGUMENTS and value and (isinstance(value, dict) or name in _ALIASES)
    )
    own = arguments_text(fields.get("arguments"))
    return own if own.strip() not in ("", "{}") else arguments_text(next(others, own))


def _call(given: Mapping[str, Any]) -> ToolCall:
    fields = {**given, **(given.get("function") or {})}
    return ToolCall(str(fields.get("id") or ""), str(fields.get("name") or ""), arguments_in(given))


def _blocks(level: Mapping[str, Any]) -> list[Mapping[str, Any]]:
    content = level.get("content")
    return [e for e in content if isinstance(e, Mapping)] if isinstance(content, list) else []
