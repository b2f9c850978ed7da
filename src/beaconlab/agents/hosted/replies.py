"""What a model's response says: its text, its calls, and why it stopped."""

import json
from typing import Literal

from pydantic_ai.messages import ModelResponse, TextPart, ToolCallPart
from pydantic_core import PydanticSerializationError

from beaconlab.agents.base import CallFailed
from beaconlab.agents.hosted.conversation import RESPONSE, save
from beaconlab.agents.hosted.prices import price_tokens
from beaconlab.agents.hosted.redaction import Secrets
from beaconlab.language.messages import Reply, ToolCall, Usage, claim_id

# Words of compatible servers that pydantic-ai does not know.
OTHER_ENDS = {"eos", "eos_token", "end_turn", "stop_sequence"}
OTHER_LIMITS = {"max_tokens", "model_length"}
OTHER_REFUSALS = {"refusal", "safety", "sensitive", "guardrail_intervened", "prohibited_content"}


def cleaned(response: ModelResponse, secrets: Secrets) -> ModelResponse:
    """The response without any key or lone surrogate."""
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


def read(response: ModelResponse, taken: set[str], model: str, url: str | None) -> Reply:
    """The reply in a response, with call ids that differ from those `taken`."""
    for part in response.tool_calls:
        part.tool_call_id = claim_id(part.tool_call_id, taken)
    calls = tuple(ToolCall(p.tool_call_id, p.tool_name, _arguments(p)) for p in response.tool_calls)
    text = "".join(part.content for part in response.parts if isinstance(part, TextPart))

    details = response.provider_details or {}
    raw_stop = details.get("finish_reason") or details.get("block_reason")
    if not raw_stop and "refusal" in details:
        raw_stop, text = "refusal", text or details["refusal"]
    tokens = response.usage
    if not (response.parts or raw_stop or tokens.input_tokens):
        raise CallFailed("transient", f"{model} sent a body with no reply in it.")

    cost = None
    if tokens.cost is not None:  # A gateway's own figure.
        cost = float(tokens.cost)
    elif tokens.input_tokens:
        cost = price_tokens(model, tokens, url)
    return Reply(
        text=text,
        calls=calls,
        stop=_stop(response, raw_stop),
        raw_stop=raw_stop,
        usage=Usage(tokens.input_tokens, tokens.output_tokens, tokens.cache_read_tokens, cost),
        served_model=response.model_name,
        state=save(model, response, text, calls),
    )


def _arguments(call: ToolCallPart) -> str:
    if call.args is None or isinstance(call.args, str):
        return call.args or ""
    return json.dumps(call.args, ensure_ascii=False)


def _stop(
    response: ModelResponse, raw_stop: str | None
) -> Literal["end", "length", "refusal", "unknown"]:
    reason, word = response.finish_reason, (raw_stop or "").lower()
    if reason == "content_filter" or word in OTHER_REFUSALS or word.startswith("content_filter"):
        return "refusal"
    if reason == "length" or word in OTHER_LIMITS:
        return "length"
    # A call that was lost on the way must not pass for a choice to do nothing.
    if reason == "tool_call":
        return "end" if response.tool_calls else "unknown"
    if not word:
        return "end" if response.tool_calls or response.text else "unknown"
    return "end" if reason == "stop" or word in OTHER_ENDS else "unknown"
