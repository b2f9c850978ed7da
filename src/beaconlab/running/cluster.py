"""Runs agents on Dask workers, which use their own API keys and GPUs.

Each request is one task. Its reply is stored before the trial goes on, as it is without a cluster,
so losing a worker, the scheduler or this process loses only the requests in flight.
"""

import asyncio
import logging
import threading
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass, replace
from typing import Any
from uuid import uuid4

from beaconlab.agents.model import Model
from beaconlab.core.agent import Agent, CallFailed, Request
from beaconlab.core.messages import Reply
from beaconlab.errors import InputError, missing_extra
from beaconlab.running.caller import CallOptions
from beaconlab.study.drift import anywhere
from beaconlab.study.manifest import harness

try:
    import distributed
    from distributed.client import ClosedClientError, FutureCancelledError
except ModuleNotFoundError as error:
    raise missing_extra("--cluster", "cluster", error) from error

CONNECT_SECONDS = 10


@asynccontextmanager
async def connect(address: str) -> AsyncIterator[distributed.Client]:
    try:
        client = await distributed.Client(
            address, asynchronous=True, timeout=CONNECT_SECONDS, set_as_default=False
        )
    except (OSError, ValueError):
        raise InputError(
            f"No Dask scheduler answers at {address}. Start one, or correct --cluster."
        ) from None
    try:
        yield client
    finally:
        # Closing a client that is trying to reconnect logs a traceback that tells a user nothing.
        log, silence = logging.getLogger("distributed.client"), logging.Filter("nothing")
        log.addFilter(silence)
        await client.close()
        log.removeFilter(silence)


async def remote_agent(client: distributed.Client, options: CallOptions, model: Model) -> Agent:
    """Set the model up on every worker. Raises `InputError` if the workers' agents differ."""
    if model.name.startswith("baseline/"):
        return model.agent(options.timeout)  # A baseline needs no key and no GPU.
    order = _AgentOrder(uuid4().hex, model, options.timeout, harness()["revision"])
    answers = await client.run(_describe, order, on_error="return")
    if not answers:
        raise InputError("The cluster has no workers. Start one with `dask worker ADDRESS`.")
    for worker, answer in answers.items():
        if isinstance(answer, Exception):
            raise InputError(f"On the worker at {worker}: {answer}")
    first, max_output_tokens = next(iter(answers.values()))
    for worker, (other, _) in answers.items():
        if anywhere(other) != anywhere(first):
            raise InputError(f"The worker at {worker} runs {other}, and another {first}.")
    return _RemoteAgent(client, replace(order, description=first), max_output_tokens)


@dataclass(frozen=True)
class _AgentOrder:
    """Tells a worker which agent to create for a run."""

    run: str
    model: Model
    timeout: float
    revision: str
    description: dict[str, Any] | None = None  # The agent's description when the run began.

    @property
    def key(self) -> str:
        return f"{self.model.model_dump_json()} {self.timeout}"


class _Task:
    """A plain class, because Dask would unpack a dataclass or tuple to look for nested tasks."""

    def __init__(self, order: _AgentOrder, request: Request) -> None:
        self.order, self.request = order, request


class _RemoteAgent(Agent):
    def __init__(
        self, client: distributed.Client, order: _AgentOrder, most_tokens: int | None
    ) -> None:
        self._client, self._order, self._most_tokens = client, order, most_tokens

    async def reply(self, request: Request) -> Reply:
        # Leave out the world and earlier members' messages. Only baselines, which run locally,
        # read them.
        task = _Task(self._order, replace(request, setting=None, earlier=(), link=None))
        try:
            # Dask gives a lost worker's tasks to another.
            answer: Reply | dict[str, Any] = await self._client.submit(_answer, task, pure=False)
        except distributed.KilledWorker:
            died = "Each worker that took this request died."
            raise CallFailed("transient", died, may_be_billed=True) from None
        except (FutureCancelledError, ClosedClientError, OSError):
            silent = "The Dask scheduler no longer answers."
            raise CallFailed("unavailable", silent, may_be_billed=True) from None
        if isinstance(answer, dict):
            raise CallFailed(**answer)
        return answer

    def max_output_tokens(self) -> int | None:
        return self._most_tokens

    def describe(self) -> dict[str, Any]:
        return self._order.description or {}

    async def close(self) -> None:
        if self._client.status == "running":
            with suppress(OSError):
                await self._client.run(_release, self._order, on_error="ignore")


# The code below runs on workers. `_agents` holds each agent and the ids of the runs that use it,
# so that a resume can reuse a model that is already loaded.
_agents: dict[str, tuple[Agent, set[str]]] = {}
_loading = threading.Lock()


def _agent_for(order: _AgentOrder) -> Agent:
    if harness()["revision"] != order.revision:
        raise InputError("It has another revision of Beacon. Install the same one everywhere.")
    with _loading:
        if order.key not in _agents:
            _agents[order.key] = order.model.agent(order.timeout), set()
        agent, runs = _agents[order.key]
        runs.add(order.run)
    # A worker that joined during the run has not been compared with the others.
    if order.description and anywhere(agent.describe()) != anywhere(order.description):
        raise InputError(f"It runs {agent.describe()}, and the others {order.description}.")
    return agent


async def _describe(order: _AgentOrder) -> tuple[dict[str, Any], int | None]:
    # Loading a model on the event loop would stop the worker's heartbeat.
    agent = await asyncio.to_thread(_agent_for, order)
    return agent.describe(), agent.max_output_tokens()


def _answer(task: _Task) -> Reply | dict[str, Any]:
    """Return the reply, or a failure's fields. Dask would log a raised failure as a crash."""
    worker: Any = distributed.get_worker()
    distributed.secede()  # Free this Dask thread, so only --max-connections limits concurrency.
    try:
        reply = _agent_for(task.order).reply(task.request)
        return asyncio.run_coroutine_threadsafe(reply, worker.loop.asyncio_loop).result()
    except InputError as error:
        return {"kind": "unavailable", "message": f"On the worker at {worker.address}: {error}"}
    except CallFailed as failure:
        return vars(failure)


async def _release(order: _AgentOrder) -> None:
    if agent := await asyncio.to_thread(_leave, order):
        await agent.close()


def _leave(order: _AgentOrder) -> Agent | None:
    with _loading:
        agent, runs = _agents.get(order.key, (None, set()))
        runs.discard(order.run)
        if runs:
            return None
        _agents.pop(order.key, None)
        return agent
