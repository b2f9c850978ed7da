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
_DECODE = json.JSONDecoder().raw_decode
_BETWEEN = re.compile(r"[\s,\x00\x1e\ufeff]*")
_UNDECODABLE = re.compile("[\udc80-\udcff]")
# The next line that is not indented and does not close a bracket. In JSON Lines, that is any line.
_NEXT_LINE = re.compile(r"\n(?=[^\s\]}])|\n[ \t]+(?=\{.*\}[ \t]*\n(?![ \t]*[\]}]))")
_SHORT = r'\s*(?:"[^"\n]{0,200}"|[\w.+-]+)\s*,\s*'  # A short value, and the comma after it.
_FIRST_KEYS = re.compile(rf'(\{{\s*"[^"\n]{{1,80}}"\s*:)(?:{_SHORT}("\w{{1,80}}"\s*:))?')


class Value(NamedTuple):
    line: int
    item: int  # Its position from 1, if it is in an array and shares its line with the one before.
    data: Any
    problem: str | None = None  # Set in place of `data` if the text is damaged.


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
            stream = _Stream(TextIOWrapper(raw, encoding, "surrogateescape"), clean)
            yield from stream.values(is_part)
    except (gzip.BadGzipFile, zlib.error) as error:
        yield Value(0, 0, None, f"Not a sound gzip file ({error}).")
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from None


class _Stream:
    def __init__(self, file: TextIO, clean: Callable[[Any, str], Any]) -> None:
        self._file, self._clean = file, clean
        self._text, self._at, self._line = "", 0, 1
        self._has_ended = False
        self._ended_early: str | None = None

    def values(self, is_part: Callable[[Any], bool]) -> Iterator[Value]:
        while first := self._next_character():
            if first == "[" and not is_part(self._first_item()):
                yield from self._items()
            else:
                value, is_past = self._take(0)
                yield value
                if not is_past:
                    self._skip_to(_NEXT_LINE)
        if self._ended_early:
            yield Value(self._line, 0, None, self._ended_early)

    def _items(self) -> Iterator[Value]:
        line, count = self._line, 0
        self._at += 1
        while (first := self._next_character()) != "]":
            if not first:
                yield Value(self._line, 0, None, "The file ends inside a list, so it is cut off.")
                return
            count += 1
            item, line = count if self._line == line else 0, self._line
            indent = self._text[self._text.rfind("\n", max(0, self._at - 80), self._at) : self._at]
            keys = _FIRST_KEYS.match(self._text, self._at)
            value, is_past = self._take(item)
            yield value
            if not is_past:
                # The next record starts as this one did: at its indent, or with its first keys.
                alike = _SHORT.join(map(re.escape, filter(None, keys.groups()))) if keys else "{"
                alike = f"(?={alike})"
                start = rf"{re.escape(indent)}(?=\{{)" if indent.isspace() else alike
                found = self._skip_to(re.compile(rf"{start}|(?P<outside>\n(?=[\[{{]))"))
                if not found or found["outside"]:
                    return
        self._at += 1

    def _first_item(self) -> Any:
        try:
            return self._decode(1)[0]
        except (ValueError, RecursionError):
            return None

    def _take(self, item: int) -> tuple[Value, bool]:
        """Return the next value, and whether its end was found, so that the stream is past it."""
        line = self._line
        try:
            data, end = self._decode(0)
        except json.JSONDecodeError as error:
            is_cut = error.pos >= len(self._text.rstrip()) or "Unterminated" in error.msg
            is_cut |= self._text[error.pos : error.pos + 1] == "\n"
            below = self._text.count("\n", self._at, error.pos)
            where = f", on line {line + below}" if below > 1 else ""
            problem = "it is cut off" if is_cut else error.msg.removesuffix(" at") + where
            return Value(line, item, None, f"Not valid JSON ({problem})."), False
        except RecursionError:
            return Value(line, item, None, "Its JSON is nested too deeply."), False
        except ValueError as error:
            return Value(line, item, None, f"{str(error).partition(':')[0]}."), False
        text = self._text[self._at : end]
        self._move_to(end)
        if not text.isascii() and _UNDECODABLE.search(text):
            return Value(
                line, item, None, "It has bytes that are not UTF-8. Save it as that."
            ), True
        return Value(line, item, self._clean(data, text)), True

    def _decode(self, offset: int) -> tuple[Any, int]:
        """Parse the value after `offset` characters. Read on while it may be incomplete."""
        while True:
            start = _BETWEEN.match(self._text, self._at + offset).end()  # type: ignore[union-attr]
            try:
                return _DECODE(self._text, start)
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
            if self._at < len(self._text) or self._has_ended:
                return self._text[self._at : self._at + 1]
            self._read()

    def _skip_to(self, start: re.Pattern[str]) -> re.Match[str] | None:
        """Move to the next place where a record may start, or else to the end."""
        self._move_to(self._at + 1)
        while not (found := start.search(self._text, self._at)) and not self._has_ended:
            self._move_to(max(self._at, len(self._text) - 200))
            self._read()
        self._move_to(found.end() if found else len(self._text))
        return found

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
