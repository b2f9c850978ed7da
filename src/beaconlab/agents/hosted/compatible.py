"""The client for `openai-compatible/`, which posts Chat Completions requests itself.

OpenAI's SDK would add the user's OpenAI credentials from the environment, which another server
must never get. It also checks every message and schema against its type hints, which takes much of
the CPU of a run.
"""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import httpx2
from pydantic import BaseModel
from pydantic_ai.exceptions import ModelConnectionError, ModelHTTPError, ModelInvalidResponseError
from pydantic_ai.messages import (
    BinaryContent,
    ModelMessage,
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
from pydantic_ai.usage import RequestUsage
from pydantic_core import to_json

from beaconlab.agents.completion import ECHOED_FIELDS, REASONING_FIELDS, refusal_in, text_in
from beaconlab.agents.hosted.conversation import ECHO
from beaconlab.agents.hosted.endpoints import COMPATIBLE, Endpoint
from beaconlab.core.messages import Tool, ToolCall

JSON = "application/json"
HEADERS = {"Content-Type": JSON, "Accept": JSON, "User-Agent": "beaconlab"}
ONLY_WITH_TOOLS = ("tool_choice", "parallel_tool_calls")


# These class names appear in pydantic's validation errors, which are stored in run files.
class _Function(BaseModel):
    name: str
    arguments: str


class _Call(BaseModel):
    id: str
    function: _Function
    extra_content: Any = None
    provider_specific_fields: Any = None


class _Message(BaseModel, extra="allow"):
    content: str | list[Any] | None = None
    refusal: str | None = None
    tool_calls: list[_Call] | None = None


class _Choice(BaseModel):
    message: _Message
    finish_reason: str | None = None


class CompatibleClient:
    """`fields` are the model's settings under the API's names, added to every request body."""

    def __init__(
        self,
        endpoint: Endpoint,
        http: httpx2.AsyncClient,
        fields: Mapping[str, Any],
        headers: Mapping[str, str],
    ) -> None:
        assert endpoint.url
        self._name, self._base_url, self._http = endpoint.name, endpoint.url, http
        self._url = httpx2.URL(f"{endpoint.url.rstrip('/')}/chat/completions")
        self._fields = {**fields, "model": endpoint.name, "stream": False}
        self._headers = httpx2.Headers({"Authorization": f"Bearer {endpoint.key()}", **HEADERS})
        self._headers.update(headers)

    async def request(
        self, history: Sequence[ModelMessage], tools: Sequence[Tool]
    ) -> ModelResponse:
        """Post one request. A failure raises pydantic-ai's errors, as with other providers."""
        body = {**self._fields, "messages": _messages(history)}
        if tools:
            body["tools"] = [tool.as_function() for tool in tools]
        else:
            body = {name: value for name, value in body.items() if name not in ONLY_WITH_TOOLS}
        try:
            answer = await self._http.post(self._url, content=to_json(body), headers=self._headers)
        except httpx2.TransportError as error:
            raise ModelConnectionError(self._name, str(error)) from error
        try:
            received = answer.json()
        except ValueError:
            received = answer.text
        if not answer.is_success:
            raise ModelHTTPError(answer.status_code, self._name, received, headers=answer.headers)
        if not (isinstance(received, dict) and received.get("choices")):
            raise ModelInvalidResponseError(self._name, "The reply has no choices", body=received)
        return self._response(received)

    def _response(self, completion: dict[str, Any]) -> ModelResponse:
        choice = _Choice.model_validate(completion["choices"][0])
        message, extra = choice.message, choice.message.model_extra or {}
        details: dict[str, Any] = {"finish_reason": choice.finish_reason}
        blocks = message.content if isinstance(message.content, list) else ()
        if refusal := message.refusal or refusal_in(blocks):
            details = {"refusal": refusal}
        if echo := {name: extra[name] for name in ECHOED_FIELDS if extra.get(name)}:
            details[ECHO] = echo
        return ModelResponse(
            list(_parts(message)),
            usage=self._usage(completion.get("usage")),
            model_name=str(completion["model"]),
            provider_name=COMPATIBLE,
            provider_details=details,
        )

    def _usage(self, counts: dict[str, Any] | None) -> RequestUsage:
        if not counts:
            return RequestUsage()
        usage = RequestUsage.extract(
            {"model": self._name, "usage": counts},
            provider=COMPATIBLE,
            provider_url=self._base_url,
            provider_fallback="openai",
            api_flavor="chat",
        )
        # Gemini bills its thinking as output, but counts it only in the total.
        usage.output_tokens = max(usage.output_tokens, counts["total_tokens"] - usage.input_tokens)
        return usage


def _parts(message: _Message) -> Iterator[ModelResponsePart]:
    for name in REASONING_FIELDS:
        if (thought := getattr(message, name, None)) and isinstance(thought, str):
            yield ThinkingPart(thought, id=name, provider_name=COMPATIBLE)
            break
    content = message.content
    if text := text_in(content) if isinstance(content, list) else content:
        yield TextPart(text)
    for call in message.tool_calls or ():
        part = ToolCallPart(call.function.name, call.function.arguments, call.id)
        if signed := call.model_dump(exclude={"id", "function"}, exclude_none=True):
            part.provider_name, part.provider_details = COMPATIBLE, signed
        yield part


def _messages(history: Sequence[ModelMessage]) -> list[dict[str, Any]]:
    messages = []
    for message in history:
        if isinstance(message, ModelResponse):
            messages.append(_assistant_message(message))
        else:
            messages += map(_request_message, message.parts)
    # A server that returns `reasoning_content` may require it in every message with tool calls.
    if any("reasoning_content" in each for each in messages):
        messages = [{"reasoning_content": "", **m} if "tool_calls" in m else m for m in messages]
    return messages


def _request_message(part: ModelRequestPart) -> dict[str, Any]:
    if isinstance(part, SystemPromptPart):
        return {"role": "system", "content": part.content}
    if isinstance(part, ToolReturnPart):
        return {"role": "tool", "tool_call_id": part.tool_call_id, "content": part.content}
    assert isinstance(part, UserPromptPart)
    if isinstance(part.content, str):
        return {"role": "user", "content": part.content}
    blocks = [
        {"type": "image_url", "image_url": {"url": each.data_uri}}
        if isinstance(each, BinaryContent)
        else {"type": "text", "text": each}
        for each in part.content
    ]
    return {"role": "user", "content": blocks}


def _assistant_message(turn: ModelResponse) -> dict[str, Any]:
    message: dict[str, Any] = {"role": "assistant", **(turn.provider_details or {}).get(ECHO, {})}
    texts = []
    for part in turn.parts:
        if isinstance(part, TextPart):
            texts.append(part.content)
        elif isinstance(part, ThinkingPart) and part.id in REASONING_FIELDS:
            message[part.id] = part.content
        elif isinstance(part, ThinkingPart):  # pydantic-ai parsed this out of `<think>` tags.
            texts.append(f"<think>\n{part.content}\n</think>")
        elif isinstance(part, ToolCallPart):
            call = ToolCall(part.tool_call_id, part.tool_name, part.args_as_json_str()).plain()
            message.setdefault("tool_calls", []).append(call | (part.provider_details or {}))
    return message | {"content": "\n\n".join(texts) or None}
