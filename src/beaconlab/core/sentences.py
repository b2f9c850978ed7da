"""Splits a prompt into sentences, and finds which of them the rules quote."""

import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from typing import NamedTuple

from beaconlab.text import straightened

_BLOCK = re.compile(r"\n\s*\n|\n(?=\s*(?:[-*+\u2022]\s|\d+[.)]\s|#|\||<))|(?<=>)\n")
_HEADING = re.compile(r"^\s*(#+\s.*|[-=*_]{3,}|</?[\w-]+>)\s*$", re.MULTILINE)
_MARKER = re.compile(r"^(?:[-*+\u2022]|\d+[.)])\s+")
_END = re.compile(
    r"(?<!\be\.g\.)(?<!\bi\.e\.)(?<!\b[DM][rs]\.)(?<!\bvs\.)(?:(?<=[.!?])|(?<=[.!?][\"')*])|(?<=[.!?]\*\*))"
    r"\s+(?![a-z])|(?<=[\u3002\uff01\uff1f])"
)


class Sentence(NamedTuple):
    text: str
    quoted: bool  # Every word is quoted.
    in_part: bool  # Only some words are quoted, as when a clause has been added to a rule.


def is_in(prompt: str, quote: str) -> bool:
    return bool(_spans(straightened(prompt), quote))


def sentences(prompt: str, quotes: Iterable[str] = ()) -> list[Sentence]:
    """The prompt's sentences, without headings, each marked by how much of it is quoted."""
    whole, found, start = straightened(prompt), [], 0
    covered = {n for quote in quotes for span in _spans(whole, quote) for n in range(*span)}
    for text in _split(prompt):
        start = whole.index(plain := straightened(text), start)
        letters = {start + n in covered for n, each in enumerate(plain) if each.isalnum()}
        found.append(Sentence(text, letters == {True}, len(letters) == 2))
        start += len(plain)
    return found


def as_written(prompt: str, sentence: str) -> str:
    """The sentence with the line breaks and spacing that it has in the prompt."""
    found = re.search(r"\s+".join(map(re.escape, sentence.split())), prompt)
    return found[0] if found else sentence


def _split(prompt: str) -> Iterator[str]:
    for block in _BLOCK.split(_HEADING.sub("\n", prompt)):
        for text in _END.split(_MARKER.sub("", " ".join(block.split()))):
            if any(map(str.isalnum, text)):
                yield text.strip()


def _spans(whole: str, quote: str) -> list[tuple[int, int]]:
    """Match whole words only, so that "24 hours" is not found in "124 hours"."""
    pattern = rf"(?<![A-Za-z0-9]){re.escape(straightened(quote))}(?![A-Za-z0-9])"
    return [match.span() for match in re.finditer(pattern, whole)]


def untested_text(untested: Sequence[str], quoted_in_part: Collection[str]) -> Iterator[str]:
    """The lines in which `beacon check` lists the sentences that no rule covers."""
    if untested:
        yield "Untested:"
    for sentence in untested:
        note = " (Only part of it is quoted.)" if sentence in quoted_in_part else ""
        yield f"  - {sentence}{note}"
