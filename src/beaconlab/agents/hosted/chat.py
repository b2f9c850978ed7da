"""Chat Completions as compatible servers really speak it."""

import json
from typing import Any

from openai import AsyncOpenAI, Omit
from openai._base_client import make_request_options
from openai.types.chat import ChatCompletion, ChatCompletionMessageParam
from pydantic_ai.exceptions import ModelInvalidResponseError
from pydantic_ai.messages import ModelResponse
from pydantic_ai.models.openai import OpenAIChatModel
from pydantic_core import to_json

from beaconlab.agents.hosted.conversation import ECHO

# Where Gemini puts a thought signature that belongs to the whole message.
ECHOED_FIELDS = ("extra_content", "thought_signature")


class ChatModel(OpenAIChatModel):
    """Sends back the fields of a message that pydantic-ai would drop."""

    def _process_provider_details(self, response: ChatCompletion) -> dict[str, Any] | None:
        details = super()._process_provider_details(response) or {}
        extra = response.choices[0].message.model_extra or {}
        if echo := {name: extra[name] for name in ECHOED_FIELDS if extra.get(name)}:
            details[ECHO] = echo
        return details

    def _map_model_response(self, message: ModelResponse) -> ChatCompletionMessageParam | None:
        mapped = super()._map_model_response(message)
        if mapped and message.provider_details:
            mapped.update(message.provider_details.get(ECHO, {}))
        return mapped


def mend(body: Any, model: str) -> Any:
    """Fill in what servers leave out, so that a paid reply is not lost to a formality."""
    if not isinstance(body, dict) or not body.get("choices"):
        raise ModelInvalidResponseError(model, "The reply has no choices", body=body)
    body.update(object="chat.completion", id=body.get("id") or "", model=body.get("model") or model)
    body["created"] = int(body.get("created") or 0)
    if usage := body.get("usage"):
        for count in ("prompt_tokens", "completion_tokens", "total_tokens"):
            usage[count] = usage.get(count) or 0
    for index, choice in enumerate(body["choices"]):
        choice["index"] = index
        # A filtered reply may have no message at all.
        message = choice["message"] = {**(choice.get("message") or {}), "role": "assistant"}
        for call in message.get("tool_calls") or ():
            function = call["function"]
            arguments = function.get("arguments")
            if not isinstance(arguments, str):
                arguments = "" if arguments is None else json.dumps(arguments, ensure_ascii=False)
            function.update(name=function.get("name") or "", arguments=arguments)
            call.update(id=str(call.get("id") or ""), type="function")
    return body


def streamline(client: AsyncOpenAI) -> None:
    """Have the client post Chat Completions requests as they are, and mend the replies.

    The SDK's own `create` walks every message and schema against its type hints, to rename and
    format fields that these requests do not have, and its encoder walks them again.
    """

    async def create(**arguments: Any) -> ChatCompletion:
        options = {name: arguments.pop(name) for name in ("extra_headers", "timeout")}
        arguments |= arguments.pop("extra_body") or {}
        body = await client.post(
            "/chat/completions",
            cast_to=object,
            content=to_json({n: v for n, v in arguments.items() if not isinstance(v, Omit)}),
            options=make_request_options(**options, security={"bearer_auth": True}),
        )
        return ChatCompletion.model_construct(**mend(body, arguments["model"]))

    client.chat.completions.create = create  # type: ignore[method-assign, assignment]
