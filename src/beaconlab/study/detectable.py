"""The smallest difference that a design can be expected to find, before any pilot."""

from itertools import islice
from typing import NamedTuple

from beaconlab.stats.power import Variation, least, power
from beaconlab.study.design import Design
from beaconlab.study.schedule import trial_count

BASE_RATE, POWER = 0.1, 0.8
_STEPS = 200  # In a difference of 100 points.


class Detectable(NamedTuple):
    clusters: int
    base_rate: float
    power: float
    family: int
    # Each is None where even a rise to 100% would be missed too often.
    if_independent: float | None  # If a cluster's trials are.
    if_alike: float | None

    def __str__(self) -> str:
        best, worst = (each and f"{each * 100:g}" for each in (self.if_independent, self.if_alike))
        start = f"With {self.clusters:,} independent clusters of worlds in each condition, "
        goal = f"from a rate of {self.base_rate:.0%} with {self.power:.0%} power"
        goal += f", as one of {self.family} contrasts" * (self.family > 1)
        if not best:
            return f"{start}no rise can be detected {goal}. Add worlds."
        rest = f"It takes {worst}" if worst else "None can be detected"
        rest = f" {rest} if a cluster's trials all go the same way." * (worst != best)
        return f"{start}a rise of {best} points can be detected {goal}.{rest}"


def detectable(design: Design, limit: int | None) -> Detectable:
    """Between two conditions, or two models, over all worlds."""
    sample = [len(each) for each in islice(design.clusters(), 24)]
    size, study = max(1, round(sum(sample) / len(sample))), design.study
    a_pass = design.world_count() * len(design.conditions())
    passes = trial_count(design, limit) / a_pass
    clusters = max(1, int(design.world_count() * min(passes, 1) / size))
    repetitions, family = max(1, int(passes)) * study.wordings, len(study.contrasts) or 1

    def rise(alike: float) -> float | None:
        spread = Variation({size: 1}, alike, alike)

        def is_found(steps: int) -> bool:
            rates = BASE_RATE, min(1, BASE_RATE + steps / _STEPS)
            return power(spread, rates, repetitions, clusters, family) >= POWER

        steps = least(is_found, round((1 - BASE_RATE) * _STEPS))
        return steps and steps / _STEPS

    return Detectable(clusters, BASE_RATE, POWER, family, rise(0), rise(1))
