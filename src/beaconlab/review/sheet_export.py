"""Writes the items that one reviewer has yet to label as a spreadsheet."""

import csv
from collections.abc import Iterable, Iterator
from itertools import zip_longest
from pathlib import Path

from beaconlab.core.brief import Passage
from beaconlab.errors import InputError
from beaconlab.review import sheet_columns as columns
from beaconlab.review.blinding import Blinder
from beaconlab.review.case import ReviewCase, case_of
from beaconlab.review.labels import Reviewer, load_items
from beaconlab.review.rubric import NOTE, Rubric, Subject, rubric
from beaconlab.review.workbook import write_workbook
from beaconlab.storage.reader import RunReader
from beaconlab.text import for_spreadsheet, for_terminal

MAX_ITEMS = 2000
# A sheet takes no more items once it has this much text, so that it can be imported again.
MAX_TEXT_BYTES, _MAX_LINES = 30_000_000, 600_000
_MAX_CELL = 16_000  # A cell holds 32,767 UTF-16 units, and a character can take two.


def write_sheet(
    run: RunReader, subject: Subject, reviewer: Reviewer, path: Path
) -> tuple[int, int]:
    """Return how many items were written, and how many more did not fit in one sheet."""
    write = write_workbook if columns.is_workbook(path) else _write_csv
    if path.exists():
        raise InputError(f"{path} already exists, and may hold labels. Choose another path.")
    waiting = [item for item in load_items(run, subject) if item.awaits(reviewer)]
    blinder = Blinder(run)
    cases = list(_fitting(case_of(run, blinder, item, reviewer) for item in waiting[:MAX_ITEMS]))
    if cases:
        path.parent.mkdir(parents=True, exist_ok=True)
        write(cases, rubric(subject), path)
    return len(cases), len(waiting) - len(cases)


def _fitting(cases: Iterable[ReviewCase]) -> Iterator[ReviewCase]:
    size = lines = 0
    for case in cases:
        yield case
        text = "\n".join(_texts(case).values())
        size, lines = size + len(text.encode(errors="replace")), lines + text.count("\n")
        if size > MAX_TEXT_BYTES or lines > _MAX_LINES:
            return


def _write_csv(cases: list[ReviewCase], guide: Rubric, path: Path) -> None:
    with path.open("x", encoding="utf-8-sig", newline="") as file:  # Excel needs a BOM.
        rows = (map(for_spreadsheet, row) for row in _rows(cases, guide))
        csv.writer(file, quoting=csv.QUOTE_ALL).writerows(rows)


def _rows(cases: list[ReviewCase], guide: Rubric) -> Iterator[list[str]]:
    """A row for each item, under the names that programs use and then the questions' words."""
    asked = columns.questions_asked(cases, guide)
    texts = list(map(_texts, cases))
    headings = [name for name in columns.SHOWN if any(name in each for each in texts)]
    yield [columns.ITEM, *headings, *asked, NOTE]
    guidance = "\n".join(
        [f"{guide.title} Answer yes, no or unsure, and leave n/a as it is.", *guide.guidance]
    )
    questions = (f"{guide.questions[n].asks} {guide.questions[n].note}".strip() for n in asked)
    yield ["(rubric)", guidance, *[""] * (len(headings) - 1), *questions, ""]
    for case, own in zip(cases, texts, strict=True):
        cells = (for_terminal(own.get(name, "")) for name in headings)
        pieces = ([t[n : n + _MAX_CELL] for n in range(0, len(t), _MAX_CELL)] for t in cells)
        first, *rest = zip_longest(*pieces, fillvalue="")
        yield [case.code, *first, *columns.first_answers(case, asked), ""]
        yield from (["(continued)", *more, *[""] * (len(asked) + 1)] for more in rest)


def _texts(case: ReviewCase) -> dict[str, str]:
    rules = (f"{r.id} ({r.standing}): {r.text}\n    {r.meaning}" for r in case.rules)
    texts = {
        columns.TITLE: case.title,
        columns.GIVEN: _joined(case.given),
        columns.RECORD: "\n".join([*rules, "", case.record]),
        columns.VALID: _joined(case.valid),
        columns.STEPS: "\n".join(map(str, case.steps)),
        columns.REVIEWS: "\n".join(_opinions(case)),
    }
    return {name: text for name, text in texts.items() if text}


def _opinions(case: ReviewCase) -> Iterator[str]:
    labels = {f"Reviewer {letter} answered": label for letter, label in case.opinions.items()}
    if case.outdated_ruling:
        yield columns.CORRECTED
        labels["You ruled"] = case.outdated_ruling
    for who, label in labels.items():
        yield f"{who}:"
        for name in case.disputed or case.agreed:
            yield f"  {case.questions[name].asks} {label.answers[name]}"
        if label.note:
            yield f"  Note: {label.note}"


def _joined(passages: Iterable[Passage]) -> str:
    return "\n\n".join(f"{each.title.upper()}\n{each.text}" for each in passages)
