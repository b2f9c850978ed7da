"""Turns a record's other fields into the columns by which results can be split."""

import json
import re
from collections.abc import Collection, Iterator, Mapping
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
