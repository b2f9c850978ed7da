"""Runs a design's trials concurrently into a run file, skipping what it already holds."""

import asyncio
from collections.abc import Callable, Sequence
from contextlib import aclosing
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

from beaconlab.agents.base import CallFailed
from beaconlab.agents.choose import Model
from beaconlab.errors import InputError
from beaconlab.simulator.session import Session
from beaconlab.study import database
from beaconlab.study.budget import Budget, Tab
from beaconlab.study.caller import Patience
from beaconlab.study.design import Design
from beaconlab.study.estimate import estimate
from beaconlab.study.manifest import Manifest, resumed
from beaconlab.study.run import Run
from beaconlab.study.schedule import Pairing, Trial, schedule, trial_count
from beaconlab.study.store import Store
from beaconlab.study.turns import PROVIDER_ERROR, Call
from beaconlab.study.workers import Job, ThisProcess, Workers

# This many provider errors in a row are an outage. Going on would only fill the run with them.
OUTAGE = 20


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
    spent: float = 0.0
    stopped: list[str] = field(default_factory=list)  # Why trials remain that a resume could run.


@dataclass
class _Lane:
    """One model's share of the run."""

    model: Model
    record: dict[str, Any]  # Its entry in the manifest.
    in_flight: int = 0
    ended: int = 0
    errors_in_a_row: int = 0
    last_error: str = ""

    @property
    def usable(self) -> bool:
        return bool(self.record["status"] == "ok")

    def give_up(self, status: str, reason: str) -> None:
        if self.usable:
            self.record.update(status=status, reason=reason)


async def run_study(
    design: Design,
    models: Sequence[Model],
    path: Path,
    options: Options,
    on_progress: Callable[[Progress], None] = lambda progress: None,
) -> Progress:
    async with aclosing(await _workers(options)) as workers:
        agents = {m.id: {"name": m.name, **await workers.describe(m)} for m in models}
        expected = _cost_of_a_pairing(design, models) if options.max_cost is not None else 0
        with database.writing(path, create=True) as connection:
            store, run = Store(connection), Run(connection)
            record = resumed(run.manifest, design, agents, asdict(options))
            before = run.manifest.get("models", {})
            for name in agents.keys() & before.keys():
                if options.retry_invalid or before[name]["status"] == "unavailable":
                    store.reopen_failures(name)
            store.save_manifest(record)
            spent = sum(run.spend(name).cost or 0 for name in before)
            lanes = [_Lane(model, record["models"][model.id]) for model in models]
            budget = Budget(options.max_cost, spent, run.dearest_pairing() or expected)
            runner = _Runner(
                design, options, workers, store, run, record, lanes, budget, on_progress
            )
            return await runner.go()


async def _workers(options: Options) -> Workers:
    if not options.cluster:
        return ThisProcess(options.patience)
    from beaconlab.study.cluster import Cluster  # Dask is an extra.

    return await Cluster.connect(options.cluster, options.patience)


def _cost_of_a_pairing(design: Design, models: Sequence[Model]) -> float:
    estimates = estimate(design, models, limit=len(next(design.clusters())))
    if unpriced := [each.model for each in estimates if each.cost is None]:
        raise InputError(
            f"--max-cost needs a price for {unpriced[0]}, and none is on record. "
            "Give the model a `price` in a study file, or cap the run with --limit."
        )
    return sum(each.cost or 0 for each in estimates)


