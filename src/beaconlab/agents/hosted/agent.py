"""An agent whose turns come from a hosted model."""

import asyncio
from collections.abc import Mapping
from copy import deepcopy
from typing import Any

from pydantic_ai.messages import ModelMessage, ModelResponse

from beaconlab.agents.hosted import conversation, failures, prices, providers, replies, schemas
from beaconlab.agents.hosted.compatible import CompatibleClient
from beaconlab.agents.hosted.endpoints import COMPATIBLE, locate, routing
from beaconlab.agents.hosted.parameters import check_extras, settle
from beaconlab.agents.hosted.redaction import Secrets, credentials_in, without_credentials
from beaconlab.agents.hosted.repairs import RepairingTransport
from beaconlab.agents.hosted.transport import Transport, last_body, watch_responses
from beaconlab.core.agent import Agent, CallFailed, Request
from beaconlab.core.messages import Reply
from beaconlab.errors import InputError

# The names that the APIs give to the limit on a reply, and to the number of replies to write.
OUTPUT_LIMITS = ("max_tokens", "max_completion_tokens", "max_output_tokens", "maxOutputTokens")
CHOICE_COUNTS = ("n", "best_of", "candidateCount")


class HostedAgent(Agent):
    """`model` is `provider/name`, `parameters` are pydantic-ai's model settings, and `timeout` is
    in seconds for a whole request. Raises `InputError` for a setup that cannot work.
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
        self._transport = RepairingTransport(Transport(), endpoint)
        http = providers.http_client(endpoint, self._transport)
        self._model, self._stock = providers.connect(endpoint, http)
        self._url = self._model.base_url
        url = f"{endpoint.url or self._url}?{endpoint.query}"
        self._secrets = Secrets(url, {**headers, **credentials_in(parameters)})
        try:
            self._settled = settle(endpoint, self._model, parameters, timeout)
        except InputError as error:
            raise InputError(self._secrets.clean_error(str(error))) from None
        self._tier = prices.requested_tier(parameters)
        self._compatible = None
        if endpoint.provider == COMPATIBLE:
            self._compatible = CompatibleClient(endpoint, http, self._settled.fields, headers)
        self._description: dict[str, Any] = self._secrets.clean(
            {
                "provider": endpoint.provider,
                "api": endpoint.api.name if endpoint.api else _api_name(self._model),
                "base_url": without_credentials(self._url) if self._url else None,
                "parameters": self._settled.recorded,
                **routing(endpoint, headers),
            }
        )

    async def reply(self, request: Request) -> Reply:
        is_bound = self._stock.profile.get("anthropic_binds_thinking_blocks", False)
        binding = conversation.binding_of(request) if is_bound else None
        history = conversation.translate(
            request,
            self._name,
            self._url,
            inline_system=self._model.profile.get("supports_inline_system_prompts", False),
            binding=binding,
        )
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
            raise failure  # Out here it has no `__context__`, which could hold the key.
        response = replies.cleaned(response, self._secrets)
        conversation.bind(response, binding)
        body = self._secrets.clean(last_body(received))
        return replies.read(response, body, request.messages, self._name, self._url, self._tier)

    def max_output_tokens(self) -> int | None:
        """The most tokens that one reply can be billed for, with its reasoning and all choices."""
        fields = self._settled.fields
        fields = fields | fields.get("generationConfig", {}) | (fields.get("extra_body") or {})

        def largest(names: tuple[str, ...]) -> int:
            """0 if none is set. To some servers, a negative limit means that there is none."""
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
        async with self._model:  # Leaving closes any client that the provider made for itself.
            pass

    async def _request(self, history: list[ModelMessage], request: Request) -> ModelResponse:
        if self._compatible:
            return await self._compatible.request(history, request.tools)
        offered = schemas.offer_to(self._endpoint, self._stock, request)
        # Not `direct.model_request`, which may add notes of its own to the messages.
        return await self._model.request(history, self._settled.settings, offered)


def _api_name(model: object) -> str:
    """The model's class. Stored runs of Vertex have it as `GeminiModel`, and have to resume."""
    name = type(model).__name__
    return "GeminiModel" if name == "GoogleModel" else name
