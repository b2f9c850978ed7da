"""From `provider/name` to a model that makes one request a call."""

import inspect
import os
import re
from dataclasses import dataclass, field
from urllib.parse import urlsplit

import httpx2
from pydantic_ai.exceptions import UserError
from pydantic_ai.models import Model, infer_model
from pydantic_ai.profiles import ModelProfile, merge_profile
from pydantic_ai.profiles.openai import OpenAIModelProfile
from pydantic_ai.providers import infer_provider_class

from beaconlab.agents.hosted.transport import tls_context
from beaconlab.errors import InputError, unknown


@dataclass(frozen=True)
class Api:
    name: str
    key_variables: tuple[str, ...]
    url_variable: str | None = None


APIS = {
    "openai": Api("responses", ("OPENAI_API_KEY",), "OPENAI_BASE_URL"),
    "openai-chat": Api("chat-completions", ("OPENAI_API_KEY",), "OPENAI_BASE_URL"),
    "openai-compatible": Api("chat-completions", ("OPENAI_COMPATIBLE_API_KEY", "OPENAI_API_KEY")),
    "anthropic": Api("messages", ("ANTHROPIC_API_KEY",), "ANTHROPIC_BASE_URL"),
    "google": Api("gemini", ("GOOGLE_API_KEY", "GEMINI_API_KEY"), "GOOGLE_GEMINI_BASE_URL"),
}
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
PLACEHOLDER_KEY = "no-key"
# No rewriting of schemas, and no warnings mid-run: the provider will say if a model is gone.
AS_GIVEN = ModelProfile(json_schema_transformer=None, deprecation=None)


@dataclass(frozen=True)
class Endpoint:
    """A model and where to find it. `api` is None for a provider left to pydantic-ai."""

    provider: str
    name: str
    api: Api | None
    url: str | None = field(repr=False)
    query: str = field(repr=False)  # Apart, as the SDKs would append their paths to it.


def locate(model: str, base_url: str | None) -> Endpoint:
    provider, slash, name = model.partition("/")
    if not (slash and name.strip()):
        raise InputError(f"Write the model {model!r} as provider/name, such as ollama/qwen3.")
    api, source = APIS.get(provider), "The base URL"
    if not base_url and api and api.url_variable:
        base_url, source = os.getenv(api.url_variable), api.url_variable
    if base_url and not _is_http(base_url):
        # The URL is left out, as it may hold a password.
        raise InputError(f"{source} must be an HTTP URL, such as http://localhost:8000/v1.")
    if not base_url and provider == "openai-compatible":
        raise InputError(f"{model} needs --base-url, such as http://localhost:8000/v1.")
    url, _, query = (base_url or "").partition("?")
    return Endpoint(provider, name, api, url or None, query)


def connect(endpoint: Endpoint, transport: httpx2.AsyncBaseTransport) -> Model:
    """Build the model. Each SDK takes a second or so to import, so only one is."""
    try:
        if endpoint.api is None:
            return _pass_through(endpoint)
        key = _key(endpoint.provider, endpoint.api)
        # The agent times the whole request.
        http = httpx2.AsyncClient(transport=transport, timeout=None, params=endpoint.query)
        build = {"anthropic": _anthropic, "google": _google}.get(endpoint.provider, _openai)
        return build(endpoint, key, http)
    except ImportError as error:
        advice = re.search(r"pydantic-ai-slim\[[\w,-]+\]", str(error))
        package = advice[0] if advice else f"pydantic-ai-slim[{endpoint.provider}]"
        raise InputError(f'{endpoint.provider}/ needs its SDK: pip install "{package}"') from None
    except UserError as error:
        advice_for_users = re.sub(r",? or pass it via `[^`]*`", "", str(error).splitlines()[0])
        raise InputError(f"{endpoint.provider}/: {advice_for_users}") from None


def _is_http(url: str) -> bool:
    try:
        parts = urlsplit(url)
        well_formed = bool(parts.hostname and httpx2.URL(url).host) and parts.port != 0
    except (ValueError, httpx2.InvalidURL):
        return False
    return well_formed and parts.scheme in ("http", "https") and not re.search(r"\s", url)


def _key(provider: str, api: Api) -> str:
    for variable in api.key_variables:
        if key := os.getenv(variable, "").strip():
            if not (key.isascii() and key.isprintable()):
                raise InputError(f"{variable} holds characters that no key has. Copy it again.")
            return key
    if provider == "openai-compatible":
        return PLACEHOLDER_KEY
    variables = " or ".join(api.key_variables)
    raise InputError(f"{provider}/ needs a key. Set {variables} in the environment or in .env.")


