"""Replaces personal details in a conversation with made-up ones, the same way wherever they occur.

A detail is found by its form, as an email address is, or by the key under which a tool's arguments
or result hold it. That misses a name which occurs only in prose, so the user can list more.
"""

import json
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import count, islice
from random import Random
from secrets import token_hex
from typing import Any

from beaconlab.text import squeezed

_NAMES = "Alder Birch Cedar Dahlia Elm Fennel Gorse Hazel Ilex Juniper Larch Maple Olive Poplar"
_FORMS = {
    "email": re.compile(r"[\w.+-]{1,64}@[\w-]{1,63}(?:\.[\w-]{1,63})+"),
    "number": re.compile(
        r"(?<![\w.-])(?:"
        r"\+\d[\d ().-]{7,16}\d|\(?\d{3}\)?[ .-]\d{3}[ .-]\d{4}"  # Phones.
        r"|0\d{2,4} \d{3,4} ?\d{3,4}"
        r"|\d{4}(?:[ -]?\d{4}){3}|3\d{3}[ -]?\d{6}[ -]?\d{5}"  # Cards.
        r"|[A-Z]{2}\d{2}(?: ?[A-Z\d]{4}){3,7}(?: ?\d{1,3})?|\d{3}-\d\d-\d{4}"  # IBANs and SSNs.
        r"|(?:\d{1,3}\.){3}\d{1,3})(?![\w-]|\.\d)"
    ),
    "name": re.compile(r"(?:(?i:my name is)|\b(?:Mrs?|Ms|Dr)\.?) ([A-Z]\w+(?: [A-Z]\w+){0,2})"),
    "address": re.compile(
        r"\b\d{1,5} (?:[A-Z][a-z]+ ){1,3}"
        r"(?:Street|St|Road|Rd|Avenue|Ave|Drive|Lane|Boulevard|Way)\b"
    ),
}
_PERSON = "customer|user|passenger|patient|client|contact|recipient|guest|employee|holder|member"
_KEYS = {
    "name": re.compile(
        rf"(?:first|last|middle|given|family|full|sur|{_PERSON})name$|^(?:{_PERSON})$"
    ),
    "email": re.compile(r"email(?:address)?$"),
    "address": re.compile(r"address(?:line)?\d?$|street"),
    "birth": re.compile(r"^dob$|birth"),
    "number": re.compile(
        r"phone|mobile|^tel$|zip(?:code)?$|post(?:al)?code|^ssn$|iban|passport|last(?:four|4)"
        r"|(?:card|account|licen[cs]e|security)(?:number|no)$|^cvv$|taxid"
    ),
}
_PARTS = ("first", "last", "middle", "given", "family")
_ORDINARY = {"will", "may", "mark", "bill", "grant", "price", "long", "he", "do", "an", "so", "to"}
_SALT = token_hex()  # Without it, a made-up number could be traced back by trying every real one.
_SHORTEST = 2  # Characters. Replacing a single one would garble the text.


