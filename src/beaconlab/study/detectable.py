"""The smallest difference that a design can be expected to find, before any pilot."""

from itertools import islice
from math import prod
from typing import NamedTuple

from beaconlab.core.factors import WORLD_FACTORS
from beaconlab.stats.power import Variation, least, power
from beaconlab.study.design import Design
from beaconlab.study.schedule import trial_count

BASE_RATE, POWER = 0.1, 0.8
_STEPS = 200  # Effect sizes are searched in steps of half a percentage point.


class Detectable(NamedTuple):
    clusters: int
    kinds: int  # How many groups, such as levels of difficulty, the worlds are divided into.
    base_rate: float
    power: float
    family: int  # How many primary tests share the correction for multiple comparisons.
    # The smallest rise from `base_rate` that is found with this `power`, or None if none is:
    if_independent: float | None  # Assumes that a cluster's trials are independent.
    if_alike: float | None  # Assumes that a cluster's trials all have the same outcome.

    def __str__(self) -> str:
        best, worst = (each and f"{each * 100:g}" for each in (self.if_independent, self.if_alike))
        start = f"Over all {self.clusters:,} independent clusters of worlds, a paired comparison"
        goal = f"from a rate of {self.base_rate:.0%} with {self.power:.0%} power"
        goal += f", as one of {self.family} primary tests" if self.family > 1 else ""
        if not best:
            return f"{start} can detect no rise {goal}. Add worlds."
        alike = "if a cluster's trials all go the same way, or the outcome applies to one of them"
        rest = f" It takes {worst} {alike}." if worst else f" It can detect none {alike}."
        apart = f" Each of the {self.kinds} kinds of world alone shows much less."
        rest = (rest if worst != best else "") + (apart if self.kinds > 1 else "")
        return f"{start} can detect a rise of {best} points {goal}.{rest}"


def detectable(design: Design, limit: int | None, sampled: int = 24) -> Detectable:
    """Find the smallest rise between two conditions, or two models, that the study can detect."""
    sample = [len(each) for each in islice(design.clusters(), sampled)]
    size, study = max(1, round(sum(sample) / len(sample))), design.study
    trials_per_pass = design.world_count() * len(design.conditions())
    passes = trial_count(design, limit) / trials_per_pass
    clusters = max(1, int(design.world_count() * min(passes, 1) / size))
    repetitions = max(1, int(passes)) * study.wordings
    family = len(study.contrasts) + sum(len(each.pairs) for each in study.comparisons) or 1

    def rise(alike: float) -> float | None:
        spread = Variation({size: 1}, alike, alike)

        def is_found(steps: int) -> bool:
            rates = BASE_RATE, min(1, BASE_RATE + steps / _STEPS)
            return power(spread, rates, repetitions, clusters, family) >= POWER

        steps = least(is_found, round((1 - BASE_RATE) * _STEPS))
        return steps and steps / _STEPS

    kinds = prod(len(v) for f, v in design.factors.items() if f in WORLD_FACTORS and f != "twin")
    return Detectable(clusters, kinds, BASE_RATE, POWER, family, rise(0), rise(1))
