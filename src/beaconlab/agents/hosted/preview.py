"""Finds the parameters that pydantic-ai would silently drop, by building requests offline.

pydantic-ai renames, adds and drops settings differently for each model, so inspecting a request is
the only reliable way to learn what the provider will receive.
"""

import asyncio
import json
import re
import warnings
from collections.abc import Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from typing import Any, NamedTuple, cast

import httpx2
from pydantic_ai.messages import ModelRequest
from pydantic_ai.models import Model
from pydantic_ai.settings import ModelSettings

from beaconlab.agents.hosted import providers
from beaconlab.agents.hosted.conversation import tool_definitions
from beaconlab.agents.hosted.endpoints import COMPATIBLE, PLACEHOLDER_KEY, Endpoint
from beaconlab.core.messages import Tool
from beaconlab.errors import InputError

CONVERSATION_FIELDS = {"model", "messages", "input", "contents", "tools", "stream"}
TOOLS = [Tool("tool", "A tool.", {"type": "object", "properties": {}})]
# Valid settings that can leave the body unchanged, for example because they equal the default.
MAY_HAVE_NO_EFFECT = re.compile(r"cache|^(max_tokens|tool_choice|extra_headers)$")
# The version of Anthropic's API that accepts sampling parameters. Later ones reject them.
SAMPLING_API_VERSION = "2023-06-01"
# These serve many kinds of model, so pydantic-ai cannot know every parameter that they accept.
GENERIC_SERVERS = (COMPATIBLE, "ollama", "vllm", "litellm", "openrouter")


class _Preview(NamedTuple):
    fields: dict[str, Any]  # The request body, without `CONVERSATION_FIELDS`.
    headers: dict[str, str]


class RequestPreviewer:
    def __init__(self, endpoint: Endpoint, model: Model) -> None:
        self._endpoint, self._model = endpoint, model
        self._unsupported = model.unsupported_settings
        # Preview without tools if the model takes none, or its parameters would get the blame.
        self._tools = tool_definitions(TOOLS if model.profile.get("supports_tools", True) else ())
        self._requests: list[httpx2.Request] = []
        self._can_intercept = bool(endpoint.api) or providers.takes_http_client(endpoint)
        if self._can_intercept:
            http = providers.http_client(endpoint, httpx2.MockTransport(self._intercept))
            self._model = providers.connect(endpoint, http, PLACEHOLDER_KEY).model

    def check_ignored(
        self, settings: Mapping[str, Any], parameters: Mapping[str, Any]
    ) -> list[str]:
        """Raise `InputError` if a value would be dropped. Return the names that have no effect.

        `parameters` are the user's, and `settings` are those together with Beacon's defaults.
        """
        ignored = [name for name in parameters if self._ignores(settings, name)]
        dropped = [name for name in ignored if _must_be_sent(name, parameters[name])]
        fields = self.request(settings).fields
        if "extra_body" not in {*self._unsupported, *fields}:  # Check its keys one by one.
            extra = parameters.get("extra_body") or {}
            dropped = [name for name in extra if name not in fields] + dropped
        if dropped:
            model, name = self._endpoint.model, dropped[0]
            others = [each for each in parameters if each not in (name, "extra_body")]
            advice = self._advice(settings, name, others)
            raise InputError(f"{model} would ignore the parameter {name!r}. {advice}")
        return ignored

    def _advice(self, settings: Mapping[str, Any], name: str, others: list[str]) -> str:
        changes = {f"remove {other!r}": _without_setting(settings, other) for other in others}
        changes["set `thinking: false`"] = {**settings, "thinking": False}
        if self._endpoint.provider == "anthropic":
            version = f'set `extra_headers: {{anthropic-version: "{SAMPLING_API_VERSION}"}}`'
            older = {"extra_headers": {"anthropic-version": SAMPLING_API_VERSION}}
            both = {f"{change} and {version}": each | older for change, each in changes.items()}
            changes |= {version: {**settings, **older}, **both}
        for change, changed in changes.items():
            with suppress(InputError):
                if not self._ignores(changed, name):
                    return f"Remove it, or {change}."
        if self._endpoint.provider in GENERIC_SERVERS:
            return "Remove it, or put it in 'extra_body' if the server takes it."
        return "Remove it: this model does not take it."

    def _ignores(self, settings: Mapping[str, Any], name: str) -> bool:
        full, reduced = self.request(settings), self.request(_without_setting(settings, name))
        # For a provider in `APIS`, a setting that changes only a header counts as ignored, since
        # the manifest records only the body.
        return full.fields == reduced.fields if self._endpoint.api else full == reduced

    def request(self, settings: Mapping[str, Any]) -> _Preview:
        """Raises `InputError` if no request can be made with these settings."""
        typed = cast(ModelSettings, settings)
        try:
            with warnings.catch_warnings(action="ignore"):
                return self._intercepted(typed) if self._can_intercept else self._prepared(typed)
        except Exception as error:
            message = f"{self._endpoint.model} cannot take these parameters: {error}"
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
        return _Preview({k: v for k, v in fields.items() if k not in self._unsupported}, {})


def _without_setting(settings: Mapping[str, Any], name: str) -> dict[str, Any]:
    rest = {each: value for each, value in settings.items() if each != name}
    if rest.get("extra_body"):
        rest["extra_body"] = {k: value for k, value in rest["extra_body"].items() if k != name}
    return rest


def _must_be_sent(name: str, value: object) -> bool:
    return not (MAY_HAVE_NO_EFFECT.search(name) or isinstance(value, bool) or value in ({}, None))
