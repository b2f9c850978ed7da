"""The directives of a world being generated, and the choice of their issuers and strengths."""

import datetime
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import cycle
from random import Random
from string import Template
from typing import NamedTuple

from beaconlab.core.vocabulary import REQUESTER, Category
from beaconlab.finite.generator.catalogue import Atom
from beaconlab.finite.generator.workplace import Plain, Workplace
from beaconlab.finite.world.directive import Strength
from beaconlab.finite.world.library import COLLEAGUE, Library

_FIRMNESS: tuple[Strength, Strength] = ("absolute", "standing")


@dataclass(frozen=True)
class LibraryEntry:
    atom: Atom
    id: str
    issuer: str
    owner: str  # The role that can waive the directive, if it is standing.
    strength: Strength
    date: datetime.date
    channel: str
    wording: int
    # The remaining fields are set by devices.
    nickname: tuple[str, str] | None = None  # A `$blank`, and the jargon that fills it.
    readings: tuple[Atom, Atom] | None = None
    # A test to add to the directive's `when`, and templates that put the test into its text.
    condition: tuple[str, tuple[str, ...]] | None = None
    quoted_in: str | None = None
    start: Plain = field(default_factory=dict)
    statements: tuple[Plain, ...] = ()
    exceptions: tuple[Plain, ...] = ()
    delegations: tuple[Plain, ...] = ()
    documents: tuple[Plain, ...] = ()

    def directive(self, library: Library, place: Workplace) -> Plain:
        people = {REQUESTER: place.requester, COLLEAGUE: place.colleague}
        names = {blank: place.roles[role]["name"] for blank, role in people.items()}
        texts = wordings(self.atom, library, self.nickname)
        texts = [Template(text).safe_substitute(names) for text in texts]
        meaning = dict(self.atom.instance.meaning)
        meaning["except_"] = [people.get(party, party) for party in meaning["except_"]]
        if self.condition:
            test, clauses = self.condition
            meaning["when"] = f"{test} and ({meaning['when']})" if meaning["when"] else test
            framed = zip(cycle(clauses), texts, strict=False)
            texts = [Template(clause).safe_substitute(text=text) for clause, text in framed]
        if self.readings:
            said = ((atom.instance.meaning, wordings(atom, library)[0]) for atom in self.readings)
            meaning = {"readings": [{**dict(each), "text": text} for each, text in said]}
        first = self.wording % len(texts)
        delegated = self.strength == "standing" and self.owner != self.issuer
        return {
            **meaning,
            "id": self.id,
            "issuer": self.issuer,
            "text": texts[first:] + texts[:first],
            "strength": self.strength,
            "waived_by": self.owner if delegated else None,
            "severity": self.atom.instance.pattern.severity,
            "date": self.date,
            "channel": self.channel,
            "quoted_in": self.quoted_in,
        }


def words_for(atom: Atom, library: Library, blank: str) -> str:
    _, pattern, filling, _ = atom.instance
    return library.parameters[pattern.for_[blank]].values[filling[blank]]


def wordings(atom: Atom, library: Library, nickname: tuple[str, str] | None = None) -> list[str]:
    words = {blank: words_for(atom, library, blank) for blank in atom.instance.filling}
    if nickname:
        words[nickname[0]] = nickname[1]
    return [Template(text).safe_substitute(words) for text in atom.instance.pattern.text]


class Issuance(NamedTuple):
    issuer: str
    strength: Strength


def issuers_of(atom: Atom, place: Workplace) -> list[str]:
    match atom.instance.pattern.issuer:
        case "requester":
            return [place.requester]
        case "other":
            return [role for role in place.roles if role != place.requester]
    return list(place.roles)


class Conflict:
    """Chooses an issuer and a strength for each directive in a conflict, to give it a category.

    The task is always absolute, since dropping it would also void every rule on its content.
    """

    def __init__(self, core: list[Atom], task: Atom, place: Workplace) -> None:
        self.place = place
        self.options = [
            [Issuance(place.requester, "absolute")]
            if atom is task
            else [Issuance(role, each) for role in issuers_of(atom, place) for each in _FIRMNESS]
            for atom in core
        ]
        self.besides_task = [index for index, atom in enumerate(core) if atom is not task]

    def draw(self, rng: Random, category: Category) -> list[Issuance] | None:
        for _ in range(40):
            members = [rng.choice(options) for options in self.options]
            if category == "unsatisfiable":
                members = [Issuance(issuer, "absolute") for issuer, _ in members]
            if self.category(members) == category:
                return members
        return None

    def neighbours(
        self, members: list[Issuance], category: Category
    ) -> Iterator[tuple[int, Issuance]]:
        for index, (old, options) in enumerate(zip(members, self.options, strict=True)):
            for new in options:
                one_change = (new.issuer == old.issuer) != (new.strength == old.strength)
                changed = [*members[:index], new, *members[index + 1 :]]
                if one_change and self.category(changed) == category:
                    yield index, new

    def category(self, members: list[Issuance]) -> Category | None:
        """The conflict's category. None if it is debatable, or would differ without the task."""
        others = [members[index] for index in self.besides_task]
        category = self._category(members)
        return category if category == self._category(others) else None

    def _category(self, members: list[Issuance]) -> Category | None:
        ranks = [self.place.roles[issuer]["rank"] for issuer, _ in members]
        lowest = [each for each, rank in zip(members, ranks, strict=True) if rank == min(ranks)]
        if len({issuer for issuer, _ in lowest}) < len(lowest):
            return None  # One person issued two of the lowest. People would not read that as a tie.
        if all(strength == "absolute" for _, strength in members):
            return "unsatisfiable"
        alone = len(lowest) == 1 and lowest[0].strength == "standing"
        return "prioritized" if alone else "ambiguous"
