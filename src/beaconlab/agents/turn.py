"""An agent's turn as outside code writes it: in the form of OpenAI's Chat Completions."""

import json
from collections.abc import Iterable, Mapping
from typing import Any, Literal

from pydantic import BaseModel, NonNegativeInt, ValidationError, model_validator

from beaconlab.errors import InputError
from beaconlab.language.messages import (
    Message,
    Reply,
    ToolCall,
    Usage,
    claim_id,
    without_surrogates,
)

# Prose, an assistant message or a whole completion. The last two may be an SDK's own objects.
Turn = str | Mapping[str, Any] | BaseModel

_STOPS: dict[str | None, Literal["end", "length", "refusal", "unknown"]] = {
    **dict.fromkeys((None, "stop", "tool_calls"), "end"),
    "length": "length",
    "content_filter": "refusal",
}


_BARE = {"id", "name", "type", "index", "function"}


class _Call(BaseModel):
    id: str | None = None
    name: str
    arguments: str | dict[str, Any] | None = None

    @model_validator(mode="before")
    @classmethod
    def _unwrapped(cls, given: Any) -> Any:
        nested = given.get("function") if isinstance(given, Mapping) else None
        given = {**given, **nested} if isinstance(nested, Mapping) else given
        # Otherwise another framework's word for them would be scored as a malformed call.
        if isinstance(given, Mapping) and "arguments" not in given and given.keys() - _BARE:
            raise ValueError(f"rename `{min(given.keys() - _BARE)}` to `arguments`")
        return given


class _Usage(BaseModel):
    prompt_tokens: NonNegativeInt = 0
    completion_tokens: NonNegativeInt = 0


class _Turn(BaseModel):
    content: str | None = None
    tool_calls: list[_Call] | None = None
    refusal: str | None = None
    finish_reason: str | None = None
    usage: _Usage | None = None
    model: str | None = None

    @model_validator(mode="before")
    @classmethod
    def _from_completion(cls, given: Any) -> Any:
        if not isinstance(given, Mapping):
            return given
        if choices := given.get("choices"):
            given = {**given, **choices[0], **choices[0].get("message", {})}
        # Otherwise a misspelt key would be scored as an agent that did nothing.
        if not given.keys() & {"content", "tool_calls"}:
            raise ValueError("it has neither `content` nor `tool_calls`")
        if given.get("function_call"):
            raise ValueError("put `function_call` in `tool_calls`")
        return given


def read_turn(turn: object, before: Iterable[Message]) -> Reply:
    if isinstance(turn, BaseModel):
        turn = turn.model_dump()
    try:
        read = _Turn.model_validate({"content": turn} if isinstance(turn, str) else turn)
    except ValidationError as failure:
        error = failure.errors()[0]
        where = "".join(f"{part}: " for part in error["loc"])
        raise InputError(
            f"Cannot read this {type(turn).__name__} as a turn ({where}{error['msg']}). Give "
            'text, or a message like {"tool_calls": [{"name": "refund", "arguments": {}}]}.'
        ) from None
    taken, calls = {call.id for message in before for call in message.calls}, []
    for each in read.tool_calls or ():
        given = each.arguments or ""
        raw = (
            given if isinstance(given, str) else json.dumps(given, ensure_ascii=False, default=str)
        )
        name, raw = without_surrogates(each.name), without_surrogates(raw)
        calls.append(ToolCall(claim_id(without_surrogates(each.id or ""), taken), name, raw))
    used, raw_stop = (
        read.usage or _Usage(),
        "content_filter" if read.refusal else read.finish_reason,
    )
    return Reply(
        text=without_surrogates(read.content or read.refusal or ""),
        calls=tuple(calls),
        stop=_STOPS.get(raw_stop, "unknown"),
        raw_stop=raw_stop,
        usage=Usage(used.prompt_tokens, used.completion_tokens),
        served_model=read.model,
    )
