"""Reads the JSON values of a file one at a time, each with its line, and goes on after damage.

A file may be JSON Lines, one JSON value, several values in a row, or an array of records.
Libraries that stream JSON give no line numbers, and stop for good at the first error.
"""

import gzip
import json
import re
import zlib
from collections.abc import Callable, Iterator
from io import TextIOWrapper
from pathlib import Path
from typing import Any, NamedTuple, TextIO

from beaconlab.errors import InputError

MOST_CHARACTERS = 128 * 2**20  # In one record.
_CHUNK = 2**20
_HEAD = 2000  # How many characters of a damaged value are kept.
_DECODE = json.JSONDecoder().raw_decode
_BETWEEN = re.compile(r"[\s,\x00\x1e\ufeff]*")
_UNDECODABLE = re.compile("[\udc80-\udcff]")
_ENDS_VALUE = re.compile(r"[ \t]*(?:[\n,\]\[{\x00\x1e]|\Z)")
_ENDS_ITEM = re.compile(r"\s*[,\]]")
_ENDS_LINE = re.compile(r'[ \t]*(?:\Z|\n(?![ \t\]},"]))')  # And the next line does not continue it.
_LABEL = re.compile(r'\[ *[^\s"{\[\]][^\n{\]]{0,200}\]')  # As in "[12:00:00] INFO".
_OPENING = re.compile(r'\{\n[ \t]+"|\[\n[ \t]+\{')  # How a pretty-printed record starts.
# The next line that is not indented and does not close a bracket. In JSON Lines, that is any line.
_NEXT_LINE = r'\n(?=[^\s\]}])|\n[ \t]+(?=\{".*\}[ \t]*\n(?![ \t]*[\]}]))'
_SHORT = r'\s*(?:"[^"\n]{0,200}"|[\w.+-]+)\s*,\s*'  # A short value, and the comma after it.
_FIRST_KEYS = re.compile(rf'(\{{\s*"[^"\n]{{1,80}}"\s*:)(?:{_SHORT}("\w{{1,80}}"\s*:))?')


class Value(NamedTuple):
    line: int
    item: int  # Its position from 1, if it is in an array and shares its line with the one before.
    data: Any  # If it is damaged, the first 2,000 characters of its raw text, not cleaned.
    problem: str | None = None  # Set if it is damaged. It never quotes the text.


class _Start(NamedTuple):
    """How a value starts. After damage, the next record is found by starting in the same way."""

    indent: int  # -1 if something else comes before it on its line.
    head: str


def values_in(
    path: Path, is_part: Callable[[Any], bool], clean: Callable[[Any, str], Any]
) -> Iterator[Value]:
    """Yield the file's values, and the items of each array that is not inside another value.

    Args:
        is_part: Whether an array's first item shows that the whole array is one record.
        clean: Given a value and its text, returns the value to yield.
    """
    opener: Any = gzip.open if path.suffix == ".gz" else Path.open
    try:
        with opener(path, "rb") as raw:
            encoding = json.detect_encoding(raw.peek(4)[:4])
            stream = _Stream(TextIOWrapper(raw, encoding, "surrogateescape"), is_part, clean)
            yield from stream.values()
    except (gzip.BadGzipFile, zlib.error) as error:
        yield Value(0, 0, "", f"Not a sound gzip file ({error}).")
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from None


def _next_record(damaged: _Start, sound: _Start | None, in_array: bool) -> re.Pattern[str]:
    """Return a pattern that ends where the record after a damaged one may start."""
    indent, head = sound or damaged
    if damaged.head[0] == head[0]:
        indent = max(indent, damaged.indent)
    places = []
    if not in_array:
        places.append(_NEXT_LINE)
    elif indent != 0:
        places.append(r"(?P<outside>\n(?=[\[{]))")
    if indent >= 0:
        # Whatever is nested in a record is indented further than the record.
        places.append(rf"\n[ \t]{{0,{indent}}}(?=[\[{{])")
        if sound or head[0] == "{":
            places.append(rf"\n[ \t]{{{indent}}}(?:\}}|(?=[^\s\]]))")
    if opening := _OPENING.match(head):
        places.append(f"(?={re.escape(opening[0])})")
    elif in_array and min(indent, damaged.indent) < 0:
        # Records share a line, so only their first keys tell them from nested objects.
        heads = (damaged.head, head, "{" + damaged.head)
        keys = next(filter(None, map(_FIRST_KEYS.match, heads)), None)
        alike = _SHORT.join(map(re.escape, filter(None, keys.groups()))) if keys else "{"
        places.append(f"(?={alike})")
    return re.compile("|".join(places))


