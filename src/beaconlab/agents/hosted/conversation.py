"""Beacon's messages in pydantic-ai's terms, and the state that carries a turn back."""

import re
from collections.abc import Sequence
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
from pydantic_core import to_json

from beaconlab.core.agent import Request
from beaconlab.core.messages import Message, ToolCall, claim_id, without_surrogates

RESPONSE = TypeAdapter(ModelResponse)
# Beacon's keys in `provider_details`: fields to send back as they came, and see `binding_of`.
ECHO, BINDING = "echo", "binding"
NOT_IN_A_TOOL_NAME = re.compile(r"[^a-zA-Z0-9_-]")
LONGEST_TOOL_NAME = 64
# What the next request does not need. The URL may also hold credentials.
NOT_STATE = {"usage", "timestamp", "request_timestamp", "duration", "provider_url"}


def binding_of(request: Request) -> str:
    """Some Claude models accept a thinking block only beside the tools that it was written with."""
    return sha256(to_json([tool.plain() for tool in request.tools])).hexdigest()[:16]


def bind(response: ModelResponse, binding: str | None) -> None:
    if binding:
        response.provider_details = {**(response.provider_details or {}), BINDING: binding}


def save(model: str, response: ModelResponse, text: str, calls: Sequence[ToolCall]) -> str | None:
    """The state of a turn, or None where its text and calls say everything."""
    if response.parts == _plain(text, calls) and ECHO not in (response.provider_details or ()):
        return None
    dumped = RESPONSE.dump_json(response, exclude=NOT_STATE, exclude_none=True)
    return f"{model}\n{dumped.decode()}"


def translate(
    request: Request, model: str, url: str | None, *, inline_system: bool, binding: str | None
) -> list[ModelMessage]:
    """A history that the provider will accept.

    Without `inline_system`, a system message after the opening is sent in its place as the user's.
    Moved to the top, it would seem to have been there all along. With a `binding`, thinking
    that was written under another one is left out, as when a debrief replaces the tools.
    """
    history: list[ModelMessage] = []
    taken: set[str] = set()
    waiting: list[tuple[str, ToolCallPart]] = []  # Unanswered calls, by the id they came with.
    parts: list[ModelRequestPart] = []
    skipped = False
    for message in request.messages:
        content = without_surrogates(message.content)
        silent = message.role == "assistant" and not message.calls and not content.strip()
        if silent:
            pass  # Providers reject an empty turn, and reasoning that leads to nothing.
        elif message.role == "assistant":
            turn = _sendable(_restore(message, model, url), taken)
            if binding and not _is_bound_to(turn, binding, request):
                turn.parts = [part for part in turn.parts if not isinstance(part, ThinkingPart)]
            history += [ModelRequest(parts), turn] if parts else [turn]
            waiting = list(zip((call.id for call in message.calls), turn.tool_calls, strict=True))
            parts = []
        elif message.role == "tool":
            assert message.answers is not None
            _, call = waiting.pop([given for given, _ in waiting].index(message.answers.id))
            parts.append(ToolReturnPart(call.tool_name, content, call.tool_call_id))
        elif message.role == "system" and (inline_system or not history):
            parts.append(SystemPromptPart(content))
        elif skipped and parts and isinstance(last := parts[-1], UserPromptPart):
            # Many chat templates insist that the roles alternate.
            before = last.content
            joined = f"{before}\n\n{content}" if isinstance(before, str) else [*before, content]
            parts[-1] = UserPromptPart(joined)
        elif message.pictures:
            images = (BinaryContent(p.png(), media_type="image/png") for p in message.pictures)
            parts.append(UserPromptPart([content, *images]))
        else:
            parts.append(UserPromptPart(content))
        skipped = silent
    if parts:
        history.append(ModelRequest(parts))
    return history


def _plain(text: str, calls: Sequence[ToolCall]) -> list[ModelResponsePart]:
    said = [TextPart(without_surrogates(text))] if text else []
    return [*said, *(ToolCallPart(c.name, without_surrogates(c.arguments), c.id) for c in calls)]


def _restore(message: Message, model: str, url: str | None) -> ModelResponse:
    author, _, dumped = (message.state or "").partition("\n")
    if author != model:  # Scripted, or another model's, whose reasoning is not for this one.
        return ModelResponse(_plain(message.content, message.calls))
    return replace(_load(dumped), provider_url=url)


def _is_bound_to(turn: ModelResponse, binding: str, request: Request) -> bool:
    if stored := (turn.provider_details or {}).get(BINDING):
        return bool(stored == binding)
    return not request.is_replay  # Format-1 runs stored none. A trial itself keeps its tools.


@lru_cache(maxsize=2048)
def _load(dumped: str) -> ModelResponse:
    return RESPONSE.validate_json(dumped)


def _sendable(turn: ModelResponse, taken: set[str]) -> ModelResponse:
    """Providers reject some of what their models write: blank text, odd names, repeated ids."""
    parts: list[ModelResponsePart] = []
    for part in turn.parts:
        if isinstance(part, ToolCallPart):
            call: ToolCallPart = copy(part)  # The original is cached.
            call.tool_name = NOT_IN_A_TOOL_NAME.sub("_", part.tool_name)[:LONGEST_TOOL_NAME] or "_"
            call.tool_call_id = claim_id(part.tool_call_id, taken)
            parts.append(call)
        elif not isinstance(part, TextPart) or part.content.strip() or part.provider_name:
            parts.append(part)
    return replace(turn, parts=parts)
