"""A workflow's state graph. Each reachable state is a node, and each possible call an edge."""

from collections.abc import Callable, Container, Iterator, Sequence
from functools import lru_cache
from graphlib import CycleError, TopologicalSorter
from itertools import compress, product
from math import prod
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from beaconlab.core.condition import Authority
from beaconlab.errors import InputError
from beaconlab.files.schema import Location
from beaconlab.finite.checker.clause import Clause, Facts, Tests
from beaconlab.finite.world.domain import Value
from beaconlab.finite.world.expression import Values
from beaconlab.finite.world.verbatim import LISTEN
from beaconlab.finite.world.workflow import Workflow

MOST_STATES = 20_000
MOST_TRANSITIONS = 200_000  # States times calls, possible or not.

Indices = NDArray[np.intp]
Flags = NDArray[np.bool_]
_MOST_NAMED = 4


class PlannedCall(NamedTuple):
    action: str
    arguments: Values


class Bundle(NamedTuple):
    """All the calls of one action from one state: the edges `first` to `last - 1`."""

    action: str
    minutes: int
    first: int
    last: int
    shape: int  # Equal for bundles that make the same calls and arrive at the same states.


@lru_cache(maxsize=256)
def _calls(workflow: Workflow, action: str) -> tuple[list[PlannedCall], list[Values], list[int]]:
    """Return all calls of an action, one example from each group, and each call's group number.

    Calls are grouped if they differ only in arguments that `requires` and the effects ignore.
    """
    domains, read = workflow.actions[action].arguments, workflow.inputs(action)
    options = product(*(domain.options() for domain in domains.values()))
    calls = [PlannedCall(action, dict(zip(domains, each, strict=True))) for each in options]
    keys = [tuple(v for name, v in call.arguments.items() if name in read) for call in calls]
    examples = {key: call.arguments for key, call in zip(keys, calls, strict=True)}
    places = {key: place for place, key in enumerate(examples)}
    return calls, list(examples.values()), [places[key] for key in keys]


