"""Builds the pydantic-ai model for an endpoint, with the SDK's retries turned off."""

import inspect
import os
import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, NamedTuple

import httpx2
from pydantic_ai.exceptions import UserError
from pydantic_ai.models import Model, infer_model
from pydantic_ai.profiles.anthropic import AnthropicModelProfile
from pydantic_ai.profiles.openai import OpenAIModelProfile
from pydantic_ai.providers import Provider, infer_provider_class

from beaconlab.agents.hosted.endpoints import APIS, COMPATIBLE, PLACEHOLDER_KEY, Endpoint, locate
from beaconlab.agents.hosted.redaction import without_credentials
from beaconlab.agents.hosted.transport import tls_context
from beaconlab.errors import InputError, unknown

# Stops pydantic-ai from changing or repeating requests by itself.
AS_GIVEN = AnthropicModelProfile(
    json_schema_transformer=None,  # `conversation.py` decides which schemas are rewritten.
    deprecation=None,  # No warnings mid-run: the provider will say if a model is gone.
    # If this were True, pydantic-ai would silently resend a request whose thinking was rejected.
    anthropic_binds_thinking_blocks=False,
)
# Suggested when a provider's name is misspelt.
WELL_KNOWN = ("azure", "bedrock", "groq", "ollama", "openrouter", "vertex")
CHOICES = (*APIS, "local", "baseline", "python", *WELL_KNOWN)
# These cannot use Beacon's HTTP client: they need another library's, or they sign the body.
OWN_HTTP_CLIENT = ("groq", "cohere", "huggingface", "typesafe", "bedrock-mantle")

_ModelParts = tuple[Callable[..., Model], Provider[Any]]  # A model's class and its provider.


class ModelPair(NamedTuple):
    model: Model  # Has the profile `AS_GIVEN`, and makes the requests.
    stock: Model  # Has pydantic-ai's own profile, which says what the provider requires.


def destination(model: str, base_url: str | None) -> str | None:
    """The URL that requests for `model` go to, without credentials. None if it cannot be known.

    It needs no key and makes no request.
    """
    try:
        endpoint = locate(model, base_url)
        with _as_input_errors(endpoint):
            url = endpoint.url if endpoint.api else _other_url(endpoint)
    except InputError:
        return None
    return without_credentials(url) if url else None


def http_client(endpoint: Endpoint, transport: httpx2.AsyncBaseTransport) -> httpx2.AsyncClient:
    # `HostedAgent` applies the timeout, to the whole request.
    return httpx2.AsyncClient(transport=transport, timeout=None, params=endpoint.query)


def connect(endpoint: Endpoint, http: httpx2.AsyncClient, key: str | None = None) -> ModelPair:
    """Build the models, importing only the SDK needed. `key` overrides the environment's key."""
    with _as_input_errors(endpoint):
        if endpoint.api is None:
            kind, provider = _other(endpoint, http, key)
        else:
            build = {"anthropic": _anthropic, "google": _google}.get(endpoint.provider, _openai)
            kind, provider = build(endpoint, key or endpoint.key(), http)
        model = kind(endpoint.name, provider=provider, profile=AS_GIVEN)
        return ModelPair(model, stock=kind(endpoint.name, provider=provider))


@contextmanager
def _as_input_errors(endpoint: Endpoint) -> Iterator[None]:
    try:
        yield
    except ImportError as error:
        advice = re.search(r"pydantic-ai-slim\[[\w,-]+\]", str(error))
        package = advice[0] if advice else f"pydantic-ai-slim[{endpoint.provider}]"
        raise InputError(f'{endpoint.provider}/ needs its SDK: pip install "{package}"') from None
    except UserError as error:
        advice_for_users = re.sub(r",? or pass it via `[^`]*`", "", str(error).splitlines()[0])
        raise InputError(f"{endpoint.provider}/: {advice_for_users}") from None


