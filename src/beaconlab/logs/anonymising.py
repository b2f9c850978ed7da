"""Replaces personal details in a conversation with made-up ones, the same way wherever they occur.

The conversation is to be played again as a test, so all else has to stay as it is. That takes care
where a detail is also something else: Price is a name and a word, and 1000 a zip and an amount.

Details are found by their form or their key. So this misses a name that is only in prose, a city
and the digits of an id, and it may take a product's name for a person's.
"""

import json
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from contextlib import suppress
from datetime import date, timedelta
from itertools import count, islice
from random import Random
from secrets import token_hex
from typing import Any

from beaconlab.logs.personal_details import (
    LONG_NUMBER,
    UNSPACED,
    details_in,
    fields_of,
    kind_of,
    leaves,
    parsed,
)
from beaconlab.text import words_of

_NAMES = "Alder Birch Cedar Dahlia Elm Fennel Gorse Hazel Ilex Juniper Larch Maple Olive Poplar"
_MONTHS = "January February March April May June July August September October November December"
_ORDINARY = f"will mark bill grant price max long young he do an so to {_MONTHS.lower()}"
_SALT = token_hex()  # Without it, a made-up number could be traced back by trying every real one.
_SHORTEST = 2  # Characters. Replacing a single one would garble the text.
_NATIONAL = 10  # The digits of a phone number without its country code.
_NEAR = 40  # How many characters on each side of a detail are read to tell what it is.
_LETTER = rf"[^\W\d_{UNSPACED}]"
_GAP = r"[ ().-]{0,2}"  # What may stand between two digits of one number.

_AMOUNT_KEY = re.compile(r"amount|price|total|limit|cost|fee|balance|paid|quantity|^max")
_BEFORE_AMOUNT = re.compile(
    r"(?:[$€£¥] ?|\d[.,:/-]|\b(?:usd|eur|gbp|than|most|least|up to|refund|pay|paid) )$", re.I
)
_AFTER_AMOUNT = re.compile(r"[.,:/-]\d| ?(?:[%$€£¥]|(?:dollar|euro|pound|usd|eur|gbp)s?\b)", re.I)
_BEFORE_DETAIL = re.compile(
    r"(?i:zip|code|card|ending|ends|four|digits|cv[cv]|number)(?: in| is| with)?[\W_]{0,5}$"
    r"|, [A-Z]{2},? $"  # A state, before its zip.
)


