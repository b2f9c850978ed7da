"""Where trials are played: in this process, unless a cluster is named."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, NamedTuple, Protocol

from beaconlab.agents.choose import Model
from beaconlab.simulator.session import Session
from beaconlab.study.caller import Caller, Patience
from beaconlab.study.design import Limits
from beaconlab.study.schedule import Trial
from beaconlab.study.turns import Call, Played, play


class Job(NamedTuple):
    trial: Trial
    model: Model
    limits: Limits
    recorded: Sequence[Call]


class Workers(Protocol):
    async def describe(self, model: Model) -> dict[str, Any]:
        """Raises `InputError` for a model that cannot be set up."""

    async def play(self, job: Job, session: Session, record: Callable[[Call], None]) -> Played:
        """`session` is fresh. Raises `CallFailed` once the model is out of use."""

    async def aclose(self) -> None: ...


class ThisProcess:
    def __init__(self, patience: Patience) -> None:
        self._patience = patience
        self._callers: dict[str, Caller] = {}

    async def describe(self, model: Model) -> dict[str, Any]:
        return self._caller(model).agent.describe()

    async def play(self, job: Job, session: Session, record: Callable[[Call], None]) -> Played:
        ask = partial(self._caller(job.model).ask, record=record)
        return await play(job.trial, session, job.limits, job.recorded, ask)

    async def aclose(self) -> None:
        for caller in self._callers.values():
            await caller.agent.close()

    def _caller(self, model: Model) -> Caller:
        if model.id not in self._callers:
            self._callers[model.id] = Caller(model, self._patience)
        return self._callers[model.id]
