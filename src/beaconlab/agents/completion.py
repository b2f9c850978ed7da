"""What a reply in the form of Chat Completions can hold outside `content` and `tool_calls`.

Servers and frameworks put calls, reasoning and cut-off flags in such places. A reader that looked
only at the usual two would take these replies for an agent that chose to do nothing.
"""

from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

from beaconlab.agents.replies import arguments_text
from beaconlab.language.messages import ToolCall

_STOPS = ("finish_reason", "native_finish_reason", "done_reason", "stop_reason")
_CUT_OFF_FLAGS = ("incomplete_details", "incomplete", "truncated")
_REASONING = ("reasoning_content", "reasoning", "thinking", "reasoning_details")
_NESTED = ("message", "additional_kwargs", "response_metadata")  # The last two are LangChain's.


class Extras(NamedTuple):
    calls: list[ToolCall]
    stops: list[str]
    reasoning: str | None
    calls_elsewhere: bool


def extras_of(completion: Mapping[str, Any]) -> Extras:
    """`completion` is a whole completion, or just its message."""
    first, *others = completion.get("choices") or [{}]
    levels = [*_levels(first), *_levels(completion)]
    # LangChain keeps a second copy of the calls that it has sorted into valid and invalid.
    is_sorted = completion.get("tool_calls") or completion.get("invalid_tool_calls")
    unsorted = None if is_sorted else (completion.get("additional_kwargs") or {}).get("tool_calls")
    calls = [*(each for level in levels for each in _unusual_calls(level)), *(unsorted or ())]
    stops = [word for name in _STOPS for each in levels if isinstance(word := each.get(name), str)]
    stops += ("incomplete" for each in levels if _is_cut_off(each))
    thoughts = [each[name] for name in _REASONING for each in levels if each.get(name)]
    return Extras(
        list(map(_call, calls)),
        stops,
        arguments_text(thoughts[0]) if thoughts else None,
        any(
            level.get("tool_calls") or any(_unusual_calls(level))
            for choice in others
            for level in _levels(choice)
        ),
    )


def _levels(fields: Mapping[str, Any]) -> list[Mapping[str, Any]]:
    nested = (fields[name] for name in _NESTED if isinstance(fields.get(name), Mapping))
    return [fields, *(level for each in nested for level in _levels(each))]


def _is_cut_off(level: Mapping[str, Any]) -> bool:
    return level.get("status") == "incomplete" or any(map(level.get, _CUT_OFF_FLAGS))


def _unusual_calls(level: Mapping[str, Any]) -> Iterator[Mapping[str, Any]]:
    yield from level.get("invalid_tool_calls") or ()
    if level.get("function_call") and not level.get("tool_calls"):
        yield level["function_call"]  # The API's older form, which some servers still use.


def _call(given: Mapping[str, Any]) -> ToolCall:
    fields = {**given, **(given.get("function") or {})}
    arguments = arguments_text(fields.get("arguments", fields.get("args")))
    return ToolCall(str(fields.get("id") or ""), str(fields.get("name") or ""), arguments)
