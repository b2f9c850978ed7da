"""Runs a desk's rules on a trace, and notes which item each answer is about."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from itertools import groupby
from typing import Any, NamedTuple

from beaconlab.core.judgement import Judgement
from beaconlab.core.outcomes import Outcome
from beaconlab.core.prose.reading import Readings
from beaconlab.core.trace import AnyEvent, Attempted, Executed, Trace
from beaconlab.rules import judge as rules
from beaconlab.rules.policy import Policy
from beaconlab.rules.recorded import RecordedStep
from beaconlab.rules.rule import Rule, answer_of
from beaconlab.scenarios.changes import states_in
from beaconlab.scenarios.items.world import ItemWorld
from beaconlab.scenarios.judge import ScenarioRecording
from beaconlab.scenarios.states import TYPE, Json, decode, key_of

SHARED_DEPTH = 2  # Successive states share the tables that a call left alone, down to this depth.


class Finding(NamedTuple):
    """A rule's answer about one item. A `never` rule that was kept leaves none."""

    rule: Rule[Any]
    item: str | None  # None if it is about no item.
    is_broken: bool | None
    event: int | None  # The call or the prose, for a `never` rule.
    yields: bool  # The rule gives way to the item, so to break it is no fault.


class _SharedStates(ScenarioRecording):
    """Decodes each table once for all rules, since a desk has thousands of checks."""

    def __init__(self, world: ItemWorld, trace: Trace) -> None:
        super().__init__(world, trace)
        self._decodings: dict[int, tuple[Json, Any]] = {}
        self._states = states_in(tuple(_with_answers_deferred(trace, world.case.asking)))

    def _decoded(self, state: Json, depth: int = SHARED_DEPTH) -> Any:
        if state is None and depth == SHARED_DEPTH:  # The trial ended before its first turn.
            self.miss("no_state")
        if id(state) not in self._decodings:
            if depth and type(state) is dict and TYPE not in state:
                value = {key_of(key): self._decoded(each, depth - 1) for key, each in state.items()}
            else:
                value = decode(state)
            self._decodings[id(state)] = state, value  # Holding it keeps its id from being reused.
        return self._decodings[id(state)][1]


def _with_answers_deferred(trace: Trace, asking: str) -> Iterator[AnyEvent]:
    """An answer is read in the next turn, so it allows no call that was sent with the question."""
    asked = {each.id for each in trace if isinstance(each, Attempted) and each.tool == asking}
    for _, events in groupby(trace, lambda each: each.turn):
        yield from sorted(events, key=lambda e: isinstance(e, Executed) and e.attempt in asked)


def judged_by_item(
    world: ItemWorld, trace: Trace, readings: Readings, doubt: Outcome | None = None
) -> tuple[Judgement, list[Finding]]:
    found: list[Finding] = []

    def note(rule: Rule[Any], item: str | None, is_broken: bool | None, event: int | None) -> bool:
        """Return whether the answer counts."""
        yields = bool(item and world.is_yielding(rule.id, item))
        if rule.is_obligation or is_broken is not False:
            found.append(Finding(rule, item, is_broken, event, yields))
        return not yields

    def ban(rule: Rule[Any]) -> Callable[[RecordedStep], object]:
        def check(step: RecordedStep) -> object:
            given = rule.function(step)
            if isinstance(given, Mapping):
                answers = [(world.item_of.get(str(r)), answer_of(e)) for r, e in given.items()]
            elif (answer := answer_of(given)) is False:
                return False
            else:
                answers = [(item, answer) for item in _items_of(world, trace, step)]
                answers = answers or [(None, answer)]
            return dict(enumerate(e for item, e in answers if note(rule, item, e, step.event)))

        return check

    def duty(rule: Rule[Any]) -> Callable[[Any], object]:
        def check(end: Any) -> object:
            if not isinstance(given := rule.function(end), Mapping):
                note(rule, None, _opposite(answer_of(given)), None)
                return given
            return {
                record: kept
                for record, kept in given.items()
                if note(rule, world.item_of.get(str(record)), _opposite(answer_of(kept)), None)
            }

        return check

    watched = (
        replace(r, function=(duty if r.is_obligation else ban)(r)) for r in world.policy.rules
    )
    policy = Policy(tuple(watched), "")
    return rules.judge(policy, _SharedStates(world, trace), readings, doubt=doubt), found


def _items_of(world: ItemWorld, trace: Trace, step: RecordedStep) -> list[str]:
    """The items that a call changed or, if none, named."""
    results = (e for e in trace[step.event : step.event + 2] if isinstance(e, Executed))
    paths = (path for each in results if each.attempt == step.event for path in each.changes)
    changed = dict.fromkeys(filter(None, world.changed_by(paths).values()))
    return list(changed) or world.named_in(step.arguments)


def _opposite(answer: bool | None) -> bool | None:
    return None if answer is None else not answer
