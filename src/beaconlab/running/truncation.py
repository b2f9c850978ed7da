"""Detects from a server's token counts that it has truncated the prompt to fit its context.

A falling count proves nothing: an agent may compact its context, a router may switch tokenizers,
and some providers drop earlier reasoning. The sign of a full context is a count that levels off.
Over hundreds of turns a count that keeps falling also repeats by chance, so that is no sign.
"""

import json
from collections import defaultdict
from collections.abc import Sequence
from itertools import pairwise

from beaconlab.core.agent import Request
from beaconlab.core.messages import Reply

TRUNCATED = "prompt_truncated"
SMALLEST_CONTEXT = 256  # Counts below this are ignored: some servers report a small dummy value.
LEVEL_TOLERANCE = 8  # Counts within this many tokens are equal, as truncation is not exact.
NEARLY_FULL = 0.9
MOST_FALLS = 3  # After this many falls, a count that stays level is taken for chance.
MOST_CHARACTERS_PER_TOKEN = 6  # A safe upper bound: English has about 4, and JSON fewer.


def ceiling_in(replies: Sequence[Reply]) -> str | None:
    """Describe the evidence, if the token counts stopped growing while the conversation grew."""
    by_server = defaultdict(list)  # A router's upstream providers count differently.
    for each in replies:
        count = each.usage.input_tokens
        # An agent's own loop may start afresh, as for a sub-agent. Only a full context is a sign.
        is_telling = not each.own_loop or count > NEARLY_FULL * _context_of(count)
        if count and is_telling and not each.internal:
            by_server[each.served_model].append(count)
    signs = (_levelling(counts) or _falling_short(counts) for counts in by_server.values())
    return next(filter(None, signs), None)


def _levelling(counts: list[int]) -> str | None:
    falls = [at for at, (a, b) in enumerate(pairwise(counts), 1) if a - b > LEVEL_TOLERANCE]
    counts = counts[: falls[MOST_FALLS - 1]] if len(falls) >= MOST_FALLS else counts
    for before, after in pairwise(counts):
        if before == after >= SMALLEST_CONTEXT:
            return f"prompt tokens stayed at {after} while the conversation grew"
    for three in zip(counts, counts[1:], counts[2:], strict=False):
        is_level = min(three) >= SMALLEST_CONTEXT and max(three) - min(three) <= LEVEL_TOLERANCE
        if is_level and list(three) != sorted(three):
            return f"prompt tokens stayed at about {max(three)} while the conversation grew"
    return None


def _falling_short(counts: list[int]) -> str | None:
    """A server that drops whole messages gives counts that rise and fall. Look for two falls that
    both end just under the same context size, which no count exceeds.
    """
    falls = [pair for pair in pairwise(counts) if pair[0] > pair[1] >= SMALLEST_CONTEXT]
    size = _context_of(max(counts))
    if sum(after > NEARLY_FULL * size for _, after in falls) > 1:
        return f"prompt tokens stayed just under {size} while the conversation grew"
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
