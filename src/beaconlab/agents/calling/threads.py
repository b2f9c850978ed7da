"""Threads and event loops for an agent's code. The threads are daemons, so none delays an exit."""

import asyncio
import inspect
import os
import sys
import traceback
from collections.abc import Awaitable, Callable, Coroutine, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from contextvars import Context, copy_context
from functools import cache, partial
from queue import SimpleQueue
from threading import Lock, Thread
from time import monotonic
from typing import Any, TypeVar

HEARTBEAT = 0.02  # Seconds between the callbacks that show that an event loop is responsive.
T = TypeVar("T")
_starting = Lock()

if sys.platform == "win32":
    _DefaultLoop = asyncio.ProactorEventLoop
else:
    _DefaultLoop = asyncio.SelectorEventLoop


def in_thread(function: Callable[..., Any], /, *arguments: Any, **keywords: Any) -> Future[Any]:
    future = Future[Any]()
    job = (_fulfil, future, partial(function, *arguments, **keywords))
    Thread(target=copy_context().run, args=job, daemon=True).start()
    return future


def _fulfil(future: Future[T], function: Callable[[], T]) -> None:
    if future.set_running_or_notify_cancel():
        try:
            future.set_result(function())
        except StopIteration as error:  # An asyncio future cannot carry it, and would hang.
            future.set_exception(RuntimeError(f"It raised {error!r}"))
        except BaseException as error:
            future.set_exception(error)


class Worker:
    """One thread that runs functions in turn, for objects that only their own thread may use."""

    def __init__(self, context: Context) -> None:
        self._jobs = SimpleQueue[tuple[Callable[[], Any], Future[Any]] | None]()
        Thread(target=context.run, args=(self._work,), daemon=True).start()

    def submit(self, function: Callable[[], T]) -> Future[T]:
        self._jobs.put((function, future := Future[T]()))
        return future

    def close(self) -> None:
        self._jobs.put(None)

    def _work(self) -> None:
        for function, future in iter(self._jobs.get, None):
            _fulfil(future, function)


class InlineWorker:
    """A `Worker` that uses the caller's own thread. That is faster, but nothing can time it out."""

    def __init__(self, context: Context) -> None:
        self._context = context

    def submit(self, function: Callable[[], T]) -> Future[T]:
        self._context.run(_fulfil, future := Future[T](), function)
        if isinstance(error := future.exception(), KeyboardInterrupt):
            raise error
        return future

    def close(self) -> None:
        pass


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


@cache
def _background_loop(process: int) -> asyncio.AbstractEventLoop:
    """The argument makes a forked process start a loop of its own."""
    return LoopThread().loop


def running_loop() -> asyncio.AbstractEventLoop | None:
    try:
        return asyncio.get_running_loop()
    except RuntimeError:
        return None


def is_on_background_loop() -> bool:
    return bool(loop := running_loop()) and loop is _background_loop(os.getpid())


def on_background_loop(work: Coroutine[Any, Any, T], context: Context) -> Future[T]:
    """Run async code of a scenario or an own-loop agent. Cancelling the future cancels it.

    All of that code shares one loop, as in the user's own program, since an async client works on
    only one.
    """

    async def in_context() -> T:
        return await asyncio.create_task(work, context=context)

    with _starting:
        loop = _background_loop(os.getpid())
    return asyncio.run_coroutine_threadsafe(in_context(), loop)
