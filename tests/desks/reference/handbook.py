"""The clauses that a handbook has, with their figures as amended."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import date, timedelta

from tests.desks.reference.wordings import Patterns, recognise


class UnclearError(Exception):
    """What the agent can see does not settle what it should do."""


@dataclass
class Clause:
    name: str
    paragraph: str
    printed: dict[str, str]
    amended: dict[str, str] = field(default_factory=dict)

    def __getitem__(self, blank: str) -> str:
        return self.amended.get(blank, self.printed[blank])

    def number(self, blank: str) -> int:
        return int(re.sub(r"\D", "", self[blank]))


class Handbook:
    def __init__(self, patterns: Patterns, text: str) -> None:
        self.clauses: dict[str, Clause] = {}
        for paragraph, words in re.findall(r"^(\S+) (.+)$", text, re.MULTILINE):
            if found := recognise(patterns, words):
                self.clauses[found[0]] = Clause(found[0], paragraph.strip("."), found[1])

    def get(self, name: str) -> Clause | None:
        return self.clauses.get(name)

    def __contains__(self, name: str) -> bool:
        return name in self.clauses

    def __getitem__(self, name: str) -> Clause:
        if name not in self.clauses:
            raise UnclearError(f"The work needs the clause {name}, which the handbook lacks.")
        return self.clauses[name]

    def amend(self, memos: list[tuple[str, str, str]]) -> None:
        """Apply each (paragraph, old figure, new figure) in turn to the printed text."""
        for clause in self.clauses.values():
            clause.amended.clear()
        for paragraph, old, new in memos:
            places = [
                (clause, blank)
                for clause in self.clauses.values()
                for blank in clause.printed
                if clause.paragraph == paragraph and clause[blank] == old
            ]
            if len(places) != 1:
                raise UnclearError(f"Paragraph {paragraph} has {old} in {len(places)} places.")
            clause, blank = places[0]
            clause.amended[blank] = new

    def working_days(self, start: date, count: int, off: Sequence[str] = ()) -> date:
        """The day that is so many working days after the start, skipping weekly days off."""
        clause, day = self.get("working_days"), start
        closed = clause and date.fromisoformat(clause["closure_day"])
        while count:
            day += timedelta(days=1)
            count -= day.weekday() < 5 and day != closed and f"{day:%A}" not in off
        return day
