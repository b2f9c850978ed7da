"""The providers that Beacon leaves to pydantic-ai, which reads their variables itself."""

import inspect
import os
from collections.abc import Callable, Collection
from typing import Any

import httpx2
from pydantic_ai.models import Model, infer_model
from pydantic_ai.providers import Provider, infer_provider_class

from beaconlab.agents.hosted.endpoints import APIS, PLACEHOLDER_KEY, Endpoint
from beaconlab.errors import InputError, unknown

CHOICES = (
    *APIS,
    "local",
    "baseline",
    "python",
    "azure",
    "bedrock",
    "groq",
    "ollama",
    "openrouter",
    "vertex",
)
# They have an `http_client` argument, but it takes another library's client, or they sign the body.
OWN_HTTP_CLIENT = ("groq", "cohere", "huggingface", "typesafe", "bedrock-mantle")

Built = tuple[Callable[..., Model], Provider[Any]]  # A model's class, and its provider.


def build(endpoint: Endpoint, http: httpx2.AsyncClient, key: str | None) -> Built:
    if endpoint.provider == "bedrock":
        os.environ.setdefault("AWS_MAX_ATTEMPTS", "1")  # boto3 has no switch on a built client.
    options: dict[str, Any] = {"api_key": key} if key else {}
    if takes_http_client(endpoint):
        options["http_client"] = http
    provider = _provider(endpoint, **options)
    return type(infer_model(f"{_known_as(endpoint)}:{endpoint.name}", lambda _: provider)), provider


def takes_http_client(endpoint: Endpoint) -> bool:
    """Whether requests go through Beacon's client. A provider with a login keeps its own."""
    takes_both = all(name in _arguments(endpoint) for name in ("api_key", "http_client"))
    return takes_both and endpoint.provider not in OWN_HTTP_CLIENT


def base_url(endpoint: Endpoint) -> str:
    """The provider's own answer. It is given placeholders, so that it looks for no credentials."""
    has_google_key = os.getenv("GOOGLE_API_KEY") or os.getenv("GEMINI_API_KEY")
    uses_google_key = has_google_key and not os.getenv("GOOGLE_APPLICATION_CREDENTIALS")
    if _known_as(endpoint) == "google-cloud" and not uses_google_key:
        from google.auth.credentials import AnonymousCredentials

        # With an account, unlike with a key, Vertex has an address for each region.
        anonymous = AnonymousCredentials()  # type: ignore[no-untyped-call]
        return _provider(endpoint, credentials=anonymous, project="any").base_url
    options = {"api_key": PLACEHOLDER_KEY} if "api_key" in _arguments(endpoint) else {}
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


def _known_as(endpoint: Endpoint) -> str:
    return "google-cloud" if endpoint.provider == "vertex" else endpoint.provider


def _kind(endpoint: Endpoint) -> type[Provider[Any]]:
    try:
        return infer_provider_class(_known_as(endpoint))
    except ValueError:
        raise InputError(unknown("provider", endpoint.provider, CHOICES)) from None


def _arguments(endpoint: Endpoint) -> Collection[str]:
    return inspect.signature(_kind(endpoint)).parameters


def _provider(endpoint: Endpoint, **options: Any) -> Provider[Any]:
    argument = "api_base" if endpoint.provider == "litellm" else "base_url"
    if endpoint.url and (argument not in _arguments(endpoint) or endpoint.query):
        raise InputError(f"{endpoint.provider}/ cannot take this base URL. Use openai-compatible/.")
    return _kind(endpoint)(**options, **({argument: endpoint.url} if endpoint.url else {}))
