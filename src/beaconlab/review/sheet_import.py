"""Imports the labels in a filled-in spreadsheet. If it has mistakes, lists them and stores none."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import groupby
from pathlib import Path
from typing import NamedTuple

from more_itertools import map_reduce
from openpyxl.utils import get_column_letter

from beaconlab.errors import InputError
from beaconlab.review.blinding import Blinder
from beaconlab.review.case import title_of
from beaconlab.review.labels import REVIEWERS, Item, Label, Reviewer, load_items, save_labels
from beaconlab.review.rubric import NOTE, Answer, Answers, LabelProblem, rubric
from beaconlab.review.sheet_columns import ITEM, SHOWN
from beaconlab.review.sheet_reading import (
    SheetTable,
    all_questions,
    column_name,
    plain_heading,
    read_table,
)
from beaconlab.storage.reader import RunReader
from beaconlab.text import series

_MOST_LISTED_APART = 3  # The same mistake in more rows than this takes one line.
_WORDS: dict[Answer, str] = {
    "yes": "yes y true t 1 1.0 ja oui sí si sì sim wahr vrai verdadero vero verdadeiro waar",
    "no": "no n false f 0 0.0 nein non não nee falsch faux falso onwaar",
    "unsure": "unsure u ? unknown unclear",
}
_ANSWERS = {word: answer for answer, words in _WORDS.items() for word in words.split()}
_BLANK = ("", "n/a", "na", "#n/a", "-", "\N{EN DASH}", "\N{EM DASH}")
Cells = dict[str, str]  # One row's, by the name of the column.
Codes = dict[str, tuple[Item, Reviewer]]


class ImportedSheet(NamedTuple):
    added: int
    unchanged: int
    blank: int


class _Mistake(NamedTuple):
    row: int
    column: int
    text: str
    code: str = ""  # The item's, if the row has one.


def import_sheet(run: RunReader, path: Path, revise: bool = False) -> ImportedSheet:
    """Import a sheet. Only `revise` replaces saved labels, so an old sheet cannot undo new ones."""
    known = {
        item.code(reviewer): (item, reviewer)
        for item in [*load_items(run, "trial"), *load_items(run, "world")]
        for reviewer in REVIEWERS
    }
    sheet = _FilledSheet(read_table(path), known, revise)
    if sheet.mistakes:
        raise InputError("\n".join(_listed(run, path, sheet.mistakes, known)))
    if not sheet.labels:
        raise InputError(f"{path} has no item under its header. Give the sheet that was filled in.")
    labels = [(*known[code], label) for code, (_, label) in sheet.labels.items() if label]
    new = [each for each in labels if each[0].labels.get(each[1]) != each[2]]
    save_labels(run, new)
    return ImportedSheet(len(new), len(labels) - len(new), len(sheet.labels) - len(labels))


def _listed(run: RunReader, path: Path, mistakes: set[_Mistake], known: Codes) -> Iterator[str]:
    count = "1 mistake" if len(mistakes) == 1 else f"{len(mistakes):,} mistakes"
    yield f"{path} has {count}. Nothing was imported."
    alike = map_reduce(sorted(mistakes), lambda each: (each.column, each.text))
    repeated = {kind: own for kind, own in alike.items() if len(own) > _MOST_LISTED_APART}
    for (column, text), same in repeated.items():
        rows = series([str(each.row) for each in same])
        yield f"Rows {rows}, column {get_column_letter(column)}: {text}"
    blinder, others = Blinder(run), mistakes.difference(*repeated.values())
    for code, own in groupby(sorted(others), lambda each: each.code):
        if code:
            yield title_of(run, blinder, *known[code])
        for each in own:
            place = f"Row {each.row}, column {get_column_letter(each.column)}"
            yield f"{'  ' if code else ''}{place}: {each.text}"


class _FilledSheet:
    """Reads every row of a table, into a label or into mistakes."""

    def __init__(self, table: SheetTable, known: Codes, revise: bool) -> None:
        self.labels: dict[str, tuple[int, Label | None]] = {}  # By code, each with its row.
        self.mistakes: set[_Mistake] = set()
        self._table, self._known, self._revise = table, known, revise
        self._columns: dict[str, list[int]] = defaultdict(list)
        for column, heading in enumerate(table.headings, 1):
            self._columns[column_name(heading)].append(column)
        self._require_no_column_twice()
        for number, row in enumerate(table.rows, table.header_row + 1):
            self._read(number, row)

    def _require_no_column_twice(self) -> None:
        """Columns such as `Notes` and `Comment` may stand beside `note`, and are read with it."""
        seen = set()
        for column, heading in enumerate(self._table.headings, 1):
            name = column_name(heading) if column_name(heading) != NOTE else plain_heading(heading)
            if name in seen and name in (ITEM, NOTE, *all_questions()):
                self._add_to_header(column, f"Two columns are for {_named(name)}. Keep one.")
            seen.add(name)

    def _add_to_header(self, column: int, text: str) -> None:
        self.mistakes.add(_Mistake(self._table.header_row, column, text))

    def _read(self, number: int, row: list[str]) -> None:
        width = len(self._table.headings)
        filled = {column: cell for column, cell in enumerate(row, 1) if cell.strip()}
        cells = {
            name: "\n".join(filled[c] for c in (own if name == NOTE else own[:1]) if c in filled)
            for name, own in self._columns.items()
        }
        code = _word(cells[ITEM])
        if code in self._known:
            problems = list(self._read_label(number, code, cells))
        else:
            problems, code = list(_strays(code, cells)), ""
        for field, text in problems:
            own = self._columns[field]
            column = next((each for each in own if each in filled), own[0])
            self.mistakes.add(_Mistake(number, column, text, code))
        if beyond := [column for column in filled if column > width]:
            text = "This is to the right of the last heading. Move it into the note, or head it."
            self.mistakes.add(_Mistake(number, beyond[0], text, code))

    def _read_label(self, number: int, code: str, cells: Cells) -> Iterator[LabelProblem]:
        item, reviewer = self._known[code]
        answers, unread = _answers(item, cells)
        yield from unread
        label = Label.from_input(answers, cells.get(NOTE, ""))
        is_blank = not unread and _is_untouched(item, reviewer, label)
        self._require_columns(item, cells, is_blank)
        problems = [] if is_blank else rubric(item.subject).problems(item.questions, *label)
        # A cell that cannot be read, or a column that is missing, has been reported already.
        reported = {each.field for each in unread}
        yield from (each for each in problems if each.field in cells.keys() - reported)
        if unread or problems:
            return
        given = None if is_blank else label
        first_row, first = self.labels.setdefault(code, (number, given))
        if first != given:
            yield LabelProblem(ITEM, f"Row {first_row} has this item too, with a different label.")
        elif given and not self._revise and item.labels.get(reviewer, given) != given:
            yield LabelProblem(
                ITEM, "This item already has another label. To replace it, add --revise."
            )

    def _require_columns(self, item: Item, cells: Cells, is_blank: bool) -> None:
        """Refuse an unknown column if an expected one is missing, since it was probably renamed."""
        missing = [name for name in (*item.questions, NOTE) if name not in cells]
        ours = {ITEM, NOTE, *all_questions(), *map(plain_heading, SHOWN)}
        extra = [
            self._columns[name][0] for name, cell in cells.items() if cell and name not in ours
        ]
        required = [] if is_blank else rubric(item.subject).required(item.questions)
        for name in missing:
            if extra:
                self._add_to_header(
                    extra[0],
                    f"{self._table.headings[extra[0] - 1]!r} is not one of Beacon's headings, and "
                    f"{_named(name)} is missing. Restore that heading, or add it to a new column.",
                )
            elif name in required:
                after = len(self._table.headings) + 1
                self._add_to_header(after, f"No column is headed {_named(name)}. Add one.")


def _answers(item: Item, cells: Cells) -> tuple[Answers, list[LabelProblem]]:
    """The row's answers, and its cells that cannot be taken for one."""
    answers, unread = Answers(), []
    for name in rubric(item.subject).questions:
        if (word := _word(cells.get(name, ""))) in _BLANK:
            continue
        if name not in item.questions:
            unread.append(
                LabelProblem(name, f"{_named(name)} is not asked of this item. Put n/a back.")
            )
        elif word in _ANSWERS:
            answers[name] = _ANSWERS[word]
        else:
            wrong = f"{cells[name][:40]!r} is no answer to {_named(name)}"
            unread.append(LabelProblem(name, f"{wrong} Write yes, no or unsure."))
    return answers, unread