class _Stream:
    def __init__(
        self, file: TextIO, is_part: Callable[[Any], bool], clean: Callable[[Any, str], Any]
    ) -> None:
        self._file, self._is_part, self._clean = file, is_part, clean
        self._text, self._at, self._line = "", 0, 1
        self._sound: _Start | None = None  # The last record that was read at this level.
        self._in_array = self._has_ended = False
        self._ended_early: str | None = None

    def values(self) -> Iterator[Value]:
        while first := self._next_character():
            if first == "[" and self._holds_records():
                yield from self._items()
            else:
                yield self._take(0)
        if self._ended_early:
            yield Value(self._line, 0, "", self._ended_early)

    def _items(self) -> Iterator[Value]:
        line, count = self._line, 0
        self._at += 1
        self._in_array, self._sound = True, None
        while self._in_array:
            first = self._next_character()
            if first in ("]", ""):
                self._in_array, self._at = False, self._at + len(first)
                if not first:
                    yield Value(self._line, 0, "", "The file ends inside a list, so it is cut off.")
            else:
                count += 1
                item, line = count if self._line == line else 0, self._line
                yield self._take(item)
        self._sound = None

    def _holds_records(self) -> bool:
        if _LABEL.match(self._text, self._at):
            return False
        try:
            first = self._decode(1)[0]
        except (ValueError, RecursionError):
            first = None
        return not self._is_part(first) and (isinstance(first, dict) or not self._follows_list())

    def _follows_list(self) -> bool:
        """Whether the last record was a list, so that the next one probably is too."""
        return self._sound is not None and self._sound.head[0] == "["

    def _take(self, item: int) -> Value:
        """Return the next value, sound or damaged, and move past it."""
        line, start = self._line, self._start()
        try:
            data, end = self._record()
        except (ValueError, RecursionError) as error:
            problem = self._problem(error)
            size = self._skip(start)
            return Value(line, item, start.head[:size].rstrip(), problem)
        text = self._text[self._at : end]
        self._move_to(end)
        if data and isinstance(data, dict | list) and not _LABEL.match(text):
            self._sound = start
        if not text.isascii() and _UNDECODABLE.search(text):
            return Value(
                line, item, text[:_HEAD], "It has bytes that are not UTF-8. Save it as that."
            )
        return Value(line, item, self._clean(data, text))

    def _start(self) -> _Start:
        _, newline, before = self._text[max(0, self._at - 80) : self._at].rpartition("\n")
        indent = len(before) if newline and not before.strip() else -1
        return _Start(indent, self._text[self._at : self._at + _HEAD])

    def _record(self) -> tuple[Any, int]:
        """Parse the next value, and refuse one that parses but is part of something damaged."""
        data, end = self._decode(0)
        if not isinstance(data, dict) and not _ENDS_VALUE.match(self._text, end):
            raise ValueError("Not valid JSON (it does not start as a record does)")
        if self._follows_list() and self._is_part(data) and _ENDS_ITEM.match(self._text, end):
            raise ValueError("Not valid JSON (its opening bracket is missing)")
        # An unclosed list takes in the records after it, and the bracket that ends their array.
        has_list_last = isinstance(data, list) and data and isinstance(data[-1], list)
        if self._in_array and has_list_last and self._is_part(data[0]):
            raise ValueError("Not valid JSON (its closing bracket is missing)")
        return data, end

    def _problem(self, error: ValueError | RecursionError) -> str:
        if isinstance(error, RecursionError):
            return "Its JSON is nested too deeply."
        if not isinstance(error, json.JSONDecodeError):
            return f"{str(error).partition(':')[0]}."
        is_cut = error.pos >= len(self._text.rstrip()) or "Unterminated" in error.msg
        if is_cut or self._text[error.pos : error.pos + 1] == "\n":
            return "Not valid JSON (it is cut off)."
        below = self._text.count("\n", self._at, error.pos)
        where = f", on line {self._line + below}" if below > 1 else ""
        return f"Not valid JSON ({error.msg.removesuffix(' at')}{where})."

    def _decode(self, offset: int) -> tuple[Any, int]:
        """Parse the value after `offset` characters. Read on while it may be incomplete."""
        while True:
            start = _BETWEEN.match(self._text, self._at + offset).end()  # type: ignore[union-attr]
            try:
                data, end = _DECODE(self._text, start)
                if end < len(self._text) - 100 or self._has_ended:  # What follows it matters too.
                    return data, end
            except json.JSONDecodeError as error:
                is_open = "Unterminated" in error.msg or error.pos > len(self._text) - 12
                if not is_open or self._has_ended:
                    raise
            if len(self._text) - self._at > MOST_CHARACTERS:
                size = MOST_CHARACTERS >> 20
                raise ValueError(f"It is over the limit of {size} MiB. Write a record on each line")
            self._read(len(self._text) - self._at)

    def _next_character(self) -> str:
        """Move past spaces and commas, and return what comes next, or "" at the end."""
        while True:
            self._move_to(_BETWEEN.match(self._text, self._at).end())  # type: ignore[union-attr]
            if self._at + _HEAD < len(self._text) or self._has_ended:
                return self._text[self._at : self._at + 1]
            self._read()

    def _skip(self, damaged: _Start) -> int:
        """Move past a damaged value, to where a record may start or the end. Return its length."""
        if not self._in_array and damaged.head[0] == "{" and (size := self._cut_length()):
            self._at += size
            return size
        pattern, size = _next_record(damaged, self._sound, self._in_array), 1
        self._at += 1
        while True:
            found = pattern.search(self._text, self._at)
            is_done = found or self._has_ended
            end = found.end() if found else len(self._text)
            if not is_done:  # A match may start in what has been read, and end in what has not.
                newline = self._text.rfind("\n", max(self._at, end - 2**20), max(0, end - 500))
                end = max(self._at, end - 500 if newline < 0 else newline)
            size += end - self._at
            self._move_to(end)
            if is_done:
                self._in_array &= found is not None and found.lastgroup != "outside"
                return size
            self._read()

    def _cut_length(self) -> int:
        """Return where a line was cut if a sound record was then appended to it, or else 0.

        That record must start where parsing fails, and end the line. An object that parses as part
        of the cut record may be nested in it, so it is never taken.
        """
        starts = [0]
        while len(starts) < 10:  # The writer may have crashed more than once.
            try:
                end = self._decode(starts[-1])[1]
            except json.JSONDecodeError as error:
                after = max(self._at + starts[-1] + 1, error.pos - 2)
                if (found := self._text.find('{"', after, error.pos + 8)) < 0:
                    break
                starts.append(found - self._at)
            except (ValueError, RecursionError):
                break
            else:
                is_one_line = self._text.find("\n", self._at, end) < 0
                if starts[1:] and is_one_line and _ENDS_LINE.match(self._text, end):
                    return starts[1]
                break
        return 0

    def _move_to(self, position: int) -> None:
        self._line += self._text.count("\n", self._at, position)
        self._at = position

    def _read(self, at_least: int = 0) -> None:
        kept = max(0, self._at - 100)  # So that the indent of the next record can still be seen.
        pieces, wanted = [self._text[kept:]], max(_CHUNK, at_least)
        # In small pieces, so that little is lost if the file turns out to be cut off.
        while wanted > 0 and not self._has_ended:
            try:
                pieces.append(self._file.read(4096))
            except (EOFError, UnicodeDecodeError):
                pieces.append("")
                self._ended_early = "The rest of the file cannot be decoded, so it may be cut off."
            wanted -= len(pieces[-1])
            self._has_ended = not pieces[-1]
        self._text, self._at = "".join(pieces), self._at - kept
