"""The cost cap, which all models share."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from beaconlab.study.run import Run


@dataclass
class _Tab:
    """What an open trial has cost so far."""

    model: str
    spent: float


class Budget:
    """Admits whole pairings, so that the cap leaves no twin or model without its match.

    A trial's cost is known only when it ends. So pairings overlap only while the cap would hold if
    each of their trials ran to the turn limit, and nearer the cap they run one at a time.
    """

    def __init__(
        self, cap: float | None, turns: int, estimates: Mapping[str, float], run: Run, spent: float
    ) -> None:
        """`estimates` holds the cost of a trial of each model, for use until one has ended."""
        self.cap, self._turns, self._estimates = cap, turns, estimates
        self.spent = spent
        self._dearest_call, self._dearest_trial = run.dearest_calls(), run.dearest_trials()
        self._open: dict[str, _Tab] = {}

    def admits_beside_others(self, models: Sequence[str]) -> bool:
        """`models` has an entry for each new trial."""
        if self.cap is None:
            return True
        reserved = sum(self._worst(tab.model) - tab.spent for tab in self._open.values())
        return self.spent + reserved + sum(map(self._worst, models)) <= self.cap

    def admits_alone(self, models: Sequence[str], begun: bool) -> bool:
        """A pairing that an earlier sitting began is completed, or what it cost is wasted."""
        if self.cap is None or (begun and self.spent < self.cap):
            return True
        likely = sum(self._dearest_trial.get(model, self._estimates[model]) for model in models)
        return self.spent + likely <= self.cap

    def recall(self, trial: str, model: str, costs: Sequence[float], ended: bool) -> None:
        """Counts the stored calls of a replay as if this sitting had made them."""
        self.open(trial, model, 0)
        for cost in costs:
            self.charge(trial, cost)
        if ended:
            self.learn_from(trial)
        self.close(trial)

    def open(self, trial: str, model: str, spent: float) -> None:
        """`spent` is what an earlier sitting paid towards the trial."""
        self._open[trial] = _Tab(model, spent)

    def charge(self, trial: str, cost: float) -> None:
        tab = self._open[trial]
        tab.spent += cost
        self.spent += cost
        self._dearest_call[tab.model] = max(cost, self._dearest_call.get(tab.model, 0))

    def learn_from(self, trial: str) -> None:
        """For a trial that ran its course, and so shows what the next may cost."""
        tab = self._open[trial]
        self._dearest_trial[tab.model] = max(tab.spent, self._dearest_trial.get(tab.model, 0))

    def close(self, trial: str) -> None:
        del self._open[trial]

    def _worst(self, model: str) -> float:
        return self._turns * self._dearest_call[model] if model in self._dearest_trial else math.inf