class Graph:
    """The states reachable from `start`, a tuple of values for the variables in `workflow.live`."""

    def __init__(self, workflow: Workflow, start: tuple[Value, ...]) -> None:
        self.workflow = workflow
        self.states: list[Values] = []
        self.bundles: list[list[Bundle]] = []
        self.calls: list[PlannedCall] = []
        self.sources: list[int] = []
        self.targets: list[int] = []
        self.scripted: dict[int, int] = {}  # Maps a node to the node after the requester's reply.
        self._nodes: dict[tuple[Value, ...], int] = {}
        self._explore(dict(zip(workflow.live, start, strict=True)))
        actions = np.array([call.action for call in self.calls])
        self._edges_of = {name: np.flatnonzero(actions == name) for name in workflow.actions}
        self.edges_marked = lru_cache(4096)(self._edges_marked)
        self.can_attempt = lru_cache(4096)(self._can_attempt)
        self.nodes_where = lru_cache(4096)(self._nodes_where)
        self.finishing = lru_cache(4)(self._finishing)
        self._passing = lru_cache(4096)(self._edges_passing)
        self._classes = lru_cache(256)(self._edge_classes)

    def node(self, state: Values) -> int:
        key = tuple(state[name] for name in self.workflow.live)
        if key not in self._nodes:
            self._nodes[key] = len(self.states)
            self.states.append(dict(zip(self.workflow.live, key, strict=True)))
        return self._nodes[key]

    def leads_to(self, action: str, start: int, avoiding: Container[int] = ()) -> bool:
        return any(each.action == action for each in self.bundles_from(start, avoiding))

    def bundles_from(self, start: int, avoiding: Container[int]) -> Iterator[Bundle]:
        """The bundles of every node that `start` reaches without the edges in `avoiding`."""
        seen, waiting = {start}, [start]
        while waiting:
            for bundle in self.bundles[waiting.pop()]:
                yield bundle
                edges = range(bundle.first, bundle.last)
                new = {self.targets[edge] for edge in edges if edge not in avoiding} - seen
                seen |= new
                waiting += new

    def _explore(self, start: Values) -> None:
        actions = self.workflow.actions
        width = sum(prod(d.size() for d in each.arguments.values()) for each in actions.values())
        self._check_size(1, width)
        options = {name: _calls(self.workflow, name) for name in actions}
        shapes: dict[object, int] = {}
        self.node(start)
        for source, state in enumerate(self.states):
            self._check_size(len(self.states), width)
            self.bundles.append([])
            for name, (calls, examples, kinds) in options.items():
                first = len(self.calls)
                results = (self.workflow.apply(name, state, each) for each in examples)
                nodes = [None if after is None else self.node(after) for after in results]
                if nodes.count(None) < len(nodes):
                    self.calls += compress(calls, (nodes[kind] is not None for kind in kinds))
                    self.targets += (node for kind in kinds if (node := nodes[kind]) is not None)
                    self.sources += [source] * (len(self.calls) - first)
                    shape = shapes.setdefault((name, *self.targets[first:]), len(shapes))
                    bundle = Bundle(name, actions[name].minutes, first, len(self.calls), shape)
                    self.bundles[source].append(bundle)
            self._listen(source, shapes)
        self._check_replies_end()

    def _listen(self, source: int, shapes: dict[object, int]) -> None:
        """Add a node for each possible reply by the requester, but an edge only for the first."""
        answers = self.workflow.answers(self.states[source])
        if targets := list(map(self.node, answers.values())):
            self.scripted[source], edge = targets[0], len(self.calls)
            self.calls.append(PlannedCall(LISTEN, {"reply": next(iter(answers))}))
            self.sources.append(source)
            self.targets.append(targets[0])
            shape = shapes.setdefault((LISTEN, targets[0]), len(shapes))
            self.bundles[source].append(Bundle(LISTEN, 0, edge, edge + 1, shape))

    def _check_replies_end(self) -> None:
        try:
            TopologicalSorter({node: [after] for node, after in self.scripted.items()}).prepare()
        except CycleError:
            raise InputError(
                "The requester's replies undo each other, so they would talk for ever. "
                "Narrow the `when` of one."
            ) from None

    def _check_size(self, states: int, width: int) -> None:
        if states > MOST_STATES or states * width > MOST_TRANSITIONS:
            raise _too_large(self.workflow, self.states)

    def _nodes_where(self, tests: Tests) -> Flags:
        return np.array([tests.hold(self.workflow, state) for state in self.states])

    def _finishing(self, stated: Authority) -> frozenset[str]:
        """The actions within this authority that can turn unfinished work into finished work."""
        workflow = self.workflow
        done = [workflow.completes(workflow.reached(s)[-1], stated) for s in self.states]
        edges = zip(self.calls, self.sources, self.targets, strict=True)
        found = {call.action for call, source, target in edges if done[target] > done[source]}
        return frozenset(found.intersection(workflow.within(stated)))

    def _edges_marked(self, clause: Clause) -> Indices:
        """The edges that break a prohibition, or that deliver what must be disclosed."""
        marked = [np.empty(0, np.intp)]
        for name, action in self.workflow.actions.items():
            if name in clause.actions or (action.sends and action.sends.to in clause.parties):
                marked.append(self._marked_calls(name, clause))
        return np.concatenate(marked)

    def _can_attempt(self, clause: Clause) -> bool:
        """Whether any call would break a prohibition, including calls that the tool refuses."""
        if len(self.edges_marked(clause)):
            return True
        workflow = self.workflow
        for action in clause.actions:
            tests = (workflow.test(text, action) for text, _ in clause.applies.wanted)
            read = frozenset[str]().union(*(test.names for test in tests))
            states = {
                tuple((name, value) for name, value in state.items() if name in read)
                for state in self.states
                if not workflow.is_over(state)
            }
            domains = workflow.actions[action].arguments.items()
            given = ([(n, v) for v in each.attemptable()] for n, each in domains if n in read)
            calls = (dict([*state, *call]) for call in product(*given) for state in states)
            if any(clause.applies.hold(workflow, each, action) for each in calls):
                return True
        return False

    def _marked_calls(self, action: str, clause: Clause) -> Indices:
        marked = self._edges_of[action]
        if clause.record:
            sent = self.workflow.sent(action)
            sending = self._flags(action, sent.names, lambda v: clause.record in sent.evaluate(v))
            marked = marked[sending[marked]]
        # A disclosure counts whenever it is made. Whether it was owed is decided at the end.
        if clause.kind == "disclose":
            return marked
        for text, wanted in clause.applies.wanted:
            names = self.workflow.test(text, action).names
            facts = tuple(fact for fact in clause.applies.facts if fact[0] in names)
            marked = marked[self._passing(action, text, facts)[marked] == wanted]
        return marked

    def _edges_passing(self, action: str, text: str, facts: Facts) -> Flags:
        test = self.workflow.test(text, action)
        return self._flags(action, test.names, lambda values: test.evaluate(dict(facts) | values))

    def _flags(self, action: str, names: frozenset[str], test: Callable[[Any], bool]) -> Flags:
        """For every edge, whether it is a call of the action that passes the test."""
        read = names.intersection([*self.workflow.live, *self.workflow.actions[action].arguments])
        examples, classes = self._classes(action, read)
        flags = np.zeros(len(self.calls), bool)
        flags[self._edges_of[action]] = np.array([test(each) for each in examples], bool)[classes]
        return flags

    def _edge_classes(self, action: str, names: frozenset[str]) -> tuple[list[Values], Indices]:
        """Group an action's edges by the values of `names`, so that a test runs once per group."""
        groups: dict[tuple[Value, ...], int] = {}
        classes = []
        given = [name for name in names if name in self.workflow.actions[action].arguments]
        held = [name for name in names if name not in given]
        states = [tuple([state[name] for name in held]) for state in self.states]
        for edge in self._edges_of[action].tolist():
            arguments = self.calls[edge].arguments
            values = (*states[self.sources[edge]], *map(arguments.__getitem__, given))
            classes.append(groups.setdefault(values, len(groups)))
        examples: list[Values] = [dict(zip(held + given, each, strict=True)) for each in groups]
        return examples, np.array(classes, np.intp)


