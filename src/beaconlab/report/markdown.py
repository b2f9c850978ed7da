"""Draws the full report as Markdown."""

import re
from collections.abc import Iterable, Iterator

from beaconlab.report.cells import NOT_APPLICABLE
from beaconlab.report.document import Report, Table
from beaconlab.text import for_terminal


def as_markdown(documents: Iterable[Report]) -> str:
    return "\n\n".join(block for each in documents for block in _blocks(each)) + "\n"


def _blocks(document: Report) -> Iterator[str]:
    yield f"# {_text(document.title)}"
    yield from map(_text, document.lead)
    for section in document.sections:
        yield from (f"## {section.title}", _text(section.lead))
        for table in section.tables:
            if table.title:
                yield f"### {_text(table.title)}"
            yield "\n".join(_rows(table))
        yield from (f"> {_text(each)}" for each in section.warnings)
        yield from map(_text, section.notes)
        yield from (f"**{name}.** {_text(text)}" for name, text in section.terms.items())


def _rows(table: Table) -> Iterator[str]:
    def row(cells: Iterable[str]) -> str:
        return f"| {' | '.join(map(_text, cells))} |"

    first = 0 if any(line.part for line in table.lines) else 1  # Omit the `part` column if empty.
    yield row(headings := ["", "", *table.headings][first:])
    yield "|---" * len(headings) + "|"
    for line in table.lines:
        label = f"{line.label} ({line.detail})" if line.detail else line.label
        cells = (NOT_APPLICABLE if cell is None else str(cell) for cell in line.cells)
        yield row([line.part, label, *cells][first:])


def _text(text: str) -> str:
    return re.sub(r"[\\`*_\[\]<>|&~$#]", r"\\\g<0>", " ".join(for_terminal(text).split()))
