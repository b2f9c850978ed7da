"""Plays trials concurrently into a run file, skipping what it already holds."""

import asyncio
from collections.abc import Callable, Iterable, Sequence
from contextlib import closing
from dataclasses import dataclass, field, replace
from functools import partial
from typing import NamedTuple

from beaconlab.core.kind import kind_of
from beaconlab.core.session import TrialSession
from beaconlab.core.trial import ModelCall, Trial, is_provider_error
from beaconlab.running.budget import Budget
from beaconlab.running.caller import Caller, CallOptions, Halted
from beaconlab.running.server_check import ServerCheck
from beaconlab.running.turns import play
from beaconlab.storage.reader import RunReader
from beaconlab.storage.writer import RunWriter
from beaconlab.study.spec import Limits


@dataclass
class Progress:
    total: int
    done: int = 0
    invalid: int = 0
    provider_errors: int = 0  # The invalid trials that `retry_invalid` would go on with.
    spent: float = 0.0
    stopping: bool = False  # Only waiting for replies on their way.
    stopped: list[str] = field(default_factory=list)  # Why trials remain that a resume could run.

    def after(self, earlier: "Progress") -> "Progress":
        """The two runs counted as one. They share a budget, so `spent` already covers both."""
        return replace(
            self,
            total=earlier.total + self.total,
            done=earlier.done + self.done,
            invalid=earlier.invalid + self.invalid,
            provider_errors=earlier.provider_errors + self.provider_errors,
        )


class _Job(NamedTuple):
    id: str
    trial: Trial
    limits: Limits


@dataclass
class Runner:
    patience: CallOptions
    callers: dict[str, Caller]
    budget: Budget
    run: RunReader
    store: RunWriter
    progress: Progress
    on_progress: Callable[[Progress], None]
    server_check: ServerCheck | None = None

    def __post_init__(self) -> None:
        self._playing: dict[str, set[asyncio.Task[None]]] = {name: set() for name in self.callers}
        self._trial_ended = asyncio.Event()
        self._files_read: dict[str, dict[str, str | None]] = {}
        self._error: BaseException | None = None

    async def play(self, pairings: Iterable[Sequence[Trial]], limits: Limits) -> None:
        """Plays until every trial has ended, the models have halted or the budget is spent."""
        try:
            await self._start_trials(pairings, limits)
            await self._until(self._is_idle)
        finally:
            await self._wind_down()

    def conclude(self) -> None:
        self.progress.spent = self.budget.spent
        if self.budget.has_refused:
            self.progress.stopped.append(self.budget.refusal())
        for caller in self.callers.values():
            caller.conclude()
        faults = {name: caller.fault for name, caller in self.callers.items() if caller.fault}
        # That a model cannot take part is a finding, unless it leaves no others.
        self.progress.stopped += [
            f"{name} is {fault.kind}: {fault.message}"
            for name, fault in faults.items()
            if fault.kind == "unavailable" or len(faults) == len(self.callers)
        ]

    async def _start_trials(self, pairings: Iterable[Sequence[Trial]], limits: Limits) -> None:
        for pairing in pairings:
            if all(caller.halted for caller in self.callers.values()):
                return
            jobs = self._missing(pairing, limits)
            if not jobs:
                # Skipping must not starve the calls. Yielding before a start, though, would leave
                # free connections idle behind each burst of replies.
                await asyncio.sleep(0)
                continue
            await self._until(partial(self._may_start, jobs))
            if self.budget.has_refused:
                return
            await self._start(jobs)

    def _missing(self, pairing: Sequence[Trial], limits: Limits) -> list[_Job]:
        jobs = []
        for job in (_Job(trial.id, trial, limits) for trial in pairing):
            if self.run.is_finished(job.id):
                self._count(self.run.invalid_reason(job.id))
            elif not self.callers[job.trial.model].halted:
                jobs.append(job)
        return jobs

    def _may_start(self, jobs: list[_Job]) -> bool:
        """Near the cap pairings go one at a time, so that it leaves few trials half played."""
        if self.budget.cap is None or self._is_idle():
            return True
        playing = [model for model, tasks in self._playing.items() for _ in tasks]
        models = [*playing, *(job.trial.model for job in jobs)]
        return self.budget.is_likely_to_cover(models, jobs[0].limits.turns)

    async def _start(self, jobs: list[_Job]) -> None:
        sessions = list(map(self._session, jobs))
        # Stored together, so that a resume knows which pairs it has to complete.
        self.store.begin((j.trial, s.openings) for j, s in zip(jobs, sessions, strict=True))
        for job, session in zip(jobs, sessions, strict=True):
            model = job.trial.model
            await self._until(partial(self._has_room, model))
            recorded = self.run.answered(job.id)
            task = asyncio.create_task(self._play(job, session, recorded))
            task.add_done_callback(partial(self._ended, job))
            self._playing[model].add(task)

    def _session(self, job: _Job) -> TrialSession:
        if kind_of(job.trial.world).repeatable:
            return TrialSession.of(job.trial)
        write = partial(self.store.add_to_journal, job.id)
        return TrialSession.of(job.trial, replace(self.run.journal(job.id), write=write))

    async def _play(self, job: _Job, session: TrialSession, recorded: list[ModelCall]) -> None:
        def record(call: ModelCall) -> None:
            if not job.trial.replay:
                self._note_files_read(job.trial.model)
            self.store.add_call(job.id, call)

        ask = partial(self.callers[job.trial.model].ask, record=record, account=job.id)
        try:
            with closing(session):
                await play(job.trial, session, job.limits, recorded, ask)
        except Halted:
            return  # The trial stays open, and a resume takes it up at this call.
        self.store.finish(job.trial, session.trace, score := session.score())
        self._count(score.invalid_reason)
        if self.server_check and not score.invalid_reason:
            await self.server_check.after(job.trial)

    def _note_files_read(self, model: str) -> None:
        """Before the reply that they shaped is stored, so that a resume can check them."""
        if (files := self.callers[model].agent.files_read()) != self._files_read.get(model, {}):
            self.store.update_model(model, {"files_read": files})
            self._files_read[model] = files

    def _ended(self, job: _Job, task: asyncio.Task[None]) -> None:
        self._playing[job.trial.model].remove(task)
        if not task.cancelled() and (error := task.exception()):
            self._error = self._error or error
        self._trial_ended.set()

    async def _wind_down(self) -> None:
        if not (tasks := [task for each in self._playing.values() for task in each]):
            return
        for caller in self.callers.values():
            caller.halt()
        try:
            self.progress.stopping = True
            self.on_progress(self.progress)
            await asyncio.wait(tasks, timeout=self.patience.grace)
        finally:
            for task in tasks:
                task.cancel()
            await asyncio.wait(tasks)

    def _count(self, invalid_reason: str | None) -> None:
        self.progress.done += 1
        self.progress.invalid += invalid_reason is not None
        self.progress.provider_errors += is_provider_error(invalid_reason)
        self.progress.spent = self.budget.spent
        self.on_progress(self.progress)

    def _has_room(self, model: str) -> bool:
        return len(self._playing[model]) < self.patience.connections

    def _is_idle(self) -> bool:
        return not any(self._playing.values())

    async def _until(self, ready: Callable[[], bool]) -> None:
        """Raises what a trial raised, such as a full disk."""
        while not (self._error or ready()):
            self._trial_ended.clear()
            await self._trial_ended.wait()
        if self._error:
            raise self._error
