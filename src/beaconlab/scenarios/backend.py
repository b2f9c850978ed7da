"""One trial's state: sets it up, calls tools on it, reads it, and tears it down.

The user's code for one trial all runs on one thread, as a SQLite connection demands. If any of it
is async, that is the thread of the event loop that all trials share.
"""

import inspect
import json
import sqlite3
from collections.abc import Callable
from concurrent.futures import Future, wait
from contextlib import (
    AbstractAsyncContextManager,
    AbstractContextManager,
    AsyncExitStack,
    ExitStack,
    asynccontextmanager,
    contextmanager,
)
from contextvars import copy_context
from copy import deepcopy
from functools import partial
from typing import Any

from beaconlab.agents.calling.threads import InlineWorker, Worker, on_background_loop, running_loop
from beaconlab.core.link import MOST_TOOL_SECONDS, CallResult, SharedState, as_text, error_text
from beaconlab.errors import InputError
from beaconlab.notices import notify
from beaconlab.rules.policy import described
from beaconlab.scenarios.case import Case
from beaconlab.scenarios.scenario import Scenario
from beaconlab.scenarios.states import Json, encode
from beaconlab.scenarios.tools import Arguments, Tool

MOST_STATE_BYTES = 5_000_000  # Of JSON. Each trial stores its starting state.
UNSEEN: Json = {"$type": "unseen"}  # The snapshot of a backend that Beacon cannot read.


class Backend:
    def __init__(self, scenario: Scenario, case: Case, is_brief: bool = False) -> None:
        """With `is_brief`, the caller promises to use and close it on this one thread."""
        self._scenario, self._context = scenario, copy_context()
        # On a running loop's thread, a tool could not use `asyncio.run`.
        worker = InlineWorker if is_brief and not running_loop() else Worker
        self._worker = None if scenario.is_async else worker(self._context)
        self._cleanup, self._async_cleanup = ExitStack(), AsyncExitStack()
        self._async_cleanup.push(self._cleanup)
        self._running: Future[Any] | None = None
        self._is_closed = False
        try:
            self.value = self._set_up(_copy_of(case.state))
            self.start = self.snapshot()
            if len(json.dumps(self.start)) > MOST_STATE_BYTES:
                raise InputError(
                    f"The state is over {MOST_STATE_BYTES // 10**6} MB as JSON. Give a case only "
                    "the records that it needs, or select them with the scenario's `snapshot`."
                )
        except BaseException:
            self.close()
            raise

    def call(self, tool: Tool, arguments: Arguments) -> CallResult:
        """Raises `TimeoutError` if the tool does not return."""
        outcome = self._start(partial(tool.call, self.value, arguments), as_text)
        if error := outcome.exception(MOST_TOOL_SECONDS):
            return CallResult(error_text(error), has_raised=True)
        return CallResult(outcome.result())

    def change(self, function: Callable[[Any], object]) -> None:
        self._result("event", self._start(partial(function, self.value)))

    def snapshot(self) -> Json:
        own = self._scenario.snapshot
        if not (own or self._scenario.is_isolated):
            return UNSEEN
        read = _given(own, self.value) if own else lambda: self.value
        return self._result("snapshot", self._start(read, encode))

    def shared(self) -> SharedState:
        def bound(tool: Tool, /, **arguments: Any) -> Any:
            return self._start(partial(tool.call, self.value, arguments)).result()

        tools: dict[str, Callable[..., Any]] = {
            name: partial(bound, tool) for name, tool in self._scenario.tools.items()
        }
        return SharedState(self.value, self._context.copy(), tools, not self._worker)

    def close(self) -> None:
        if self._is_closed:
            return
        is_busy = self._running and not self._running.done()
        if self._worker:
            closing = self._start(self._cleanup.close)
            self._worker.close()
        else:
            self._context = self._context.copy() if is_busy else self._context
            closing = self._start(self._async_cleanup.aclose)
        self._is_closed = True
        # A tool that hangs must not hold up Ctrl-C.
        if not (closing.done() or is_busy):
            wait([closing], MOST_TOOL_SECONDS)
        if closing.done() and (error := closing.exception()):
            notify(f"The scenario's tear-down failed: {described(error)}")

    def _set_up(self, data: Any) -> Any:
        if not (setup := self._scenario.setup):
            return data
        last = self._cleanup.enter_context(ExitStack())  # It is closed after the tear-down.
        made = self._result("setup", self._start(_given(setup, data), self._entered))
        if isinstance(made, sqlite3.Connection):
            last.callback(made.close)
        return data if made is None else made

    def _entered(self, made: Any) -> Any:
        """The backend that `setup` gave, in any of its forms. The result may have to be awaited."""
        if inspect.isasyncgen(made):
            return self._async_cleanup.enter_async_context(asynccontextmanager(lambda: made)())
        if inspect.isgenerator(made):
            return self._cleanup.enter_context(contextmanager(lambda: made)())
        if isinstance(made, AbstractContextManager):
            inner = self._cleanup.enter_context(made)
            return made if inner is None and not hasattr(made, "gen") else inner
        if isinstance(made, AbstractAsyncContextManager) and not self._worker:
            return self._async_cleanup.enter_async_context(made)
        return made

    def _start(
        self, function: Callable[[], Any], then: Callable[[Any], Any] = lambda result: result
    ) -> Future[Any]:
        """Run `function`, and pass its result to `then`, both on this backend's thread."""
        if self._is_closed:
            raise TimeoutError("The trial is over.")

        async def on_loop() -> Any:
            try:
                return await _awaited(then(await _awaited(function())))
            except SystemExit as error:  # That would end the loop.
                raise RuntimeError(f"It raised {error!r}") from error

        def on_worker() -> Any:
            result = function()
            if inspect.isawaitable(result):  # From a plain function that wraps an async one.
                result = on_background_loop(_awaited(result), copy_context()).result()
            return then(result)

        worker, context = self._worker, self._context
        self._running = (
            worker.submit(on_worker) if worker else on_background_loop(on_loop(), context)
        )
        return self._running

    def _result(self, label: str, outcome: Future[Any]) -> Any:
        if not (outcome.done() or wait([outcome], MOST_TOOL_SECONDS).done):
            raise InputError(f"The scenario's `{label}` took over {MOST_TOOL_SECONDS:g} seconds.")
        if (error := outcome.exception()) and not isinstance(error, InputError):
            raise InputError(f"The scenario's `{label}` failed: {described(error)}")
        return outcome.result()


async def _awaited(result: Any) -> Any:
    return await result if inspect.iscoroutine(result) else result


def _given(function: Callable[..., Any], value: Any) -> Callable[[], Any]:
    """The function with `value` as its argument, unless it takes none."""
    return partial(function, value) if inspect.signature(function).parameters else function


def _copy_of(state: Any) -> Any:
    try:
        return deepcopy(state)
    except Exception as error:
        raise InputError(
            f"A case's `state` cannot be copied ({error}). Keep it to data, and give the scenario "
            "a `setup` that makes a database or a client from that."
        ) from None
