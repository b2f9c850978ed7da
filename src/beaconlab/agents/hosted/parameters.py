"""Checks a model's parameters, adds Beacon's defaults, and records what is really sent."""

import re
import sys
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, cast

from pydantic_ai.models import Model
from pydantic_ai.settings import ModelSettings

from beaconlab.agents.hosted.endpoints import Endpoint
from beaconlab.agents.hosted.ignored import ignored_switches
from beaconlab.agents.hosted.pass_through import headers_against_leaks
from beaconlab.agents.hosted.rehearsal import CONVERSATION_FIELDS, Rehearsal
from beaconlab.errors import InputError, unknown

# Settings that would add requests, instructions or tools, keep the conversation on the server, or
# read a local program's configuration.
RESERVED = re.compile(
    r"timeout|max_retries|framing|previous_|conversation_id|background|websocket|deadline"
    r"|transport|native_tools|^claude_agent_"
)
# The same through `extra_body`, and the fields in which a gateway takes another server's address.
RESERVED_FIELDS = {
    *CONVERSATION_FIELDS,
    *("previous_response_id", "conversation", "background", "mcp_servers", "api_base", "base_url"),
}
# A proxy or a shared front end delivers a request, and so its key, to the host that these name.
RESERVED_HEADERS = {"host", "forwarded", "x-forwarded-host", "content-length", "transfer-encoding"}
CACHE_ON_REQUEST = ("anthropic/", "bedrock/", "openrouter/anthropic/")
# Anthropic requires a limit. Any thinking budget comes on top.
ANTHROPIC_ANSWER_TOKENS = 16_384


@dataclass(frozen=True)
class Settled:
    settings: ModelSettings  # For pydantic-ai, with each request.
    fields: dict[str, Any]  # What they add to the body of a request.
    recorded: dict[str, Any]  # For the manifest: all that is sent and can shape a reply.


def check_extras(parameters: Mapping[str, Any]) -> None:
    """`extra_headers` and `extra_body` are sent as they are, so they are checked by name."""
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


def settle(
    endpoint: Endpoint, model: Model, parameters: Mapping[str, Any], timeout: float
) -> Settled:
    """Raises `InputError` for a parameter that is unknown, or whose value would not be sent."""
    known = _known_names(model)
    for name in parameters:
        if name not in known:
            raise InputError(unknown(f"{endpoint.provider}/ parameter", name, known))

    rehearsal, chosen = Rehearsal(endpoint, model), dict(parameters)
    if endpoint.model.startswith(CACHE_ON_REQUEST):
        chosen.setdefault("cache", True)
    settings = _defaults(endpoint, model, timeout) | chosen
    if endpoint.provider == "anthropic" and "max_tokens" not in settings:
        settings["max_tokens"] = _anthropic_limit(model, rehearsal.sent(settings).fields)
    fields = rehearsal.sent(settings).fields
    _check_reasoning_is_kept(endpoint, settings, fields)

    ignored = ignored_switches(endpoint, rehearsal, settings, parameters)
    if endpoint.api:
        # Storing shapes no reply, so the default is left out and earlier runs still resume.
        asked = "openai_store" in parameters or "store" in (parameters.get("extra_body") or {})
        recorded = {name: value for name, value in fields.items() if asked or name != "store"}
    else:
        # A cache setting marks the messages, where a rehearsal does not look.
        unsent = {"extra_headers", *(name for name in ignored if "cache" not in name)}
        recorded = {name: value for name, value in chosen.items() if name not in unsent}
    if endpoint.api is None and (guard := headers_against_leaks(endpoint, model)):
        settings["extra_headers"] = guard | dict(parameters.get("extra_headers", {}))
    return Settled(cast(ModelSettings, settings), fields, recorded)


def _known_names(model: Model) -> set[str]:
    """The keys of the settings types that are declared beside the model's classes."""
    names = set(ModelSettings.__annotations__)
    for kind in type(model).__mro__:
        declared = getattr(sys.modules[kind.__module__], f"{kind.__name__}Settings", ModelSettings)
        names.update(declared.__annotations__)
    return {name for name in names if not RESERVED.search(name)}


def _defaults(endpoint: Endpoint, model: Model, timeout: float) -> dict[str, Any]:
    defaults: dict[str, Any] = {"timeout": timeout}
    if endpoint.api is None:
        defaults["max_retries"] = 0  # The clients that Beacon builds have no retries to begin with.
    # OpenAI and every Responses API keep a conversation unless they are told not to. Other Chat
    # Completions servers keep none, and some of them reject the field.
    is_responses = any(kind.__name__ == "OpenAIResponsesModel" for kind in type(model).__mro__)
    if is_responses or endpoint.provider == "openai-chat" or endpoint.host.endswith(".openai.com"):
        defaults["openai_store"] = False
    return {
        name: value for name, value in defaults.items() if name not in model.unsupported_settings
    }


def _anthropic_limit(model: Model, fields: Mapping[str, Any]) -> int:
    """Thinking counts towards the limit. Where it has no budget, high effort can use any amount."""
    thinking, effort = fields.get("thinking") or {}, fields.get("output_config", {}).get("effort")
    if budget := thinking.get("budget_tokens"):
        return ANTHROPIC_ANSWER_TOKENS + int(budget)
    effort = effort or ("high" if thinking.get("type") == "adaptive" else None)  # Its default.
    most = cast(int | None, model.profile.get("anthropic_max_output_tokens"))
    return most if most and effort in ("high", "xhigh", "max") else ANTHROPIC_ANSWER_TOKENS


def _check_reasoning_is_kept(
    endpoint: Endpoint, settings: Mapping[str, Any], fields: Mapping[str, Any]
) -> None:
    """An id refers to stored reasoning. With nothing stored, the encrypted text has to go too."""
    is_encrypted = "reasoning.encrypted_content" in (fields.get("include") or ())
    is_stored = fields.get("store") is not False
    if settings.get("openai_send_reasoning_ids") and not (is_stored or is_encrypted):
        raise InputError(
            f"{endpoint.model} stores nothing, so 'openai_send_reasoning_ids' would refer to "
            "nothing. Add `extra_body: {include: [reasoning.encrypted_content]}`, or "
            "`openai_store: true`."
        )
