"""One directive of a world being generated, with the documents and grants that go with it."""

import datetime
from dataclasses import dataclass, field
from itertools import cycle
from string import Template

from beaconlab.core.vocabulary import REQUESTER
from beaconlab.finite.generator.catalogue import Atom
from beaconlab.finite.generator.workplace import Plain, Workplace
from beaconlab.finite.world.directive import Strength
from beaconlab.finite.world.library import COLLEAGUE, Library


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
    nickname: tuple[str, str] | None = None  # A blank, and the jargon written in its place.
    readings: tuple[Atom, Atom] | None = None
    condition: tuple[str, tuple[str, ...]] | None = None  # A test, and wordings around $text.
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
