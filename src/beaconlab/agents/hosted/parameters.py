"""Checks a model's parameters, adds Beacon's defaults, and records what is really sent."""

import os
import re
import sys
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, cast
from urllib.parse import urlsplit

from pydantic_ai.models import Model
from pydantic_ai.settings import ModelSettings

from beaconlab.agents.caching import OPT_IN_CACHING
from beaconlab.agents.hosted.endpoints import Endpoint
from beaconlab.agents.hosted.preview import CONVERSATION_FIELDS, RequestPreviewer
from beaconlab.errors import InputError, one_of

# Users may not set these. They would add requests, instructions or tools, keep the conversation
# on the server, or read a local program's configuration.
RESERVED = re.compile(
    r"timeout|max_retries|framing|previous_|conversation_id|background|websocket|deadline"
    r"|transport|native_tools|^claude_agent_"
)
# Fields of `extra_body` that would do the same, or make a gateway forward to another server.
RESERVED_FIELDS = {
    *CONVERSATION_FIELDS,
    *("previous_response_id", "conversation", "background", "mcp_servers", "api_base", "base_url"),
}
# These headers could make a proxy deliver the request, with its API key, to another host.
RESERVED_HEADERS = {"host", "forwarded", "x-forwarded-host", "content-length", "transfer-encoding"}
# Anthropic requires `max_tokens`. The default is this number plus any thinking budget.
ANTHROPIC_ANSWER_TOKENS = 16_384


@dataclass(frozen=True)
class ResolvedParameters:
    settings: ModelSettings  # Passed to pydantic-ai with each request.
    fields: dict[str, Any]  # The fields that the settings add to the request body.
    recorded: dict[str, Any]  # For the manifest: the parameters that can affect a reply.


def check_extras(parameters: Mapping[str, Any]) -> None:
    """Refuse reserved names in `extra_headers` and `extra_body`, which are sent unchanged."""
    headers, body = parameters.get("extra_headers", {}), parameters.get("extra_body") or {}
    if not isinstance(headers, Mapping) or any(type(v) is not str for v in headers.values()):
        raise InputError("The parameter 'extra_headers' must map names to strings.")
    if not isinstance(body, Mapping):
        raise InputError("The parameter 'extra_body' must map names to values.")
    refused = [
        *(f"{n!r} from 'extra_headers'" for n in headers if str(n).lower() in RESERVED_HEADERS),
        *(f"{n!r} from 'extra_body'" for n in body if n in RESERVED_FIELDS),
    ]
    if refused:
        raise InputError(
            f"Remove {' and '.join(refused)}. A parameter may not change where a request goes, "
            "or its model, conversation or tools."
        )


def resolve_parameters(
    endpoint: Endpoint, model: Model, parameters: Mapping[str, Any], timeout: float
) -> ResolvedParameters:
    """Raises `InputError` for a parameter that is unknown, or whose value would not be sent."""
    known = _known_names(model)
    for name in parameters:
        one_of(f"{endpoint.provider}/ parameter", name, known)

    previewer, chosen = RequestPreviewer(endpoint, model), dict(parameters)
    if endpoint.model.startswith(OPT_IN_CACHING):
        chosen.setdefault("cache", True)
    settings = _defaults(endpoint, model, timeout) | chosen
    if endpoint.provider == "anthropic" and "max_tokens" not in settings:
        settings["max_tokens"] = _anthropic_limit(model, previewer.request(settings).fields)
    fields = previewer.request(settings).fields
    _check_reasoning_is_kept(endpoint, settings, fields)

    ignored = previewer.check_ignored(settings, parameters)
    if endpoint.api:
        # Record Beacon's default for `store` only if the user set it too. It affects no reply, and
        # older runs, whose manifests lack it, must still resume.
        asked = "openai_store" in parameters or "store" in (parameters.get("extra_body") or {})
        recorded = {name: value for name, value in fields.items() if asked or name != "store"}
    else:
        # Record cache settings even if they seem ignored: they change only the messages, which the
        # request preview does not compare.
        unsent = {"extra_headers", *(name for name in ignored if "cache" not in name)}
        recorded = {name: value for name, value in chosen.items() if name not in unsent}
        if overrides := _headers_against_leaks(endpoint, model):
            settings["extra_headers"] = overrides | dict(parameters.get("extra_headers", {}))
    return ResolvedParameters(cast(ModelSettings, settings), fields, recorded)


