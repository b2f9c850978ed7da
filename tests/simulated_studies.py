"""Studies drawn at random and judged by the report's own intervals, to check the planner by."""

from dataclasses import dataclass, field

import numpy as np

from beaconlab.stats import contrast_interval, rate_interval
from beaconlab.stats.power import variation


@dataclass
class Worlds:
    """Pairs of twins. Unlike the planner's model, this draws a rate for each world."""

    alike: float
    repetitions: int
    opposed: bool = False  # Only one twin of each pair can fail.
    rng: np.random.Generator = field(default_factory=lambda: np.random.default_rng(1))

    def draw(self, clusters, rate):
        """Yeses, by cluster and twin."""
        scale, mean = (1 - self.alike) / self.alike, rate * (1 + self.opposed)
        rates = self.rng.beta(mean * scale, (1 - mean) * scale, (clusters, 2))
        return self.rng.binomial(self.repetitions, rates * [1, not self.opposed])

    def pilot(self, rate, clusters=3000):
        drawn = self.draw(clusters, rate).tolist()
        return variation([[(yes, self.repetitions) for yes in each] for each in drawn])

    def power(self, clusters, rates, studies):
        def finds():
            low, high = (self.draw(clusters, rate).mean(1) for rate in sorted(rates))
            return contrast_interval(((high - low) / self.repetitions).tolist()).low > 0

        return np.mean([finds() for _ in range(studies)])

    def half_width(self, clusters, rate, studies=40):
        sizes = [2 * self.repetitions] * clusters
        found = [rate_interval(self.draw(clusters, rate).sum(1), sizes) for _ in range(studies)]
        return np.mean([each.high - each.low for each in found]) / 2
