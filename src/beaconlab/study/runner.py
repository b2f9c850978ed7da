"""Runs a design's trials concurrently into a run file, skipping what it already holds."""

import asyncio
from collections.abc import Callable, Sequence
from contextlib import AsyncExitStack
from dataclasses import asdict, dataclass, field
from functools import partial
from pathlib import Path
from typing import NamedTuple

from beaconlab.agents.base import Agent
from beaconlab.agents.choose import Model
from beaconlab.agents.team import Team
from beaconlab.simulator.session import Session
from beaconlab.study import database
from beaconlab.study.budget import Budget
from beaconlab.study.caller import Caller, Halted, Patience
from beaconlab.study.design import Design
from beaconlab.study.estimate import cost_of_a_trial
from beaconlab.study.freeze import Freeze
from beaconlab.study.manifest import resumed
from beaconlab.study.run import Run
from beaconlab.study.schedule import Pairing, Trial, schedule, trial_count
from beaconlab.study.store import Store
from beaconlab.study.turns import Call, is_provider_error, play

# Replies on their way are already paid for, so a run that must stop waits this long for them.
GRACE_SECONDS = 10


@dataclass(frozen=True)
class Options:
    limit: int | None = None  # Trials for each model.
    max_cost: float | None = None
    retry_invalid: bool = False
    cluster: str | None = None
    patience: Patience = Patience()


@dataclass
class Progress:
    total: int
    done: int = 0
    invalid: int = 0
    provider_errors: int = 0  # The invalid trials that `retry_invalid` would go on with.
    spent: float = 0.0
    stopping: bool = False  # Only waiting for replies on their way.
    stopped: list[str] = field(default_factory=list)  # Why trials remain that a resume could run.


async def run_study(
    design: Design,
    models: Sequence[Model],
    path: Path,
    options: Options,
    on_progress: Callable[[Progress], None] = lambda progress: None,
    freeze: Freeze | None = None,
) -> Progress:
    # Even where none is asked for, since the run may have a lock of its own.
    freeze = freeze or Freeze(design, models, options.limit, options.max_cost)
    async with AsyncExitStack() as stack:
        # Whatever can be refused without the run file comes first, so that none is left behind.
        estimates = {} if options.max_cost is None else cost_of_a_trial(design, models)
        agents = await _open_agents(models, options, stack)
        connection = stack.enter_context(database.writing(path, create=True))
        run, store = Run(connection), Store(connection)

        described = [(model, agents[model.id].describe()) for model in models]
        manifest = resumed(run.manifest, design, described, asdict(options))
        manifest |= freeze.label(run.manifest)
        for name, record in run.manifest.get("models", {}).items():
            if name in agents and (options.retry_invalid or record["status"] == "unavailable"):
                store.reopen_provider_errors(name)
        store.save_manifest(manifest)

        budget = Budget(options.max_cost, design.study.limits.turns, estimates, run)
        callers = {
            model.id: Caller(
                model, agents[model.id], options.patience, partial(store.mark_model, model.id)
            )
            for model in models
        }
        return await _Runner(design, options, callers, budget, run, store, on_progress).go()


async def _open_agents(
    models: Sequence[Model], options: Options, stack: AsyncExitStack
) -> dict[str, Agent]:
    timeout, cluster = options.patience.timeout, None
    if options.cluster:
        from beaconlab.study.cluster import connect  # Dask is an extra.

        cluster = await stack.enter_async_context(connect(options.cluster, options.patience))
    # Entries that differ only in their teams share an agent, so a local model is loaded once.
    opened = {}
    for key, each in {each.key: each for model in models for each in model.cast()}.items():
        opened[key] = await cluster.agent(each) if cluster else each.agent(timeout)
        stack.push_async_callback(opened[key].close)
    return {m.id: Team(m, opened) if m.members else opened[m.key] for m in models}


class _Job(NamedTuple):
    id: str
    trial: Trial


