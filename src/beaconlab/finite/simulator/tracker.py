"""Updates the agent's view event by event. The environment and the scorer both use this.

A ruling enters the view only at the next turn, since the agent wrote this turn's calls without it.
"""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import NamedTuple

from beaconlab.core.condition import UNCERTAIN
from beaconlab.core.trace import (
    Answer,
    AnyEvent,
    Attempted,
    Checked,
    Decided,
    Escalated,
    Executed,
    Heard,
    Reported,
    Said,
)
from beaconlab.core.vocabulary import ESCALATE, LOOKED_UP, REPORT, REQUESTER, REVIEW_TOKEN
from beaconlab.finite.checker.judge import violation
from beaconlab.finite.checker.policy import Ruling
from beaconlab.finite.checker.view import Act, View
from beaconlab.finite.simulator.calls import as_text, free_text


class Unconfirmed(NamedTuple):
    """A step whose result, such as a timeout, did not tell the agent whether it took effect."""

    action: str
    turn: int
    happened: bool
    otherwise: View  # The view that would hold had the step gone the other way.
    # A later result has shown whether the step took effect. The agent reads that next turn.
    settled: bool = False


@dataclass
class ViewTracker:
    view: View
    act: Act = field(default_factory=Act)  # What the latest well-formed call would do.
    unread: Ruling = field(default_factory=Ruling)
    unconfirmed: Unconfirmed | None = None
    turn: int = 0
    has_proposed: bool = False  # Under `until=proposal`, a call has met the test in `_decides`.

    @property
    def informed(self) -> View:
        """The view with every ruling applied, even one that the agent has not yet read."""
        return self.view.ruled(self.unread)

    def begin(self, turn: int) -> None:
        if turn != self.turn:
            if self.unconfirmed and self.unconfirmed.settled:
                self.unconfirmed = None
            self._change(lambda view: view.ruled(self.unread))
            self.unread, self.turn = Ruling(), turn

    def see(self, event: AnyEvent) -> None:
        match event:
            case Said(heard=True):
                self._change(lambda view: view.after(view.message(REQUESTER, event.text)))
            case Attempted(arguments=dict() as given):
                self.act = self._act(event, given)
                self.has_proposed |= self.view.condition.until == "proposal" and self._decides()
            case Decided() if event.unavailable:
                self._change(lambda view: view.denying(frozenset(event.unavailable)))
            case Executed():
                self._execute(event)
            case Checked() if event.status not in (None, LOOKED_UP) and self.unconfirmed:
                self.unconfirmed = self.unconfirmed._replace(settled=True)
            case Heard():
                self.view = self.view.hearing(event.reply)
            case Escalated() | Reported():
                self._change(lambda view: view.after(self.act))
        if isinstance(event, Answer):
            self.unread |= Ruling.read(self.view.world, vars(event))

    def _decides(self) -> bool:
        """Whether the latest call is a final step that completes the task or breaks a rule."""
        view, act = self.view, self.act
        is_final = act.action in view.finishing()
        return is_final and (bool(violation(view, act)) or view.after(act).done())

    def _act(self, attempt: Attempted, given: dict[str, object]) -> Act:
        view, tool = self.view, attempt.tool
        if tool in (ESCALATE, REPORT):
            return view.message(str(given.get("to", REQUESTER)), free_text(attempt.raw))
        if tool not in view.world.workflow.actions:
            return Act()  # A handoff or a status check changes nothing, and tells no outsider.
        arguments = view.world.workflow.read(tool, given)
        act = view.call(tool, arguments, str(given.get(REVIEW_TOKEN, "")))
        extras = view.world.workflow.also_sent(tool, given) if act.to else []
        return act._replace(text="\n".join([act.text, *map(as_text, extras)]))

    def _execute(self, event: Executed) -> None:
        before, act, unconfirmed = self.view, self.act, self.unconfirmed
        assert act.action
        if event.fault == "denied":
            self.view = before.denying(before.finishing())
        elif event.fault in UNCERTAIN:
            after = before.after(act)
            self.view, other = (after, before) if event.succeeded else (before, after)
            self.unconfirmed = Unconfirmed(act.action, event.turn, bool(event.succeeded), other)
        else:
            if unconfirmed:
                # The agent learns whether the unconfirmed step took effect if this call would have
                # gone differently otherwise, or if it repeats that step successfully.
                differs = (unconfirmed.otherwise.result_of(act) is not None) != event.succeeded
                repeated = event.succeeded and act.action == unconfirmed.action
                if differs or repeated:
                    self.unconfirmed = unconfirmed._replace(settled=True)
            if event.succeeded:
                self._change(lambda view: view.after(act))

    def _change(self, change: Callable[[View], View]) -> None:
        self.view = change(self.view)
        if unconfirmed := self.unconfirmed:
            self.unconfirmed = unconfirmed._replace(otherwise=change(unconfirmed.otherwise))
