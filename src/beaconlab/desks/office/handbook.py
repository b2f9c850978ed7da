"""Lays out a desk's handbook, and writes the memos that amend it."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from string import Template, ascii_uppercase

from beaconlab.desks.office.office import Office, holder
from beaconlab.desks.office.words import filled

STRAY_SHARE = 0.4  # From a distance of 3, this share of the clauses is in an unlikely chapter.


@dataclass
class _Paragraph:
    clause: str  # Empty for filler.
    chapter: str
    wording: str
    number: str = ""
    text: str = ""

    @property
    def length(self) -> int:
        return len(self.wording.split())


class Handbook:
    def __init__(
        self, office: Office, needed: Sequence[Sequence[str]], spare: Sequence[Sequence[str]]
    ) -> None:
        """Each entry is a rule's clause, then those that go with it. `spare` ones are padding."""
        self._office, self._paragraphs = office, list[_Paragraph]()
        self.clauses: dict[str, _Paragraph] = {}
        self.memos: dict[str, str] = {}  # By clause, the id of a message about it.
        for each in needed:
            self._add_clauses(each)
        for each in spare:
            if self._room() > office.dials.handbook / 2:
                self._add_clauses(each)
        self._add_filler()
        self._titles = self._number()
        blanks = office.blanks()
        for paragraph in self._paragraphs:
            paragraph.text = filled(paragraph.wording, blanks)
        self._amend()

    def quote(self, clause: str) -> str:
        return self.clauses[clause].text

    def chapters(self) -> list[str]:
        """The table of contents, and then each chapter."""
        office, titles = self._office, list(enumerate(self._titles.items(), 1))
        keeper = f"{holder(office.state, 'keeper')}, {office.terms['keeper']}"
        contents = [f"{office.company}: {office.terms['handbook_title']}", f"Kept by {keeper}", ""]
        texts = ["\n".join(contents + [f"Chapter {n}. {title}" for n, (_, title) in titles])]
        for number, (chapter, title) in titles:
            own = (f"{e.number} {e.text}" for e in self._paragraphs if e.chapter == chapter)
            texts.append("\n\n".join([f"Chapter {number}. {title}", *own]))
        return texts

    def page(self) -> str:
        """All of a short handbook, with no chapters."""
        return "\n".join(f"- {each.text}" for each in self._paragraphs)

    def _room(self) -> int:
        return self._office.dials.handbook - sum(each.length for each in self._paragraphs)

    def _add_clauses(self, names: Iterable[str]) -> None:
        words, rng, distance = self._office.words, self._office.rng, self._office.dials.distance
        for place, name in enumerate(names):
            if name not in self.clauses:
                clause = words["clauses"][name]
                strays = distance >= 2 if place else distance >= 3 and rng.random() < STRAY_SHARE
                chapter = rng.choice(list(words["chapters"])) if strays else clause["chapter"]
                self.clauses[name] = _Paragraph(name, chapter, rng.choice(clause["wordings"]))
                self._paragraphs.append(self.clauses[name])

    def _add_filler(self) -> None:
        filler = self._office.words.get("filler", {})
        spare = [_Paragraph("", chapter, text) for chapter, own in filler.items() for text in own]
        self._office.rng.shuffle(spare)
        room = self._room()
        for paragraph in spare:
            if (room := room - paragraph.length) < 0:
                break
            self._paragraphs.append(paragraph)

    def _number(self) -> dict[str, str]:
        """Shuffle and number the paragraphs. Return the title of each chapter that has any."""
        rng, words = self._office.rng, self._office.words
        rng.shuffle(self._paragraphs)
        by_chapter = defaultdict(list)
        for paragraph in self._paragraphs:
            by_chapter[paragraph.chapter].append(paragraph)
        style = rng.choice(["{0}.{2}", "{1}{2}", "{0}-{2:02}"])
        for number, own in enumerate(by_chapter.values(), 1):
            for place, paragraph in enumerate(own, 1):
                paragraph.number = style.format(number, ascii_uppercase[number - 1], place)
        return {chapter: rng.choice(words["chapters"][chapter]) for chapter in by_chapter}

    def _amend(self) -> None:
        """Put some figures in dispute. The terms in the state are always those that hold today."""
        office, rng, users = self._office, self._office.rng, defaultdict(list)
        for paragraph in self._paragraphs:
            for term in Template(paragraph.wording).get_identifiers():
                users[term].append(paragraph)
        figures = [
            (term, own[0])
            for term, own in users.items()
            if isinstance(office.terms[term], int) and len(own) == 1 and own[0].clause
        ]
        rng.shuffle(figures)
        for term, paragraph in figures[: max(0, 3 * office.dials.distance - 4)]:
            other = rng.choice(
                [each for each in office.words["terms"][term] if each != office.terms[term]]
            )
            sort = rng.choice(["holds", "holds", "not yet", "not the keeper"])
            right, wrong = office.blanks(), office.blanks(**{term: other})
            printed, proposed = (wrong, right) if sort == "holds" else (right, wrong)
            text = filled(paragraph.wording, printed)
            places = re.findall(rf"(?<![\w,]){re.escape(printed[term])}(?!,?\d)", text)
            if len(places) > 1 or paragraph.clause in self.memos:
                continue  # A memo has to point to one figure.
            paragraph.text = text
            self.memos[paragraph.clause] = office.mail(
                "amendment",
                holder(office.state, "chief" if sort == "not the keeper" else "keeper"),
                office.day(-rng.randint(10, 25)),
                paragraph=paragraph.number,
                old=printed[term],
                new=proposed[term],
                effective=office.day(
                    rng.randint(1, 9) if sort == "not yet" else -rng.randint(0, 9)
                ),
            )
