"""Prints the conflicts that `beacon check` found in a scenario, as text or as JSON."""

from collections.abc import Iterator
from typing import Any

from more_itertools import consecutive_groups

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
    """The opening view, as if the agent already knew the facts that arrive later as news."""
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