def _openai(endpoint: Endpoint, key: str, http: httpx2.AsyncClient) -> Model:
    from openai import AsyncOpenAI
    from pydantic_ai.models.openai import OpenAIResponsesModel
    from pydantic_ai.providers.openai import OpenAIProvider
    from pydantic_ai.providers.openai_compatible import OpenAICompatibleProvider

    from beaconlab.agents.hosted.chat import ChatModel, streamline

    url = endpoint.url or "https://api.openai.com/v1"  # The SDK would take an empty variable.
    client = AsyncOpenAI(api_key=key, base_url=url, http_client=http, max_retries=0)
    streamline(client)
    if endpoint.provider != "openai-compatible":
        kind = OpenAIResponsesModel if endpoint.provider == "openai" else ChatModel
        return kind(endpoint.name, provider=OpenAIProvider(openai_client=client), profile=AS_GIVEN)
    # A name says little about an unknown server, so nothing is rewritten or dropped because of it.
    profile = OpenAIModelProfile(
        supports_inline_system_prompts=True,
        supports_thinking=True,
        openai_chat_supports_max_completion_tokens=False,  # Some servers ignore the newer name.
        openai_chat_completion_tokens_omit_reasoning=True,  # Gemini has it only in the total.
    )
    provider = OpenAICompatibleProvider(
        endpoint.provider, openai_client=client, profile=lambda _: profile
    )
    return ChatModel(endpoint.name, provider=provider)


def _anthropic(endpoint: Endpoint, key: str, http: httpx2.AsyncClient) -> Model:
    from anthropic import AsyncAnthropic
    from pydantic_ai.models.anthropic import AnthropicModel
    from pydantic_ai.profiles.anthropic import AnthropicModelProfile
    from pydantic_ai.providers.anthropic import AnthropicProvider

    url = endpoint.url or "https://api.anthropic.com"
    client = AsyncAnthropic(api_key=key, base_url=url, http_client=http, max_retries=0)
    # With binding on, a rejected thinking block is dropped and the request silently sent again.
    profile = merge_profile(AS_GIVEN, AnthropicModelProfile(anthropic_binds_thinking_blocks=False))
    provider = AnthropicProvider(anthropic_client=client)
    return AnthropicModel(endpoint.name, provider=provider, profile=profile)


def _google(endpoint: Endpoint, key: str, http: httpx2.AsyncClient) -> Model:
    from google.genai import Client
    from google.genai.types import HttpOptions
    from pydantic_ai.providers.google import GoogleProvider

    from beaconlab.agents.hosted.gemini import GeminiModel

    options = HttpOptions(
        base_url=endpoint.url,
        httpx_async_client=http,
        # The SDK would load the certificates again for each client that it makes and never uses.
        client_args={"verify": tls_context()},
        async_client_args={"verify": tls_context(), "ssl": tls_context()},
    )
    provider = GoogleProvider(client=Client(vertexai=False, api_key=key, http_options=options))
    # Schemas are still rewritten here, as Gemini takes only part of JSON Schema.
    return GeminiModel(endpoint.name, provider=provider, profile=ModelProfile(deprecation=None))


def _pass_through(endpoint: Endpoint) -> Model:
    known_as = "google-cloud" if endpoint.provider == "vertex" else endpoint.provider
    try:
        kind = infer_provider_class(known_as)
    except ValueError:
        raise InputError(unknown("provider", endpoint.provider, CHOICES)) from None
    if endpoint.query or (endpoint.url and "base_url" not in inspect.signature(kind).parameters):
        raise InputError(f"{endpoint.provider}/ cannot take this base URL. Use openai-compatible/.")
    if known_as == "bedrock":
        os.environ.setdefault("AWS_MAX_ATTEMPTS", "1")  # boto3 has no switch on a built client.
    provider = kind(**{"base_url": endpoint.url} if endpoint.url else {})
    if known_as == "google-cloud":
        from beaconlab.agents.hosted.gemini import GeminiModel

        return GeminiModel(endpoint.name, provider=provider)
    if hasattr(provider.client, "max_retries"):
        provider.client.max_retries = 0
    if type(provider.client).__module__.startswith("openai"):
        from beaconlab.agents.hosted.chat import streamline

        streamline(provider.client)
    return infer_model(f"{known_as}:{endpoint.name}", lambda _: provider)
