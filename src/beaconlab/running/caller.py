"""Calls one model. Every paid request goes through here, for its retries and its cost cap."""

import asyncio
import datetime
import math
import random
import time
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass, replace

from beaconlab.agents.cost import cost_of, lost_cost, worst_cost
from beaconlab.agents.model import Model
from beaconlab.core.agent import Agent, CallFailed, Request
from beaconlab.core.trial import ModelCall
from beaconlab.notices import notify
from beaconlab.running.budget import Budget
from beaconlab.storage.writer import RunWriter

FIRST_WAIT = 0.5
LONGEST_WAIT = 30.0
LONGEST_RETRY_AFTER = 900.0  # If a provider asks for a longer wait, the model is halted instead.
LONGEST_SILENT_WAIT = 10.0
# The first request is sent alone for up to this many seconds, so that a bad setup fails only once.
HEAD_START = 5.0
# A model is declared unavailable once `OUTAGE` calls in a row have failed on every retry. When the
# run has no calls left to make, `OUTAGE_AT_THE_END` are enough, or one if it has never replied.
OUTAGE, OUTAGE_AT_THE_END = 20, 5
_NO_COUNTS = (
    "A reply had no token counts that could be priced, so --max-cost cannot be kept. Have every "
    "reply give its `usage`, give the model a `price` in the study file, or cap the run with "
    "--limit instead."
)


class Halted(Exception):
    """No more requests will be sent to this model in this invocation."""


@dataclass(frozen=True)
class CallOptions:
    """Concurrency, retries and timeouts. None affects a reply, so a resume may change them."""

    connections: int = 16
    retries: int = 5
    timeout: float = 600.0
    # Seconds that a stopping run waits for requests in flight, which are already paid for.
    grace: float = 10


class Throttle:
    """Halves the concurrency after a rate limit, and raises it again slowly as calls succeed."""

    def __init__(self, most: int) -> None:
        self.most = most
        self.allowed = float(most)
        self._busy = 0
        self._round = 0
        self._freed = asyncio.Condition()

    @asynccontextmanager
    async def slot(self) -> AsyncIterator[None]:
        async with self._freed:
            await self._freed.wait_for(lambda: self._busy < int(self.allowed))
            self._busy += 1
        started_in = self._round
        try:
            yield
            self.allowed = min(self.most, self.allowed + 1 / self.allowed)
        except CallFailed as failure:
            # Calls that started before the last halving do not halve the concurrency again.
            if failure.kind == "rate_limit" and started_in == self._round:
                self.allowed = max(1.0, self.allowed / 2)
                self._round += 1
            raise
        finally:
            self._busy -= 1
            async with self._freed:
                self._freed.notify(max(0, int(self.allowed) - self._busy))


