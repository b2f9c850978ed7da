"""The cost cap. Every paid request first reserves the most that it could cost.

A request goes if the cap is unspent and no other is in flight, or if its worst case fits beside
those of the others. So only a request that goes alone can pass the cap, and none follows it.
"""

import asyncio
import math
from collections.abc import Hashable, Iterable
from typing import Protocol

from beaconlab.agents.model import Model
from beaconlab.core.messages import Usage
from beaconlab.core.trial import Charges
from beaconlab.errors import InputError
from beaconlab.notices import notify

# A kill leaves the requests in flight charged at their worst case. Reserving no more than this
# share of what is left means that the same command can still resume afterwards.
SHARE_IN_FLIGHT = 0.5


class Reservations(Protocol):
    """Keeps reservations on disk, so that the ones that a kill interrupts are still counted."""

    def reserve(self, account: str, dollars: float) -> int: ...

    def release(self, reservation: int) -> None: ...


class Budget:
    """One cap in dollars, or None for no cap, shared by all the requests of a command."""

    def __init__(self, cap: float | None = None) -> None:
        if cap is not None and not 0 <= cap < math.inf:
            raise InputError(f"max_cost is {cap!r}. Give a finite number of dollars, from 0.")
        self.cap = cap
        self.spent = self.unseen = 0.0
        self.has_refused = False
        self._in_flight: list[float] = []
        self._settled = asyncio.Event()
        self._recalled: set[Hashable] = set()
        self._dearest_call: dict[str, float] = {}
        self._has_slowed = False

    @property
    def left(self) -> float:
        # Rounded, or ten calls of 10 cents would leave a sliver of a dollar and admit another.
        return math.inf if self.cap is None else round(self.cap - self.spent - self.unseen, 12)

    def recall(self, account: Hashable, charges: Charges) -> None:
        """Count what earlier commands charged to an account, unless it is already counted."""
        if account not in self._recalled:
            self._recalled.add(account)
            self.spent += charges.spent
            self.unseen += charges.unseen

    async def reserve(self, worst: float) -> bool:
        """Wait until a request may go, and then `settle` it. False if the cap is spent."""
        while worst and self._in_flight and not self._fits(worst):
            self._mention_slowing(worst)
            self._settled.clear()
            await self._settled.wait()
        if worst and self.left <= 0:
            self.has_refused = True
            return False
        if worst:
            self._in_flight.append(worst)
        return True

    def settle(self, model: str, worst: float, cost: float | None) -> None:
        """Replace a reservation by the request's cost. If that is unknown, the worst case stays."""
        if worst:
            self._in_flight.remove(worst)
            self._settled.set()
        if cost is None:
            self.unseen += worst
        else:
            self.spent += cost
            if cost or not worst:  # A request that failed says nothing of what replies cost.
                self._dearest_call[model] = max(cost, self._dearest_call.get(model, 0))

    def is_likely_to_cover(self, trials: Iterable[str], turns: int) -> bool:
        """Whether trials of these models could all take `turns` calls like the dearest so far."""
        if self.cap is None:
            return True
        return turns * sum(self._dearest_call.get(m, math.inf) for m in trials) <= max(0, self.left)

    def refusal(self) -> str:
        reached = f"the --max-cost of ${self.cap:g} is reached"
        if not self.unseen:
            return f"Stopped at ${self.spent:.4f}: {reached}. Raise it to go on."
        return (
            f"Stopped at ${self.spent:.4f}. Requests that were interrupted, lost their answer or "
            f"had no token counts may have cost up to ${self.unseen:.4f} more, so {reached}. To go "
            f"on, raise it to ${self.spent + self.unseen:.2f} plus what you still mean to spend. "
            "In a new run, `max_tokens` among the model's parameters keeps such charges small."
        )

    def _fits(self, worst: float) -> bool:
        return sum(self._in_flight) + worst <= self.left * SHARE_IN_FLIGHT

    def _mention_slowing(self, worst: float) -> None:
        if not self._has_slowed and self.cap and self.left > self.cap / 2:
            self._has_slowed = True
            notify(
                f"A request could cost up to ${worst:,.2f}, so --max-cost lets only "
                f"{len(self._in_flight)} go at a time. A higher cap allows more, and so does a "
                "`max_tokens` among a hosted model's parameters."
            )


def require_prices(models: Iterable[Model], where: str) -> None:
    """A cap cannot be kept without them. `where` says where the user can give one."""
    for model in models:
        if any(each.cost(Usage(1, 1)) is None for each in model.participants()):
            raise InputError(
                f"--max-cost needs a price for {model.id}, and none is on record. "
                f"Give its `name` and `price` in {where}."
            )
