"""Calls async code from ordinary code, even inside a running event loop such as a notebook's."""

import asyncio
from collections.abc import Callable, Coroutine
from concurrent.futures import ThreadPoolExecutor
from functools import wraps
from typing import Any, ParamSpec, TypeVar

from beaconlab.agents.calling.dispatch import separate_agent_loop

P = ParamSpec("P")
T = TypeVar("T")


def blocking(method: Callable[P, Coroutine[Any, Any, T]]) -> Callable[P, T]:
    """Make a blocking version of an `_async` method, with the same signature and docstring."""

    @wraps(method)
    def twin(*args: P.args, **kwargs: P.kwargs) -> T:
        return _wait_for(method(*args, **kwargs))

    twin.__name__ = method.__name__.removesuffix("_async")
    return twin


@separate_agent_loop()
def _wait_for(work: Coroutine[Any, Any, T]) -> T:
    try:
        asyncio.get_running_loop()
    except RuntimeError:
        pass
    else:
        return _in_a_thread(work)
    return asyncio.run(work)


def _in_a_thread(work: Coroutine[Any, Any, T]) -> T:
    loop = asyncio.new_event_loop()
    task = loop.create_task(work)

    def run() -> T:
        with asyncio.Runner(loop_factory=lambda: loop) as runner:
            return runner.get_loop().run_until_complete(task)

    with ThreadPoolExecutor(1) as thread:
        try:
            return thread.submit(run).result()
        except KeyboardInterrupt:
            loop.call_soon_threadsafe(task.cancel)  # Stop cleanly, so the run can be resumed.
            raise
