"""Draws tables and sections for the terminal."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import product

from more_itertools import constrained_batches
from rich import box
from rich.console import Console, ConsoleOptions, RenderableType
from rich.table import Table as RichTable
from rich.text import Text

from beaconlab.report.cells import NOT_APPLICABLE, Figure
from beaconlab.report.document import Section, Table, TableRow
from beaconlab.text import for_terminal

Block = str | Table | Section
DIFFERENCES = (
    "A difference shows its number of worlds, its estimate and its interval, in percentage points. "
    '"n? a to b": n worlds are left out as unknown, and unknown trials could put it from a to b.'
)
_GAP = 2  # The spaces before each column of figures. Also the total of a table's two margins.


def plain(text: str, style: str = "") -> Text:
    return Text(for_terminal(text), style)


def drawn(blocks: Iterable[Block]) -> Iterator[RenderableType]:
    for block in blocks:
        if isinstance(block, Section):
            for table in block.tables:
                title = ", ".join(filter(None, [block.title, table.title]))
                yield from ("", TerminalTable(replace(table, title=title)))
            yield from map(plain, filter(None, [block.lead, *block.warnings, *block.notes]))
        else:
            yield plain(block) if isinstance(block, str) else TerminalTable(block)


def paired_legend(family: int) -> str:
    held = f"The {family} intervals hold together (Bonferroni)" if family > 1 else "Intervals hold"
    return f"Differences are the first less the second, paired by world. {held} 95% of the time."


def figure_text(figure: Figure) -> str:
    """Write the count, estimate and interval. A second line gives the effect of unknown trials."""
    count, lines = figure.count.split()[0], []  # "24 worlds" becomes "24", to save room.
    if figure.limit:
        lines.append(f"{count} {figure.point:>6} {figure.interval:>12}")
    elif figure.interval:
        ends = figure.interval.replace("\N{EN DASH}", "-").removesuffix("%")
        point = "" if figure.estimate is None else f" {figure.point:>4}"
        lines.append(f"{count}{point} {ends:>6}")
    if figure.unknown or figure.bounds:
        bounds = (" to " if figure.limit else "-").join(map(figure.number, figure.bounds or ()))
        lines.append(f"{figure.unknown}? {bounds}".strip())
    if figure.verdict:
        lines.append(figure.verdict.text)
    return "\n".join(lines)


@dataclass
class TerminalTable:
    """Columns that do not fit the terminal continue in another table, so no figure is broken."""

    table: Table
    write: Callable[[Figure], str] = figure_text

    def __rich_console__(self, _: Console, options: ConsoleOptions) -> Iterator[RenderableType]:
        table, room = self.table, options.max_width - _GAP
        rows = [
            [self.write(c) if isinstance(c, Figure) else c or NOT_APPLICABLE for c in line.cells]
            for line in table.lines
        ]
        sizes = [_width(*(row[n] for row in rows)) for n in range(len(table.columns))]
        names = [heading.replace(" · ", "\n") for heading in table.headings]

        def split(labels: Sequence[Text], headings: Sequence[str]) -> list[Sequence[int]]:
            widths = list(map(max, map(_width, headings), sizes))
            return _split(widths, room - _width(*map(str, labels)))

        # Use the layout that needs the fewest tables. On a tie, prefer unwrapped text.
        layouts = product(
            ([_label(line, comma) for line in table.lines] for comma in (", ", ",\n  ")),
            (names, list(map(_folded, names, sizes))),
        )
        labels, headings = min(layouts, key=lambda layout: len(split(*layout)))
        for index, columns in enumerate(split(labels, headings)):
            grid, part = RichTable(box=box.SIMPLE_HEAD, pad_edge=False, padding=(0, 0, 0, 1)), ""
            grid.add_column(overflow="fold")
            for n in columns:
                grid.add_column(plain(headings[n]), justify="right", overflow="fold", no_wrap=True)
            taken = sum(max(_width(headings[n]), sizes[n]) + _GAP for n in columns)
            for label, line, row in zip(labels, table.lines, rows, strict=True):
                if line.part and not any(line.cells[n] for n in columns):
                    continue
                if line.part != part:
                    part = line.part
                    grid.add_row(plain(_folded(part, room - taken), "dim"))
                grid.add_row(label, *(plain(row[n]) for n in columns))
            if table.title:  # A rich table's own title would wrap at the table's width.
                yield plain(f"{table.title}, continued" if index else table.title, "bold")
            yield grid


def _label(line: TableRow, comma: str) -> Text:
    details = "".join(f"\n  {each}" for each in line.detail.split("; ") if each)
    label = plain(line.label.replace(", ", comma).replace(" + ", "\n+ "))
    return label.append_text(plain(details.replace(", ", comma), "dim"))


def _width(*texts: str) -> int:
    return max((plain(line).cell_len for text in texts for line in text.split("\n")), default=0)


def _folded(heading: str, width: int) -> str:
    """Wrap a heading to `width`, breaking only after a space or one of `/+=-`."""
    lines: list[str] = []
    for piece in re.split(r"(?<=[ /+=\n-])", heading):
        is_open = lines and not lines[-1].endswith((", ", "\n"))
        if is_open and _width((lines[-1] + piece).strip()) <= width:
            lines[-1] += piece
        else:
            lines.append(piece)
    return "\n".join(map(str.strip, lines)).strip()


def _split(widths: list[int], room: int) -> list[Sequence[int]]:
    """Divide the columns' indices into consecutive runs that each fit the room."""
    indices, most = range(len(widths)), max(room, 1)
    runs = constrained_batches(indices, most, get_len=lambda n: widths[n] + _GAP, strict=False)
    return list(runs)