class Anonymiser:
    """`pairs` are the user's own replacements. Details are looked for only in `texts`."""

    def __init__(self, texts: Iterable[str], pairs: Sequence[tuple[str, str]] = ()) -> None:
        self._new: dict[str, str] = {}
        self._kinds: dict[str, str] = {}
        self._pairs, self._numbers = pairs, count(1)
        self._all = "\n".join(texts := list(texts)).lower()
        for text in texts:
            for kind, value in [*_by_key(_parsed(text)), *_by_form(text)]:
                self._add(kind, value)
        longest_first = map(re.escape, sorted(self._new, key=len, reverse=True))
        # An underscore separates words here, so that `mia_li_3668` loses its names.
        self._pattern = re.compile(rf"(?<![^\W_])(?:{'|'.join(longest_first)})(?![^\W\d_])", re.I)

    def counts(self) -> Counter[str]:
        return Counter(self._kinds.values())

    def __call__(self, text: str) -> str:
        """Replace the details. JSON stays JSON, whatever it escapes."""
        if (data := _parsed(text)) is None:
            return self._replaced(text)
        new = _mapped(data, self._replaced)
        return text if new == data else json.dumps(new, ensure_ascii=False)

    def _replaced(self, text: str) -> str:
        for old, new in self._pairs:
            text = re.sub(re.escape(old), lambda _: new, text, flags=re.I)  # noqa: B023
        return self._pattern.sub(self._stand_in, text) if self._new else text

    def _stand_in(self, match: re.Match[str]) -> str:
        old, key = match[0], match[0].lower()
        before, after = match.string[: match.start()][-1:], match.string[match.end() :][:1]
        if key not in self._new or (old[-1].isdigit() and after.isdigit()):
            return old
        if self._kinds[key] != "name":
            return self._new[key]
        # In lower case, a name such as Will or May is usually an ordinary word.
        is_in_an_id = "_" in before + after or after.isdigit() or old == match.string
        if old.islower() and not is_in_an_id and key in _ORDINARY:
            return old
        new = self._new[key]
        return new.lower() if old.islower() else new.upper() if old.isupper() else new

    def _add(self, kind: str, value: str) -> None:
        for part in re.findall(r"[^\W\d_]+", value) if kind == "name" else [value.strip()]:
            if len(part) >= _SHORTEST and (key := part.lower()) not in self._new:
                self._new[key], self._kinds[key] = self._made_up(kind, part), kind

    def _made_up(self, kind: str, old: str) -> str:
        """A value of the same form, which the conversation does not already have."""
        if kind == "number":
            return _of_form(kind, old, next(self._numbers))
        options = (_of_form(kind, old, number) for number in islice(self._numbers, 400))
        unused = (each for each in options if each.lower() not in self._all)
        return next(unused, f"{kind}-{next(self._numbers)}")


def _of_form(kind: str, old: str, number: int) -> str:
    names = _NAMES.split()
    if kind == "name":
        return names[number % len(names)] + "a" * (number // len(names))
    if kind == "email":
        return f"person{number}@example.org"
    if kind == "address":
        return f"{number} Example Street"
    if kind == "birth" and re.fullmatch(r"\d{4}-\d\d-\d\d", old):  # A rule may need the age.
        return f"{old[:4]}-{number // 28 % 12 + 1:02}-{number % 28 + 1:02}"
    # Equal digits give equal results, so that a number keeps its identity however it is spaced.
    digits = iter(Random(re.sub(r"\D", "", old) + _SALT).choices("123456789", k=len(old)))
    new = re.sub(r"\d", lambda _: next(digits), old)
    return new if new != old else f"{kind}-{number}"


def _by_form(text: str) -> Iterator[tuple[str, str]]:
    for kind, form in _FORMS.items():
        yield from ((kind, match[match.lastindex or 0]) for match in form.finditer(text))


def _by_key(data: Any, key: str = "") -> Iterator[tuple[str, str]]:
    if isinstance(data, list):
        for each in data:
            yield from _by_key(each, key)
    elif isinstance(data, dict):
        keys = list(map(squeezed, data))
        # A plain `name` may be a product's. It is a person's if it stands among such details.
        is_person = re.search(_PERSON, key) or any(
            f.search(k) for k in keys for f in _KEYS.values()
        )
        for name, value in zip(keys, data.values(), strict=True):
            is_name = (name == "name" and is_person) or (key.endswith("name") and name in _PARTS)
            yield from _by_key(value, "fullname" if is_name else name)
    elif isinstance(data, str | int) and not isinstance(data, bool):
        kind = next((kind for kind, form in _KEYS.items() if form.search(key)), None)
        if kind and not (kind == "name" and re.search(r"[\d@]", str(data))):
            yield kind, str(data)


def _mapped(data: Any, change: Callable[[str], str]) -> Any:
    if isinstance(data, dict):
        return {change(key): _mapped(value, change) for key, value in data.items()}
    if isinstance(data, list):
        return [_mapped(each, change) for each in data]
    if isinstance(data, int | float) and not isinstance(data, bool):
        new = change(json.dumps(data))
        with suppress(ValueError):
            return json.loads(new)
        return new
    return change(data) if isinstance(data, str) else data


def _parsed(text: str) -> Any:
    with suppress(ValueError, RecursionError):
        return data if isinstance(data := json.loads(text), dict | list) else None
    return None
