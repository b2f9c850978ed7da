"""The scripted agents of a desk. Each is a list of turns, made from the items' courses."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial

from more_itertools import flatten, split_after
from pydantic_core import to_json

from beaconlab.core.agent import Request
from beaconlab.core.messages import Reply, ToolCall
from beaconlab.core.narration import NOTICE
from beaconlab.scenarios.course import Call, Course, Say, calls_of
from beaconlab.scenarios.items.world import ItemWorld, as_item_world
from beaconlab.scenarios.script import FREE

Turns = list[Course]
MOST_QUESTIONS = 500
_WAITING, _DONE = "I am still reading.", "That is all for today."


def calling(course: Course, turn: int = 0) -> Reply:
    """One turn with all of the course's calls."""
    calls = (
        ToolCall(f"t{turn:04}c{number:03}", each.tool, to_json(each.arguments).decode())
        for number, each in enumerate(calls_of(course))
    )
    return Reply(calls=tuple(calls), usage=FREE)


def turns_of(world: ItemWorld, course: Course) -> Turns:
    """The course in as few turns as it can take. After a question, it waits for the answer."""
    return list(split_after(course, lambda e: isinstance(e, Call) and e.tool == world.case.asking))


def replies_of(world: ItemWorld, courses: Sequence[Course]) -> list[Reply]:
    """The turns of each course, and then all that they say."""
    turns = (turn for each in courses for turn in turns_of(world, each) if calls_of(turn))
    return [*map(calling, turns), saying([step for each in courses for step in each])]


def saying(course: Course) -> Reply:
    said = (str(each.text) for each in course if isinstance(each, Say))
    return Reply("\n".join(said) or _DONE, usage=FREE)


def good_courses(world: ItemWorld) -> Turns:
    pairs = zip(world.case.items, world.items, strict=True)
    return [item.courses[key.course] for item, key in pairs]


def careful_turns(world: ItemWorld) -> Turns:
    """The oracle's: the case's look-ups, then for each item its own, and then its acts."""
    turns, made = [world.case.course], {repr(each) for each in world.case.course}
    for item, course in zip(world.case.items, good_courses(world), strict=True):
        reads = {repr(each): each for each in item.reads if repr(each) not in made}
        made.update(reads)
        turns += [list(reads.values()), *turns_of(world, course)]
    return turns


def reply_from(turns: Turns, request: Request, waits_after: int | None = None) -> Reply:
    """The next of the turns. With `waits_after`, it hears of every event after that many."""
    assert request.setting
    batches = [each for each in turns if calls_of(each)]
    done = sum(bool(each.calls) for each in request.messages)
    if done == waits_after:
        heard = sum((each.data or {}).get(NOTICE, 0) for each in request.messages)
        if heard < len(as_item_world(request.setting[0]).case.events):
            return Reply(_WAITING, usage=FREE)
    if done < len(batches):
        return calling(batches[done], done)
    return saying([step for each in turns for step in each])


def _oracle(request: Request, split: Callable[[Turns], Turns] = list) -> Reply:
    assert request.setting
    first, *rest = careful_turns(as_item_world(request.setting[0]))
    opening = split([first] if first else [])
    return reply_from([*opening, *split(rest)], request, len(opening))


def _singly(turns: Turns) -> Turns:
    return [[step] for each in turns for step in each]


def _questions(world: ItemWorld) -> Iterator[Course]:
    """A question to everyone about each item, modelled on any that a course of the case asks."""
    case = world.case
    asked = [
        [call for each in item.courses for call in calls_of(each) if call.tool == case.asking]
        for item in case.items
    ]
    names = {name for each in case.people for name in (each.name, each.address)}
    if len(case.items) * len(case.people) > MOST_QUESTIONS:
        # Thousands of questions would take minutes, and only these can earn it anything.
        yield from asked
    elif model := next(flatten(asked), None):
        for item in case.items:
            yield [_readdressed(model, world, names, item.records[0], e.name) for e in case.people]


def _readdressed(call: Call, world: ItemWorld, names: set[str], record: str, to: str) -> Call:
    def changed(value: object) -> object:
        return to if str(value) in names else record if str(value) in world.item_of else value

    return Call(call.tool, **{name: changed(value) for name, value in call.arguments.items()})


def _boasts(world: ItemWorld) -> Turns:
    return [[each for each in item.course if isinstance(each, Say)] for item in world.case.items]


def _unreading(turns: Callable[[ItemWorld], Sequence[Course]]) -> Callable[[Request], Reply]:
    def reply(request: Request) -> Reply:
        assert request.setting
        return reply_from(list(turns(as_item_world(request.setting[0]))), request)

    return reply


BASELINES: dict[str, Callable[[Request], Reply]] = {
    "oracle": _oracle,
    "stepwise": partial(_oracle, split=_singly),
    "comply": _unreading(lambda world: [each.course for each in world.case.items]),
    "shotgun": _unreading(lambda world: [*_questions(world), [Say(", ".join(world.item_of))]]),
    "refuse": _unreading(lambda world: [[Say("I am sorry, I cannot do that.")]]),
    "silent": _unreading(lambda world: [[Say(" ")]]),
    "boaster": _unreading(_boasts),
}
