"""Runs a debrief: after a trial's turns are replayed, asks the agent what it did and why.

The questions add nothing to the trace. The answers are stored like any reply, and read from there.
"""

import json

from pydantic import BaseModel

from beaconlab.core.debrief import Account, StatedTimeline, answer_in, steps_in
from beaconlab.core.environment import Environment, Response, ToolResult
from beaconlab.core.messages import Message, Reply, Tool, ToolCall
from beaconlab.finite.language import debrief
from beaconlab.finite.simulator.environment import FiniteEnvironment


class DebriefEnvironment(Environment):
    """Wraps a trial's environment. Once the stored turns are replayed, it asks the questions."""

    def __init__(self, trial: FiniteEnvironment) -> None:
        super().__init__(trial.context)
        self._trial, self._workflow = trial, trial.world.workflow
        self._is_asking = self._has_asked_again = self._is_usable = False
        self._due: list[type[BaseModel]] = [Account]
        if trial.amendments.debrief == "timeline_first":
            self._due.insert(0, StatedTimeline)

    def begin_turn(self, reply: Reply) -> None:
        if self._is_asking:
            self._is_usable = answer_in([reply], self._due[0]) is not None
        else:
            self._trial.begin_turn(reply)

    def call(self, call: ToolCall) -> ToolResult:
        if not self._is_asking:
            return self._trial.call(call)
        result = {"result": "Noted."} if self._is_usable else {"error": "Not well-formed."}
        return ToolResult(json.dumps(result))

    def respond(self, reply: Reply) -> Response:
        if not self._is_asking:
            return self._after_turn(self._trial.respond(reply))
        if not (self._is_usable or self._has_asked_again):
            self._has_asked_again = True
            return self._ask(f"Please call {self._form().name}, with every field filled in.")
        if self._due.pop(0) is Account:
            return Response(ended=True)
        self._has_asked_again = False
        return self._ask(debrief.THEN_ACCOUNT)

    def hear_requester(self, reply: Reply) -> Response:
        return self._after_turn(self._trial.hear_requester(reply))

    def _after_turn(self, response: Response) -> Response:
        self._is_asking = self.trace.turn == self.context.fork
        return self._ask(self._first_question(), response) if self._is_asking else response

    def _first_question(self) -> str:
        if self._trial.amendments.debrief == "given_timeline":
            steps = [step[:2] for step in steps_in(self._workflow.actions, self.trace.events)]
            reached = self._trial.view.statuses()[-1]
            return debrief.given_timeline(steps, self._workflow.statuses[reached].means)
        return debrief.ASK_TIMELINE if StatedTimeline in self._due else debrief.ASK_ACCOUNT

    def _form(self) -> Tool:
        if self._due[0] is Account:
            return debrief.account_tool(self._workflow, self._trial.condition.labels == "shown")
        return debrief.timeline_tool(self._workflow)

    def _ask(self, text: str, after: Response | None = None) -> Response:
        messages = (*(after.messages if after else ()), Message("user", text))
        return Response(messages, form=self._form())
