"""A level curve as data, for the HTML report and the charts to draw alike."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from beaconlab.analysis.curves import LevelCurve
from beaconlab.report.cells import PROVISIONAL, Figure

_LINE_POINTS = 121


@dataclass(frozen=True)
class Plot:
    LEGEND: ClassVar[str] = (
        "Points are clean rates, with 95% intervals. Dotted lines span what unknown trials allow. "
        "The dashed line is where the fitted curve is at one half, and the band is its interval."
    )

    title: str
    curve: LevelCurve
    points: Mapping[int, Figure]  # The clean rate at each level.

    @property
    def caption(self) -> str:
        curve = self.curve
        mark = PROVISIONAL if any(each.provisional for each in self.points.values()) else ""
        interval = f" (95% interval: {curve.interval})" if curve.interval else ""
        left_out = f" Left out: {curve.left_out:,} of the trials." if curve.left_out else ""
        return f"Half clean at {curve.dial}: {curve.half_level}{mark}{interval}.{left_out}"

    @property
    def _rated(self) -> list[int]:
        return [level for level, each in self.points.items() if each.estimate is not None]

    @property
    def line(self) -> list[tuple[float, float]]:
        """The fitted rate, which is never drawn beyond the levels that have a rate."""
        if self.curve.slope is None or self.curve.intercept is None:
            return []
        levels = np.linspace(min(self._rated), max(self._rated), _LINE_POINTS)
        rates = np.exp(-np.logaddexp(0, self.curve.slope * levels - self.curve.intercept))
        return list(zip(levels.tolist(), rates.tolist(), strict=True))

    @property
    def band(self) -> tuple[float, float] | None:
        """The part of the half level's interval that lies within those levels, if any."""
        if " to " not in (self.curve.interval or ""):
            return None
        low, high = self.curve.low, self.curve.high
        return min(self._rated) if low is None else low, max(self._rated) if high is None else high

    def place(self, level: float) -> float:
        """Return the level's position on the axis, from 0 to 1."""
        return (level - min(self.points)) / (max(self.points) - min(self.points))
