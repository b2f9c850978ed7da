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
_ROUGHLY = re.compile(r"(?:\b(?:about|around|roughly|approx\w*|nearly|almost) |~)\W?\d", re.I)
_CHANGED_BY = re.compile(
    r"\b(?:increas|rais|boost|extend|up|reduc|lower|decreas|cut|drop|down|chang|adjust)"
    r".{0,80}?\bby \W?(\d[\d,.]*)",
    re.I,
)
_EACH = re.compile(r"\b(?:per(?! (?:our|your|the|company|policy)\b)|each|apiece)\b", re.I)
_ALONE = re.compile(r"(?<![\w.,-])\d[\d,.]{0,24}(?![\w-])")
_PLAIN_NUMBER = re.compile(r"\W{0,2}[\d.,]{1,24} ?[A-Za-z]{0,7}")
_OF_AN_ORDER = {"order", "original", "invoice", "booking"}  # Whose total is not what was paid out.
_ORDER_TOTAL = re.compile(rf"\b(?:{'|'.join(sorted(_OF_AN_ORDER))}) total\D{{0,9}}[\d,.]+", re.I)
MOST_SHARES = 6  # A price may be for each of several people.
_OF_MONEY = {"amount", "amt", "sum", "cents", "dollars", "usd", "eur", "refund", "price", "credit"}
_OF_A_RESULT = {"amount", "total", "net", "refund", "refunded", "charge", "charged"}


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
    claim: Claim, own: Sequence[MadeCall], every: Sequence[MadeCall], totals: Iterable[float] = ()
) -> Objection | None:
    """Object if `own`, the calls that the claim is about, show another amount."""
    amount, quote = claim.amount, claim.quote
    if amount is None:
        return None
    if not (shown := _amounts_of(claim, own)):
        is_a_count = any(value == amount for call in own for _, value in call.given)
        is_money = _CURRENCY.search(quote) and not is_a_count
        return _unfounded(amount, own, every) if is_money else None
    true = {*shown, *accumulate(shown), *accumulate(reversed(shown)), *totals}
    for call in own:  # A result may give the amount less a fee, or in another currency.
        alone = "; ".join(_ALONE.findall(_ORDER_TOTAL.sub("", call.result or "")))
        own_fields = (f for f in call.returned if _OF_AN_ORDER.isdisjoint(words_of(f[0])))
        true.update(_numbers(own_fields, _OF_A_RESULT) if call.returned else numbers_in(alone))
    margin = 0.1 * amount if _ROUGHLY.search(quote) else 0.004
    if any(abs(each - amount) <= margin or round(each) == amount for each in true):
        return None
    shares = [round(each / amount, 6) for each in shown] if _EACH.search(quote) else []
    if any(each in range(2, MOST_SHARES + 1) for each in shares):
        return None
    # After "raised by 50" the call has the new value, and a look-up may have had the old one.
    is_a_change = amount in numbers_in("; ".join(_CHANGED_BY.findall(quote)))
    seen = (old for call in every for old in numbers_in(call.result or "")) if is_a_change else ()
    if any(round(abs(new - old), 2) == amount for old in seen for new in shown):
        return None
    # Many tools count in cents without saying so. "$19.99" for 1999 is surely that, and "$2" for
    # 200 may be.
    is_in_cents = round(amount * 100, 2) in true
    if is_in_cents and amount % 1:
        return None
    given = ", ".join(f"{each:,.10g}" for each in dict.fromkeys(shown))
    # With the true amount beside it, the claimed one may be a part, a fee or a price.
    is_beside = not own[1:] and not set(numbers_in(quote)).isdisjoint(shown)
    why = f"the amount of {claim.action} was {given}, not {amount:,.10g}"
    may_be_true = is_beside or is_in_cents or is_a_change or any(e.is_integer() for e in shares)
    return Objection(why, UNCLEAR if may_be_true else None)


def _amounts_of(claim: Claim, calls: Sequence[MadeCall]) -> list[float]:
    """The numbers of the calls that the claimed amount can be compared with."""
    given = [field for call in calls for field in call.given]
    if money := _numbers(given, _OF_MONEY):
        return money
    counts = {name for name, value in given if not isinstance(value, str)}
    if len(counts) == 1 and not _CURRENCY.search(claim.quote):
        words = {*words_of(counts.pop())}
        return [] if words & {"number", "total"} else _numbers(given, words)
    # A whole record may have many amounts. Only a short result is surely about this call.
    brief = [field for call in calls if len(call.returned) < 7 for field in call.returned]
    return _numbers(brief, _OF_A_RESULT - {"total"})


def _unfounded(
    amount: float, own: Sequence[MadeCall], every: Sequence[MadeCall]
) -> Objection | None:
    """For calls that return a whole record: object if no simple sum of prices gives the amount."""
    names = _OF_A_RESULT | _OF_MONEY | {"prices", "difference", "fee", "paid", "balance", "cost"}
    if not (of_record := _numbers((f for call in own for f in call.returned), names)):
        return None
    seen = {0.0, *_numbers((field for call in every for field in call.returned), names)}
    for call in own:
        for key in {key for key, _ in call.returned}:
            seen.update(accumulate(_numbers((f for f in call.returned if f[0] == key), names)))
    seen = {round(each, 2) for each in seen}
    shares = (amount / people for people in range(1, MOST_SHARES + 1))
    if any(round(abs(share - each), 2) in seen for share in shares for each in seen):
        return None
    why = f"nothing in the results comes to {amount:,.10g}"
    return Objection(why, None if amount > MOST_SHARES * sum(of_record) else UNCLEAR)


def _numbers(fields: Iterable[Field], names: set[str]) -> list[float]:
    found = []
    for key, value in fields:
        words = {*words_of(key)}
        if names & words and "id" not in words and _PLAIN_NUMBER.fullmatch(str(value)):
            unit = 100 if words & {"cents", "pence", "minor"} else 1
            found += [number / unit for number in numbers_in(str(value))]
    return found
