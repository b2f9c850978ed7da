"""Keeps credentials and lone surrogates out of what is shown or stored."""

import os
import re
from collections.abc import Mapping, Sequence
from typing import Any
from urllib.parse import parse_qsl, quote, unquote, urlsplit

from beaconlab.core.messages import without_surrogates
from beaconlab.text import REDACTED, words_of

# Shorter keys are placeholders such as `EMPTY` or `ollama`, which a model may write by chance.
SHORTEST_REAL_KEY = 12
SECRET_NAME = re.compile(r"key|token|secret|password|auth|cookie|^sig$|^code$", re.IGNORECASE)
SECRET_VARIABLE = re.compile(r"API_KEY|INFERENCE_KEY|ACCESS_KEY|_TOKEN$|BEARER_TOKEN")
_CREDENTIAL_WORD = re.compile(r"(api)?key|token|secret|password|auth(orization)?|cookie|sig|code")
# Names of body fields that hold secrets. `SECRET_NAME` would wrongly match `max_tokens`.
_SECRET_FIELD = re.compile(
    r"((api|access|secret)[_-]?key|(api|access|auth|session)[_-]?token|secret|password)$", re.I
)


def is_credential(name: str) -> bool:
    """Whether a header or query name has a whole word such as `key`. `x-portkey-config` has not."""
    return any(map(_CREDENTIAL_WORD.fullmatch, words_of(name)))


def is_secret_setting(name: str) -> bool:
    """Whether a variable in a `.env` file is a secret, such as `OPENAI_API_KEY`.

    Ending in `_KEY` is not enough: `PROMPT_KEY=safe` may select a prompt, so a change must be seen.
    """
    return bool(SECRET_VARIABLE.search(name) or _SECRET_FIELD.search(name))


def credentials_in(parameters: Mapping[str, Any] | Sequence[Any]) -> dict[str, str]:
    """The credentials at any depth in a model's parameters, keyed by dotted path."""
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
    """Redacts the credentials in the environment, URL and parameters, which a server may echo."""

    def __init__(self, url: str, parameters: Mapping[str, Any]) -> None:
        named = {**parameters.get("extra_headers", {}), **credentials_in(parameters)}
        parts = urlsplit(url)
        found = [value for name, value in os.environ.items() if SECRET_VARIABLE.search(name)]
        found.append(unquote(parts.password or parts.username or ""))
        for name, value in (*parse_qsl(parts.query), *named.items()):
            if SECRET_NAME.search(name):
                found.append(value.removeprefix("Bearer "))
        forms = {form for key in map(str.strip, found) if key for form in (key, quote(key, ""))}
        # Longest first, in case one key holds another.
        self._long = sorted((f for f in forms if len(f) >= SHORTEST_REAL_KEY), key=len)[::-1]
        self._short = sorted(forms.difference(self._long), key=len)[::-1]

    def occur_in(self, text: str) -> bool:
        return any(key in text for key in self._long)

    def clean(self, data: Any) -> Any:
        """A copy of JSON-like data without API keys, or the lone surrogates that UTF-8 rejects."""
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
        """Redact an error and put it on one line. Even short keys go, as no score depends on it."""
        text = self.clean(text)
        for key in self._short:
            text = re.sub(rf"(?<!\w){re.escape(key)}(?!\w)", REDACTED, text)
        return " ".join(text.split())
