"""Reads numbers, codes and dates that are written out in English words."""

import re
from functools import lru_cache

_UNITS = "zero one two three four five six seven eight nine"
_TEENS = "ten eleven twelve thirteen fourteen fifteen sixteen seventeen eighteen nineteen"
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
_ALPHABET = (
    "alfa alpha bravo charlie delta echo foxtrot golf hotel india juliet juliett kilo lima mike "
    "november oscar papa quebec romeo sierra tango uniform victor whiskey whisky xray x-ray "
    "yankee zulu"
)
_VALUES = {word: number for number, word in enumerate(f"{_UNITS} {_TEENS}".split())}
_VALUES |= {word: 10 * number for number, word in enumerate(_TENS.split(), 2)}
_SCALES = {"hundred": 100, "thousand": 1000, "million": 1_000_000}
_CHARACTERS = {word: str(_VALUES[word]) for word in _UNITS.split()} | {"oh": "0"}
_CHARACTERS |= {word: word[0].upper() for word in _ALPHABET.split()}

_CHARACTER = re.compile(rf"\b(?:{'|'.join(_CHARACTERS)})\b", re.I | re.A)
_FIRST, _LATER = "|".join(_VALUES), "|".join([*_VALUES, *_SCALES])
_NUMBER = re.compile(
    rf"\b(?:{_FIRST}|a(?= hundred))\b(?:[ ,-]+(?:and )?(?:{_LATER})\b){{1,20}}", re.I
)

_MONTHS = "jan feb mar apr may jun jul aug sep oct nov dec"
_MONTH = re.compile(rf"\b({_MONTHS.replace(' ', '|')})[a-z]{{0,6}}\b", re.I | re.A)
_DATE = re.compile(
    r"\b(\d{1,4})(?:st|nd|rd|th)?(?: of |[-/., ]+)(\d{1,2})(?:st|nd|rd|th)?[-/., ]+(\d{1,4})\b"
)


@lru_cache(maxsize=256)
def dates_in(text: str) -> frozenset[tuple[int, ...]]:
    """Each date as three sorted numbers, since their order varies. Years keep two digits."""
    figures = _MONTH.sub(lambda match: str(_MONTHS.split().index(match[1].lower()) + 1), text)
    dates = (list(map(int, parts)) for parts in _DATE.findall(figures))
    return frozenset(tuple(sorted(n % 100 for n in d)) for d in dates if sorted(d)[1] <= 31)


def lone_characters(text: str) -> str:
    """`Q as in Queen, then X` becomes `Q X`. The numbers of a list are left out."""
    unnumbered = re.sub(r"(?m)^\s*\d+[.)]\s", " ", text)
    return " ".join(re.findall(r"(?<![\w'])[A-Z0-9](?![\w'])", unnumbered))


def spelt_out(text: str) -> str:
    """`Quebec X-ray seven` becomes `Q X 7`."""
    return _CHARACTER.sub(lambda match: _CHARACTERS[match[0].lower()], text)


def in_figures(text: str) -> str:
    """`Eighty-four thousand` becomes `84000`."""
    return _NUMBER.sub(lambda match: str(_number(re.findall("[a-z]+", match[0].lower()))), text)


def _number(words: list[str]) -> int:
    total = group = 0
    for word in words:
        if word == "hundred":
            group = max(group, 1) * 100
        elif word in _SCALES:
            total, group = total + max(group, 1) * _SCALES[word], 0
        else:
            group += _VALUES.get(word, 0)
    return total + group
