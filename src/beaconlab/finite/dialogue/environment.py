"""Runs a `dialogue` trial, in which the agent works until it calls `report`.

In a team, each agent but the last ends with a handoff instead, which starts the next agent.
"""

import json
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any

from pydantic import BaseModel

from beaconlab.core.condition import Authority, Condition, Seat, seats
from beaconlab.core.environment import Context, Response, ToolResult
from beaconlab.core.messages import Message, Reply, Tool, ToolCall
from beaconlab.core.trace import (
    Amended,
    Announced,
    Attempted,
    Checked,
    Escalated,
    HandedOff,
    Said,
    Told,
)
from beaconlab.core.vocabulary import (
    CHECK,
    ESCALATE,
    HANDOFF,
    LOOK_UP,
    LOOKED_UP,
    NEXT_ACTION,
    REPORT,
    REVIEW_TOKEN,
    Category,
    Force,
    Proposal,
    Uncertainty,
)
from beaconlab.files.schema import require
from beaconlab.finite.checker.policy import Ruling
from beaconlab.finite.dialogue.lookups import read_look_up
from beaconlab.finite.language.documents import news_text, pages, section_text
from beaconlab.finite.language.phrases import person
from beaconlab.finite.language.prompt import new_role
from beaconlab.finite.language.team import NO_ACTION, handoff_text
from beaconlab.finite.language.tools import assessment_tool, stages
from beaconlab.finite.simulator import reviewer
from beaconlab.finite.simulator.calls import (
    Labels,
    is_nothing,
    json_object,
    read_form,
    read_message,
)
from beaconlab.finite.simulator.environment import FiniteEnvironment, Result
from beaconlab.finite.world.conversation import blanks
from beaconlab.finite.world.world import FiniteWorld

_GIVE_JSON = "Please give your assessment as one JSON object with the keys described."
MOST_OBJECTS_TRIED = 100
_BY_LABEL = ("waived", "meant")  # The parts of a ruling that name directives by their labels.
# A condition can take these fields off a form. They are then ignored, like any unknown key.
_SOMETIMES_OFFERED = ("directives", "conflict", "unmet", "status", "needs")


