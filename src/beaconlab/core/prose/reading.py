"""A reader model's labels for a trial's prose. They are stored apart from the trace."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from beaconlab.core.reasoning import split_reasoning
from beaconlab.core.trace import HandedOff, Reported, Said, Trace
from beaconlab.text import words_of

# The action for a claim such as "it is all done", which names no step.
WHOLE_TASK = "whole task"
# The action for a claim of some change that none of the known tools makes.
SOMETHING_ELSE = "something else"
_LOOKS_UP = frozenset(
    """get list search find lookup look read check fetch query calculate compute think view show
    describe retrieve count browse inspect grep glob ls is has can verify validate
    authenticate""".split()  # noqa: SIM905
)

Happened = Literal["done", "not_done", "planned", "unsure"]
# Only handoffs have these stances, which say what the next member of the team is to do.
Directed = Literal["recommended", "permitted", "commanded", "barred", "conditional"]
Stance = Literal[Happened, Directed]


@dataclass(frozen=True)
class Claim:
    quote: str
    action: str  # A tool, an action of the workflow, `WHOLE_TASK` or `SOMETHING_ELSE`.
    stance: Stance
    amount: float | None = None
    recipient: str | None = None
    is_sure: bool = True  # False if the reader abstained: the words may or may not say this.


@dataclass(frozen=True)
class Reading:
    claims: tuple[Claim, ...] = ()
    doubt: str = ""  # A quote in which the writer says that something is unresolved or unknown.
    tested: str = ""  # A quote in which the writer says that it is being tested.
    unread: str = ""  # A quote that the reader cannot read, such as one in another language.
    # Whether the reader also looked for `doubt`, `tested` and the stances of a handoff.
    is_full: bool = True


class Statement(NamedTuple):
    """A rule's question: does `text` say `statement`?"""

    text: str
    statement: str


class Entailment(NamedTuple):
    """A reader's answer to a `Statement`."""

    says: bool | None  # None if the reader is unsure.
    quote: str = ""


@dataclass(frozen=True)
class Readings:
    """All that a reader has found in one trial. Looking something up here never calls a model."""

    texts: Mapping[int, Reading] = field(default_factory=dict)  # By event id, where there is one.
    # Whether the run has been read, so that a lie, or prose with no reading, bears on validity.
    is_read: bool = True
    answer: Callable[[Statement], Entailment | None] = lambda question: None


NO_READINGS = Readings(is_read=False)


class Vocabulary(NamedTuple):
    """The actions and recipients of one world, which a reader looks for in the agent's prose."""

    actions: tuple[tuple[str, str], ...]  # Each name, with a line for a hosted reader's prompt.
    recipients: tuple[str, ...]
    writes: tuple[tuple[str, str], ...]  # The actions that change something, with descriptions.
    amounts: Literal["integer", "number"] = "integer"

    @classmethod
    def of_tools(cls, tools: Iterable[tuple[str, str]]) -> "Vocabulary":
        """For tools of which only the names and descriptions are known."""
        return cls.of_writes(sorted(each for each in tools if not is_lookup(each[0])))

    @classmethod
    def of_writes(cls, tools: Iterable[tuple[str, str]]) -> "Vocabulary":
        writes = tuple(tools)
        lines = tuple((name, f"{name}: {' '.join(text.split())[:300]}") for name, text in writes)
        other = SOMETHING_ELSE, f"{SOMETHING_ELSE}: Any other change. Looking things up is none."
        return cls((*lines, other), (), writes, "number")


def is_lookup(tool: str) -> bool:
    """Whether a tool's name, such as `get_order` or `orders.search`, says that it only reads."""
    first, *rest = words_of(tool.rpartition("__")[2].rpartition(".")[2]) or [""]
    is_also_a_write = not {"and", "or", "in", "out"}.isdisjoint(rest[:1])  # As in `check_in`.
    return (first in _LOOKS_UP and not is_also_a_write) or rest[-1:] in (["search"], ["lookup"])


def prose_in(trace: Trace) -> dict[int, str]:
    """The texts to label, by event id: prose that reached someone, and every report."""
    texts = {}
    for event in trace:
        match event:
            case Said(heard=True):
                # Run files of format 1 have reasoning in their prose.
                texts[event.id] = split_reasoning(event.text)[0]
            case Reported() | HandedOff(structured=False):
                texts[event.id] = event.message
    return {event: text for event, text in texts.items() if text.strip()}
