"""Shows what a model would be sent under some settings, without sending it.

pydantic-ai renames, adds and drops settings model by model, so only a request tells.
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

from beaconlab.agents.hosted import pass_through, providers
from beaconlab.agents.hosted.endpoints import PLACEHOLDER_KEY, Endpoint
from beaconlab.agents.hosted.schemas import offer
from beaconlab.core.messages import Tool
from beaconlab.errors import InputError

CONVERSATION_FIELDS = {"model", "messages", "input", "contents", "tools", "stream"}
TOOLS = [Tool("tool", "A tool.", {"type": "object", "properties": {}})]


class Sent(NamedTuple):
    fields: dict[str, Any]  # The body, less the conversation.
    headers: dict[str, str]


class Rehearsal:
    def __init__(self, endpoint: Endpoint, model: Model) -> None:
        self._label, self._model = endpoint.model, model
        self.unsupported = model.unsupported_settings
        # That a model takes no tools is no fault of its parameters. Its first call will say so.
        self._offered = offer(TOOLS if model.profile.get("supports_tools", True) else ())
        self._requests: list[httpx2.Request] = []
        self._can_intercept = bool(endpoint.api) or pass_through.takes_http_client(endpoint)
        if self._can_intercept:
            http = providers.http_client(endpoint, httpx2.MockTransport(self._intercept))
            self._model = providers.connect(endpoint, http, PLACEHOLDER_KEY).model

    def sent(self, settings: Mapping[str, Any]) -> Sent:
        """Raises `InputError` if no request can be made with these settings."""
        typed = cast(ModelSettings, settings)
        try:
            with warnings.catch_warnings(action="ignore"):
                return self._intercepted(typed) if self._can_intercept else self._prepared(typed)
        except Exception as error:
            raise InputError(f"{self._label} cannot take these parameters: {error}") from None

    def _intercept(self, request: httpx2.Request) -> httpx2.Response:
        self._requests.append(request)
        return httpx2.Response(400, json={})

    def _intercepted(self, settings: ModelSettings) -> Sent:
        self._requests.clear()
        asking = self._model.request(
            [ModelRequest.user_text_prompt("Hi.")], settings, self._offered
        )
        # In a thread of its own, as the caller may or may not be in an event loop.
        with ThreadPoolExecutor(1) as thread:
            error = thread.submit(asyncio.run, asking).exception()
        if error and not self._requests:
            raise error
        request = self._requests[0]
        body = json.loads(request.content)
        return Sent(
            {name: value for name, value in body.items() if name not in CONVERSATION_FIELDS},
            {name: value for name, value in request.headers.items() if name != "content-length"},
        )

    def _prepared(self, settings: ModelSettings) -> Sent:
        """For an SDK with a client of its own: the settings that pydantic-ai passes on to it."""
        kept, offered = self._model.prepare_request(settings, self._offered)
        fields = {**(kept or {}), "thinking": offered.thinking}
        return Sent({name: v for name, v in fields.items() if name not in self.unsupported}, {})
