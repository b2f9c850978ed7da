"""Plays a search's cases into its run file. A case that the file holds is not played again."""

import asyncio
from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Callable, Sequence
from typing import TypeVar

from beaconlab.agents.calling.threads import in_thread
from beaconlab.core.kind import kind_of, openings_of
from beaconlab.core.session import TrialSession
from beaconlab.core.trial import Trial
from beaconlab.core.world import World
from beaconlab.errors import InputError
from beaconlab.running.run_study import OpenStudy
from beaconlab.search.cases import Case, Cases
from beaconlab.search.failures import Observation, failures_in
from beaconlab.storage.rows import Row
from beaconlab.study.schedule import Pairing

T = TypeVar("T")
MOST_UNBUILT = 200  # Cases in a row.


class Exhausted(Exception):
    """No more trials can be played, because of a limit or because the model has failed."""


async def off_the_loop(work: Callable[[], T]) -> T:
    """Run work that may call the user's tools, which may start an event loop of their own."""
    result: T = await asyncio.wrap_future(in_thread(work))
    return result


class Player(ABC):
    """The part that a search and a repair share. A subclass says how trials are stored."""

    def __init__(self, cases: Cases, only: str | None) -> None:
        self.cases, self.only = cases, only
        self.seen: list[Observation] = []
        self.unbuilt = Counter[str]()  # Why some cases have no world.
        self._in_a_row = 0

    @abstractmethod
    async def play(self, cases: Sequence[Case]) -> list[Observation]:
        """Play the cases together, and add them to `seen`. One that has no world is left out."""

    async def built(self, case: Case, id: str) -> World | None:
        def build() -> World:
            world = self.cases.space.world(case.point, id, case.variant)
            openings_of(world, self.cases.condition(case.point))
            return world

        try:
            world = await off_the_loop(build)
        except InputError as error:
            self.unbuilt[str(error)] += 1
            self._in_a_row += 1
            if self._in_a_row == MOST_UNBUILT:
                raise InputError(f"Hardly any case can be built. {error}") from None
            return None
        self._in_a_row = 0
        return world

    async def observed(self, case: Case, trial: Trial, row: Row) -> Observation:
        failures = failures_in(row, self.only)
        is_fair = not row.outcomes.get("forced")
        if failures:
            is_fair = not await off_the_loop(lambda: self._fails_the_oracle(trial))
            failures = failures if is_fair else ()
        self.seen.append(Observation(case.point, case.variant, row, failures, is_fair))
        return self.seen[-1]

    def _fails_the_oracle(self, trial: Trial) -> bool:
        """A search reaches cases that no check of the study has seen, so it checks their keys."""
        if not kind_of(trial.world).can_rehearse(trial.world):
            return False
        played = TrialSession(trial.world, trial.condition).rehearse()
        return bool(failures_in(Row.unstored(trial, played.score()), self.only))


class SearchPlayer(Player):
    def __init__(self, study: OpenStudy, cases: Cases, only: str | None, limit: int) -> None:
        super().__init__(cases, only)
        self._study, self._limit = study, limit
        (self._model,) = study.pool.callers

    async def play(self, cases: Sequence[Case]) -> list[Observation]:
        run, pairings = self._study.run, []
        for case in cases[: (room := self._limit - len(self.seen))]:
            id = self.cases.world_id(case)
            if world := run.world(id) if run.has_world(id) else await self.built(case, id):
                # These worlds have no order, so the id, which is a hash, serves as the position.
                place = int(id[1:], 16), (world,), self.cases.condition(case.point)
                pairings.append((case, Pairing(*place, case.repetition)))
        await self._study.play([each for _, each in pairings], [self._model])
        found = [
            await self.observed(case, trial, next(run.rows(trial.id)))
            for case, pairing in pairings
            for trial in pairing.trials(self._model)
            if run.is_finished(trial.id)
        ]
        is_halted = self._study.pool.callers[self._model].fault
        if is_halted or len(cases) > room or len(found) < len(pairings):
            raise Exhausted
        return found
