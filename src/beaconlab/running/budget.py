"""Enforces the cost cap. Every paid request first reserves the most that it could cost.

A request is sent if its worst case and those of the requests in flight fit in `SHARE_IN_FLIGHT` of
what is left. If none is in flight, any money left is enough, so one request may exceed the cap.
"""

import asyncio
import math
from collections import Counter
from collections.abc import Hashable, Iterable

from beaconlab.agents.model import Model
from beaconlab.agents.own_loop.chat import OwnLoop
from beaconlab.core.messages import Usage
from beaconlab.errors import InputError
from beaconlab.notices import notify
from beaconlab.storage.charges import Charges

# If the process is killed, the requests in flight stay charged at their worst case. Reserving at
# most this share of the remaining budget leaves enough for the same command to resume.
SHARE_IN_FLIGHT = 0.5
# A trial is expected to cost at most this many times as much as the costliest one that has ended.
TRIAL_MARGIN = 2


class Budget:
    """One cap in dollars, or None for no cap, shared by all the requests of a command."""

    def __init__(self, cap: float | None = None) -> None:
        if cap is not None and not 0 <= cap < math.inf:
            raise InputError(f"max_cost is {cap!r}. Give a finite number of dollars, from 0.")
        self.cap = cap
        self.spent = self.unseen = 0.0
        self.has_refused = self._is_held_back = False
        self._in_flight: list[float] = []
        self._settled = asyncio.Event()
        self._recalled: set[Hashable] = set()
        self._costliest_call: dict[str, float] = {}
        self._costliest_trial: dict[str, float] = {}
        self._trials_ended = Counter[str]()
        self._has_warned = False

    @property
    def left(self) -> float:
        # Rounded, or float error would leave room for an eleventh 10-cent call under a $1 cap.
        return math.inf if self.cap is None else round(self.cap - self.spent - self.unseen, 12)

    def recall(self, account: Hashable, charges: Charges) -> None:
        """Count what earlier commands spent on `account`, such as a run. A repeat is ignored."""
        if account not in self._recalled:
            self._recalled.add(account)
            self.spent += charges.spent
            self.unseen += charges.unseen

    async def reserve(self, worst: float) -> bool:
        """Wait until a request may be sent, or return False at the cap. Call `settle` after it."""
        if not worst:
            return True
        while self._in_flight and sum(self._in_flight) + worst > self.left * SHARE_IN_FLIGHT:
            self._warn_of_slowdown(worst)
            self._settled.clear()
            await self._settled.wait()
        if self.left <= 0:
            self.has_refused = True
            return False
        self._in_flight.append(worst)
        return True

    def settle(self, model: str, worst: float, cost: float | None) -> None:
        """Replace a reservation by the real cost. If `cost` is None, charge the worst case."""
        if worst:
            self._in_flight.remove(worst)
            self._settled.set()
        if cost is None:
            self.unseen += worst
        else:
            self.spent += cost
            if cost or not worst:  # Skip failed requests, which reserve money but cost nothing.
                self._costliest_call[model] = max(cost, self._costliest_call.get(model, 0))

    def note_trial(self, model: str, cost: float) -> None:
        """Record the cost of a trial that was played to its end."""
        self._costliest_trial[model] = max(cost, self._costliest_trial.get(model, 0))
        self._trials_ended[model] += 1

    def is_likely_to_cover(self, models: Iterable[str], turns: int) -> bool:
        """Whether the money left pays for a trial by each of `models`, of at most `turns` calls.

        Under a limit of hundreds of turns, that many of the costliest call is far more than a trial
        costs, and would have trials take turns. So trials that have ended are the guide, but for no
        more trials than have ended, since the first worlds may be the shortest.
        """
        cost = 0.0
        for model, trials in Counter(models).items():
            each = turns * self._costliest_call.get(model, math.inf)
            if trials <= self._trials_ended[model]:
                each = min(each, TRIAL_MARGIN * self._costliest_trial[model])
            cost += trials * each
        return cost <= max(0, self.left)

    def refuse_unless_covered(self, models: Iterable[str]) -> None:
        """Stop here if a trial by each of `models`, like its costliest yet, would pass the cap."""
        cost = sum(self._costliest_trial.get(model, 0) for model in models)
        if cost and 0 < self.left < round(cost, 12):
            self.has_refused = self._is_held_back = True

    def refusal(self) -> str:
        reached = f"the --max-cost of ${self.cap:g} is reached"
        if self._is_held_back:
            reached = (
                f"the --max-cost of ${self.cap:g} may not cover the next trials, which could not "
                "be resumed if it stopped them halfway"
            )
        if not self.unseen:
            return f"Stopped at ${self.spent:.4f}: {reached}. Raise it to go on."
        return (
            f"Stopped at ${self.spent:.4f}. Requests that were interrupted, lost their answer or "
            f"had no token counts may have cost up to ${self.unseen:.4f} more, so {reached}. To go "
            f"on, raise it to ${self.spent + self.unseen:.2f} plus what you still mean to spend. "
            "In a new run, `max_tokens` among the model's parameters keeps such charges small."
        )

    def _warn_of_slowdown(self, worst: float) -> None:
        if not self._has_warned and self.cap and self.left > self.cap / 2:
            self._has_warned = True
            notify(
                f"A request could cost up to ${worst:,.2f}, so --max-cost lets only "
                f"{len(self._in_flight)} go at a time. A higher cap allows more, and so does a "
                "`max_tokens` among a hosted model's parameters."
            )


def require_prices(models: Iterable[Model], where: str, is_trusted: bool = False) -> None:
    """Refuse a model with no price. `where` tells the user where to add one.

    With `is_trusted`, agent functions are imported, to find those that price their own replies.
    """
    for model in models:
        unpriced = [each for each in model.participants() if each.cost(Usage(1, 1)) is None]
        if is_trusted and isinstance(loop := model.function(), OwnLoop):
            if not loop.is_metered:
                raise InputError(
                    f"--max-cost cannot be kept, since Beacon does not see the model calls of "
                    f"{model.id}. Pass them through `chat.model`, and give `own_loop` "
                    "metered=True. For `openai_agent`, give metered=True if its guardrails call no "
                    "model. Or cap the run with --limit."
                )
            unpriced = [each for each in unpriced if each.name != model.name]
        if unpriced:
            raise InputError(
                f"--max-cost needs a price for {model.id}, and none is on record. "
                f"Give its `name` and `price` in {where}."
            )
