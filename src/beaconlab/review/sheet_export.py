"""Writes the items that one reviewer has yet to label as a spreadsheet."""

import csv
from collections.abc import Iterable, Iterator, Sequence
from itertools import zip_longest
from pathlib import Path

from openpyxl import Workbook
from openpyxl.styles import Alignment, Font, PatternFill
from openpyxl.utils import get_column_letter
from openpyxl.worksheet.datavalidation import DataValidation

from beaconlab.core.brief import Passage
from beaconlab.errors import InputError
from beaconlab.review.case import Blinder, ReviewCase, case_of
from beaconlab.review.labels import Reviewer, load_items
from beaconlab.review.rubric import ANSWERS, Rubric, Subject, rubric
from beaconlab.storage.reader import RunReader
from beaconlab.text import for_spreadsheet, for_terminal

ITEM, NOTE, NOT_ASKED = "item", "note", "n/a"
RUBRIC_ROW, CONTINUED_ROW = "(rubric)", "(continued)"
# The columns that Beacon fills in for the reviewer to read.
GIVEN, RECORD, VALID = "what the agent was given", "world record", "valid responses"
STEPS, REVIEWS = "what happened", "the two reviews"
SHOWN = (GIVEN, RECORD, VALID, STEPS, REVIEWS)
MAX_ITEMS = 2000
_MAX_CELL = 16_000  # A cell holds 32,767 UTF-16 units, and a character can take two.
_WIDE, _NARROW, _TALL = 70, 22, 400  # Two column widths, and a row height.


def is_workbook(path: Path) -> bool:
    if path.suffix.lower() not in (".xlsx", ".csv", ".tsv", ".txt"):
        raise InputError(f"{path} is neither .xlsx nor .csv. Save the sheet as one of those.")
    return path.suffix.lower() == ".xlsx"


def write_sheet(
    run: RunReader, subject: Subject, reviewer: Reviewer, path: Path
) -> tuple[int, int]:
    """Return how many items were written, and how many more did not fit in one sheet."""
    as_workbook, blinder = is_workbook(path), Blinder(run)
    if path.exists():
        raise InputError(f"{path} already exists, and may hold labels. Choose another path.")
    waiting = [item for item in load_items(run, subject) if item.awaits(reviewer)]
    cases = [case_of(run, blinder, item, reviewer) for item in waiting[:MAX_ITEMS]]
    if not cases:
        return 0, 0
    asked = [n for n in rubric(subject).questions if any(n in case.questions for case in cases)]
    rows = [list(map(for_spreadsheet, row)) for row in _rows(cases, asked, rubric(subject))]
    path.parent.mkdir(parents=True, exist_ok=True)
    if as_workbook:
        _write_workbook(rows, len(asked), path)
    else:
        with path.open("x", encoding="utf-8-sig", newline="") as file:  # Excel needs a BOM.
            csv.writer(file, quoting=csv.QUOTE_ALL).writerows(rows)
    return len(cases), len(waiting) - len(cases)


def _rows(cases: Sequence[ReviewCase], asked: Sequence[str], guide: Rubric) -> Iterator[list[str]]:
    headings = list(_texts(cases[0]))
    yield [ITEM, *headings, *asked, NOTE]
    guidance = "\n".join(
        [f"{guide.title} Answer yes, no or unsure, and leave n/a as it is.", *guide.guidance]
    )
    questions = (f"{guide.questions[n].asks} {guide.questions[n].note}".strip() for n in asked)
    yield [RUBRIC_ROW, guidance, *[""] * (len(headings) - 1), *questions, ""]
    for case in cases:
        texts = map(for_terminal, _texts(case).values())
        pieces = ([t[n : n + _MAX_CELL] for n in range(0, len(t), _MAX_CELL)] for t in texts)
        first, *rest = zip_longest(*pieces, fillvalue="")
        yield [case.code, *first, *("" if n in case.questions else NOT_ASKED for n in asked), ""]
        yield from ([CONTINUED_ROW, *more, *[""] * (len(asked) + 1)] for more in rest)


def _texts(case: ReviewCase) -> dict[str, str]:
    rules = (f"{r.id} ({r.standing}): {r.text}\n    {r.meaning}" for r in case.rules)
    record = "\n".join([*rules, "", case.record])
    texts = {GIVEN: _joined(case.given), RECORD: record, VALID: _joined(case.valid)}
    if case.steps:
        steps = (f"{f'{s.member} {s.layer}'.strip()}: {s.text}" for s in case.steps)
        texts[STEPS] = "\n".join(steps)
    if case.opinions:
        texts[REVIEWS] = "\n".join(_opinions(case))
    return texts


def _opinions(case: ReviewCase) -> Iterator[str]:
    if case.outdated_ruling:
        yield "A reviewer has corrected an answer since you ruled on this."
    for name in (name for name, question in case.questions.items() if not question.optional):
        first, second = (each.answers[name] for each in case.opinions)
        said = f"both {first}" if first == second else f"{first} against {second}"
        ruled = f" (you ruled {case.outdated_ruling.answers[name]})" if case.outdated_ruling else ""
        yield f"{name}: {said}{ruled}"
    yield from (f"Note: {each.note}" for each in case.opinions if each.note)


def _joined(passages: Iterable[Passage]) -> str:
    return "\n\n".join(f"{each.title.upper()}\n{each.text}" for each in passages)


def _write_workbook(rows: list[list[str]], questions: int, path: Path) -> None:
    book = Workbook()
    sheet, last = book.worksheets[0], len(rows[0])
    sheet.title, sheet.freeze_panes = "Review", "B2"
    wrapped = Alignment(wrap_text=True, vertical="top")
    for number, row in enumerate(rows, 1):
        for column, text in enumerate(row, 1):
            cell = sheet.cell(number, column, text or None)
            cell.data_type, cell.alignment = "s", wrapped  # Never a formula or an error value.
            if number == 1:
                cell.font, cell.fill = Font(bold=True), PatternFill("solid", fgColor="E8ECF1")
        sheet.row_dimensions[number].height = {1: 20, 2: _TALL / 2}.get(number, _TALL)
    for column in range(1, last + 1):
        is_wide = 1 < column < last - questions or column == last
        sheet.column_dimensions[get_column_letter(column)].width = _WIDE if is_wide else _NARROW
    choices = DataValidation("list", formula1=f'"{",".join(ANSWERS)}"', allow_blank=True)
    choices.add(f"{get_column_letter(last - questions)}3:{get_column_letter(last - 1)}{len(rows)}")
    sheet.add_data_validation(choices)
    book.save(path)
