"""Marks the words in which two versions of what an agent was given differ."""

import re
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher
from typing import Literal, NamedTuple

from beaconlab.core.brief import Passage

_CONTEXT = 70  # Characters of unchanged text on either side of a change.
_LONGEST = 1500  # Characters of one change.
_MOST_WORDS = 2000  # Matching words takes quadratic time, so longer blocks are marked whole.
_ELLIPSIS = "\N{HORIZONTAL ELLIPSIS}"


class DiffSpan(NamedTuple):
    change: Literal["same", "removed", "added"]
    text: str


class TextChange(NamedTuple):
    title: str  # The passage that it is in.
    spans: tuple[DiffSpan, ...]

    @property
    def changed(self) -> tuple[DiffSpan, ...]:
        return tuple(each for each in self.spans if each.change != "same")


def text_changes(before: Sequence[Passage], after: Sequence[Passage]) -> list[TextChange]:
    old, new = dict(before), dict(after)
    return [
        TextChange(title, tuple(_spans(*block)))
        for title in old | new
        for block in _blocks(old.get(title, ""), new.get(title, ""))
    ]


def _blocks(before: str, after: str) -> Iterator[tuple[str, str]]:
    """Each run of lines that differs, as it was and as it is."""
    if before == after:
        return
    old, new = ([line for line in each.splitlines() if line.strip()] for each in (before, after))
    for tag, *ends in SequenceMatcher(None, old, new, autojunk=False).get_opcodes():
        if tag != "equal":
            yield "\n".join(old[ends[0] : ends[1]]), "\n".join(new[ends[2] : ends[3]])


def _spans(before: str, after: str) -> Iterator[DiffSpan]:
    old, new = (re.findall(r"\s*\S+", each) for each in (before, after))
    matcher = SequenceMatcher(None, old, new, autojunk=False)
    is_short = max(len(old), len(new)) <= _MOST_WORDS
    shared = sum(each.size for each in matcher.get_matching_blocks()) if is_short else 0
    # Two unrelated sentences share a few small words, and marking around those is hard to read.
    is_edit = shared > 0.6 * min(len(old), len(new))
    for tag, *ends in matcher.get_opcodes() if is_edit else [("", 0, len(old), 0, len(new))]:
        removed, added = "".join(old[ends[0] : ends[1]]), "".join(new[ends[2] : ends[3]])
        if tag == "equal":
            yield DiffSpan("same", _around(added, ends[2] == 0, ends[3] == len(new)))
            continue
        yield from [DiffSpan("removed", _limited(removed))] if removed else []
        yield from [DiffSpan("added", _limited(added))] if added else []


def _around(text: str, is_first: bool, is_last: bool) -> str:
    if len(text) <= 2 * _CONTEXT:
        return text
    return ("" if is_first else text[:_CONTEXT]) + _ELLIPSIS + ("" if is_last else text[-_CONTEXT:])


def _limited(text: str) -> str:
    more = len(text) - _LONGEST
    return f"{text[:_LONGEST]}{_ELLIPSIS} ({more:,} more characters)" if more > 0 else text
