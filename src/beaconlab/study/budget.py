"""The cost cap, which all models share."""

from dataclasses import dataclass


@dataclass(eq=False)
class Tab:
    """What one pairing has cost so far, over all its models."""

    spent: float = 0.0
    open_trials: int = 0


class Budget:
    """Admits whole pairings, so that the cap leaves no twin or model without its match.

    Each open pairing is expected to cost as much as the dearest so far. Until one has finished
    there is only an estimate to go by, so the first runs alone.
    """

    def __init__(self, cap: float | None, spent: float, estimate: float = 0.0) -> None:
        self.cap, self.spent = cap, spent
        self._expected, self._measured = estimate, False
        self._open: set[Tab] = set()

    @property
    def busy(self) -> bool:
        return bool(self._open)

    def admits_another(self) -> bool:
        if self.cap is None:
            return True
        if self._open and not self._measured:
            return False
        expected = max([self._expected, *(tab.spent for tab in self._open)])
        reserved = sum(expected - tab.spent for tab in self._open)
        return self.spent + reserved + expected <= self.cap

    def open(self, trials: int, spent: float) -> Tab:
        """`spent` is what an earlier sitting paid towards these trials."""
        self._open.add(tab := Tab(spent, trials))
        return tab

    def charge(self, tab: Tab, cost: float) -> None:
        tab.spent += cost
        self.spent += cost

    def trial_ended(self, tab: Tab) -> None:
        tab.open_trials -= 1
        if not tab.open_trials:
            self._open.remove(tab)
            if tab.spent:
                self._expected = max(self._expected, tab.spent) if self._measured else tab.spent
            self._measured = self._measured or bool(tab.spent) or not self._expected
