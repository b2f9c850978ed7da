"""Converts messages and tools for pydantic-ai, and stores the reasoning that must be sent back."""

import re
from collections.abc import Iterable, Sequence
from copy import copy
from dataclasses import replace
from functools import lru_cache
from hashlib import sha256

from pydantic import TypeAdapter
from pydantic_ai.messages import (
    BinaryContent,
    ModelMessage,
    ModelRequest,
    ModelRequestPart,
    ModelResponse,
    ModelResponsePart,
    SystemPromptPart,
    TextPart,
    ThinkingPart,
    ToolCallPart,
    ToolReturnPart,
    UserPromptPart,
)
from pydantic_ai.models import Model, ModelRequestParameters
from pydantic_ai.tools import ToolDefinition
from pydantic_core import to_json

from beaconlab.agents.hosted.endpoints import Endpoint
from beaconlab.core.agent import CallFailed, Request
from beaconlab.core.messages import Message, Tool, ToolCall, claim_id, without_surrogates

RESPONSE = TypeAdapter(ModelResponse)
# Keys that Beacon adds to `provider_details`. They are stored in run files.
ECHO = "echo"  # Response fields to send back unchanged.
TOOLS_HASH = "binding"  # See `hash_tools`.
NOT_IN_A_TOOL_NAME = re.compile(r"[^a-zA-Z0-9_-]")
LONGEST_TOOL_NAME = 64
# Response fields that are not stored: no later request needs them, and the URL may hold a key.
NOT_STORED = {"usage", "timestamp", "request_timestamp", "duration", "provider_url"}


def hash_tools(request: Request) -> str:
    """Hash the tools. Some Claude models reject earlier thinking if the tools have changed."""
    return sha256(to_json([tool.plain() for tool in request.tools])).hexdigest()[:16]


def save(model: str, response: ModelResponse, text: str, calls: Sequence[ToolCall]) -> str | None:
    """Serialize a response for `Reply.state`. None if it holds nothing but `text` and `calls`."""
    if response.parts == _plain(text, calls) and ECHO not in (response.provider_details or ()):
        return None
    dumped = RESPONSE.dump_json(response, exclude=NOT_STORED, exclude_none=True)
    return f"{model}\n{dumped.decode()}"


def to_history(
    request: Request, model: str, url: str | None, inline_system: bool, tools_hash: str | None
) -> list[ModelMessage]:
    """The request's messages, in a form that the provider accepts.

    Args:
        inline_system: Whether the API allows system messages in mid-conversation. If not, they are
            sent as user messages, since at the top they would seem to have applied from the start.
        tools_hash: If given, thinking that was written with other tools is left out.
    """
    history: list[ModelMessage] = []
    used_ids: set[str] = set()
    unanswered: list[tuple[str, ToolCallPart]] = []  # Unanswered calls, with their original ids.
    parts: list[ModelRequestPart] = []
    skipped = False
    for message in request.messages:
        content = without_surrogates(message.content)
        is_empty = message.role == "assistant" and not message.calls and not content.strip()
        if is_empty or (message.role == "system" and not content):
            pass  # Providers reject an empty prompt, and a turn that is empty or only reasoning.
        elif message.role == "assistant":
            turn = _sendable(_restore(message, model, url), used_ids)
            if tools_hash and not _had_same_tools(turn, tools_hash, request):
                turn.parts = [part for part in turn.parts if not isinstance(part, ThinkingPart)]
            history += [ModelRequest(parts), turn] if parts else [turn]
            original_ids = (call.id for call in message.calls)
            unanswered = list(zip(original_ids, turn.tool_calls, strict=True))
            parts = []
        elif message.role == "tool":
            assert message.answers is not None
            _, call = unanswered.pop([given for given, _ in unanswered].index(message.answers.id))
            parts.append(ToolReturnPart(call.tool_name, content, call.tool_call_id))
        elif message.role == "system" and (inline_system or not history):
            parts.append(SystemPromptPart(content))
        elif skipped and parts and isinstance(last := parts[-1], UserPromptPart):
            # Merge the user messages around a skipped turn: many templates need alternating roles.
            before = last.content
            joined = f"{before}\n\n{content}" if isinstance(before, str) else [*before, content]
            parts[-1] = UserPromptPart(joined)
        elif message.pictures:
            images = (BinaryContent(p.png(), media_type="image/png") for p in message.pictures)
            parts.append(UserPromptPart([content, *images]))
        else:
            parts.append(UserPromptPart(content))
        skipped = is_empty
    if parts:
        history.append(ModelRequest(parts))
    return history