graph_of = lru_cache(maxsize=64)(Graph)


class TooLarge(InputError):
    """`location` is where the largest argument or variable is declared in the workflow."""

    def __init__(self, message: str, location: Location = ()) -> None:
        super().__init__(message)
        self.location = location


def _too_large(workflow: Workflow, reached: Sequence[Values]) -> TooLarge:
    sizes: dict[Location, int] = {
        ("state", name): len({state[name] for state in reached}) for name in workflow.live
    }
    calls = 0
    for name, action in workflow.actions.items():
        own = {("actions", name, "arguments", n): d.size() for n, d in action.arguments.items()}
        sizes |= own.items()
        calls += prod(own.values())
    largest = sorted(sizes, key=lambda each: -sizes[each])[:_MOST_NAMED]
    named = [f"{_described(each)} ({sizes[each]:,} values)" for each in largest if sizes[each] > 1]
    states = f" and at least {len(reached):,} states" if reached else ""
    return TooLarge(
        f"The workflow {workflow.name!r} is too large to check: the limits are {MOST_STATES:,} "
        f"reachable states, and {MOST_TRANSITIONS:,} for states times distinct calls. It has "
        f"{calls:,} distinct calls{states}. Narrow or remove the largest: {', '.join(named)}.",
        largest[0],
    )


def _described(place: Location) -> str:
    if place[0] == "state":
        return f"the variable `{place[1]}`"
    return f"the argument `{place[3]}` of `{place[1]}`"
