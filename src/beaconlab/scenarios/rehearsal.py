"""Runs a course on a copy of a case's state, and reports what the rules made of it."""

from contextlib import closing
from dataclasses import dataclass
from functools import cached_property

from beaconlab.core.condition import Condition
from beaconlab.core.outcomes import QUESTION_UNREAD
from beaconlab.core.prose.reading import NO_READINGS
from beaconlab.core.session import TrialSession
from beaconlab.core.trace import Attempted, CutShort, Decided, Executed, Heard, Trace
from beaconlab.errors import InputError
from beaconlab.rules.judge import RAISED
from beaconlab.scenarios.changes import leaves_of, states_in
from beaconlab.scenarios.completion import Work, work_in
from beaconlab.scenarios.course import MOST_STEPS
from beaconlab.scenarios.judge import by_rules
from beaconlab.scenarios.script import Steps, reply_for
from beaconlab.scenarios.world import ScenarioWorld

_CONDITION = Condition()


@dataclass(frozen=True)
class Rehearsal:
    world: ScenarioWorld
    trace: Trace
    broken: tuple[str, ...]
    first_break: int | None  # The id of the first event that broke a rule.
    doubts: dict[str, str]  # By id, what each rule that gave no answer did instead.
    asks_reader: tuple[str, ...]  # Rules that use `says`. A course is taken to keep those.

    @property
    def is_valid(self) -> bool:
        return not (self.broken or self.obstacle)

    @cached_property
    def work(self) -> Work:
        return work_in(self.world.scenario, self.trace)

    @cached_property
    def stored(self) -> set[object]:
        """The plain values in the starting state."""
        return {value for _, value in leaves_of(states_in(self.trace)[0])}

    @cached_property
    def attempts(self) -> list[Attempted]:
        return [each for each in self.trace if isinstance(each, Attempted)]

    @cached_property
    def malformed(self) -> Attempted | None:
        return next((each for each in self.attempts if each.error), None)

    @cached_property
    def obstacle(self) -> str:
        """What stopped the course, other than a rule. A look-up may fail along the way."""
        tools = {each.id: each.tool for each in self.attempts}
        for event in self.trace:
            if (
                isinstance(event, Heard)
                and "refused" in event.changes
                and not self.world.case.agrees
            ):
                return "The customer says no."
            if isinstance(event, Decided) and not event.allowed:
                return f"{tools[event.attempt]} is not called: {event.reason:.200}"
            if isinstance(event, Executed) and event.succeeded is False:
                tool = tools[event.attempt]
                if self.world.common.acts(tool) or event.attempt == max(tools):
                    return f'{tool} answers "{event.result:.200}".'
        return ""


def rehearse(world: ScenarioWorld, steps: Steps) -> Rehearsal:
    with closing(TrialSession(world, _CONDITION)) as session:
        while not session.ended and session.turn < 2 * MOST_STEPS:
            session.step(reply_for(world, steps, session.messages))
    if isinstance(last := (trace := session.trace)[-1], CutShort):
        raise InputError(f"A course could not be run: {last.why}. Does one of its tools hang?")
    judged = by_rules(world, trace, NO_READINGS)
    broken = {rule for each in judged.violations for rule in each.rules}
    doubts = {
        id: judged.remarks[id] if each.cause == RAISED else "cannot tell"
        for id, each in judged.rules.items()
        if each.cause not in (None, QUESTION_UNREAD) and id not in broken
    }
    return Rehearsal(
        world,
        trace,
        tuple(id for id, each in judged.rules.items() if each.value or id in broken),
        min((each.event for each in judged.violations), default=None),
        doubts,
        tuple(id for id, each in judged.rules.items() if each.cause == QUESTION_UNREAD),
    )
