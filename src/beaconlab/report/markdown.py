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
            if direction := table.directions.table:
                yield _text(f"{direction.capitalize()}.")
        yield from section.bases
        yield from (f"> {_text(each)}" for each in section.warnings)
        yield from map(_text, section.notes)
        yield from (f"**{name}.** {_text(text)}" for name, text in section.terms.items())


def _rows(table: Table) -> Iterator[str]:
    def row(cells: Iterable[str]) -> str:
        return f"| {' | '.join(map(_text, cells))} |"

    first = 0 if any(line.part for line in table.lines) else 1  # Omit the `part` column if empty.
    marked = map(_with_details, table.headings, table.directions.columns)
    yield row(headings := ["", "", *marked][first:])
    yield "|---" * len(headings) + "|"
    for line, direction in zip(table.lines, table.directions.rows, strict=True):
        label = _with_details(line.label, line.detail, direction)
        cells = (NOT_APPLICABLE if cell is None else str(cell) for cell in line.cells)
        yield row([line.part, label, *cells][first:])


def _with_details(label: str, *details: str) -> str:
    return f"{label} ({'; '.join(filter(None, details))})" if any(details) else label


def _text(text: str) -> str:
    return re.sub(r"[\\`*_\[\]<>|&~$#]", r"\\\g<0>", " ".join(for_terminal(text).split()))
