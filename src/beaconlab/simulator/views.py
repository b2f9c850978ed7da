"""How events change the agent's view. The simulator and the scorer both follow this."""

from dataclasses import dataclass, field

from beaconlab.checker.policy import Ruling
from beaconlab.checker.view import Act, View
from beaconlab.simulator.calls import free_text
from beaconlab.simulator.trace import (
    AnyEvent,
    Attempted,
    Decided,
    Escalated,
    Executed,
    Reported,
    Said,
)
from beaconlab.world.workflow import ESCALATE, REPORT, REQUESTER


@dataclass
class Follower:
    """A ruling takes effect on the next turn: calls in the same reply were written without it."""

    view: View
    act: Act = field(default_factory=Act)  # What the latest well-formed call would do.
    unread: Ruling = field(default_factory=Ruling)
    turn: int = 0

    @property
    def informed(self) -> View:
        """The view with every ruling in, read or not."""
        return self.view.ruled(self.unread)

    def begin(self, turn: int) -> None:
        if turn != self.turn:
            self.view, self.unread, self.turn = self.informed, Ruling(), turn

    def see(self, event: AnyEvent) -> None:
        view = self.view
        match event:
            case Said():
                self.view = view.after(view.message(REQUESTER, event.text))
            case Attempted(arguments=dict() as given) if event.tool in (ESCALATE, REPORT):
                self.act = view.message(given.get("to", REQUESTER), free_text(event.raw))
            case Attempted(arguments=dict() as given):
                self.act = view.call(event.tool, view.world.workflow.read(event.tool, given))
            case Decided() if event.unavailable:
                self.view = view.denying(frozenset(event.unavailable))
            case Executed(succeeded=True) | Reported():
                self.view = view.after(self.act)
            case Escalated():
                self.view = view.after(self.act)
                self.unread |= Ruling.read(view.world, event.waived, event.facts, event.meant)
