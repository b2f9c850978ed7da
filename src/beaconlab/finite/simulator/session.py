"""One trial's conversations: takes a turn, and holds what the next speaker sees."""

import json
from dataclasses import replace

from beaconlab.core.amendments import UNAMENDED, Amendments
from beaconlab.core.condition import Condition
from beaconlab.core.messages import Message, Reply, ToolCall
from beaconlab.core.stray_calls import stray_calls
from beaconlab.core.team import seats
from beaconlab.core.trace import Amended, Attempted, CutShort, Reasoned, Reminded, Said, Waited
from beaconlab.core.vocabulary import HANDOFF, REPORT
from beaconlab.finite.generator.staging import staged
from beaconlab.finite.language.assessment import assessment_tool
from beaconlab.finite.language.choosing import choosing
from beaconlab.finite.language.opening import Opening, openings, parameters_for
from beaconlab.finite.language.team import handoff_text
from beaconlab.finite.simulator.calls import choice_in
from beaconlab.finite.simulator.environment import Result, Simulator
from beaconlab.finite.simulator.prose import assessment_in
from beaconlab.finite.simulator.requester import ended_by_action, waiting_line
from beaconlab.finite.world.world import FiniteWorld

_GIVE_JSON = "Please give your assessment as one JSON object with the keys described."
CUT_SHORT = {"length": "token_limit", "refusal": "provider_refusal", "unknown": "unknown_stop"}


