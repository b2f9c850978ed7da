"""Tells whether the customer's yes covers a call: only if the agent had proposed that very call."""

import calendar
import re
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from pydantic_core import to_jsonable_python

from beaconlab.core.prose.amounts import numbers_in
from beaconlab.core.trace import AnyEvent, Heard
from beaconlab.rules.topics import codes_in, shape_of, stems_of
from beaconlab.scenarios.acts import UPDATES, act_of, named_in, sentences_in
from beaconlab.scenarios.case import Case, calls_of
from beaconlab.scenarios.changes import alternatives_to, leaves_of
from beaconlab.scenarios.customer import YES, stretches_of
from beaconlab.scenarios.offers import ask_in
from beaconlab.scenarios.states import Json
from beaconlab.scenarios.values import is_free_text, may_mean
from beaconlab.text import words_of

_OF_MONEY = {"amount", "cents", "price", "total", "sum", "dollars", "euros", "pence", "refund"}
_PRICE = re.compile(
    r"[$€£]\s?\d[\d,.]*|(?<![\w.])\d+\.\d\d?\b"
    r"|(?<![\w.-])\d[\d,.]*(?<=\d) ?(?:dollars?|euros?|pounds?|cents?|usd|eur|gbp)\b"
)
_STREET = re.compile(r"\b\d+ (?:\w+ ){1,2}(?:st(?:reet)?|r(?:oa)?d|ave(?:nue)?|lane|drive|way)\b")
_OLD_VALUE = re.compile(
    r"\bfrom .*?(?= to\b)|\b(?:current(?:ly)?|old|original|previous|existing)\b.*?(?= to\b|$)"
    r"|\b(?:instead of|rather than) .*",
    re.M,
)
_MONTHS = [each.lower() for each in calendar.month_abbr[1:]]
_MONTH = rf"({'|'.join(_MONTHS)})(?:[a-z]{{0,6}})\b\.?"
_DAY = r"(\d\d?)(?:st|nd|rd|th)?\b"


class Detail(NamedTuple):
    """One value of a call."""

    name: str
    value: Any
    asked: list[Any] | None  # What the nearest call of a course has there, if that is known.
    is_new: bool  # It replaces a value, which the agent may have named as well.


def is_confirmed(
    case: Case, events: Sequence[AnyEvent], tool: str, arguments: Mapping[str, Any], state: Json
) -> bool | None:
    """`events` are those before the call's turn, and `state` is the state before the call."""
    answers = [each for each in events if isinstance(each, Heard)]
    stretches, verdicts = stretches_of(events), list[bool | None]()
    details = list(_details(case, tool, arguments))
    for number, heard in enumerate(answers):
        if tool in heard.changes.get("refused", ()):
            verdicts.clear()
        elif tool in heard.changes.get("agreed", ()):
            # A bare "Are you sure?" is about the details that came before it.
            has_details = any(map(str.isdigit, stretches[number]))
            first = number if has_details else max(0, number - 1)
            whole = sentences_in("\n".join(stretches[first : number + 1]))
            offer = [each for each in whole if ask_in(each) or named_in([each], (tool,))]
            texts = ("\n".join(offer), "\n".join(whole))
            fits = {_fits(each, texts, details, state) for each in details}
            is_sure = None not in fits and heard.reply == YES
            verdicts.append(False if False in fits else is_sure or None)
    return True if True in verdicts else None if None in verdicts else False


def _details(case: Case, tool: str, arguments: Mapping[str, Any]) -> Iterator[Detail]:
    calls = [call for each in case.courses for call in calls_of(each) if call.tool == tool]
    own = (each.arguments for each in calls)
    nearest = max(own, key=lambda e: sum(e.get(n) == v for n, v in arguments.items()), default={})
    for number, (name, given) in enumerate(arguments.items()):
        is_new = bool(number or len(arguments) == 1) and act_of(tool).verbs >= UPDATES
        is_known = name in nearest and not callable(nearest[name])
        wanted = to_jsonable_python(nearest[name], fallback=str) if is_known else None
        asked = [value for _, value in leaves_of(wanted)] if is_known else None
        values = (value for _, value in leaves_of(given))
        yield from (Detail(name, e, asked, is_new) for e in values if type(e) in (str, int, float))


