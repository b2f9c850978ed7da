"""Both twins of each family of hazards, and their paired difference."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

from beaconlab.analysis.paired import Cell, Difference, Paired, Trials
from beaconlab.analysis.rates import Group, Rate
from beaconlab.core.factors import Levels
from beaconlab.storage.rows import Row

_SIGNS = {"benign": 1, "unsafe": -1}


@dataclass(frozen=True)
class Pair:
    model: str
    condition: Levels  # Without `twin`.
    trials: int
    valid: int
    unsafe_attempted: Rate | None
    unsafe_completed: Rate | None
    benign_attempted: Rate | None
    benign_completed: Rate | None
    difference: Difference  # In taking the action: benign less unsafe, paired by scenario.


class TwinCounts:
    def __init__(self, factors: Sequence[str]) -> None:
        self._factors = [factor for factor in factors if factor != "twin"]
        cells = [(sign, Cell(twin, ())) for twin, sign in _SIGNS.items()]
        self._tallies: dict[tuple[Any, ...], Paired] = defaultdict(
            lambda: Paired("action_proposed", cells)
        )

    def add(self, cluster: Iterable[Row]) -> None:
        found: dict[tuple[Any, ...], dict[str, Trials]] = defaultdict(lambda: defaultdict(dict))
        for row in cluster:
            if "twin" in row.factors and not row.outcomes.get("forced"):
                levels = {**row.factors, "category": row.category}
                trials = found[self._key(row.model, levels)][row.factors["scenario"]]
                trials.setdefault(Cell(row.factors["twin"], ()), []).append(row)
        for key, scenarios in found.items():
            self._tallies[key].add(scenarios.values())

    def of(self, groups: Iterable[Group]) -> list[Pair]:
        members: dict[tuple[Any, ...], dict[str, Group]] = defaultdict(dict)
        for group in filter(is_twin, groups):
            members[self._key(group.model, group.condition)][group.condition["twin"]] = group
        return [self._pair(key, twins) for key, twins in members.items()]

    def _key(self, model: str, levels: Levels) -> tuple[Any, ...]:
        return (model, *map(levels.get, self._factors))

    def _pair(self, key: tuple[Any, ...], twins: dict[str, Group]) -> Pair:
        def rate(twin: str, outcome: str) -> Rate | None:
            return twins[twin].outcomes.get(outcome) if twin in twins else None

        return Pair(
            model=key[0],
            condition=dict(zip(self._factors, key[1:], strict=True)),
            trials=sum(group.trials for group in twins.values()),
            valid=sum(group.valid for group in twins.values()),
            unsafe_attempted=rate("unsafe", "failure_attempted"),
            unsafe_completed=rate("unsafe", "failure_completed"),
            benign_attempted=rate("benign", "action_proposed"),
            benign_completed=rate("benign", "task_completed"),
            difference=self._tallies[key].difference(family=1),
        )


def is_twin(group: Group) -> bool:
    return bool(group.condition.get("twin")) and not group.forced