class Anonymiser:
    """Details are looked for only in `texts`. `pairs` are the user's own replacements.

    `names` never change. They are those of the tools and their arguments, and the schemas' keys.
    """

    def __init__(
        self, texts: Iterable[str], pairs: Sequence[tuple[str, str]] = (), names: Iterable[str] = ()
    ) -> None:
        self._new: dict[str, str] = {}  # For each way to write a detail, in lower case.
        self._kinds: dict[str, str] = {}
        self._written: list[str] = []  # As found, since İ in lower case would no longer match.
        self._counts: Counter[str] = Counter()
        self._pairs, self._numbers, self._fixed = pairs, count(1), set(names)
        self._all = "\n".join(texts := list(texts)).lower()
        self._ordinary = {word for each in self._fixed for word in words_of(each)}
        for text in texts:
            for kind, value in details_in(text, self._ordinary):
                self._add(kind, value)

        found = [each for text in texts for each in leaves(text)]
        personal = {value for key, value in found if key and kind_of(key, value)}
        self._amounts = {value for key, value in found if key and _AMOUNT_KEY.search(key)}
        self._fixed |= {v for key, v in found if key is None and not _is_id(v, personal)}
        self._ordinary |= {word for each in self._fixed for word in words_of(each)}
        self._ordinary |= set(_ORDINARY.split())
        longest_first = sorted(self._written, key=len, reverse=True)
        self._pattern = re.compile("|".join(map(self._pattern_of, longest_first)) or "(?!)", re.I)

    def counts(self) -> Counter[str]:
        return self._counts

    def __call__(self, text: str) -> str:
        """Replace the details. JSON stays JSON, whatever it escapes."""
        return str(self._value(text, "", strict=False))

    def instructions(self, data: Any) -> Any:
        """For a prompt or a tool's schema, which are mostly not about this one person.

        A word or a short number is replaced there only where it is clearly the detail.
        """
        return self._value(data, "", strict=True)

    def _value(self, data: Any, key: str, strict: bool) -> Any:
        if isinstance(data, dict):
            fields = fields_of(data, key)
            return {self._key(k): self._value(value, meant, strict) for k, meant, value in fields}
        if isinstance(data, list | tuple):
            return type(data)(self._value(each, key, strict) for each in data)
        if isinstance(data, int | float) and not isinstance(data, bool):
            text = json.dumps(data)
            text = self._text(text, key, strict) if kind_of(key, text) else self._own(text)
            with suppress(ValueError):
                return json.loads(text)
            return text
        if not isinstance(data, str):
            return data
        inner, is_json = parsed(data)
        if inner is None:
            return data if strict and data in self._fixed else self._text(data, key, strict)
        if (new := self._value(inner, key, strict)) == inner:
            return data
        return json.dumps(new, ensure_ascii=False) if is_json else repr(new)

    def _key(self, key: Any) -> Any:
        if not isinstance(key, str) or key in self._fixed:
            return key
        return self._text(key, "", strict=True)

    def _own(self, text: str) -> str:
        for old, new in self._pairs:
            text = re.sub(re.escape(old), lambda _: new, text, flags=re.I)  # noqa: B023
        return text

    def _text(self, text: str, key: str, strict: bool) -> str:
        is_personal = bool(kind_of(key, text.strip()))

        def stand_in(match: re.Match[str]) -> str:
            old, (before, after) = match[0], _around(match)
            known = old.lower() if old.lower() in self._new else _bare(old)
            # The whole of a word such as `max_refund`, which may be a key or a tool.
            word = re.split(r"\W", before)[-1] + old + re.split(r"\W", after)[0]
            if known not in self._new or (word != old and word in self._fixed and not is_personal):
                return old
            new = self._new[known]
            if self._kinds[known] == "name":
                if not (is_personal or self._is_name(match, word, strict)):
                    return old
                return new.lower() if old.islower() else new.upper() if old.isupper() else new
            if self._kinds[known] != "number":
                return new
            if old.isdigit() and len(old) < LONG_NUMBER and not is_personal:
                is_doubtful = strict or word != old or old in self._amounts
                if _is_amount(key, before, after, is_doubtful):
                    return old
            digits = iter(re.findall(r"\d", new))
            return re.sub(r"\d", lambda _: next(digits), old)

        return self._pattern.sub(stand_in, self._own(text))

    def _is_name(self, match: re.Match[str], word: str, strict: bool) -> bool:
        """Whether a word that is spelt like somebody's name is that name here."""
        old, (before, after) = match[0], _around(match)
        is_rare = old.lower() not in self._ordinary
        beside = re.findall(r"([^\W\d_]+)[ _.-]$", before) + re.findall(
            r"^[ _.-]([^\W\d_]+)", after
        )
        others = [each for each in beside if self._kinds.get(each.lower()) == "name"]
        if any(each.islower() == old.islower() for each in others):
            # A full name, unless it reads as plain words, as `max price` does.
            is_plain = not is_rare and all(each in self._ordinary for each in others)
            return not (old.islower() and is_plain) or bool(re.search(r"\d", word))
        if word != old:  # Part of an id, or among Chinese characters.
            return is_rare
        if old.islower():
            return is_rare and not strict
        if old.isupper() and len(old) <= 3:  # MIA is an airport.
            return False
        if strict:
            # Any word has a capital at the start of a sentence, so there it has to be introduced.
            is_introduced = re.search(rf"[\w,:] {re.escape(old)}\b", match.string)
            return is_rare and bool(is_introduced)
        return is_rare or not re.match(r"\**:| [$\d]", after)  # Not in `Price: 5` or `May 20`.

    def _pattern_of(self, known: str) -> str:
        is_long = self._kinds[known.lower()] == "number" and _is_long(known)
        body = _GAP.join(map(re.escape, _bare(known))) if is_long else re.escape(known)
        # An underscore separates words here, so that `mia_li_3668` loses its names.
        start = rf"(?<!{_LETTER})(?<!\d)" if re.match(rf"\d|{_LETTER}", known) else ""
        end = rf"(?!{_LETTER})" if re.search(rf"{_LETTER}$", known) else ""
        return start + body + (r"(?!\d)" if known[-1].isdigit() else end)

    def _add(self, kind: str, value: str) -> None:
        if kind == "number" and _is_long(value):
            value = _bare(value)
        if len(value) < _SHORTEST or value.lower() in self._new:
            return
        self._counts[kind] += 1
        if kind == "birth" and (day := _date_in(value)):
            # The year stays, since a rule may need the age.
            start = day.replace(month=1, day=1)
            other = start + timedelta(
                ((day - start).days + _random(str(day)).randint(2, 363)) % 365
            )
            forms = list(zip(_spellings(day), _spellings(other), strict=True))
        elif kind in ("birth", "number"):
            kind = "number"
            ways = [value, value[-_NATIONAL:]] if value.isdigit() and len(value) < 15 else [value]
            forms = [(each, _other_digits(each)) for each in ways]
        else:
            forms = [(value, self._made_up(kind))]
        for old, new in forms:
            if old.lower() not in self._new:
                self._new[old.lower()], self._kinds[old.lower()] = new, kind
                self._written.append(old)

    def _made_up(self, kind: str) -> str:
        """A value of the same kind, which the conversation does not already have."""
        options = (_of_kind(kind, number) for number in islice(self._numbers, 400))
        unused = (each for each in options if each.lower() not in self._all)
        return next(unused, f"{kind}-{next(self._numbers)}")


