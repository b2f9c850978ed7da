"""Turns the parts of a model's response into a `Reply`, in the same way for every kind of agent.

Each adapter (HTTP, Python, Inspect, MCP, local) only takes its own format apart, so reasoning, lost
calls and cut-offs mean the same everywhere.
"""

import json
import re
from collections.abc import Iterable, Sequence
from contextlib import suppress
from typing import Any

from beaconlab.core.messages import Message, Reply, Stop, ToolCall, claim_id, without_surrogates
from beaconlab.core.reasoning import split_reasoning

# Stop reasons that Beacon gives to a reply that cannot be judged: it has reasoning and nothing
# else, or it has a tool call in a field that Beacon does not read.
REASONING_ONLY, LOST_CALL = "reasoning_only", "lost_call"
FAILED = "error"  # The provider reported an error, perhaps beside a normal stop reason.
MOST_TOKENS_OF_SILENCE = 32  # An empty reply with more output tokens had hidden content.

# The words with which providers and frameworks say why a reply stopped, in lower case.
_ENDS = {"stop", "end", "eos", "eos_token", "end_turn", "stop_sequence", "completed"}
_CALLS = {"tool_call", "tool_calls", "tool_use", "function_call"}
_LIMIT = re.compile(r"length|max_\w*tokens|context_window|incomplete|truncat")
_REFUSAL = re.compile(r"refusal|safety|sensitive|guardrail|prohibited_content|content_filter")
_UNPARSED_CALL = re.compile(r"tool_use_failed|malformed_function_call|unexpected_tool_call")
_CALLED_NAME = re.compile(
    r'<function=(?P<tag>[\w.-]+)>?|"name"\s*:\s*"([^"]*)"|(?:default_api[.:]|\bcall:)(\w+)\b(?!:)'
)


def read_reply(
    text: str,
    calls: Iterable[ToolCall],
    stops: Sequence[str | None],
    before: Iterable[Message] = (),
    *,
    reasoning: str | None = None,
    unparsed: str = "",
    calls_elsewhere: bool = False,
    output_tokens: int = 0,
) -> Reply:
    """A reply from its parts. The caller adds usage, the served model and state.

    - `stops`: every stop reason that the response gives, with the provider's own first.
    - `before`: the conversation so far, whose call ids the reply must not repeat.
    - `reasoning`: None if there was none, and "" if the provider keeps it hidden.
    - `unparsed`: what the model wrote, if the provider could not parse it as a call.
    - `calls_elsewhere`: whether it has calls that were not read, as in a second choice.
    """
    text, inline = split_reasoning(without_surrogates(text))
    thoughts = [without_surrogates(each) for each in (reasoning, inline) if each is not None]
    given = [each for each in stops if each]
    words, made = [each.lower() for each in given], list(calls)
    if any(map(_UNPARSED_CALL.search, words)):
        made.append(_unparsed_call(unparsed))
    stop, raw_stop = _stop(words, text, made), next(iter(given), None)
    has_thought = bool(thoughts) or output_tokens > MOST_TOKENS_OF_SILENCE
    if stop in ("end", "unknown") and calls_elsewhere:
        stop, raw_stop = "unknown", LOST_CALL
    elif stop == "end" and has_thought and not (made or text.strip()):
        # Servers can lose a call inside the reasoning, so this may not be a choice to do nothing.
        stop, raw_stop = "unknown", REASONING_ONLY
    taken = {call.id for message in before for call in message.calls}
    storable = (map(without_surrogates, (each.id, each.name, each.arguments)) for each in made)
    return Reply(
        text,
        tuple(ToolCall(claim_id(id, taken), name, raw) for id, name, raw in storable),
        stop,
        raw_stop,
        reasoning="\n".join(thoughts).strip(),
    )


def arguments_text(arguments: Any) -> str:
    if arguments is None or isinstance(arguments, str):
        return arguments or ""
    return json.dumps(arguments, ensure_ascii=False, default=str)


def _stop(words: list[str], text: str, calls: list[ToolCall]) -> Stop:
    if any(map(_REFUSAL.search, words)):
        return "refusal"
    if any(map(_LIMIT.search, words)):
        return "length"
    if FAILED in words and not any(map(_UNPARSED_CALL.search, words)):
        return "unknown"
    if any(word in _CALLS or _UNPARSED_CALL.search(word) for word in words):
        return "end" if calls else "unknown"  # The stop reason promises calls, so some must exist.
    if not words:
        return "end" if calls or text else "unknown"
    return "end" if _ENDS.intersection(words) else "unknown"


def _unparsed_call(written: str) -> ToolCall:
    with suppress(ValueError, KeyError, TypeError):
        call = json.loads(written)
        return ToolCall("", str(call["name"]), arguments_text(call["arguments"]))
    if not (named := _CALLED_NAME.search(written)):
        return ToolCall("", "", written)
    if named["tag"]:
        return ToolCall("", named["tag"], written[named.end() :].removesuffix("</function>"))
    return ToolCall("", named[2] or named[3] or "", written)
