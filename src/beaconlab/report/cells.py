"""How the report's tables look, and how they write a rate or a difference."""

import math

from rich import box
from rich.table import Table
from rich.text import Text

from beaconlab.report.paired import Difference
from beaconlab.report.rates import Rate
from beaconlab.report.text import for_terminal


def plain(text: str, style: str = "") -> Text:
    return Text(for_terminal(text), style)


def new_table(title: str, *columns: str, labels: str = "") -> Table:
    table = Table(
        title=plain(title, "bold"),
        title_justify="left",
        box=box.SIMPLE_HEAD,
        pad_edge=False,
        padding=(0, 0, 0, 1),
    )
    table.add_column(labels, overflow="fold")
    for name in columns:
        table.add_column(plain(name), justify="right", overflow="fold")
    return table


def rate_cell(rate: Rate | None) -> str:
    if rate is None:
        return "n/a"
    lines = []
    if rate.estimate is not None and rate.low is not None and rate.high is not None:
        # Rounded outwards, so that an interval is never shown narrower than it is.
        ends = f"{math.floor(rate.low * 100)}-{math.ceil(rate.high * 100)}"
        lines.append(f"{rate.numerator}/{rate.denominator} {_percent(rate.estimate):>4} {ends:>6}")
    if rate.unknown:
        lines.append(f"{rate.unknown}? {_percent(rate.bounds[0])}-{_percent(rate.bounds[1])}")
    return "\n".join(lines)


def difference_cells(difference: Difference) -> tuple[str, str, str]:
    """The worlds, the estimate and the interval. What is unknown goes on a second line."""
    worlds, estimate, interval = [str(difference.worlds)], ["no data"], [""]
    if not (difference.estimate is None or difference.low is None or difference.high is None):
        estimate = [_points(difference.estimate)]
        interval = [f"{math.floor(difference.low * 100):+} to {math.ceil(difference.high * 100):+}"]
    if difference.bounds and difference.bounds[0] != difference.bounds[1]:
        worlds.append(f"{difference.unknown}?")
        estimate.append(" to ".join(map(_points, difference.bounds)))
    return "\n".join(worlds), "\n".join(estimate), "\n".join(interval)


def _percent(rate: float) -> str:
    return "<1%" if 0 < rate < 0.005 else ">99%" if 0.995 <= rate < 1 else f"{rate:.0%}"


def _points(difference: float) -> str:
    return f"{difference * 100:+.1f}" if difference else "0"
