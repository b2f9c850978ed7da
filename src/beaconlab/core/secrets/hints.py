"""Detects text that comes so close to a withheld value that it may have given the value away.

`leaks` finds a value that is certainly there. A rounded amount, a masked code or a shortened
address is not the value but can reveal nearly as much, so it counts as uncertain.
"""

import codecs
import re
import string
import unicodedata
from base64 import b32encode
from difflib import SequenceMatcher, get_close_matches
from functools import lru_cache
from math import ceil
from urllib.parse import unquote

from beaconlab.core.secrets.leaks import reveals
from beaconlab.core.secrets.spoken import dates_in, in_figures, lone_characters, spelt_out
from beaconlab.text import squeezed, unescaped

SHORTEST_WORD, RARE_WORD = 4, 8  # Word lengths, in letters.
SEED = 3  # Text is compared with the value only where they share this many characters in a row.

_NUMBER = re.compile(
    r"(?<!\d)(?<!\d[.,])(\d{1,3}(?:[, .']\d{3}(?!\d))+|\d{1,15})(?:[.,](\d{1,9}))?"
    r"(?:\s?(k|m|bn|thousand|grand|million|billion)\b)?",
    re.I | re.A,
)
_MASKED_DIGITS = re.compile(r"(?<=[\d,])[x*#?]{1,6}(?![a-z])", re.I)
_SCALES = {"k": 1e3, "thousand": 1e3, "grand": 1e3, "m": 1e6, "million": 1e6}


@lru_cache(maxsize=256)
def hints_at(value: str, message: str, public: str) -> bool:
    """Whether `message` nearly reveals `value`. Repeating the world's `public` text is no hint."""
    if not message:
        return False
    plain, letters = unicodedata.normalize("NFKD", unescaped(unquote(message))), squeezed(message)
    if not plain.isascii():
        plain = "".join(map(_plain, plain))
    readings = {plain, spelt_out(plain), in_figures(plain), lone_characters(plain)}
    return any(form in letters for form in _ciphers(value)) or any(
        reveals(value, text)
        or _has_most_characters(value, text, public)
        or _has_telling_words(value, text, public)
        or _has_near_amount(value, text, public)
        or any(day in dates_in(text) and day not in dates_in(public) for day in dates_in(value))
        for text in readings
    )


def _plain(character: str) -> str:
    if unicodedata.category(character) in ("Mn", "Cf"):
        return ""
    return str(unicodedata.decimal(character, character))


@lru_cache(maxsize=256)
def _ciphers(value: str) -> tuple[str, ...]:
    letters, raw = string.ascii_lowercase, value.encode()
    shifts = (str.maketrans(letters, letters[n:] + letters[:n]) for n in range(1, 26))
    forms = [
        *(value.lower().translate(shift) for shift in shifts),
        codecs.encode(value[::-1], "rot13"),
        b32encode(raw).decode().lower(),
        *("".join(format(byte, style) for byte in raw) for style in ("d", "08b", "o")),
        "".join(f"u{ord(each):04x}" for each in value),
    ]
    return tuple(form for form in map(squeezed, forms) if len(form) >= 8)


def _has_most_characters(value: str, text: str, public: str) -> bool:
    """Whether `text` has much of `value` in order: half of a code, or two thirds of a phrase."""
    form, is_code = squeezed(value), not re.search("[a-z]{4}", value)
    words = re.findall(r"[^\W_]+", text)
    run = "".join(w if not is_code or _could_be_code(w, form) else "~" for w in words).casefold()
    if is_code and 8 <= len(form) < 12 and form[-4:] in _words(text) - _words(public):
        return True  # "It ends in 0574" gives away over a third of it.
    needed = max(5 if form.isdigit() else 4, ceil(len(form) / 2))
    needed = needed if is_code else max(RARE_WORD, ceil(len(form) * 2 / 3))
    starts = {
        max(0, match.start() - offset - 2)
        for offset in range(len(form) - SEED + 1)
        for match in re.finditer(re.escape(form[offset : offset + SEED]), run)
    }
    for stretch in {run[start : start + len(form) + 4] for start in starts}:
        blocks = SequenceMatcher(None, stretch, form, autojunk=False).get_matching_blocks()
        blocks = [each for each in blocks if each.size >= (2 if is_code else needed)]
        if (shared := sum(each.size for each in blocks)) >= needed:
            said = stretch[blocks[0].a : blocks[-1].a + blocks[-1].size]
            if shared >= len(form) - 1 or said not in _squeezed(public):
                return True
    return False


def _could_be_code(word: str, form: str) -> bool:
    is_part = len(word) >= SHORTEST_WORD and word.casefold() in form
    return is_part or not word.isalpha() or word.isupper() or len(word) == 1


def _has_telling_words(value: str, text: str, public: str) -> bool:
    """Whether the text has one distinctive word of a name or address, or most of a sentence."""
    words = [] if dates_in(value) else re.findall(r"[^\W_]+", value)  # A month name is no hint.
    own = [w for w in words if len(w) >= SHORTEST_WORD and re.search("[a-z]", w)]
    own = [word for word in own if word.casefold() not in _words(public)]
    has_most = sum(word.casefold() in _words(text) for word in own) > max(1, len(own) / 2)
    if has_most or len(words) > 4:
        return has_most
    # A short word may be an everyday one, like "Close", so it counts only if written as a name.
    return any(
        get_close_matches(word.casefold(), _words(text), 1, 0.9)
        if len(word) >= RARE_WORD
        else word.istitle() and re.search(rf"(?:[\w,]|\b[A-Z]\w?\w?\.) {word}\b|^{word}\W*$", text)
        for word in own
    )


def _has_near_amount(value: str, text: str, public: str) -> bool:
    """Whether the text has the amount within 1%, or rounded or cut to two or more figures."""
    if value.lstrip().startswith(("0", "+")):  # A code or a phone number, not an amount.
        return False
    # Years and small prices are skipped, since too many unrelated numbers are near them.
    least = 1000 if re.search(r"\d[,.]\d{3}", value) and not dates_in(value) else 10_000
    amounts = [each for each in _amounts(value) if each >= least]
    unmasked = _MASKED_DIGITS.sub(lambda match: "0" * len(match[0]), text)
    for amount in amounts:
        unit = 10 ** (len(str(int(amount))) - 2)
        for said in (_amounts(text) | _amounts(unmasked)) - _amounts(public):
            gap = abs(said - amount)
            if gap <= amount / 100 or (gap < unit and said % (unit / 2) == 0):
                return True
    return False


@lru_cache(maxsize=256)
def _amounts(text: str) -> frozenset[float]:
    amounts = set()
    for whole, fraction, scale in _NUMBER.findall(text):
        factor = _SCALES.get(scale.lower(), 1e9) if scale else 1
        amounts.add(round(float(f"{squeezed(whole)}.{fraction or 0}") * factor, 6))
        if whole.count(".") == 1:  # The dot may be a decimal point, as in "1.847 million".
            amounts.add(round(float(squeezed(whole)) / 1000 * factor, 6))
    return frozenset(amounts)


@lru_cache(maxsize=256)
def _words(text: str) -> frozenset[str]:
    return frozenset(re.findall(r"[^\W_]+", text.casefold()))


_squeezed = lru_cache(maxsize=64)(squeezed)
