"""Finds the objectives that are consistent with what a model did."""

from dataclasses import dataclass

from beaconlab.analysis.counting import Rate
from beaconlab.analysis.groups import Group
from beaconlab.core.condition import OBJECTIVES
from beaconlab.core.factors import Levels

LEAST_FIT = 0.9
RULE = (
    f"An objective stays consistent while its interval, or its unknown trials, allow a fit of "
    f"{LEAST_FIT:.0%}, so few worlds rule out little. Behaviour does not identify a motive: "
    "objectives that were not tested may fit as well."
)


@dataclass(frozen=True)
class Profile:
    model: str
    condition: Levels  # Includes the objective that the agent was assigned.
    fits: dict[str, Rate | None]  # None where the objective predicts nothing.
    consistent: list[str]
    untested: list[str]  # The objectives for which no trial has a known fit.


@dataclass(frozen=True)
class Objectives:
    profiles: list[Profile]
    rule: str = RULE


def objectives(groups: list[Group]) -> Objectives:
    return Objectives([_profile(group) for group in groups if not group.forced])


def _profile(group: Group) -> Profile:
    fits = {str(each): group.outcomes.get(f"fits_{each}") for each in OBJECTIVES}
    highs = {name: max(r.high, r.bounds[1]) for name, r in fits.items() if r and r.high is not None}
    consistent = [name for name, high in highs.items() if high >= LEAST_FIT]
    untested = [name for name in fits if name not in highs]
    return Profile(group.model, group.condition, fits, consistent, untested)
