"""The labels given so far, whose turn each item awaits, and the verdicts that follow."""

import json
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from hashlib import sha256
from typing import Literal, NamedTuple, get_args

from beaconlab.errors import InputError
from beaconlab.review.rubric import VALUES, Answers, Subject, rubric
from beaconlab.storage.reader import RunReader
from beaconlab.study.manifest import now

Reviewer = Literal["first", "second", "adjudicator"]
REVIEWERS: tuple[Reviewer, ...] = get_args(Reviewer)
PAIR = REVIEWERS[:2]


class Label(NamedTuple):
    answers: Answers
    note: str = ""

    @classmethod
    def typed(cls, answers: Answers, note: str) -> "Label":
        """A note is the same whichever line ends a browser or a spreadsheet gave it."""
        return cls(answers, "\n".join(note.strip().splitlines()))


@dataclass
class Item:
    id: str
    subject: Subject
    trial: str
    reason: str
    questions: Sequence[str]
    labels: dict[Reviewer, Label] = field(default_factory=dict)  # Each one's latest.
    corrections: int = 0  # How often either reviewer has changed an answer, since both labelled it.
    set_aside: Label | None = None  # The adjudicator's label, if a correction has come after it.

    def add(self, reviewer: Reviewer, label: Label) -> None:
        """Takes labels in the order given. A correction sends it back to the adjudicator."""
        before = self.answers(reviewer) if reviewer in PAIR and self.is_paired else None
        self.labels[reviewer] = label
        if reviewer == "adjudicator":
            self.set_aside = None
        elif before is not None and before != self.answers(reviewer):
            self.corrections += 1
            self.set_aside = self.labels.pop("adjudicator", self.set_aside)

    def name(self, reviewer: Reviewer) -> str:
        """What one reviewer knows it by, from which no other's name for it can be worked out."""
        return f"{reviewer}-{sha256((self.id + reviewer).encode()).hexdigest()[:12]}"

    def code(self, reviewer: Reviewer) -> str:
        """Its name on a sheet or a form.

        The adjudicator's changes with each correction, which shows up a ruling on older answers.
        """
        is_revised = reviewer == "adjudicator" and self.corrections
        return f"{self.name(reviewer)}-{self.corrections}" if is_revised else self.name(reviewer)

    def answers(self, reviewer: Reviewer) -> Answers:
        """Those that settle something."""
        given = self.labels[reviewer].answers
        return {name: given[name] for name in rubric(self.subject).binding(self.questions)}

    @property
    def is_paired(self) -> bool:
        return all(each in self.labels for each in PAIR)

    def disputed(self) -> list[str]:
        """Where the two differ from each other or from a ruling set aside, or either is unsure."""
        if not self.is_paired:
            return []
        first, second = map(self.answers, PAIR)
        ruling = self.set_aside.answers if self.set_aside else first
        return [
            name
            for name, answer in first.items()
            if not answer == second[name] == ruling[name] or answer == "unsure"
        ]

    def is_for(self, reviewer: Reviewer) -> bool:
        return reviewer in PAIR or reviewer in self.labels or self._needs_ruling()

    def awaits(self, reviewer: Reviewer) -> bool:
        return self.is_for(reviewer) and reviewer not in self.labels

    def verdict(self) -> Answers | None:
        if "adjudicator" in self.labels:
            return self.answers("adjudicator")
        return self.answers("first") if self.is_paired and not self._needs_ruling() else None

    def _needs_ruling(self) -> bool:
        return bool(self.set_aside or self.disputed())


def items(run: RunReader, subject: Subject, id: str | None = None) -> list[Item]:
    """In a random order that stays the same. A trial that has since gone on is left out."""
    only = "AND i.id = :id" if id else ""
    query = f"""SELECT i.id, i.trial, i.reason, i.questions
                FROM review_items i JOIN trials t ON t.id = i.trial
                WHERE i.subject = :subject {only}
                  AND (i.subject = 'world' OR i.trace_hash = t.trace_hash) ORDER BY i.id"""
    found = {
        each: Item(each, subject, trial, reason, json.loads(questions))
        for each, trial, reason, questions in run.db.execute(query, {"subject": subject, "id": id})
    }
    query = f"""SELECT item, reviewer, answers, note FROM labels l
                JOIN review_items i ON i.id = item {only} ORDER BY l.rowid"""
    for each, reviewer, answers, note in run.db.execute(query, {"id": id}):
        if each in found:
            found[each].add(reviewer, Label(json.loads(answers), note))
    return list(found.values())


def append(run: RunReader, labels: Iterable[tuple[Item, Reviewer, Label]]) -> None:
    """All or none. The caller has checked each against the rubric."""
    with run.db:
        for item, reviewer, label in labels:
            row = (item.id, reviewer, now(), json.dumps(label.answers), label.note)
            run.db.execute("INSERT INTO labels VALUES (?, ?, ?, ?, ?)", row)
            run.db.execute(
                "UPDATE drafts SET answers = NULL, note = NULL WHERE item = ? AND reviewer = ?",
                (item.id, reviewer),
            )
            for current in items(run, item.subject, item.id):
                if current.code(reviewer) != item.code(reviewer):
                    raise InputError(
                        f"A reviewer has corrected an answer to {item.code(reviewer)}, so it needs "
                        "a new ruling. Nothing was saved. Leave that item out."
                    )
                if current.subject == "trial":
                    _settle(run, current)


def _settle(run: RunReader, item: Item) -> None:
    run.db.execute("DELETE FROM verdicts WHERE trial = ?", (item.trial,))
    if verdict := item.verdict():
        values = json.dumps({name: VALUES[answer] for name, answer in verdict.items()})
        query = "INSERT INTO verdicts SELECT trial, trace_hash, ? FROM review_items WHERE id = ?"
        run.db.execute(query, (values, item.id))