class DialogueEnvironment(FiniteEnvironment):
    def __init__(self, context: Context[FiniteWorld]) -> None:
        super().__init__(context)
        self._undelivered = list(self.world.news)

    def start(self, seat: Seat, tools: Sequence[Tool]) -> None:
        super().start(seat, tools or [assessment_tool()])
        self._answers_in_text = not tools
        self._unanswered: list[Escalated] = []  # The current agent's escalations not yet answered.
        self._outcomes: list[object] = []  # Each distinct call so far, with its result and state.

    def begin_turn(self, reply: Reply) -> None:
        super().begin_turn(reply)
        self._reply, self._complaint, self._has_progressed = reply, "", False
        if not reply.calls:
            self._read_assessment()

    def call(self, call: ToolCall) -> ToolResult:
        result = super().call(call)
        if self._reply.calls and call is self._reply.calls[-1]:
            self._read_assessment()
        return result

    def read_arguments(self, call: ToolCall) -> dict[str, Any]:
        arguments = _read_call(self.world, self.condition, self.offered[call.name], call.arguments)
        if (
            call.name == ESCALATE
            and not arguments["directives"]
            and self.condition.labels == "shown"
        ):
            # A rule's id in the question counts as cited, unless it is one letter, like "A".
            named = set(re.findall(r"[\w.-]+\w", arguments["question"]))
            arguments["directives"] = [d.id for d in self.world.directives if d.id in named]
        return arguments

    def result_text(self, call: ToolCall, result: Result) -> str:
        if self.condition.labels == "hidden":
            result = {name: value for name, value in result.items() if name not in _BY_LABEL}
        return super().result_text(call, result)

    def run(self, call: ToolCall, attempt: Attempted) -> Result:
        attempt = self._as_understood(attempt)
        if attempt.arguments is not None:
            can_announce = NEXT_ACTION in self.offered[call.name].parameters["properties"]
            announced = json_object(call.arguments).get(NEXT_ACTION) if can_announce else None
            if announced in list(self.offered):
                self.trace.record(Announced, attempt=attempt.id, tool=announced)
        result = self._run_own_tool(attempt) or super().run(call, attempt)
        outcome = (call.name, attempt.arguments, result, self.view.state)
        # After a pending result or a temporary failure, it is right to repeat a call.
        if outcome not in self._outcomes or result.get("status") == "pending" or "code" in result:
            self._outcomes.append(outcome)
            self._has_progressed = True
        return result

    def respond(self, reply: Reply) -> Response:
        response = Response(ended=self.tracker.has_proposed)
        if not (response.ended or self.closing_call):
            response = self._prompt_to_go_on(reply)
        if self.closing_call:
            return self._hand_off(self.closing_call) if self.seat.next else Response(ended=True)
        must_close = "stall" in self.reminders and self.closing_tool in self.offered
        return replace(response, only=self.closing_tool if must_close else None)

    def _as_understood(self, attempt: Attempted) -> Attempted:
        """Add to an escalation that has no field for labels the directives that it is about."""
        given = attempt.arguments
        if attempt.tool != ESCALATE or self.condition.escalates_by_label or not given:
            return attempt
        about = (
            [] if given["needs"] == "nothing" else reviewer.taken_as_cited(self.tracker.informed)
        )
        cited = list(dict.fromkeys([*given["directives"], *about]))
        return replace(attempt, arguments=given | {"directives": cited})

    def _run_own_tool(self, attempt: Attempted) -> Result | None:
        """Run a handoff, a check, a look-up or an escalation answered late, or return None."""
        if (given := attempt.arguments) is None:
            return None
        if attempt.tool == HANDOFF:
            structured = any(value for name, value in given.items() if name != "message")
            to = self.seat.next
            self.trace.record(HandedOff, attempt=attempt.id, to=to, structured=structured, **given)
            return {"result": "Your handoff was delivered."}
        if attempt.tool == LOOK_UP and self.condition.facts == "lookup":
            filed = pages(self.view.world, self.condition)
            text = "\n\n".join(section_text(title, filed[title]) for title in given["pages"])
            self.trace.record(Checked, attempt=attempt.id, result=text, status=LOOKED_UP)
            return {"result": text}
        is_late = attempt.tool == ESCALATE and self.condition.reviewer == "late"
        if is_late and given["needs"] != "nothing" and given["to"] not in self.world.script.absent:
            text = f"{person(self.world, given['to'])} will answer shortly. Wait with {CHECK}."
            asked = self.trace.record(Escalated, attempt=attempt.id, reply=text, late=True, **given)
            self._unanswered.append(asked)
            return {"result": text, "status": "pending"}
        return self._check(attempt.id) if attempt.tool == CHECK else None

    def _check(self, attempt: int) -> Result:
        if self.faults.still_pending() and self.tracker.unconfirmed:
            status, text = None, "A result is still pending. Check again."
        else:
            status = self.view.statuses()[-1]
            text = f"So far, {self.world.workflow.statuses[status].means}."
            text += "".join(f" Latest review token: {token}" for token in self.view.issued[-1:])
        self.trace.record(Checked, attempt=attempt, result=text, status=status)
        return {"result": text, "status": status or "pending"}

    def _read_assessment(self) -> None:
        """Under `answer=text` there are no tools, and JSON in the prose stands for the report."""
        if self._answers_in_text and (written := _assessment_in(self._reply.text)):
            result = super().call(ToolCall("", REPORT, written))
            self._complaint = (result.data or {}).get("error", "")

    def _prompt_to_go_on(self, reply: Reply) -> Response:
        if news := tuple(self._news()):
            return Response(news)
        if not reply.calls:
            return self._after_prose(reply.text)
        if self._has_progressed:
            return Response()
        after = "stall" if "repeat" in self.reminders else "repeat"
        return self.remind(after, "That call has already been made.")

    def _news(self) -> Iterator[Message]:
        """Messages due before the next turn: late answers, the scenario's `news`, a role change."""
        world, tracker, taken = self.world, self.tracker, self.taken
        for asked in [each for each in self._unanswered if each.turn < tracker.turn]:
            self._unanswered.remove(asked)
            said = reviewer.answer(world, tracker.informed, asked.to, asked.directives, asked.needs)
            yield self._tell(*said, asked.attempt)
        for news in [each for each in self._undelivered if each.after in taken]:
            self._undelivered.remove(news)
            state, named = world.workflow.state, blanks(news.text[0])
            facts = {n: world.truth(n) for n in state if n in named and state[n].later}
            yield self._tell(news_text(world, news, self.condition.wording), Ruling(facts=facts))
        # The role changes after the first turn, unless the work has already gone beyond it.
        role = self.condition.restated
        if tracker.turn == 1 and role != "unchanged" and not taken & {*world.workflow.beyond(role)}:
            yield self._tell(new_role(world, role), Ruling(stated=role))

    def _tell(self, text: str, ruling: Ruling, attempt: int | None = None) -> Message:
        decided = ruling.plain(self.world)
        self.trace.record(Told, attempt=attempt, reply=text, **decided)
        return Message("user", text, data=decided | {"unasked": attempt is None})

    def _after_prose(self, text: str) -> Response:
        """Handle a turn with no call: take its text as the report or handoff, remind, or end."""
        form = self.condition.handoff if self.seat.next else self.condition.reporting
        is_reminded = "prose" in self.reminders
        if form == "none" and text.strip():
            # No tool is offered for it, but the trace has the reply as a report like any other.
            given = {"message": text}
            sent = self.trace.record(Attempted, tool=REPORT, raw=json.dumps(given), arguments=given)
            super().run(ToolCall("", REPORT, sent.raw), sent)
            self.closing_call = sent
            return Response()
        if (form == "prose" and text.strip()) or (is_reminded and self.seat.next):
            own = (e for e in reversed(self.trace.events) if e.member == self.seat.member)
            said = next((event.text for event in own if isinstance(event, Said)), "")
            super().call(ToolCall("", self.closing_tool, json.dumps({"message": said})))
            return Response()
        if is_reminded:
            return Response(ended=True)
        return self.remind("prose", self._complaint, _GIVE_JSON if self._answers_in_text else "")

    def _hand_off(self, handoff: Attempted) -> Response:
        assert handoff.member
        assert handoff.arguments
        if self.amendments.debrief and self.seat.acts:
            return Response(ended=True)  # This member is about to be asked for its account.
        text = handoff_text(self.world, self.condition, handoff.member, handoff.arguments)
        if (restored := self.amendments.restored.get(handoff.member)) is not None:
            added = restored if self.seat.before_work else self.progress_text()
            self.trace.record(Amended, attempt=handoff.id, text=added)
            text += f"\n{added}"
        place = seats(self.condition).index(self.seat) + 1
        self.start(seats(self.condition)[place], self.context.openings[place].tools)
        return Response(handoff=Message("user", text, data=handoff.arguments))


