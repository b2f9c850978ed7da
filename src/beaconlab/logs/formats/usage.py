"""Reads the tokens, cost and time that a log records for a reply, and adds up a conversation's."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import partial
from typing import Any

from beaconlab.logs.conversation import Conversation, Used
from beaconlab.logs.formats.fields import lookup

# Each figure's names in a reply's `usage`, in LangChain's `usage_metadata` and in a span.
_NAMES = {
    "input_tokens": (
        *("prompt_tokens", "input_tokens", "llm.token_count.prompt"),
        *("gen_ai.usage.input_tokens", "gen_ai.usage.prompt_tokens"),
    ),
    "output_tokens": (
        *("completion_tokens", "output_tokens", "llm.token_count.completion"),
        *("gen_ai.usage.output_tokens", "gen_ai.usage.completion_tokens"),
    ),
    "cached_tokens": (
        *("prompt_tokens_details.cached_tokens", "input_tokens_details.cached_tokens"),
        *("cache_read_input_tokens", "input_token_details.cache_read"),
        *("gen_ai.usage.cache_read.input_tokens", "llm.token_count.prompt_details.cache_read"),
    ),
    "cache_write_tokens": (
        *("cache_creation_input_tokens", "input_token_details.cache_creation"),
        "gen_ai.usage.cache_creation.input_tokens",
        "llm.token_count.prompt_details.cache_write",
    ),
    "reasoning_tokens": (
        *("completion_tokens_details.reasoning_tokens", "output_tokens_details.reasoning_tokens"),
        *("output_token_details.reasoning", "llm.token_count.completion_details.reasoning"),
        "gen_ai.usage.reasoning.output_tokens",
    ),
    "cost": ("cost", "gen_ai.usage.cost", "llm.cost.total"),
}
_PARTS = ("cached_tokens", "cache_write_tokens", "reasoning_tokens")
_LARGEST = 10**12  # A larger figure is damaged, and might not fit a column.
_YEAR_2001 = 1e9  # In seconds.


def usage_of(reply: Mapping[str, Any]) -> Used:
    """What a response or a message says that it used."""
    if not isinstance(given := reply.get("usage") or reply.get("usage_metadata"), dict):
        return {}
    used = _figures(partial(lookup, given))
    if "input_tokens" in used and "prompt_tokens" not in given:
        # Anthropic counts only the part of a prompt that was neither read from a cache nor written.
        keys = ("cache_read_input_tokens", "cache_creation_input_tokens")
        used["input_tokens"] += sum(int(_number(given.get(key)) or 0) for key in keys)
    if {"input_tokens", "output_tokens"} <= used.keys():
        # Gemini's thinking is billed as output, but some servers count it only in the total.
        rest = int(_number(given.get("total_tokens")) or 0) - used["input_tokens"]
        used["output_tokens"] = max(used["output_tokens"], rest)
    return _if_counted(used)


def usage_in(attributes: Mapping[str, Any]) -> Used:
    """What a span says that it used."""
    return _if_counted(_figures(attributes.get))


def _if_counted(used: Used) -> Used:
    """No prompt is empty, so such zeros stand for counts that the logger did not have."""
    return used if used.get("input_tokens") != 0 else {}


def _figures(value_at: Callable[[str], Any]) -> Used:
    used: Used = {}
    for name, paths in _NAMES.items():
        numbers = (_number(value_at(path)) for path in paths)
        if (number := next((each for each in numbers if each is not None), None)) is not None:
            used[name] = number if name == "cost" else int(number)
    return used


def duration(start: float, end: float) -> Used:
    """A span's time. Its unit is the one that puts its start in this century."""
    for per_second in (1, 1e3, 1e6, 1e9):
        if _YEAR_2001 < start / per_second < 5 * _YEAR_2001 and _number((end - start) / per_second):
            return {"seconds": (end - start) / per_second}
    return {}


def note_usage(conversation: Conversation, used: Used, since: int) -> None:
    """Record the usage of one reply, which made the entries from number `since` on."""
    entries = conversation.entries
    turns = [n for n in range(since, len(entries)) if entries[n].role == "assistant"]
    for number in turns if used else ():
        conversation.usage[number] = used if number == turns[-1] else dict.fromkeys(used, 0)


def turn_hashes(conversation: Conversation, hashes: Sequence[str]) -> Iterator[tuple[int, str]]:
    """The number of each of the agent's entries, and the one of `prefix_hashes` that ends there."""
    place = 0
    for number, entry in enumerate(conversation.entries):
        if entry.role == "assistant":
            yield number, hashes[place]
        place += 1 + sum(call.result is not None for call in entry.calls)


def total_usage(conversation: Conversation) -> Used:
    """The figures that the log has for every turn. A sum over only some would be too low."""
    if not conversation.usage:
        return {}
    entries = enumerate(conversation.entries)
    turns = [conversation.usage.get(n, {}) for n, entry in entries if entry.role == "assistant"]
    whole = {n for n in (*_NAMES, "seconds") if turns and all(n in each for each in turns)}
    parts = {n for n in _PARTS if "input_tokens" in whole and any(e.get(n) for e in turns)}
    names = sorted(whole - {*_PARTS} | parts)
    return {name: round(sum(each.get(name, 0) for each in turns), 9) for name in names}


def _number(value: Any) -> float | None:
    if isinstance(value, str) and value.isdecimal() and len(value) < len(str(_LARGEST)):
        return int(value)  # Some exporters write every attribute as text.
    is_number = isinstance(value, int | float) and not isinstance(value, bool)
    return value if is_number and 0 <= value < _LARGEST else None
