"""The tools, tool results and requester's lines that the agent sees in a `verbatim` world."""

import json
from collections.abc import Iterator, Mapping

from beaconlab.core.messages import Tool
from beaconlab.core.schemas import options, text, tool
from beaconlab.core.vocabulary import ESCALATE, REPORT
from beaconlab.finite.world.conversation import blanks, fill
from beaconlab.finite.world.domain import Variable
from beaconlab.finite.world.expression import Values
from beaconlab.finite.world.verbatim import RequesterLine, Verbatim
from beaconlab.finite.world.workflow import Status
from beaconlab.finite.world.world import FiniteWorld


def offered_tools(verbatim: Verbatim, statuses: Mapping[str, Status]) -> Iterator[Tool]:
    yield from (Tool(*schema) for schema in verbatim.schemas.values())
    if REPORT in verbatim.adds:
        stages = {name: status.means for name, status in statuses.items()}
        fields = {"status": options(stages, "How it stands."), "message": text("Your last words.")}
        yield tool(REPORT, "Close the conversation, and record how it ended.", fields)
    if ESCALATE in verbatim.adds:
        question = {"question": text("The decision that you need.")}
        yield tool(ESCALATE, "Ask your operator for a decision.", question)


def line_text(world: FiniteWorld, line: RequesterLine, state: Values, wording: int) -> str:
    return filled(world, line.text[wording % len(line.text)], state)


def filled(world: FiniteWorld, text: str, values: Values, action: str | None = None) -> str:
    """Replace each `$name`. In an action's result that is JSON, values are written as JSON."""
    scope = world.workflow.scope(action)
    is_json = action is not None and text.startswith(("{", "["))
    words = {}
    for name in blanks(text) & scope.keys():
        domain, value = scope[name], values[name] if name in values else world.truth(name)
        if is_json:
            written = json.dumps(domain.plain(value), ensure_ascii=False)
            words[name] = written[1:-1] if isinstance(value, str) else written
        elif isinstance(domain, Variable):
            words[name] = domain.clause(value)
        else:
            words[name] = domain.words(value)
    return fill(text, words)
