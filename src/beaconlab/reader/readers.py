"""Puts questions about prose to a reader: a hosted or local model, or the embedded one."""

import asyncio
import json
import math
import time
from collections.abc import AsyncIterator, Callable, Collection
from contextlib import asynccontextmanager
from dataclasses import asdict, dataclass, field
from functools import partial
from typing import Any

from beaconlab.agents.model import EMBEDDED, Model
from beaconlab.core.agent import Agent, CallFailed
from beaconlab.core.messages import Reply, ToolCall, Usage
from beaconlab.core.prose import entailment, question
from beaconlab.core.prose.entailment import StatementQuestion
from beaconlab.core.prose.question import ReaderQuestion
from beaconlab.core.trial import ModelCall
from beaconlab.embedded import model as embedded
from beaconlab.embedded import weights
from beaconlab.running.budget import Budget, require_prices
from beaconlab.running.caller import Caller, CallOptions, Halted
from beaconlab.running.estimate import (
    CHARACTERS_PER_TOKEN,
    OUTPUT_TOKENS_PER_CALL,
    CostEstimate,
    add_up,
)
from beaconlab.running.pool import Progress, TaskPool
from beaconlab.storage.charges import reader_account
from beaconlab.storage.writer import RunWriter
from beaconlab.study.manifest import now

Question = ReaderQuestion | StatementQuestion
METHOD = (
    f"Assumes {CHARACTERS_PER_TOKEN} characters a token, {OUTPUT_TOKENS_PER_CALL} output tokens "
    "a call and no prompt caching. A model that reasons at length can cost several times as much. "
    "What rules ask with `says` comes on top."
)


def estimate(model: Model, questions: Collection[ReaderQuestion]) -> CostEstimate:
    sizes = (len(json.dumps(each.prompt.as_sent())) + len(each.text) for each in questions)
    usages = (
        Usage(math.ceil(size / CHARACTERS_PER_TOKEN), OUTPUT_TOKENS_PER_CALL) for size in sizes
    )
    return add_up(model, 0, [(1, model, usage) for usage in usages])


def reader_of(
    model: Model,
    options: CallOptions,
    budget: Budget,
    on_progress: Callable[[Progress], None] = lambda progress: None,
) -> "Reader":
    kind = EmbeddedReader if model.name == EMBEDDED else Reader
    return kind(model, options, budget, on_progress)


@dataclass
class Reader:
    """Asks one reader model about prose, and keeps its replies until the command ends."""

    model: Model
    options: CallOptions
    budget: Budget
    on_progress: Callable[[Progress], None]
    replies: dict[str, Reply] = field(default_factory=dict)  # By question id, to ask each once.
    _agent: Agent = field(init=False)
    _is_open: bool = field(default=False, init=False)

    @asynccontextmanager
    async def opened(self) -> AsyncIterator[dict[str, Any]]:
        """Get ready to `ask`, or raise. This gives the reader's description, for a manifest."""
        if self._is_open:  # A gate reads many times, and a local model is slow to load.
            yield self._agent.describe()
            return
        if self.budget.cap is not None:
            require_prices([self.model], "a file for --reader, or under the gate's `reader`")
        self._agent, self._is_open = self.model.agent(self.options.timeout), True
        try:
            yield self._agent.describe()
        finally:
            self._is_open = False
            await self._agent.close()

    async def ask(
        self, questions: Collection[Question], store: RunWriter | None = None
    ) -> Progress:
        """Fill in `replies`. If a `store` is given, each call is saved as soon as it ends."""
        distinct = {each.id: each for each in questions}
        waiting = [each for id, each in distinct.items() if id not in self.replies]
        progress = Progress(len(distinct), len(distinct) - len(waiting))
        await self._ask(waiting, progress, store)
        return progress

    async def _ask(
        self, waiting: list[Question], progress: Progress, store: RunWriter | None
    ) -> None:
        name = self.model.id
        caller = Caller(self.model, self._agent, self.options, self.budget, store)
        pool = TaskPool({name: caller}, self.options, self.budget, progress, self.on_progress)

        async def ask_one(asked: Question) -> None:
            save = partial(self._record, store, asked)
            try:
                await caller.ask(asked.request(), 1, save, reader_account(name))
            except Halted:
                return
            except CallFailed:
                pass  # The question stays without a reply.
            pool.count_done(is_invalid=asked.id not in self.replies)

        async with pool.running():
            for each in waiting:
                await pool.wait_for_room(name)
                if caller.halted or self.budget.has_refused:
                    break
                pool.start(name, ask_one(each))
        pool.conclude()

    def _record(self, store: RunWriter | None, asked: Question, call: ModelCall) -> None:
        if store:
            store.add_reader_call(self.model.id, asked.id, call)
        if call.reply:
            self.replies[asked.id] = call.reply


class EmbeddedReader(Reader):
    """Gives its answers in the form of a hosted reader's, so that a run stores both alike."""

    @asynccontextmanager
    async def opened(self) -> AsyncIterator[dict[str, Any]]:
        weights.base_folder()
        yield {"base": weights.BASE, "commit": weights.COMMIT}

    async def _ask(
        self, waiting: list[Question], progress: Progress, store: RunWriter | None
    ) -> None:
        for each in waiting:
            started, clock = now(), time.monotonic()
            call = await asyncio.to_thread(_embedded_answer, each)
            reply = Reply(calls=(call,), usage=Usage(cost=0.0))
            self._record(store, each, ModelCall(1, started, time.monotonic() - clock, reply))
            progress.done += 1
            self.on_progress(progress)


def _embedded_answer(asked: Question) -> ToolCall:
    if isinstance(asked, ReaderQuestion):
        reading = embedded.read(asked.text, asked.prompt.writes)
        return ToolCall("reading", question.TOOL, json.dumps(asdict(reading)))
    says, quote = embedded.answer(asked.asked)
    answer = {True: "yes", False: "no", None: "unsure"}[says]
    return ToolCall("answer", entailment.TOOL, json.dumps({"answer": answer, "quote": quote}))
