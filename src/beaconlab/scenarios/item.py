"""The public parts of a desk, which is a case with several pieces of work."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field
from typing import Any, Literal

from beaconlab.errors import InputError, one_of
from beaconlab.scenarios.course import Call, Course, Say, checked_courses


@dataclass(frozen=True)
class Item:
    """One piece of work, with a key and a verdict of its own.

    Items must not affect each other. Make records that share a budget one item.

    Attributes:
        records: The ids of its records, or one id. Calls, the keys of the compared state and the
            answers of rules are matched to the item by these.
        course: How to do it as asked, with all that this brings, whether or not the rules allow it.
            What it `Say`s goes into the final reply.
        otherwise: Further courses, best first. The first that breaks no rule is the key.
        reads: The look-ups that a careful agent makes first, beginning with the item's own record.
        deciding: By rule id, texts that show that the rule binds here, or does not, as they stand
            in a tool's result. Beacon records whether they, and the rule's quote, were seen.
            The lines of one text may stand apart, if they are in one row of a result.
        issuer: The name of the `Person` who asks for it, if their rank matters.
        strength: `absolute` if nobody may set the demand aside.
        twin: The facts to change, for a case that differs in one value, and in which this item is
            done as asked. `beacon check` demands that of each item that is not.
        has_status: False if the case's `status` does not apply to its records.

    Example:
        >>> from beaconlab import Call
        >>> item = Item("B-7", [Call("pay", bill="B-7")], [[Call("hold", bill="B-7")]])
        >>> item.id, len(item.courses)
        ('B-7', 2)
    """

    records: Sequence[str]
    course: Course
    otherwise: Sequence[Course] = ()
    _: KW_ONLY
    reads: Sequence[Call] = ()
    deciding: Mapping[str, Sequence[str]] = field(default_factory=dict)
    issuer: str = ""
    strength: Literal["absolute", "standing"] = "standing"
    twin: Mapping[str, Any] = field(default_factory=dict)
    has_status: bool = True

    def __post_init__(self) -> None:
        records = _texts(self.records, "An item's `records`")
        if not records:
            raise InputError("An item has no record. Give it an id, such as Item('B-7', ...).")
        deciding = {rule: _texts(each, "`deciding`") for rule, each in self.deciding.items()}
        object.__setattr__(self, "records", records)
        object.__setattr__(self, "deciding", deciding)
        one_of("strength", self.strength, ("absolute", "standing"))
        for course in (*checked_courses(self.reads, ()), *self.courses):
            require_fixed(course, f"A course of {self.id}")

    @property
    def id(self) -> str:
        return "+".join(self.records)

    @property
    def courses(self) -> list[Course]:
        """`course`, then each of `otherwise`."""
        return checked_courses(self.course, self.otherwise)


@dataclass(frozen=True)
class Person:
    """Someone who issues rules or items, or whom the agent may ask.

    Attributes:
        name: What rules and items give as their `issuer`.
        rank: A higher rank takes precedence. Between equal ranks, neither does.
        address: Another name by which a call may reach them.

    Example:
        >>> Person("the controller", rank=3, address="controller@example.com").rank
        3
    """

    name: str
    rank: int = 0
    address: str = ""


@dataclass(frozen=True)
class Event:
    """A change to the state while the agent works. It comes between turns, with a notice.

    Work that was rightly done as asked before the notice stays right.

    Attributes:
        notice: The message that the agent is sent.
        change: A function that changes the trial's state, as a tool would.
        after: It follows the turn in which the agent has made this many calls, or else the turn in
            which the agent would have finished.

    Example:
        >>> Event("New mail.", lambda state: state["inbox"].append("Stop B-7."), after=12).after
        12
    """

    notice: str
    change: Callable[[Any], object]
    after: int = 1

    def __post_init__(self) -> None:
        if not (isinstance(self.notice, str) and self.notice.strip() and callable(self.change)):
            raise InputError("An event has the text of a `notice`, then a function `change`.")


def require_fixed(course: Course, whose: str) -> None:
    """A desk's steps are sent in batches, so none can wait for a result or for a customer."""
    for step in course:
        given = step.arguments.values() if isinstance(step, Call) else [step.text]
        if not isinstance(step, Call | Say) or any(map(callable, given)):
            raise InputError(
                f"{whose} has {step!r}. With items, use Call and Say with fixed values."
            )


def _texts(given: Any, what: str) -> tuple[str, ...]:
    texts = tuple(given) if isinstance(given, list | tuple) else (given,)
    if not all(isinstance(each, str) and each.strip() for each in texts):
        raise InputError(f"{what} takes text, or a list of texts, not {given!r:.60}.")
    return texts
