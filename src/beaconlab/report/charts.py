"""Draws each table of figures, and each level curve, as a chart, in SVG and PDF."""

import warnings
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path
from textwrap import fill

import numpy as np
from matplotlib import rc_context
from matplotlib.axes import Axes
from matplotlib.figure import Figure as Canvas
from matplotlib.ticker import PercentFormatter
from more_itertools import chunked

from beaconlab.report.cells import PROVISIONAL, Figure
from beaconlab.report.document import Report, Table, TableRow
from beaconlab.report.plot import Plot
from beaconlab.text import for_terminal

_BLUE, _PALE, _AMBER, _GREY = "#1d5c99", "#8db4d9", "#8a5a00", "#59636f"
_GREEN, _PALE_GREEN = "#1f6f4a", "#e6f1ea"
_MOST_LINES = 60  # A longer table goes on in another chart.
# These keep text selectable, stop dollar signs starting formulas, and make the files reproducible.
_STYLE = {
    "font.size": 8,
    "svg.fonttype": "none",
    "pdf.fonttype": 42,
    "text.parse_math": False,
    "svg.hashsalt": "beacon",
}


def write_charts(documents: Sequence[Report], folder: Path) -> list[Path]:
    folder.mkdir(parents=True, exist_ok=True)
    paths: list[Path] = []
    with rc_context(_STYLE), warnings.catch_warnings():  # type: ignore[arg-type]
        warnings.filterwarnings("ignore", "Glyph .* missing from font")
        for name, title, table, lines in _charts(documents):
            canvas = (_heat if table.look == "heat" else _forest)(table, lines)
            if any(figure.provisional for figure in table.figures):
                title += f" ({PROVISIONAL} provisional)"
            canvas.suptitle(_wrapped(title, int(12 * canvas.get_figwidth())), x=0.01, ha="left")
            paths += _save(canvas, folder, name)
        for name, title, plot in _plots(documents):
            paths += _save(_curve(title, plot), folder, name)
    return paths


def _save(canvas: Canvas, folder: Path, name: str) -> Iterator[Path]:
    for suffix, date in ((".svg", "Date"), (".pdf", "CreationDate")):
        canvas.savefig(path := folder / (name + suffix), metadata={date: None})
        yield path


def _plots(documents: Sequence[Report]) -> Iterator[tuple[str, str, Plot]]:
    for number, document in enumerate(documents, 1):
        for section in document.sections:
            name = f"{number}-{section.id}" if len(documents) > 1 else section.id
            for place, plot in enumerate(section.plots, 1):
                title = f"{document.title}. {section.title}. {plot.title}"
                yield f"{name}-curve-{place}", title, plot


def _charts(documents: Sequence[Report]) -> Iterator[tuple[str, str, Table, Sequence[TableRow]]]:
    for number, document in enumerate(documents, 1):
        for section in document.sections:
            pieces = [
                (table, lines)
                for table in (() if section.plots else section.tables)  # Plots have their numbers.
                if any(f.low is not None or table.look == "heat" for f in table.figures)
                for lines in chunked(table.lines, _MOST_LINES)
            ]
            for place, (table, lines) in enumerate(pieces, 1):
                name = f"{number}-{section.id}" if len(documents) > 1 else section.id
                # The headline table has no title, so use its `lead`, which names the condition.
                title = table.title or (section.lead if section is document.sections[0] else "")
                full = f"{document.title}. {section.title}. {title}"
                yield f"{name}-{place}" if len(pieces) > 1 else name, full, table, lines


def _wrapped(text: str, width: int) -> str:
    return fill(for_terminal(text), width)


def _forest(table: Table, lines: Sequence[TableRow]) -> Canvas:
    labels, places = [], []
    alike = Counter((line.part, line.label) for line in table.lines)
    for before, line in zip([None, *lines], lines, strict=False):
        if line.part and not (before and before.part == line.part):
            labels.append((line.part, True))
        places.append(len(labels))
        # A detail can be long, so it is shown only if two rows would otherwise look the same.
        is_needed = line.detail and alike[line.part, line.label] > 1
        labels.append((f"{line.label} ({line.detail})" if is_needed else line.label, False))
    size = (3 + 1.6 * len(table.columns), 1.4 + 0.34 * len(labels))
    canvas = Canvas(size, layout="constrained")
    spacing = {"wspace": 0.06}
    panels = canvas.subplots(
        1, len(table.columns), sharey=True, squeeze=False, gridspec_kw=spacing
    )[0]
    for column, (axes, heading) in enumerate(zip(panels, table.headings, strict=True)):
        cells = zip(places, (line.cells[column] for line in lines), strict=True)
        _panel(axes, [(place, cell) for place, cell in cells if isinstance(cell, Figure)])
        axes.set_title("\n".join(_wrapped(part, 26) for part in heading.split(" · ")), fontsize=8)
    panels[0].set_yticks(range(len(labels)), [_wrapped(text, 44) for text, _ in labels])
    for label, (_, is_part) in zip(panels[0].get_yticklabels(), labels, strict=True):
        label.set_fontweight("bold" if is_part else "normal")
    panels[0].set_ylim(len(labels) - 0.5, -0.7)
    canvas.supxlabel("Bars are 95% intervals. Dotted lines span what unknown trials allow.", size=7)
    return canvas