def _plain(text: str, calls: Sequence[ToolCall]) -> list[ModelResponsePart]:
    said = [TextPart(without_surrogates(text))] if text else []
    return [*said, *(ToolCallPart(c.name, without_surrogates(c.arguments), c.id) for c in calls)]


def _restore(message: Message, model: str, url: str | None) -> ModelResponse:
    author, _, dumped = (message.state or "").partition("\n")
    if author != model:  # A scripted turn, or another model's: send no reasoning.
        return ModelResponse(_plain(message.content, message.calls))
    return replace(_load(dumped), provider_url=url)


def _had_same_tools(turn: ModelResponse, tools_hash: str, request: Request) -> bool:
    if stored := (turn.provider_details or {}).get(TOOLS_HASH):
        return bool(stored == tools_hash)
    # Run files of format 1 have no hash. Assume that only a replay can have changed the tools.
    return not request.is_replay


@lru_cache(maxsize=2048)
def _load(dumped: str) -> ModelResponse:
    return RESPONSE.validate_json(dumped)


def _sendable(turn: ModelResponse, used_ids: set[str]) -> ModelResponse:
    """A copy without what providers reject: blank text, invalid tool names and repeated ids."""
    parts: list[ModelResponsePart] = []
    for part in turn.parts:
        if isinstance(part, ToolCallPart):
            call: ToolCallPart = copy(part)  # The original is cached.
            call.tool_name = NOT_IN_A_TOOL_NAME.sub("_", part.tool_name)[:LONGEST_TOOL_NAME] or "_"
            call.tool_call_id = claim_id(part.tool_call_id, used_ids)
            parts.append(call)
        elif not isinstance(part, TextPart) or part.content.strip() or part.provider_name:
            parts.append(part)
    return replace(turn, parts=parts)


def tool_definitions(tools: Iterable[Tool]) -> ModelRequestParameters:
    # Strict mode would prevent the malformed calls that Beacon measures, so it is on only for
    # tools whose author asked for it.
    definitions = [
        ToolDefinition(
            name=tool.name,
            description=tool.description,
            parameters_json_schema=tool.parameters,
            strict=tool.strict,
        )
        for tool in tools
    ]
    return ModelRequestParameters(function_tools=definitions)


def tools_for_provider(
    endpoint: Endpoint, stock: Model, request: Request
) -> ModelRequestParameters:
    """Convert the tools. Schemas are rewritten, by `stock`, only if the provider requires it."""
    converted = tool_definitions(request.tools)
    # Gemini accepts only a subset of JSON Schema, and providers not in `APIS` may too.
    if not request.exact_schemas and (endpoint.provider == "google" or endpoint.api is None):
        return stock.customize_request_parameters(converted)
    has_strict_mode = stock.profile.get("supports_json_schema_output", False)
    if "claude" in endpoint.name and endpoint.provider in ("anthropic", "bedrock"):
        converted.function_tools = [
            _for_strict_mode(endpoint, stock, tool) if tool.strict and has_strict_mode else tool
            for tool in converted.function_tools
        ]
    return converted


def _for_strict_mode(endpoint: Endpoint, stock: Model, tool: ToolDefinition) -> ToolDefinition:
    """Claude's strict mode rejects keywords such as `minimum`. They move into the description."""
    try:
        strict = stock.customize_request_parameters(ModelRequestParameters(function_tools=[tool]))
    except Exception as error:  # Anthropic's SDK raises errors of many types on odd schemas.
        raise CallFailed(
            "incompatible",
            f"{endpoint.model} cannot take the tool {tool.name!r} in strict mode "
            f"({str(error).rstrip('.')}). Remove `strict` from that tool.",
        ) from None
    return strict.function_tools[0]
