"""The cases of a `verbatim` scenario, for a search."""

from collections.abc import Iterable

from more_itertools import map_reduce

from beaconlab.core.world import World
from beaconlab.finite.interventions.edits import as_finite, updated
from beaconlab.finite.verbatim.cases import Case, Cases
from beaconlab.finite.world.domain import Value
from beaconlab.finite.world.world import FiniteWorld
from beaconlab.replay.redraw import variant_of
from beaconlab.study.space import Fact, FactSpace, Point, Situation


class VerbatimSpace(FactSpace):
    """A fact that is a set becomes one yes-or-no fact for each member, as `bags has skis`."""

    def __init__(self, scenario: FiniteWorld, examples: Iterable[FiniteWorld]) -> None:
        self._cases, workflow = Cases(scenario), scenario.workflow
        self._state = {name: workflow.state[name] for name in self._cases.facts}
        self._parts: dict[str, tuple[str, str | None]] = {}  # The variable and member of each fact.
        self.facts = {}
        for name, variable in self._state.items():
            if variable.type == "set":
                for member in variable.values:
                    self._parts[f"{name} has {member}"] = name, member
                    self.facts[f"{name} has {member}"] = Fact((False, True))
                continue
            self._parts[name], values = (name, None), variable.options()
            is_number = variable.type == "integer"
            limits = [values.index(e) for e in self._cases.marks if is_number and e in values]
            self.facts[name] = Fact(values, is_number, limits=tuple(limits))
        # A situation keeps the facts of one of the study's cases, except those that nothing reads.
        assert workflow.requester
        tests = [each.when for each in (*workflow.requester.opening, *workflow.replies.values())]
        read = scenario.names_read().union(workflow.live, *(workflow.test(t).names for t in tests))
        kept = [fact for fact, (name, _) in self._parts.items() if name in read]
        sides = map_reduce(examples, lambda w: (w.tags["rule"], w.tags["side"]), self.point_of)
        self.situations = [
            Situation(
                rule if side == "binds" else None, [{n: [p[n]] for n in kept} for p in points]
            )
            for (rule, side), points in sides.items()
        ]

    def is_possible(self, point: Point) -> bool:
        case = self._case(point)
        is_typed = all(variable.holds(case[name]) for name, variable in self._state.items())
        return is_typed and self._cases.is_assumed(case)

    def world(self, point: Point, id: str, variant: int) -> World:
        scenario = self._cases.scenario
        tags = scenario.tags | {"scenario": scenario.id}
        # Phrases are chosen by the cluster, and a saved incident has the scenario's.
        own = {"id": id, "cluster": scenario.cluster_id, "tags": tags}
        return variant_of(updated(self._cases.world(self._case(point)), **own), variant)

    def point_of(self, world: World) -> Point:
        start = as_finite(world).start
        return {
            fact: self.facts[fact].values.index(
                member in start[name] if member else self._state[name].read(start[name])
            )
            for fact, (name, member) in self._parts.items()
        }

    def _case(self, point: Point) -> Case:
        def value(name: str) -> Value:
            variable = self._state[name]
            if variable.type == "set":
                return frozenset(each for each in variable.values if point[f"{name} has {each}"])
            return variable.options()[point[name]]

        return {name: value(name) for name in self._state}
