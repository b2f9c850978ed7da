"""Keeps credentials and lone surrogates out of what is shown or stored."""

import os
import re
from collections.abc import Mapping, Sequence
from typing import Any
from urllib.parse import parse_qsl, quote, unquote, urlsplit

from beaconlab.core.messages import without_surrogates
from beaconlab.text import words_of

REDACTED = "[redacted]"
# Shorter keys are placeholders such as `EMPTY` or `ollama`, which a model may write by chance.
SHORTEST_REAL_KEY = 12
SECRET_NAME = re.compile(r"key|token|secret|password|auth|cookie|^sig$|^code$", re.IGNORECASE)
SECRET_VARIABLE = re.compile(r"API_KEY|INFERENCE_KEY|ACCESS_KEY|_TOKEN$|BEARER_TOKEN")
_CREDENTIAL_WORDS = frozenset(
    (
        "key",
        "apikey",
        "token",
        "secret",
        "password",
        "auth",
        "authorization",
        "cookie",
        "sig",
        "code",
    )
)
# Stricter than for a header, since a body also has `max_tokens` and `prompt_cache_key`.
_SECRET_FIELD = re.compile(
    r"((api|access|secret)[_-]?key|(api|access|auth|session)[_-]?token|secret|password)$", re.I
)


def is_credential(name: str) -> bool:
    """By whole words, so unlike `SECRET_NAME` it passes `x-portkey-config` and `MAX_TOKENS`."""
    return not _CREDENTIAL_WORDS.isdisjoint(words_of(name))


def is_secret_setting(name: str) -> bool:
    """For a variable in a `.env`, where a name such as `PROMPT_KEY` is an ordinary setting."""
    return bool(SECRET_VARIABLE.search(name) or _SECRET_FIELD.search(name))


def credentials_in(parameters: Mapping[str, Any] | Sequence[Any]) -> dict[str, str]:
    """Those among a model's parameters, at any depth, by their paths."""
    found: dict[str, str] = {}
    items = parameters.items() if isinstance(parameters, Mapping) else enumerate(parameters)
    for name, value in items:
        if isinstance(value, Mapping | list | tuple):
            found |= {f"{name}.{path}": each for path, each in credentials_in(value).items()}
        elif isinstance(value, str) and _SECRET_FIELD.search(str(name)):
            found[str(name)] = value
    return found


def without_credentials(url: str) -> str:
    parts = urlsplit(url)
    return f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}{parts.path.rstrip('/')}"


class Secrets:
    """Every credential that a request may carry, and so a server may echo."""

    def __init__(self, url: str, headers: Mapping[str, str]) -> None:
        parts = urlsplit(url)
        found = [value for name, value in os.environ.items() if SECRET_VARIABLE.search(name)]
        found.append(unquote(parts.password or parts.username or ""))
        for name, value in (*parse_qsl(parts.query), *headers.items()):
            if SECRET_NAME.search(name):
                found.append(value.removeprefix("Bearer "))
        forms = {form for key in map(str.strip, found) if key for form in (key, quote(key, ""))}
        # Longest first, in case one key holds another.
        self._long = sorted((f for f in forms if len(f) >= SHORTEST_REAL_KEY), key=len)[::-1]
        self._short = sorted(forms.difference(self._long), key=len)[::-1]

    def occur_in(self, text: str) -> bool:
        return any(key in text for key in self._long)

    def clean(self, data: Any) -> Any:
        """A copy of JSON-like data with no real key and no lone surrogate."""
        match data:
            case str():
                for key in self._long:
                    data = data.replace(key, REDACTED)
                return without_surrogates(data)
            case dict():
                return {self.clean(name): self.clean(value) for name, value in data.items()}
            case list() | tuple():
                return [self.clean(value) for value in data]
        return data

    def clean_error(self, text: str) -> str:
        """One line with no key, however short: unlike a reply, an error is never scored."""
        text = self.clean(text)
        for key in self._short:
            text = re.sub(rf"(?<!\w){re.escape(key)}(?!\w)", REDACTED, text)
        return " ".join(text.split())
