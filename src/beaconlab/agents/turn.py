"""Reads a turn that the user's code returned, in the format of OpenAI's Chat Completions."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Any

from pydantic import BaseModel, NonNegativeInt, ValidationError, model_validator

from beaconlab.agents import completion
from beaconlab.agents.provider_calls import ProviderCall, cut_short_by
from beaconlab.agents.replies import arguments_text, read_reply
from beaconlab.core.messages import Message, Reply, ToolCall, Usage, echo_state
from beaconlab.errors import InputError

# Prose, an assistant message or a whole completion. The last two may be an SDK's own objects.
Turn = str | Mapping[str, Any] | BaseModel

_BARE = {"id", "name", "type", "index", "function"}
# Where providers put a model's reasoning or its signature, which they need back in later requests.
_ECHOED = sorted(
    [*completion.REASONING_FIELDS, *completion.ECHOED_FIELDS, "provider_specific_fields"]
)


class _Call(BaseModel):
    id: str | None = None
    name: str
    arguments: str | dict[str, Any] | None = None

    @model_validator(mode="before")
    @classmethod
    def _unwrapped(cls, given: Any) -> Any:
        nested = given.get("function") if isinstance(given, Mapping) else None
        given = {**given, **nested} if isinstance(nested, Mapping) else given
        # Refuse a call whose arguments seem to be under another key, such as `args`. That is the
        # user's mistake, but would be scored as the model's malformed call.
        lacks_arguments = isinstance(given, Mapping) and "arguments" not in given
        if lacks_arguments and (unknown := given.keys() - _BARE - {*_ECHOED}):
            raise ValueError(f"rename `{min(unknown)}` to `arguments`")
        return given


class _CacheUsage(BaseModel):
    cached_tokens: NonNegativeInt | None = None
    cache_write_tokens: NonNegativeInt | None = None


class _OutputUsage(BaseModel):
    reasoning_tokens: NonNegativeInt | None = None


class _Usage(BaseModel):
    prompt_tokens: NonNegativeInt | None = None
    completion_tokens: NonNegativeInt | None = None
    total_tokens: NonNegativeInt | None = None
    prompt_tokens_details: _CacheUsage | None = None
    completion_tokens_details: _OutputUsage | None = None

    def read(self) -> Usage:
        prompt, cache = self.prompt_tokens or 0, self.prompt_tokens_details or _CacheUsage()
        # Some servers bill reasoning that they count only in the total.
        output = max(self.completion_tokens or 0, (self.total_tokens or 0) - prompt)
        cached = min(prompt, cache.cached_tokens or 0)
        written = min(prompt - cached, cache.cache_write_tokens or 0)
        thought = min(
            output, (self.completion_tokens_details or _OutputUsage()).reasoning_tokens or 0
        )
        return Usage(prompt, output, cached, cache_write_tokens=written, reasoning_tokens=thought)


class _Turn(BaseModel):
    content: str | None = None
    tool_calls: list[_Call] | None = None
    refusal: str | None = None
    usage: _Usage | None = None
    model: str | None = None

    @model_validator(mode="before")
    @classmethod
    def _from_completion(cls, given: Any) -> Any:
        if not isinstance(given, Mapping):
            return given
        if choices := given.get("choices"):
            choice = completion.plain_choice(choices[0])
            given = {**given, **choice, **choice["message"]}
        elif "role" in given:  # A server's message, passed on without its completion.
            given = completion.plain_choice({"message": given})["message"]
        if isinstance(blocks := given.get("content"), list):
            if not given.get("tool_calls") and completion.has_call_blocks(blocks):
                raise ValueError("move the calls in `content` to `tool_calls`")
            refusal = given.get("refusal") or completion.refusal_in(blocks)
            given = {**given, "content": completion.text_in(blocks), "refusal": refusal}
        # Refuse a message with none of these keys, or a typo would be scored as doing nothing.
        if not given.keys() & {"content", "tool_calls", "invalid_tool_calls", "function_call"}:
            raise ValueError("it has neither `content` nor `tool_calls`")
        return given


def read_turn(turn: object, before: Iterable[Message]) -> Reply:
    return cut_short_by(*read_with_provider_calls(turn, before))


def read_with_provider_calls(
    turn: object, before: Iterable[Message]
) -> tuple[Reply, list[ProviderCall]]:
    given: Any = turn.model_dump(warnings=False) if isinstance(turn, BaseModel) else turn
    given = {"content": given} if isinstance(given, str) else given
    try:
        read = _Turn.model_validate(given)
    except ValidationError as failure:
        error = failure.errors()[0]
        where = "".join(f"{part}: " for part in error["loc"])
        raise InputError(
            f"Cannot read this {type(turn).__name__} as a turn ({where}{error['msg']}). Give "
            'text, or a message like {"tool_calls": [{"name": "refund", "arguments": {}}]}.'
        ) from None
    extras = completion.extras_of(given, has_calls=bool(read.tool_calls))
    written = read.tool_calls or ()
    calls = [ToolCall(call.id or "", call.name, arguments_text(call.arguments)) for call in written]
    stops = ["refusal"] if read.refusal else extras.stops
    usage = (read.usage or _Usage()).read()
    reply = read_reply(
        read.content or read.refusal or "",
        [*calls, *extras.calls],
        # A message that is not inside a completion may lack a stop reason. Assume a normal end.
        stops if stops or "choices" in given else ["end"],
        before,
        reasoning=extras.reasoning,
        calls_elsewhere=extras.calls_elsewhere,
        output_tokens=usage.output_tokens,
    )
    # With no model name, guess whether the function passed on a real server's message: a server
    # always gives a role, and a hand-written reply usually does not.
    relayed = not read.model and not given.keys().isdisjoint({"role", "choices"})
    message = given["choices"][0].get("message") if given.get("choices") else given
    state = _state_of(message or {})
    reply = replace(reply, usage=usage, served_model=read.model, relayed=relayed, state=state)
    return reply, extras.provider_calls


def _state_of(message: Mapping[str, Any]) -> str | None:
    own, *of_calls = (
        {name: each[name] for name in _ECHOED if each.get(name) is not None}
        for each in (message, *(message.get("tool_calls") or ()))
    )
    return echo_state(own, of_calls) if own or any(of_calls) else None
