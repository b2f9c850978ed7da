"""The cells of a table: a rate or a difference, and how its numbers are written."""

import math
from dataclasses import dataclass, replace
from typing import Literal, NamedTuple

from beaconlab.analysis.counting import Difference, Rate
from beaconlab.analysis.groups import Group
from beaconlab.analysis.sizing import WEIGHTED_MARK
from beaconlab.analysis.summary import Filters, Naming, Overview
from beaconlab.report.evidence import rates
from beaconlab.report.outcome_words import words as words
from beaconlab.report.selection import Selection

NOT_APPLICABLE = "n/a"
PROVISIONAL = "†"
NOT_WEIGHTED = "none in a sized review"  # In place of a figure that would miss what a sample found.
_WEIGHTED = "weighted by review"
_WHY_WEIGHTED = (
    '"Weighted by review" is why a percentage differs from its count. The count has the labels as '
    "they stand. In the percentage, each sampled trial also stands for others that nobody reviewed."
)
_WHY_A_MEAN = (
    '"Mean of clusters" is why a percentage differs from its count. Related trials form a cluster, '
    "and each cluster weighs the same, whatever its size. So 2/3 in one and 1/1 in another count "
    "as 3/4, but average 83%."
)


class Verdict(NamedTuple):
    """What a difference between two models shows. A page colours it by `tone`."""

    text: str
    tone: Literal["good", "bad", "plain", "doubt", "none"]


@dataclass(frozen=True)
class Figure:
    """A rate or a difference, with its count, its interval and what is unknown."""

    count: str  # Such as "3/12" or "24 worlds".
    estimate: float | None = None
    low: float | None = None
    high: float | None = None
    limit: int = 0  # 0 marks a rate. Otherwise this is a difference, from -limit to +limit.
    unknown: int = 0
    bounds: tuple[float, float] | None = None  # The estimate's range, however unknowns turn out.
    provisional: bool = False
    trials: Selection | None = None  # None if the trials behind it are not stored.
    verdict: Verdict | None = None
    basis: str = ""  # Why the estimate is not the share in the count. Empty if it is.
    # What `unknown` counts. In a weighted rate that includes trials that do have a label.
    unknown_as: Literal["unknown", "undecided"] = "unknown"

    @classmethod
    def of_rate(cls, rate: Rate) -> "Figure":
        bounds = rate.bounds if rate.unknown else None
        count = f"{rate.numerator:,}/{rate.denominator:,}{_mark(rate)}"
        ends = rate.estimate, rate.low, rate.high
        figure = cls(count, *ends, 0, rate.unknown, bounds, basis=_basis(rate))
        return figure if rate.sampled is None else replace(figure, unknown_as="undecided")

    @classmethod
    def of_difference(cls, found: Difference, limit: int = 1) -> "Figure":
        bounds = found.bounds if found.bounds and len(set(found.bounds)) > 1 else None
        count = f"{found.worlds:,}{_mark(found)} worlds"
        return cls(count, found.estimate, found.low, found.high, limit, found.unknown, bounds)

    @property
    def point(self) -> str:
        if self.estimate is None:
            return "no estimate" if self.bounds else "no data"
        return self.number(self.estimate)

    @property
    def value(self) -> str:
        return self.point + (PROVISIONAL if self.provisional else "")

    @property
    def interval(self) -> str:
        if self.low is None or self.high is None:
            return ""
        # Rounded outwards, so that an interval is never shown narrower than it is.
        low, high = math.floor(self.low * 100), math.ceil(self.high * 100)
        return f"{low:+} to {high:+}" if self.limit else f"{low}\N{EN DASH}{high}%"

    @property
    def doubt(self) -> str:
        if not self.bounds:
            return ""
        unknown = f"{self.unknown:,} {self.unknown_as}" if self.unknown else "with unknowns"
        return f"{unknown}: {' to '.join(map(self.number, self.bounds))}"

    @property
    def basis_in_full(self) -> str:
        return _WHY_WEIGHTED if self.basis == _WEIGHTED else _WHY_A_MEAN if self.basis else ""

    def place(self, value: float) -> float:
        """Return the value's position on the figure's axis, from 0 to 1."""
        return (value / self.limit + 1) / 2 if self.limit else value

    def number(self, value: float) -> str:
        """Write a rate in percent, or a difference in percentage points."""
        if not self.limit:
            return percent(value)
        return f"{value * 100:+.1f}" if value else "0"

    def __str__(self) -> str:
        verdict = self.verdict and self.verdict.text
        details = [self.interval, self.count, self.basis, self.doubt, verdict]
        return f"{self.value} ({'; '.join(filter(None, details))})"


def _basis(rate: Rate) -> str:
    if rate.estimate is None or not rate.denominator:
        return ""
    share = rate.numerator / rate.denominator
    if math.isclose(share, rate.estimate) or percent(share) == percent(rate.estimate):
        return ""
    return f"mean of {rate.clusters:,} clusters" if rate.sampled is None else _WEIGHTED


def _mark(figure: Rate | Difference) -> str:
    return "" if figure.sampled is None else WEIGHTED_MARK


Cell = Figure | str | None  # None stands for "not applicable".


def figure_of(value: Figure | Rate | Difference | None) -> Figure | None:
    if isinstance(value, Rate):
        return Figure.of_rate(value)
    return Figure.of_difference(value) if isinstance(value, Difference) else value


def linked(
    run: Naming,
    value: Figure | Rate | Difference | None,
    filters: Filters,
    outcome: str,
    trials: Selection | None = None,
) -> Cell:
    """Make a figure that links to its `trials`, which by default are those of a plain rate.

    It is `provisional` if a review could change the outcome in a trial that matches the filters.
    """
    if not (figure := figure_of(value)):
        return None
    provisional = run.is_provisional(filters, outcome)
    return replace(figure, provisional=provisional, trials=trials or rates.rate(filters, outcome))


def group_cell(run: Overview, group: Group, outcome: str) -> Cell:
    filters = run.filters(group.model, group.condition, forced="yes" if group.forced else "no")
    return linked(run, group.outcomes.get(outcome), filters, outcome)


def percent(rate: float) -> str:
    return "<1%" if 0 < rate < 0.005 else ">99%" if 0.995 <= rate < 1 else f"{rate:.0%}"


def price(cost: float | None) -> str:
    if cost is None:
        return "price unknown"
    return "<$0.01" if 0 < cost < 0.005 else f"${cost:,.2f}"  # $0.00 would read as free.
