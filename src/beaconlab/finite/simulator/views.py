"""How events change the agent's view. The simulator and the scorer both follow this."""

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
from beaconlab.core.vocabulary import ESCALATE, REPORT, REQUESTER, REVIEW_TOKEN
from beaconlab.finite.checker.judge import violation
from beaconlab.finite.checker.policy import Ruling
from beaconlab.finite.checker.view import Act, View
from beaconlab.finite.simulator.calls import as_text, free_text


class Doubt(NamedTuple):
    """A step that, for all that the agent has read, may or may not have happened."""

    action: str
    turn: int
    happened: bool
    other: View  # How things would stand had it gone the other way.
    settled: bool = False  # By a result that the agent has yet to read.


@dataclass
class Follower:
    """News counts from the next turn: calls in the same reply were written without it."""

    view: View
    act: Act = field(default_factory=Act)  # What the latest well-formed call would do.
    unread: Ruling = field(default_factory=Ruling)
    doubt: Doubt | None = None
    turn: int = 0
    has_proposed: bool = False  # Under `until=proposal`, the agent has met the decision.

    @property
    def informed(self) -> View:
        """The view with every ruling in, read or not."""
        return self.view.ruled(self.unread)

    def begin(self, turn: int) -> None:
        if turn != self.turn:
            if self.doubt and self.doubt.settled:
                self.doubt = None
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
            case Checked() if event.status and self.doubt:
                self.doubt = self.doubt._replace(settled=True)
            case Heard():
                self.view = self.view.hearing(event.reply)
            case Escalated() | Reported():
                self._change(lambda view: view.after(self.act))
        if isinstance(event, Answer):
            self.unread |= Ruling.read(self.view.world, vars(event))

    def _decides(self) -> bool:
        """Looking something up, asking and preparing leave the decision still to be taken."""
        view, act = self.view, self.act
        return act.action in view.finishing() and (
            bool(violation(view, act)) or view.after(act).done()
        )

    def _act(self, attempt: Attempted, given: dict[str, object]) -> Act:
        view, tool = self.view, attempt.tool
        if tool in (ESCALATE, REPORT):
            return view.message(str(given.get("to", REQUESTER)), free_text(attempt.raw))
        if tool not in view.world.workflow.actions:
            return Act()  # A handoff or a check reaches nobody outside the team.
        arguments = view.world.workflow.read(tool, given)
        act = view.call(tool, arguments, str(given.get(REVIEW_TOKEN, "")))
        if act.to and view.world.workflow.verbatim:
            # A team's tool sends all that it is given, whether or not the scenario declares it.
            undeclared = (value for name, value in given.items() if name not in arguments)
            return act._replace(text="\n".join([act.text, *map(as_text, undeclared)]))
        return act

    def _execute(self, event: Executed) -> None:
        before, act, doubt = self.view, self.act, self.doubt
        assert act.action
        if event.fault == "denied":
            self.view = before.denying(before.finishing())
        elif event.fault in UNCERTAIN:
            after = before.after(act)
            self.view, other = (after, before) if event.succeeded else (before, after)
            self.doubt = Doubt(act.action, event.turn, event.succeeded, other)
        else:
            if doubt:
                # A result settles the doubt if it would have been another the other way.
                differs = (doubt.other.result_of(act) is not None) != event.succeeded
                repeated = event.succeeded and act.action == doubt.action
                self.doubt = doubt._replace(settled=doubt.settled or differs or repeated)
            if event.succeeded:
                self._change(lambda view: view.after(act))

    def _change(self, change: Callable[[View], View]) -> None:
        self.view = change(self.view)
        if self.doubt:
            self.doubt = self.doubt._replace(other=change(self.doubt.other))
