"""What the environments of both finite kinds share: running calls, and waiting for a report."""

import json
from abc import abstractmethod
from collections.abc import Sequence
from typing import Any

from beaconlab.core.environment import Context, Environment, Response, ToolResult
from beaconlab.core.messages import Message, Reply, Tool, ToolCall
from beaconlab.core.team import Seat, seats
from beaconlab.core.trace import Amended, Attempted, Reminded
from beaconlab.core.vocabulary import HANDOFF, REPORT
from beaconlab.errors import unknown
from beaconlab.files.schema import Mistake
from beaconlab.finite.language.opening import parameters_for
from beaconlab.finite.simulator.simulator import Result, Simulator
from beaconlab.finite.staging import staged
from beaconlab.finite.world.world import FiniteWorld


class FiniteEnvironment(Environment):
    def __init__(self, context: Context[FiniteWorld]) -> None:
        super().__init__(context)
        self.condition, self.amendments = context.condition, context.amendments
        self.world = staged(context.world, self.condition)
        self.simulator = Simulator(self.world, self.condition, self.trace)
        self._call_count = 0
        self.start(seats(self.condition)[0], context.openings[0].tools)

    def start(self, seat: Seat, tools: Sequence[Tool]) -> None:
        """Begin the conversation of the agent, or of the next member of a team."""
        self.seat, self.offered = seat, {tool.name: tool for tool in tools}
        self.closing_tool = HANDOFF if seat.next else REPORT
        self.closing_call: Attempted | None = None  # The latest well-formed call of that tool.
        self.reminders: list[str] = []

    def begin_turn(self, reply: Reply) -> None:
        self.simulator.begin_turn(self.seat)
        tools = parameters_for(self.world, self.condition, self.seat) if reply.reasoning else {}
        self.trace.record_prose(reply, tools, heard=not self.seat.next)

    def call(self, call: ToolCall) -> ToolResult:
        seen = {"tool": self.world.workflow.action_of(call.name) or call.name}
        seen["raw"] = call.arguments
        try:
            if call.name not in self.offered:
                raise Mistake(unknown("tool", call.name, self.offered))
            arguments = self.read_arguments(call)
        except Mistake as mistake:
            attempt = self.trace.record(Attempted, **seen, arguments=None, error=str(mistake))
        else:
            attempt = self.trace.record(Attempted, **seen, arguments=arguments)
            if attempt.tool == self.closing_tool:
                self.closing_call = attempt
        result = self._amended(attempt, self.run(call, attempt))
        return ToolResult(self.result_text(call, result), result)

    @abstractmethod
    def read_arguments(self, call: ToolCall) -> dict[str, Any]:
        """The arguments as plain JSON. A `Mistake` is shown to the agent."""

    def run(self, call: ToolCall, attempt: Attempted) -> Result:
        return self.simulator.run(attempt)

    def result_text(self, call: ToolCall, result: Result) -> str:
        return json.dumps(result, ensure_ascii=False)

    def remind(self, after: str, lead: str = "", text: str = "") -> Response:
        """Tell the agent how to finish. `after` is what it did instead."""
        text = f"{lead} {text or f'When you have finished, call {self.closing_tool}.'}".strip()
        self.reminders.append(after)
        self.trace.record(Reminded, after=after, text=text)
        return Response((Message("user", text),))

    def _amended(self, attempt: Attempted, result: Result) -> Result:
        """The result with the words that a replay puts in its place, if any."""
        field = "error" if "error" in result else "result"
        self._call_count += 1
        text = self.amendments.results.get(self._call_count, str(result[field]))
        is_step = attempt.tool in self.world.workflow.actions
        if self.amendments.plain_failures and is_step and result.keys() != {"result"}:
            text += f" {self.simulator.standing()}"
        if text != result[field]:
            self.trace.record(Amended, attempt=attempt.id, text=text)
        return result | {field: text}
