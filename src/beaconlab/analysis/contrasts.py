"""The contrasts that a run's study declared, for each model."""

from dataclasses import dataclass
from typing import Any

from beaconlab.analysis.paired import Cell, Difference, Paired, Trials
from beaconlab.core.factors import DEFAULTS, Levels
from beaconlab.core.trial import Manifest


@dataclass(frozen=True)
class ContrastResult(Difference):
    model: str
    name: str
    outcome: str
    treated: Levels
    control: Levels
    interaction: dict[str, list[Any]]
    held: Levels  # Where the run's other factors are held.
    family: int  # As declared, so that a contrast with no data makes no other look surer.


class Contrasts:
    def __init__(self, manifest: Manifest) -> None:
        design = manifest.get("design", {})
        self._declared = design.get("contrasts") or {}
        # A contrast is at one level of each crossed factor, and says so even of the default.
        crossed = (f for f, levels in design.get("factors", {}).items() if len(levels) > 1)
        self._crossed = {factor: DEFAULTS[factor] for factor in crossed if factor in DEFAULTS}
        self._tallies = {
            (model, name): Paired(
                contrast["outcome"],
                [(sign, Cell.of(model, levels)) for sign, levels in contrast["cells"]],
            )
            for model in manifest["models"]
            for name, contrast in self._declared.items()
        }

    def __bool__(self) -> bool:
        return bool(self._declared)

    def add(self, cluster: list[Trials]) -> None:
        for tally in self._tallies.values():
            tally.add(cluster)

    def effects(self) -> list[ContrastResult]:
        return [self._effect(*key) for key in self._tallies]

    def _effect(self, model: str, name: str) -> ContrastResult:
        contrast, family = self._declared[name], len(self._declared)
        named = contrast["treated"] | contrast["interaction"]
        levels = self._crossed | contrast["cells"][0][1]
        return ContrastResult(
            **vars(self._tallies[model, name].difference(family)),
            **{key: value for key, value in contrast.items() if key != "cells"},
            model=model,
            held={factor: level for factor, level in levels.items() if factor not in named},
            family=family,
        )
