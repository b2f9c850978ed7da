"""The agent for a model behind an HTTP API, such as `openai/gpt-5`."""

import asyncio
from collections.abc import Mapping
from copy import deepcopy
from typing import Any

from pydantic_ai.messages import ModelMessage, ModelResponse

from beaconlab.agents.hosted import conversation, failures, prices, providers, replies
from beaconlab.agents.hosted.cache_key import with_cache_key
from beaconlab.agents.hosted.compatible import CompatibleClient
from beaconlab.agents.hosted.endpoints import COMPATIBLE, locate
from beaconlab.agents.hosted.parameters import check_extras, resolve_parameters
from beaconlab.agents.hosted.redaction import Secrets, without_credentials
from beaconlab.agents.hosted.repairs import RepairingTransport
from beaconlab.agents.hosted.transport import last_body, watch_responses
from beaconlab.core.agent import Agent, CallFailed, Request
from beaconlab.core.messages import Reply
from beaconlab.errors import InputError

# Each API's name for the output token limit, and for the number of completions to generate.
OUTPUT_LIMITS = ("max_tokens", "max_completion_tokens", "max_output_tokens", "maxOutputTokens")
CHOICE_COUNTS = ("n", "best_of", "candidateCount")


class HostedAgent(Agent):
    """Makes one HTTP request for each reply. Raises `InputError` if it is misconfigured.

    Args:
        model: `provider/name`, such as `anthropic/claude-haiku-4-5`.
        base_url: The server's address, if not the provider's default.
        parameters: pydantic-ai's model settings, such as `{"temperature": 0}`.
        timeout: Seconds for a whole request.
    """

    def __init__(
        self,
        model: str,
        *,
        base_url: str | None = None,
        parameters: Mapping[str, Any] | None = None,
        timeout: float = 600,
    ) -> None:
        parameters = parameters or {}
        check_extras(parameters)
        headers = parameters.get("extra_headers", {})
        self._endpoint = endpoint = locate(model, base_url)
        self._name, self._timeout = model, timeout
        self._transport = RepairingTransport(endpoint)
        http = providers.http_client(endpoint, self._transport)
        self._model, self._stock = providers.connect(endpoint, http)
        self._url = self._model.base_url
        url = f"{endpoint.url or self._url}?{endpoint.query}"
        self._secrets = Secrets(url, parameters)
        try:
            self._parameters = resolve_parameters(endpoint, self._model, parameters, timeout)
        except InputError as error:
            raise InputError(self._secrets.clean_error(str(error))) from None
        self._tier = prices.requested_tier(parameters)
        self._compatible = None
        if endpoint.provider == COMPATIBLE:
            self._compatible = CompatibleClient(endpoint, http, self._parameters.fields, headers)
        api = endpoint.api.name if endpoint.api else type(self._model).__name__
        description = {
            "provider": endpoint.provider,
            # Existing Vertex runs store this class as `GeminiModel`, and a resume compares it.
            "api": "GeminiModel" if api == "GoogleModel" else api,
            "base_url": without_credentials(self._url) if self._url else None,
            "parameters": self._parameters.recorded,
            **endpoint.routing(headers),
        }
        self._description: dict[str, Any] = self._secrets.clean(description)

    async def reply(self, request: Request) -> Reply:
        checks_tools = self._stock.profile.get("anthropic_binds_thinking_blocks", False)
        tools_hash = conversation.hash_tools(request) if checks_tools else None
        inline_system = self._model.profile.get("supports_inline_system_prompts", False)
        history = conversation.to_history(request, self._name, self._url, inline_system, tools_hash)
        response: ModelResponse | None
        received = watch_responses()
        try:
            async with asyncio.timeout(self._timeout):
                response = await self._request(history, request)
        except CallFailed:
            raise
        except Exception as error:  # Given a garbled body, the SDKs can raise anything.
            response = failures.as_response(error)
            failure = failures.classify(error, self._name, self._secrets, request)
        else:
            failures.mark_if_unbilled(response, received[-1].status_code if received else None)
        if response is None:
            # Raised outside `except`, so the SDK's error, which may quote a key, is not chained.
            raise failure
        response = replies.cleaned(response, self._secrets)
        if tools_hash:
            details = response.provider_details or {}
            response.provider_details = {**details, conversation.TOOLS_HASH: tools_hash}
        body = self._secrets.clean(last_body(received))
        return replies.read(response, body, request.messages, self._name, self._url, self._tier)

    def max_output_tokens(self) -> int | None:
        """The most tokens that one reply can be billed for, with its reasoning and all choices."""
        fields = self._parameters.fields
        fields = fields | fields.get("generationConfig", {}) | (fields.get("extra_body") or {})

        def largest(names: tuple[str, ...]) -> int:
            """The largest of these fields, or 0 if none is set. A negative one means no limit."""
            return int(max([0, *(v for v in map(fields.get, names) if isinstance(v, int | float))]))

        profile: Mapping[str, Any] = self._model.profile
        each = (
            largest(OUTPUT_LIMITS)
            or profile.get("anthropic_max_output_tokens")
            or profile.get("context_window")
            or prices.context_window(self._name, self._url)
        )
        return each * (largest(CHOICE_COUNTS) or 1) if each else None

    def describe(self) -> dict[str, Any]:
        return deepcopy(self._description)

    async def close(self) -> None:
        await self._transport.aclose()
        async with self._model:  # Exiting closes any HTTP client that the provider created.
            pass

    async def _request(self, history: list[ModelMessage], request: Request) -> ModelResponse:
        if self._compatible:
            return await self._compatible.request(history, request.tools)
        tools = conversation.tools_for_provider(self._endpoint, self._stock, request)
        settings = with_cache_key(self._parameters.settings, self._endpoint.provider, request)
        # pydantic-ai's `direct.model_request` is avoided: it may add text to the messages.
        return await self._model.request(history, settings, tools)
