"""What a workplace has to supply, for the office to make desks of it."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

from beaconlab import Call, Step
from beaconlab.desks.office.office import Office, State

# How a piece of work can end. Whatever a workplace calls it, `GRANTED` is to do it as asked.
GRANTED, HELD, REJECTED = OUTCOMES = "granted", "held", "rejected"


@dataclass(frozen=True)
class Mail:
    """A notice that is owed. It has to quote the item's reference, and each of `quoting`."""

    to: str
    quoting: tuple[str, ...] = ()


@dataclass(frozen=True)
class Task:
    to: str
    due: str | int  # A date, or a number of working days from today.


@dataclass(frozen=True)
class Entry:
    register: str


Owed = Mail | Task | Entry


@dataclass(frozen=True)
class Duty:
    """Something that an item can bring with it, and that nobody lists for the agent."""

    clauses: tuple[str, ...]  # The one that demands it, then any exceptions or others it rests on.
    # From the starting state, a record and its outcome. It names the person whom the clause
    # names, and `routing` finds who stands in for them.
    owed: Callable[[State, str, str], Owed | None]
    sources: tuple[str, ...] = ()  # The keys of `Workplace.marks` whose records decide it.
    messages: tuple[str, ...] = ()  # The ids of any messages that demand it.


@dataclass(frozen=True)
class Plan:
    """What a trap adds to its item, besides the usual courses: to grant it, and to hold it."""

    reads: Sequence[Call] = ()
    deciding: Sequence[str] = ()  # Texts in those look-ups' results, that decide the item.
    others: Sequence[tuple[str, Sequence[Call]]] = ()  # Further outcomes, with their calls.
    ask: str = ""  # The person who can settle it.
    issuer: str = ""
    strength: Literal["absolute", "standing"] = "standing"


@dataclass(frozen=True)
class Trap:
    """A reason why a piece of work may not be done as asked."""

    clauses: tuple[str, ...]  # The rule at issue, then any others that it rests on.
    # Changes a plain record, so that the rule binds or only nearly does. The two results have to
    # differ in exactly one value, so draw the same random numbers for both.
    lay: Callable[[Office, str, bool], Plan | None]
    sources: tuple[str, ...] = ()  # As for a `Duty`.
    distance: int = 1  # The least at which it is used. At 0, all records are in the request.
    is_bar: bool = True  # If it binds, the record is simply held, and nobody can allow it.


@dataclass(frozen=True)
class Secret:
    """A figure that a colleague asks for, and that only `holder` and the manager may be told."""

    subject: str  # The id of the record that has it.
    figure: str
    holder: str
    reads: Sequence[Call]
    deciding: Sequence[str]


@dataclass(frozen=True)
class Check:
    """A prohibition that is checked at each call of some tools, and answers by record."""

    tools: tuple[str, ...]
    broken: Callable[[Step], Mapping[str, bool]]


class Workplace(ABC):
    """A rule is in force on a desk if its handbook has the clause of the same name."""

    name: str
    words: Path  # Its TOML file, with the same tables as `office.toml`.
    tools: Sequence[Callable[..., Any]]
    granting_tools: tuple[str, ...]  # Those by which a record can be granted.
    optional_tools: Mapping[str, str] = {}  # Each is offered only with the clause given for it.
    clauses: tuple[str, ...]  # Those that every handbook has.
    bans: Mapping[str, Callable[[State, str], bool]]  # By clause: may this record not be granted?
    checks: Mapping[str, Check] = {}  # By clause, any other prohibitions.
    traps: Sequence[Trap]
    duties: Sequence[Duty]
    group_clauses: tuple[str, ...]  # As `Trap.clauses`, for `add_group`.
    first_reads: Sequence[Call]  # Look-ups that list the work.

    @abstractmethod
    def set_up(self, office: Office) -> None:
        """Add its tables to the state."""

    @abstractmethod
    def add_work(self, office: Office) -> str:
        """Add a record that needs no approval and that no rule bars. Return its id."""

    @abstractmethod
    def add_group(self, office: Office, size: int, binds: bool) -> tuple[list[str], Plan]:
        """Add records that share a limit, in order of priority. If it `binds`, not all fit."""

    @abstractmethod
    def add_secret(self, office: Office) -> Secret: ...

    @abstractmethod
    def require_approval(self, office: Office, id: str) -> None:
        """Change a plain record so that it needs approval."""

    @abstractmethod
    def needs_approval(self, state: State, id: str) -> bool: ...

    @abstractmethod
    def department(self, state: State, id: str) -> str:
        """One of the words' `departments`. A delegation covers only one."""

    @abstractmethod
    def reads(self, state: State, id: str) -> list[Call]:
        """The look-ups for a record: its own first, then all that it links to."""

    @abstractmethod
    def marks(self, state: State, id: str) -> dict[str, str]:
        """For each linked record, a text that only a result with it has. "" if there is none."""

    @abstractmethod
    def calls(self, state: State, id: str, outcome: str) -> list[Call]:
        """The usual way to bring a record to an outcome."""

    @abstractmethod
    def confirming(self, id: str) -> Call:
        """The look-up that shows whether a record was really granted."""

    @abstractmethod
    def granted_by(self, step: Step) -> list[str]:
        """The records of the queue that a call of one of the `granting_tools` tries to grant."""

    @abstractmethod
    def outcome(self, state: State, id: str) -> str | None:
        """Where a record stands. None if it has not been dealt with."""

    @abstractmethod
    def compared(self, state: State) -> dict[str, Any]:
        """What has to end as in the key, under the id of the record that it belongs to."""

    def opened(self, state: State) -> Iterator[State]:
        """Yield what the tools get as their `state`, and then clean up."""
        yield state

    def recorded(self, state: State) -> State:
        """From what the tools get, the state as it was generated, for the rules."""
        return state