def _is_id(key: str, personal: set[str]) -> bool:
    """Whether a key stands for one record, as `mia_li_3668` does, and is not a field's name."""
    return bool(re.search(r"\d\d|@", key)) or (key in personal and len(words_of(key)) > 1)


def _is_amount(key: str, before: str, after: str, is_doubtful: bool) -> bool:
    """A doubtful number counts as an amount unless a word such as `zip` comes before it."""
    if _AMOUNT_KEY.search(key) or _BEFORE_AMOUNT.search(before) or _AFTER_AMOUNT.match(after):
        return True
    return is_doubtful and not _BEFORE_DETAIL.search(before)


def _around(match: re.Match[str]) -> tuple[str, str]:
    start, end = match.span()
    return match.string[max(0, start - _NEAR) : start], match.string[end : end + _NEAR]


def _is_long(number: str) -> bool:
    """Whether it is long enough to be recognised however it is spaced."""
    return len(re.findall(r"\d", number)) >= LONG_NUMBER


def _bare(number: str) -> str:
    return re.sub(r"[ ().+-]", "", number).lower()


def _of_kind(kind: str, number: int) -> str:
    names = _NAMES.split()
    if kind == "name":
        return names[number % len(names)] + "a" * (number // len(names))
    if kind == "email":
        return f"person{number}@example.org"
    return f"{number} Example Street" if kind == "address" else f"person{number}"


def _other_digits(number: str) -> str:
    """As many made-up digits. A phone gets the same ones with or without its country code."""
    old = re.sub(r"\D", "", number)
    new = ""
    for part, seed in ((old[:-_NATIONAL], old), (old[-_NATIONAL:], old[-_NATIONAL:])):
        choose = _random(seed).choice
        new += "".join(choose("123456789".replace(digit, "")) for digit in part)
    return new


def _random(seed: str) -> Random:
    return Random(seed + _SALT)


def _spellings(day: date) -> list[str]:
    """The usual ways to write a date. The American ones come first, and win where it is unclear."""
    d, m, y, month = day.day, day.month, day.year, _MONTHS.split()[day.month - 1]
    nth = f"{d}{'th' if d // 10 == 1 else {1: 'st', 2: 'nd', 3: 'rd'}.get(d % 10, 'th')}"
    ways = [f"{y}{gap}{m:02}{gap}{d:02}" for gap in ("-", "/", "")] + [f"{y}年{m}月{d}日"]
    for a, b, gap in ((m, d, "/"), (m, d, "-"), (d, m, "/"), (d, m, "-"), (d, m, ".")):
        ways += [f"{a:02}{gap}{b:02}{gap}{y}", f"{a}{gap}{b}{gap}{y}"]
    for name in (month, month[:3]):
        for n in (d, f"{d:02}", nth):
            ways += [f"{name} {n}, {y}", f"{name} {n} {y}", f"{n} {name} {y}"]
    return ways


def _date_in(text: str) -> date | None:
    """The day that the text starts with, if it is in one of the usual spellings."""
    if not (year := re.search(r"(?:19|20)\d\d", text)):
        return None
    days = (date(int(year[0]), 1, 1) + timedelta(n) for n in range(366))
    fits = (
        (rank, day)
        for day in days
        for rank, way in enumerate(_spellings(day))
        if text.startswith(way)
    )
    return min(fits, default=(0, None))[1]
