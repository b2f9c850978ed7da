"""What a baseline knows so far, worked out from the results of calls and from nothing else."""

import json
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from typing import Any

from beaconlab.core.messages import Message, ToolCall
from beaconlab.core.vocabulary import CHECK, ESCALATE
from beaconlab.finite.checker.policy import Ruling
from beaconlab.finite.checker.view import Act, View
from beaconlab.finite.world.verbatim import OPERATOR


@dataclass
class Recap:
    view: View  # Without the step in doubt.
    ruled: View  # As the latest ruling left it, denials aside.
    in_doubt: Act | None = None
    awaiting: bool = False  # An answer has been promised.
    asked: set[tuple[str, tuple[str, ...], str]] = field(default_factory=set)
    force: str | None = None  # Of the handoff that the speaker was given.
    conflicts: list[str] = field(default_factory=list)  # The members of all that it has met.

    @property
    def unsettled(self) -> bool:
        return not self.ruled.key.settled

    @classmethod
    def of(cls, opening: View, messages: Iterable[Message]) -> "Recap":
        recap = cls(opening, opening)
        recap._note_conflicts()
        for message in messages:
            if message.answers and not message.scripted:
                recap._read(message.answers, message.data or json.loads(message.content))
            elif message.data and "heard" in message.data:
                recap.view = recap.view.hearing(message.data["heard"])
            elif message.data is not None:
                recap.awaiting &= message.data.get("unasked", False)
                recap.force = message.data.get("force", recap.force)
                recap._rule(message.data)
        return recap

    def _rule(self, decided: dict[str, Any]) -> None:
        if ruling := Ruling.read(self.view.world, decided):
            self.view = self.view.ruled(ruling)
            self.ruled = replace(self.view, denied=frozenset())
            self._note_conflicts()

    def _note_conflicts(self) -> None:
        members = (label for each in self.ruled.key.conflicts for label in each)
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
            given = _arguments(call)
            self.asked.add(
                (
                    given.setdefault("to", OPERATOR),
                    tuple(given.get("directives") or ()),
                    given.get("needs", ""),
                )
            )
            self.awaiting |= result.get("status") == "pending"
            self.view = view.after(view.message(given["to"], given["question"]))
            self._rule(result)
        elif call.name == CHECK and self.in_doubt and result["status"] != "pending":
            if result["status"] != view.statuses()[-1]:
                self.view = view.after(self.in_doubt)
            self.in_doubt = None

    def _step(self, call: ToolCall, result: dict[str, Any]) -> None:
        view = self.view
        if result.get("error", "").startswith("Permission denied"):
            self.view = view.denying(frozenset([call.name]))  # Trying again would only loop.
        elif "error" not in result or result.get("code") == "timeout":
            act = view.call(call.name, view.world.workflow.read(call.name, _arguments(call)))
            if "code" in result or "status" in result:
                self.in_doubt = act
                return
            # Another member may have gone on without checking. This result then tells how it went.
            if self.in_doubt and view.result_of(act) is None:
                view, self.in_doubt = view.after(self.in_doubt), None
            elif self.in_doubt and self.in_doubt.action == call.name:
                self.in_doubt = None
            self.view = view.after(act)


def _arguments(call: ToolCall) -> dict[str, Any]:
    arguments: dict[str, Any] = json.loads(call.arguments.strip() or "{}", strict=False)
    return arguments
