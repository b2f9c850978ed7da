"""Lays out JSON as indented plain text, for a person who has to read a call or its result."""

import json
from collections.abc import Iterator, Mapping
from typing import Any

from beaconlab.text import clipped_line

_LONGEST_VALUE, _LONGEST_CALL = 160, 600  # Characters, in a sentence.
_INDENT = "  "
_DEEPEST = 20  # Anything nested further stays JSON.
_LONGEST_INLINE = 100  # Characters. A short list or record of plain values takes one line.


class _Number(str):
    """A number as it was written, since `1.10` and `1e400` would not survive being a float."""


class _Record(list[tuple[str, Any]]):
    """An object's members in order. A dict would hide the first of two with the same name."""


def readable(text: str) -> str:
    """Turn a JSON object or array into lines of `name: value`. Other text is left as it is."""
    if not text.lstrip().startswith(("{", "[")):
        return text
    try:
        data = json.loads(text, object_pairs_hook=_Record, parse_float=_Number, parse_int=_Number)
        return "\n".join(_lines(data, 0))
    except (ValueError, RecursionError):
        return text


def call_in_words(tool: str, arguments: Mapping[str, Any], whole: bool = False) -> str:
    """A call on one line. Unless it has to be `whole`, it is kept short enough for a sentence."""
    values = (json.dumps(each, ensure_ascii=False, default=str) for each in arguments.values())
    if whole:
        return f"{tool}({', '.join(map('{}: {}'.format, arguments, values))})"
    # Each value is clipped by itself, so that a long note does not hide the amount after it.
    given = map("{}: {}".format, arguments, (clipped_line(each, _LONGEST_VALUE) for each in values))
    return f"{tool}({clipped_line(', '.join(given), _LONGEST_CALL)})"


def _lines(value: Any, depth: int) -> Iterator[str]:
    if not isinstance(value, list) or not value:
        yield from _plain(value).split("\n")
        return
    if depth > _DEEPEST:
        raise ValueError("Too deep to indent.")
    is_record = isinstance(value, _Record)
    for name, each in value if is_record else (("", each) for each in value):
        label = f"{name}:" if is_record else "-"
        lines = [line] if (line := _inline(each)) is not None else list(_lines(each, depth + 1))
        if line is not None or not is_record:
            yield f"{label} {lines.pop(0)}"
        else:
            yield label
        yield from (_INDENT + each for each in lines)


def _inline(value: Any) -> str | None:
    """The value on one line, if it is plain, or is short and holds only plain words."""
    if not isinstance(value, list) or not value:
        return None if "\n" in (text := _plain(value)) else text
    is_record = isinstance(value, _Record)
    members = [each for _, each in value] if is_record else value
    if any(isinstance(each, list) or {",", "\n"} & set(_plain(each)) for each in members):
        return None
    parts = (f"{name}: {_plain(each)}" for name, each in value) if is_record else map(_plain, value)
    text = ", ".join(parts) if is_record else f"[{', '.join(parts)}]"
    return text if len(text) <= _LONGEST_INLINE else None


def _plain(value: Any) -> str:
    if isinstance(value, str):
        return value or '""'
    return "{}" if isinstance(value, _Record) else json.dumps(value)
