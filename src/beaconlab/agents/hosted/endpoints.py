"""Resolves a model's `provider/name` to a base URL and an API key."""

import os
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from urllib.parse import parse_qsl, urlsplit

import httpx2

from beaconlab.agents.hosted.redaction import is_credential
from beaconlab.errors import InputError
from beaconlab.files.schema import digest

COMPATIBLE = "openai-compatible"
PLACEHOLDER_KEY = "no-key"


@dataclass(frozen=True)
class Api:
    name: str
    key_variables: tuple[str, ...]
    url_variable: str | None = None
    default_url: str | None = None


_OPENAI = (("OPENAI_API_KEY",), "OPENAI_BASE_URL", "https://api.openai.com/v1")
APIS = {
    "openai": Api("responses", *_OPENAI),
    "openai-chat": Api("chat-completions", *_OPENAI),
    COMPATIBLE: Api("chat-completions", ("OPENAI_COMPATIBLE_API_KEY",)),
    "anthropic": Api(
        "messages", ("ANTHROPIC_API_KEY",), "ANTHROPIC_BASE_URL", "https://api.anthropic.com"
    ),
    "google": Api(
        "gemini",
        ("GOOGLE_API_KEY", "GEMINI_API_KEY"),
        "GOOGLE_GEMINI_BASE_URL",
        "https://generativelanguage.googleapis.com/",
    ),
}
# These providers have no default URL. Without one, the SDK would send their requests to OpenAI.
NEED_A_URL = (COMPATIBLE, "litellm")


@dataclass(frozen=True)
class Endpoint:
    """A model and its URL. `api` is None for providers not in `APIS`, which pydantic-ai sets up."""

    provider: str
    name: str
    api: Api | None
    url: str | None = field(repr=False)  # None where pydantic-ai chooses it.
    query: str = field(repr=False)  # Kept out of `url`, because the SDKs append paths to `url`.

    @property
    def model(self) -> str:
        return f"{self.provider}/{self.name}"

    def key(self) -> str:
        """The API key for a provider in `APIS`. Another provider's key is never a fallback."""
        assert self.api
        for variable in self.api.key_variables:
            if key := os.getenv(variable, "").strip():
                if not (key.isascii() and key.isprintable()):
                    raise InputError(f"{variable} holds characters that no key has. Copy it again.")
                return key
        if self.provider == COMPATIBLE:
            return PLACEHOLDER_KEY
        variables = " or ".join(self.api.key_variables)
        fix = f"Set {variables} in the environment or in .env."
        raise InputError(f"{self.provider}/ needs a key. {fix}")

    def routing(self, headers: Mapping[str, str]) -> dict[str, dict[str, str]]:
        """The URL's query and the headers, which a run records since they may select the model.

        Credentials are left out, and other values are hashed in case they are private.
        """
        pairs = (*parse_qsl(self.query), *headers.items())
        hashes = {name: digest(value)[:12] for name, value in pairs if not is_credential(name)}
        return {"routing": hashes} if hashes else {}


def locate(model: str, base_url: str | None) -> Endpoint:
    provider, slash, name = model.partition("/")
    if not (slash and name.strip()):
        raise InputError(f"Write the model {model!r} as provider/name, such as ollama/qwen3.")
    api, source = APIS.get(provider), "The base URL"
    if not base_url and api and api.url_variable:
        base_url, source = os.getenv(api.url_variable) or api.default_url, api.url_variable
    if base_url and not _is_http(base_url):
        # The URL is left out, as it may hold a password.
        raise InputError(f"{source} must be an HTTP URL, such as http://localhost:8000/v1.")
    if not base_url and provider in NEED_A_URL:
        raise InputError(f"{model} needs --base-url, such as http://localhost:8000/v1.")
    url, _, query = (base_url or "").partition("?")
    return Endpoint(provider, name, api, url or None, query)


def _is_http(url: str) -> bool:
    try:
        parts = urlsplit(url)
        well_formed = bool(parts.hostname and httpx2.URL(url).host) and parts.port != 0
    except (ValueError, httpx2.InvalidURL):
        return False
    return well_formed and parts.scheme in ("http", "https") and not re.search(r"\s", url)
