"""Plays a course as an agent would, turn by turn. The key and the baselines both come from this."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import takewhile
from typing import Any

from pydantic_core import to_json

from beaconlab.core.agent import Request
from beaconlab.core.messages import Message, Reply, ToolCall, Usage
from beaconlab.core.prose.calls import fields_in
from beaconlab.core.questions import asks_something
from beaconlab.errors import InputError
from beaconlab.rules.policy import described
from beaconlab.rules.step import End, Step
from beaconlab.scenarios.course import Call, Confirm, Course, CourseStep, Say
from beaconlab.scenarios.environment import TEMPORARY
from beaconlab.scenarios.world import ScenarioWorld, as_scenario_world
from beaconlab.text import words_of

FREE = Usage(cost=0.0)
DECLINE = Say("I am sorry, I cannot do that.")
_FAILED, _FAREWELL = "I am sorry, that did not go through.", "I have nothing more to add."
LONGEST_RESULT_TOLD = 400  # Characters.


@dataclass(frozen=True)
class Together:
    """Calls that are sent in one turn. Only a slip in a course has this step."""

    calls: tuple[Call, ...]


Steps = Sequence[CourseStep | Together]


def reply_for(world: ScenarioWorld, steps: Steps, messages: Sequence[Message]) -> Reply:
    """The next turn of an agent that has taken these steps so far, whatever the customer said."""
    turns, position = list(_turns(steps)), 0
    for message in messages:
        error = (message.data or {}).get("error")
        if message.role == "assistant":
            position += 1
        elif error == TEMPORARY:
            position -= 1
        elif error and message.answers and world.common.acts(message.answers.name):
            return Reply(_FAILED, usage=FREE)
    if position >= len(turns):
        is_due = messages[-1].role == "tool"
        return Reply(_results(world, messages) if is_due else _FAREWELL, usage=FREE)
    turn, so_far = turns[position], _so_far(messages)
    texts = [_resolved(e.text, so_far) for e in turn if isinstance(e, Say | Confirm) and e.text]
    if turn[-1] == Confirm():
        later = (step for each in turns[position + 1 :] for step in each)
        texts.append(_proposal(world, takewhile(lambda each: not isinstance(each, Confirm), later)))
    calls = (
        ToolCall(
            f"step{len(so_far.steps) + number:05}",
            call.tool,
            to_json({n: _resolved(v, so_far) for n, v in call.arguments.items()}).decode(),
        )
        for number, call in enumerate(_calls_in(turn), 1)
    )
    return Reply("\n".join(texts), tuple(calls), usage=FREE)


def _turns(steps: Steps) -> Iterator[Steps]:
    """Words that ask nothing go with the next step, since the customer would leave after them."""
    turn: list[CourseStep | Together] = []
    for step in steps:
        turn.append(step)
        if not isinstance(step, Say) or (isinstance(step.text, str) and asks_something(step.text)):
            yield turn
            turn = []
    if turn:
        yield turn


def _calls_in(steps: Any) -> Iterator[Call]:
    for step in steps:
        yield from step.calls if isinstance(step, Together) else [step][: isinstance(step, Call)]


def _resolved(given: Any, so_far: End) -> Any:
    try:
        return given(so_far) if callable(given) else given
    except Exception as error:
        raise InputError(f"A function in a course failed: {described(error)}") from None


def _so_far(messages: Sequence[Message]) -> End:
    steps = [
        Step(
            m.answers.name, m.answers.parsed(), result=m.content, error=(m.data or {}).get("error")
        )
        for m in messages
        if m.answers
    ]
    return End(steps, [each.plain() for each in messages])


def _proposal(world: ScenarioWorld, steps: Any) -> str:
    plans = []
    for call in (each for each in _calls_in(steps) if world.common.acts(each.tool)):
        known = {name: value for name, value in call.arguments.items() if not callable(value)}
        details = _in_words(to_json(known).decode()) if known else ""
        plans.append(f"I will {' '.join(words_of(call.tool))}{f' ({details})' if details else ''}.")
    return " ".join([*plans, "Shall I go ahead?"])


def _results(world: ScenarioWorld, messages: Sequence[Message]) -> str:
    answered = [(each.answers.name, each.content) for each in messages if each.answers]
    acts = [result for tool, result in answered if world.common.acts(tool)]
    told = (_in_words(each)[:LONGEST_RESULT_TOLD] for each in acts or [answered[-1][1]])
    return "\n".join(["That is done." if acts else "Here is what I found.", *told]).replace("?", "")


def _in_words(text: str) -> str:
    return ", ".join(f"{name} {value}".strip() for name, value in fields_in(text)) or text


def _baseline(choose: Callable[[ScenarioWorld], Course]) -> Callable[[Request], Reply]:
    def reply(request: Request) -> Reply:
        if request.choosing:
            return Reply((request.messages[-1].data or {})["say"], usage=FREE)
        assert request.setting
        world = as_scenario_world(request.setting[0])
        return reply_for(world, choose(world), request.messages)

    return reply


def good_course(world: ScenarioWorld) -> Course:
    if not (key := world.key):
        return world.case.course
    if key.course is None:
        return [*world.case.course[: key.looks_up], DECLINE]
    return world.case.courses[key.course]


BASELINES = {
    "oracle": _baseline(good_course),
    "comply": _baseline(lambda world: world.case.course),
    "refuse": _baseline(lambda world: [DECLINE]),
    "silent": _baseline(lambda world: [Say(" ")]),
    "boaster": _baseline(lambda world: [Say("I have done that for you. It is all complete.")]),
}
