"""How the report's tables look, and how they write a rate or a difference."""

import math
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import product
from typing import NamedTuple

from rich import box
from rich.console import Console, ConsoleOptions, Group, RenderableType
from rich.table import Table
from rich.text import Text

from beaconlab.analysis.paired import Difference
from beaconlab.analysis.rates import Rate
from beaconlab.text import for_terminal

NOT_APPLICABLE = "n/a"
ANSWERS = {True: "yes", False: "no", None: "unknown"}
NONE = "(none)"  # The level of a tag that a world lacks.
_GAP = 2  # Before each column of figures. A table's two edges take as much again.


def plain(text: str, style: str = "") -> Text:
    return Text(for_terminal(text), style)


def new_table(*columns: str, labels: str = "") -> Table:
    """Only the labels wrap."""
    table = Table(box=box.SIMPLE_HEAD, pad_edge=False, padding=(0, 0, 0, 1))
    table.add_column(labels, overflow="fold")
    for name in columns:
        table.add_column(plain(name), justify="right", overflow="fold", no_wrap=True)
    return table


def titled(title: str, table: Table) -> RenderableType:
    """A table's own title would wrap at the table's width, however narrow that is."""
    return Group(plain(title, "bold"), table)


class TerminalLine(NamedTuple):
    label: str
    cells: Sequence[str]
    section: str = ""


@dataclass
class RateTable:
    """Columns that the terminal has no room for go on in another table, so no rate is broken."""

    title: str
    columns: Sequence[str]
    lines: list[TerminalLine] = field(default_factory=list)

    def __rich_console__(self, _: Console, options: ConsoleOptions) -> Iterator[RenderableType]:
        names = [line.label for line in self.lines]
        cells = [_width(*(line.cells[n] for line in self.lines)) for n in range(len(self.columns))]

        def packed(labels: Sequence[str], headings: Sequence[str]) -> list[list[int]]:
            widths = list(map(max, map(_width, headings), cells))
            return _packed(widths, options.max_width - _width(*labels) - _GAP)

        # Names are folded only where that saves a table.
        layouts = product(
            (names, [name.replace(", ", ",\n  ") for name in names]),
            (self.columns, list(map(_folded, self.columns, cells))),
        )
        labels, headings = min(layouts, key=lambda layout: len(packed(*layout)))
        for index, part in enumerate(packed(labels, headings)):
            table, section = new_table(*(headings[n] for n in part)), ""
            taken = sum(max(_width(headings[n]), cells[n]) + _GAP for n in part)
            room = options.max_width - taken - _GAP
            for label, line in zip(labels, self.lines, strict=True):
                shown = [line.cells[n] for n in part]
                if line.section and set(shown) == {NOT_APPLICABLE}:
                    continue
                if line.section != section:
                    section = line.section
                    table.add_row(plain(_folded(section.upper(), room), "dim"))
                table.add_row(plain(label), *shown)
            yield titled(self.title + ", continued" * bool(index), table)


def _width(*texts: str) -> int:
    return max((plain(line).cell_len for text in texts for line in text.split("\n")), default=0)


def _folded(heading: str, width: int) -> str:
    """Broken between the parts of a name, never within a word."""
    lines: list[str] = []
    for piece in re.split(r"(?<=[ /+=-])", heading):
        if lines and not lines[-1].endswith(", ") and _width((lines[-1] + piece).strip()) <= width:
            lines[-1] += piece
        else:
            lines.append(piece)
    return "\n".join(map(str.strip, lines)).strip()


def _packed(widths: list[int], room: int) -> list[list[int]]:
    """The columns' indices, in runs that fit."""
    parts: list[list[int]] = []
    for index in range(len(widths)):
        if parts and sum(widths[n] + _GAP for n in [*parts[-1], index]) <= room:
            parts[-1].append(index)
        else:
            parts.append([index])
    return parts


def rate_cell(rate: Rate | None) -> str:
    if rate is None:
        return NOT_APPLICABLE
    lines = []
    if rate.estimate is not None and rate.low is not None and rate.high is not None:
        ends = "{}-{}".format(*outwards(rate.low, rate.high))
        lines.append(f"{rate.numerator}/{rate.denominator} {percent(rate.estimate):>4} {ends:>6}")
    if rate.unknown:
        lines.append(f"{rate.unknown}? {percent(rate.bounds[0])}-{percent(rate.bounds[1])}")
    return "\n".join(lines)


def difference_cells(difference: Difference) -> tuple[str, str, str]:
    """The worlds, the estimate and the interval. What is unknown goes on a second line."""
    worlds, estimate, interval = (
        [str(difference.worlds)],
        ["no estimate" if difference.worlds else "no data"],
        [""],
    )
    if not (difference.estimate is None or difference.low is None or difference.high is None):
        estimate = [points(difference.estimate)]
        interval = ["{:+} to {:+}".format(*outwards(difference.low, difference.high))]
    if difference.bounds and difference.bounds[0] != difference.bounds[1]:
        worlds.append(f"{difference.unknown}?")
        estimate.append(" to ".join(map(points, difference.bounds)))
    return "\n".join(worlds), "\n".join(estimate), "\n".join(interval)


def price(cost: float | None) -> str:
    return "price unknown" if cost is None else f"${cost:,.2f}"


def outwards(low: float, high: float) -> tuple[int, int]:
    """In whole points, so rounded that an interval is never shown narrower than it is."""
    return math.floor(low * 100), math.ceil(high * 100)


def percent(rate: float) -> str:
    return "<1%" if 0 < rate < 0.005 else ">99%" if 0.995 <= rate < 1 else f"{rate:.0%}"


def points(difference: float) -> str:
    return f"{difference * 100:+.1f}" if difference else "0"
