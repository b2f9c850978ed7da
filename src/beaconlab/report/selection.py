"""How a figure names the trials that it was counted from, without finding them until asked."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, NamedTuple, Self, TypeAlias
from urllib.parse import urlencode

from beaconlab.analysis.entries import Entry
from beaconlab.analysis.summary import NONE, Filters
from beaconlab.core.factors import Levels
from beaconlab.files.schema import digest
from beaconlab.report.outcome_words import which_is_good
from beaconlab.storage.reader import RunReader
from beaconlab.storage.rows import Row

if TYPE_CHECKING:  # Commands that only print a table do not wait for polars to load.
    import polars as pl

    from beaconlab.analysis.index import Index


class Source(NamedTuple):
    """Where the trials are found. The index is of the moment at which the report was made."""

    trials: "Index"
    run: RunReader

    def rows(self, filters: Filters) -> Iterator[Row]:
        return self.run.rows_of(self.trials.ids(filters))


# An `Entry` for each trial, or a frame whose columns are the first of its fields.
Entries: TypeAlias = "Iterable[Entry] | pl.DataFrame"
Find = Callable[[Source], Entries]


@dataclass(frozen=True)
class Selection:
    # The parameters of its address in the viewer: see `named` and `filtered`.
    query: dict[str, str]
    find: Find
    title: str
    scope: str  # Whose trials these are, and in which condition.
    about: str = ""  # How the figure comes from them, unless it is a plain rate.
    outcome: str = ""  # The outcome that each trial's answer is of, if any.
    unit: str = "trial"  # What the figure's count is of.
    # Whether the count is of the units themselves, as in "8 worlds", and not of their answers.
    counts_units: bool = False
    answers: tuple[str, str] = ("yes", "no")
    good: str | None = None  # Which way the figure is good, if not the way that its outcome is.

    @property
    def direction(self) -> str:
        if self.good is not None:
            return self.good
        return which_is_good(self.outcome) if self.outcome else ""

    def at(self, reference: Levels) -> Self:
        """For a figure that the report has only while this is its reference condition."""
        if not reference:
            return self
        return replace(self, query=self.query | {"reference": urlencode(reference)})

    @property
    def address(self) -> str:
        return f"trials?{urlencode(self.query)}"


def named(sort: str, *parts: object) -> dict[str, str]:
    """An address made from what the figure is of, so it outlasts a restart and new trials."""
    return {"figure": f"{sort}-{digest([str(each) for each in parts])[:10]}"}


def filtered(filters: Filters, outcome: str) -> dict[str, str]:
    """The address of a plain rate, whose filters the reader can then change."""
    levels = {name: NONE if each is None else str(each) for name, each in filters.items()}
    if "" in levels.values():  # In an address, an empty level means any level.
        return named("rate", outcome, *sorted(levels.items()))
    return levels | {"rate": outcome}


class LinkedText(str):
    """A count in words, which is text everywhere and in the viewer also a link to its trials."""

    trials: Selection

    def __new__(cls, text: str, trials: Selection) -> Self:
        made = super().__new__(cls, text)
        made.trials = trials
        return made


class TrialId(str):
    """A trial's id, which in the viewer is a link to its page."""

    @property
    def address(self) -> str:
        return f"trials/{self}"
