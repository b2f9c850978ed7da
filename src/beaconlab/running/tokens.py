"""Counts tokens without a tokenizer, which would have to be downloaded for each model.

A fixed number of characters for each token will not do: prose has over 4, and JSON records under 3.
"""

import json
import re
from collections.abc import Iterable

from beaconlab.core.messages import Message, Tool

TOKENS_PER_IMAGE = 800
# The markers that a provider puts around each message, and around each call with its id.
TOKENS_PER_MESSAGE, TOKENS_PER_CALL = 8, 15
# Anthropic says that its tokenizer since Opus 4.7 makes about 30% more tokens of the same text.
_DENSER_CLAUDE = re.compile(r"claude-(opus-4[.-][78]\b|[a-z]+-([5-9]|latest|preview))")
_DENSER_BY = 1.3
# Splits text roughly where OpenAI's o200k_base does.
_TOKEN = re.compile(
    r"""[A-Z]?[a-z]{1,10} | [A-Z]{1,4}
    | [ ](?=\d) | \d{1,3}
    | [_'-](?![A-Za-z])  # Before a letter, these are part of the word.
    | [!-&(-,./:-@\[-^`{-~]{1,3}\n*
    | \n+ | [ ]{2,}
    | [^\x00-\x7f]""",
    re.VERBOSE,
)


def tokens_in(text: str) -> int:
    return len(_TOKEN.findall(text))


def message_tokens(message: Message) -> int:
    calls = sum(TOKENS_PER_CALL + tokens_in(f"{c.name} {c.arguments}") for c in message.calls)
    images = TOKENS_PER_IMAGE * len(message.pictures)
    return TOKENS_PER_MESSAGE + tokens_in(message.content) + calls + images


def tool_tokens(tools: Iterable[Tool]) -> int:
    return tokens_in(json.dumps([tool.plain() for tool in tools], ensure_ascii=False))


def density(model: str) -> float:
    """How many tokens the model makes for each one that is counted here."""
    return _DENSER_BY if _DENSER_CLAUDE.search(model.lower()) else 1
