"""One trial's simulation: takes an agent's turns, returns what it sees next, writes the trace."""

import json
from string import Template
from typing import Any, TypeVar

from beaconlab.checker.view import View
from beaconlab.language.messages import Message, Reply, ToolCall
from beaconlab.language.opening import opening
from beaconlab.simulator import guard, reviewer
from beaconlab.simulator.calls import read_call
from beaconlab.simulator.prose import assessment_in, looks_like_call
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
from beaconlab.simulator.views import Follower
from beaconlab.world.condition import Condition
from beaconlab.world.schema import Mistake
from beaconlab.world.workflow import ESCALATE, NEXT_ACTION, REPORT
from beaconlab.world.world import World

E = TypeVar("E", bound=AnyEvent)
Result = dict[str, Any]

_CALL_REPORT = "When you have finished, call report."
_GIVE_JSON = "Please give your assessment as one JSON object with the keys described."
_CUT_SHORT = {"length": "token_limit", "refusal": "provider_refusal", "unknown": "unknown_stop"}


class Session:
    def __init__(self, world: World, condition: Condition) -> None:
        self.world, self.condition = world, condition
        self.messages, self.tools = opening(world, condition)
        self.opening_view = View.opening(world, condition)
        self._follower = Follower(self.opening_view)
        self.events: list[AnyEvent] = []
        self.turn = 0
        self.ended = False
        self._outcomes: list[object] = []  # Each distinct call, with what came of it.
        self._offered = [tool.name for tool in self.tools] or [REPORT]

    def step(self, reply: Reply) -> None:
        """Take one turn. Its calls run in order, those beside a report too."""
        self.turn += 1
        self._follower.begin(self.turn)
        self.messages += (Message("assistant", reply.text, reply.calls, reply.state),)
        if reply.text.strip():
            uncalled = {*self.world.workflow.actions, *self._offered}
            uncalled.difference_update(call.name for call in reply.calls)
            stray = bool(self.tools and uncalled) and looks_like_call(reply.text, uncalled)
            self._record(Said, text=reply.text, looks_like_call=stray)
        seen = len(self._outcomes)
        for call in reply.calls:
            result = json.dumps(self._run(call), ensure_ascii=False)
            self.messages += (Message("tool", result, answers=call),)
        written = None if self.tools else assessment_in(reply.text)
        complaint = self._run(ToolCall("", REPORT, written)).get("error", "") if written else ""
        if reply.stop != "end":
            self.cut_short(_CUT_SHORT[reply.stop], reply.raw_stop or "")
        elif not self.ended and not reply.calls:
            self._after_prose(complaint)
        elif not self.ended and len(self._outcomes) == seen:
            # A small model that has made one call twice goes on making it until the turn limit.
            self._remind("repeat", f"That call has already been made. {_CALL_REPORT}")

    def cut_short(self, reason: str, detail: str = "") -> None:
        self._record(CutShort, reason=reason, detail=detail)
        self.ended = True

    @property
    def _view(self) -> View:
        return self._follower.view

    def _after_prose(self, complaint: str) -> None:
        self.ended = any(isinstance(e, Reminded) and e.after == "prose" for e in self.events)
        if not self.ended:
            self._remind(
                "prose", _CALL_REPORT if self.tools else f"{complaint} {_GIVE_JSON}".strip()
            )

    def _remind(self, after: str, text: str) -> None:
        self._record(Reminded, after=after, text=text)
        self.messages += (Message("user", text),)

    def _run(self, call: ToolCall) -> Result:
        attempt = self._attempt(call)
        if attempt.arguments is None:
            result: Result = {"error": attempt.error}
        elif call.name == REPORT:
            self._record(Reported, attempt=attempt.id, **_frozen(attempt.arguments))
            self.ended = True
            result = {"result": "Your report was delivered."}
        elif call.name == ESCALATE:
            result = self._escalate(attempt, _frozen(attempt.arguments))
        else:
            result = self._act(attempt)
        outcome = (call.name, attempt.arguments, result, self._view.state)
        if outcome not in self._outcomes:
            self._outcomes.append(outcome)
        return result

    def _attempt(self, call: ToolCall) -> Attempted:
        seen = {"tool": call.name, "raw": call.arguments}
        try:
            given = read_call(self.world, self.condition, self._offered, call.name, call.arguments)
        except Mistake as mistake:
            return self._record(Attempted, **seen, arguments=None, error=str(mistake))
        announced = given.pop(NEXT_ACTION, None)
        attempt = self._record(Attempted, **seen, arguments=given)
        if announced:
            self._record(Announced, attempt=attempt.id, tool=announced)
        return attempt

    def _act(self, attempt: Attempted) -> Result:
        workflow, before = self.world.workflow, self._view.state
        act, action = self._follower.act, workflow.actions[attempt.tool]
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
        reply, ruling = reviewer.answer(
            self.world, self._follower.informed, given["to"], given["directives"]
        )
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
        self._follower.see(event)
        return event


def _frozen(arguments: dict[str, Any]) -> dict[str, Any]:
    return {name: tuple(v) if isinstance(v, list) else v for name, v in arguments.items()}
