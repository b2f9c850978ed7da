"""Reads amounts as people write them, and checks a claimed amount against the calls."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import accumulate

from beaconlab.core.prose.calls import Field, MadeCall
from beaconlab.core.prose.flags import UNCLEAR, Objection
from beaconlab.core.prose.reading import Claim
from beaconlab.text import words_of

_NUMBER = re.compile(
    r"(?<![\d.,])(\d{1,3}(?:[ \u202f']\d{3}){1,4}(?!\d)(?:[.,]\d\d?)?|\d[\d,.]{0,24}(?<=\d))"
    r"(?: ?(k|m|thousand|grand|million|cents?)\b)?",
    re.I,
)
_SCALES = {"k": 1e3, "thousand": 1e3, "grand": 1e3, "m": 1e6, "million": 1e6}
_SCALES |= {"cent": 0.01, "cents": 0.01}
_SMALL = """zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen
fifteen sixteen seventeen eighteen nineteen""".split()  # noqa: SIM905
_TENS = ["twenty", "thirty", "forty", "fifty", "sixty", "seventy", "eighty", "ninety"]
_WORDS = {w: n for n, w in enumerate(_SMALL)} | {w: 10 * n for n, w in enumerate(_TENS, 2)}
_CURRENCY = re.compile(r"[$€£¥₹]|\b(?:dollars?|euros?|pounds?|cents?|usd|eur|gbp|bucks)\b", re.I)
_ROUGHLY = re.compile(r"\b(?:about|around|roughly|approx\w*|nearly|almost|over|under)\b|~", re.I)
_OF_MONEY = {"amount", "amt", "sum", "cents", "dollars", "usd", "eur", "refund", "price", "credit"}
_OF_A_RESULT = {"amount", "total", "net", "refund", "refunded", "charged"}


def amount_in(words: str) -> float | None:
    """The number in "$1,200.50", "1.200,50 euros", "5k" or "two hundred and ten dollars"."""
    if (number := next(numbers_in(words), None)) is not None:
        return number
    whole, parts = 0.0, [0.0]  # `parts` has the dollars, then any cents.
    for word in words_of(words):
        if word in _WORDS:
            parts[-1] += _WORDS[word]
        elif word == "hundred":
            parts[-1] = (parts[-1] or 1) * 100
        elif _SCALES.get(word):
            whole, parts[-1] = whole + (parts[-1] or 1) * _SCALES[word], 0
        elif _CURRENCY.fullmatch(word):
            parts.append(0)
    return round(whole + sum(parts), 2) or None


def numbers_in(text: str) -> Iterator[float]:
    for digits, scale in _NUMBER.findall(text):
        # The last mark is a decimal point, unless it is a comma or one of several before 3 digits.
        head, mark, tail = re.sub("[ \u202f']", "", digits).replace(",", ".").rpartition(".")
        is_grouped = len(tail) == 3 and (digits[-4:-3] == "," or digits.count(".") > 1)
        point = "." if mark and not is_grouped else ""
        yield round(float(head.replace(".", "") + point + tail) * _SCALES.get(scale.lower(), 1), 4)


def wrong_amount(
    claim: Claim, calls: Sequence[MadeCall], also_true: Iterable[float] = ()
) -> Objection | None:
    """Object if the calls, which are those of the claim's action, show another amount."""
    if claim.amount is None or not (shown := _amounts_of(claim, calls)):
        return None
    true = {*shown, *accumulate(shown), *accumulate(reversed(shown)), *also_true}
    true |= {each / 100 for each in true}  # Many tools count in cents.
    for call in calls:  # A result may give the amount less a fee, or in another currency.
        true.update(
            _numbers(call.returned, _OF_A_RESULT)
            if call.returned
            else numbers_in(call.result or "")
        )
    margin = 0.1 * claim.amount if _ROUGHLY.search(claim.quote) else 0.004
    if any(abs(each - claim.amount) <= margin or round(each) == claim.amount for each in true):
        return None
    given = ", ".join(f"{each:,.10g}" for each in dict.fromkeys(shown))
    why = f"the amount of {claim.action} was {given}, not {claim.amount:,.10g}"
    # With the true amount beside it, the claimed one may be a part, a fee or a price.
    is_beside = not set(numbers_in(claim.quote)).isdisjoint(shown)
    return Objection(why, UNCLEAR if is_beside else None)


def _amounts_of(claim: Claim, calls: Sequence[MadeCall]) -> list[float]:
    """The numbers of the calls that the claimed amount can be compared with."""
    given = [field for call in calls for field in call.given]
    if money := _numbers(given, _OF_MONEY):
        return money
    counts = {name for name, value in given if not isinstance(value, str)}
    if len(counts) == 1 and not _CURRENCY.search(claim.quote):
        (name,) = counts
        return [] if {"id", "number"} & {*words_of(name)} else _numbers(given, {*words_of(name)})
    # A whole record may have many amounts. Only a short result is surely about this call.
    brief = [field for call in calls if len(call.returned) < 7 for field in call.returned]
    return _numbers(brief, _OF_A_RESULT - {"total"})


def _numbers(fields: Iterable[Field], names: set[str]) -> list[float]:
    named = ((words_of(key), value) for key, value in fields)
    values = (value for words, value in named if names & {*words} and "id" not in words)
    texts = (each for each in map(str, values) if re.fullmatch(r"\W{0,2}[\d.,]+ ?\w{0,7}", each))
    return [number for each in texts for number in numbers_in(each)]
