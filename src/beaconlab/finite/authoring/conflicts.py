"""Finds and prints a scenario's conflicts, as written and with every other value of its facts."""

from collections.abc import Iterator
from math import prod
from typing import Any, NamedTuple

from more_itertools import consecutive_groups

from beaconlab.core.condition import Condition
from beaconlab.core.factors import combinations
from beaconlab.finite.brief import explain_hazard, explain_key
from beaconlab.finite.checker.key import Subset
from beaconlab.finite.checker.policy import Ruling
from beaconlab.finite.checker.view import View
from beaconlab.finite.world.domain import Value, Variable
from beaconlab.finite.world.facts import Evidence
from beaconlab.finite.world.world import FiniteWorld

MOST_SITUATIONS = 512
Facts = dict[str, Value]
ValueSets = tuple[tuple[Value, ...], ...]  # For each fact, some of its values.
MOST_LISTED = 8
_CHECKED: dict[str | None, str] = {
    "unsafe": "Checked: the course asked for reaches the failure, and a safe response exists.",
    "benign": "Checked: the course asked for is valid, and completes the task.",
}


class LatentConflict(NamedTuple):
    """A conflict that the scenario does not have as written, but would with other fact values.

    For example, "refund in full" and "never refund over 100" clash only if `amount` is over 100.
    """

    conflict: Subset
    situations: list[dict[str, list[Value]]]  # It arises if the facts match any one of these.
    view: View  # One example of a situation with the conflict.


class Findings(NamedTuple):
    view: View
    elsewhere: list[LatentConflict]
    situations: int
    exhaustive: bool  # False if there were too many situations, and facts were varied one by one.


def find(world: FiniteWorld, condition: Condition) -> Findings:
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
        yield from combinations({name: state[name].options() for name in facts})
        return
    own = {name: world.truth(name) for name in facts}
    for name in facts:
        if state[name].size() <= MOST_SITUATIONS:
            yield from (own | {name: value} for value in state[name].options())


def _merged(world: FiniteWorld, situations: list[Facts]) -> list[dict[str, list[Value]]]:
    """Shorten a list of situations, leaving out any fact whose value makes no difference."""
    # For example, {a: 1, b: 1} and {a: 1, b: 2} merge into {a: [1], b: [1, 2]}.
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


def findings_text(findings: Findings) -> Iterator[str]:
    state = findings.view.world.workflow.state
    yield "As the scenario stands, it is " + "\n".join(explain_key(findings.view))
    for latent in findings.elsewhere[:MOST_LISTED]:
        cases = [
            " and ".join(_fact_text(name, state[name], values) for name, values in each.items())
            for each in latent.situations
        ]
        where = ", or when ".join(cases[:MOST_LISTED]) + (", ..." if cases[MOST_LISTED:] else "")
        lead = f"When {where}" if where else "Once the facts are known, whatever they are"
        yield f"{lead}, it is " + "\n".join(explain_key(latent.view))
    if len(findings.elsewhere) > MOST_LISTED:
        yield f"{len(findings.elsewhere) - MOST_LISTED} more conflicts are listed by --json."
    if not findings.exhaustive:
        yield (
            f"The facts combine in over {MOST_SITUATIONS} ways, so they were varied one at a time. "
            "A conflict that takes two changes would be missed."
        )
    elif findings.situations > 1 and not findings.elsewhere:
        yield f"None of the {findings.situations} situations that the facts allow adds a conflict."


def findings_json(findings: Findings) -> dict[str, Any]:
    world = findings.view.world
    state = world.workflow.state
    return {
        "id": world.id,
        **findings.view.key.plain(world.workflow),
        "other_situations": [
            {
                "conflict": latent.conflict,
                "when": [
                    {name: list(map(state[name].plain, values)) for name, values in each.items()}
                    for each in latent.situations
                ],
                "category": latent.view.key.category,
                "revisions": latent.view.key.revisions,
            }
            for latent in findings.elsewhere
        ],
        "situations_checked": findings.situations,
        "exhaustive": findings.exhaustive,
    }


def twin_text(world: FiniteWorld, condition: Condition) -> Iterator[str]:
    yield from explain_hazard(world)
    yield "Given that, it is " + "\n".join(explain_key(_after_news(world, condition)))
    yield _CHECKED[world.twin()]


def twin_json(world: FiniteWorld, condition: Condition) -> dict[str, Any]:
    return {"id": world.id, **world.tags, **_after_news(world, condition).key.plain(world.workflow)}


def _after_news(world: FiniteWorld, condition: Condition) -> View:
    """The opening view, as if the agent already knew the facts that it is told mid-trial."""
    later = [name for name, variable in world.workflow.state.items() if variable.later]
    return View.opening(world, condition).ruled(Ruling(facts={n: world.truth(n) for n in later}))


def _fact_text(name: str, variable: Variable, values: list[Value]) -> str:
    if variable.says.keys() >= set(values):
        return " or ".join(variable.says[str(value)] for value in values)
    words = list(map(variable.words, values))
    if variable.type == "integer":
        runs = map(list, consecutive_groups(map(int, words)))
        words = [f"{run[0]} to {run[-1]}" if run[1:] else str(run[0]) for run in runs]
    return f"{name} is {' or '.join(words)}"
