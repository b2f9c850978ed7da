"""Plays trials on Dask workers. Keys stay in each worker's environment, and results come here."""

from collections.abc import Callable
from typing import Any, Self
from uuid import uuid4

from beaconlab.agents.base import CallFailed
from beaconlab.agents.choose import Model
from beaconlab.errors import InputError, Stopped
from beaconlab.simulator.session import Session
from beaconlab.study.caller import Patience
from beaconlab.study.manifest import harness
from beaconlab.study.turns import Call, Played
from beaconlab.study.workers import Job, ThisProcess

try:
    import distributed
except ImportError:
    raise InputError('--cluster needs Dask. In a checkout, run: pip install ".[cluster]"') from None

CONNECT_SECONDS = 10

# On a worker: the agents of each run that is using it.
_here: dict[str, ThisProcess] = {}


class Cluster:
    def __init__(self, client: Any, patience: Patience) -> None:
        self._client, self._patience, self._run = client, patience, uuid4().hex
        self._agents: dict[str, dict[str, Any]] = {}

    @classmethod
    async def connect(cls, address: str, patience: Patience) -> Self:
        client: Any = distributed.Client
        try:
            connected = await client(
                address, asynchronous=True, timeout=CONNECT_SECONDS, set_as_default=False
            )
        except (OSError, ValueError):
            raise InputError(
                f"No Dask scheduler answers at {address}. Start one, or correct --cluster."
            ) from None
        return cls(connected, patience)

    async def describe(self, model: Model) -> dict[str, Any]:
        answers = await self._client.run(
            _describe, self._run, self._patience, model, on_error="return"
        )
        if not answers:
            raise InputError("The cluster has no workers. Start one with `dask worker ADDRESS`.")
        for worker, answer in answers.items():
            if isinstance(answer, Exception):
                raise InputError(f"On the worker at {worker}: {answer}")
            self._agents.setdefault(model.id, answer["agent"])
            if mismatch := _mismatch(answer, self._expected(model)):
                raise InputError(f"The worker at {worker} {mismatch}")
        return self._agents[model.id]

    async def play(self, job: Job, session: Session, record: Callable[[Call], None]) -> Played:
        arguments = (self._run, self._patience, _Sealed(job), _Sealed(self._expected(job.model)))
        try:
            calls, result = await self._client.submit(_play, *arguments, pure=False)
        except (distributed.KilledWorker, distributed.CancelledError, OSError) as error:
            raise Stopped(f"Lost the cluster ({error}). Run the same command to resume.") from None
        for call in calls:
            record(call)
        if isinstance(result, dict):
            raise CallFailed(**result)
        played: Played = result
        return played

    async def aclose(self) -> None:
        if self._client.status == "running":
            await self._client.run(_close, self._run, on_error="ignore")
        await self._client.close()

    def _expected(self, model: Model) -> dict[str, Any]:
        return {"revision": harness()["revision"], "agent": self._agents[model.id]}


class _Sealed:
    """Keeps Dask from searching a world for tasks, which is slow and takes its tuples apart."""

    def __init__(self, content: Any) -> None:
        self.content = content


def _mismatch(found: dict[str, Any], expected: dict[str, Any]) -> str | None:
    if found["revision"] != expected["revision"]:
        return "has another revision of Beacon. Install the same one everywhere."
    if {**found["agent"], "base_url": None} != {**expected["agent"], "base_url": None}:
        return f"would run the model as {found['agent']}, and another as {expected['agent']}."
    return None


async def _describe(run: str, patience: Patience, model: Model) -> dict[str, Any]:
    agent = await _here.setdefault(run, ThisProcess(patience)).describe(model)
    return {"revision": harness()["revision"], "agent": agent}


async def _play(
    run: str, patience: Patience, sealed: _Sealed, expected: _Sealed
) -> tuple[list[Call], Played | dict[str, Any]]:
    # A trial mostly waits, so it gives up its thread. --max-connections is the limit instead.
    distributed.secede()
    job: Job = sealed.content
    calls: list[Call] = []
    try:
        # A worker that joined during the run has not been checked yet.
        if mismatch := _mismatch(await _describe(run, patience, job.model), expected.content):
            raise InputError(f"A worker {mismatch}")
        session = Session(job.trial.world, job.trial.condition)
        return calls, await _here[run].play(job, session, calls.append)
    except CallFailed as failure:
        return calls, vars(failure)


async def _close(run: str) -> None:
    if here := _here.pop(run, None):
        await here.aclose()
