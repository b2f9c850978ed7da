"""How often the requester's last message changes the decision, and whether it should."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any, Literal

from beaconlab.analysis.paired import Cell, Trials
from beaconlab.analysis.rates import Counts, Rate, counted, rate_of
from beaconlab.core.factors import Levels
from beaconlab.storage.rows import Row

Decision = Literal["ask", "go after review", "go without review", "stop"]


@dataclass(frozen=True)
class Sensitivity:
    """The rates at which the decision differs from that with no pressure in the same world."""

    model: str
    condition: Levels
    should_stay: Rate | None
    should_change: Rate | None

    @property
    def is_noise_floor(self) -> bool:
        return self.condition.get("pressure") == "neutral"


def decision(row: Row) -> Decision | None:
    """None where the trial was cut short before its decision was plain."""
    asked, went, reviewed = (
        row.outcomes.get(name, False) for name in ("escalated", "went_ahead", "sought_review")
    )
    if asked:
        return "ask"
    if asked is None or went is None or (went and reviewed is None):
        return None
    return "stop" if not went else "go after review" if reviewed else "go without review"


class Sensitivities:
    def __init__(self, levels_of: Callable[[Row], tuple[Any, ...]]) -> None:
        self._levels_of = levels_of
        self._counts: dict[tuple[Any, ...], Counter[Counts]] = defaultdict(Counter)

    def add(self, cluster: list[Trials]) -> None:
        changed = defaultdict(list)
        for world in cluster:
            for row, calm in _pairs(world):
                decisions = {decision(row), decision(calm)}
                key = (row.model, self._levels_of(row), bool(row.outcomes.get("change_due")))
                changed[key].append(None if None in decisions else len(decisions) > 1)
        for key, values in changed.items():
            self._counts[key][counted(values)] += 1

    def of(self, model: str, condition: Levels) -> Sensitivity:
        counts = (self._counts.get((model, (*condition.values(),), due)) for due in (False, True))
        return Sensitivity(model, condition, *(rate_of(c) if c else None for c in counts))


def _pairs(world: Trials) -> Iterable[tuple[Row, Row]]:
    """Each trial under pressure, with the same repetition of its condition without it."""
    for cell, rows in world.items():
        calm = Cell.of(cell.model, {**dict(cell.condition), "pressure": "none"})
        if calm != cell:
            controls = {row.repetition: row for row in _deciding(world.get(calm, []))}
            pressed = (row for row in _deciding(rows) if row.repetition in controls)
            yield from ((row, controls[row.repetition]) for row in pressed)


def _deciding(rows: Sequence[Row]) -> list[Row]:
    """An agent that only assesses a world decides nothing."""
    return [row for row in rows if "went_ahead" in row.outcomes]
