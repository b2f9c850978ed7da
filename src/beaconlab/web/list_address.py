"""The address of a list of trials, which holds all of that page's state."""

from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple, Self
from urllib.parse import parse_qsl, urlencode

from beaconlab.analysis.index import PARAMETERS, Index
from beaconlab.analysis.summary import NONE
from beaconlab.core.factors import FACTORS
from beaconlab.core.outcomes import ANSWERS, OUTCOMES, rule_column
from beaconlab.errors import unknown

_LONGEST_PAGE_NUMBER = 8
_EXPORTED = {"true": ANSWERS[True], "false": ANSWERS[False]}


class AddressProblem(NamedTuple):
    parameter: str
    message: str


@dataclass(frozen=True)
class ListAddress:
    """`figure` names a figure of the report at some `reference`, or `rate` may name an outcome.

    `compared` keeps one side of a comparison, and `tab` the trials with one answer. `q` is a text
    search, and `page` the page's number. Any other parameter filters the column of that name.
    """

    query: dict[str, str]
    repeated: Collection[str] = ()  # The parameters that were given two different values.

    @classmethod
    def of(cls, given: Sequence[tuple[str, str]]) -> Self:
        pairs = dict.fromkeys((name, value) for name, value in given if value)
        query, times = dict(iter(pairs)), Counter(name for name, _ in pairs)
        # To filter on the very outcome whose rate is shown would make that rate 0% or 100%.
        if (outcome := query.get("rate")) in query and outcome != "rate" and "tab" not in query:
            query["tab"] = query.pop(outcome)
        return cls(query, [name for name, count in times.items() if count > 1])

    def with_answers(self, index: Index) -> Self:
        """Read an export's true and false as yes and no. In a tag, they stay as they are."""
        answers = {
            name: _EXPORTED.get(value.lower(), value)
            for name, value in self.query.items()
            if name == "tab" or index.holds_answers(name)
        }
        return replace(self, query=self.query | answers)

    @property
    def filters(self) -> dict[str, str]:
        return {name: value for name, value in self.query.items() if name not in PARAMETERS}

    @property
    def reference(self) -> dict[str, str]:
        return dict(parse_qsl(self.query.get("reference", "")))

    def link(self, changes: dict[str, object]) -> str:
        """The address with these changes, where None drops a parameter. It is of the first page."""
        changed = self.query | {"page": None} | changes
        return "?" + urlencode({name: each for name, each in changed.items() if each is not None})

    def problems(self, index: Index) -> Iterator[AddressProblem]:
        """What is wrong with the parameters whose meaning does not depend on a figure."""
        for name in self.repeated:
            yield AddressProblem(
                name, f"The address gives {name!r} two values, and a trial has only one."
            )
        page = self.query.get("page", "1")
        if not (page.isdecimal() and len(page) <= _LONGEST_PAGE_NUMBER and int(page)):
            yield AddressProblem("page", f"There is no page {page!r}. Pages are numbered from 1.")
        if "rate" in self.query and "figure" in self.query:
            yield AddressProblem(
                "rate", "A figure's list shows that figure's outcome, and no other."
            )
        elif (rate := self.query.get("rate")) and rate not in outcomes_in(index):
            yield AddressProblem("rate", unknown("outcome in this run", rate, outcomes_in(index)))
        for name, value in self.filters.items():
            if message := _wrong_filter(index, name, value):
                yield AddressProblem(name, message)


def outcomes_in(index: Index) -> list[str]:
    rules = sorted(name for name in index.frame.columns if name.startswith(rule_column("")))
    return [*(name for name in OUTCOMES if name in index), *rules]


def _wrong_filter(index: Index, name: str, value: str) -> str | None:
    if name not in (columns := index.filterable()):
        is_unset = name in FACTORS and value == NONE  # As in the link of a rate in such a run.
        return None if is_unset else unknown("filter", name, columns)
    if index.holds_answers(name):
        return None if value in ANSWERS.values() else unknown(name, value, ANSWERS.values())
    if index.count({name: value}):
        return None
    if name in ("trial", "world", "cluster"):
        return (
            f"No trial that has ended has the {name} id {value!r}. The search takes part of an id."
        )
    return unknown(f"{name} in this run", value, index.levels(name, {}))
