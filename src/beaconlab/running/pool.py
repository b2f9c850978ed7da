"""Runs tasks that call models concurrently, counts their progress, and stops them cleanly."""

import asyncio
from collections.abc import AsyncIterator, Callable, Coroutine
from contextlib import asynccontextmanager
from dataclasses import dataclass, field, replace

from beaconlab.running.budget import Budget
from beaconlab.running.caller import Caller, CallOptions


@dataclass
class Progress:
    total: int
    done: int = 0
    invalid: int = 0
    provider_errors: int = 0  # Invalid trials that --retry-invalid would continue.
    spent: float = 0.0
    stopping: bool = False  # True while waiting for the last requests in flight.
    stopped: list[str] = field(default_factory=list)  # Why work was left for a resume.

    def after(self, earlier: "Progress") -> "Progress":
        """Add an earlier run's counts to these. They share a budget, so `spent` has both."""
        return replace(
            self,
            total=earlier.total + self.total,
            done=earlier.done + self.done,
            invalid=earlier.invalid + self.invalid,
            provider_errors=earlier.provider_errors + self.provider_errors,
        )


@dataclass
class TaskPool:
    """Runs concurrent tasks, each of which plays a trial or asks a reader model one question.

    `callers` is keyed by model id.
    """

    callers: dict[str, Caller]
    options: CallOptions
    budget: Budget
    progress: Progress
    on_progress: Callable[[Progress], None]

    def __post_init__(self) -> None:
        self.tasks: dict[str, set[asyncio.Task[None]]] = {name: set() for name in self.callers}
        self._task_ended = asyncio.Event()
        self._error: BaseException | None = None

    @asynccontextmanager
    async def running(self) -> AsyncIterator[None]:
        """Wait for the tasks that the block starts, or stop them after an error or interrupt."""
        try:
            yield
            await self.wait_until(self.is_idle)
        finally:
            await self._stop()

    def start(self, model: str, work: Coroutine[None, None, None]) -> None:
        def ended(task: asyncio.Task[None]) -> None:
            self.tasks[model].remove(task)
            if not task.cancelled() and (error := task.exception()):
                self._error = self._error or error
            self._task_ended.set()

        self.tasks[model].add(task := asyncio.create_task(work))
        task.add_done_callback(ended)

    def is_idle(self) -> bool:
        return not any(self.tasks.values())

    async def wait_for_room(self, model: str) -> None:
        await self.wait_until(lambda: len(self.tasks[model]) < self.options.connections)

    async def wait_until(self, ready: Callable[[], bool]) -> None:
        """Raises the first error that a task raised, such as that of a full disk."""
        while not (self._error or ready()):
            self._task_ended.clear()
            await self._task_ended.wait()
        if self._error:
            raise self._error

    def count_done(self, is_invalid: bool) -> None:
        self.progress.done += 1
        self.progress.invalid += is_invalid
        self.progress.spent = self.budget.spent
        self.on_progress(self.progress)

    def conclude(self) -> None:
        self.progress.spent = self.budget.spent
        if self.budget.has_refused:
            self.progress.stopped.append(self.budget.refusal())
        for caller in self.callers.values():
            caller.conclude()
        faults = {name: caller.fault for name, caller in self.callers.items() if caller.fault}
        # A model that lacks a needed ability, such as tool calls, is reported as a result. It
        # counts as unfinished work only if every model has failed.
        self.progress.stopped += [
            f"{name} is {fault.kind}: {fault.message}"
            for name, fault in faults.items()
            if fault.kind == "unavailable" or len(faults) == len(self.callers)
        ]

    async def _stop(self) -> None:
        if not (tasks := [task for each in self.tasks.values() for task in each]):
            return
        for caller in self.callers.values():
            caller.halt()
        try:
            self.progress.stopping = True
            self.on_progress(self.progress)
            await asyncio.wait(tasks, timeout=self.options.grace)
        finally:
            for task in tasks:
                task.cancel()
            await asyncio.wait(tasks)
