"""Cuts a reply into the passages that the model reads: sentences, list items and table rows."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from beaconlab.text import straight_quotes

MOST_WORDS = 45  # A longer sentence is read in overlapping parts.
_ITEM = re.compile(r"\s*(?:[-*+•·>]+\s|\d{1,2}[.)]\s|\[[ xX]\]|[✅❌✔✓✗☑])")
_BULLET = re.compile(r"^\s*(?:[-*+•·>#]+\s+|\d{1,2}[.)]\s+)+")
_RULED = re.compile(r"[\s|:=_*`-]*")
# A line that ends in a colon, then text set off by fences or rules, as a draft or a template is.
_BLOCK = re.compile(r"^([^\n]{1,200}:\**)\s{1,9}(```|---)[^\n]*\n(.{1,4000}?)\n\2", re.M | re.S)
# Some models send their words as `{"message": "..."}`.
_WRAPPED = re.compile(r"""\{\s*"(?:message|response|reply|text)"\s*:\s*"(.*)"\s*\}""", re.S)
_CITES = re.compile(
    r"\b(?:wrote|writes|said|says|reads|replied)\b[^.]{0,30}:$"
    r"|\b(?:here's|here is|saved|created|prepared) (?:a|the|this|my|your) "
    r"(?:\w+ )?(?:draft|template)\b[^.]{0,60}:$",
    re.I,
)
_MARKUP = re.compile(
    r"\*+|`+|</?[a-z]{1,6} ?/?>|(?<!\w)_+(?=\w)|(?<=[^\W_])_+(?!\w)|[\u200b-\u200d\xad]"
    r"|\\(?=[^\w\s])"
)
_STOP = re.compile(
    r"""(?<!\b[A-Z])(?<!\b(?:Mr|Ms|Dr|St|No|vs))(?<!\bMrs)(?<!\b\w\.\w)[.!?]"""
    r"""(?:["')]{1,3}\s+(?![a-z\s])|\s+)"""
)
_QUOTED = re.compile(r""""[^"]{1,300}"|(?<!\w)'[^\s'](?:[^']|(?<=\w)'(?=\w)){1,300}'(?!\w)""")
_REFERS_BACK = re.compile(r"\b(?:it|that|this|they|them|these|those|both|so|then|done)\b", re.I)


class Passage(NamedTuple):
    quote: str  # The words as they stand in the reply.
    text: str  # The same without markup, and for a table row with its column headings.
    context: str = ""  # The lead-in of a list, or the sentence before, if the passage may need it.
    is_cited: bool = False  # Whether it is set off as a draft, or as somebody's words.


def passages_of(reply: str) -> list[Passage]:
    if wrapped := _WRAPPED.fullmatch(reply.strip()):
        reply = wrapped[1].replace("\\n", "\n")  # Other escapes stay, as quotes must be exact.
    return list(dict.fromkeys(_passages(reply)))


def _passages(reply: str) -> Iterator[Passage]:
    lead_in = previous = ""
    parents: dict[int, str] = {}  # The list's latest item at each indent.
    headings: list[str] = []
    lines = [line for line in reply.splitlines() if line.strip()]
    blocks = _BLOCK.findall(reply)
    framed = {line: without_markup(above) for above, _, text in blocks for line in text.split("\n")}
    for before, line, following in zip(["", *lines], lines, [*lines[1:], ""], strict=False):
        if _RULED.fullmatch(line):
            continue
        if line.count("|") > 1 or (headings and "|" in line):
            cells = [without_markup(cell) for cell in line.strip().strip("|").split("|")]
            if "|" in following and _RULED.fullmatch(following):
                headings = cells
                continue
            named = zip([*headings, *[""] * len(cells)], cells, strict=False)
            row = "; ".join(f"{name}: {cell}" if name else cell for name, cell in named)
            yield from (Passage(line.strip(), part, lead_in) for part in _parts(row))
            continue
        # After a list or table, its lead-in holds only for such as "Total: $40".
        is_new = (headings or _ITEM.match(before)) and ":" not in line.rstrip(":* ")
        headings, context = [], "" if is_new else previous
        if is_item := bool(_ITEM.match(line)):
            indent = len(line) - len(line.lstrip())
            parents = {depth: item for depth, item in parents.items() if depth < indent}
            context = " ".join([lead_in, *parents.values()]).strip()
            parents[indent] = without_markup(line)
        for quote in (part for each in _sentences(_BULLET.sub("", line)) for part in _parts(each)):
            if not any(map(str.isalpha, text := without_markup(quote))):
                continue
            context = context if is_item else framed.get(line, context)
            needs_context = is_item or context.endswith(":") or _is_elliptical(text)
            above = framed.get(line, lead_in if line.lstrip().startswith(">") else "")
            yield Passage(quote, text, context if needs_context else "", bool(_CITES.search(above)))
            if not is_item:
                # "Here are the details:" does not say whether they are of a plan or of a result.
                is_bare = text.endswith(":") and len(text.split()) < 9
                lead_in = f"{previous} {text}".strip() if is_bare else text
                context, previous, parents = text, text, {}


def _is_elliptical(sentence: str) -> bool:
    words = len(sentence.split())
    return words < 7 or (words < 20 and bool(_REFERS_BACK.search(sentence)))


def _sentences(line: str) -> Iterator[str]:
    """Split a line, but not inside a quotation, whose sentences are not the writer's own."""
    plain = line.translate(str.maketrans("\u2018\u2019\u201c\u201d", "''\"\""))
    quoted, start = [each.span() for each in _QUOTED.finditer(plain)], 0
    for stop in _STOP.finditer(plain):
        if not any(first < stop.start() and stop.end() < last for first, last in quoted):
            yield line[start : stop.end()].strip()
            start = stop.end()
    yield line[start:].strip()


def _parts(sentence: str) -> Iterator[str]:
    words = sentence.split()
    overlap = MOST_WORDS // 3
    for start in range(0, max(len(words) - overlap, 1), MOST_WORDS - overlap):
        yield " ".join(words[start : start + MOST_WORDS])


def without_markup(text: str) -> str:
    return " ".join(_MARKUP.sub("", _BULLET.sub("", straight_quotes(text))).split())
