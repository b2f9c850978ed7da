"""Which parameters a model takes, and what they become on the wire."""

import asyncio
import json
import re
import sys
import warnings
from collections.abc import Mapping
from concurrent.futures import ThreadPoolExecutor
from typing import Any, cast

import httpx2
from pydantic_ai.messages import ModelRequest
from pydantic_ai.models import Model
from pydantic_ai.settings import ModelSettings

from beaconlab.agents.hosted.conversation import offer
from beaconlab.agents.hosted.providers import Endpoint, connect
from beaconlab.errors import InputError, unknown
from beaconlab.language.messages import Tool

# Settings that would add requests or instructions, or keep the conversation on the server.
RESERVED = re.compile(
    r"timeout|max_retries|framing|previous_|conversation_id|background|websocket|deadline"
)
# Settings that may leave the body as it would be without them.
MAY_NOT_SHOW = {"max_tokens", "cache", "tool_choice", "extra_headers"}
CONVERSATION_FIELDS = {"model", "messages", "input", "contents", "tools", "stream"}
CACHE_ON_REQUEST = ("anthropic/", "bedrock/", "openrouter/anthropic/")
# Anthropic requires a limit. Any thinking budget comes on top.
ANTHROPIC_ANSWER_TOKENS = 16_384


def settle(
    endpoint: Endpoint, model: Model, parameters: Mapping[str, Any], timeout: float
) -> tuple[ModelSettings, dict[str, Any]]:
    """The settings for each request, and the parameters that they put on the wire."""
    known = _known_names(model)
    for name in parameters:
        if name not in known:
            raise InputError(unknown(f"{endpoint.provider}/ parameter", name, known))

    settings = dict(parameters)
    if "timeout" not in model.unsupported_settings:
        settings["timeout"] = timeout
    if f"{endpoint.provider}/{endpoint.name}".startswith(CACHE_ON_REQUEST):
        settings.setdefault("cache", True)
    if endpoint.provider in ("mistral", "cohere"):  # Their clients have no such attribute.
        settings["max_retries"] = 0
    if endpoint.api is None:
        sent = {name: settings[name] for name in settings if name in known - {"extra_headers"}}
    else:
        # In a thread of its own, as the caller may or may not be in an event loop.
        with warnings.catch_warnings(action="ignore"), ThreadPoolExecutor(1) as thread:
            sent = thread.submit(asyncio.run, _rehearse(endpoint, settings, parameters)).result()
    return cast(ModelSettings, settings), sent


def _known_names(model: Model) -> set[str]:
    """The keys of the settings types that are declared beside the model's classes."""
    names = set(ModelSettings.__annotations__)
    for kind in type(model).__mro__:
        declared = getattr(sys.modules[kind.__module__], f"{kind.__name__}Settings", ModelSettings)
        names.update(declared.__annotations__)
    return {name for name in names if not RESERVED.search(name)}


async def _rehearse(
    endpoint: Endpoint, settings: dict[str, Any], parameters: Mapping[str, Any]
) -> dict[str, Any]:
    """Build requests without sending them, and complete `settings` from what they show.

    pydantic-ai renames, adds and drops parameters model by model, so only a request tells.
    """
    bodies: list[dict[str, Any]] = []

    def intercept(request: httpx2.Request) -> httpx2.Response:
        bodies.append(json.loads(request.content))
        return httpx2.Response(400, json={})

    model = connect(endpoint, httpx2.MockTransport(intercept))
    label = f"{endpoint.provider}/{endpoint.name}"

    async def fields(settings: Mapping[str, Any]) -> dict[str, Any]:
        try:
            await model.request(
                [ModelRequest.user_text_prompt("Hello.")],
                cast(ModelSettings, settings),
                offer([Tool("tool", "A tool.", {"type": "object", "properties": {}})]),
            )
        except Exception as error:
            if not bodies:
                raise InputError(f"{label} cannot take these parameters: {error}") from None
        return {k: v for k, v in bodies.pop().items() if k not in CONVERSATION_FIELDS}

    if endpoint.provider == "anthropic" and "max_tokens" not in settings:
        thinking = (await fields(settings)).get("thinking", {})
        settings["max_tokens"] = ANTHROPIC_ANSWER_TOKENS + thinking.get("budget_tokens", 0)
    sent = await fields(settings)
    for name, value in parameters.items():
        if name in MAY_NOT_SHOW or "cache" in name or isinstance(value, bool) or value == {}:
            continue
        if sent == await fields({k: v for k, v in settings.items() if k != name}):
            raise InputError(
                f"{label} would ignore the parameter {name!r}. Remove it, or force it through "
                "'extra_body'."
            )
    return sent
