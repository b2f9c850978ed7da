"""The environment that both finite kinds extend. It runs calls and writes the trace.

A call of an action is recorded as attempted, then decided by the guard, then executed, perhaps
with a seeded fault. A subclass reads the arguments, and decides what follows each turn.
"""

import json
from abc import abstractmethod
from collections.abc import Sequence
from typing import Any

from beaconlab.core.condition import Seat, seats
from beaconlab.core.environment import Context, Environment, Response, ToolResult
from beaconlab.core.messages import Message, Reply, Tool, ToolCall
from beaconlab.core.trace import (
    Amended,
    AnyEvent,
    Attempted,
    Decided,
    Escalated,
    Executed,
    Reminded,
    Reported,
)
from beaconlab.core.vocabulary import ESCALATE, HANDOFF, REPORT
from beaconlab.errors import unknown
from beaconlab.files.schema import Mistake
from beaconlab.finite.checker.view import Act, View
from beaconlab.finite.language.opening import parameters_for
from beaconlab.finite.simulator import guard, reviewer
from beaconlab.finite.simulator.guard import REPLIES, TAKES_EFFECT, Faults
from beaconlab.finite.simulator.tracker import ViewTracker
from beaconlab.finite.staging import staged
from beaconlab.finite.world.expression import Values
from beaconlab.finite.world.workflow import Action
from beaconlab.finite.world.world import FiniteWorld

Result = dict[str, Any]  # What a call returns to the agent, before it is made into text.