def _is_untouched(item: Item, reviewer: Reviewer, label: Label) -> bool:
    """Whether the row has nothing but answers that the sheet came with, which are never all."""
    prefilled = item.agreed() if reviewer == "adjudicator" else {}
    is_whole = label.answers.keys() >= set(rubric(item.subject).required(item.questions))
    is_new = bool(label.note) or not label.answers.items() <= prefilled.items()
    return not (is_new or (is_whole and label.answers))


def _strays(code: str, cells: Cells) -> Iterator[LabelProblem]:
    """Refuse a row with no known item code if it holds a label. Headings and totals are fine."""
    if code.partition("-")[0] in REVIEWERS and "-" in code:
        yield LabelProblem(
            ITEM,
            f"This run has no item {code!r}. The sheet is of another run, the code was edited, "
            "or the trial was run further or an answer corrected since the sheet was made. "
            "Restore the code, or delete the row.",
        )
        return
    answered = [n for n, cell in cells.items() if n in all_questions() and _word(cell) in _ANSWERS]
    if answered and code != "total":
        yield LabelProblem(
            answered[0], "It has answers and no item's code. Move them to the item's row."
        )
    if _word(cells.get(NOTE, "")) not in _BLANK:
        yield LabelProblem(NOTE, "It has a note and no item's code. Move it to the item's row.")


def _named(column: str) -> str:
    return f'"{all_questions()[column].asks if column in all_questions() else column}"'


def _word(cell: str) -> str:
    return cell.strip().lstrip("'").rstrip(".").casefold()
