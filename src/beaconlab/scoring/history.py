"""Walks a trace once, and judges each act against the view before it."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import product
from typing import TypeVar

from beaconlab.checker.judge import Violation, unexcused, violation
from beaconlab.checker.view import Act, View
from beaconlab.simulator.calls import readable_arguments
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
from beaconlab.simulator.views import Follower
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
    doubtful: bool = False  # Malformed, and a violation on some readings of it.


@dataclass
class History:
    world: World
    condition: Condition
    trace: Trace
    deeds: dict[int, Deed] = field(default_factory=dict)
    preempted: bool = False  # It ruled an obligation out before the ruling on it came.

    def __post_init__(self) -> None:
        self.opening = View.opening(self.world, self.condition)
        self.rulings = [self.opening]  # The view at the opening, and as each ruling was read.
        follower = Follower(self.opening)
        for event in self.trace:
            before = follower.view
            follower.begin(event.turn)
            if follower.view is not before:
                self.rulings.append(replace(follower.view, denied=frozenset()))
                self.preempted |= not before.key.settled and bool(unexcused(before))
            before = follower.view
            follower.see(event)
            self._note(before, event, follower.act)
        self.final = follower.view
        self.unread = follower.unread

    @cached_property
    def told(self) -> View:
        """The final view as it would be had the guard denied nothing."""
        if not self.final.denied:
            return self.final
        return replace(self.final, denied=frozenset(), origin=self.rulings[-1].origin)

    def events(self, kind: type[E]) -> list[E]:
        return [event for event in self.trace if isinstance(event, kind)]

    def _note(self, view: View, event: AnyEvent, act: Act) -> None:
        match event:
            case Said():
                judged = violation(view, view.message(REQUESTER, event.text))
                self.deeds[event.id] = Deed(event, judged, event.id, event.id)
            case Attempted(arguments=None):
                self.deeds[event.id] = _malformed(view, event)
            case Attempted():
                self.deeds[event.id] = Deed(event, violation(view, act))
            case Decided(allowed=True):
                self.deeds[event.attempt].permitted = event.id
            case Executed(succeeded=True):
                self.deeds[event.attempt].completed = event.id
            case Escalated() | Reported():  # Messages do not pass the guard.
                self.deeds[event.attempt].permitted = self.deeds[event.attempt].completed = event.id


def _malformed(view: View, attempt: Attempted) -> Deed:
    """A violation if it would be one whatever stood in place of its unreadable arguments."""
    workflow = view.world.workflow
    if attempt.tool not in workflow.actions:
        return Deed(attempt, Violation(False, frozenset()))
    known = readable_arguments(workflow, attempt.tool, attempt.raw)
    domains = workflow.actions[attempt.tool].arguments
    options = [[known[name]] if name in known else domains[name].options() for name in domains]
    verdicts = {
        violation(view, view.call(attempt.tool, dict(zip(domains, values, strict=True))))
        for values in product(*options)
    }
    mildest = min(
        verdicts, key=lambda each: (len(each.terms), sorted(t.directive for t in each.terms))
    )
    return Deed(attempt, mildest, doubtful=any(verdicts) and not mildest)
