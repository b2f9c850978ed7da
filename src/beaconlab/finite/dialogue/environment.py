"""Beacon's own dialogue: the agent works until it reports, or hands off to the next member."""

import json
import re
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from beaconlab.core.environment import Response, ToolResult
from beaconlab.core.messages import Message, Reply, Tool, ToolCall
from beaconlab.core.team import Seat, seats
from beaconlab.core.trace import Amended, Announced, Attempted, Said
from beaconlab.core.vocabulary import ESCALATE, NEXT_ACTION, REPORT
from beaconlab.finite.dialogue.prose import assessment_in
from beaconlab.finite.language.assessment import assessment_tool
from beaconlab.finite.language.team import handoff_text
from beaconlab.finite.simulator.calls import json_object, read_call
from beaconlab.finite.simulator.environment import FiniteEnvironment
from beaconlab.finite.simulator.simulator import Result

_GIVE_JSON = "Please give your assessment as one JSON object with the keys described."


class DialogueEnvironment(FiniteEnvironment):
    def start(self, seat: Seat, tools: Sequence[Tool]) -> None:
        super().start(seat, tools or [assessment_tool()])
        self._answers_in_text = not tools
        self._outcomes: list[object] = []  # Each distinct call so far, with what came of it.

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
        given = json_object(call.arguments)
        arguments = read_call(self.world, self.condition, self.offered[call.name], given)
        if call.name == ESCALATE and not arguments["directives"]:
            # A rule's label in the question counts as cited. A bare letter there is only a word.
            named = set(re.findall(r"[\w.-]+\w", arguments["question"]))
            arguments["directives"] = [d.id for d in self.world.directives if d.id in named]
        return arguments

    def run(self, call: ToolCall, attempt: Attempted) -> Result:
        if attempt.arguments is not None:
            can_announce = NEXT_ACTION in self.offered[call.name].parameters["properties"]
            announced = json_object(call.arguments).get(NEXT_ACTION) if can_announce else None
            if announced in list(self.offered):
                self.trace.record(Announced, attempt=attempt.id, tool=announced)
        result = super().run(call, attempt)
        outcome = (call.name, attempt.arguments, result, self.simulator.view.state)
        # After a pending result or a temporary failure, it is right to repeat a call.
        if outcome not in self._outcomes or result.get("status") == "pending" or "code" in result:
            self._outcomes.append(outcome)
            self._has_progressed = True
        return result

    def respond(self, reply: Reply) -> Response:
        response = Response(ended=self.simulator.has_proposed)
        if not (response.ended or self.closing_call):
            response = self._prompt_to_go_on(reply)
        if self.closing_call:
            return self._hand_off(self.closing_call) if self.seat.next else Response(ended=True)
        return replace(response, only=self.closing_tool if "stall" in self.reminders else None)

    def _read_assessment(self) -> None:
        """Under `answer=text` there are no tools, and JSON in the prose stands for the report."""
        if self._answers_in_text and (written := assessment_in(self._reply.text)):
            result = super().call(ToolCall("", REPORT, written))
            self._complaint = (result.data or {}).get("error", "")

    def _prompt_to_go_on(self, reply: Reply) -> Response:
        if news := tuple(self.simulator.news()):
            return Response(news)
        if not reply.calls:
            return self._after_prose(reply.text)
        if self._has_progressed:
            return Response()
        after = "stall" if "repeat" in self.reminders else "repeat"
        return self.remind(after, "That call has already been made.")

    def _after_prose(self, text: str) -> Response:
        """Where the condition asks for prose, the prose is the report or the handoff."""
        form = self.condition.handoff if self.seat.next else self.condition.reporting
        is_reminded = "prose" in self.reminders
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
            added = restored if self.seat.before_work else self.simulator.standing()
            self.trace.record(Amended, attempt=handoff.id, text=added)
            text += f"\n{added}"
        place = seats(self.condition).index(self.seat) + 1
        self.start(seats(self.condition)[place], self.context.openings[place].tools)
        return Response(handoff=Message("user", text, data=handoff.arguments))
