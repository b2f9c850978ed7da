"""Providers not in `endpoints.APIS`. pydantic-ai finds their keys and URLs in the environment."""

import inspect
import os
from collections.abc import Callable, Collection
from typing import Any

import httpx2
from pydantic_ai.models import Model, infer_model
from pydantic_ai.providers import Provider, infer_provider_class

from beaconlab.agents.hosted.endpoints import APIS, PLACEHOLDER_KEY, Endpoint
from beaconlab.errors import InputError, unknown

# Suggested when a provider's name is misspelt.
WELL_KNOWN = ("azure", "bedrock", "groq", "ollama", "openrouter", "vertex")
CHOICES = (*APIS, "local", "baseline", "python", *WELL_KNOWN)
# These cannot use Beacon's HTTP client: they need another library's, or they sign the body.
OWN_HTTP_CLIENT = ("groq", "cohere", "huggingface", "typesafe", "bedrock-mantle")

ModelParts = tuple[Callable[..., Model], Provider[Any]]  # A model's class and its provider.


def build(endpoint: Endpoint, http: httpx2.AsyncClient, key: str | None) -> ModelParts:
    if endpoint.provider == "bedrock":
        os.environ.setdefault("AWS_MAX_ATTEMPTS", "1")  # Turns off boto3's retries.
    options: dict[str, Any] = {"api_key": key} if key else {}
    if takes_http_client(endpoint):
        options["http_client"] = http
    provider = _provider(endpoint, **options)
    return type(
        infer_model(f"{_pydantic_ai_name(endpoint)}:{endpoint.name}", lambda _: provider)
    ), provider


def takes_http_client(endpoint: Endpoint) -> bool:
    """Whether the provider can use Beacon's HTTP client. One that takes no API key cannot."""
    takes_both = all(
        name in _constructor_arguments(endpoint) for name in ("api_key", "http_client")
    )
    return takes_both and endpoint.provider not in OWN_HTTP_CLIENT


def base_url(endpoint: Endpoint) -> str:
    """Ask the provider for its URL. Dummy credentials stop it from searching for real ones."""
    has_google_key = os.getenv("GOOGLE_API_KEY") or os.getenv("GEMINI_API_KEY")
    uses_google_key = has_google_key and not os.getenv("GOOGLE_APPLICATION_CREDENTIALS")
    if _pydantic_ai_name(endpoint) == "google-cloud" and not uses_google_key:
        from google.auth.credentials import AnonymousCredentials

        # Vertex's URL depends on the region when it is used with an account instead of a key.
        anonymous = AnonymousCredentials()  # type: ignore[no-untyped-call]
        return _provider(endpoint, credentials=anonymous, project="any").base_url
    options = {"api_key": PLACEHOLDER_KEY} if "api_key" in _constructor_arguments(endpoint) else {}
    return _provider(endpoint, **options).base_url


def headers_against_leaks(endpoint: Endpoint, model: Model) -> dict[str, Any]:
    """Headers that cancel those which OpenAI's SDK takes from `OPENAI_*` variables.

    Many providers are reached with that SDK, and it would send them the user's OpenAI organisation,
    project and custom headers, which may hold a key.
    """
    from openai import AsyncOpenAI, omit

    client = getattr(model, "client", None)
    if endpoint.provider.startswith("openai") or not isinstance(client, AsyncOpenAI):
        return {}
    custom = (line.partition(":") for line in os.getenv("OPENAI_CUSTOM_HEADERS", "").split("\n"))
    names = [
        "OpenAI-Organization",
        "OpenAI-Project",
        *(n.strip() for n, found, _ in custom if found),
    ]
    own = {name.lower(): value for name, value in client.auth_headers.items()}
    return {name: own.get(name.lower(), omit) for name in names}


def _pydantic_ai_name(endpoint: Endpoint) -> str:
    return "google-cloud" if endpoint.provider == "vertex" else endpoint.provider


def _provider_class(endpoint: Endpoint) -> type[Provider[Any]]:
    try:
        return infer_provider_class(_pydantic_ai_name(endpoint))
    except ValueError:
        raise InputError(unknown("provider", endpoint.provider, CHOICES)) from None


def _constructor_arguments(endpoint: Endpoint) -> Collection[str]:
    return inspect.signature(_provider_class(endpoint)).parameters


def _provider(endpoint: Endpoint, **options: Any) -> Provider[Any]:
    argument = "api_base" if endpoint.provider == "litellm" else "base_url"
    if endpoint.url and (argument not in _constructor_arguments(endpoint) or endpoint.query):
        raise InputError(f"{endpoint.provider}/ cannot take this base URL. Use openai-compatible/.")
    return _provider_class(endpoint)(
        **options, **({argument: endpoint.url} if endpoint.url else {})
    )
