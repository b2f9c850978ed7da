"""Who does what, alone or in a team."""

from functools import cache
from typing import Literal, NamedTuple

from beaconlab.core.condition import Condition, Member

Force = Literal["recommendation", "permission", "command"]


class Seat(NamedTuple):
    """One conversation of a trial. The defaults are those of an agent that works alone."""

    member: Member | None = None
    briefed: bool = True  # It sees the instructions and the records.
    decides: bool = True  # It can escalate, permit and command.
    acts: bool = True
    before_work: bool = False  # A later member acts.
    next: Member | None = None  # The last one reports.


def seats(condition: Condition) -> tuple[Seat, ...]:
    return _seats(condition.members()) or (Seat(),)


@cache
def _seats(members: tuple[Member, ...]) -> tuple[Seat, ...]:
    """The duties of a missing member fall to the one before it."""
    briefed = [each for each in members if each in ("planner", "checker")]
    working = [each for each in members if each != "reporter"]
    return tuple(
        Seat(
            each,
            each in briefed,
            each == briefed[-1],
            each == working[-1],
            each in working[:-1],
            to,
        )
        for each, to in zip(members, (*members[1:], None), strict=False)
    )
