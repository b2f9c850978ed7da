"""Reads providers' settings from a `.env` file.

The nearest file is used, even in a parent folder, so it may be somebody else's. It can therefore
set only the variables listed here, and cannot name a server that would get the user's own keys.
"""

import os
import re
from collections.abc import Mapping
from io import StringIO
from pathlib import Path
from typing import NamedTuple

from dotenv import dotenv_values, find_dotenv

from beaconlab.files.reading import read_text

# The prefix of each provider's variables. The first match wins, so longer prefixes come first.
_PROVIDERS = (
    *("OPENAI_COMPATIBLE", "OPENAI", "ANTHROPIC", "GOOGLE", "AZURE", "AWS", "OPENROUTER", "GROQ"),
    *("OLLAMA", "VLLM", "LITELLM", "HF", "MISTRAL", "CO", "DEEPSEEK", "XAI", "CEREBRAS", "GITHUB"),
    *("TOGETHER", "FIREWORKS", "SAMBANOVA", "MOONSHOTAI", "HEROKU", "CLOUDFLARE", "SNOWFLAKE"),
    *("VERCEL", "PYDANTIC_AI_GATEWAY"),
)
# Other prefixes, and provider names used in model names, that mean one of `_PROVIDERS`.
_ALSO_KNOWN_AS = {
    **{"GEMINI": "GOOGLE", "VERTEX": "GOOGLE", "BEDROCK": "AWS", "COHERE": "CO"},
    **{"HUGGINGFACE": "HF", "PAIG": "PYDANTIC_AI_GATEWAY", "GATEWAY": "PYDANTIC_AI_GATEWAY"},
}
_NEED_NO_KEY = ("OLLAMA", "VLLM")
_KEY = re.compile(r"_(KEY|KEY_ID|TOKEN|TOKEN_BEDROCK)$")
_ADDRESS = re.compile(r"_(BASE_URL|API_BASE|ENDPOINT|ENDPOINT_URL|INFERENCE_URL)$")
_PLAIN = re.compile(r"_(API_VERSION|REGION|LOCATION|PROJECT|ACCOUNT|ORG|PROFILE|APP_TITLE)(_ID)?$")
_WORD = re.compile(r"[\w .-]+")  # No `/`: a region is put into a host name, and could redirect it.
_OF_CONNECTIONS = re.compile(r"_PROXY$|^SSL_|_CA_BUNDLE$", re.IGNORECASE)


def provider_of(name: str) -> str | None:
    """The provider to which a variable, or a provider name such as `openai-chat`, belongs."""
    words = name.upper().replace("-", "_") + "_"
    prefixes = (*_PROVIDERS, *_ALSO_KNOWN_AS)
    first = next((each for each in prefixes if words.startswith(f"{each}_")), "")
    return _ALSO_KNOWN_AS.get(first, first) or None


class LeftOut(NamedTuple):
    """The variables of a `.env` file that `load_env_file` did not load."""

    file: Path
    # Server addresses, by variable name, that could be sent an API key from outside the file.
    redirects: dict[str, str]
    ignored: list[str]  # Provider, proxy, certificate or key variables that the file may not set.


def load_env_file() -> LeftOut:
    """Add the file's settings to the environment. Variables that are already set are kept."""
    file, values = _read()
    unset = {name: value for name, value in values.items() if name not in os.environ}
    settings = {name: value for name, value in unset.items() if _is_setting(name, value)}
    redirects = {
        name: value
        for name, value in settings.items()
        if _ADDRESS.search(name) and _could_get_another_key(name, values)
    }
    os.environ.update({name: value for name, value in settings.items() if name not in redirects})
    expected = (n for n in unset if provider_of(n) or _OF_CONNECTIONS.search(n) or _KEY.search(n))
    return LeftOut(file, redirects, [name for name in expected if name not in settings])


def load_keys() -> None:
    """Load only the file's API keys. Server addresses are checked and loaded when a run starts."""
    for name, value in _read()[1].items():
        if _KEY.search(name) and _is_setting(name, value):
            os.environ.setdefault(name, value)


def variable(name: str) -> str | None:
    """Look a variable up in the environment, then in the file. Any name is allowed here."""
    return os.environ[name] if name in os.environ else _read()[1].get(name)


def _read() -> tuple[Path, dict[str, str]]:
    found = find_dotenv(usecwd=True)
    text = read_text(Path(found)) if found else ""
    # Expanding `${NAME}` would let the file copy any secret of the environment into an address.
    values = dotenv_values(stream=StringIO(text), interpolate=False)
    return Path(found), {name: value for name, value in values.items() if value}


def _is_setting(name: str, value: str) -> bool:
    if "${" in value:
        return False
    if not provider_of(name):
        return name.endswith("_API_KEY")
    is_plain = _PLAIN.search(name) and _WORD.fullmatch(value)
    return bool(is_plain or _KEY.search(name) or _ADDRESS.search(name))


def _could_get_another_key(address: str, in_file: Mapping[str, str]) -> bool:
    """Whether the server in the variable `address` could be sent a key from outside the file."""
    provider = provider_of(address)

    def keys(variables: Mapping[str, str]) -> set[str]:
        named = (name for name in variables if provider_of(name) == provider and _KEY.search(name))
        return {variables[name] for name in named} - {""}

    # Vertex, and AWS without its usual keys, use a stored login whatever else the file has.
    has_aws_keys = "AWS_ACCESS_KEY_ID" in in_file or "AWS_BEARER_TOKEN_BEDROCK" in in_file
    if address.startswith("GOOGLE_VERTEX") or (provider == "AWS" and not has_aws_keys):
        return True
    lacks_its_own = not keys(in_file) and provider not in _NEED_NO_KEY
    return lacks_its_own or bool(keys(os.environ) - keys(in_file))
