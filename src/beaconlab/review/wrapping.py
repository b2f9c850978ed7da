"""Predicts where a spreadsheet will wrap a text in 10-point Arial, erring toward more lines."""

import re
from collections.abc import Iterable, Iterator
from functools import lru_cache, partial
from unicodedata import east_asian_width

from more_itertools import chunked, constrained_batches

LINES_PER_CELL = 10
_WORD = re.compile(r"[^ ]+ ?| ")
_MARGIN = 1.5  # A cell's padding, and some to spare.


def line_count(text: str, width: int) -> int:
    """How many lines the text takes in a column that is `width` digits wide."""
    return sum(len(_wrapped(line, width)) for line in text.split("\n"))


def cells(paragraphs: Iterable[str], width: int) -> Iterator[str]:
    """Share paragraphs among short cells. Only one that needs more than a cell is divided."""
    pieces = (piece for each in paragraphs for piece in _pieces(each, width))
    count = partial(line_count, width=width)
    return map("\n".join, constrained_batches(pieces, LINES_PER_CELL, get_len=count, strict=False))


def _pieces(paragraph: str, width: int) -> Iterator[str]:
    if line_count(paragraph, width) <= LINES_PER_CELL:
        yield paragraph
        return
    for line in paragraph.split("\n"):
        yield from map("".join, chunked(_wrapped(line, width), LINES_PER_CELL))


@lru_cache(maxsize=10_000)  # Most lines come up for many items, and all several times.
def _wrapped(line: str, width: int) -> tuple[str, ...]:
    parts, used, room = [""], 0.0, width - _MARGIN
    for word in _WORD.findall(line):
        # A word that is wider than the column starts a line, and breaks between any two letters.
        for number, part in enumerate(word if _width(word) > room else [word]):
            if used and used + _width(part if number else word.rstrip(" ")) > room:
                parts.append("")
                used = 0
            parts[-1] += part
            used += _width(part)
    return tuple(parts)


@lru_cache(maxsize=10_000)
def _width(word: str) -> float:
    return sum(map(_letter_width, word))


def _letter_width(letter: str) -> float:
    if letter in " .,:;'!|()[]/-fijlrt":
        return 0.65
    if letter in "mwMW@%\t" or east_asian_width(letter) in ("W", "F"):
        return 2
    return 1.1 if letter.isascii() and not letter.isupper() else 1.5
