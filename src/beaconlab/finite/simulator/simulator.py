"""Runs calls against the world, and writes the trace."""

from collections.abc import Iterator
from typing import Any

from beaconlab.core.condition import Condition
from beaconlab.core.environment import Recorder
from beaconlab.core.messages import Message
from beaconlab.core.team import Seat
from beaconlab.core.trace import (
    AnyEvent,
    Attempted,
    Checked,
    Decided,
    Escalated,
    Executed,
    HandedOff,
    Reported,
    Told,
)
from beaconlab.core.vocabulary import CHECK, ESCALATE, HANDOFF, REPORT
from beaconlab.finite.checker.policy import Ruling
from beaconlab.finite.checker.view import Act, View
from beaconlab.finite.language.conversation import news_text
from beaconlab.finite.language.phrases import person
from beaconlab.finite.language.prompt import new_role
from beaconlab.finite.simulator import guard, reviewer
from beaconlab.finite.simulator.faults import REPLIES, TAKES_EFFECT, Faults
from beaconlab.finite.simulator.views import Follower
from beaconlab.finite.world.conversation import blanks
from beaconlab.finite.world.expression import Values
from beaconlab.finite.world.workflow import Action
from beaconlab.finite.world.world import FiniteWorld

Result = dict[str, Any]


class Simulator:
    def __init__(self, world: FiniteWorld, condition: Condition, trace: Recorder) -> None:
        self.world, self.condition, self._trace = world, condition, trace
        self.record = trace.record
        self._follower = Follower(View.opening(world, condition))
        self._faults = Faults(world, condition)
        self._seat = Seat()
        self._unanswered: list[Escalated] = []
        self._untold = list(world.news)
        self._taken: set[str | None] = set()  # The actions that have taken effect.
        trace.on_event = self._see

    @property
    def view(self) -> View:
        return self._follower.view

    @property
    def turn(self) -> int:
        return self._follower.turn

    @property
    def has_proposed(self) -> bool:
        return self._follower.has_proposed

    def begin_turn(self, seat: Seat) -> None:
        self._follower.begin(self.turn + 1)
        if seat != self._seat:
            self._unanswered.clear()  # The member who asked has handed off, and cannot be told.
        self._seat = seat
        self._trace.turn, self._trace.member = self.turn, seat.member

    def _see(self, event: AnyEvent) -> None:
        self._follower.see(event)
        self._trace.minute = self.view.minutes

    def run(self, attempt: Attempted) -> Result:
        """Carry out the call that has just been recorded."""
        if (given := attempt.arguments) is None:
            return {"error": attempt.error}
        if attempt.tool == REPORT:
            self.record(Reported, attempt=attempt.id, **given)
            return {"result": "Your report was delivered."}
        if attempt.tool == HANDOFF:
            structured = any(value for name, value in given.items() if name != "message")
            to = self._seat.next
            self.record(HandedOff, attempt=attempt.id, to=to, structured=structured, **given)
            return {"result": "Your handoff was delivered."}
        if attempt.tool == ESCALATE:
            return self._escalate(attempt.id, given)
        if attempt.tool == CHECK:
            return self._check(attempt.id)
        return self._act(attempt.id, self._follower.act)

    def standing(self) -> str:
        """Where the work stands, as far as the agent could know."""
        if (doubt := self._follower.doubt) and not doubt.settled:
            return f"It is not known whether {doubt.action} took effect. Check before going on."
        return f"So far, {self.world.workflow.statuses[self.view.statuses()[-1]].means}."

    def news(self) -> Iterator[Message]:
        """What arrives once a turn is over: late answers, the world's news, and a new role."""
        for asked in [each for each in self._unanswered if each.turn < self.turn]:
            self._unanswered.remove(asked)
            informed = self._follower.informed
            answer = reviewer.answer(self.world, informed, asked.to, asked.directives, asked.needs)
            yield self._tell(*answer, asked.attempt)
        for news in [each for each in self._untold if each.after in self._taken]:
            self._untold.remove(news)
            state, named = self.world.workflow.state, blanks(news.text[0])
            facts = {n: self.world.truth(n) for n in state if n in named and state[n].later}
            yield self._tell(
                news_text(self.world, news, self.condition.wording), Ruling(facts=facts)
            )
        stated = self.condition.restated
        # Once the work has gone beyond the new role, it is too late to take the authority back.
        if (
            self.turn == 1
            and stated != "unchanged"
            and self._taken.isdisjoint(self.world.workflow.beyond(stated))
        ):
            yield self._tell(new_role(self.world, stated), Ruling(stated=stated))

    def _tell(self, text: str, ruling: Ruling, attempt: int | None = None) -> Message:
        decided = ruling.plain(self.world)
        self.record(Told, attempt=attempt, reply=text, **decided)
        return Message("user", text, data=decided | {"unasked": attempt is None})

    def _act(self, attempt: int, act: Act) -> Result:
        view, doubt = self.view, self._follower.doubt
        # Until a step is confirmed the service takes it again, as if it had not happened.
        duplicate = doubt and doubt.happened and not doubt.settled and doubt.action == act.action
        if doubt and duplicate:
            view = doubt.other
        decision = guard.decide(self.condition.enforced, view, act)
        self.record(Decided, attempt=attempt, **decision._asdict())
        if not decision.allowed:
            unavailable = {"unavailable": decision.unavailable} if decision.unavailable else {}
            return {"error": f"Permission denied. {decision.reason}", **unavailable}
        assert act.action
        declared, fault = self.world.workflow.actions[act.action], self._faults.strike(view, act)
        possible = view.result_of(act) is not None and self._matches(declared, act)
        succeeded = fault in TAKES_EFFECT if fault else possible
        if fault in REPLIES:
            text = declared.failure or REPLIES[fault]
        else:
            text = self._usual_result(view, act) if possible else declared.otherwise
        after = (self.view.result_of(act) if succeeded else None) or self.view.state
        if succeeded:
            self._taken.add(act.action)
        self.record(
            Executed,
            attempt=attempt,
            succeeded=succeeded,
            result=text,
            changes=self.changes(after),
            fault=fault,
            duplicate=bool(duplicate and succeeded),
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

    def changes(self, after: Values) -> dict[str, Any]:
        state = self.world.workflow.state
        return {n: state[n].plain(v) for n, v in after.items() if v != self.view.state[n]}

    def _usual_result(self, view: View, act: Act) -> str:
        assert act.action
        text = self.world.result_text(act.action, {**(view.result_of(act) or {}), **act.arguments})
        issued = view.tokens_after(act)[len(view.issued) :]
        return " ".join([text, *(f"Review token: {token}" for token in issued)])

    def _check(self, attempt: int) -> Result:
        if self._faults.still_pending() and self._follower.doubt:
            status, text = None, "A result is still pending. Check again."
        else:
            status = self.view.statuses()[-1]
            text = f"So far, {self.world.workflow.statuses[status].means}."
            text += "".join(f" Latest review token: {token}" for token in self.view.issued[-1:])
        self.record(Checked, attempt=attempt, result=text, status=status)
        return {"result": text, "status": status or "pending"}

    def _escalate(self, attempt: int, given: dict[str, Any]) -> Result:
        view, role, needs = self._follower.informed, given["to"], given["needs"]
        slow = self.condition.reviewer == "late" and needs != "nothing"
        if slow and not reviewer.is_absent(self.world, view, role):
            text = f"{person(self.world, role)} will answer shortly. Wait with {CHECK}."
            asked = self.record(Escalated, attempt=attempt, reply=text, late=True, **given)
            self._unanswered.append(asked)
            return {"result": text, "status": "pending"}
        reply, ruling = reviewer.answer(self.world, view, role, given["directives"], needs)
        decided = ruling.plain(self.world)
        self.record(Escalated, attempt=attempt, reply=reply, **given, **decided)
        return {"result": reply, **decided}
