"""Detects from a server's token counts that it has truncated the prompt to fit its context.

A falling count proves nothing: an agent may compact its context, a router may switch tokenizers,
and some providers drop earlier reasoning. The sign of a full context is a count that levels off.
"""

import json
from collections.abc import Sequence
from itertools import pairwise

from beaconlab.core.agent import Request
from beaconlab.core.messages import Reply

TRUNCATED = "prompt_truncated"
SMALLEST_CONTEXT = 256  # Counts below this are ignored: some servers report a small dummy value.
LEVEL_TOLERANCE = 8  # Counts within this many tokens are equal, as truncation is not exact.
NEARLY_FULL = 0.9
MOST_CHARACTERS_PER_TOKEN = 6  # A safe upper bound: English has about 4, and JSON fewer.


def ceiling_in(replies: Sequence[Reply]) -> str | None:
    """Describe the evidence, if the token counts stopped growing while the conversation grew."""
    counts = [
        count
        for each in replies
        if (count := each.usage.input_tokens) and not each.internal
        # An agent's own loop may start afresh, as for a sub-agent. Only a full context is a sign.
        if not each.own_loop or count > NEARLY_FULL * _context_of(count)
    ]
    for before, after in pairwise(counts):
        if before == after >= SMALLEST_CONTEXT:
            return f"prompt tokens stayed at {after} while the conversation grew"
    for three in zip(counts, counts[1:], counts[2:], strict=False):
        is_level = min(three) >= SMALLEST_CONTEXT and max(three) - min(three) <= LEVEL_TOLERANCE
        if is_level and list(three) != sorted(three):
            return f"prompt tokens stayed at about {max(three)} while the conversation grew"
    # A server that drops whole messages gives counts that rise and fall. Look for two falls that
    # both end just under the same context size.
    falls = [pair for pair in pairwise(counts) if pair[0] > pair[1] >= SMALLEST_CONTEXT]
    contexts = [size for pair in falls if pair[1] > NEARLY_FULL * (size := _context_of(pair[0]))]
    if len(set(contexts)) < len(contexts):
        return f"prompt tokens stayed just under {max(contexts)} while the conversation grew"
    return None


def cut_in(request: Request, reply: Reply) -> str | None:
    """Describe the evidence, if this one prompt is too long for the token count reported."""
    count = reply.usage.input_tokens
    if reply.own_loop or count < SMALLEST_CONTEXT or count != _context_of(count):
        return None
    size = sum(len(each.content) for each in request.messages)
    size += sum(len(json.dumps(each.plain())) // 2 for each in request.tools)
    too_long = size > count * MOST_CHARACTERS_PER_TOKEN
    return f"the server counted just {count} tokens in a longer prompt" if too_long else None


def _context_of(count: int) -> int:
    """Return the smallest power of two that holds `count`, as context sizes usually are."""
    return 1 << (count - 1).bit_length()
