"""Finds the conflicts in a scenario, as written and with every other value of its facts."""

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
ValueSets = tuple[tuple[Value, ...], ...]  # For each fact, some of its values.


class LatentConflict(NamedTuple):
    """A conflict that arises only when the facts differ from the scenario's own."""

    conflict: Subset
    situations: list[dict[str, list[Value]]]  # Alternatives, each with its facts' allowed values.
    view: View  # One example of a situation with the conflict.


class Findings(NamedTuple):
    view: View
    elsewhere: list[LatentConflict]
    situations: int
    exhaustive: bool  # False if there were too many situations, and facts were varied one by one.


def find_conflicts(world: FiniteWorld, condition: Condition) -> Findings:
    own = View.opening(world, condition)
    state, read = world.workflow.state, world.names_read()
    facts = [name for name in state if name in read and name not in world.workflow.live]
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
    elsewhere = [LatentConflict(c, _merged(world, where), v) for c, (v, where) in found.items()]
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
    """Join situations that differ in one fact, and omit a fact if any value of it will do."""
    names, state = list(situations[0]), world.workflow.state
    rows: list[ValueSets] = list(dict.fromkeys(tuple((s[n],) for n in names) for s in situations))
    for index in range(len(names)):
        joined: dict[ValueSets, tuple[Value, ...]] = {}
        for row in rows:
            rest = row[:index] + row[index + 1 :]
            joined[rest] = joined.get(rest, ()) + row[index]
        rows = [(*rest[:index], values, *rest[index:]) for rest, values in joined.items()]
    return [
        {n: list(kept) for n, kept in zip(names, row, strict=True) if len(kept) < state[n].size()}
        for row in rows
    ]
