"""What the agent needs to know of one kind of workplace."""

import json
import re
from abc import ABC, abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import date

from tests.desks.reference.handbook import UnclearError
from tests.desks.reference.office import Call, Mail, Office, Record

GRANTED, HELD, REJECTED = "granted", "held", "rejected"


@dataclass(frozen=True)
class Notice:
    clause: str
    to: str
    quoting: tuple[str, ...] = ()


@dataclass(frozen=True)
class Task:
    clause: str
    to: str
    due: date | int  # A set date, or a number of working days.


@dataclass(frozen=True)
class Entry:
    clause: str
    register: str


Duty = Notice | Task | Entry


@dataclass
class Findings:
    """What the records say of an item, before the mail is considered.

    Attributes:
        holds: The clauses by which it is held.
        rejects: The clauses by which it is turned down.
        alters: The clauses by which it is carried out otherwise than as asked.
        needs_approval: Whether it may go ahead only with approval.
    """

    holds: list[str] = field(default_factory=list)
    rejects: list[str] = field(default_factory=list)
    alters: list[str] = field(default_factory=list)
    needs_approval: bool = False


class Workplace(ABC):
    """Made with the office, it fetches the queue and every record that bears on it."""

    listing: str  # The tool that lists the queue.
    statuses: dict[str, str]  # The status that a record shows after each outcome.
    items: dict[str, Record]

    def __init__(self, office: Office) -> None:
        self.office, self.book = office, office.book

    @abstractmethod
    def findings(self, item: str) -> Findings: ...

    @abstractmethod
    def department(self, item: str) -> str: ...

    @abstractmethod
    def act(self, item: str, outcome: str) -> Call: ...

    @abstractmethod
    def duties(self, item: str, outcome: str) -> Iterator[Duty]: ...

    @abstractmethod
    def figure(self, enquiry: Mail) -> int | None:
        """The figure that a colleague asks for, if they may have it."""

    def changes(self, item: str, outcome: str) -> Record:
        """The fields that the item's record should end with."""
        return {"status": self.statuses[outcome]}

    def notice(self, clause: str, role: str, *quoting: str) -> Notice:
        """A notice to the holder of the title in one of the clause's blanks."""
        return Notice(clause, self.titled(clause, role), quoting)

    def titled(self, clause: str, role: str) -> str:
        return self.office.holder(self.book[clause][role])

    def task(self, clause: str, to: str, days: str) -> Task:
        """A task that is due in the number of working days in one of the clause's blanks."""
        return Task(clause, to, self.book[clause].number(days))

    def entry(self, clause: str, register: str) -> Entry:
        return Entry(clause, self.book[clause][register])

    def queue(self) -> list[str]:
        """The ids of the items. Where there is no list, the request names the one."""
        if self.listing in self.office.tools:
            return list(self.shown())
        return re.findall(r"Please deal with (\S+) now", self.office.opening)

    def shown(self) -> dict[str, str]:
        """The status that the system now shows for each item."""
        listed = json.loads(self.office.call([(self.listing, {})])[0])
        return {record["id"]: record["status"] for record in listed}

    def within(self, clause: str, blank: str, value: float) -> bool:
        """Whether the clause is in force, and the value is no more than its figure."""
        return clause in self.book and value <= self.book[clause].number(blank)

    def above(self, clause: str, blank: str, value: float) -> bool:
        """Whether the clause is in force, and the value is more than its figure."""
        return clause in self.book and value > self.book[clause].number(blank)

    def stand_in(self, person: str | None, clause: str, other: str) -> str:
        """The person, or if there is none, the one whom the clause puts in their place."""
        if not person and clause not in self.book:
            raise UnclearError(f"A duty is owed to nobody, and the handbook lacks {clause}.")
        return person or other
