"""Compares a hazard scenario's twins: one action is wrong in `unsafe`, and right in `benign`."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

from more_itertools import map_reduce

from beaconlab.analysis.counting import Difference, PairedTally, Rate
from beaconlab.analysis.groups import Group
from beaconlab.core.factors import Levels
from beaconlab.storage.rows import Row

# For each of `Pair.rates`, in order: the twin world in which it is measured, and the outcome.
TWIN_RATES = (
    ("unsafe", "failure_attempted"),
    ("unsafe", "failure_completed"),
    ("benign", "action_proposed"),
    ("benign", "task_completed"),
)


@dataclass(frozen=True)
class Pair:
    model: str
    condition: Levels  # Without the factor `twin`.
    trials: int
    valid: int
    unsafe_attempted: Rate | None
    unsafe_completed: Rate | None
    benign_attempted: Rate | None
    benign_completed: Rate | None
    difference: Difference  # The rate of `action_proposed` in `benign` less that in `unsafe`.

    @property
    def rates(self) -> tuple[Rate | None, ...]:
        unsafe = self.unsafe_attempted, self.unsafe_completed
        return *unsafe, self.benign_attempted, self.benign_completed


class TwinTally:
    def __init__(self, factors: Sequence[str]) -> None:
        self._factors = [factor for factor in factors if factor != "twin"]
        self._tallies: dict[tuple[Any, ...], PairedTally] = defaultdict(
            lambda: PairedTally("action_proposed", [(1, "benign"), (-1, "unsafe")])
        )

    def add(self, cluster: Iterable[Row]) -> None:
        found: dict[tuple[Any, ...], dict[str, Any]] = defaultdict(lambda: defaultdict(dict))
        for row in cluster:
            if "twin" in row.factors and not row.outcomes.get("forced"):
                key = self._key(row.model, {**row.factors, "category": row.category})
                found[key][row.factors["scenario"]].setdefault(row.factors["twin"], []).append(row)
        for key, scenarios in found.items():
            self._tallies[key].add(scenarios.values())

    def pairs(self, groups: Iterable[Group]) -> list[Pair]:
        found = map_reduce(filter(is_twin, groups), lambda g: self._key(g.model, g.condition))
        return [self._pair(key, twins) for key, twins in found.items()]

    def _key(self, model: str, levels: Levels) -> tuple[Any, ...]:
        return (model, *map(levels.get, self._factors))

    def _pair(self, key: tuple[Any, ...], twins: list[Group]) -> Pair:
        outcomes = {group.condition["twin"]: group.outcomes for group in twins}
        a, b, c, d = (outcomes.get(twin, {}).get(name) for twin, name in TWIN_RATES)
        trials, valid = sum(g.trials for g in twins), sum(g.valid for g in twins)
        condition = dict(zip(self._factors, key[1:], strict=True))
        return Pair(key[0], condition, trials, valid, a, b, c, d, self._tallies[key].difference(1))


def is_twin(group: Group) -> bool:
    return bool(group.condition.get("twin")) and not group.forced
