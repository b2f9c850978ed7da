"""Finds the level at which half of a model's runs are clean, which means valid responses."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from math import ceil, floor, isinf
from typing import Any, TypeVar

from more_itertools import map_reduce

from beaconlab.analysis.counting import Rate
from beaconlab.analysis.groups import Group, GroupPlace
from beaconlab.core.factors import DIALS, Levels
from beaconlab.stats.half_level import HalfLevel, half_level
from beaconlab.storage.rows import Row

CLEAN = "valid_response"
_Answers = list[bool | None]
G = TypeVar("G", Group, GroupPlace)


@dataclass(frozen=True)
class CurvePoint:
    level: int
    clean: Rate


@dataclass(frozen=True)
class LevelCurve:
    model: str
    condition: Levels  # Without the dial.
    dial: str
    points: list[CurvePoint]
    left_out: int  # Unknown trials, and all the trials of a level whose rate has no estimate.
    half_level: str = "no estimate"  # Such as "3.4", "below 1" or "above 6".
    interval: str | None = None  # Such as "2.1 to above 6".
    # The same as numbers. Each is None unless it lies within the levels that have a rate.
    estimate: float | None = None
    low: float | None = None
    high: float | None = None
    bounds: tuple[str, str] | None = None  # The half level if no unknown trial were clean, or all.
    # The fitted rate at level x is 1 / (1 + exp(slope * x - intercept)).
    intercept: float | None = None
    slope: float | None = None


def series_in(groups: Sequence[G]) -> Iterator[tuple[str, tuple[Any, ...], dict[int, G]]]:
    """For each curve: its dial, its model with the other factors' levels, and its groups."""
    groups = [group for group in groups if not group.forced]
    varied = [d for d in DIALS if len({group.condition.get(d) for group in groups}) > 1]
    if "level" not in varied and len(varied) != 1:
        return
    dial: str = "level" if "level" in varied else varied[0]

    def others(group: G) -> tuple[Any, ...]:
        return group.model, *(each for each in group.condition.items() if each[0] != dial)

    numbered = (group for group in groups if str(group.condition[dial]).isdecimal())
    for shared, own in map_reduce(numbered, others).items():
        if len(own) > 1:
            by_level = {int(group.condition[dial]): group for group in own}
            yield dial, shared, dict(sorted(by_level.items()))


class CurveTally:
    """Keeps each cluster's answers, since which dial varies is known only once all are counted."""

    def __init__(self, factors: Sequence[str]) -> None:
        self._dials = [name for name in DIALS if name in factors]
        self._answers: dict[tuple[Any, ...], dict[str, _Answers]] = defaultdict(dict)

    def add(self, key: tuple[Any, ...], cluster: Sequence[Row]) -> None:
        """Add the trials of one cluster in the group `key`: its model, `forced` and its levels."""
        if self._dials:
            self._answers[key][cluster[0].cluster] = [row.outcomes[CLEAN] for row in cluster]

    def curves(self, groups: Sequence[Group]) -> Iterator[LevelCurve]:
        for dial, (model, *condition), by_level in series_in(groups):
            yield self._curve(model, dict(condition), dial, by_level)

    def _curve(
        self, model: str, condition: Levels, dial: str, groups: Mapping[int, Group]
    ) -> LevelCurve:
        points = [CurvePoint(level, group.outcomes[CLEAN]) for level, group in groups.items()]
        if any(each.clean.sampled is not None for each in points):
            return LevelCurve(model, condition, dial, points, 0)  # The fit cannot be weighted.
        rated = {e.level: groups[e.level] for e in points if e.clean.estimate is not None}
        used = sum(group.outcomes[CLEAN].denominator for group in rated.values())
        left_out = sum(group.trials for group in groups.values()) - (used if len(rated) > 1 else 0)
        found: dict[str, Any] = {}
        if left_out:
            fits = self._fit(groups, unknown_as=False), self._fit(groups, unknown_as=True)
            found["bounds"] = tuple(_text(each.estimate, list(groups)) for each in fits)
        if len(rated) > 1:
            found |= _fields(self._fit(rated, unknown_as=None), list(rated))
        return LevelCurve(model, condition, dial, points, left_out, **found)

    def _fit(self, groups: Mapping[int, Group], unknown_as: bool | None) -> HalfLevel:
        """Fit the curve. Unknown trials count as `unknown_as`, or are left out if that is None."""
        clusters: dict[str, dict[float, float]] = defaultdict(dict)
        for level, group in groups.items():
            key = group.model, group.forced, *group.condition.values()
            for cluster, answers in self._answers[key].items():
                filled = (unknown_as if each is None else each for each in answers)
                if known := [each for each in filled if each is not None]:
                    clusters[cluster][level] = sum(known) / len(known)
        return half_level(clusters.values())


def _fields(fit: HalfLevel, levels: Sequence[int]) -> dict[str, Any]:
    # Rounded outwards, so that an interval is never shown narrower than it is.
    ends = dict.fromkeys([_text(fit.low, levels, floor), _text(fit.high, levels, ceil)])
    numbers = {"estimate": fit.estimate, "low": fit.low, "high": fit.high}
    return {
        "half_level": _text(fit.estimate, levels),
        "interval": " to ".join(ends),
        **{name: None if n is None or isinf(n) else n for name, n in numbers.items()},
        "intercept": fit.intercept,
        "slope": fit.slope,
    }


def _text(
    level: float | None, levels: Sequence[int], rounded: Callable[[float], int] = round
) -> str:
    if level is None:
        return "no estimate"
    if isinf(level):
        return f"below {levels[0]}" if level < 0 else f"above {levels[-1]}"
    return f"{rounded(round(level * 10, 6)) / 10:.1f}"