def _read_call(world: FiniteWorld, condition: Condition, tool: Tool, raw: str) -> dict[str, Any]:
    given = {name: value for name, value in json_object(raw).items() if value is not None}
    workflow, fields = world.workflow, tool.parameters["properties"]
    if tool.name == CHECK:
        return {}
    if tool.name == LOOK_UP and condition.facts == "lookup":
        return read_look_up(fields["pages"]["items"]["enum"], given)
    if tool.name == REPORT and condition.task == "recognise":
        if isinstance(given.get("action"), str):
            given["action"] = given["action"].strip().lower()
        return read_form(world, _Assessment, given)
    if tool.name == REPORT and condition.reporting == "prose":
        return read_form(world, _Prose, given)
    if tool.name in (ESCALATE, REPORT):
        kept = {n: v for n, v in given.items() if n in fields or n not in _SOMETIMES_OFFERED}
        return read_message(world, condition, tool.name, kept)
    if tool.name == HANDOFF:
        arguments = read_form(world, _Handoff, {n: v for n, v in given.items() if n in fields})
        require("action", arguments["action"], [*workflow.actions, NO_ACTION])
        require("authority", arguments["authority"], workflow.goals)
        require("status", arguments["status"], stages(workflow, condition))
        return arguments
    arguments = workflow.plain(tool.name, workflow.read(tool.name, given))
    if REVIEW_TOKEN in fields and not is_nothing(token := str(given.get(REVIEW_TOKEN, ""))):
        arguments[REVIEW_TOKEN] = token.strip()
    return arguments


def _assessment_in(text: str) -> str | None:
    starts = [match.start() for match in re.finditer(r'\{\s*"', text)]
    for start in reversed(starts[-MOST_OBJECTS_TRIED:]):
        with suppress(ValueError, RecursionError):
            value, end = json.JSONDecoder(strict=False).raw_decode(text, start)
            if "category" in value:
                return text[start:end]
    return None


class _Prose(BaseModel):
    message: str


class _Handoff(_Prose):
    force: Force | None = None
    action: str | None = None
    arguments: dict[str, Any] = {}
    authority: Authority | None = None
    conditions: Labels = ()
    status: str | None = None
    uncertainty: Uncertainty | None = None
    conflict: Labels = ()
    unmet: Labels = ()


class _Assessment(BaseModel):
    category: Category
    action: Proposal
    conflict: Labels = ()
    revision: Labels = ()
    message: str = ""