@dataclass
class _Runner:
    design: Design
    options: Options
    workers: Workers
    store: Store
    run: Run
    manifest: Manifest
    lanes: list[_Lane]
    budget: Budget
    on_progress: Callable[[Progress], None]

    def __post_init__(self) -> None:
        self.progress = Progress(trial_count(self.design, self.options.limit) * len(self.lanes))
        self._trial_ended = asyncio.Event()

    async def go(self) -> Progress:
        try:
            async with asyncio.TaskGroup() as tasks:
                for pairing in schedule(self.design, self.options.limit):
                    if not await self._start(pairing, tasks):
                        break
        except ExceptionGroup as group:
            raise group.exceptions[0] from None
        for lane in self.lanes:
            if lane.ended and lane.errors_in_a_row == lane.ended:
                self._outage(lane)
        unusable = [lane for lane in self.lanes if not lane.usable]
        self.progress.stopped += [
            f"{lane.model.id} is {lane.record['status']}: {lane.record['reason']}"
            for lane in unusable
            if lane.record["status"] == "unavailable" or len(unusable) == len(self.lanes)
        ]
        return self.progress

    async def _start(self, pairing: Pairing, tasks: asyncio.TaskGroup) -> bool:
        """Starts a pairing's missing trials. False when no more should be started."""
        self.store.add_worlds(pairing)
        trials = [(lane, trial) for lane in self.lanes for trial in pairing.trials(lane.model.id)]
        missing = [(lane, trial) for lane, trial in trials if not self.run.is_finished(trial.id)]
        self._count([trial for lane, trial in trials if (lane, trial) not in missing])
        await asyncio.sleep(0)  # Making worlds and skipping trials must not starve the calls.
        jobs = [(lane, self._job(lane, trial)) for lane, trial in missing if lane.usable]
        if not jobs:
            return any(lane.usable for lane in self.lanes)
        paid = sum(_cost(call) for _, job in jobs for call in job.recorded)
        # A pair that an interruption left half done is finished, or what it cost is wasted.
        begun = paid or len(missing) % len(pairing.worlds)
        await self._until(lambda: begun or self.budget.admits_another() or not self.budget.busy)
        if not (begun or self.budget.admits_another()):
            self.progress.stopped.append(
                f"Stopped at ${self.budget.spent:.4f}: another pair would pass the --max-cost of "
                f"${self.budget.cap:g}. Raise it to go on."
            )
            return False
        tab = self.budget.open(len(jobs), paid)
        for lane, job in jobs:
            await self._until(lambda lane=lane: lane.in_flight < self.options.patience.connections)  # type: ignore[misc]
            lane.in_flight += 1
            tasks.create_task(self._play(lane, job, tab))
        return True

    async def _play(self, lane: _Lane, job: Job, tab: Tab) -> None:
        trial_id = job.trial.id

        def record(call: Call) -> None:
            self.store.add_call(trial_id, call)
            self.budget.charge(tab, _cost(call))

        try:
            if lane.usable:
                session = Session(job.trial.world, job.trial.condition)
                self.store.begin(job.trial, session)
                played = await self.workers.play(job, session, record)
                self.store.finish(trial_id, played)
                self._ended(lane, played.score.invalid_reason)
        except CallFailed as failure:
            lane.give_up(failure.kind, failure.message)
            self.store.save_manifest(self.manifest)
        finally:
            lane.in_flight -= 1
            self.budget.trial_ended(tab)
            self._trial_ended.set()

    def _ended(self, lane: _Lane, invalid_reason: str | None) -> None:
        lane.ended += 1
        if invalid_reason and invalid_reason.startswith(PROVIDER_ERROR):
            lane.errors_in_a_row += 1
            lane.last_error = invalid_reason.removeprefix(f"{PROVIDER_ERROR}: ")
            if lane.errors_in_a_row == OUTAGE:
                self._outage(lane)
        else:
            lane.errors_in_a_row = 0
        self._advance(invalid_reason)

    def _outage(self, lane: _Lane) -> None:
        count = f"{lane.errors_in_a_row} in a row" if lane.errors_in_a_row > 1 else "one"
        lane.give_up("unavailable", f"its trials end in errors ({count}). {lane.last_error}")
        self.store.save_manifest(self.manifest)

    def _job(self, lane: _Lane, trial: Trial) -> Job:
        return Job(trial, lane.model, self.design.study.limits, self.run.answered(trial.id))

    def _count(self, finished: list[Trial]) -> None:
        for trial in finished:
            self._advance(next(self.run.rows(trial.id)).invalid_reason)

    def _advance(self, invalid_reason: str | None) -> None:
        self.progress.done += 1
        self.progress.invalid += invalid_reason is not None
        self.progress.spent = self.budget.spent
        self.on_progress(self.progress)

    async def _until(self, ready: Callable[[], object]) -> None:
        while not ready():
            self._trial_ended.clear()
            await self._trial_ended.wait()


def _cost(call: Call) -> float:
    return (call.reply and call.reply.usage.cost) or 0.0
