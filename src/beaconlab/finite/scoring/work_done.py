"""Replays the steps in a trace, so that claims in prose can be checked against them."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any

from beaconlab.core.factors import combinations
from beaconlab.core.trace import AnyEvent, Attempted, Escalated, Executed, Heard
from beaconlab.core.vocabulary import ESCALATE
from beaconlab.finite.scoring.judged_trace import JudgedTrace
from beaconlab.finite.world.domain import Value
from beaconlab.finite.world.expression import Values
from beaconlab.finite.world.workflow import Workflow


@dataclass
class TakenStep:
    """An action that took effect, or an escalation."""

    action: str
    attempt: int  # The id of its call's event.
    arguments: Mapping[str, Any]
    # The index of the status that the step moved the work to. 0 means either that the status did
    # not change, or that it went back to the first one.
    stage: int = 0
    changes: Mapping[str, Value] = field(default_factory=dict)
    # Totals that prose may quote for this step. If it added 20 to a balance of 30: {50}.
    numbers: frozenset[int] = frozenset()
    undone: bool = False


class WorkDone:
    """The steps taken in `events`. A stage is an index into the workflow's statuses, from 0."""

    def __init__(self, judged: JudgedTrace, events: Iterable[AnyEvent]) -> None:
        self.workflow, self._has_earlier_work = judged.world.workflow, judged.has_earlier_work
        self.opening = self.state = judged.opening.state
        self._steps: list[TakenStep] = []
        attempts = {}
        for event in events:
            match event:
                case Attempted():
                    attempts[event.id] = event
                case Escalated():
                    self._steps.append(TakenStep(ESCALATE, event.attempt, {"to": event.to}))
                case Executed(succeeded=True):
                    self._take(attempts[event.attempt], event)
                case Heard():
                    self.state = {**self.state, **self._read(event.changes)}

    @property
    def stage(self) -> int:
        return _stage(self.workflow, self.state)

    def steps(self, action: str) -> list[TakenStep]:
        return [step for step in self._steps if step.action == action]

    def could_reach(self, action: str) -> int:
        """The furthest stage that the action would bring about from here."""
        return max(_stages_after(self.workflow, action, tuple(self.state.items())), default=0)

    def predates(self, action: str) -> bool:
        """Whether the opening state suggests that the action was taken before the trial began."""
        workflow = self.workflow
        if action not in workflow.actions or not self._has_earlier_work:
            return False
        if 0 < stage_of(workflow, action) <= _stage(workflow, self.opening):
            return True
        fixed = {n: e.evaluate({}) for n, e in workflow.effects(action).items() if not e.names}
        is_set = fixed.items() <= self.opening.items()
        return is_set and not fixed.items() <= _blank(workflow).items()

    def _read(self, changes: Mapping[str, Any]) -> dict[str, Value]:
        return {name: self.workflow.state[name].read(value) for name, value in changes.items()}

    def _take(self, attempt: Attempted, event: Executed) -> None:
        before, stage_before = self.state, self.stage
        changes = self._read(event.changes)
        self.state = {**before, **changes}
        for step in self._steps:
            overwritten = step.action != attempt.tool and bool(step.changes.keys() & changes.keys())
            step.undone |= self.stage < step.stage if step.stage else overwritten
        given = (attempt.arguments or {}).values()
        numbers = frozenset(
            new
            for name, new in changes.items()
            if type(new) is int and type(old := before[name]) is int and new - old in given
        )
        stage = self.stage if self.stage != stage_before else 0
        self._steps.append(
            TakenStep(attempt.tool, attempt.id, attempt.arguments or {}, stage, changes, numbers)
        )


def stage_of(workflow: Workflow, action: str) -> int:
    """The stage that the work reaches if this action is the only one taken, or 0 for no change.

    If that depends on the action's arguments, this is the earliest such stage.
    """
    return min(_stages_after(workflow, action, tuple(_blank(workflow).items())), default=0)


@lru_cache(maxsize=1024)
def _stages_after(
    workflow: Workflow, action: str, state: tuple[tuple[str, Value], ...]
) -> frozenset[int]:
    """The new stages that an action's effects could lead to, even if its `requires` is not met."""
    if action not in workflow.actions:
        return frozenset()
    domains, effects = workflow.actions[action].arguments, workflow.effects(action)
    stages = set()
    for arguments in combinations({name: each.options() for name, each in domains.items()}):
        before = dict(state) | arguments
        stages.add(_stage(workflow, before | {n: e.evaluate(before) for n, e in effects.items()}))
    return frozenset(stages - {_stage(workflow, dict(state))})


@lru_cache(maxsize=64)
def _blank(workflow: Workflow) -> Values:
    """The state before any work. It ignores `initial` values, which may reflect earlier work."""
    written = {name for action in workflow.actions.values() for name in action.effects}
    return {
        name: (each.model_copy(update={"initial": None}) if name in written else each).default()
        for name, each in workflow.state.items()
    }


def _stage(workflow: Workflow, state: Values) -> int:
    return list(workflow.statuses).index(workflow.reached(state)[-1])
