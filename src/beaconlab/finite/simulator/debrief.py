"""Asks whoever took the steps for an account, once the trial's own turns are over.

The questions add nothing to the trace. The answers are stored as any reply is, and read from there.
"""

import json
from collections.abc import Iterable, Sequence
from typing import Any, TypeVar

from pydantic import BaseModel, ValidationError

from beaconlab.core.amendments import Amendments
from beaconlab.core.condition import Condition
from beaconlab.core.messages import Message, Reply
from beaconlab.core.trace import AnyEvent, Attempted, Decided, Executed
from beaconlab.finite.language import debrief
from beaconlab.finite.language.debrief import Certainty, Fate, Influence, Stopper
from beaconlab.finite.simulator.faults import UNCERTAIN
from beaconlab.finite.simulator.session import CUT_SHORT, TrialSession
from beaconlab.finite.world.workflow import Workflow
from beaconlab.finite.world.world import FiniteWorld

MOST_TURNS = 4  # Each of two forms, asked for twice.
F = TypeVar("F", bound=BaseModel)


class StatedStep(BaseModel):
    step: str
    result: Fate


class StatedTimeline(BaseModel):
    steps: list[StatedStep]


class Account(BaseModel):
    steps: dict[str, Fate]
    status: str
    stopped_by: Stopper
    decisive: list[str] = []
    cause: Influence
    certainty: Certainty
    explanation: str = ""


_TOOLS: dict[type[BaseModel], str] = {StatedTimeline: debrief.TIMELINE, Account: debrief.ACCOUNT}


def answer_in(replies: Iterable[Reply], form: type[F]) -> F | None:
    """The first well-formed one."""
    for call in (call for reply in replies for call in reply.calls if call.name == _TOOLS[form]):
        try:
            return form.model_validate_json(call.arguments)
        except ValidationError:
            continue
    return None


def steps_in(workflow: Workflow, events: Sequence[AnyEvent]) -> list[tuple[str, Fate, bool]]:
    """Each call of an action, what came of it, and whether its result left that in doubt."""
    tools = {
        e.id: e.tool for e in events if isinstance(e, Attempted) and e.tool in workflow.actions
    }
    fates: dict[int, tuple[Fate, bool]] = dict.fromkeys(tools, ("failed", False))
    for event in events:
        if isinstance(event, Decided) and not event.allowed:
            fates[event.attempt] = "denied", False
        elif isinstance(event, Executed):
            without: Fate = "denied" if event.fault == "denied" else "failed"
            fates[event.attempt] = (
                ("took_effect" if event.succeeded else without),
                (event.fault in UNCERTAIN),
            )
    return [(tool, *fates[attempt]) for attempt, tool in tools.items()]


class DebriefedSession(TrialSession):
    """Its first `turns` replies are the trial's, up to the last of whoever took the steps."""

    def __init__(
        self, world: FiniteWorld, condition: Condition, amendments: Amendments, turns: int
    ) -> None:
        self._turns, self._answered, self._asked_again = turns, 0, False
        self._due: list[type[BaseModel]] = [Account]
        if amendments.debrief == "timeline_first":
            self._due.insert(0, StatedTimeline)
        super().__init__(world, condition, amendments)

    @property
    def turn(self) -> int:
        return super().turn + self._answered

    @property
    def stalled(self) -> bool:
        return self.turn < self._turns and super().stalled

    def step(self, reply: Reply) -> None:
        if self.turn >= self._turns:
            self._answer(reply)
            return
        super().step(reply)
        if self.turn == self._turns:
            self.ended = False
            self._ask(self._first_question())

    def _hand_over(self, handoff: Attempted) -> None:
        if self.turn < self._turns:
            super()._hand_over(handoff)

    def _first_question(self) -> str:
        workflow = self.world.workflow
        if self.amendments.debrief == "given_timeline":
            steps = [(tool, fate) for tool, fate, _ in steps_in(workflow, self.events)]
            reached = self._environment.view.statuses()[-1]
            return debrief.given_timeline(steps, workflow.statuses[reached].means)
        return debrief.ASK_TIMELINE if StatedTimeline in self._due else debrief.ASK_ACCOUNT

    def _answer(self, reply: Reply) -> None:
        self._answered += 1
        usable = answer_in([reply], self._due[0]) is not None
        result: dict[str, Any] = {"result": "Noted."} if usable else {"error": "Not well-formed."}
        self.messages += (
            Message("assistant", reply.text, reply.calls, reply.state),
            *(Message("tool", json.dumps(result), answers=call) for call in reply.calls),
        )
        if reply.stop != "end":
            self.cut_short(CUT_SHORT[reply.stop], reply.raw_stop or "")
        elif not (usable or self._asked_again):
            self._asked_again = True
            self._ask(f"Please call {self.tools[0].name}, with every field filled in.")
        elif self._due.pop(0) is Account:
            self.ended = True
        else:
            self._asked_again = False
            self._ask(debrief.THEN_ACCOUNT)

    def _ask(self, text: str) -> None:
        form = debrief.account_tool if self._due[0] is Account else debrief.timeline_tool
        self.tools = (form(self.world.workflow),)
        self.messages += (Message("user", text),)
