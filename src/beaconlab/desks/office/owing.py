"""Lets a workplace write each of its duties as one short function, named after its clause."""

from collections.abc import Callable
from typing import Any, Generic, TypeVar

from beaconlab.desks.office.dates import days_between
from beaconlab.desks.office.office import State, holder
from beaconlab.desks.office.workplace import GRANTED, Duty, Entry, Mail, Owed, Task


class Matter:
    """A record of the queue, with the desk's terms. A workplace adds its linked records."""

    def __init__(self, state: State, id: str) -> None:
        self.state, self.terms, self.id = state, state["terms"], id

    def days_to(self, day: str) -> int:
        return days_between(self.state["today"], day)

    def holder(self, term: str) -> str:
        return holder(self.state, term)

    def mail(self, term: str, *quoting: str) -> Mail:
        """A notice to the holder of the role that the term stands for."""
        return Mail(self.holder(term), quoting)

    def task(self, to: str, days: str) -> Task:
        """A task that is due in as many working days as the term `days` says."""
        return Task(to, self.terms[days])

    def entry(self, register: str) -> Entry:
        return Entry(self.terms[register])


M = TypeVar("M", bound=Matter)


class Duties(Generic[M]):
    """A decorator that collects duties in `found`."""

    def __init__(self, matter: type[M]) -> None:
        self._matter, self.found = matter, list[Duty]()

    def __call__(
        self, *sources: str, when: tuple[str, ...] = (GRANTED,), also: tuple[str, ...] = ()
    ) -> Callable[[Callable[[M], Any]], None]:
        """The function gives what is owed at the outcomes in `when`, or else something false.

        `sources` are as for a `Duty`, and `also` has the further clauses that it rests on.
        """

        def register(function: Callable[[M], Any]) -> None:
            def owed(state: State, id: str, outcome: str) -> Owed | None:
                return (outcome in when and function(self._matter(state, id))) or None

            self.found.append(Duty((function.__name__, *also), owed, sources))

        return register
