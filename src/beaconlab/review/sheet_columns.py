"""The columns of a review sheet, on which writing and importing have to agree."""

from pathlib import Path

from beaconlab.errors import InputError
from beaconlab.review.case import ReviewCase
from beaconlab.review.rubric import Rubric

ITEM, NOT_ASKED = "item", "n/a"
# The columns that Beacon fills in for the reviewer to read.
TITLE, GIVEN, RECORD, VALID = "title", "what the agent was given", "world record", "valid responses"
STEPS, REVIEWS, KEY = "what happened", "the two reviews", "valid responses and rules"
SHOWN = (TITLE, GIVEN, RECORD, VALID, STEPS, REVIEWS, KEY)
CORRECTED = "A reviewer has corrected an answer since you ruled on this."


def is_workbook(path: Path) -> bool:
    if path.suffix.lower() not in (".xlsx", ".csv", ".tsv", ".txt"):
        raise InputError(f"{path} is neither .xlsx nor .csv. Save the sheet as one of those.")
    return path.suffix.lower() == ".xlsx"


def questions_asked(cases: list[ReviewCase], guide: Rubric) -> list[str]:
    return [name for name in guide.questions if any(name in case.questions for case in cases)]


def first_answers(case: ReviewCase, asked: list[str]) -> list[str]:
    """An item's answer cells as they go out. One is always blank, so the row is not yet a label."""
    agreed = case.agreed if case.disputed else {}
    return [agreed.get(name, "") if name in case.questions else NOT_ASKED for name in asked]
