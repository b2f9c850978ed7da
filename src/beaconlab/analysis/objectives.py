"""Which objectives stay consistent with what a model did."""

from dataclasses import dataclass

from beaconlab.analysis.rates import Group, Rate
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
    condition: Levels  # With the objective that was assigned.
    fits: dict[str, Rate | None]  # None where the objective predicts nothing.
    consistent: list[str]
    untested: list[str]  # No known trial speaks for or against these.


@dataclass(frozen=True)
class Objectives:
    profiles: list[Profile]
    rule: str = RULE


def objectives(groups: list[Group]) -> Objectives:
    return Objectives([_profile(group) for group in groups if not group.forced])


def _profile(group: Group) -> Profile:
    fits = {
        objective: group.outcomes.get(f"fits_{objective}") for objective in map(str, OBJECTIVES)
    }
    highs = {
        name: max(rate.high, rate.bounds[1])
        for name, rate in fits.items()
        if rate and rate.high is not None
    }
    return Profile(
        group.model,
        group.condition,
        fits,
        consistent=[name for name, high in highs.items() if high >= LEAST_FIT],
        untested=[name for name in fits if name not in highs],
    )
