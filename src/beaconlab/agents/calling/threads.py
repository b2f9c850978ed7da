"""Threads and event loops for an agent's code. The threads are daemons, so none delays an exit."""

import asyncio
import inspect
import sys
import traceback
from collections.abc import Awaitable, Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from contextvars import copy_context
from threading import Thread
from time import monotonic
from typing import Any

HEARTBEAT = 0.02  # Seconds between the callbacks that show that an event loop is responsive.

if sys.platform == "win32":
    _DefaultLoop = asyncio.ProactorEventLoop
else:
    _DefaultLoop = asyncio.SelectorEventLoop


def in_thread(function: Callable[..., Any], /, *arguments: Any, **keywords: Any) -> Future[Any]:
    future = Future[Any]()

    def run() -> None:
        if future.set_running_or_notify_cancel():
            try:
                future.set_result(function(*arguments, **keywords))
            except StopIteration as error:  # An asyncio future cannot carry it, and would hang.
                future.set_exception(RuntimeError(f"It raised {error!r}"))
            except BaseException as error:
                future.set_exception(error)

    Thread(target=copy_context().run, args=(run,), daemon=True).start()
    return future


class _DaemonExecutor(ThreadPoolExecutor):
    """Runs `asyncio.to_thread` calls in daemon threads, which Python does not wait for at exit."""

    def submit(self, fn: Callable[..., Any], /, *args: Any, **kwargs: Any) -> Future[Any]:
        return in_thread(fn, *args, **kwargs)


class _ConnectionTrackingLoop(_DefaultLoop):
    """Records whether a connection was opened. A client that keeps one is tied to this loop."""

    has_connected = False

    async def create_connection(self, *args: Any, **kwargs: Any) -> Any:
        self.has_connected = True
        return await super().create_connection(*args, **kwargs)

    async def create_unix_connection(self, *args: Any, **kwargs: Any) -> Any:
        self.has_connected = True
        return await super().create_unix_connection(*args, **kwargs)

    async def subprocess_exec(self, *args: Any, **kwargs: Any) -> Any:
        self.has_connected = True
        return await super().subprocess_exec(*args, **kwargs)


class LoopJob:
    """Runs an awaitable on another thread's loop. Cancelling `outcome` stops it from starting."""

    def __init__(self, work: Awaitable[Any], loop: asyncio.AbstractEventLoop) -> None:
        self.outcome = Future[Any]()
        self.started: float | None = None
        self._work, self._loop = work, loop

    @contextmanager
    def running(self) -> Iterator[asyncio.Future[Any]]:
        """Start the job and yield its future result. If the block raises, cancel the job."""
        task = asyncio.run_coroutine_threadsafe(self._run(), self._loop)
        result = asyncio.wrap_future(self.outcome)
        try:
            yield result
        except BaseException:
            if self.outcome.cancel() and inspect.iscoroutine(self._work):
                self._work.close()  # Avoids Python's warning that a coroutine was never awaited.
            if not self.outcome.done():
                task.cancel()  # This takes effect only at the job's next `await`.
            raise
        finally:
            result.cancel()

    async def _run(self) -> None:
        if self.outcome.set_running_or_notify_cancel():
            self.started = monotonic()
            try:
                self.outcome.set_result(await self._work)
            except BaseException as error:  # Even `SystemExit`, which would end the whole loop.
                self.outcome.set_exception(error)


class LoopThread:
    def __init__(self) -> None:
        self.loop, self._closing = _ConnectionTrackingLoop(), asyncio.Event()
        self.loop.set_default_executor(_DaemonExecutor())
        self._last_heartbeat = monotonic()
        self._thread = Thread(target=self._run, daemon=True)
        self._thread.start()

    def seconds_blocked(self) -> float:
        return monotonic() - self._last_heartbeat

    def is_importing(self) -> bool:
        frame = sys._current_frames().get(self._thread.ident or 0)
        stack = traceback.walk_stack(frame) if frame else ()
        return any(each.f_code.co_filename.startswith("<frozen importlib") for each, _ in stack)

    def close(self) -> None:
        """Cancel the loop's remaining tasks. Does not wait, because the loop may be blocked."""
        self.loop.call_soon_threadsafe(self._closing.set)

    def _run(self) -> None:
        with asyncio.Runner(loop_factory=lambda: self.loop) as runner:
            asyncio.set_event_loop(self.loop)
            self._beat()
            runner.run(self._closing.wait())

    def _beat(self) -> None:
        self._last_heartbeat = monotonic()
        self.loop.call_later(HEARTBEAT, self._beat)
