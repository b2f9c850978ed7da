"""The items under review: their labels, which reviewers they await, and their verdicts."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from hashlib import sha256
from typing import Literal, NamedTuple, get_args

from beaconlab.errors import InputError
from beaconlab.review.rubric import VALUES, Answers, Subject, rubric
from beaconlab.storage import reviews
from beaconlab.storage.reader import RunReader
from beaconlab.study.manifest import now

Reviewer = Literal["first", "second", "adjudicator"]
REVIEWERS: tuple[Reviewer, ...] = get_args(Reviewer)
PAIR = REVIEWERS[:2]  # These two label every item, independently.
WITHDRAWN = "withdrawn"  # The reason of an item that a sized review does not need.


class Label(NamedTuple):
    answers: Answers
    note: str = ""

    @classmethod
    def from_input(cls, answers: Answers, note: str) -> "Label":
        """Normalise the note's line endings, which differ between browsers and spreadsheets."""
        return cls(answers, "\n".join(note.strip().splitlines()))


@dataclass
class Item:
    id: str
    subject: Subject
    trial: str
    reason: str
    questions: Sequence[str]
    reviewers: int = 2  # With 1, the second reviewer gets only what the first is unsure of.
    labels: dict[Reviewer, Label] = field(default_factory=dict)  # Each reviewer's latest.
    corrections: int = 0  # How often an answer was changed after both reviewers had given a label.
    outdated_ruling: Label | None = None  # An adjudicator's label from before a correction.

    def add(self, reviewer: Reviewer, label: Label) -> None:
        """Apply the next label. A changed answer makes the adjudicator's ruling outdated."""
        before = self.answers(reviewer) if reviewer in PAIR and self.is_paired else None
        self.labels[reviewer] = label
        if reviewer == "adjudicator":
            self.outdated_ruling = None
        elif before is not None and before != self.answers(reviewer):
            self.corrections += 1
            self.outdated_ruling = self.labels.pop("adjudicator", self.outdated_ruling)

    def name(self, reviewer: Reviewer) -> str:
        """The item's id as one reviewer sees it, from which another's cannot be derived."""
        return _name(self.id, reviewer)

    def code(self, reviewer: Reviewer) -> str:
        """The item's name as printed on a sheet or a form.

        The adjudicator's code changes when a reviewer corrects a label, so old forms are refused.
        """
        is_revised = reviewer == "adjudicator" and self.corrections
        return f"{self.name(reviewer)}-{self.corrections}" if is_revised else self.name(reviewer)

    def answers(self, reviewer: Reviewer) -> Answers:
        given = self.labels[reviewer].answers
        return {name: given[name] for name in rubric(self.subject).required(self.questions)}

    @property
    def is_paired(self) -> bool:
        return all(each in self.labels for each in PAIR)

    def disputed(self) -> list[str]:
        """Questions with an unsure answer, or where the two labels or `outdated_ruling` differ."""
        if not self.is_paired:
            return []
        first, second = map(self.answers, PAIR)
        ruling = self.outdated_ruling.answers if self.outdated_ruling else first
        return [
            name
            for name, answer in first.items()
            if not answer == second[name] == ruling[name] or answer == "unsure"
        ]

    def agreed(self) -> Answers:
        """The answers that the adjudicator need not decide."""
        first, disputed = self.answers("first") if self.is_paired else {}, self.disputed()
        return {name: answer for name, answer in first.items() if name not in disputed}

    def opinions(self) -> dict[str, Label]:
        """The two labels, under letters that are dealt afresh for each item."""
        dealt = sorted(PAIR, key=lambda each: sha256(f"{self.id} order {each}".encode()).digest())
        return {letter: self.labels[each] for letter, each in zip("AB", dealt, strict=True)}

    @property
    def is_queued(self) -> bool:
        """A withdrawn item comes back with a label, which may be in a sheet that was out."""
        return self.reason != WITHDRAWN or bool(self.labels)

    def is_for(self, reviewer: Reviewer) -> bool:
        if not self.is_queued:
            return False
        if reviewer == "second" and self.reviewers == 1:
            return reviewer in self.labels or ("first" in self.labels and not self._is_sure_alone())
        return reviewer in PAIR or reviewer in self.labels or self._needs_ruling()

    def awaits(self, reviewer: Reviewer) -> bool:
        return self.is_for(reviewer) and reviewer not in self.labels

    def verdict(self) -> Answers | None:
        if "adjudicator" in self.labels:
            return self.answers("adjudicator")
        is_agreed = self.is_paired and not self._needs_ruling()
        return self.answers("first") if is_agreed or self._is_sure_alone() else None

    def _is_sure_alone(self) -> bool:
        is_alone = self.reviewers == 1 and self.labels.keys() == {"first"}
        return is_alone and "unsure" not in self.answers("first").values()

    def _needs_ruling(self) -> bool:
        return bool(self.outdated_ruling or self.disputed())


def _name(id: str, reviewer: Reviewer) -> str:
    return f"{reviewer}-{sha256((id + reviewer).encode()).hexdigest()[:12]}"


def why_left(run: RunReader, subject: Subject, reviewer: Reviewer, name: str) -> str | None:
    """Tell a reviewer why an item is not in their queue. None if no item ever had this name."""
    every = reviews.every_item(run, subject)
    if not (id := next((each for each in every if _name(each, reviewer) == name), None)):
        return None
    again = "It may come back as a new item."
    if every[id]:
        return f"Its trial has been scored again, under changed rules. {again}"
    if not (found := load_items(run, subject, id)):
        return f"Its trial has changed since it was queued, as when it is run further. {again}"
    if not found[0].is_queued:
        return "The review's sample has been changed, and no longer includes it."
    if reviewer == "adjudicator" and found[0].is_paired:
        return "Its reviewers now agree, so it needs no ruling."
    return "This review now takes one label for an item, and does not need yours for this one."


def load_items(run: RunReader, subject: Subject, id: str | None = None) -> list[Item]:
    """The queue, or just the item `id`, with its labels. The order is random but stable."""
    reviewers = reviews.scope(run).get("reviewers", 2) if subject == "trial" else 2
    found = {
        each.id: Item(each.id, subject, each.trial, each.reason, each.questions, reviewers)
        for each in reviews.items(run, subject, id)
    }
    for item, reviewer, answers, note in reviews.labels(run, id):
        if item in found:
            found[item].add(reviewer, Label(answers, note))
    return list(found.values())


def save_labels(run: RunReader, labels: Iterable[tuple[Item, Reviewer, Label]]) -> None:
    """Save every label and update the verdicts, or save none. The caller checks each label."""
    with reviews.transaction(run):
        for item, reviewer, label in labels:
            reviews.add_label(run, item.id, reviewer, now(), *label)
            for current in load_items(run, item.subject, item.id):
                if current.code(reviewer) != item.code(reviewer):
                    raise InputError(
                        f"A reviewer has corrected an answer to {item.code(reviewer)}, so it needs "
                        "a new ruling. Nothing was saved. Leave that item out."
                    )
                if current.subject == "trial":
                    _store_verdict(run, current)


def update_verdicts(run: RunReader) -> None:
    for item in load_items(run, "trial"):
        _store_verdict(run, item)


def _store_verdict(run: RunReader, item: Item) -> None:
    outcomes = {name: VALUES[answer] for name, answer in (item.verdict() or {}).items()}
    reviews.set_verdict(run, item.id, item.trial, outcomes)
