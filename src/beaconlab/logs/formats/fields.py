"""Turns a record's other fields into the columns by which results can be split."""

import json
import re
from collections.abc import Collection, Iterator, Mapping
from contextlib import suppress
from datetime import datetime
from operator import itemgetter
from typing import Any

from beaconlab.core.messages import without_surrogates

MOST_FIELDS, MOST_DEPTH, LONGEST_VALUE = 50, 3, 200
# Names of credentials. `max_tokens` and `issue_key` are not among them.
_SECRET = re.compile(
    r"(?:(?:api|access|secret|private|subscription|auth)[_ -]?key|^key|token|secret|passw(?:or)?d"
    r"|auth(?:orization)?|cookies?|credentials?|headers)$",
    re.I,
)
_CONTENT = {"system", "system_prompt", "instructions", "input", "output", "tools", "functions"}
_TIMES = ("timestamp", "created_at", "created", "start_time", "startTime")
# A session may hold several of the others, so it comes last.
_THREADS = ("conversation", "conv", "dialog", "dialogue", "chat", "thread", "session")
_THREAD = re.compile(rf"(?:^|\.)({'|'.join(_THREADS)})[._]?id$", re.I)
_ID_IN_TEXT = re.compile(rf'(?:{"|".join(_THREADS)}|trace)[._]?id"\s*:\s*"?(?:0x)?([^",}}]+)', re.I)
_PLACEHOLDERS = {"default", "none", "null", "unknown", "undefined", "n/a"}
_USER = re.compile(r"(?:^|\.)(?:user|customer)(?:[._]?id)?$", re.I)
_ANY_TIME = re.compile(r"(?:time|timestamp|date|[._a-z]At|_at|\bts)$")
_YEAR_2001 = 1e9  # In seconds. A smaller time is a duration.


def fields_of(record: Mapping[str, Any], wanted: Collection[str] = ()) -> dict[str, str]:
    """The record's short values as text, under names such as `user.plan`.

    Lists, long texts and credentials are left out. The fields in `wanted` are kept if they exist.
    """
    found: dict[str, str] = {}
    for name, value in _scalars(record, "", MOST_DEPTH):
        if len(value) <= LONGEST_VALUE and len(found) < MOST_FIELDS:
            found[name] = value
    for name in wanted:
        if name not in found and (value := lookup(record, name)) not in (None, ""):
            found[name] = _text(value)[: 5 * LONGEST_VALUE]
    return found


def lookup(record: Any, path: str) -> Any:
    """The value at a path such as `request.messages`, or None. A key may itself have dots."""
    if not isinstance(record, dict):
        return None
    if path in record:
        return record[path]
    parts = path.split(".")
    for count in range(1, len(parts)):
        inner = lookup(record.get(".".join(parts[:count])), ".".join(parts[count:]))
        if inner is not None:
            return inner
    return None


def thread_in(fields: Mapping[str, str]) -> str:
    """The id that a record gives to its conversation or session, or ""."""
    found = ((_THREAD.search(n), v) for n, v in fields.items() if not _is_placeholder(v))
    ranked = [(_THREADS.index(match[1].lower()), value) for match, value in found if match]
    return min(ranked, key=itemgetter(0), default=(0, ""))[1]


def ids_in(text: str) -> tuple[str, ...]:
    """The ids of conversations, sessions and traces in JSON that may be damaged."""
    return tuple({*_ID_IN_TEXT.findall(text)})


def user_in(fields: Mapping[str, str]) -> str:
    """The ids that a record gives to its user, or ""."""
    return " ".join(sorted(value for name, value in fields.items() if _USER.search(name)))


def _is_placeholder(value: object) -> bool:
    return isinstance(value, str) and value.lower() in _PLACEHOLDERS


def time_in(fields: Mapping[str, Any]) -> float:
    """When a record was written, or 0."""
    if known := time_of(next(filter(None, map(fields.get, _TIMES)), None)):
        return known
    others = (time_of(value) for name, value in fields.items() if _ANY_TIME.search(name))
    return next((each for each in others if each > _YEAR_2001), 0.0)


def time_of(value: Any) -> float:
    """A number or an ISO date as a number, or else 0."""
    if value is not None:
        with suppress(TypeError, ValueError):
            return float(value)
        with suppress(TypeError, ValueError):
            return datetime.fromisoformat(value).timestamp()
    return 0.0


def _scalars(record: Mapping[str, Any], prefix: str, depth: int) -> Iterator[tuple[str, str]]:
    """Yield the record's own values before those of the objects in it."""
    inner = []
    for key, value in record.items():
        if value is None or isinstance(value, list) or key in _CONTENT or _SECRET.search(key):
            continue
        name = prefix + without_surrogates(key)
        if isinstance(value, dict):
            inner += [(value, f"{name}.")] if depth > 1 else []
        elif value != "" and 0 < len(name) <= 100 and name.isprintable():
            yield name, _text(value)
    for value, name in inner:
        yield from _scalars(value, name, depth - 1)


def _text(value: Any) -> str:
    return without_surrogates(value if isinstance(value, str) else json.dumps(value))
