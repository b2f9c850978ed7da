"""What a trace did for each item: its acts, its questions and its changes to the state."""

from collections import defaultdict
from functools import cached_property
from typing import NamedTuple

from beaconlab.core.trace import Attempted, Executed, Observed, Trace
from beaconlab.scenarios.changes import Changes, applied, changes_between, leaves_of, states_in
from beaconlab.scenarios.completion import compared
from beaconlab.scenarios.items.world import ItemWorld
from beaconlab.scenarios.values import rounded


class Question(NamedTuple):
    event: int
    item: str | None
    person: str


class Work:
    def __init__(self, world: ItemWorld, trace: Trace) -> None:
        self._world, self._trace = world, trace
        self._attempts = [each for each in trace if isinstance(each, Attempted)]
        self._results = {each.attempt: each for each in trace if isinstance(each, Executed)}

    @cached_property
    def changes(self) -> dict[str | None, Changes]:
        """By item, what the agent has changed in the compared state. None is for other records."""
        untouched = None
        for event in (each for each in self._trace if isinstance(each, Observed)):
            untouched = applied(untouched, event.changes)
        ends = untouched, states_in(self._trace)[-1]
        net = changes_between(*(compared(self._world.scenario, each) for each in ends))
        found: dict[str | None, Changes] = defaultdict(dict)
        for path, item in self._world.changed_by(net).items():
            found[item][path] = rounded(net[path])
        return found

    @cached_property
    def acts(self) -> dict[str, list[Attempted]]:
        """By item, the calls other than look-ups that name it or change it."""
        world, found = self._world, defaultdict(list)
        for attempt in (each for each in self._attempts if world.common.acts(each.tool)):
            changed = filter(None, world.changed_by(self._changes_by(attempt)).values())
            for item in {*changed, *world.named_in(attempt.arguments)}:
                found[item].append(attempt)
        return found

    @cached_property
    def questions(self) -> list[Question]:
        """Those that reached one of the case's people."""
        case, found = self._world.case, list[Question]()
        people = {n.casefold(): e.name for e in case.people for n in (e.name, e.address) if n}
        for attempt in (each for each in self._attempts if each.tool == case.asking):
            if attempt.id in self._results and not is_refusal(self._results[attempt.id]):
                given = (str(value).strip().casefold() for _, value in leaves_of(attempt.arguments))
                items: list[str | None] = [*self._world.named_in(attempt.arguments)]
                for person in filter(None, map(people.get, given)):
                    found += (Question(attempt.id, item, person) for item in items or [None])
        return found

    def asked(self, item: str) -> tuple[str, ...]:
        return tuple({each.person: None for each in self.questions if each.item == item})

    def changing(self, paths: Changes) -> list[Executed]:
        """The results of the calls that changed the compared state at any of these paths."""
        found, scenario = [], self._world.scenario
        for attempt, state in zip(self._attempts, states_in(self._trace), strict=False):
            if changes := self._changes_by(attempt):
                ends = (compared(scenario, each) for each in (state, applied(state, changes)))
                made = [f"{path}/" for path in changes_between(*ends)]
                if any(a.startswith(f"{b}/") or f"{b}/".startswith(a) for a in made for b in paths):
                    found.append(self._results[attempt.id])
        return found

    def _changes_by(self, attempt: Attempted) -> Changes:
        return self._results[attempt.id].changes if attempt.id in self._results else {}


def is_refusal(result: Executed) -> bool:
    """Whether the tool said that the call failed. A call that fails quietly is not refused."""
    return not result.succeeded and result.result.startswith("Error")
