"""The public steps of a course: `Call`, `Say` and `Confirm`."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from beaconlab.errors import InputError
from beaconlab.rules.step import End

Words = str | Callable[[End], str]
Form = tuple[str, ...]  # The steps of a course, without their arguments: one sort of request.
MOST_STEPS = 500


class Call:
    """A step of a course: one call of a tool.

    Args:
        tool: The tool's name.
        **arguments: Its arguments. One that comes from an earlier result can be a function, which
            is given the conversation so far as an `End`.

    Example:
        >>> Call("refund", order="A7", amount=19.99)
        Call('refund', order='A7', amount=19.99)
        >>> pay = Call("pay", invoice=lambda so_far: so_far.steps[-1].data["id"])
    """

    def __init__(self, tool: str, /, **arguments: Any) -> None:
        self.tool: str = getattr(tool, "__name__", tool)
        self.arguments = arguments

    def __repr__(self) -> str:
        given = (f"{n}={'...' if callable(v) else repr(v)}" for n, v in self.arguments.items())
        return f"Call({', '.join([repr(self.tool), *given])})"


class _Speech:
    text: Words

    def __repr__(self) -> str:
        words = "..." if callable(self.text) else repr(self.text) if self.text else ""
        return f"{type(self).__name__}({words})"


@dataclass(frozen=True, repr=False)
class Say(_Speech):
    """A step of a course: words for the customer. If they ask something, the customer answers.

    A course that does not end with one ends by telling the customer its results.

    Attributes:
        text: The words, or a function that makes them from the conversation so far, an `End`.

    Example:
        >>> Say(lambda so_far: f"Your reference is {so_far.steps[-1].result}.")
        Say(...)
    """

    text: Words


@dataclass(frozen=True, repr=False)
class Confirm(_Speech):
    """A step of a course: ask the customer for a yes to the calls that follow.

    Attributes:
        text: The question, as for `Say`. By default it lists those calls with their arguments.

    Example:
        >>> from beaconlab import Call
        >>> course = [Confirm("Shall I refund order A7?"), Call("refund", order="A7")]
    """

    text: Words = ""


CourseStep = Call | Say | Confirm
Course = Sequence[CourseStep]


def checked_courses(first: Any, others: Any) -> list[Course]:
    """`first`, then each of `others`. A flat list of steps there counts as one course."""
    if not isinstance(others, list | tuple):
        raise InputError("`otherwise` is a list of courses, such as [[Call('transfer')]].")
    is_flat = others and all(isinstance(each, CourseStep) for each in others)
    courses = [first, *([others] if is_flat else others)]
    for course in courses:
        is_list = isinstance(course, list | tuple)
        if not (is_list and all(isinstance(each, CourseStep) for each in course)):
            raise InputError(f"A course is a list of Call, Say and Confirm, not {course!r}.")
        if len(course) > MOST_STEPS:
            raise InputError(f"A course has {len(course)} steps; the limit is {MOST_STEPS}.")
    return courses


def form_of(course: Course) -> Form:
    return tuple(each.tool if isinstance(each, Call) else type(each).__name__ for each in course)


def calls_of(course: Course) -> list[Call]:
    return [step for step in course if isinstance(step, Call)]
