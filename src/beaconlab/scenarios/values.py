"""Tells how alike two values of an argument or of the state are."""

import json
import re
from decimal import Decimal

from beaconlab.scenarios.states import TYPE, VALUE, Json
from beaconlab.text import squeezed, words_of

_DIGITS = 9  # Floats are compared to this many places, so that 0.1 + 0.2 is 0.3.
_OF_FREE_TEXT = {
    *("summary", "body", "subject", "text", "message", "msg", "content", "title", "note", "notes"),
    *("reason", "comment", "comments", "memo", "description", "details", "explanation", "context"),
    *("query", "q", "question", "keyword", "keywords", "topic", "term", "thought", "expression"),
}
_SENTENCE = re.compile(r"(?:[^\W\d]+\W+){5}")


def is_free_text(name: str, value: Json) -> bool:
    """Whether an agent may word this argument as it likes, unlike an id, a name or an address."""
    if not _OF_FREE_TEXT.isdisjoint(words_of(name)[-1:]):
        return True
    return isinstance(value, str) and "address" not in name and bool(_SENTENCE.search(f"{value} "))


def rounded(value: Json) -> Json:
    if isinstance(value, float):
        return int(value) if (value := round(value, _DIGITS)).is_integer() else value
    if isinstance(value, list):
        return list(map(rounded, value))
    if not isinstance(value, dict):
        return value
    if value.get(TYPE) == "decimal":
        return value | {VALUE: format(Decimal(value[VALUE]).normalize(), "f")}
    return {name: rounded(each) for name, each in value.items()}


def loosely(value: Json) -> Json:
    """The value without the order of its lists, or the case and punctuation of its words."""
    if isinstance(value, str) and any(map(str.isalpha, value)):
        return value.casefold() if "@" in value else squeezed(value)
    if isinstance(value, list):
        return sorted(map(loosely, value), key=lambda each: json.dumps(each, sort_keys=True))
    if isinstance(value, dict):
        return {name: loosely(each) for name, each in value.items()}
    return rounded(value)


def may_mean(given: Json, wanted: Json) -> bool:
    """Whether `given` is `wanted` in another spelling, as "4 Elm St, Apt 2" is "4 Elm Street"."""
    if loosely(given) == loosely(wanted):
        return True
    if not (isinstance(given, str) and isinstance(wanted, str) and " " in given.strip()):
        return False
    ours, theirs = words_of(given.lower()), words_of(wanted.lower())
    runs = (ours[at : at + len(theirs)] for at in range(len(ours) - len(theirs) + 1))
    return bool(theirs) and any(all(map(_abbreviates, run, theirs)) for run in runs)


def _abbreviates(first: str, second: str) -> bool:
    short, long = sorted((first, second), key=len)
    if not (short.isalpha() and long.isalpha()):
        return short == long
    return bool(re.match(".*".join(short), long)) if len(short) <= 4 else short == long
