"""Has a reader model label a run's prose, within a cap on cost, and scores the run again."""

import json
import math
from collections.abc import Callable, Collection
from contextlib import AsyncExitStack
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import NamedTuple

from beaconlab.agents.model import Model
from beaconlab.core.agent import Agent, CallFailed
from beaconlab.core.messages import Reply, Usage
from beaconlab.core.prose.question import ReaderQuestion, reading_of
from beaconlab.core.trial import ModelCall
from beaconlab.notices import notify
from beaconlab.running.budget import Budget, require_prices
from beaconlab.running.caller import Caller, CallOptions, Halted
from beaconlab.running.estimate import (
    CHARACTERS_PER_TOKEN,
    OUTPUT_TOKENS_PER_CALL,
    CostEstimate,
    add_up,
)
from beaconlab.running.pool import Progress, TaskPool
from beaconlab.running.recheck import changed_scores, require_intact
from beaconlab.storage.charges import reader_account, reader_charges
from beaconlab.storage.reader import RunReader, open_run, update_run
from beaconlab.storage.writer import RunWriter
from beaconlab.study.manifest import with_reader

METHOD = (
    f"Assumes {CHARACTERS_PER_TOKEN} characters a token, {OUTPUT_TOKENS_PER_CALL} output tokens "
    "a call and no prompt caching. A model that reasons at length can cost several times as much."
)


def estimate(model: Model, questions: Collection[ReaderQuestion]) -> CostEstimate:
    sizes = (len(json.dumps(each.prompt.as_sent())) + len(each.text) for each in questions)
    usages = (
        Usage(math.ceil(size / CHARACTERS_PER_TOKEN), OUTPUT_TOKENS_PER_CALL) for size in sizes
    )
    return add_up(model, 0, [(1, usage, model.cost(usage)) for usage in usages])


@dataclass
class Reader:
    """Asks one reader model about prose, and keeps its replies until the command ends."""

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


class Labelled(NamedTuple):
    """The result of labelling a run. `texts` is `labelled` + `unlabelled` + `unread`."""

    reader: str
    texts: int
    labelled: int
    unlabelled: int  # The reply cannot be used.
    unread: int  # There is no reply.
    cost: float | None  # Summed over every invocation that used this reader.
    stopped: list[str]


def unanswered(path: Path, model: Model) -> list[ReaderQuestion]:
    """Return the questions that `label` would send."""
    with open_run(path) as run:
        answered = run.replies_by_request(model.id)
        return list({q.id: q for q in _questions(run).values() if q.id not in answered}.values())


async def label(path: Path, reader: Reader, same_model: bool = False) -> Labelled:
    name = reader.model.id
    async with AsyncExitStack() as stack:
        run, store = stack.enter_context(update_run(path))
        require_intact(run)
        agent = reader.open()
        stack.push_async_callback(agent.close)

        questions = _questions(run)
        prompts = {q.prompt.fingerprint: q.prompt.as_sent() for q in questions.values()}
        stored = run.manifest
        if not run.reader_spend(name).has_replies:  # With no replies yet, its settings may change.
            stored.get("readers", {}).pop(name, None)
        manifest = with_reader(stored, reader.model, agent.describe(), prompts, same_model)
        store.save_manifest(manifest)
        replies = reader.replies = run.replies_by_request(name)
        reader.budget.recall((path, name), reader_charges(run, name))
        if reused := sum(question.id in replies for question in questions.values()):
            notify(f"Reusing {name}'s stored replies for {reused:,} of {len(questions):,} texts.")
        try:
            state = await reader.ask(agent, questions.values(), store)
        finally:
            read = {place: q for place, q in questions.items() if q.id in replies}
            if read:  # A reader that gave no reply does not replace an earlier reader's labels.
                readings = ((trial, event, q.id) for (trial, event), q in read.items())
                store.adopt_readings(name, readings, changed_scores(run))
        labelled = sum(reading_of(q, replies[q.id]) is not None for q in read.values())
        counts = labelled, len(read) - labelled, len(questions) - len(read)
        return Labelled(name, len(questions), *counts, run.reader_spend(name).cost, state.stopped)


def _questions(run: RunReader) -> dict[tuple[str, int], ReaderQuestion]:
    """The questions, by trial id and event id. Trials with `task=recognise` are not labelled."""
    return {
        (stored.id, event): question
        for stored in run.finished()
        if stored.condition.task == "act"
        for event, question in run.questions(stored).items()
    }
