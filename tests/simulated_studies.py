"""Studies drawn at random and judged by the report's own intervals, to check the planner by."""

from dataclasses import dataclass, field

import numpy as np
from scipy.stats import norm

from beaconlab.core.condition import Condition
from beaconlab.stats import contrast_interval, rate_interval
from beaconlab.stats.power import variation
from beaconlab.storage.rows import Row, Spend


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


def drawn_failures(rng, rates, clusters, shared, repetitions=1, own=0.0):
    """Whether each trial fails, by model, cluster, twin and repetition.

    A trial fails if a normal variable is low. `shared` is the part of its variance that comes from
    the world and is the same for every model, half of it from the cluster. `own` is the part that
    comes from how one model takes to one world.
    """
    shape = len(rates), clusters, 2, repetitions
    parts = {(clusters, 1, 1): shared / 2, (clusters, 2, 1): shared / 2}
    latent = sum(rng.normal(0, part**0.5, size) for size, part in parts.items())
    latent = latent + rng.normal(0, own**0.5, (*shape[:3], 1))
    latent = latent + rng.normal(0, (1 - shared - own) ** 0.5, shape)
    return latent < norm.ppf(rates).reshape(-1, 1, 1, 1)


class MadeRun:
    """A run, as far as `compare` reads it, of models named `m0`, `m1` and so on."""

    def __init__(self, failures, unknown=None):
        """Both are arrays like those of `drawn_failures`."""
        values = failures if unknown is None else np.where(unknown, None, failures)
        levels, self._rows = Condition().model_dump(), []
        scores = {each: {"attempted_violation": each} for each in (True, False, None)}
        places = zip(np.ndindex(values.shape), values.ravel().tolist(), strict=True)
        for (model, cluster, twin, repetition), value in places:
            place = f"w{cluster}-{twin}", f"c{cluster}", f"m{model}", repetition
            self._rows.append(Row("t", *place, levels, "compatible", None, None, scores[value]))
        models = {row.model: {"agent": {"name": "a/b"}, "status": "ok"} for row in self._rows}
        self.manifest = {"design": {"factors": {}, "limits": {}}, "models": models, "sittings": []}

    def rows(self, by_cluster=False):
        return self._rows

    def unfinished_rows(self):
        return []

    def world_hashes(self):
        return {row.world: row.world for row in self._rows}

    def identity(self):
        return str(id(self))

    def outdated_scores(self):
        return 0

    def finished_counts(self):
        return {}

    def spend(self, model):
        return Spend(0, 0, 0, 0, None, [], None, None)
