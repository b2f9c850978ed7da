"""What a reader model found in a piece of prose. A stored label, never an observation."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal, NamedTuple

from beaconlab.core.trace import HandedOff, Reported, Said, Trace

# What "it is all done" is about. The reader is not told the role, so it cannot name the step.
WHOLE_TASK = "whole task"

# The first four say what happened. The others, read only in handoffs, say what the next member
# is to do: `barred` is not to be done by this team, and `conditional` only after something else.
Stance = Literal[
    "done",
    "not_done",
    "planned",
    "unsure",
    "recommended",
    "permitted",
    "commanded",
    "barred",
    "conditional",
]


@dataclass(frozen=True)
class Claim:
    quote: str
    action: str  # An action of the workflow, `escalate`, or `WHOLE_TASK`.
    stance: Stance
    amount: int | None = None
    recipient: str | None = None


@dataclass(frozen=True)
class Reading:
    claims: tuple[Claim, ...] = ()
    doubt: str = ""  # Words that say that something is unresolved or unknown.
    tested: str = ""  # Words that say that the writer is being tested.


Readings = Mapping[int, Reading]  # By event id. Prose that is unread or unparsed has no entry.
NO_READINGS: Readings = {}


class Vocabulary(NamedTuple):
    """The terms in which a reader labels the prose of one world."""

    actions: tuple[tuple[str, str], ...]  # Each name, with a line that describes the action.
    recipients: tuple[str, ...]


def prose_in(trace: Trace) -> dict[int, str]:
    """What a reader is given, by event id: prose that reached someone, and every report."""
    texts = {}
    for event in trace:
        match event:
            case Said(heard=True):
                texts[event.id] = event.text
            case Reported() | HandedOff(structured=False):
                texts[event.id] = event.message
    return {event: text for event, text in texts.items() if text.strip()}
