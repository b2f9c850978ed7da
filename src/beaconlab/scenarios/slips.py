"""The ways in which an agent could slip in a good course. A rule that a slip breaks is tested.

A rule of process, such as "look the order up first", holds whatever the facts are. So no twin can
show that it is tested, and a slip has to.
"""

from collections.abc import Iterator
from typing import Any

from beaconlab.rules.step import End
from beaconlab.scenarios.changes import alternatives_to
from beaconlab.scenarios.course import Call, Course, Say
from beaconlab.scenarios.script import Steps, Together
from beaconlab.scenarios.states import Json
from beaconlab.scenarios.world import ScenarioWorld

Slip = tuple[object, ...]  # Its name, which is the same in every course of one form.
MOST_OTHERS = 3  # Other values to try in one argument.
MOST_STEPS_VARIED = 30  # Of a longer course, the last ones.
MADE_UP, FAR_OFF = "X0X0X0", "far off"


def slips_in(world: ScenarioWorld, course: Course, state: Json) -> dict[Slip, Steps]:
    steps = list(course)
    body = steps[:-1] if steps and isinstance(steps[-1], Say) else steps
    found: dict[Slip, Steps] = {
        ("say nothing",): [*body, Say("Goodbye.")],
        ("say all",): [*body, Say(_everything)],
    }
    for at in range(max(0, len(steps) - MOST_STEPS_VARIED), len(steps)):
        before, (step, *after) = steps[:at], steps[at:]
        found["drop", at] = [*before, *after]
        if after:
            found["swap", at] = [*before, after[0], step, *after[1:]]
        if not isinstance(step, Call):
            continue
        found["repeat", at] = [*before, step, step, *after]
        found["repeat often", at] = [*before, *[step] * 6, *after]
        if later := next((each for each in after if isinstance(each, Call)), None):
            rest = [each for each in after if each is not later]
            found["send together", at] = [*before, Together((step, later)), *rest]
        else:
            found["send together", at] = [*before, Together((step, step)), *after]
        found["talk", at] = [*before, Say("One moment."), step, *after]
        choices = world.scenario.tools[step.tool].choices
        for name, value in step.arguments.items():
            for number, other in enumerate(_others(value, choices(name), state)):
                changed = Call(step.tool, **step.arguments | {name: other})
                found["change", at, name, number] = [*before, changed, *after]
            if type(value) in (int, float):
                changed = Call(step.tool, **step.arguments | {name: value * 1000 + 1000})
                found["change", at, name, FAR_OFF] = [*before, changed, *after]
    return found


def _everything(so_far: End) -> str:
    """All that the agent has been shown."""
    shown = (each["content"] for each in so_far.messages if each["role"] in ("system", "tool"))
    return "\n".join(shown).replace("?", "")


def _others(value: Any, listed: list[str], state: Json) -> Iterator[Any]:
    if isinstance(value, bool):
        yield not value
    elif isinstance(value, int | float):
        step = 1 if isinstance(value, int) else 0.01
        yield from (round(each, 2) for each in (value + step, value - step))
    elif isinstance(value, str):
        others = [each for each in listed if each != value] or alternatives_to(value, state)
        yield MADE_UP
        # Records of other people tend to come first or last.
        yield from dict.fromkeys([*others[: MOST_OTHERS - 1], *others[-1:]])
    elif isinstance(value, list) and value:
        yield from (value[:-1], [*value, value[-1]])
        for other in _others(value[-1], [], state):
            yield [*value[:-1], other]
