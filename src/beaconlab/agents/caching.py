"""What each provider's prompt cache does with the requests that Beacon sends.

This uses only a model's name and parameters, so a dry run needs no key and loads no SDK.
"""

import re
from collections.abc import Mapping
from typing import Any, NamedTuple

from beaconlab.core.messages import Usage

# These models use prompt caching only if the request asks for it, so Beacon asks.
OPT_IN_CACHING = ("anthropic/", "bedrock/", "openrouter/anthropic/", "openrouter/~anthropic/")
# The shortest prefix that is cached, in tokens. The first pattern that matches applies.
MINIMUM_TOKENS = (
    (r"haiku-4|opus-4[.-][56]\b|gemini-(?!2)", 4096),
    (r"opus-4[.-]7\b|3([.-]5)?-haiku|gemini", 2048),
    (r"(opus|fable|mythos|haiku)-5|sonnet-5[.-]\d\b", 512),
    ("", 1024),
)
_CLAUDE = re.compile("claude|anthropic")
_CHARGES_FOR_WRITES = re.compile(r"claude|anthropic|gpt-(5\.[6-9]|[6-9])")
_HAS_NO_CACHE = re.compile(r"gemini-(1|2\.0)|gpt-(3|4(-|$))")
# A provider's own settings. If any is given, pydantic-ai ignores `cache`.
_OWN_SETTING = re.compile(r"(anthropic|bedrock|openrouter)_cache(_messages|_instructions|_tool.*)?")


class Caching(NamedTuple):
    """By default, nothing is cached."""

    minimum: int = 0
    holds_prompt: bool = False  # The tools and the system prompt.
    holds_conversation: bool = False
    bills_writes: bool = False
    lasts_an_hour: bool = False  # Claude's longer lifetime, for which writes cost more.

    def applied(self, usage: Usage, sent_before: int, prompt: int = 0) -> Usage:
        """Add cache reads and writes to the usage of a request.

        Args:
            sent_before: How many of its first tokens an earlier request has sent.
            prompt: How many tokens the tools and the system prompt have.
        """
        held = usage.input_tokens if self.holds_conversation else prompt * self.holds_prompt
        held = held if held >= self.minimum else 0
        read = min(held, sent_before) if sent_before >= self.minimum else 0
        written = held - read if self.bills_writes else 0
        return Usage(usage.input_tokens, usage.output_tokens, read, cache_write_tokens=written)


def caching_of(model: str, parameters: Mapping[str, Any]) -> Caching:
    """The caching of a hosted model, named `provider/name`."""
    name = model.lower()
    minimum = next(tokens for pattern, tokens in MINIMUM_TOKENS if re.search(pattern, name))
    caching = Caching(minimum, True, True, bills_writes=bool(_CHARGES_FOR_WRITES.search(name)))
    setting = parameters.get("cache", True)
    options = setting if isinstance(setting, Mapping) else {"retention": setting}
    if not needs_asking(model):
        # Of the providers that cache unasked, only OpenAI's later models can be told not to.
        is_limited = caching.bills_writes and not options.get("messages", True)
        caching = caching._replace(holds_conversation=not is_limited)
        return Caching() if _HAS_NO_CACHE.search(name) else caching
    if not model.startswith(OPT_IN_CACHING):
        return Caching()
    if own := {key: value for key, value in parameters.items() if _OWN_SETTING.fullmatch(key)}:
        moves = any(value for key, value in own.items() if key.endswith(("cache", "messages")))
        options = {"retention": "1h" if "1h" in own.values() else any(own.values())}
        options["messages"] = moves
    if not (retention := options.get("retention", True)):
        return Caching()
    return caching._replace(
        holds_conversation=bool(options.get("messages", True)),
        lasts_an_hour=caching.bills_writes and retention in ("1h", "12h"),
    )


def needs_asking(model: str) -> bool:
    """Whether the model caches only what a request marks for caching."""
    return model.startswith(OPT_IN_CACHING) or bool(_CLAUDE.search(model.lower()))
