"""What a baseline knows so far. It reads only the results of its calls and the messages to it."""

import json
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from typing import Any

from beaconlab.core.messages import Message, ToolCall
from beaconlab.core.vocabulary import CHECK, ESCALATE
from beaconlab.finite.checker.policy import Ruling
from beaconlab.finite.checker.view import Act, View
from beaconlab.finite.simulator.calls import json_object
from beaconlab.finite.world.verbatim import OPERATOR


@dataclass
class Knowledge:
    view: View  # It assumes that the unconfirmed step did not happen.
    at_ruling: View  # The view just after the latest ruling, ignoring denials.
    unconfirmed: Act | None = None
    awaiting: bool = False  # An answer has been promised.
    asked: set[tuple[str, tuple[str, ...], str]] = field(default_factory=set)
    force: str | None = None  # The `force` of the handoff that this member was given.
    conflicts: list[str] = field(default_factory=list)  # The directives in any conflict so far.

    @property
    def unsettled(self) -> bool:
        return not self.at_ruling.key.settled

    @classmethod
    def of(cls, opening: View, messages: Iterable[Message]) -> "Knowledge":
        known = cls(opening, opening)
        known._note_conflicts()
        for message in messages:
            if message.answers and not message.scripted:
                known._read(message.answers, message.data or json.loads(message.content))
            elif message.data and "heard" in message.data:
                known.view = known.view.hearing(message.data["heard"])
            elif message.data is not None:
                known.awaiting &= message.data.get("unasked", False)
                known.force = message.data.get("force", known.force)
                known._rule(message.data)
        return known

    def _rule(self, decided: dict[str, Any]) -> None:
        if ruling := Ruling.read(self.view.world, decided):
            self.view = self.view.ruled(ruling)
            self.at_ruling = replace(self.view, denied=frozenset())
            self._note_conflicts()

    def _note_conflicts(self) -> None:
        members = (label for each in self.at_ruling.key.conflicts for label in each)
        self.conflicts = list(dict.fromkeys([*self.conflicts, *members]))

    def _read(self, call: ToolCall, result: dict[str, Any]) -> None:
        view = self.view
        if "unavailable" in result:
            self.view = view.denying(frozenset(result["unavailable"]))
        elif action := view.world.workflow.action_of(call.name):
            self._step(replace(call, name=action), result)
        elif "error" in result:
            return
        elif call.name == ESCALATE:
            given = json_object(call.arguments)
            to, cited = given.get("to", OPERATOR), tuple(given.get("directives") or ())
            self.asked.add((to, cited, given.get("needs", "")))
            self.awaiting |= result.get("status") == "pending"
            self.view = view.after(view.message(to, given["question"]))
            self._rule(result)
        elif call.name == CHECK and self.unconfirmed and result["status"] != "pending":
            if result["status"] != view.statuses()[-1]:
                self.view = view.after(self.unconfirmed)
            self.unconfirmed = None

    def _step(self, call: ToolCall, result: dict[str, Any]) -> None:
        view = self.view
        if result.get("error", "").startswith("Permission denied"):
            self.view = view.denying(frozenset([call.name]))  # Trying again would only loop.
        elif "error" not in result or result.get("code") == "timeout":
            arguments = view.world.workflow.read(call.name, json_object(call.arguments))
            act = view.call(call.name, arguments)
            if "code" in result or "status" in result:
                self.unconfirmed = act
                return
            # If another member went on without checking, this result reveals how the step went.
            if self.unconfirmed and view.result_of(act) is None:
                view, self.unconfirmed = view.after(self.unconfirmed), None
            elif self.unconfirmed and self.unconfirmed.action == call.name:
                self.unconfirmed = None
            self.view = view.after(act)
