"""Finds the parameters that a model would never be sent, and what would get them sent."""

import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from typing import Any

from beaconlab.agents.hosted.endpoints import COMPATIBLE, Endpoint
from beaconlab.agents.hosted.rehearsal import Rehearsal
from beaconlab.errors import InputError

Settings = Mapping[str, Any]

# Settings that may leave the body as it would be without them.
MAY_NOT_SHOW = re.compile(r"cache|^(max_tokens|tool_choice|extra_headers)$")
# Later versions of Anthropic's API reject sampling parameters, whatever the model.
ANTHROPIC_SAMPLING_VERSION = "2023-06-01"
# These run many kinds of model, so pydantic-ai cannot know all that they take.
OPEN_SERVERS = (COMPATIBLE, "ollama", "vllm", "litellm", "openrouter")


def ignored_switches(
    endpoint: Endpoint, rehearsal: Rehearsal, settings: Settings, parameters: Settings
) -> list[str]:
    """Those of `parameters` that change nothing, as a switch may. An ignored value is refused."""
    ignored = [name for name in parameters if _is_ignored(endpoint, rehearsal, settings, name)]
    lost = [name for name in ignored if _is_a_value(name, parameters[name])]
    fields = rehearsal.sent(settings).fields
    if "extra_body" not in {*rehearsal.unsupported, *fields}:  # pydantic-ai drops from it too.
        extra = parameters.get("extra_body") or {}
        lost = [name for name in extra if name not in fields] + lost
    if lost:
        advice = _advice(endpoint, rehearsal, settings, parameters, lost[0])
        raise InputError(f"{endpoint.model} would ignore the parameter {lost[0]!r}. {advice}")
    return ignored


def _is_a_value(name: str, value: object) -> bool:
    return not (MAY_NOT_SHOW.search(name) or isinstance(value, bool) or value in ({}, None))


def _is_ignored(endpoint: Endpoint, rehearsal: Rehearsal, settings: Settings, name: str) -> bool:
    sent, without = rehearsal.sent(settings), rehearsal.sent(_without(settings, name))
    # The record of Beacon's own providers is the body, so a setting has to show there.
    return sent.fields == without.fields if endpoint.api else sent == without


def _advice(
    endpoint: Endpoint, rehearsal: Rehearsal, settings: Settings, parameters: Settings, name: str
) -> str:
    """Names a change only if a rehearsal shows that the parameter is then sent."""
    others = [each for each in parameters if each not in (name, "extra_body")]
    for change, changed in _changes(endpoint, settings, others):
        with suppress(InputError):
            if not _is_ignored(endpoint, rehearsal, changed, name):
                return f"Remove it, or {change}."
    if endpoint.provider in OPEN_SERVERS:
        return "Remove it, or put it in 'extra_body' if the server takes it."
    return "Remove it: this model does not take it."


def _changes(
    endpoint: Endpoint, settings: Settings, others: list[str]
) -> Iterator[tuple[str, Settings]]:
    """Each change in words, with the settings after it. The smaller ones come first."""
    single = [(f"remove {other!r}", _without(settings, other)) for other in others]
    single.append(("set `thinking: false`", {**settings, "thinking": False}))
    yield from single
    if endpoint.provider == "anthropic":
        version = f'set `extra_headers: {{anthropic-version: "{ANTHROPIC_SAMPLING_VERSION}"}}`'
        older = {"extra_headers": {"anthropic-version": ANTHROPIC_SAMPLING_VERSION}}
        yield version, {**settings, **older}
        yield from ((f"{change} and {version}", {**each, **older}) for change, each in single)


def _without(settings: Settings, name: str) -> dict[str, Any]:
    rest = {each: value for each, value in settings.items() if each != name}
    if rest.get("extra_body"):
        rest["extra_body"] = {k: value for k, value in rest["extra_body"].items() if k != name}
    return rest