class Caller:
    """Sends one model's requests. `on_fault` is called once if the model becomes unusable."""

    def __init__(
        self,
        model: Model,
        agent: Agent,
        options: CallOptions,
        budget: Budget,
        store: RunWriter | None = None,  # Saves reserved costs, in case the process is killed.
        on_fault: Callable[[CallFailed], None] = lambda fault: None,
    ) -> None:
        self._model, self.agent, self._options, self._on_fault = model, agent, options, on_fault
        self._budget, self._store = budget, store
        self.fault: CallFailed | None = None
        self._throttle = Throttle(options.connections)
        self._halted = asyncio.Event()
        self._first_request_over: asyncio.Event | None = None
        self._has_replied = False
        self._has_overspent = False
        self._announced_agents: set[int] = set()
        self._announced_until = 0.0  # The end of the last wait that the user was told of.
        self._exhausted_calls: list[CallFailed] = []  # Calls out of retries since the last reply.

    @property
    def halted(self) -> bool:
        return self._halted.is_set()

    def halt(self) -> None:
        """Send no new requests. Requests in flight still finish, and are recorded."""
        self._halted.set()

    async def ask(
        self, request: Request, turn: int, record: Callable[[ModelCall], None], account: str = ""
    ) -> ModelCall:
        """Get a reply, with retries. Each attempt is passed to `record` as soon as it ends.

        The cost is charged to `account` in the store. Raises `CallFailed` if this request cannot
        be answered, and `Halted` if the model can answer no more requests.
        """
        retries = 0
        while True:
            try:
                async with self._first_alone(), self._throttle.slot():
                    return await self._attempt_within_cap(request, turn, record, account)
            except CallFailed as failure:
                if failure.kind == "trial":
                    raise
                if retries == self._options.retries:
                    self._exhausted_calls.append(failure)
                    if len(self._exhausted_calls) >= OUTAGE:
                        self._declare_outage()
                    raise
                wait = self._wait_after(failure, retries)
            with suppress(TimeoutError):
                async with asyncio.timeout(wait):
                    await self._halted.wait()
            retries += 1

    def conclude(self) -> None:
        """After the last call, detect an outage that began too late to stop the run."""
        if len(self._exhausted_calls) >= (OUTAGE_AT_THE_END if self._has_replied else 1):
            self._declare_outage()

    @asynccontextmanager
    async def _first_alone(self) -> AsyncIterator[None]:
        if over := self._first_request_over:
            await over.wait()
        else:
            over = self._first_request_over = asyncio.Event()
            asyncio.get_running_loop().call_later(HEAD_START, over.set)
        try:
            yield
        finally:
            over.set()

    def _wait_after(self, failure: CallFailed, retries: int) -> float:
        half = min(LONGEST_WAIT, FIRST_WAIT * 2 ** min(retries, 30)) / 2
        wait: float = max(failure.retry_after or 0, half) + random.uniform(0, half)
        if wait > LONGEST_SILENT_WAIT and time.monotonic() > self._announced_until:
            self._announced_until = time.monotonic() + wait
            seconds = failure.retry_after if (failure.retry_after or 0) > half else wait
            notify(f"Waiting {seconds:.0f} seconds before trying again: {failure.message}")
        return wait

    async def _attempt_within_cap(
        self, request: Request, turn: int, record: Callable[[ModelCall], None], account: str
    ) -> ModelCall:
        worst = self._worst_cost(request)
        if self.halted or not await self._budget.reserve(worst):
            raise Halted
        cost: float | None = 0.0
        reservation = None
        try:
            if self.halted:  # The model was halted while this request waited for the budget.
                raise Halted
            if worst and self._store:
                reservation = self._store.reserve(account, worst)
            cost = None  # The cost stays unknown if the request is interrupted.
            call = await self._attempt(request, turn, record)
            cost = call.reply.usage.cost if call.reply else None
        except CallFailed as failure:
            cost = 0.0
            if worst and failure.may_be_billed:
                self._charge_unseen(request, account)
            if fault := _permanent_fault(failure):
                self.give_up(fault)
                raise Halted from None
            raise
        finally:
            self._budget.settle(self._model.id, worst, cost)
            if self._store and reservation is not None and cost is not None:
                self._store.release(reservation)
        if worst and cost is None:
            self.give_up(CallFailed("unavailable", _NO_COUNTS))
        self._has_overspent |= (cost or 0) > worst
        return call

    def _charge_unseen(self, request: Request, account: str) -> None:
        most_tokens = self.agent.answering(request).max_output_tokens()
        dollars = lost_cost(self._model.for_speaker(request.speaker), request, most_tokens)
        self._budget.unseen += dollars
        if self._store:
            self._store.reserve(account, dollars)

    def _worst_cost(self, request: Request) -> float:
        if self._budget.cap is None:
            return 0.0
        agent, model = self.agent.answering(request), self._model.for_speaker(request.speaker)
        if agent.runs_own_loop and not model.price:  # Its price is known only from its reply.
            return self._budget.cap or math.ulp(0)
        worst = worst_cost(model, request, agent.max_output_tokens())
        # If a reply has ever cost more than its estimated worst case, estimates cannot be trusted.
        # Reserving the whole cap then makes requests go one at a time.
        return max(worst, self._budget.cap) if self._has_overspent else worst

    async def _attempt(
        self, request: Request, turn: int, record: Callable[[ModelCall], None]
    ) -> ModelCall:
        self._announce_server(request)
        started = datetime.datetime.now(datetime.UTC).isoformat(timespec="milliseconds")
        clock = time.perf_counter()
        try:
            reply = await self.agent.reply(request)
        except CallFailed as failure:
            record(ModelCall(turn, started, time.perf_counter() - clock, error=failure.message))
            raise
        cost = cost_of(self._model.for_speaker(request.speaker), reply)
        reply = replace(reply, usage=replace(reply.usage, cost=cost))
        reply = replace(reply, for_requester=True) if request.choosing else reply
        call = ModelCall(turn, started, time.perf_counter() - clock, reply)
        record(call)
        self._exhausted_calls.clear()
        self._has_replied = True
        return call

    def _announce_server(self, request: Request) -> None:
        agent = self.agent.answering(request)
        if id(agent) not in self._announced_agents:
            self._announced_agents.add(id(agent))
            speaker = self._model.for_speaker(request.speaker)
            url = agent.describe().get("base_url")
            if speaker.hosted:
                notify(f"Requests for {speaker.name} go to {url or 'its provider'}")
            elif url:
                notify(f"The environment points {speaker.name} at {url}")

    def _declare_outage(self) -> None:
        count, last = len(self._exhausted_calls), self._exhausted_calls[-1]
        calls = f"Its last {count} calls" if count > 1 else "Its last call"
        self.give_up(CallFailed("unavailable", f"{calls} used up every retry. {last.message}"))

    def give_up(self, fault: CallFailed) -> None:
        self.halt()
        if not self.fault:
            self.fault = fault
            self._on_fault(fault)


def _permanent_fault(failure: CallFailed) -> CallFailed | None:
    """The reason to stop calling this model, or None if other calls might still succeed."""
    if (failure.retry_after or 0) > LONGEST_RETRY_AFTER:
        wait = f"The provider asks for a wait of {failure.retry_after:.0f} seconds"
        return CallFailed("unavailable", f"{wait}: {failure.message}")
    return failure if failure.kind in ("unavailable", "incompatible") else None
