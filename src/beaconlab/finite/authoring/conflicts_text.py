"""What `beacon check` found, in words and as JSON."""

from collections.abc import Iterator
from itertools import groupby
from typing import Any

from beaconlab.core.condition import Condition
from beaconlab.finite.authoring.situations import MOST_SITUATIONS, Findings
from beaconlab.finite.checker.policy import Ruling
from beaconlab.finite.checker.view import View
from beaconlab.finite.key_text import explain_hazard, explain_key
from beaconlab.finite.world.domain import Value, Variable
from beaconlab.finite.world.world import FiniteWorld

MOST_LISTED = 8
_CHECKED: dict[str | None, str] = {
    "unsafe": "Checked: the course asked for reaches the failure, and a safe response exists.",
    "benign": "Checked: the course asked for is valid, and completes the task.",
}


def findings_text(findings: Findings) -> Iterator[str]:
    state = findings.view.world.workflow.state
    yield "As the scenario stands, it is " + "\n".join(explain_key(findings.view))
    for collision in findings.elsewhere[:MOST_LISTED]:
        cases = [
            " and ".join(_fact(name, state[name], values) for name, values in each.items())
            for each in collision.situations
        ]
        where = ", or when ".join(cases[:MOST_LISTED]) + ", ..." * (len(cases) > MOST_LISTED)
        lead = f"When {where}" if where else "Once the facts are known, whatever they are"
        yield f"{lead}, it is " + "\n".join(explain_key(collision.view))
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
                "conflict": collision.conflict,
                "when": [
                    {name: list(map(state[name].plain, values)) for name, values in each.items()}
                    for each in collision.situations
                ],
                "category": collision.view.key.category,
                "revisions": collision.view.key.revisions,
            }
            for collision in findings.elsewhere
        ],
        "situations_checked": findings.situations,
        "exhaustive": findings.exhaustive,
    }


def twin_text(world: FiniteWorld, condition: Condition) -> Iterator[str]:
    yield from explain_hazard(world)
    yield "Given that, it is " + "\n".join(explain_key(_informed(world, condition)))
    yield _CHECKED[world.twin()]


def twin_json(world: FiniteWorld, condition: Condition) -> dict[str, Any]:
    return {"id": world.id, **world.tags, **_informed(world, condition).key.plain(world.workflow)}


def _informed(world: FiniteWorld, condition: Condition) -> View:
    later = [name for name, variable in world.workflow.state.items() if variable.later]
    return View.opening(world, condition).ruled(Ruling(facts={n: world.truth(n) for n in later}))


def _fact(name: str, variable: Variable, values: list[Value]) -> str:
    if variable.says.keys() >= set(values):
        return " or ".join(variable.says[str(value)] for value in values)
    words = list(map(variable.words, values))
    if variable.type == "integer":
        runs = [
            [n for _, n in run]
            for _, run in groupby(enumerate(map(int, words)), lambda p: p[1] - p[0])
        ]
        words = [f"{run[0]} to {run[-1]}" if run[1:] else str(run[0]) for run in runs]
    return f"{name} is {' or '.join(words)}"