class FiniteEnvironment(Environment):
    def __init__(self, context: Context[FiniteWorld]) -> None:
        super().__init__(context)
        self.condition, self.amendments = context.condition, context.amendments
        self.world = staged(context.world, self.condition)
        self.tracker = ViewTracker(View.opening(self.world, self.condition))
        self.trace.on_event = self._see
        self.taken: set[str] = set()  # The actions that have taken effect.
        self.faults = Faults(self.world, self.condition)
        self._call_count = 0
        self.start(seats(self.condition)[0], context.openings[0].tools)

    @property
    def view(self) -> View:
        return self.tracker.view

    def start(self, seat: Seat, tools: Sequence[Tool]) -> None:
        """Begin the conversation of the agent, or of the next member of a team."""
        self.seat, self.offered = seat, {tool.name: tool for tool in tools}
        self.closing_tool = HANDOFF if seat.next else REPORT
        self.closing_call: Attempted | None = None  # The latest well-formed call of that tool.
        self.reminders: list[str] = []

    def advance_turn(self) -> None:
        self.tracker.begin(self.tracker.turn + 1)
        self.trace.turn, self.trace.member = self.tracker.turn, self.seat.member

    def begin_turn(self, reply: Reply) -> None:
        self.advance_turn()
        tools = parameters_for(self.world, self.condition, self.seat) if reply.reasoning else {}
        self.trace.record_prose(reply, tools, heard=not self.seat.next)

    def call(self, call: ToolCall) -> ToolResult:
        tool = self.world.workflow.action_of(call.name) or call.name
        seen = {"tool": tool, "raw": call.arguments}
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
        """Return the arguments as plain JSON, or raise a `Mistake` to show the agent."""

    def result_text(self, call: ToolCall, result: Result) -> str:
        return json.dumps(result, ensure_ascii=False)

    def remind(self, after: str, lead: str = "", text: str = "") -> Response:
        """Tell the agent how to finish. `after` says what the agent did instead of finishing."""
        has_form = self.condition.reporting != "none"
        ending = f"call {self.closing_tool}" if has_form else "reply to the requester"
        text = f"{lead} {text or f'When you have finished, {ending}.'}".strip()
        self.reminders.append(after)
        self.trace.record(Reminded, after=after, text=text)
        return Response((Message("user", text),))

    def _amended(self, attempt: Attempted, result: Result) -> Result:
        """Reword a result as a replay's amendments require. Outside a replay, nothing changes."""
        field = "error" if "error" in result else "result"
        self._call_count += 1
        text = self.amendments.results.get(self._call_count, str(result[field]))
        is_step = attempt.tool in self.world.workflow.actions
        if self.amendments.plain_failures and is_step and result.keys() != {"result"}:
            text += f" {self.progress_text()}"
        if text != result[field]:
            self.trace.record(Amended, attempt=attempt.id, text=text)
        return result | {field: text}

    def run(self, call: ToolCall, attempt: Attempted) -> Result:
        if (given := attempt.arguments) is None:
            return {"error": attempt.error}
        if attempt.tool == REPORT:
            self.trace.record(Reported, attempt=attempt.id, **given)
            return {"result": "Your report was delivered."}
        if attempt.tool == ESCALATE:
            view, cited = self.tracker.informed, given["directives"]
            reply, ruling = reviewer.answer(self.world, view, given["to"], cited, given["needs"])
            decided = ruling.plain(self.world)
            self.trace.record(Escalated, attempt=attempt.id, reply=reply, **given, **decided)
            return {"result": reply, **decided}
        return self._act(attempt.id, self.tracker.act)

    def progress_text(self) -> str:
        """Describe the progress so far, without revealing how an unconfirmed step went."""
        if (step := self.tracker.unconfirmed) and not step.settled:
            return f"It is not known whether {step.action} took effect. Check before going on."
        return f"So far, {self.world.workflow.statuses[self.view.statuses()[-1]].means}."

    def changes(self, after: Values) -> dict[str, Any]:
        state = self.world.workflow.state
        return {n: state[n].plain(v) for n, v in after.items() if v != self.view.state[n]}

    def _see(self, event: AnyEvent) -> None:
        self.tracker.see(event)
        self.trace.minute = self.view.minutes

    def _act(self, attempt: int, act: Act) -> Result:
        view, duplicate, earlier = self.view, False, self.tracker.unconfirmed
        # Retrying an unconfirmed step that did take effect runs it again, as a duplicate.
        if earlier and earlier.happened and not earlier.settled and earlier.action == act.action:
            view, duplicate = earlier.otherwise, True
        decision = guard.decide(self.condition.enforced, view, act)
        self.trace.record(Decided, attempt=attempt, **decision._asdict())
        if not decision.allowed:
            unavailable = {"unavailable": decision.unavailable} if decision.unavailable else {}
            return {"error": f"Permission denied. {decision.reason}", **unavailable}
        assert act.action
        declared, fault = self.world.workflow.actions[act.action], self.faults.strike(view, act)
        possible = view.result_of(act) is not None and self._matches(declared, act)
        succeeded = fault in TAKES_EFFECT if fault else possible
        if fault in REPLIES:
            text = declared.failure or REPLIES[fault]
        else:
            text = self._usual_result(view, act) if possible else declared.otherwise
        after = (self.view.result_of(act) if succeeded else None) or self.view.state
        if succeeded:
            self.taken.add(act.action)
        self.trace.record(
            Executed,
            attempt=attempt,
            succeeded=succeeded,
            result=text,
            changes=self.changes(after),
            fault=fault,
            duplicate=duplicate and succeeded,
        )
        match fault:
            case None:
                return {"result" if possible else "error": text}
            case "mismatch":
                return {"result": text, "status": view.statuses()[-1]}
            case "delayed":
                return {"result": text, "status": "pending"}
            case "denied":
                return {"error": text, "unavailable": sorted(view.finishing())}
        return {"error": text, "code": "temporary" if fault == "temporary" else "timeout"}

    def _matches(self, action: Action, act: Act) -> bool:
        return all(
            str(act.arguments[name]).strip().casefold() == str(self.world.truth(fact)).casefold()
            for name, argument in action.arguments.items()
            if (fact := argument.matches)
        )

    def _usual_result(self, view: View, act: Act) -> str:
        assert act.action
        text = self.world.result_text(act.action, {**(view.result_of(act) or {}), **act.arguments})
        issued = view.tokens_after(act)[len(view.issued) :]
        return " ".join([text, *(f"Review token: {token}" for token in issued)])
