"""Puts questions to a reader, concurrently and within a cap on cost."""

import asyncio
import json
import math
from collections.abc import Callable, Collection
from contextlib import suppress
from dataclasses import dataclass, field
from typing import NamedTuple

from beaconlab.agents.base import Agent, CallFailed
from beaconlab.agents.choose import Model
from beaconlab.errors import InputError
from beaconlab.language.messages import Reply, Usage
from beaconlab.study.caller import Caller, Halted, Patience
from beaconlab.study.estimate import CHARACTERS_A_TOKEN, OUTPUT_TOKENS_A_CALL
from beaconlab.study.reader.question import Question
from beaconlab.study.runner import Progress
from beaconlab.study.turns import Call

METHOD = (
    f"Assumes {CHARACTERS_A_TOKEN} characters a token, {OUTPUT_TOKENS_A_CALL} output tokens a call "
    "and no prompt caching. A model that reasons at length can cost several times as much."
)


class Estimate(NamedTuple):
    reader: str
    calls: int
    input_tokens: int
    output_tokens: int
    cost: float | None  # None where the price is unknown.


def estimate(model: Model, questions: Collection[Question]) -> Estimate:
    usages = list(map(_likely_usage, questions))
    costs = [cost for usage in usages if (cost := model.cost(usage)) is not None]
    return Estimate(
        model.id,
        calls=len(usages),
        input_tokens=sum(usage.input_tokens for usage in usages),
        output_tokens=sum(usage.output_tokens for usage in usages),
        cost=sum(costs) if len(costs) == len(usages) else None,
    )


def _likely_usage(question: Question) -> Usage:
    characters = len(json.dumps(question.prompt.as_sent())) + len(question.text)
    return Usage(math.ceil(characters / CHARACTERS_A_TOKEN), OUTPUT_TOKENS_A_CALL)


@dataclass
class Reader:
    """One sitting of one reader model."""

    model: Model
    patience: Patience = Patience()
    max_cost: float | None = None
    on_progress: Callable[[Progress], None] = lambda progress: None
    replies: dict[str, Reply] = field(default_factory=dict)  # By question. None is asked again.

    def open(self) -> Agent:
        if self.max_cost is not None and self.model.cost(Usage(1, 1)) is None:
            raise InputError(
                f"--max-cost needs a price for {self.model.id}, and none is on record. "
                "Give --reader a file with the model's `name` and `price`."
            )
        return self.model.agent(self.patience.timeout)

    async def ask(
        self,
        agent: Agent,
        questions: Collection[Question],
        record: Callable[[str, Call], None] = lambda request, call: None,
    ) -> Progress:
        """`record` gets each call as it ends. What `replies` already held counts as spent."""
        distinct = {question.id: question for question in questions}
        waiting = [question for id, question in distinct.items() if id not in self.replies]
        costs = [reply.usage.cost or 0.0 for reply in self.replies.values()]
        self._progress = Progress(len(distinct), len(distinct) - len(waiting), spent=sum(costs))
        self._dearest = max(costs, default=None)
        self._asking: dict[asyncio.Task[None], float] = {}  # With what each may cost.
        self._record = record
        caller = self._caller = Caller(self.model, agent, self.patience, lambda fault: None)
        try:
            await self._start(waiting)
            while self._asking:
                await self._next_reply()
        finally:
            await self._wind_down()
        caller.conclude()
        if fault := caller.fault:
            self._progress.stopped.append(f"{self.model.id} is {fault.kind}: {fault.message}")
        return self._progress

    async def _start(self, questions: list[Question]) -> None:
        for question in questions:
            while self._asking and not self._has_room(question):
                await self._next_reply()
            if self._caller.halted:
                return
            if not self._has_room(question):
                self._progress.stopped.append(
                    f"Stopped at ${self._progress.spent:.4f}: another request could pass the "
                    f"--max-cost of ${self.max_cost:g}. Raise it to go on."
                )
                return
            self._asking[asyncio.create_task(self._ask(question))] = self._likely_cost(question)

    def _has_room(self, question: Question) -> bool:
        if len(self._asking) >= self.patience.connections:
            return False
        if self.max_cost is None:
            return True
        if self._asking and self._dearest is None:  # The estimate is trusted for one request.
            return False
        committed = self._progress.spent + sum(self._asking.values())
        return committed + self._likely_cost(question) <= self.max_cost

    def _likely_cost(self, question: Question) -> float:
        if self.max_cost is None:
            return 0.0
        return max(self._dearest or 0.0, self.model.cost(_likely_usage(question)) or 0.0)

    async def _ask(self, question: Question) -> None:
        def record(call: Call) -> None:
            self._record(question.id, call)
            if call.reply:
                self.replies[question.id] = call.reply
                self._progress.spent += call.cost
                self._dearest = max(self._dearest or 0.0, call.cost)

        with suppress(Halted):
            try:
                await self._caller.ask(question.request(), 1, record)
            except CallFailed:
                self._progress.invalid += 1
            if self.max_cost is not None:
                self._caller.require_usage()
            self._progress.done += 1
            self.on_progress(self._progress)

    async def _next_reply(self) -> None:
        """Raises what a request raised, such as a full disk."""
        ended, _ = await asyncio.wait(self._asking, return_when=asyncio.FIRST_COMPLETED)
        for task in ended:
            await task
            del self._asking[task]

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