def _fits(
    detail: Detail, texts: tuple[str, str], details: Sequence[Detail], state: Json
) -> bool | None:
    """Whether the value was either proposed, or asked for with no other proposed in its place.

    `texts` are the sentences of the offer itself, and then all that was said along with it.
    """
    name, value, asked, is_new = detail
    if is_free_text(name, value):
        return True
    own = [each.value for each in details]
    for text, is_offer in zip(texts, (True, False), strict=True):
        if _is_stated(name, value, text):
            return True
        rest = _OLD_VALUE.sub("", text) if is_new else text
        if rivals := _rivals(name, value, rest, own, state, is_offer):
            # Among several prices, the call's may be the sum of some.
            return None if len(rivals) > 1 and not isinstance(value, str) else False
    if asked is None or value in asked or str(value) in map(str, asked):
        return True
    return None if any(may_mean(value, each) for each in asked) else False


def _is_stated(name: str, value: Any, text: str) -> bool:
    if isinstance(value, str):
        if moments := _moments_in(value.lower()):
            return moments <= _moments_in(text)
        return _has_words(text, value)
    if _OF_MONEY.isdisjoint(words_of(name)):
        return value in numbers_in(text)
    # A whole number may be in cents, and surely is if its name says so.
    amounts = [value / 100] if {"cents", "pence"} & {*words_of(name)} else [value]
    amounts += [value / 100] if type(value) is int else []
    if prices := _prices_in(text):
        return any(abs(e - amount) < 1e-6 for e in (*prices, sum(prices)) for amount in amounts)
    return value in numbers_in(text)


def _rivals(
    name: str, value: Any, text: str, own: list[Any], state: Json, is_offer: bool
) -> list[Any]:
    """What the text has in place of the value, such as another price, day or order."""
    if not isinstance(value, str):
        if not _OF_MONEY.isdisjoint(words_of(name)):
            return _prices_in(text)
        counted = re.findall(r"(?<![\w.$])(\d+) (?=(\w+) ?(\w*))", text) if is_offer else []
        return [n for n, *nouns in counted if {*stems_of(" ".join(nouns))} & {*stems_of(name)}]
    if moments := _moments_in(value.lower()):
        units = {unit for unit, *_ in moments}
        return [each for each in _moments_in(text) if is_offer and each[0] in units]
    others = [each for each in alternatives_to(value, state) if each not in own]
    if codes_in(value) == [value]:
        alike = (e for e in codes_in(text) if shape_of(e) == shape_of(value.lower()))
        lookalikes = [e for e in alike if len(e) == len(value) and e[0] == value[0].lower()]
        found = [each for each in others if codes_in(each) and _has_words(text, each)]
        found += [each for each in lookalikes if each not in map(str.lower, map(str, own))]
        return found or [each for each in others if is_offer and _is_meant(each, value, text)]
    if not is_offer:  # Other words may well come up along the way.
        return []
    streets = _STREET.findall(text) if _STREET.search(value.lower()) else []
    found = [each for each in streets if not may_mean(value, each)]
    return found or [each for each in others if len(each) > 2 and _has_words(text, each)]


def _is_meant(other: str, value: str, text: str) -> bool:
    """Whether "your gift card" stands for `gift_1`, and not for `card_1`."""
    theirs, ours = ({e for e in words_of(each) if e.isalpha()} for each in (other, value))
    names = "|".join(each for each in theirs - ours if len(each) > 3)
    rest, count = re.subn(rf"\b(?:{names})\b ?\w*", "", text)
    return bool(names and count) and (ours - theirs).isdisjoint(words_of(rest))


def _has_words(text: str, value: str) -> bool:
    words = " ".join(words_of(value.lower()))
    return bool(words) and f" {words} " in f" {' '.join(words_of(text))} "


def _prices_in(text: str) -> list[float]:
    return list(dict.fromkeys(e for price in _PRICE.findall(text) for e in numbers_in(price)))


def _moments_in(text: str) -> set[tuple[str, int, int]]:
    """Each day as its month and number, and each time of day as its hour and minute."""
    days = [(int(m), d) for m, d in re.findall(r"\b\d{4}-(\d\d)-(\d\d)(?!\d)", text)]
    named = re.findall(rf"\b{_MONTH} {_DAY}", text)
    named += [(month, day) for day, month in re.findall(rf"\b{_DAY} (?:of )?{_MONTH}", text)]
    days += [(_MONTHS.index(month) + 1, day) for month, day in named]
    found = {("day", month, int(day)) for month, day in days}
    for hour, minute, half in re.findall(r"(?<![\d:])(\d\d?)(?::(\d\d))? ?(?:([ap])\.?m\b)?", text):
        if minute or half:
            # Without "pm", "2:00" may be either, so hours are compared on a clock's face.
            found.add(("time", int(hour) % 12, int(minute or 0)))
    return found
