"""Limits what a file can make Beacon do, since the file may have come from anyone.

A study, a model file, a run or a `.env` cannot run code or choose where a key is sent, unless the
user has named that code or that address too.
"""

import os
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

from beaconlab.agents.env_file import LeftOut, load_env_file, provider_of
from beaconlab.agents.hosted.redaction import without_credentials
from beaconlab.agents.model import Model
from beaconlab.errors import InputError
from beaconlab.notices import notify

# Both providers run code on this machine: `claude-agent/` starts a local program.
_RUNS_CODE = ("python/", "claude-agent/")
_COMPATIBLE = "openai-compatible"
# These providers get an API key only if their variable is set. Every other provider always does.
_OPTIONAL_KEYS = {
    _COMPATIBLE: "OPENAI_COMPATIBLE_API_KEY",
    "ollama": "OLLAMA_API_KEY",
    "vllm": "VLLM_API_KEY",
}
# URLs in these parameters only label a request. Nothing is sent to them, so they need no trust.
_NOT_FOLLOWED = ("referer", "http-referer", "metadata")


@dataclass(frozen=True)
class Trust:
    """The code and servers that the user has allowed, on the command line or in a Python call."""

    named: Sequence[str] = ()  # Models that the user named directly.
    base_url: str | None = None
    code: bool = False  # Whether any code that a file names is allowed to run.
    servers: Sequence[str] | None = None  # Addresses that may be sent a key.
    has_remote_keys: bool = False  # A cluster's workers have keys that cannot be seen from here.

    def require(self, models: Iterable[Model]) -> None:
        """Loads `.env`, and refuses models that need more trust than the user has given."""
        if refusals := self.refusals(models):
            raise InputError(" ".join(refusals))

    def refusals(self, models: Iterable[Model]) -> list[str]:
        """Load `.env`, and return the messages that `require` would raise. For dry runs."""
        left_out = load_env_file()
        if left_out.ignored:
            notify(
                f"{left_out.file} supplies only providers' keys, addresses and regions, written "
                f"out in full. To use {', '.join(left_out.ignored)}, export it in your shell."
            )
        os.environ.update({n: url for n, url in left_out.redirects.items() if self.allows(url)})
        participants = [each for model in models for each in model.participants()]
        # If any model is openai-compatible, `base_url` is trusted for that provider only.
        has_compatible = any(each.provider == _COMPATIBLE for each in participants)
        of_others = replace(self, base_url=None) if has_compatible else self
        checks = (
            self._code(each)
            or (self if each.provider == _COMPATIBLE else of_others)._server(each)
            or self._env_file(each, left_out)
            for each in participants
        )
        return list(dict.fromkeys(filter(None, checks)))

    def allows(self, url: str) -> bool:
        named = filter(None, [self.base_url, *(self.servers or ())])
        return any(_same_server(url, each) for each in named)

    def _code(self, model: Model) -> str | None:
        is_allowed = self.code or model.is_passed_function or model.name in self.named
        if is_allowed or not model.name.startswith(_RUNS_CODE):
            return None
        return (
            f"A file names {model.name}, which would run code on this machine. "
            "If you trust it, name that model yourself, or add --allow-code."
        )

    def _server(self, model: Model) -> str | None:
        # Check URLs in the parameters too, since a gateway may forward the request and key to one.
        addresses = [*filter(None, [model.base_url]), *_addresses_in(model.parameters)]
        untrusted = [url for url in addresses if not self.allows(url)]
        if not (untrusted and model.hosted and self._is_sent_a_key(model)):
            return None
        usual = model.model_copy(update={"base_url": None}).destination()
        untrusted = [url for url in untrusted if not (usual and _same_server(url, usual))]
        if not untrusted:
            return None
        url = without_credentials(untrusted[0])
        return (
            f"A file points {model.name} at {url}, and your key would be sent there. "
            f"If you trust that server, add --allow-server {url}."
        )

    def _env_file(self, model: Model, left_out: LeftOut) -> str | None:
        provider = "HF" if model.provider == "local" else provider_of(model.provider)
        for variable, address in left_out.redirects.items():
            # An agent function may use any provider's SDK.
            is_used = model.provider == "python" or provider_of(variable) == provider
            if is_used and not (model.base_url or self.allows(address)):
                url = without_credentials(address)
                return (
                    f"{left_out.file} sets {variable} to {url}, which would be sent a key that is "
                    f"not from that file. If you trust that server, export {variable} in your "
                    f"shell, or add --allow-server {url}."
                )
        return None

    def _is_sent_a_key(self, model: Model) -> bool:
        variable = _OPTIONAL_KEYS.get(model.provider)
        return not variable or self.has_remote_keys or bool(os.getenv(variable, "").strip())


def _addresses_in(value: object) -> list[str]:
    if isinstance(value, dict):
        value = [each for name, each in value.items() if str(name).lower() not in _NOT_FOLLOWED]
    if isinstance(value, list):
        return [url for each in value for url in _addresses_in(each)]
    return re.findall(r"https?://[^\s\"']+", str(value), re.IGNORECASE)


def _same_server(one: str, other: str) -> bool:
    return one == other or without_credentials(one) == without_credentials(other)
