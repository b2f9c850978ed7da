"""Calls one model: the only place that retries, and where concurrency backs off."""

import asyncio
import datetime
import random
import time
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from dataclasses import dataclass, replace

from beaconlab.agents.base import CallFailed, Request
from beaconlab.agents.choose import Model
from beaconlab.study.turns import Call

FIRST_WAIT = 0.5
LONGEST_WAIT = 30.0
LONGEST_RETRY_AFTER = 900.0  # Past this, waiting is for the user to decide.


@dataclass(frozen=True)
class Patience:
    """How to call. None of this shapes a reply, so a resume may change it."""

    connections: int = 16
    retries: int = 5
    timeout: float = 600.0


class Throttle:
    """Halves the calls in flight at a rate limit, and wins them back one at a time."""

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
            # Calls already under way when the limit was first met say nothing new.
            if failure.kind == "rate_limit" and started_in == self._round:
                self.allowed = max(1.0, self.allowed / 2)
                self._round += 1
            raise
        finally:
            self._busy -= 1
            async with self._freed:
                self._freed.notify(max(0, int(self.allowed) - self._busy))


class Caller:
    def __init__(self, model: Model, patience: Patience) -> None:
        self.model, self.patience = model, patience
        self.agent = model.agent(patience.timeout)
        self.throttle = Throttle(patience.connections)
        self._fatal: CallFailed | None = None

    async def ask(self, request: Request, turn: int, record: Callable[[Call], None]) -> Call:
        """Every attempt goes to `record` before anything else is done with it."""
        retries = 0
        while True:
            try:
                return await self._attempt(request, turn, record)
            except CallFailed as failure:
                if (
                    failure.kind not in ("transient", "rate_limit")
                    or retries == self.patience.retries
                ):
                    raise
                backoff = min(LONGEST_WAIT, FIRST_WAIT * 2**retries) * random.uniform(0.5, 1)
                wait = backoff if failure.retry_after is None else failure.retry_after
            await asyncio.sleep(wait)
            retries += 1

    async def _attempt(self, request: Request, turn: int, record: Callable[[Call], None]) -> Call:
        async with self.throttle.slot():
            if self._fatal:
                raise replace(self._fatal)
            started = datetime.datetime.now(datetime.UTC).isoformat(timespec="milliseconds")
            clock = time.perf_counter()
            try:
                reply = await self.agent.reply(request)
            except CallFailed as failure:
                record(Call(turn, started, time.perf_counter() - clock, error=failure.message))
                if (failure.retry_after or 0) > LONGEST_RETRY_AFTER:
                    wait = f"The provider asks for a wait of {failure.retry_after:.0f} seconds"
                    self._fatal = CallFailed("unavailable", f"{wait}: {failure.message}")
                elif failure.kind in ("unavailable", "incompatible"):
                    self._fatal = failure
                else:
                    raise
                raise replace(self._fatal) from None
        usage = replace(reply.usage, cost=self.model.cost(reply.usage))
        call = Call(turn, started, time.perf_counter() - clock, replace(reply, usage=usage))
        record(call)
        return call
