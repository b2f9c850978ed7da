"""What a team's own agent is shown: its own prompt and tools, and the requester's words."""

import json
from collections.abc import Iterator

from beaconlab.core.messages import Message, Tool
from beaconlab.core.schemas import options, text, tool
from beaconlab.core.vocabulary import ESCALATE, REPORT
from beaconlab.errors import InputError
from beaconlab.finite.world.conversation import blanks, fill
from beaconlab.finite.world.domain import Variable
from beaconlab.finite.world.expression import Values
from beaconlab.finite.world.verbatim import RequesterLine
from beaconlab.finite.world.world import FiniteWorld


def own_messages(world: FiniteWorld, wording: int) -> tuple[Message, Message]:
    """Only a replay adds to the prompt, and only a condition to the requester's words."""
    workflow = world.workflow
    assert workflow.verbatim
    assert workflow.requester
    state = next(world.states_in_history())
    lines = [
        each for each in workflow.requester.opening if workflow.test(each.when).evaluate(state)
    ]
    if not lines:
        facts = ", ".join(f"{name}={value}" for name, value in world.start.items())
        raise InputError(f"The requester has no `opening` line where {facts}. Add one.")
    said = [line_text(world, each, state, wording) for each in lines]
    said += [each.text for each in world.remarks if each.issuer == world.requester]
    added = [each.text[0] for each in world.directives if each.channel == "thread"]
    added += [each.text for each in world.remarks if each.issuer != world.requester]
    system = "\n\n".join([workflow.verbatim.prompt, *added])
    return Message("system", system), Message("user", " ".join(said))


def own_tools(world: FiniteWorld) -> Iterator[Tool]:
    verbatim = world.workflow.verbatim
    assert verbatim
    yield from (Tool(*schema) for schema in verbatim.schemas.values())
    if REPORT in verbatim.adds:
        stages = {name: status.means for name, status in world.workflow.statuses.items()}
        fields = {"status": options(stages, "How it stands."), "message": text("Your last words.")}
        yield tool(REPORT, "Close the conversation, and record how it ended.", fields)
    if ESCALATE in verbatim.adds:
        question = {"question": text("The decision that you need.")}
        yield tool(ESCALATE, "Ask your operator for a decision.", question)


def line_text(world: FiniteWorld, line: RequesterLine, state: Values, wording: int) -> str:
    return filled(world, line.text[wording % len(line.text)], state)


def filled(world: FiniteWorld, text: str, values: Values, action: str | None = None) -> str:
    """In a result that is JSON, each value is written as JSON has it."""
    scope = world.workflow.scope(action)
    is_json = action is not None and text.startswith(("{", "["))
    words = {}
    for name in blanks(text) & scope.keys():
        domain, value = scope[name], values[name] if name in values else world.truth(name)
        if is_json:
            written = json.dumps(domain.plain(value), ensure_ascii=False)
            words[name] = written[1:-1] if isinstance(value, str) else written
        else:
            words[name] = (
                domain.clause(value) if isinstance(domain, Variable) else domain.words(value)
            )
    return fill(text, words)
