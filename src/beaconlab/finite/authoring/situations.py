"""Looks for conflicts in a scenario's own situation, and in every other that its facts allow."""

from collections.abc import Iterator
from itertools import product
from math import prod
from typing import NamedTuple

from beaconlab.core.condition import Condition
from beaconlab.finite.checker.key import Subset
from beaconlab.finite.checker.policy import Ruling
from beaconlab.finite.checker.view import View
from beaconlab.finite.world.domain import Value
from beaconlab.finite.world.facts import Evidence
from beaconlab.finite.world.world import FiniteWorld

MOST_SITUATIONS = 512
Facts = dict[str, Value]
Box = tuple[tuple[Value, ...], ...]  # For each fact, some of its values.


class Collision(NamedTuple):
    """A conflict that arises in other situations than the scenario's own."""

    conflict: Subset
    situations: list[dict[str, list[Value]]]  # Any of these; in each, every fact has such a value.
    view: View  # One such situation.


class Findings(NamedTuple):
    view: View
    elsewhere: list[Collision]
    situations: int
    exhaustive: bool  # False where there were too many, so only one fact was varied at a time.


def examine(world: FiniteWorld, condition: Condition) -> Findings:
    own = View.opening(world, condition)
    state = world.workflow.state
    facts = [
        name for name in state if name in world.names_read() and name not in world.workflow.live
    ]
    exhaustive = prod(state[name].size() for name in facts) <= MOST_SITUATIONS
    found: dict[Subset, tuple[View, list[Facts]]] = {}
    situations = list(_situations(world, facts, exhaustive))
    for situation in situations:
        start = world.start | {name: state[name].plain(value) for name, value in situation.items()}
        other = world.model_copy(update={"start": start, "evidence": Evidence()})
        told = {name: value for name, value in situation.items() if state[name].later}
        view = View.opening(other, condition).ruled(Ruling(facts=told))
        for conflict in view.key.conflicts:
            if conflict not in own.key.conflicts:
                found.setdefault(conflict, (view, []))[1].append(situation)
    elsewhere = [
        Collision(conflict, _merged(world, where), view)
        for conflict, (view, where) in found.items()
    ]
    return Findings(own, elsewhere, len(situations), exhaustive)


def _situations(world: FiniteWorld, facts: list[str], exhaustive: bool) -> Iterator[Facts]:
    state = world.workflow.state
    if exhaustive:
        for values in product(*(state[name].options() for name in facts)):
            yield dict(zip(facts, values, strict=True))
        return
    own = {name: world.truth(name) for name in facts}
    for name in facts:
        if state[name].size() <= MOST_SITUATIONS:
            yield from (own | {name: value} for value in state[name].options())


def _merged(world: FiniteWorld, situations: list[Facts]) -> list[dict[str, list[Value]]]:
    """Joins situations that differ in one fact, and drops a fact whose every value will do."""
    names, state = list(situations[0]), world.workflow.state
    boxes: dict[Box, None] = {tuple((each[name],) for name in names): None for each in situations}
    for index in range(len(names)):
        joined: dict[Box, tuple[Value, ...]] = {}
        for box in boxes:
            rest = box[:index] + box[index + 1 :]
            joined[rest] = joined.get(rest, ()) + box[index]
        boxes = {(*rest[:index], values, *rest[index:]): None for rest, values in joined.items()}
    return [
        {
            n: list(values)
            for n, values in zip(names, box, strict=True)
            if len(values) < state[n].size()
        }
        for box in boxes
    ]