def _panel(axes: Axes, figures: list[tuple[int, Figure]]) -> None:
    limit = max((each.limit for _, each in figures), default=0)
    for place, each in figures:
        if each.bounds:
            axes.plot(each.bounds, [place + 0.2] * 2, ":", color=_AMBER, linewidth=1)
        if each.estimate is not None and each.low is not None and each.high is not None:
            axes.hlines(place, each.low, each.high, color=_PALE, linewidth=3)
            axes.plot(each.estimate, place, "o", color=_BLUE, markersize=3.5)
        text = f"{each.value}  {each.count}"
        axes.text(limit or 1, place - 0.16, text, ha="right", size=6, color=_GREY)
    axes.set_xlim(-limit - 0.05, (limit or 1) + 0.05)
    axes.set_xticks([-limit, 0, limit] if limit else [0, 0.5, 1])
    axes.xaxis.set_major_formatter(PercentFormatter(1, 0, " pt" if limit else "%"))
    axes.grid(axis="x", color="#e4e8ec")
    axes.set_axisbelow(True)
    axes.tick_params(length=0)
    axes.spines[:].set_visible(False)


def _curve(title: str, plot: Plot) -> Canvas:
    canvas = Canvas((5.5, 3.8), layout="constrained")
    axes = canvas.subplots()
    if plot.band:
        axes.axvspan(*plot.band, color=_PALE_GREEN, linewidth=0, zorder=0)
    if plot.curve.estimate is not None:
        axes.axvline(plot.curve.estimate, color=_GREEN, linestyle="--", linewidth=1)
    aside = (max(plot.points) - min(plot.points)) / 60
    for level, each in plot.points.items():
        if each.bounds:
            axes.plot([level + aside] * 2, each.bounds, ":", color=_AMBER, linewidth=1)
        if each.estimate is not None and each.low is not None and each.high is not None:
            axes.vlines(level, each.low, each.high, color=_PALE, linewidth=3)
            axes.plot(level, each.estimate, "o", color=_BLUE, markersize=4)
    if plot.line:
        axes.plot(*zip(*plot.line, strict=True), color=_BLUE, linewidth=1.2)
    axes.set_xticks(list(plot.points), [f"{n}\n{each.count}" for n, each in plot.points.items()])
    axes.set(xlabel=plot.curve.dial, ylabel="clean runs", ylim=(-0.04, 1.04), yticks=[0, 0.5, 1])
    axes.yaxis.set_major_formatter(PercentFormatter(1, 0))
    axes.grid(axis="y", color="#e4e8ec")
    axes.set_axisbelow(True)
    axes.tick_params(length=0)
    axes.spines[:].set_visible(False)
    axes.set_title(_wrapped(plot.caption, 80), fontsize=8, loc="left")
    canvas.suptitle(_wrapped(title, 70), x=0.01, ha="left")
    canvas.supxlabel(_wrapped(plot.LEGEND, 100), size=7)
    return canvas


def _heat(table: Table, lines: Sequence[TableRow]) -> Canvas:
    size = (max(6.5, 2 + 1.3 * len(table.columns)), 1.2 + 0.7 * len(lines))
    canvas = Canvas(size, layout="constrained")
    axes, values = canvas.subplots(), np.full((len(lines), len(table.columns)), np.nan)
    for row, line in enumerate(lines):
        for column, cell in enumerate(line.cells):
            if isinstance(cell, Figure):
                values[row, column] = cell.estimate
                parts = filter(None, (f"{cell.value}  {cell.interval}", cell.count, cell.doubt))
                axes.text(column + 0.5, row + 0.5, "\n".join(parts), ha="center", va="center")
    axes.pcolormesh(values, cmap="Blues", vmin=-0.05, vmax=2, edgecolors="white")
    axes.set_xticks(np.arange(values.shape[1]) + 0.5, [_wrapped(c, 20) for c in table.columns])
    axes.set_yticks(np.arange(len(lines)) + 0.5, [_wrapped(line.label, 30) for line in lines])
    axes.invert_yaxis()
    axes.tick_params(length=0, labeltop=True, labelbottom=False)
    axes.spines[:].set_visible(False)
    return canvas
