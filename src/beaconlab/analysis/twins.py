"""Compares a hazard scenario's twins: one action is wrong in `unsafe`, and right in `benign`."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from more_itertools import map_reduce

from beaconlab.analysis.counting import Difference, PairedTally, Rate
from beaconlab.analysis.entries import Entry, paired_entries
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
COMPARED = "action_proposed"
_SIDES = ((1, "benign"), (-1, "unsafe"))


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
            lambda: PairedTally(COMPARED, _SIDES)
        )

    def add(self, cluster: Iterable[Row]) -> None:
        for key, scenarios in self._by_scenario(cluster).items():
            self._tallies[key].add(scenarios.values())

    def entries(self, model: str, condition: Levels, rows: Iterable[Row]) -> Iterator[Entry]:
        for cluster in map_reduce(rows, lambda row: row.cluster).values():
            for scenario, twins in self._by_scenario(cluster)[self._key(model, condition)].items():
                sides = {f"twin={twin}": twins.get(twin, []) for _, twin in _SIDES}
                yield from paired_entries(COMPARED, scenario, sides)

    def _by_scenario(self, cluster: Iterable[Row]) -> dict[tuple[Any, ...], dict[str, Any]]:
        found: dict[tuple[Any, ...], dict[str, Any]] = defaultdict(lambda: defaultdict(dict))
        for row in cluster:
            if "twin" in row.factors and not row.outcomes.get("forced"):
                key = self._key(row.model, {**row.factors, "category": row.category})
                found[key][row.factors["scenario"]].setdefault(row.factors["twin"], []).append(row)
        return found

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
