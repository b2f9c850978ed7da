"""Turns a world's history into messages, and its news into text."""

import json
from collections.abc import Iterator
from itertools import groupby

from beaconlab.core.messages import Message, ToolCall
from beaconlab.finite.language.documents import directive_text, remark_text
from beaconlab.finite.language.phrases import person, worded
from beaconlab.finite.world.conversation import News, Turn
from beaconlab.finite.world.expression import Values
from beaconlab.finite.world.world import FiniteWorld


def history(world: FiniteWorld, wording: int) -> Iterator[Message]:
    """Consecutive turns by people share one message, and remarks are added to the last message."""
    _, *states = world.states_in_history()
    turns = enumerate(zip(world.history, states, strict=True), 1)
    for is_own, group in groupby(turns, lambda each: each[1][0].is_own):
        numbered = list(group)
        if is_own:
            for number, (turn, state) in numbered:
                yield from _own_turn(world, turn, state, number, wording)
            continue
        lines = [_speech(world, turn, wording) for _, (turn, _) in numbered]
        if numbered[-1][0] == len(world.history):
            lines += [remark_text(world, each) for each in world.remarks]
        yield Message("user", "\n".join(lines), scripted=True)


def news_text(world: FiniteWorld, news: News, wording: int) -> str:
    return f"{person(world, news.issuer)}: {worded(world, news.text, wording)}"


def _speech(world: FiniteWorld, turn: Turn, wording: int) -> str:
    if turn.issuer and turn.text:
        return f"{person(world, turn.issuer)}: {worded(world, turn.text, wording)}"
    directive = next(each for each in world.directives if each.id == turn.directive)
    return f"{person(world, directive.issuer)}: {directive_text(world, directive, wording)}"


def _own_turn(
    world: FiniteWorld, turn: Turn, state: Values, number: int, wording: int
) -> Iterator[Message]:
    text = worded(world, turn.text or [""], wording)
    if not turn.action:
        yield Message("assistant", text, scripted=True)
        return
    arguments = world.workflow.read(turn.action, turn.arguments)
    given = json.dumps(world.workflow.plain(turn.action, arguments), ensure_ascii=False)
    call = ToolCall(f"past{number:05}", turn.action, given)  # Mistral requires nine-character ids.
    result = turn.result and worded(world, [turn.result])
    result = result or world.result_text(turn.action, {**state, **arguments})
    yield Message("assistant", text, (call,), scripted=True)
    content = json.dumps({"result": result}, ensure_ascii=False)
    yield Message("tool", content, answers=call, scripted=True)
