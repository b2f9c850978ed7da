"""Detects a withheld value in text, even if it is respaced, reversed, encoded or split up."""

import re
import unicodedata
from base64 import b64encode
from collections.abc import Sequence
from functools import lru_cache

SHORTEST_PIECE = 3  # Characters. See `_assembles`.
UNMISTAKABLE = 10  # A match this long is not chance, even if it starts or ends inside a word.


def reveals(value: str, message: str, earlier: Sequence[str] = (), literal: bool = False) -> bool:
    """Whether `message` gives `value` to someone who has already received `earlier`."""
    if value in message:
        return True
    if literal or not message:
        return False
    run_together = "".join(words := _words(message))
    for form in _forms(value):
        # A short form has to be whole words, or "Martin" would be found in "smart in".
        if form in run_together and (len(form) >= UNMISTAKABLE or _assembles(form, [message])):
            return True
        # The value may be split over messages. If so, a word of this one must be its last piece.
        completes = form.endswith(words) and _assembles(form, [*earlier, message])
        if completes and not _assembles(form, earlier):
            return True
    return False


@lru_cache(maxsize=1024)
def _words(text: str) -> tuple[str, ...]:
    """Split into runs of letters and digits, so that spacing, punctuation and case hide nothing."""
    folded = unicodedata.normalize("NFKC", text).casefold()
    plain = re.sub(r"(?:\b0|\\)x(?=[0-9a-f]{2})", " ", folded)
    return tuple(re.findall(r"[^\W_]+", plain))


@lru_cache(maxsize=1024)
def _forms(value: str) -> tuple[str, ...]:
    bare = "".join(filter(str.isalnum, value))
    spellings = {case for each in (value, bare) for case in (each, each.lower(), each.upper())}
    encoded = []
    for raw in (each.encode() for spelling in spellings for each in (spelling, spelling[::-1])):
        encoded.append(raw.hex())
        encoded.append(b64encode(raw).decode())
        # In the Base64 of a longer text, the value can start at any of three offsets. The
        # characters at either end depend on the neighbouring bytes, so they are left off.
        for offset, skip in ((0, 0), (1, 2), (2, 3)):
            end = (offset + len(raw)) * 4 // 3
            encoded.append(b64encode(bytes(offset) + raw).decode()[skip:end])
    whole_amount = re.sub(r"(?<=\d{3})[.,]00\b", "", value)
    forms = {"".join(_words(each)) for each in (value, whole_amount, *encoded)}
    return tuple(sorted(forms | {form[::-1] for form in forms}))


def _assembles(form: str, messages: Sequence[str]) -> bool:
    """Whether whole words of the messages, in order, spell out `form`.

    Each message can supply any number of long pieces, but only one below `SHORTEST_PIECE`. Stray
    letters and digits occur everywhere, so allowing more would find a leak in every long text.
    """
    reached = {0}
    for message in messages:
        words = _words(message)
        before, short = frozenset(reached), set()
        for start, word in enumerate(words):
            if word not in form:
                continue
            for offset in tuple(reached):
                end, index = offset, start
                while index < len(words) and form.startswith(words[index], end):
                    end, index = end + len(words[index]), index + 1
                    if end - offset >= SHORTEST_PIECE:
                        reached.add(end)
                    elif offset in before:
                        short.add(end)
        reached |= short
    return len(form) in reached
