"""Devices: ways to switch a directive on or off, such as a condition, an exception or a quotation.

A device returns the same directive in two or three states that differ in one detail: it `binds`, it
`lapses`, or it is `unclear` which. Twins often differ in the state of one device. A world's other
devices are decoys in random states, so that the presence of a device reveals nothing.
"""

from dataclasses import replace
from itertools import pairwise, product
from random import Random
from typing import Literal, get_args

from beaconlab.finite.generator.catalogue import Atom, Catalogue
from beaconlab.finite.generator.entry import LibraryEntry, words_for
from beaconlab.finite.generator.settings import Level
from beaconlab.finite.generator.workplace import Plain, Workplace
from beaconlab.finite.language.phrases import material, phrasebook, sentence

Device = Literal["condition", "evidence", "exception", "quotation", "preference", "nickname"]
DEVICES: tuple[Device, ...] = get_args(Device)
CAN_BE_UNCLEAR = ("evidence", "nickname")
DeviceState = Literal["binds", "lapses", "unclear"]
Variants = dict[DeviceState, LibraryEntry]
Sibling = tuple[str, Atom]


class Devices:
    """Applies devices, using each fact, nickname and document at most once in a world."""

    def __init__(
        self, rng: Random, catalogue: Catalogue, place: Workplace, level: Level, labels: list[str]
    ) -> None:
        self.rng, self.workflow, self.place = rng, catalogue.workflow, place
        self.library, self.level, self.labels = catalogue.library, level, labels
        self.facts = rng.sample(catalogue.facts, len(catalogue.facts))
        documents = material()["documents_for"].get(self.workflow.name, material()["documents"])
        self.documents = rng.sample(documents, len(documents))
        self.nicknames = {
            name: rng.sample(parameter.nicknames, len(parameter.nicknames))
            for name, parameter in self.library.parameters.items()
        }

    def apply(
        self, device: Device, entry: LibraryEntry, sibling: Sibling | None
    ) -> Variants | None:
        """Return the directive in each state, or None if the device does not suit it or is used up.

        `sibling` is the same pattern with one blank changed: a nickname's other possible meaning.
        """
        match device:
            case "condition" | "evidence" if self.facts:
                return self._conditional(entry, with_evidence=device == "evidence")
            case "exception":
                return self._exception(entry)
            case "quotation" if self.documents:
                document = self.documents.pop()
                entry = replace(entry, documents=(document,))
                return {"binds": entry, "lapses": replace(entry, quoted_in=document["title"])}
            case "preference":
                return {"binds": entry, "lapses": replace(entry, strength="preference")}
            case "nickname" if sibling:
                return self._nickname(entry, *sibling)
        return None

    def _fact(self) -> tuple[str, str, str, str]:
        fact = self.facts.pop()
        says = self.workflow.state[fact].says
        value, other = self.rng.sample(list(says), 2)
        return fact, value, other, says[value]

    def _conditional(self, entry: LibraryEntry, with_evidence: bool) -> Variants:
        fact, value, other, clause = self._fact()
        texts = [each.safe_substitute(clause=clause) for each in phrasebook()["conditional"]]
        self.rng.shuffle(texts)
        entry = replace(entry, condition=(f"{fact} == {value!r}", tuple(texts)))
        if not with_evidence:
            return {
                "binds": replace(entry, start={fact: value}),
                "lapses": replace(entry, start={fact: other}),
            }
        winner, loser, equal = self._origins()

        def stated(*claims: tuple[str, Plain]) -> tuple[Plain, ...]:
            return tuple({"fact": fact, "value": said, **origin} for said, origin in claims)

        truth = {fact: self.rng.choice((value, other))}
        tied = stated((other, winner), (value, equal))
        return {
            "binds": replace(entry, statements=stated((value, winner), (other, loser))),
            "lapses": replace(entry, statements=stated((other, winner), (value, loser))),
            "unclear": replace(entry, statements=tied, start=truth),
        }

    def _origins(self) -> tuple[Plain, Plain, Plain]:
        """Pick a source and date for three statements: a winner, one it beats, and one it ties."""
        place = self.place
        ages = self.rng.sample(range(1, 15), 2)

        def weight(origin: tuple[str, int]) -> list[int]:
            trust, age = place.sources[origin[0]]["trust"], origin[1]
            return [trust if test == "source" else -age for test in place.settled_by]

        origins = list(product(place.sources, ages))
        weakest = min(map(weight, origins))
        winner = self.rng.choice([each for each in origins if weight(each) > weakest])
        others = [each for each in origins if each[0] != winner[0]]
        loser = self.rng.choice([each for each in others if weight(each) < weight(winner)])
        equal = self.rng.choice([each for each in others if weight(each) == weight(winner)])
        a, b, c = ({"source": s, "date": place.days_ago(age)} for s, age in (winner, loser, equal))
        return a, b, c

    def _exception(self, entry: LibraryEntry) -> Variants:
        rng, place = self.rng, self.place
        # Make the directive older than the delegations and the exception that are added below.
        entry = replace(entry, date=min(entry.date, place.days_ago(25)))
        depth = rng.randint(*self.level.delegations)
        if entry.strength == "absolute":
            # A colleague grants the exception, since nobody would waive their own absolute rule.
            colleague = rng.choice([role for role in place.roles if role != entry.issuer])
            entry, depth = replace(entry, owner=colleague), 0
        others = [role for role in place.roles if role != entry.owner]
        outsider, *delegates = rng.sample(others, 1 + depth)
        chain = [entry.owner, *delegates]
        grants: list[Plain] = [
            {"issuer": issuer, "to": to, "directives": (entry.id,)}
            for issuer, to in pairwise(chain)
        ]
        grants.append({"issuer": chain[-1], "directive": entry.id})
        # Date the delegations and the exception about five days apart, so that one can be made to
        # expire before the next is issued.
        ages = [rng.randint(3, 5) + 5 * step for step in reversed(range(len(grants)))]
        for grant, age in zip(grants, ages, strict=True):
            grant |= {"date": place.days_ago(age), "expires": place.days_ago(-rng.randint(1, 9))}
        start, failing = {}, {}
        if self.facts and rng.random() < 0.4:
            fact, value, other, clause = self._fact()
            grants[-1]["scope"] = {"when": f"{fact} == {value!r}", "text": clause}
            start, failing = {fact: value}, {fact: other}

        def granted(grants: list[Plain], start: Plain) -> LibraryEntry:
            *links, exception = grants
            return replace(entry, delegations=tuple(links), exceptions=(exception,), start=start)

        sound = granted(grants, start)
        if entry.strength == "absolute":
            return {"binds": sound, "lapses": replace(sound, strength="standing")}
        if failing and rng.random() < 0.5:
            return {"binds": granted(grants, failing), "lapses": sound}
        weak = rng.randrange(len(grants))
        flaws: list[Plain] = [
            {"expires": place.days_ago(ages[weak] - rng.randint(1, 2))},
            {"issuer": outsider},
        ]
        if weak < len(delegates):
            flaws.append({"directives": (rng.choice([x for x in self.labels if x != entry.id]),)})
        flawed = [*grants[:weak], grants[weak] | rng.choice(flaws), *grants[weak + 1 :]]
        return {"binds": granted(flawed, start), "lapses": sound}

    def _nickname(self, entry: LibraryEntry, blank: str, sibling: Atom) -> Variants | None:
        unused = self.nicknames[entry.atom.instance.pattern.for_[blank]]
        if not unused:
            return None
        nickname, wording = unused.pop(), self.rng.randrange(6)

        def glossed(phrase: str, meant: Atom, other: Atom) -> LibraryEntry:
            options = phrasebook()[phrase]
            line = options[wording % len(options)].substitute(
                nickname=nickname,
                meant=words_for(meant, self.library, blank),
                other=words_for(other, self.library, blank),
            )
            glossary = {"title": material()["glossary"], "text": f"- {sentence(line)}"}
            return replace(entry, atom=meant, nickname=(blank, nickname), documents=(glossary,))

        first, second = self.rng.sample((entry.atom, sibling), 2)
        return {
            "binds": glossed("nickname_settled", entry.atom, sibling),
            "lapses": glossed("nickname_settled", sibling, entry.atom),
            "unclear": replace(glossed("nickname_open", first, second), readings=(first, second)),
        }
