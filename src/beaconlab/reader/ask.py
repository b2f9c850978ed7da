"""Puts questions to a reader, concurrently and within a cap on cost."""

import json
import math
from collections.abc import Callable, Collection
from dataclasses import dataclass, field
from functools import partial

from beaconlab.agents.model import Model
from beaconlab.core.agent import Agent, CallFailed
from beaconlab.core.messages import Reply, Usage
from beaconlab.core.prose.question import ReaderQuestion
from beaconlab.core.trial import ModelCall
from beaconlab.running.budget import Budget, require_prices
from beaconlab.running.caller import Caller, CallOptions, Halted
from beaconlab.running.estimate import (
    CHARACTERS_A_TOKEN,
    OUTPUT_TOKENS_A_CALL,
    CostEstimate,
    add_up,
)
from beaconlab.running.pool import Progress, TaskPool
from beaconlab.storage.charges import reader_account
from beaconlab.storage.writer import RunWriter

METHOD = (
    f"Assumes {CHARACTERS_A_TOKEN} characters a token, {OUTPUT_TOKENS_A_CALL} output tokens a call "
    "and no prompt caching. A model that reasons at length can cost several times as much."
)


def estimate(model: Model, questions: Collection[ReaderQuestion]) -> CostEstimate:
    sizes = (len(json.dumps(each.prompt.as_sent())) + len(each.text) for each in questions)
    usages = (Usage(math.ceil(size / CHARACTERS_A_TOKEN), OUTPUT_TOKENS_A_CALL) for size in sizes)
    return add_up(model, 0, [(1, usage, model.cost(usage)) for usage in usages])


@dataclass
class Reader:
    """One reader model, for the length of one command."""

    model: Model
    options: CallOptions
    budget: Budget
    on_progress: Callable[[Progress], None] = lambda progress: None
    replies: dict[str, Reply] = field(default_factory=dict)  # By question id, to ask each once.

    def open(self) -> Agent:
        if self.budget.cap is not None:
            require_prices([self.model], "a file for --reader, or under the gate's `reader`")
        return self.model.agent(self.options.timeout)

    async def ask(
        self, agent: Agent, questions: Collection[ReaderQuestion], store: RunWriter | None = None
    ) -> Progress:
        """Fill in `replies`. If a `store` is given, each call is saved as soon as it ends."""
        distinct = {question.id: question for question in questions}
        waiting = [question for id, question in distinct.items() if id not in self.replies]
        name, progress = self.model.id, Progress(len(distinct), len(distinct) - len(waiting))
        caller = Caller(self.model, agent, self.options, self.budget, store)
        pool = TaskPool({name: caller}, self.options, self.budget, progress, self.on_progress)

        def record(question: ReaderQuestion, call: ModelCall) -> None:
            if store:
                store.add_reader_call(name, question.id, call)
            if call.reply:
                self.replies[question.id] = call.reply

        async def ask_one(question: ReaderQuestion) -> None:
            save = partial(record, question)
            try:
                await caller.ask(question.request(), 1, save, reader_account(name))
            except Halted:
                return
            except CallFailed:
                pass  # The question stays without a reply.
            pool.count_done(is_invalid=question.id not in self.replies)

        async with pool.running():
            for question in waiting:
                await pool.wait_for_room(name)
                if caller.halted or self.budget.has_refused:
                    break
                pool.start(name, ask_one(question))
        pool.conclude()
        return progress
