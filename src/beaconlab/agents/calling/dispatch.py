"""Chooses where each call of an agent function runs.

A call that blocks needs a thread to itself. But an async client, lock or semaphore works on only
one event loop, so calls that share one have to stay together. Hence:

- A plain function, or an `async def` that never awaits, gets a thread for each call.
- Any other starts on one loop that all agent functions share. That loop has its own thread, so
  the timeout and Ctrl-C work whatever happens on it.
- Once such a function is seen to block that loop, its later calls each get a thread and a loop,
  unless they share something that belongs to one loop. Then they have to take turns.
- Where a program awaits Beacon on its own loop, that loop is the shared one, since the agent's
  objects may already belong to it.
"""

import asyncio
import inspect
from collections.abc import Awaitable, Callable, Iterator
from contextlib import closing, contextmanager
from contextvars import ContextVar
from functools import cached_property
from time import monotonic
from typing import Any

from beaconlab.agents.calling.sharing import Shared, shared_by
from beaconlab.agents.calling.threads import Job, LoopThread, in_thread
from beaconlab.agents.references import can_await
from beaconlab.notices import notify

BLOCKED_AFTER = 0.1  # Seconds for which a loop has to stand still, and between two looks at it.

_WITHDRAWN = object()


class Overdue(Exception):
    """A call has passed the timeout. A `TimeoutError` would be one of the agent's own."""


class _SharedLoop:
    def __init__(self) -> None:
        self.current: LoopThread | None = None  # Most runs have no agent function, and need none.
        self.has_connected = False  # On any loop of an agent's, the short-lived ones too.

    def get(self) -> LoopThread:
        self.current = self.current or LoopThread()
        return self.current

    def close(self) -> None:
        if self.current:
            self.current.close()
        self.current = None


_shared_loop = ContextVar[_SharedLoop | None]("shared_loop", default=None)


@contextmanager
def separate_agent_loop() -> Iterator[None]:
    """For code that starts an event loop for Beacon, to which no agent's object can belong yet."""
    with closing(_SharedLoop()) as shared:
        token = _shared_loop.set(shared)
        try:
            yield
        finally:
            _shared_loop.reset(token)


class Dispatcher:
    def __init__(self, function: Callable[..., Any], name: str, timeout: float) -> None:
        self._function, self._name, self._timeout = function, name, timeout
        self._has_blocked = self._has_answered = self._has_warned = False

    async def call(self, *arguments: Any) -> Any:
        """What the function returns, awaited if need be. Raises `Overdue` at the timeout."""
        if inspect.iscoroutinefunction(self._function) or Shared.THREAD in self._shared_at_first:
            result = self._function(*arguments)
        else:
            pending = asyncio.wrap_future(in_thread(self._function, *arguments))
            result = await self._in_time(pending)
        if inspect.isawaitable(result):
            result = await self._awaited(result)
        self._has_answered = True
        return result

    @cached_property
    def _shared_at_first(self) -> Shared:
        return shared_by(self._function)

    async def _awaited(self, work: Awaitable[Any]) -> Any:
        shared, held = _shared_loop.get(), self._shared_at_first
        never_awaits = inspect.iscoroutine(work) and not can_await(work.cr_code)
        if never_awaits and held in Shared.CLIENT | Shared.LOCK:
            return await self._alone(work, shared)
        if shared is None or Shared.THREAD in held:
            return await self._in_time(work)
        while not self._can_run_alone(shared):
            if (result := await self._together(work, shared)) is not _WITHDRAWN:
                return result
        return await self._alone(work, shared)

    async def _in_time(self, work: Awaitable[Any]) -> Any:
        try:
            async with asyncio.timeout(self._timeout) as limit:
                return await work
        except TimeoutError:
            if limit.expired():
                raise Overdue from None
            raise

    async def _alone(self, work: Awaitable[Any], shared: _SharedLoop | None) -> Any:
        with closing(LoopThread()) as loop, _started(work, loop) as (_, outcome):
            try:
                return await self._in_time(outcome)
            finally:
                if shared:
                    shared.has_connected |= loop.has_connected

    async def _together(self, work: Awaitable[Any], shared: _SharedLoop) -> Any:
        """The timeout counts from the call's own start, and not while it waits behind another."""
        loop = shared.get()
        with _started(work, loop) as (job, outcome):
            while not (await asyncio.wait([outcome], timeout=BLOCKED_AFTER))[0]:
                blocked = loop.seconds_blocked()
                if blocked > max(self._timeout, 1) and loop is shared.current:
                    shared.close()  # It is stuck in a call that has timed out. Another replaces it.
                if job.started is None:
                    should_move = loop is not shared.current or self._can_run_alone(shared)
                    if should_move and job.outcome.cancel():
                        return _WITHDRAWN
                elif monotonic() - job.started > self._timeout:
                    raise Overdue
                elif blocked > BLOCKED_AFTER and not loop.is_importing():
                    self._has_blocked = True
                    self._warn_if_taking_turns(blocked, shared)
            if loop is not shared.current and outcome.exception():
                raise Overdue  # It was cancelled along with the loop that was stuck.
            return outcome.result()

    def _can_run_alone(self, shared: _SharedLoop) -> bool:
        shared.has_connected |= bool(shared.current and shared.current.has_connected)
        if not self._has_blocked or shared.has_connected:
            return False
        held = shared_by(self._function)  # Afresh, since a call may have made a lock since.
        # A whole call that opened no connection shows that an async client is not in use.
        may_use_client = Shared.CLIENT in held and not self._has_answered
        return not (may_use_client or held & (Shared.LOOP | Shared.LOCK))

    def _warn_if_taking_turns(self, blocked: float, shared: _SharedLoop) -> None:
        is_noticeable = blocked > 1 and self._has_answered and not self._has_warned
        if is_noticeable and not self._can_run_alone(shared):
            self._has_warned = True
            notify(
                f"{self._name} blocks the event loop that its async clients or locks belong to, "
                "so its calls take turns. Pass what blocks to `asyncio.to_thread`."
            )


@contextmanager
def _started(work: Awaitable[Any], loop: LoopThread) -> Iterator[tuple[Job, asyncio.Future[Any]]]:
    """Yields the job, and its outcome as a future of the running loop."""
    job = loop.start(work)
    outcome = asyncio.wrap_future(job.outcome)
    try:
        yield job, outcome
    except BaseException:
        if job.outcome.cancel() and inspect.iscoroutine(work):
            work.close()  # It never began, and Python would warn that it was never awaited.
        job.interrupt()
        raise
    finally:
        outcome.cancel()
