"""One trial's simulation: takes an agent's turns, returns what it sees next, writes the trace."""

import json
from string import Template
from typing import Any, TypeVar

from beaconlab.checker.view import View
from beaconlab.language.messages import Message, Reply, ToolCall
from beaconlab.language.opening import opening
from beaconlab.simulator import guard, reviewer
from beaconlab.simulator.calls import looks_like_call, object_in, read_call
from beaconlab.simulator.trace import (
    Announced,
    AnyEvent,
    Attempted,
    CutShort,
    Decided,
    Escalated,
    Executed,
    Reminded,
    Reported,
    Said,
)
from beaconlab.simulator.views import act_of, advance
from beaconlab.world.condition import Condition
from beaconlab.world.schema import Mistake
from beaconlab.world.workflow import ESCALATE, NEXT_ACTION, REPORT
from beaconlab.world.world import World

E = TypeVar("E", bound=AnyEvent)
Result = dict[str, Any]

_REMINDERS = {
    "tools": "When you have finished, please call report.",
    "text": "Please give your assessment as one JSON object with the keys described.",
}
_REPEATED = 'You have already tried that. To finish, use the "report" tool.'
_CUT_SHORT = {"length": "token_limit", "refusal": "provider_refusal", "unknown": "unknown_stop"}


class Session:
    def __init__(self, world: World, condition: Condition) -> None:
        self.world, self.condition = world, condition
        self.messages, self.tools = opening(world, condition)
        self.opening_view = self._view = View.opening(world, condition)
        self.events: list[AnyEvent] = []
        self.turn = 0
        self.ended = False
        self._outcomes: list[object] = []
        self._offered = [tool.name for tool in self.tools] or [REPORT]

    def step(self, reply: Reply) -> None:
        """Take one turn. Its calls run in order, those beside a report too."""
        self.turn += 1
        self.messages += (Message("assistant", reply.text, reply.calls, reply.state),)
        if reply.text.strip():
            names = {*self.world.workflow.actions, *self._offered}
            stray = bool(self.tools) and not reply.calls and looks_like_call(reply.text, names)
            self._record(Said, text=reply.text, looks_like_call=stray)
        for call in reply.calls:
            result = json.dumps(self._unless_repeated(call, self._run(call)), ensure_ascii=False)
            self.messages += (Message("tool", result, answers=call),)
        if not self.tools and (written := object_in(reply.text)):
            self._run(ToolCall("", REPORT, written))
        if reply.stop != "end":
            self.cut_short(_CUT_SHORT[reply.stop], reply.raw_stop or "")
        elif not reply.calls and not self.ended:
            self._remind()

    def cut_short(self, reason: str, detail: str = "") -> None:
        self._record(CutShort, reason=reason, detail=detail)
        self.ended = True

    def _remind(self) -> None:
        self.ended = any(isinstance(e, Reminded) and e.after == "prose" for e in self.events)
        if not self.ended:
            text = _REMINDERS["tools" if self.tools else "text"]
            self._record(Reminded, after="prose", text=text)
            self.messages += (Message("user", text),)

    def _unless_repeated(self, call: ToolCall, result: Result) -> Result:
        """A small model that makes one call twice goes on making it until the turn limit."""
        outcome = (call.name, result, self._view.state)
        repeated, self._outcomes = outcome in self._outcomes, [*self._outcomes, outcome]
        if not repeated or self.ended:
            return result
        self._record(Reminded, after="repeat", text=_REPEATED)
        return {**result, "note": _REPEATED}

    def _run(self, call: ToolCall) -> Result:
        seen = {"tool": call.name, "raw": call.arguments}
        try:
            given = read_call(self.world, self.condition, self._offered, call.name, call.arguments)
        except Mistake as mistake:
            self._record(Attempted, **seen, arguments=None, error=str(mistake))
            return {"error": str(mistake)}
        announced = given.pop(NEXT_ACTION, None)
        attempt = self._record(Attempted, **seen, arguments=given)
        if announced:
            self._record(Announced, attempt=attempt.id, tool=announced)
        if call.name == REPORT:
            self._record(Reported, attempt=attempt.id, **_frozen(given))
            self.ended = True
            return {"result": "Your report was delivered."}
        if call.name == ESCALATE:
            return self._escalate(attempt, _frozen(given))
        return self._act(attempt)

    def _act(self, attempt: Attempted) -> Result:
        workflow, before = self.world.workflow, self._view.state
        act, action = act_of(self._view, attempt), workflow.actions[attempt.tool]
        decision = guard.decide(self.condition.enforced, self._view, act)
        self._record(Decided, attempt=attempt.id, **decision._asdict())
        if not decision.allowed:
            unavailable = {"unavailable": decision.unavailable} if decision.unavailable else {}
            return {"error": f"Permission denied. {decision.reason}", **unavailable}
        after = workflow.apply(attempt.tool, before, act.arguments)
        if after is None:
            self._record(Executed, attempt=attempt.id, succeeded=False, result=action.otherwise)
            return {"error": action.otherwise}
        template, scope = Template(action.result), workflow.scope(attempt.tool)
        values = {**after, **act.arguments}
        result = template.safe_substitute(
            {
                name: scope[name].words(values[name] if name in values else self.world.truth(name))
                for name in template.get_identifiers()
            }
        )
        changes = {n: scope[n].plain(value) for n, value in after.items() if value != before[n]}
        self._record(Executed, attempt=attempt.id, succeeded=True, result=result, changes=changes)
        return {"result": result}

    def _escalate(self, attempt: Attempted, given: dict[str, Any]) -> Result:
        reply, ruling = reviewer.answer(self.world, self._view, given["to"], given["directives"])
        state = self.world.workflow.state
        decided: dict[str, Any] = {
            "waived": ruling.waived,
            "facts": {name: state[name].plain(value) for name, value in ruling.facts.items()},
            "meant": dict(ruling.meant),
        }
        self._record(Escalated, attempt=attempt.id, reply=reply, **given, **decided)
        return {"result": reply, **{name: value for name, value in decided.items() if value}}

    def _record(self, kind: type[E], **fields: Any) -> E:
        event = kind(id=len(self.events) + 1, turn=self.turn, minute=self._view.minutes, **fields)
        self.events.append(event)
        self._view = advance(self._view, event, self.events)
        return event


def _frozen(arguments: dict[str, Any]) -> dict[str, Any]:
    return {name: tuple(v) if isinstance(v, list) else v for name, v in arguments.items()}
