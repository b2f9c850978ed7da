"""Finds the parameters that pydantic-ai would silently drop, and suggests how to get them sent."""

import re
from collections.abc import Mapping
from contextlib import suppress
from typing import Any

from beaconlab.agents.hosted.endpoints import COMPATIBLE
from beaconlab.agents.hosted.preview import RequestPreviewer, without_setting
from beaconlab.errors import InputError

# Valid settings that can leave the body unchanged, for example because they equal the default.
MAY_HAVE_NO_EFFECT = re.compile(r"cache|^(max_tokens|tool_choice|extra_headers)$")
# Later versions of Anthropic's API reject sampling parameters, whatever the model.
ANTHROPIC_SAMPLING_VERSION = "2023-06-01"
# These serve many kinds of model, so pydantic-ai cannot know every parameter that they accept.
GENERIC_SERVERS = (COMPATIBLE, "ollama", "vllm", "litellm", "openrouter")


def check_ignored(
    previewer: RequestPreviewer, settings: Mapping[str, Any], parameters: Mapping[str, Any]
) -> list[str]:
    """Raise `InputError` if a value would be dropped. Return the names that harmlessly do nothing.

    `parameters` are the user's, and `settings` are those together with Beacon's defaults.
    """
    ignored = [name for name in parameters if previewer.ignores(settings, name)]
    dropped = [name for name in ignored if _must_be_sent(name, parameters[name])]
    fields = previewer.request(settings).fields
    if "extra_body" not in {*previewer.unsupported, *fields}:  # Its keys can be dropped too.
        extra = parameters.get("extra_body") or {}
        dropped = [name for name in extra if name not in fields] + dropped
    if dropped:
        model, name = previewer.endpoint.model, dropped[0]
        others = [each for each in parameters if each not in (name, "extra_body")]
        advice = _advice(previewer, settings, name, others)
        raise InputError(f"{model} would ignore the parameter {name!r}. {advice}")
    return ignored


def _must_be_sent(name: str, value: object) -> bool:
    return not (MAY_HAVE_NO_EFFECT.search(name) or isinstance(value, bool) or value in ({}, None))


def _advice(
    previewer: RequestPreviewer, settings: Mapping[str, Any], name: str, others: list[str]
) -> str:
    """Try changes to the other settings, smallest first, and suggest one that gets `name` sent."""
    changes = {f"remove {other!r}": without_setting(settings, other) for other in others}
    changes["set `thinking: false`"] = {**settings, "thinking": False}
    if previewer.endpoint.provider == "anthropic":
        version = f'set `extra_headers: {{anthropic-version: "{ANTHROPIC_SAMPLING_VERSION}"}}`'
        older = {"extra_headers": {"anthropic-version": ANTHROPIC_SAMPLING_VERSION}}
        both = {f"{change} and {version}": each | older for change, each in changes.items()}
        changes |= {version: {**settings, **older}, **both}
    for change, changed in changes.items():
        with suppress(InputError):
            if not previewer.ignores(changed, name):
                return f"Remove it, or {change}."
    if previewer.endpoint.provider in GENERIC_SERVERS:
        return "Remove it, or put it in 'extra_body' if the server takes it."
    return "Remove it: this model does not take it."
