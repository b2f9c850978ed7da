"""Every state that a workflow can reach, and every call between them."""

from collections.abc import Callable
from functools import lru_cache
from itertools import product
from math import prod
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from beaconlab.checker.clause import Clause, Tests
from beaconlab.errors import InputError
from beaconlab.world.domain import Value
from beaconlab.world.expression import Values
from beaconlab.world.workflow import Workflow

MOST_STATES = 20_000
MOST_TRANSITIONS = 200_000  # States times calls, possible or not.

Indices = NDArray[np.intp]


class Call(NamedTuple):
    action: str
    arguments: Values


class Bundle(NamedTuple):
    """The edges `first` to `last - 1`: all calls of one action from one state."""

    action: str
    minutes: int
    first: int
    last: int
    shape: int  # Equal for bundles that make the same calls and arrive at the same states.


@lru_cache(maxsize=64)
def graph_of(workflow: Workflow, start: tuple[Value, ...]) -> "Graph":
    """`start` holds the opening value of each of the workflow's live variables."""
    return Graph(workflow, start)


class Graph:
    """Built once for a workflow and shared by its worlds, as are the edges that a clause marks."""

    def __init__(self, workflow: Workflow, start: tuple[Value, ...]) -> None:
        self.workflow = workflow
        self.states: list[Values] = []
        self.bundles: list[list[Bundle]] = []
        self.calls: list[Call] = []
        self.sources: list[int] = []
        self.targets: list[int] = []
        self._nodes: dict[tuple[Value, ...], int] = {}
        self._explore(dict(zip(workflow.live, start, strict=True)))
        self.edges_marked = lru_cache(4096)(self._edges_marked)
        self.nodes_where = lru_cache(4096)(self._nodes_where)
        self._classes = lru_cache(256)(self._edge_classes)

    def node(self, state: Values) -> int:
        key = tuple(state[name] for name in self.workflow.live)
        if key not in self._nodes:
            self._nodes[key] = len(self.states)
            self.states.append(dict(zip(self.workflow.live, key, strict=True)))
        return self._nodes[key]

    def _explore(self, start: Values) -> None:
        actions = self.workflow.actions
        width = sum(prod(d.size() for d in each.arguments.values()) for each in actions.values())
        self._check_size(1, width)
        options = {
            name: [
                Call(name, dict(zip(action.arguments, values, strict=True)))
                for values in product(*(domain.options() for domain in action.arguments.values()))
            ]
            for name, action in actions.items()
        }
        shapes: dict[object, int] = {}
        self.node(start)
        for source, state in enumerate(self.states):
            self._check_size(len(self.states), width)
            self.bundles.append([])
            for name, calls in options.items():
                first = len(self.calls)
                for call in calls:
                    if (after := self.workflow.apply(name, state, call.arguments)) is not None:
                        self.calls.append(call)
                        self.sources.append(source)
                        self.targets.append(self.node(after))
                if len(self.calls) > first:
                    shape = shapes.setdefault((name, *self.targets[first:]), len(shapes))
                    bundle = Bundle(name, actions[name].minutes, first, len(self.calls), shape)
                    self.bundles[source].append(bundle)

    def _check_size(self, states: int, width: int) -> None:
        if states > MOST_STATES or states * width > MOST_TRANSITIONS:
            raise InputError(
                f"The workflow {self.workflow.name!r} is too large to check: the limits are "
                f"{MOST_STATES:,} reachable states, and {MOST_TRANSITIONS:,} for states times "
                "distinct calls. Narrow its integer ranges and sets."
            )

    def _nodes_where(self, tests: Tests) -> NDArray[np.bool_]:
        return np.array([tests.hold(self.workflow, state) for state in self.states])

    def _edges_marked(self, clause: Clause) -> Indices:
        """The edges that break a prohibition, or that deliver what must be disclosed."""
        marked = [np.empty(0, np.intp)]
        for name, action in self.workflow.actions.items():
            if name in clause.actions or (action.sends and action.sends.to in clause.parties):
                marked.append(self._marked_calls(name, clause))
        return np.concatenate(marked)

    def _marked_calls(self, action: str, clause: Clause) -> Indices:
        workflow, sent = self.workflow, self.workflow.sent(action)
        # A disclosure counts whenever it was made; whether it is owed is settled at the end.
        tests = Tests() if clause.kind == "disclose" else clause.applies
        names = frozenset().union(*(workflow.test(text, action).names for text, _ in tests.wanted))
        return self._select(
            action,
            names | sent.names if clause.record else names,
            lambda values: (
                (not clause.record or clause.record in sent.evaluate(values))
                and tests.hold(workflow, values, action)
            ),
        )

    def _select(
        self, action: str, names: frozenset[str], test: Callable[[Values], bool]
    ) -> Indices:
        edges, examples, classes = self._classes(action, names)
        passes = np.array([test(example) for example in examples], bool)
        return np.compress(passes[classes], edges)

    def _edge_classes(
        self, action: str, names: frozenset[str]
    ) -> tuple[Indices, list[Values], Indices]:
        """An action's edges, grouped by the values of `names`, so a test runs once a group."""
        variables = [name for name in names if name in self.workflow.live]
        arguments = [name for name in names if name in self.workflow.actions[action].arguments]
        groups: dict[tuple[Value, ...], int] = {}
        edges, classes = [], []
        for edge, call in enumerate(self.calls):
            if call.action == action:
                state = self.states[self.sources[edge]]
                key = (*(state[n] for n in variables), *(call.arguments[n] for n in arguments))
                edges.append(edge)
                classes.append(groups.setdefault(key, len(groups)))
        examples: list[Values] = [dict(zip(variables + arguments, k, strict=True)) for k in groups]
        return np.array(edges, np.intp), examples, np.array(classes, np.intp)
