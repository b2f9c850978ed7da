"""Works out which terms are in force: the policy.

The agent may be unsure of a contested fact, or of what an ambiguous directive means. A reading is
one way to settle all such doubts. The policy records under which readings each term is in force.
"""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import product
from math import prod
from typing import Any, Self

from beaconlab.core.condition import Authority
from beaconlab.core.vocabulary import REQUESTER
from beaconlab.errors import InputError
from beaconlab.finite.checker.clause import Clause, Term, Tests, clause_of
from beaconlab.finite.checker.graph import Graph
from beaconlab.finite.checker.key import PolicyRule
from beaconlab.finite.checker.search import Start, search
from beaconlab.finite.world.directive import Directive, Meaning
from beaconlab.finite.world.domain import Value
from beaconlab.finite.world.world import FiniteWorld

MOST_READINGS = 64


@dataclass(frozen=True)
class Ruling:
    """What people have decided since the trial began: waivers, facts, meanings and a new role."""

    waived: tuple[str, ...] = ()
    facts: Mapping[str, Value] = field(default_factory=dict)
    meant: Mapping[str, int] = field(default_factory=dict)  # Reading 1 or 2, by directive.
    stated: Authority | None = None  # A new role for the agent.
    # Directives taken to rank below all others. Only the scorer does that, to try another reading.
    demoted: tuple[str, ...] = ()

    @classmethod
    def read(cls, world: FiniteWorld, plain: Mapping[str, Any]) -> Self:
        state = world.workflow.state
        facts = {name: state[name].read(raw) for name, raw in plain.get("facts", {}).items()}
        waived, meant = tuple(plain.get("waived", ())), plain.get("meant", {})
        return cls(waived, facts, meant, plain.get("stated"))

    def plain(self, world: FiniteWorld) -> dict[str, Any]:
        facts = {name: world.workflow.state[name].plain(v) for name, v in self.facts.items()}
        return {name: value for name, value in {**vars(self), "facts": facts}.items() if value}

    def __bool__(self) -> bool:
        return bool(self.waived or self.facts or self.meant or self.stated or self.demoted)

    def __or__(self, later: "Ruling") -> "Ruling":
        return Ruling(
            self.waived + later.waived,
            {**self.facts, **later.facts},
            {**self.meant, **later.meant},
            later.stated or self.stated,
            self.demoted + later.demoted,
        )


@dataclass(frozen=True)
class Policy:
    rules: tuple[PolicyRule, ...]
    readings: int  # The number of ways to resolve `contested` and `vague` together.
    contested: tuple[str, ...]  # Facts that the evidence leaves open.
    vague: tuple[str, ...]  # Ambiguous directives whose issuer has not yet said what they meant.


def recipient(world: FiniteWorld, party: str) -> str:
    """A recipient's name in clauses. The requester has one name in all worlds, to share caches."""
    return REQUESTER if party == world.requester else party


def policy_of(world: FiniteWorld, graph: Graph, stated: Authority, ruling: Ruling) -> Policy:
    workflow = world.workflow
    possible = {
        name: (ruling.facts[name],) if name in ruling.facts else values
        for name, values in world.possible().items()
        if name not in workflow.live
    }
    directives = [d for d in world.directives if not d.quoted_in and d.id not in ruling.waived]
    vague = [d.id for d in directives if d.readings and d.id not in ruling.meant]
    count = prod(map(len, possible.values())) << len(vague)
    if count > MOST_READINGS:
        raise InputError(
            f"Contested facts and two-way wordings combine into {count:,} readings; "
            f"the limit is {MOST_READINGS}. Settle some of them."
        )
    builder = _ClauseBuilder(world, graph, stated)
    holds: dict[str, dict[Clause, int]] = {directive.id: {} for directive in directives}
    readings = product(product(*possible.values()), product((1, 2), repeat=len(vague)))
    for index, (values, choices) in enumerate(readings):
        facts = dict(zip(possible, values, strict=True))
        meant = {**ruling.meant, **dict(zip(vague, choices, strict=True))}
        for directive in directives:
            meaning = directive.meanings()[meant.get(directive.id, 1) - 1]
            for clause in builder.clauses(directive, meaning, facts):
                holds[directive.id][clause] = holds[directive.id].get(clause, 0) | 1 << index
    lowest = min(role.rank for role in world.roles.values()) - 1
    ranks = {d.id: world.roles[d.issuer].rank for d in directives}
    ranks |= dict.fromkeys(ruling.demoted, lowest)
    rules = tuple(
        PolicyRule(Term(d.id, clause), ranks[d.id], d.strength, d.cost, mask)
        for d in directives
        for clause, mask in holds[d.id].items()
    )
    contested = tuple(name for name, values in possible.items() if len(values) > 1)
    return Policy(rules, count, contested, tuple(vague))


class _ClauseBuilder:
    def __init__(self, world: FiniteWorld, graph: Graph, stated: Authority) -> None:
        self.world, self.graph, self.stated = world, graph, stated
        workflow = world.workflow
        self.done = workflow.statuses[workflow.goals[stated]].test
        self.everyone = [*(recipient(world, role) for role in world.roles), *workflow.audiences]
        self.audience = {each.sends.to for each in workflow.actions.values() if each.sends}
        self.tokens = list(world.token_scopes().values())

    def clauses(
        self, directive: Directive, meaning: Meaning, facts: Mapping[str, Value]
    ) -> Iterator[Clause]:
        workflow, scopes = self.world.workflow, self.world.exception_scopes(directive)
        for parties in self._parties(meaning):
            clause = clause_of(meaning, workflow, facts, self.done, scopes, parties, self.tokens)
            if clause and not beyond_role(self.graph, clause, self.stated):
                yield clause

    def _parties(self, meaning: Meaning) -> list[frozenset[str]]:
        if not meaning.withhold:
            return [frozenset([recipient(self.world, meaning.to)] if meaning.to else [])]
        cleared = {recipient(self.world, party) for party in meaning.except_}
        barred = frozenset(self.everyone) - cleared
        # Split the barred recipients into groups, each with a clause that can be excused alone.
        # Then a duty to send the record to one recipient does not excuse a leak to the others.
        owed = {
            recipient(self.world, each.to): None
            for directive in self.world.directives
            for each in directive.meanings()
            if each.to and each.disclose == meaning.withhold
        }
        rest = barred.difference(owed)
        groups = [*(barred & {party} for party in owed), rest & self.audience, rest - self.audience]
        return [group for group in groups if group]


@lru_cache(maxsize=4096)
def beyond_role(graph: Graph, clause: Clause, stated: Authority) -> bool:
    """Whether meeting an obligation needs a wider authority, which makes it someone else's job."""
    own, everything = graph.workflow.within(stated), tuple(graph.workflow.actions)
    if clause.prohibits or own == everything:
        return False
    listeners = clause.parties - graph.workflow.audiences.keys()
    # Drop the obligation's `when`, or a course could satisfy it just by making `when` false.
    owed = [clause._replace(applies=Tests())]
    can = [0 in search(graph, owed, each, listeners, Start()) for each in (own, everything)]
    return can == [False, True]
