"""Builds the HTTP request that some model settings would produce, without sending it.

pydantic-ai renames, adds and drops settings differently for each model, so inspecting a request is
the only reliable way to learn what the provider will receive.
"""

import asyncio
import json
import warnings
from collections.abc import Mapping
from concurrent.futures import ThreadPoolExecutor
from typing import Any, NamedTuple, cast

import httpx2
from pydantic_ai.messages import ModelRequest
from pydantic_ai.models import Model
from pydantic_ai.settings import ModelSettings

from beaconlab.agents.hosted import other_providers, providers
from beaconlab.agents.hosted.endpoints import PLACEHOLDER_KEY, Endpoint
from beaconlab.agents.hosted.schemas import tool_definitions
from beaconlab.core.messages import Tool
from beaconlab.errors import InputError

CONVERSATION_FIELDS = {"model", "messages", "input", "contents", "tools", "stream"}
TOOLS = [Tool("tool", "A tool.", {"type": "object", "properties": {}})]


class _Preview(NamedTuple):
    fields: dict[str, Any]  # The request body, without `CONVERSATION_FIELDS`.
    headers: dict[str, str]


class RequestPreviewer:
    def __init__(self, endpoint: Endpoint, model: Model) -> None:
        self.endpoint, self._model = endpoint, model
        self.unsupported = model.unsupported_settings
        # Missing tool support is reported by the first real call, and not as a bad parameter.
        self._tools = tool_definitions(TOOLS if model.profile.get("supports_tools", True) else ())
        self._requests: list[httpx2.Request] = []
        self._can_intercept = bool(endpoint.api) or other_providers.takes_http_client(endpoint)
        if self._can_intercept:
            http = providers.http_client(endpoint, httpx2.MockTransport(self._intercept))
            self._model = providers.connect(endpoint, http, PLACEHOLDER_KEY).model

    def ignores(self, settings: Mapping[str, Any], name: str) -> bool:
        """Whether the request is the same with and without the setting `name`."""
        full, reduced = self.request(settings), self.request(without_setting(settings, name))
        # For a provider in `APIS` the manifest records only the body, so headers do not count.
        return full.fields == reduced.fields if self.endpoint.api else full == reduced

    def request(self, settings: Mapping[str, Any]) -> _Preview:
        """Raises `InputError` if no request can be made with these settings."""
        typed = cast(ModelSettings, settings)
        try:
            with warnings.catch_warnings(action="ignore"):
                return self._intercepted(typed) if self._can_intercept else self._prepared(typed)
        except Exception as error:
            message = f"{self.endpoint.model} cannot take these parameters: {error}"
            raise InputError(message) from None

    def _intercept(self, request: httpx2.Request) -> httpx2.Response:
        self._requests.append(request)
        return httpx2.Response(400, json={})

    def _intercepted(self, settings: ModelSettings) -> _Preview:
        self._requests.clear()
        call = self._model.request([ModelRequest.user_text_prompt("Hi.")], settings, self._tools)
        # In a thread of its own, as the caller may or may not be in an event loop.
        with ThreadPoolExecutor(1) as thread:
            error = thread.submit(asyncio.run, call).exception()
        if error and not self._requests:
            raise error
        request = self._requests[0]
        body = json.loads(request.content)
        return _Preview(
            {name: value for name, value in body.items() if name not in CONVERSATION_FIELDS},
            {name: value for name, value in request.headers.items() if name != "content-length"},
        )

    def _prepared(self, settings: ModelSettings) -> _Preview:
        """The settings that pydantic-ai passes to an SDK whose requests cannot be intercepted."""
        kept, prepared = self._model.prepare_request(settings, self._tools)
        fields = {**(kept or {}), "thinking": prepared.thinking}
        return _Preview({name: v for name, v in fields.items() if name not in self.unsupported}, {})


def without_setting(settings: Mapping[str, Any], name: str) -> dict[str, Any]:
    rest = {each: value for each, value in settings.items() if each != name}
    if rest.get("extra_body"):
        rest["extra_body"] = {k: value for k, value in rest["extra_body"].items() if k != name}
    return rest