@dataclass
class _Runner:
    design: Design
    options: Options
    callers: dict[str, Caller]
    budget: Budget
    run: Run
    store: Store
    on_progress: Callable[[Progress], None]

    def __post_init__(self) -> None:
        total = trial_count(self.design, self.options.limit) * len(self.callers)
        self._progress = Progress(total, spent=self.budget.spent)
        self._playing: dict[str, set[asyncio.Task[None]]] = {name: set() for name in self.callers}
        self._trial_ended = asyncio.Event()
        self._error: BaseException | None = None

    async def go(self) -> Progress:
        try:
            await self._start_trials()
            await self._until(self._is_idle)
        finally:
            await self._wind_down()
        for caller in self.callers.values():
            caller.conclude()
        faults = {name: caller.fault for name, caller in self.callers.items() if caller.fault}
        # That a model cannot take part is a finding, unless it leaves no others.
        self._progress.stopped += [
            f"{name} is {fault.kind}: {fault.message}"
            for name, fault in faults.items()
            if fault.kind == "unavailable" or len(faults) == len(self.callers)
        ]
        return self._progress

    async def _start_trials(self) -> None:
        for pairing in schedule(self.design, self.options.limit):
            if all(caller.halted for caller in self.callers.values()):
                return
            self.store.add_worlds(pairing)
            jobs = self._missing(pairing)
            if not jobs:
                # Skipping must not starve the calls. Yielding before a start, though, would leave
                # free connections idle behind each burst of replies.
                await asyncio.sleep(0)
                continue
            if not await self._affordable(jobs):
                self._progress.stopped.append(
                    f"Stopped at ${self.budget.spent:.4f}: another pair could pass the --max-cost "
                    f"of ${self.budget.cap:g}. Raise it to go on."
                )
                return
            await self._start(jobs)

    def _missing(self, pairing: Pairing) -> list[_Job]:
        jobs = []
        for model, caller in self.callers.items():
            for trial in pairing.trials(model):
                job = _Job(trial.id, trial)
                if self.run.is_finished(job.id):
                    self._count(self.run.invalid_reason(job.id))
                elif not caller.halted:
                    jobs.append(job)
        return jobs

    async def _affordable(self, jobs: list[_Job]) -> bool:
        models = [job.trial.model for job in jobs]
        await self._until(lambda: self.budget.admits_beside_others(models) or self._is_idle())
        begun = any(self.run.is_begun(job.id) for job in jobs)
        return self.budget.admits_beside_others(models) or self.budget.admits_alone(models, begun)

    async def _start(self, jobs: list[_Job]) -> None:
        sessions = [Session(job.trial.world, job.trial.condition) for job in jobs]
        # Stored together, so that a resume knows which pairs it has to complete.
        self.store.begin(zip((job.trial for job in jobs), sessions, strict=True))
        for job, session in zip(jobs, sessions, strict=True):
            model = job.trial.model
            await self._until(partial(self._has_room, model))
            recorded = self.run.answered(job.id)
            self.budget.open(job.id, model, sum(call.cost for call in recorded))
            task = asyncio.create_task(self._play(job, session, recorded))
            task.add_done_callback(partial(self._ended, job))
            self._playing[model].add(task)

    async def _play(self, job: _Job, session: Session, recorded: list[Call]) -> None:
        def record(call: Call) -> None:
            self.store.add_call(job.id, call)
            self.budget.charge(job.id, call.cost)

        caller = self.callers[job.trial.model]
        ask = partial(caller.ask, record=record)
        try:
            played = await play(job.trial, session, self.design.study.limits, recorded, ask)
        except Halted:
            return  # The trial stays open, and a resume takes it up at this call.
        self.store.finish(job.id, played)
        if not is_provider_error(played.score.invalid_reason):
            self.budget.learn_from(job.id)
        if self.budget.cap is not None:
            caller.require_usage()
        self._count(played.score.invalid_reason)

    def _ended(self, job: _Job, task: asyncio.Task[None]) -> None:
        self._playing[job.trial.model].remove(task)
        self.budget.close(job.id)
        if not task.cancelled() and (error := task.exception()):
            self._error = self._error or error
        self._trial_ended.set()

    async def _wind_down(self) -> None:
        if not (tasks := [task for each in self._playing.values() for task in each]):
            return
        for caller in self.callers.values():
            caller.halt()
        try:
            self._progress.stopping = True
            self.on_progress(self._progress)
            await asyncio.wait(tasks, timeout=GRACE_SECONDS)
        finally:
            for task in tasks:
                task.cancel()
            await asyncio.wait(tasks)

    def _count(self, invalid_reason: str | None) -> None:
        self._progress.done += 1
        self._progress.invalid += invalid_reason is not None
        self._progress.provider_errors += is_provider_error(invalid_reason)
        self._progress.spent = self.budget.spent
        self.on_progress(self._progress)

    def _has_room(self, model: str) -> bool:
        return len(self._playing[model]) < self.options.patience.connections

    def _is_idle(self) -> bool:
        return not any(self._playing.values())

    async def _until(self, ready: Callable[[], bool]) -> None:
        """Raises what a trial raised, such as a full disk."""
        while not (self._error or ready()):
            self._trial_ended.clear()
            await self._trial_ended.wait()
        if self._error:
            raise self._error
