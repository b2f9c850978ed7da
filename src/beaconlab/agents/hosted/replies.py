"""Converts pydantic-ai's `ModelResponse` to Beacon's `Reply`."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from pydantic_ai.messages import ModelResponse, TextPart, ThinkingPart, ToolCallPart
from pydantic_core import PydanticSerializationError

from beaconlab.agents.completion import extras_of
from beaconlab.agents.hosted.conversation import RESPONSE, save
from beaconlab.agents.hosted.prices import price_tokens, tier_of
from beaconlab.agents.hosted.redaction import Secrets
from beaconlab.agents.native_tools import native_calls
from beaconlab.agents.provider_calls import calls_in_fields, cut_short_by
from beaconlab.agents.replies import arguments_text, read_reply
from beaconlab.core.agent import CallFailed
from beaconlab.core.messages import Message, Reply, ToolCall, Usage


def cleaned(response: ModelResponse, secrets: Secrets) -> ModelResponse:
    """The response without API keys, or the lone surrogates that cannot be stored as UTF-8."""
    response.provider_url = None
    try:
        if not secrets.occur_in(RESPONSE.dump_json(response).decode()):
            return response
    except PydanticSerializationError:  # A lone surrogate.
        pass
    response.model_name = secrets.clean(response.model_name)
    response.provider_response_id = secrets.clean(response.provider_response_id)
    response.provider_details = secrets.clean(response.provider_details)
    for part in response.parts:
        vars(part).update(secrets.clean(vars(part)))
    return response


def read(
    response: ModelResponse,
    body: Mapping[str, Any],
    before: Sequence[Message],
    model: str,
    url: str | None,
    requested_tier: str | None,
) -> Reply:
    """`body` is the raw JSON, with fields that pydantic-ai drops. `before` is the conversation."""
    details, tokens = response.provider_details or {}, response.usage
    text = "".join(part.content for part in response.parts if isinstance(part, TextPart))
    raw_stop = details.get("finish_reason") or details.get("block_reason")
    if not raw_stop and "refusal" in details:
        raw_stop, text = "refusal", text or details["refusal"]
    if not (response.parts or raw_stop or tokens.input_tokens):
        message = f"{model} sent a body with no reply in it."
        raise CallFailed("transient", message, may_be_billed=True)
    # Where the provider gives no stop reason, pydantic-ai makes up "stop".
    mapped = response.finish_reason if raw_stop or response.finish_reason != "stop" else None
    extras = extras_of(body if "choices" in body else {}, has_calls=bool(response.tool_calls))
    thoughts = [part.content for part in response.parts if isinstance(part, ThinkingPart)]
    calls = [
        ToolCall(part.tool_call_id, part.tool_name, arguments_text(part.args))
        for part in response.tool_calls
    ]
    gemini_candidate = (body.get("candidates") or [{}])[0]
    reply = read_reply(
        text,
        [*calls, *extras.calls],
        [raw_stop, mapped, *extras.stops],
        before,
        reasoning="\n".join(thoughts) if thoughts else extras.reasoning,
        unparsed=details.get("unparsed") or str(gemini_candidate.get("finishMessage") or ""),
        calls_elsewhere=extras.calls_elsewhere,
        output_tokens=tokens.output_tokens,
    )
    # pydantic-ai drops the items that it does not know, so the body is read too.
    ran = native_calls(response) or extras.provider_calls or calls_in_fields([body])
    reply = cut_short_by(reply, ran)
    _match_calls(response, reply.calls)
    cost = None
    if tokens.cost is not None:  # A gateway's own figure.
        cost = float(tokens.cost)
    elif tokens.input_tokens:
        # A provider may serve a request in another tier than was asked for, and bills that one.
        served_tier = tier_of({**(body.get("usage") or {}), **body, **details})
        cost = price_tokens(model, tokens, url, served_tier or requested_tier)
    cached, cache_writes = tokens.cache_read_tokens, tokens.cache_write_tokens
    thought = tokens.output_reasoning_tokens
    usage = Usage(tokens.input_tokens, tokens.output_tokens, cached, cost, cache_writes, thought)
    state = save(model, response, reply.text, reply.calls)
    return replace(reply, usage=usage, served_model=_served_model(response, body), state=state)


def _served_model(response: ModelResponse, body: Mapping[str, Any]) -> str | None:
    """The model's name, and the host that a router such as OpenRouter chose: hosts can differ."""
    upstream = body.get("provider")
    if upstream and isinstance(upstream, str):
        return f"{response.model_name} ({upstream})"
    return response.model_name


def _match_calls(response: ModelResponse, calls: Sequence[ToolCall]) -> None:
    """Give `response` the same calls and ids as `calls`, so that later tool results match it."""
    parsed = response.tool_calls
    for part, call in zip(parsed, calls, strict=False):
        part.tool_call_id = call.id
    others = (ToolCallPart(each.name, each.arguments, each.id) for each in calls[len(parsed) :])
    response.parts = [*response.parts, *others]
