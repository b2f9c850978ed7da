"""What a file may decide by itself. It may have come from anyone.

A study, a model file, a run or a `.env` cannot run code or choose where a key goes, unless the
user has named that code or that address too.
"""

import os
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from beaconlab.agents.choose import Model
from beaconlab.agents.hosted.redaction import without_credentials
from beaconlab.errors import InputError
from beaconlab.study.env_file import Redirect, load_env_file, provider_of

# The second starts a program on this machine.
_RUNS_CODE = ("python/", "claude-agent/")
# These are sent no key unless their variable is set. Every other provider always is.
_OPTIONAL_KEYS = {
    "openai-compatible": "OPENAI_COMPATIBLE_API_KEY",
    "ollama": "OLLAMA_API_KEY",
    "vllm": "VLLM_API_KEY",
}


@dataclass(frozen=True)
class Trust:
    """What the user has said, on the command line or in a Python call."""

    named: Sequence[str] = ()  # Models.
    base_url: str | None = None
    code: bool = False  # Whatever code a file names may run.
    servers: Sequence[str] | None = None  # Addresses that may be sent a key.
    has_remote_keys: bool = False  # A cluster's workers have keys that cannot be seen from here.

    def require(self, models: Iterable[Model]) -> None:
        """Loads `.env`, and refuses models that need more trust than the user has given."""
        if refusals := self.refusals(models):
            raise InputError(" ".join(refusals))

    def refusals(self, models: Iterable[Model]) -> list[str]:
        """As `require`, for a dry run, which only mentions them."""
        redirects = []
        for redirect in load_env_file():
            if self.allows(redirect.url):
                os.environ[redirect.variable] = redirect.url
            else:
                redirects.append(redirect)
        cast = (each for model in models for each in model.cast())
        return list(dict.fromkeys(r for each in cast for r in self._refusals(each, redirects)))

    def allows(self, url: str) -> bool:
        named = filter(None, [self.base_url, *(self.servers or ())])
        return any(_same_server(url, each) for each in named)

    def _refusals(self, model: Model, redirects: list[Redirect]) -> Iterator[str]:
        is_code = model.name.startswith(_RUNS_CODE)
        if is_code and not (self.code or model.is_handed_over or model.name in self.named):
            yield (
                f"A file names {model.name}, which would run code on this machine. "
                "If you trust it, name that model yourself, or add --allow-code."
            )
        if model.base_url:
            if model.hosted and not self.allows(model.base_url) and self._redirects_key(model):
                url = without_credentials(model.base_url)
                yield (
                    f"A file puts {model.name} at {url}, and your key would be sent there. "
                    f"If you trust that server, add --allow-server {url}."
                )
            return
        provider = "HF" if model.provider == "local" else provider_of(model.provider)
        for file, variable, address in redirects:
            # An agent function may use any provider's SDK.
            if is_code or provider_of(variable) == provider:
                url = without_credentials(address)
                yield (
                    f"{file} sets {variable} to {url}, which would be sent a key that is not from "
                    f"that file. If you trust that server, export {variable} in your shell, or "
                    f"add --allow-server {url}."
                )

    def _redirects_key(self, model: Model) -> bool:
        variable = _OPTIONAL_KEYS.get(model.provider)
        if variable and not (self.has_remote_keys or os.getenv(variable, "").strip()):
            return False
        usual = model.model_copy(update={"base_url": None}).destination()
        return not (usual and _same_server(model.base_url or "", usual))


def _same_server(one: str, other: str) -> bool:
    return one == other or without_credentials(one) == without_credentials(other)
