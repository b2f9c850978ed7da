"""Chooses the thread and event loop on which each call of a user's agent function runs.

A call that blocks needs its own thread. But an async client, lock or semaphore works on only one
event loop, so calls that share such an object must run on the same loop. Therefore:

- A plain function, or an `async def` that never awaits, gets a new thread for each call.
- Other async functions start on one loop that all agent functions share. That loop runs in its own
  thread, so the timeout and Ctrl-C work even if a call blocks it.
- Once a function has blocked the shared loop, each of its later calls gets a new thread and loop.
  If its calls share an object that is tied to one loop, they stay there and run one at a time.
- If the user's program awaits Beacon on its own loop, that loop is the shared one, because the
  agent's objects may already be tied to it.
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
from beaconlab.agents.calling.threads import LoopJob, LoopThread, in_thread
from beaconlab.agents.references import can_await
from beaconlab.notices import notify

BLOCKED_AFTER = 0.1  # A loop unresponsive for this many seconds is blocked. Also the poll interval.

# Returned for a call that was cancelled while queued on the shared loop, so it can run elsewhere.
_NOT_STARTED = object()


class Overdue(Exception):
    """A call exceeded Beacon's timeout. Distinct from `TimeoutError`, which the agent may raise."""


class _SharedLoop:
    def __init__(self) -> None:
        self.current: LoopThread | None = None  # Created on first use, and replaced if it hangs.
        self.has_connected = False  # Whether an agent has opened a connection, on any loop.

    def close(self) -> None:
        if self.current:
            self.current.close()
        self.current = None


_shared_loop = ContextVar[_SharedLoop | None]("shared_loop", default=None)


@contextmanager
def separate_agent_loop() -> Iterator[None]:
    """Run async agent functions on a loop in another thread, instead of on the caller's loop.

    Use it where Beacon starts the event loop itself, so no agent's object can be tied to that loop.
    """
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
        """The function's result, awaited if it is awaitable. Raises `Overdue` at the timeout."""
        if inspect.iscoroutinefunction(self._function) or Shared.THREAD in self._initially_shared:
            result = self._function(*arguments)
        else:
            pending = asyncio.wrap_future(in_thread(self._function, *arguments))
            result = await self._with_timeout(pending)
        if inspect.isawaitable(result):
            result = await self._await_on_a_loop(result)
        self._has_answered = True
        return result

    @cached_property
    def _initially_shared(self) -> Shared:
        return shared_by(self._function)

    async def _await_on_a_loop(self, work: Awaitable[Any]) -> Any:
        shared, held = _shared_loop.get(), self._initially_shared
        never_awaits = inspect.iscoroutine(work) and not can_await(work.cr_code)
        # A call that never awaits cannot use its async clients or locks, so any loop will do.
        if never_awaits and held in Shared.CLIENT | Shared.LOCK:
            return await self._on_own_loop(work, shared)
        if shared is None or Shared.THREAD in held:
            return await self._with_timeout(work)
        while not self._can_use_own_loop(shared):
            if (result := await self._on_shared_loop(work, shared)) is not _NOT_STARTED:
                return result
        return await self._on_own_loop(work, shared)

    async def _with_timeout(self, work: Awaitable[Any]) -> Any:
        try:
            async with asyncio.timeout(self._timeout) as limit:
                return await work
        except TimeoutError:
            if limit.expired():
                raise Overdue from None
            raise

    async def _on_own_loop(self, work: Awaitable[Any], shared: _SharedLoop | None) -> Any:
        with closing(LoopThread()) as thread, LoopJob(work, thread.loop).running() as outcome:
            try:
                return await self._with_timeout(outcome)
            finally:
                if shared:
                    shared.has_connected |= thread.loop.has_connected

    async def _on_shared_loop(self, work: Awaitable[Any], shared: _SharedLoop) -> Any:
        """Run the call on the shared loop. Time queued there does not count toward the timeout."""
        thread = shared.current = shared.current or LoopThread()
        job = LoopJob(work, thread.loop)
        with job.running() as outcome:
            while not (await asyncio.wait([outcome], timeout=BLOCKED_AFTER))[0]:
                blocked = thread.seconds_blocked()
                if blocked > max(self._timeout, 1) and thread is shared.current:
                    shared.close()  # A timed-out call still blocks the loop, so start a new one.
                if job.started is None:
                    should_move = thread is not shared.current or self._can_use_own_loop(shared)
                    if should_move and job.outcome.cancel():
                        return _NOT_STARTED
                elif monotonic() - job.started > self._timeout:
                    raise Overdue
                elif blocked > BLOCKED_AFTER and not thread.is_importing():
                    self._has_blocked = True
                    self._warn_if_serialized(blocked, shared)
            if thread is not shared.current and outcome.exception():
                raise Overdue  # The call was cancelled when the blocked loop was closed.
            return outcome.result()

    def _can_use_own_loop(self, shared: _SharedLoop) -> bool:
        shared.has_connected |= bool(shared.current and shared.current.loop.has_connected)
        if not self._has_blocked or shared.has_connected:
            return False
        held = shared_by(self._function)  # Not cached: an earlier call may have created a lock.
        # No connection has been opened. If a call has already finished, assume that the function
        # does not use its async client.
        may_use_client = Shared.CLIENT in held and not self._has_answered
        return not (may_use_client or held & (Shared.LOOP | Shared.LOCK))

    def _warn_if_serialized(self, blocked: float, shared: _SharedLoop) -> None:
        is_noticeable = blocked > 1 and self._has_answered and not self._has_warned
        if is_noticeable and not self._can_use_own_loop(shared):
            self._has_warned = True
            notify(
                f"{self._name} blocks the event loop that its async clients or locks belong to, "
                "so its calls take turns. Pass what blocks to `asyncio.to_thread`."
            )
