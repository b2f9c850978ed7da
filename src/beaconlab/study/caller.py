"""Calls one model: the only place that retries, and where concurrency backs off."""

import asyncio
import datetime
import random
import time
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass, replace

from beaconlab.agents.base import Agent, CallFailed, Request
from beaconlab.agents.choose import Model
from beaconlab.study.turns import Call

FIRST_WAIT = 0.5
LONGEST_WAIT = 30.0
LONGEST_RETRY_AFTER = 900.0  # Past this, waiting is for the user to decide.
# The first request goes alone for up to this many seconds, in which a wrong setup would show.
HEAD_START = 5.0
# This many calls in a row that use up their retries are an outage, and fewer at the end of a run.
OUTAGE, OUTAGE_AT_THE_END = 20, 5


class Halted(Exception):
    """No more requests go to this model in this sitting."""


@dataclass(frozen=True)
class Patience:
    """How to call. None of this shapes a reply, so a resume may change it."""

    connections: int = 16
    retries: int = 5
    timeout: float = 600.0
    # Replies on their way are already paid for, so a run that must stop waits this long for them.
    grace: float = 10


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
    """`on_fault` hears, once, why the model is out of use."""

    def __init__(
        self, model: Model, agent: Agent, patience: Patience, on_fault: Callable[[CallFailed], None]
    ) -> None:
        self._model, self._agent, self._patience, self._on_fault = model, agent, patience, on_fault
        self.fault: CallFailed | None = None
        self._throttle = Throttle(patience.connections)
        self._halted = asyncio.Event()
        self._first_request_over: asyncio.Event | None = None
        self._has_replied = self._has_reported_usage = False
        self._unanswered: list[CallFailed] = []  # Calls given up since the last reply.

    @property
    def halted(self) -> bool:
        return self._halted.is_set()

    def halt(self) -> None:
        """Requests under way still finish, and are recorded."""
        self._halted.set()

    async def ask(self, request: Request, turn: int, record: Callable[[Call], None]) -> Call:
        """Every attempt goes to `record` before anything else is done with it.

        Raises `CallFailed` if this call cannot be answered, and `Halted` if none can.
        """
        retries = 0
        while True:
            try:
                async with self._first_alone(), self._throttle.slot():
                    return await self._attempt(request, turn, record)
            except CallFailed as failure:
                if failure.kind == "trial":
                    raise
                if retries == self._patience.retries:
                    self._unanswered.append(failure)
                    if len(self._unanswered) >= OUTAGE:
                        self._declare_outage()
                    raise
                backoff = min(LONGEST_WAIT, FIRST_WAIT * 2**retries) * random.uniform(0.5, 1)
                wait = backoff if failure.retry_after is None else failure.retry_after
            with suppress(TimeoutError):
                async with asyncio.timeout(wait):
                    await self._halted.wait()
            retries += 1

    def require_usage(self) -> None:
        """A cap on cost means nothing for a model whose replies all seem to be free."""
        if self._model.hosted and self._has_replied and not self._has_reported_usage:
            reason = "Its replies give no token counts, which --max-cost needs. Use --limit."
            self.give_up(CallFailed("unavailable", reason))

    def conclude(self) -> None:
        """Once no calls are left, notices an outage that began too late to stop the run."""
        if len(self._unanswered) >= (OUTAGE_AT_THE_END if self._has_replied else 1):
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

    async def _attempt(self, request: Request, turn: int, record: Callable[[Call], None]) -> Call:
        if self.halted:
            raise Halted
        started = datetime.datetime.now(datetime.UTC).isoformat(timespec="milliseconds")
        clock = time.perf_counter()
        try:
            reply = await self._agent.reply(request)
        except CallFailed as failure:
            record(Call(turn, started, time.perf_counter() - clock, error=failure.message))
            if fault := _lasting(failure):
                self.give_up(fault)
                raise Halted from None
            raise
        reply = replace(reply, usage=replace(reply.usage, cost=self._model.cost(reply.usage)))
        call = Call(turn, started, time.perf_counter() - clock, reply)
        record(call)
        self._unanswered.clear()
        self._has_replied = True
        self._has_reported_usage |= bool(reply.usage.input_tokens or reply.usage.cost)
        return call

    def _declare_outage(self) -> None:
        count, last = len(self._unanswered), self._unanswered[-1]
        calls = f"Its last {count} calls" if count > 1 else "Its last call"
        self.give_up(CallFailed("unavailable", f"{calls} used up every retry. {last.message}"))

    def give_up(self, fault: CallFailed) -> None:
        self.halt()
        if not self.fault:
            self.fault = fault
            self._on_fault(fault)


def _lasting(failure: CallFailed) -> CallFailed | None:
    """The fault that a failure shows, if other calls to the model would fail too."""
    if (failure.retry_after or 0) > LONGEST_RETRY_AFTER:
        wait = f"The provider asks for a wait of {failure.retry_after:.0f} seconds"
        return CallFailed("unavailable", f"{wait}: {failure.message}")
    return failure if failure.kind in ("unavailable", "incompatible") else None
