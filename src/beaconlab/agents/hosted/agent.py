"""An agent whose turns come from a hosted model."""

import asyncio
from collections.abc import Mapping
from copy import deepcopy
from typing import Any

from pydantic_ai.messages import ModelResponse

from beaconlab.agents.base import Agent, Request
from beaconlab.agents.hosted import conversation, failures, providers, replies
from beaconlab.agents.hosted.parameters import settle
from beaconlab.agents.hosted.redaction import Secrets, without_credentials
from beaconlab.agents.hosted.transport import Transport, last_body, watch_responses
from beaconlab.errors import InputError
from beaconlab.language.messages import Reply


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
        headers = parameters.get("extra_headers", {})
        if not isinstance(headers, Mapping) or any(type(v) is not str for v in headers.values()):
            raise InputError("The parameter 'extra_headers' must map names to strings.")
        endpoint = providers.locate(model, base_url)
        self._name = model
        self._timeout = timeout
        self._transport = Transport()
        self._model = providers.connect(endpoint, self._transport)
        conversation.keep_own_schemas(self._model)
        self._url = self._model.base_url
        self._secrets = Secrets(f"{endpoint.url or self._url}?{endpoint.query}", headers)
        try:
            self._settings, sent = settle(endpoint, self._model, parameters, timeout)
        except InputError as error:
            raise InputError(self._secrets.clean_error(str(error))) from None
        self._description: dict[str, Any] = self._secrets.clean(
            {
                "provider": endpoint.provider,
                "api": endpoint.api.name if endpoint.api else type(self._model).__name__,
                "base_url": without_credentials(self._url) if self._url else None,
                "parameters": sent,
            }
        )

    async def reply(self, request: Request) -> Reply:
        history = conversation.translate(
            request.messages,
            self._name,
            self._url,
            inline_system=self._model.profile.get("supports_inline_system_prompts", False),
        )
        response: ModelResponse | None
        received = watch_responses()
        try:
            async with asyncio.timeout(self._timeout):
                # Not `direct.model_request`, which may add notes of its own to the messages.
                response = await self._model.request(
                    history, self._settings, conversation.offer(request.tools, request.verbatim)
                )
        except Exception as error:  # Given a garbled body, the SDKs can raise anything.
            response = failures.as_response(error)
            failure = failures.classify(error, self._name, self._secrets, request)
        if response is None:
            raise failure  # Out here it has no `__context__`, which could hold the key.
        response = replies.cleaned(response, self._secrets)
        body = self._secrets.clean(last_body(received))
        return replies.read(response, body, request.messages, self._name, self._url)

    def describe(self) -> dict[str, Any]:
        return deepcopy(self._description)

    async def close(self) -> None:
        await self._transport.aclose()
        async with self._model:  # Leaving closes any client that the provider made for itself.
            pass
