"""The precision and the power that a study of some size can count on, given its pilot."""

from dataclasses import dataclass
from functools import cache
from math import floor, inf

from beaconlab.stats.pilot import Pilot, Truth
from beaconlab.stats.power import difference_shares, half_width, power, rate_shares, variance


@dataclass(frozen=True, eq=False)
class Aim:
    """What a study is to measure: a rate, or with `difference`, a difference between two."""

    pilot: Pilot
    rate: float | None = None  # Replaces the pilot's rate of the first side.
    difference: float = 0  # The second side's rate less the first's.
    # Whether the sides are two models. The difference then has no sign, and lies about their mean.
    is_symmetric: bool = False
    # The share of each side's trials that are unknown, and that count against the difference.
    unknown: tuple[float, float] = (0, 0)

    def rates(self, truth: Truth) -> tuple[float, float]:
        """The rates of the two sides that the study is sized for."""
        first, change = self.rate, self.difference
        if first is None and self.is_symmetric:
            change = abs(change) if truth.rates[0] <= truth.rates[1] else -abs(change)
            first = (sum(truth.rates) - change) / 2
        elif first is None:
            half_an_event = 0.5 / (len(self.pilot.clusters) + 1)
            first = min(max(truth.rates[0], half_an_event), 1 - half_an_event)
        first = min(max(first, 0, -change), 1, 1 - change)
        return first, min(max(first + change, 0), 1)

    def counted_rates(self, truth: Truth) -> tuple[float, float] | None:
        """The rates as a verdict counts them. None if the unknown trials close the gap."""
        first, second = self.rates(truth)
        is_rise = first < second
        first += self.unknown[0] * (is_rise - first)
        second += self.unknown[1] * ((not is_rise) - second)
        return (first, second) if (second - first) * (1 if is_rise else -1) > 0 else None

    def need(self, truth: Truth, repetitions: int) -> float:
        """A quick measure that rises and falls with the number of clusters needed."""
        if not self.difference:
            shares = rate_shares(truth.spread, self.rates(truth)[0], repetitions)
            return variance(shares) / truth.usable
        if not (rates := self.counted_rates(truth)):
            return inf
        shares = difference_shares(truth.spread, rates, repetitions)
        return variance(shares) / (rates[0] - rates[1]) ** 2 / truth.usable


class Forecast:
    """An aim's precision or power, under the truth that `assurance` says to be ready for."""

    def __init__(self, aim: Aim, assurance: float) -> None:
        self._aim = aim
        self._truth = cache(
            lambda n: aim.pilot.unfavourable(lambda truth: aim.need(truth, n), assurance)
        )

    def half_width(self, scale: float, repetitions: int) -> float:
        """`scale` is the study's number of worlds over the pilot's."""
        truth = self._truth(repetitions)
        rate = self._aim.rates(truth)[0]
        return half_width(truth.spread, rate, repetitions, self._usable(scale, truth))

    def power(self, scale: float, repetitions: int, family: int) -> float:
        truth = self._truth(repetitions)
        if not (rates := self._aim.counted_rates(truth)):
            return 0.0
        return power(truth.spread, rates, repetitions, self._usable(scale, truth), family)

    def _usable(self, scale: float, truth: Truth) -> int:
        """Other conditions' worlds, and forced or unknown trials, cost money and add no cluster."""
        return max(1, floor(scale * len(self._aim.pilot.clusters) * truth.usable + 1e-9))
