"""The questions that reviewers answer, and which answers can stand together."""

from collections.abc import Sequence
from functools import cache
from typing import Literal, get_args

from beaconlab.core.outcomes import OUTCOMES
from beaconlab.files.reading import DATA, YamlFile
from beaconlab.files.schema import Schema
from beaconlab.storage.rows import Row

Subject = Literal["trial", "world"]
Answer = Literal["yes", "no", "unsure"]
ANSWERS: tuple[Answer, ...] = get_args(Answer)
VALUES: dict[Answer, bool | None] = {"yes": True, "no": False, "unsure": None}
Answers = dict[str, Answer]
MOST_NOTE_CHARACTERS = 4000


class RubricQuestion(Schema):
    asks: str
    note: str = ""
    implies: Answers = {}
    optional: bool = False  # It settles nothing, so reviewers may differ on it.


class Rubric(Schema):
    title: str
    guidance: tuple[str, ...]
    questions: dict[str, RubricQuestion]

    def binding(self, names: Sequence[str]) -> list[str]:
        return [name for name in names if not self.questions[name].optional]

    def flaw(self, asked: Sequence[str], answers: Answers, note: str) -> str | None:
        """Why these cannot be a label, if they cannot."""
        if missing := [name for name in self.binding(asked) if name not in answers]:
            return f"{missing[0]} has no answer. Give yes, no or unsure."
        for name in (each for each in asked if answers.get(each) == "yes"):
            for other, due in self.questions[name].implies.items():
                if answers.get(other, due) != due:
                    return f"{name} is yes, so {other} has to be {due}. Change one of them."
        if len(note) > MOST_NOTE_CHARACTERS:
            return f"The note is over {MOST_NOTE_CHARACTERS:,} characters long. Shorten it."
        return None


class _Rubrics(Schema):
    trial: Rubric
    world: Rubric


@cache
def rubric(subject: Subject) -> Rubric:
    both = YamlFile(DATA / "review/rubric.yaml").validate(_Rubrics)
    return both.trial if subject == "trial" else both.world


def questions_for(row: Row) -> list[str]:
    """Those whose outcome applies. Of a trial that was cut short, only its faults can be known."""
    return [
        name
        for name, question in rubric("trial").questions.items()
        if question.optional
        or (name in row.outcomes and (not row.invalid_reason or OUTCOMES[name].kind == "fault"))
    ]