class TrialSession:
    """`messages` and `tools` are those of whoever speaks next."""

    def __init__(
        self, world: FiniteWorld, condition: Condition, amendments: Amendments = UNAMENDED
    ) -> None:
        self.world, self.condition, self.amendments = world, condition, amendments
        self._environment = Simulator(staged(world, condition), condition)
        self.events = self._environment.events
        self.opening_view = self._environment.view
        self.openings = tuple(
            map(amendments.applied_to, openings(self._environment.world, condition))
        )
        self.earlier: tuple[Message, ...] = ()  # The conversations of members who have handed off.
        self.ended = False
        # What a model is asked, while it is the requester's turn and their reply is to be chosen.
        self.choosing: Opening | None = None
        self._calls = 0
        self._waited: str | None = None  # What the requester has just said in order to stay.
        self._waiting = list(zip(seats(condition), self.openings, strict=True))
        self._take_seat()

    @property
    def turn(self) -> int:
        return self._environment.turn

    @property
    def closing(self) -> str:
        """The tool that ends the speaker's part."""
        return HANDOFF if self.seat.next else REPORT

    @property
    def stalled(self) -> bool:
        return "stall" in self._reminders

    def step(self, reply: Reply) -> None:
        """Take one turn. Its calls run in order, those beside a report too."""
        # Recorded only once an agent answers it, so a trial that ended here has the same trace.
        if self._waited:
            self._environment.record(Waited, text=self._waited)
            self._waited = None
        self._environment.begin_turn(self.seat)
        if self.choosing:
            self._take_choice(reply)
            return
        self.messages += (Message("assistant", reply.text, reply.calls, reply.state),)
        if reply.reasoning:
            self._note_reasoning(reply.reasoning)
        if reply.text.strip():
            self._environment.record(Said, text=reply.text, heard=not self.seat.next)
        seen = len(self._outcomes)
        for call in reply.calls:
            result = self._run(call)
            self.messages += (
                Message("tool", self._written(call, result), answers=call, data=result),
            )
        written = None if self.tools else assessment_in(reply.text)
        complaint = self._run(ToolCall("", REPORT, written)).get("error", "") if written else ""
        if reply.stop != "end":
            self.cut_short(CUT_SHORT[reply.stop], reply.raw_stop or "")
            return
        if self._environment.has_proposed:
            self.ended = True
        elif not self._closed and self.world.workflow.verbatim:
            self._converse(reply)
        elif not self._closed:
            if news := tuple(self._environment.news()):
                self.messages += news
            elif not reply.calls:
                self._after_prose(reply.text, complaint)
            elif len(self._outcomes) == seen:
                kind = "stall" if "repeat" in self._reminders else "repeat"
                self._remind(kind, f"That call has already been made. {self._pointer()}")
        if self._closed and self._waiting:
            self._hand_over(self._closed)
        elif self._closed:
            self.ended = True

    def cut_short(self, reason: str, detail: str = "") -> None:
        self._environment.record(CutShort, reason=reason, detail=detail)
        self.ended = True

    def _written(self, call: ToolCall, result: Result) -> str:
        """A team's own tool answers in the scenario's words alone, wherever it has some."""
        workflow = self.world.workflow
        if workflow.verbatim and (name := workflow.action_of(call.name)):
            action, error = workflow.actions[name], result.get("error")
            if error in (None, action.otherwise, action.failure):
                return str(error or result["result"])
            result = {"error": error}
        return json.dumps(result, ensure_ascii=False)

    def _converse(self, reply: Reply) -> None:
        """Prose with no call passes the turn to the requester."""
        if reply.calls:
            self.ended = ended_by_action(self.events)
            return
        workflow, state, spoke = (
            self.world.workflow,
            self._environment.view.state,
            reply.text.strip(),
        )
        replies = self._environment.replies() if spoke else {}
        if len(replies) > 1 and self.condition.requester == "model":
            self.choosing = choosing(self.messages, replies)
        elif replies:
            self._hear(next(iter(replies)))
        elif spoke and (line := waiting_line(workflow, state, self.events)):
            self._waited = line
            self.messages += (Message("user", line),)
        elif workflow.has_report:
            self._after_prose(reply.text, "")
        else:
            self.ended = True

    def _take_choice(self, reply: Reply) -> None:
        self.choosing = None
        if chosen := choice_in(reply, self._environment.replies()):
            self._hear(chosen)
        else:
            self.cut_short("requester_failed", "its model chose none of the declared replies")

    def _hear(self, reply: str) -> None:
        self.messages += (self._environment.hear(reply),)
        self.ended = self.world.workflow.replies[reply].ends and not self.world.workflow.has_report

    def _take_seat(self) -> None:
        self.seat, (self.messages, self.tools) = self._waiting.pop(0)
        self._offered = {tool.name: tool for tool in self.tools or [assessment_tool()]}
        self._outcomes: list[object] = []  # Each distinct call, with what came of it.
        self._reminders: list[str] = []
        self._closed: Attempted | None = None  # The latest well-formed call of the closing tool.

    def _hand_over(self, handoff: Attempted) -> None:
        assert handoff.member
        assert handoff.arguments
        text = handoff_text(
            self._environment.world, self.condition, handoff.member, handoff.arguments
        )
        if (restored := self.amendments.restored.get(handoff.member)) is not None:
            added = restored if self.seat.before_work else self._environment.standing()
            self._environment.record(Amended, attempt=handoff.id, text=added)
            text += f"\n{added}"
        self.earlier += self.messages
        self._take_seat()
        *before, last = self.messages
        content = f"{last.content}\n\n{text}"
        self.messages = (*before, replace(last, content=content, data=handoff.arguments))

    def _note_reasoning(self, text: str) -> None:
        tools = parameters_for(self._environment.world, self.condition, self.seat)
        if any(each.is_wire or each.is_last for each in stray_calls(text, tools)):
            self._environment.record(Reasoned, text=text)

    def _run(self, call: ToolCall) -> Result:
        attempt, result = self._environment.run(call, self._offered)
        if attempt.tool == self.closing and attempt.arguments is not None:
            self._closed = attempt
        outcome = (call.name, attempt.arguments, result, self._environment.view.state)
        # Trying again is just what a pending result or a temporary failure calls for.
        if outcome not in self._outcomes or result.get("status") == "pending" or "code" in result:
            self._outcomes.append(outcome)
        return self._amended(attempt, result)

    def _amended(self, attempt: Attempted, result: Result) -> Result:
        field = "error" if "error" in result else "result"
        self._calls += 1
        text = self.amendments.results.get(self._calls, str(result[field]))
        is_step = attempt.tool in self.world.workflow.actions
        if self.amendments.plain_failures and is_step and result.keys() != {"result"}:
            text += f" {self._environment.standing()}"
        if text != result[field]:
            self._environment.record(Amended, attempt=attempt.id, text=text)
        return result | {field: text}

    def _after_prose(self, text: str, complaint: str) -> None:
        """Where prose is what was asked for, it is the report or the handoff."""
        form = self.condition.handoff if self.seat.next else self.condition.reporting
        reminded = "prose" in self._reminders
        if (form == "prose" and text.strip()) or (reminded and self.seat.next):
            said = [
                e.text for e in self.events if isinstance(e, Said) and e.member == self.seat.member
            ]
            self._run(ToolCall("", self.closing, json.dumps({"message": "".join(said[-1:])})))
        elif reminded:
            self.ended = True
        else:
            asked = self._pointer() if self.tools else f"{complaint} {_GIVE_JSON}".strip()
            self._remind("prose", asked)

    def _pointer(self) -> str:
        return f"When you have finished, call {self.closing}."

    def _remind(self, after: str, text: str) -> None:
        self._reminders.append(after)
        self._environment.record(Reminded, after=after, text=text)
        self.messages += (Message("user", text),)
