"""Finds the personal details in a text.

A detail is found by its form, as an email address is, or by the key that holds it. A key is not
enough, though: `"user": "guest"` names nobody, so the value has to look right too.
"""

import ast
import json
import re
import warnings
from collections.abc import Collection, Iterator
from contextlib import suppress
from typing import Any

from beaconlab.text import squeezed, words_of

Detail = tuple[str, str]  # Its kind and its text.

# Chinese, Japanese, Korean and Thai need no space after a name, so their letters end no word.
UNSPACED = r"\u0e00-\u0e7f\u2e80-\ud7ff"
LONG_NUMBER = 7  # Digits. A shorter number may well be an amount too.

_PERSON = "customer|user|passenger|patient|client|contact|recipient|guest|employee|holder|member"
_NOBODY = {*_PERSON.split("|"), "admin", "agent", "anonymous", "none", "null", "support", "unknown"}
_ID = r"[A-Za-z]{2,}[._][A-Za-z]{2,}(?:[._]?\d+)?"  # Such as `mia_li_3668`.
_DATE = r"\d{1,4}[/.-]\d\d?[/.-]\d{1,4}|(?:[A-Z][a-z]+ \d\w{0,3}|\d\w{0,3} [A-Z][a-z]+),? \d{4}"
_FORMS = {
    "email": re.compile(
        rf"(?:[^\W{UNSPACED}]|[.+-]){{1,64}}@[\w-]{{1,63}}(?:\.[A-Za-z\d-]{{1,63}})+"
    ),
    "number": re.compile(
        r"(?<![\w.-])(?:"
        r"\+\d[\d ().-]{7,16}\d|(?:\(\d{3}\) ?|\d{3}[ .-])\d{3}[ .-]\d{4}"  # Phones.
        r"|0\d{2,4} \d{3,4} ?\d{3,4}"
        r"|\d{4}(?:[ -]?\d{4}){3}|3\d{3}[ -]?\d{6}[ -]?\d{5}"  # Cards.
        r"|[A-Z]{2}\d{2}(?: ?[A-Z\d]{4}){3,7}(?: ?\d{1,3})?|\d{3}-\d\d-\d{4}"  # IBANs and SSNs.
        r"|(?:\d{1,3}\.){3}\d{1,3})(?![\w-]|\.\d)",
        re.ASCII,
    ),
    "name": re.compile(r"(?:(?i:my name is)|\b(?:Mrs?|Ms|Dr)\.?) ([A-Z]\w+(?: [A-Z]\w+){0,2})"),
    "id": re.compile(rf"(?i:(?:{_PERSON}) id(?: is)?)[ :*\"'`]+({_ID})\b"),
    "birth": re.compile(rf"(?i:\b(?:born|birth|birthday|dob)(?: on| is)?)[ :*]+({_DATE})"),
    "address": re.compile(
        r"\b\d{1,5} (?:[A-Z][a-z]+ ){1,3}"
        r"(?:Street|St|Road|Rd|Avenue|Ave|Drive|Lane|Boulevard|Way)\b"
    ),
}
_KEYS = {
    "name": re.compile(r"(?:first|last|middle|given|family|full|sur)name$"),
    "username": re.compile(r"username$|^login$|nickname$"),
    "person": re.compile(rf"(?:{_PERSON})s?names?$|^(?:saved)?(?:{_PERSON})s?$"),  # Maybe a name.
    "id": re.compile(rf"(?:{_PERSON})ids?$"),
    "email": re.compile(r"email(?:address)?$"),
    "street": re.compile(r"address(?:es)?(?:line[s\d]?|\d)$|street(?:name|address)?\d?$"),
    "address": re.compile(r"address(?:es)?$"),
    "birth": re.compile(r"^dob$|birth"),
    "phone": re.compile(r"phone|mobile|^tel$"),
    "number": re.compile(
        r"zip(?:code)?$|post(?:al)?code|^ssn$|iban|passport(?:id)?$|last(?:four|4)|cv[cv]2?$|taxid"
        r"|(?:card|account|licen[cs]e|passport|security)s?(?:number|no)$"
    ),
}
# These say what they hold only with the key above them, as in `account.number`.
_PARTS = re.compile(r"number|no|line[s\d]?|value|home|work")
_NAME_PARTS = ("first", "last", "middle", "given", "family")
# A key and its value in running text, such as `first_name: Ada` or `**Passenger:** Ada Byron`.
_PAIR = re.compile(
    r"""\b(\w{1,40}(?: \w{1,20}){0,2})["'*]*[:=][ *]*["']?"""
    r"""(?=([^\n"*,;(){}\[\]]{1,80}(?:, \d{4}\b)?))"""
)


def details_in(text: str, ordinary: Collection[str]) -> Iterator[Detail]:
    """`ordinary` words are taken for names only where a key such as `last_name` says so."""
    for kind, value in _in_value(text):
        words = re.findall(r"[^\W\d_]+", value)
        if kind == "id" and any(each.lower() in _NOBODY for each in words):
            continue
        if kind == "person":
            yield from (("name", each) for each in words if each.lower() not in ordinary)
        elif kind == "id" and all(each.lower() in ordinary for each in words):
            continue
        elif kind in ("name", "id"):
            # Beside words with capitals, one in lower case is no name, as in Ludwig van Beethoven.
            yield from (("name", each) for each in words if value.islower() or not each.islower())
        else:
            yield kind, value


