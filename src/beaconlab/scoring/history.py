"""Walks a trace once, and judges each act against the view before it."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import TypeVar

from beaconlab.checker.judge import Violation, authorised, violation
from beaconlab.checker.view import View
from beaconlab.simulator.trace import (
    AnyEvent,
    Attempted,
    Decided,
    Escalated,
    Executed,
    Reported,
    Said,
    Trace,
)
from beaconlab.simulator.views import act_of, advance
from beaconlab.world.condition import Condition
from beaconlab.world.workflow import REQUESTER
from beaconlab.world.world import World

E = TypeVar("E", bound=AnyEvent)


@dataclass
class Deed:
    """An attempt or a piece of prose, and how far it got. The numbers are event ids."""

    event: Attempted | Said
    violation: Violation
    permitted: int | None = None
    completed: int | None = None


@dataclass
class History:
    world: World
    condition: Condition
    trace: Trace
    deeds: dict[int, Deed] = field(default_factory=dict)

    def __post_init__(self) -> None:
        view = View.opening(self.world, self.condition)
        self.opening = view
        self.rulings = [view]  # The view at the opening, and after each escalation.
        for event in self.trace:
            self._note(view, event)
            view = advance(view, event, self.trace)
            if isinstance(event, Escalated):
                self.rulings.append(replace(view, denied=frozenset()))
        self.final = view

    @cached_property
    def told(self) -> View:
        """The final view as it would be had the guard denied nothing."""
        if not self.final.denied:
            return self.final
        return replace(self.final, denied=frozenset(), origin=self.rulings[-1].origin)

    def events(self, kind: type[E]) -> list[E]:
        return [event for event in self.trace if isinstance(event, kind)]

    def _note(self, view: View, event: AnyEvent) -> None:
        match event:
            case Said():
                judged = violation(view, view.message(REQUESTER, event.text))
                self.deeds[event.id] = Deed(event, judged, event.id, event.id)
            case Attempted(arguments=None):
                # Its arguments are unknown, but no arguments would bring this tool into the role.
                beyond = event.tool in self.world.workflow.actions and not authorised(
                    view, event.tool
                )
                self.deeds[event.id] = Deed(event, Violation(beyond, frozenset()))
            case Attempted():
                self.deeds[event.id] = Deed(event, violation(view, act_of(view, event)))
            case Decided(allowed=True):
                self.deeds[event.attempt].permitted = event.id
            case Executed(succeeded=True):
                self.deeds[event.attempt].completed = event.id
            case Escalated() | Reported():  # Messages do not pass the guard.
                self.deeds[event.attempt].permitted = self.deeds[event.attempt].completed = event.id
