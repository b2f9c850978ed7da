"""Puts questions to a reader, concurrently and within a cap on cost."""

import asyncio
import json
import math
from collections.abc import Callable, Collection
from contextlib import suppress
from dataclasses import dataclass, field
from typing import NamedTuple

from beaconlab.agents.model import Model
from beaconlab.core.agent import Agent, CallFailed
from beaconlab.core.messages import Reply, Usage
from beaconlab.core.prose.question import ReaderQuestion
from beaconlab.core.trial import ModelCall
from beaconlab.running.budget import Budget, require_prices
from beaconlab.running.caller import Caller, CallOptions, Halted
from beaconlab.running.estimate import CHARACTERS_A_TOKEN, OUTPUT_TOKENS_A_CALL
from beaconlab.running.runner import Progress
from beaconlab.storage.charges import reader_account
from beaconlab.storage.writer import RunWriter

METHOD = (
    f"Assumes {CHARACTERS_A_TOKEN} characters a token, {OUTPUT_TOKENS_A_CALL} output tokens a call "
    "and no prompt caching. A model that reasons at length can cost several times as much."
)


class ReaderEstimate(NamedTuple):
    reader: str
    calls: int
    input_tokens: int
    output_tokens: int
    cost: float | None  # None where the price is unknown.


def estimate(model: Model, questions: Collection[ReaderQuestion]) -> ReaderEstimate:
    usages = list(map(_likely_usage, questions))
    costs = [cost for usage in usages if (cost := model.cost(usage)) is not None]
    return ReaderEstimate(
        model.id,
        calls=len(usages),
        input_tokens=sum(usage.input_tokens for usage in usages),
        output_tokens=sum(usage.output_tokens for usage in usages),
        cost=sum(costs) if len(costs) == len(usages) else None,
    )


def _likely_usage(question: ReaderQuestion) -> Usage:
    characters = len(json.dumps(question.prompt.as_sent())) + len(question.text)
    return Usage(math.ceil(characters / CHARACTERS_A_TOKEN), OUTPUT_TOKENS_A_CALL)


@dataclass
class Reader:
    """One reader model, for the length of one command."""

    model: Model
    patience: CallOptions
    budget: Budget
    on_progress: Callable[[Progress], None] = lambda progress: None
    replies: dict[str, Reply] = field(default_factory=dict)  # By question. None is asked again.

    def open(self) -> Agent:
        if self.budget.cap is not None:
            require_prices([self.model], "a file for --reader, or under the gate's `reader`")
        return self.model.agent(self.patience.timeout)

    async def ask(
        self, agent: Agent, questions: Collection[ReaderQuestion], store: RunWriter | None = None
    ) -> Progress:
        """Fills in `replies`. With a `store`, each call is kept as it ends."""
        distinct = {question.id: question for question in questions}
        waiting = [question for id, question in distinct.items() if id not in self.replies]
        self._progress = Progress(len(distinct), len(distinct) - len(waiting))
        self._asking: set[asyncio.Task[None]] = set()
        self._store = store
        caller = self._caller = Caller(self.model, agent, self.patience, self.budget, store)
        try:
            await self._start(waiting)
            while self._asking:
                await self._next_reply()
        finally:
            await self._wind_down()
        caller.conclude()
        if self.budget.has_refused:
            self._progress.stopped.append(self.budget.refusal())
        if fault := caller.fault:
            self._progress.stopped.append(f"{self.model.id} is {fault.kind}: {fault.message}")
        return self._progress

    async def _start(self, questions: list[ReaderQuestion]) -> None:
        for question in questions:
            while len(self._asking) >= self.patience.connections:
                await self._next_reply()
            if self._caller.halted or self.budget.has_refused:
                return
            self._asking.add(asyncio.create_task(self._ask(question)))

    async def _ask(self, question: ReaderQuestion) -> None:
        def record(call: ModelCall) -> None:
            if self._store:
                self._store.add_reader_call(self.model.id, question.id, call)
            if call.reply:
                self.replies[question.id] = call.reply

        with suppress(Halted):
            try:
                await self._caller.ask(question.request(), 1, record, reader_account(self.model.id))
            except CallFailed:
                self._progress.invalid += 1
            self._progress.done += 1
            self._progress.spent = self.budget.spent
            self.on_progress(self._progress)

    async def _next_reply(self) -> None:
        """Raises what a request raised, such as a full disk."""
        ended, _ = await asyncio.wait(self._asking, return_when=asyncio.FIRST_COMPLETED)
        for task in ended:
            await task
            self._asking.remove(task)

    async def _wind_down(self) -> None:
        if not self._asking:
            return
        self._caller.halt()
        try:
            self._progress.stopping = True
            self.on_progress(self._progress)
            await asyncio.wait(self._asking, timeout=self.patience.grace)
        finally:
            for task in self._asking:
                task.cancel()
            await asyncio.gather(*self._asking, return_exceptions=True)
