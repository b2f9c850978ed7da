"""Plays trials concurrently into a run file, skipping those that are already finished."""

import asyncio
from collections.abc import Iterable, Sequence
from contextlib import closing
from dataclasses import dataclass, field, replace
from functools import partial

from beaconlab.core.journal import JournalEntry
from beaconlab.core.kind import kind_of
from beaconlab.core.session import TrialSession
from beaconlab.core.trial import ModelCall, Trial, is_provider_error
from beaconlab.running.caller import Halted
from beaconlab.running.pool import TaskPool
from beaconlab.running.server_check import ServerCheck
from beaconlab.running.turns import has_own_loop, play
from beaconlab.storage.reader import RunReader
from beaconlab.storage.writer import RunWriter
from beaconlab.study.spec import Limits


@dataclass
class Runner:
    pool: TaskPool
    run: RunReader
    store: RunWriter
    server_check: ServerCheck | None = None
    _files_read: dict[str, dict[str, str | None]] = field(default_factory=dict)
    _is_alone = False  # Whether no trial may start until the newest one has ended.

    async def play(self, pairings: Iterable[Sequence[Trial]], limits: Limits) -> None:
        """Play until all trials end, the models halt or the budget is spent.

        A pairing is the trials that start together: one cluster in one condition, for every model.
        """
        async with self.pool.running():
            for pairing in pairings:
                if all(caller.halted for caller in self.pool.callers.values()):
                    break
                if not (trials := self._unfinished(pairing)):
                    # Give running trials a turn while finished ones are skipped. Doing this before
                    # every new trial too would start them too slowly to keep the connections busy.
                    await asyncio.sleep(0)
                    continue
                await self.pool.wait_until(partial(self._may_start, trials, limits))
                if any(map(self._is_lost_if_stopped, trials)):
                    self.pool.budget.refuse_unless_covered(each.model for each in trials)
                if self.pool.budget.has_refused:
                    break
                await self._start(trials, limits)

    def _unfinished(self, pairing: Sequence[Trial]) -> list[Trial]:
        trials = []
        for trial in pairing:
            if self.run.is_finished(id := trial.id):
                self._count(self.run.invalid_reason(id))
            elif not self.pool.callers[trial.model].halted:
                trials.append(trial)
        return trials

    def _may_start(self, trials: list[Trial], limits: Limits) -> bool:
        """Whether to start these trials now. If the budget may not cover both them and the running
        trials, they wait, so that few trials are left half-played when the cap is reached.
        """
        if self.pool.budget.cap is None or self.pool.is_idle():
            return True
        playing = [model for model, tasks in self.pool.tasks.items() for _ in tasks]
        models = [*playing, *(trial.model for trial in trials)]
        return self.pool.budget.is_likely_to_cover(models, limits.turns)

    def _is_lost_if_stopped(self, trial: Trial) -> bool:
        """Such a trial would be invalid for good, which a gate counts against the agent."""
        has_loop = self.pool.callers[trial.model].agent.runs_own_loop
        return has_loop or kind_of(trial.world).is_lost_if_stopped(trial.world)

    async def _start(self, trials: list[Trial], limits: Limits) -> None:
        sessions = [(trial, self._session(trial)) for trial in trials]
        # Store all of the pairing's trials before any starts, so a resume knows which go together.
        self.store.begin((trial, session.openings) for trial, session in sessions)
        for trial, session in sessions:
            await self.pool.wait_for_room(trial.model)
            agent = self.pool.callers[trial.model].agent
            is_alone = session.kind.must_run_alone(trial.world, agent.runs_own_loop)
            if is_alone or self._is_alone:
                await self.pool.wait_until(self.pool.is_idle)
            self._is_alone = is_alone
            self.pool.start(trial.model, self._play(trial, session, limits))

    def _session(self, trial: Trial) -> TrialSession:
        if kind_of(trial.world).repeatable:
            return TrialSession.of(trial)
        journal, loop = self.run.journal(trial.id), asyncio.get_running_loop()
        if has_own_loop(self.run.answered(trial.id)):  # That agent is gone, so nothing more runs.
            return TrialSession.of(trial, journal)

        async def add(position: int, entry: JournalEntry | None) -> None:
            self.store.add_to_journal(trial.id, position, entry)

        def write(position: int, entry: JournalEntry | None) -> None:
            # Steps run in a thread of their own, and the run file belongs to the loop's thread.
            asyncio.run_coroutine_threadsafe(add(position, entry), loop).result()

        return TrialSession.of(trial, replace(journal, write=write))

    async def _play(self, trial: Trial, session: TrialSession, limits: Limits) -> None:
        id = trial.id  # The id is a hash, so it is computed once.

        recorded = self.run.answered(id)
        costs = [call.cost or 0.0 for call in recorded]

        def record(call: ModelCall) -> None:
            costs.append(call.cost or 0.0)
            if not trial.replay:
                self._note_files_read(trial.model)
            self.store.add_call(id, call)

        ask = partial(self.pool.callers[trial.model].ask, record=record, account=id)
        try:
            with closing(session):
                await play(trial, session, limits, recorded, ask)
        except Halted:
            return  # The trial stays open, and a resume continues from this call.
        score = session.score(self.run.is_read and not trial.replay)
        self.store.finish(trial, session.trace, score)
        self._count(score.invalid_reason)
        if not score.invalid_reason:
            self.pool.budget.note_trial(trial.model, sum(costs))
        if self.server_check and not score.invalid_reason:
            await self.server_check.after(trial)

    def _note_files_read(self, model: str) -> None:
        """Record which files the agent has read, so that a resume can tell if any has changed."""
        files = self.pool.callers[model].agent.files_read()
        if files != self._files_read.get(model, {}):
            self.store.update_model(model, {"files_read": files})
            self._files_read[model] = files

    def _count(self, invalid_reason: str | None) -> None:
        self.pool.progress.provider_errors += is_provider_error(invalid_reason)
        self.pool.count_done(is_invalid=invalid_reason is not None)