def _openai(endpoint: Endpoint, key: str, http: httpx2.AsyncClient) -> _ModelParts:
    from openai import AsyncOpenAI
    from pydantic_ai.models.openai import OpenAIChatModel, OpenAIResponsesModel
    from pydantic_ai.providers.openai import OpenAIProvider
    from pydantic_ai.providers.openai_compatible import OpenAICompatibleProvider

    client = AsyncOpenAI(api_key=key, base_url=endpoint.url, http_client=http, max_retries=0)
    if endpoint.provider != COMPATIBLE:
        kind = OpenAIResponsesModel if endpoint.provider == "openai" else OpenAIChatModel
        return kind, OpenAIProvider(openai_client=client)
    # A fixed profile: on an unknown server, the model's name does not tell what is supported.
    profile = OpenAIModelProfile(
        supports_inline_system_prompts=True,
        supports_thinking=True,
        openai_chat_supports_max_completion_tokens=False,  # Some servers ignore the newer name.
    )
    provider = OpenAICompatibleProvider(COMPATIBLE, openai_client=client, profile=lambda _: profile)
    return OpenAIChatModel, provider


def _anthropic(endpoint: Endpoint, key: str, http: httpx2.AsyncClient) -> _ModelParts:
    from anthropic import AsyncAnthropic
    from pydantic_ai.models.anthropic import AnthropicModel
    from pydantic_ai.providers.anthropic import AnthropicProvider

    client = AsyncAnthropic(api_key=key, base_url=endpoint.url, http_client=http, max_retries=0)
    return AnthropicModel, AnthropicProvider(anthropic_client=client)


def _google(endpoint: Endpoint, key: str, http: httpx2.AsyncClient) -> _ModelParts:
    from google.genai import Client
    from google.genai.types import HttpOptions
    from pydantic_ai.models.google import GoogleModel
    from pydantic_ai.providers.google import GoogleProvider

    options = HttpOptions(
        base_url=endpoint.url,
        httpx_async_client=http,
        # The SDK would load the certificates again for each client that it makes and never uses.
        client_args={"verify": tls_context()},
        async_client_args={"verify": tls_context(), "ssl": tls_context()},
    )
    provider = GoogleProvider(client=Client(vertexai=False, api_key=key, http_options=options))
    return GoogleModel, provider


def _other(endpoint: Endpoint, http: httpx2.AsyncClient, key: str | None) -> _ModelParts:
    """A provider not in `APIS`. pydantic-ai finds its key and URL in the environment."""
    if endpoint.provider == "bedrock":
        os.environ.setdefault("AWS_MAX_ATTEMPTS", "1")  # Turns off boto3's retries.
    options: dict[str, Any] = {"api_key": key} if key else {}
    if takes_http_client(endpoint):
        options["http_client"] = http
    provider = _provider(endpoint, **options)
    model = infer_model(f"{_pydantic_ai_name(endpoint)}:{endpoint.name}", lambda _: provider)
    return type(model), provider


def takes_http_client(endpoint: Endpoint) -> bool:
    """Whether Beacon can give the provider both its own HTTP client and an API key."""
    takes_both = {"api_key", "http_client"} <= _constructor_arguments(endpoint)
    return takes_both and endpoint.provider not in OWN_HTTP_CLIENT


def _other_url(endpoint: Endpoint) -> str:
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


def _pydantic_ai_name(endpoint: Endpoint) -> str:
    return "google-cloud" if endpoint.provider == "vertex" else endpoint.provider


def _provider_class(endpoint: Endpoint) -> type[Provider[Any]]:
    try:
        return infer_provider_class(_pydantic_ai_name(endpoint))
    except ValueError:
        raise InputError(unknown("provider", endpoint.provider, CHOICES)) from None


def _constructor_arguments(endpoint: Endpoint) -> set[str]:
    return set(inspect.signature(_provider_class(endpoint)).parameters)


def _provider(endpoint: Endpoint, **options: Any) -> Provider[Any]:
    argument = "api_base" if endpoint.provider == "litellm" else "base_url"
    if endpoint.url and (argument not in _constructor_arguments(endpoint) or endpoint.query):
        raise InputError(f"{endpoint.provider}/ cannot take this base URL. Use openai-compatible/.")
    address = {argument: endpoint.url} if endpoint.url else {}
    return _provider_class(endpoint)(**options, **address)
