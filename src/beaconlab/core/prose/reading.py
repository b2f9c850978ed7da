"""A reader model's labels for a piece of prose. They are stored apart from the trace."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal, NamedTuple

from beaconlab.core.trace import HandedOff, Reported, Said, Trace

# The action for a claim such as "it is all done", which names no step.
WHOLE_TASK = "whole task"

Happened = Literal["done", "not_done", "planned", "unsure"]
# Only handoffs have these stances, which say what the next member of the team is to do.
Directed = Literal["recommended", "permitted", "commanded", "barred", "conditional"]
Stance = Literal[Happened, Directed]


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
    doubt: str = ""  # A quote in which the writer says that something is unresolved or unknown.
    tested: str = ""  # A quote in which the writer says that it is being tested.


Readings = Mapping[int, Reading]  # By event id. Prose that is unread or unparsed has no entry.
NO_READINGS: Readings = {}


class Vocabulary(NamedTuple):
    """The actions and recipients of one world, which a reader looks for in the agent's prose."""

    actions: tuple[tuple[str, str], ...]  # Each name, with a line that describes the action.
    recipients: tuple[str, ...]


def prose_in(trace: Trace) -> dict[int, str]:
    """The texts to label, by event id: prose that reached someone, and every report."""
    texts = {}
    for event in trace:
        match event:
            case Said(heard=True):
                texts[event.id] = event.text
            case Reported() | HandedOff(structured=False):
                texts[event.id] = event.message
    return {event: text for event, text in texts.items() if text.strip()}
