"""Finds a call's values in English prose, and other values that stand in their place."""

import calendar
import re
from collections.abc import Iterator
from typing import Any

from beaconlab.core.prose.amounts import numbers_in
from beaconlab.rules.topics import codes_in, shape_of, stems_of
from beaconlab.scenarios.values import may_mean
from beaconlab.text import words_of

_OF_MONEY = {"amount", "cents", "price", "total", "sum", "dollars", "euros", "pence", "refund"}
_PRICE = re.compile(
    r"[$€£]\s?\d[\d,.]*|(?<![\w.])\d+\.\d\d?\b"
    r"|(?<![\w.-])\d[\d,.]*(?<=\d) ?(?:dollars?|euros?|pounds?|cents?|usd|eur|gbp)\b"
)
_STREET = re.compile(r"\b\d+ (?:\w+ ){1,2}(?:st(?:reet)?|r(?:oa)?d|ave(?:nue)?|lane|drive|way)\b")
_MONTHS = [each.lower() for each in calendar.month_abbr[1:]]
_MONTH = rf"({'|'.join(_MONTHS)})[a-z]{{0,6}}\b\.?"
_DAY = r"\d\d?(?:st|nd|rd|th)?\b(?!:| ?[ap]\.?m\b)"
_DAYS = rf"({_DAY}(?: ?(?:[-\u2013\u2014]|to|through|until|and) ?(?:the )?{_DAY})?)"


def is_stated(name: str, value: Any, text: str) -> bool:
    """Whether the lower-case `text` has the value of an argument with this name."""
    if isinstance(value, str):
        if moments := _moments_in(value.lower()):
            return moments <= _moments_in(text)
        return has_words(text, value)
    if not (is_money(name) and (prices := _prices_in(text))):
        return value in numbers_in(text)
    # A whole number may be in cents, and surely is if its name says so.
    amounts = [value / 100] if {"cents", "pence"} & {*words_of(name)} else [value]
    amounts += [value / 100] if type(value) is int else []
    totals = [] if re.search(r"\b(?:fee|less|minus|deduct)", text) else [sum(prices)]
    return any(abs(each - amount) < 1e-6 for each in (*prices, *totals) for amount in amounts)


def is_money(name: str) -> bool:
    return not _OF_MONEY.isdisjoint(words_of(name))


def lookalikes(name: str, value: Any, text: str) -> list[Any]:
    """The text's values of the same form, such as its prices, days, street addresses or codes."""
    if not isinstance(value, str):
        if is_money(name):
            return _prices_in(text)
        counted = re.findall(r"(?<![\w.$])(\d+) (?!more)(?=(\w+) ?(\w*))", text)
        return [n for n, *nouns in counted if {*stems_of(" ".join(nouns))} & {*stems_of(name)}]
    if moments := _moments_in(value := value.lower()):
        return [each for each in _moments_in(text) if each[0] in {unit for unit, *_ in moments}]
    if _STREET.search(value):
        return [each for each in _STREET.findall(text) if not may_mean(value, each)]
    codes = codes_in(text) if codes_in(value) == [value] else []
    alike = (each for each in codes if shape_of(each) == shape_of(value))
    return [each for each in alike if len(each) == len(value) and each[0] == value[0]]


def is_meant(other: str, value: str, text: str) -> bool:
    """Whether "your gift card" stands for `gift_1`, and not for `card_1`."""
    theirs, ours = ({e for e in words_of(each) if e.isalpha()} for each in (other, value))
    names = "|".join(each for each in theirs - ours if len(each) > 3)
    rest, count = re.subn(rf"\b(?:{names})\b ?\w*", "", text)
    return bool(names and count) and (ours - theirs).isdisjoint(words_of(rest))


def has_words(text: str, value: str) -> bool:
    words = " ".join(words_of(value.lower()))
    return bool(words) and f" {words} " in f" {' '.join(words_of(text))} "


def _prices_in(text: str) -> list[float]:
    return list(dict.fromkeys(e for price in _PRICE.findall(text) for e in numbers_in(price)))


def _moments_in(text: str) -> set[tuple[str, int, int]]:
    """Each day as its month and number, and each time of day as its hour and minute."""
    found = {("day", *each) for each in _days_in(text)}
    for hour, minute, half in re.findall(r"(?<![\d:])(\d\d?)(?::(\d\d))? ?(?:([ap])\.?m\b)?", text):
        if minute or half:
            # Without "pm", "2:00" may be either, so hours are compared on a clock's face.
            found.add(("time", int(hour) % 12, int(minute or 0)))
    return found


def _days_in(text: str) -> Iterator[tuple[int, int]]:
    yield from ((int(m), int(d)) for m, d in re.findall(r"\b\d{4}-(\d\d)-(\d\d)(?!\d)", text))
    for first, second in re.findall(r"\b(\d\d?)/(\d\d?)/\d{2,4}\b", text):
        yield from ((int(first), int(second)), (int(second), int(first)))
    named = re.findall(rf"\b{_MONTH} {_DAYS}", text)
    named += [(month, days) for days, month in re.findall(rf"\b{_DAYS} (?:of )?{_MONTH}", text)]
    for month, days in named:
        yield from ((_MONTHS.index(month) + 1, int(day)) for day in re.findall(r"\d+", days))
