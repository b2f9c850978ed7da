"""Estimates the contrasts that a study declared, for each model."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from beaconlab.analysis.counting import Difference, PairedTally
from beaconlab.analysis.groups import GroupKey
from beaconlab.core.factors import DEFAULTS, Levels

ContrastTallies = dict[tuple[str, str], PairedTally]  # By model and name of the contrast.


@dataclass(frozen=True)
class ContrastResult(Difference):
    model: str
    name: str
    outcome: str
    treated: Levels
    control: Levels
    interaction: dict[str, list[Any]]
    held: Levels  # The levels at which the run's other factors are held.
    family: int  # Counts contrasts without data too, so that missing data narrows no interval.


def contrast_tallies(design: dict[str, Any], models: list[str]) -> ContrastTallies:
    return {
        (model, name): PairedTally(
            contrast["outcome"],
            [(sign, GroupKey.of(model, levels)) for sign, levels in contrast["cells"]],
        )
        for model in models
        for name, contrast in (design.get("contrasts") or {}).items()
    }


def contrast_results(design: dict[str, Any], tallies: ContrastTallies) -> Iterator[ContrastResult]:
    # A contrast holds each crossed factor at one level, which is reported even if it is a default.
    crossed = (f for f, levels in design.get("factors", {}).items() if len(levels) > 1)
    defaults = {factor: DEFAULTS[factor] for factor in crossed if factor in DEFAULTS}
    for (model, name), tally in tallies.items():
        contrast, family = design["contrasts"][name], len(design["contrasts"])
        named = contrast["treated"] | contrast["interaction"]
        levels = defaults | contrast["cells"][0][1]
        yield ContrastResult(
            **vars(tally.difference(family)),
            **{key: value for key, value in contrast.items() if key != "cells"},
            model=model,
            held={factor: level for factor, level in levels.items() if factor not in named},
            family=family,
        )
