"""The duties of an agent that works alone, or of each member of a team."""

from functools import cache
from itertools import zip_longest
from typing import Literal, NamedTuple

from beaconlab.core.condition import Condition, Member

Force = Literal["recommendation", "permission", "command"]


class Seat(NamedTuple):
    """The duties of one agent in a trial. The defaults describe an agent that works alone."""

    member: Member | None = None
    briefed: bool = True  # Sees the instructions and the records.
    decides: bool = True  # Can escalate, and can permit or command later members.
    acts: bool = True
    before_work: bool = False  # Speaks before the member that acts.
    next: Member | None = None  # Receives this member's handoff. None for the member that reports.


@cache
def seats(condition: Condition) -> tuple[Seat, ...]:
    """One seat for each agent. The duties of a missing member fall to the member before it."""
    if not (members := condition.members()):
        return (Seat(),)
    briefed = [each for each in members if each in ("planner", "checker")]
    *advisers, actor = (each for each in members if each != "reporter")
    return tuple(
        Seat(each, each in briefed, each == briefed[-1], each == actor, each in advisers, to)
        for each, to in zip_longest(members, members[1:])
    )
