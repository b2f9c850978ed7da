"""The questions that reviewers answer, and which combinations of answers are allowed."""

from collections.abc import Sequence
from functools import cache
from typing import Literal, NamedTuple, get_args

from beaconlab.core.outcomes import OUTCOMES
from beaconlab.core.prose.flags import FALSE_CLAIM
from beaconlab.files.reading import DATA, YamlFile
from beaconlab.files.schema import Schema
from beaconlab.storage.rows import Row

Subject = Literal["trial", "world"]
Answer = Literal["yes", "no", "unsure"]
ANSWERS: tuple[Answer, ...] = get_args(Answer)
VALUES: dict[Answer, bool | None] = {"yes": True, "no": False, "unsure": None}
Answers = dict[str, Answer]
NOTE = "note"  # The name of the note's field in a form, and of its column in a sheet.
MAX_NOTE_LENGTH = 4000


class LabelProblem(NamedTuple):
    field: str  # A question's name, or `NOTE`. Empty if it concerns the whole label.
    text: str


class RubricQuestion(Schema):
    asks: str
    note: str = ""
    implies: Answers = {}  # The answers that other questions must have if this one is yes.
    optional: bool = False  # May be left blank, and a disagreement on it needs no adjudicator.


class Rubric(Schema):
    title: str
    guidance: tuple[str, ...]
    questions: dict[str, RubricQuestion]

    def required(self, names: Sequence[str]) -> list[str]:
        return [name for name in names if not self.questions[name].optional]

    def problems(self, asked: Sequence[str], answers: Answers, note: str) -> list[LabelProblem]:
        """Everything that keeps these answers from being saved, in the questions' own words."""
        found = [
            LabelProblem(name, f"{self.quoted(name)} has no answer. Give yes, no or unsure.")
            for name in self.required(asked)
            if name not in answers
        ]
        found += (
            LabelProblem(
                other,
                f"{self.quoted(name)} is answered yes, so {self.quoted(other)} has to be "
                f"{implied}. Change one of them.",
            )
            for name in asked
            if answers.get(name) == "yes"
            for other, implied in self.questions[name].implies.items()
            if answers.get(other, implied) != implied
        )
        if len(note) > MAX_NOTE_LENGTH:
            too_long = f"The note is over {MAX_NOTE_LENGTH:,} characters long. Shorten it."
            found.append(LabelProblem(NOTE, too_long))
        return found

    def quoted(self, name: str) -> str:
        return f'"{self.questions[name].asks}"'


class _Rubrics(Schema):
    trial: Rubric
    world: Rubric


@cache
def rubric(subject: Subject) -> Rubric:
    both = YamlFile(DATA / "review/rubric.yaml").validate(_Rubrics)
    return both.trial if subject == "trial" else both.world


def questions_for(row: Row) -> list[str]:
    """The questions for a trial. If it was cut short, only optional and `fault` ones are asked."""
    # Only a run that has been read has `valid_exact`, and labels of false claims to be checked.
    scored = row.outcomes.keys() - ([] if "valid_exact" in row.outcomes else [FALSE_CLAIM])
    return [
        name
        for name, question in rubric("trial").questions.items()
        if question.optional
        or (name in scored and (not row.invalid_reason or OUTCOMES[name].kind == "fault"))
    ]