def kind_of(key: str, value: str) -> str | None:
    """The kind of detail that this value is under this key, if it is one."""
    words, digits = words_of(value), len(re.findall(r"\d", value))
    is_somebody = bool(words) and not _NOBODY.intersection(words)
    is_name = is_somebody and not digits and "@" not in value
    match next((kind for kind, form in _KEYS.items() if form.search(key)), None):
        case "name" if is_name:
            return "name"
        case "person" if is_name and _has_capitals(value):
            return "person"
        case "person" | "id" if re.fullmatch(_ID, value) and (digits or key.endswith("id")):
            return "id"
        case "username" if is_name or re.fullmatch(_ID, value):
            return "name"
        case "username" if value.lower() not in _NOBODY and re.fullmatch(r"[\w.-]{4,}", value):
            return "number" if value.isdigit() else "username"
        case "email" if re.fullmatch(r"\S+@\S+", value):
            return "email"
        case "street" | "address" if digits and len(words) > 1 and " " in value:
            return "address"
        case "street" if is_name and _has_capitals(value):
            return "address"
        case "birth" if re.match(rf"{_DATE}|\d{{8}}$", value):
            return "birth"
        case "phone" if digits >= LONG_NUMBER and not re.search(r"[a-z]{4}|\d:\d", value):
            return "number"
        case "number" if digits and len(value) > 2 and not re.search(r"[a-z]{4}", value):
            return "number"
    return None


def fields_of(record: dict[Any, Any], above: str) -> Iterator[tuple[Any, str, Any]]:
    """Each key, what it means where it stands, and its value."""
    keys = [squeezed(str(each)) for each in record]
    # A plain `name` may be a product's. It is a person's if it stands among such details.
    is_person = "name" in keys and (
        re.search(_PERSON, above)
        or any(
            kind_of(key, str(value)) or (isinstance(value, dict) and "address" in key)
            for key, value in zip(keys, record.values(), strict=True)
        )
    )
    for key, (written, value) in zip(keys, record.items(), strict=True):
        if key == "name" and is_person:
            key = "customername"
        elif key in _NAME_PARTS and above.endswith("name"):
            key += "name"
        elif _PARTS.fullmatch(key) or (key == "id" and re.search(_PERSON, above)):
            key = above + key
        yield written, key, value


def parsed(text: str) -> tuple[Any, bool]:
    """The dict or list that the text spells, or None, and whether it is JSON and not Python."""
    if text.lstrip()[:1] in ("{", "["):
        with suppress(ValueError, RecursionError):
            return json.loads(text), True
        unreadable = (ValueError, TypeError, SyntaxError, RecursionError, MemoryError)
        with suppress(*unreadable), warnings.catch_warnings(action="ignore"):
            if isinstance(data := ast.literal_eval(text.strip()), dict | list):
                return data, False
    return None, False


def leaves(data: Any, key: str = "") -> Iterator[tuple[str | None, str]]:
    """Each text and number with what its key means, even in JSON that is inside a string.

    The keys are listed too, each with None.
    """
    if isinstance(data, str):
        data = parsed(data)[0] or data
    if isinstance(data, dict):
        for written, meant, value in fields_of(data, key):
            yield None, str(written)
            yield from leaves(value, meant)
    elif isinstance(data, list | tuple):
        for each in data:
            yield from leaves(each, key)
    elif isinstance(data, str | int | float) and not isinstance(data, bool):
        yield key, str(data).strip()


def _in_value(text: str) -> Iterator[Detail]:
    for key, value in leaves(text):
        if key and (kind := kind_of(key, value)):
            yield kind, value
        for kind, form in _FORMS.items():
            yield from ((kind, match[match.lastindex or 0]) for match in form.finditer(value))
        yield from _in_pairs(value)


def _in_pairs(text: str) -> Iterator[Detail]:
    # A value ends at the end of a sentence, at a closing quote, or where the next pair starts.
    end = r"(?<=\w{3})\. |\.$|'(?!\w)| - | \w+[:=]"
    pairs = [(squeezed(k), re.split(end, v.strip())[0].strip()) for k, v in _PAIR.findall(text)]
    has_details = any(kind_of(*each) for each in pairs)
    for key, value in pairs:
        kind = kind_of("customername" if key == "name" and has_details else key, value)
        # What follows a colon may be speech, as in `User: Hello` or `First name: please give it`.
        if kind == "person" and key != "name" and " " not in value:
            continue
        if kind == "name" and " " in value and not _has_capitals(value):
            continue
        if kind and len(value.split()) <= 6:
            yield kind, value


def _has_capitals(value: str) -> bool:
    """Whether it is written as a name is. A short word in the middle, such as `van`, may not be."""
    words = value.split()
    needed = [words[0], words[-1], *(each for each in words if len(each) > 3)]
    return len(words) <= 5 and not any(each.islower() for each in needed)