def _known_names(model: Model) -> set[str]:
    """The settings that the model accepts. pydantic-ai declares `XModel`'s in `XModelSettings`."""
    names = set(ModelSettings.__annotations__)
    for kind in type(model).__mro__:
        declared = getattr(sys.modules[kind.__module__], f"{kind.__name__}Settings", ModelSettings)
        names.update(declared.__annotations__)
    return {name for name in names if not RESERVED.search(name)}


def _defaults(endpoint: Endpoint, model: Model, timeout: float) -> dict[str, Any]:
    defaults: dict[str, Any] = {"timeout": timeout}
    if endpoint.api is None:
        defaults["max_retries"] = 0  # `providers.py` turns retries off for the providers in `APIS`.
    # OpenAI and every Responses API keep a conversation unless sent `store: false`. Other Chat
    # Completions servers keep none, and some of them reject that field.
    is_responses = any(kind.__name__ == "OpenAIResponsesModel" for kind in type(model).__mro__)
    host = urlsplit(endpoint.url or "").hostname or ""
    if is_responses or endpoint.provider == "openai-chat" or host.endswith(".openai.com"):
        defaults["openai_store"] = False
    unsupported = model.unsupported_settings
    return {name: value for name, value in defaults.items() if name not in unsupported}


def _anthropic_limit(model: Model, fields: Mapping[str, Any]) -> int:
    """The default `max_tokens`. It has to cover thinking, which is unbounded at high effort."""
    thinking, effort = fields.get("thinking") or {}, fields.get("output_config", {}).get("effort")
    if budget := thinking.get("budget_tokens"):
        return ANTHROPIC_ANSWER_TOKENS + int(budget)
    effort = effort or ("high" if thinking.get("type") == "adaptive" else None)
    most = cast(int | None, model.profile.get("anthropic_max_output_tokens"))
    return most if most and effort in ("high", "xhigh", "max") else ANTHROPIC_ANSWER_TOKENS


def _check_reasoning_is_kept(
    endpoint: Endpoint, settings: Mapping[str, Any], fields: Mapping[str, Any]
) -> None:
    """Refuse `openai_send_reasoning_ids` if OpenAI could not recover the reasoning from an id."""
    is_encrypted = "reasoning.encrypted_content" in (fields.get("include") or ())
    is_stored = fields.get("store") is not False
    if settings.get("openai_send_reasoning_ids") and not (is_stored or is_encrypted):
        raise InputError(
            f"{endpoint.model} stores nothing, so 'openai_send_reasoning_ids' would refer to "
            "nothing. Add `extra_body: {include: [reasoning.encrypted_content]}`, or "
            "`openai_store: true`."
        )


def _headers_against_leaks(endpoint: Endpoint, model: Model) -> dict[str, Any]:
    """Headers that cancel those which OpenAI's SDK takes from `OPENAI_*` variables.

    Many providers are reached with that SDK, and it would send them the user's OpenAI organisation,
    project and custom headers, which may hold a key.
    """
    from openai import AsyncOpenAI, omit

    client = getattr(model, "client", None)
    if endpoint.provider.startswith("openai") or not isinstance(client, AsyncOpenAI):
        return {}
    custom = (line.partition(":") for line in os.getenv("OPENAI_CUSTOM_HEADERS", "").split("\n"))
    names = ["OpenAI-Organization", "OpenAI-Project"]
    names += (name.strip() for name, colon, _ in custom if colon)
    own = {name.lower(): value for name, value in client.auth_headers.items()}
    return {name: own.get(name.lower(), omit) for name in names}
