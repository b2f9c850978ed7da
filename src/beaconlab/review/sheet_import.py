"""Imports the labels in a filled-in spreadsheet. If any row is wrong, nothing is imported."""

import csv
import re
import warnings
from collections.abc import Iterator, Mapping
from contextlib import closing
from io import StringIO
from itertools import islice, zip_longest
from pathlib import Path
from typing import NamedTuple
from zipfile import BadZipFile, ZipFile

from openpyxl import load_workbook

from beaconlab.errors import InputError
from beaconlab.files.reading import read_text
from beaconlab.review.labels import REVIEWERS, Item, Label, Reviewer, load_items, save_labels
from beaconlab.review.rubric import Answer, Answers, rubric
from beaconlab.review.sheet_export import ITEM, NOTE, SHOWN, is_workbook
from beaconlab.storage.reader import RunReader

MAX_BYTES = 100 * 1024 * 1024  # For a workbook, this limits the unzipped size.
MAX_ROWS, MAX_COLUMNS = 50_000, 200
_HEADER_WITHIN = 50  # The header has to be in this many rows from the top.
_WORDS: dict[Answer, str] = {
    "yes": "yes y true t 1 1.0 ja oui sí si sì sim wahr vrai verdadero vero verdadeiro waar",
    "no": "no n false f 0 0.0 nein non não nee falsch faux falso onwaar",
    "unsure": "unsure u ? unknown unclear",
}
_ANSWERS = {word: answer for answer, words in _WORDS.items() for word in words.split()}
_BLANK = ("", "n/a", "na", "#n/a", "-", "\N{EN DASH}", "\N{EM DASH}")
_LIKE_NOTE = re.compile(r"(my_|your_|reviewers?_)?(note|comment|remark)s?")
Rows = list[list[str]]


class ImportedSheet(NamedTuple):
    added: int
    unchanged: int
    blank: int


def import_sheet(run: RunReader, path: Path, revise: bool = False) -> ImportedSheet:
    """Import a sheet. Only `revise` replaces saved labels, so an old sheet cannot undo new ones."""
    known = {
        item.code(reviewer): (item, reviewer)
        for item in [*load_items(run, "trial"), *load_items(run, "world")]
        for reviewer in REVIEWERS
    }
    seen: dict[str, tuple[int, Label | None]] = {}
    for number, cells in _records(path):
        code = _word(cells[ITEM])
        try:
            if code not in known:
                _require_no_label(code, cells)
                continue
            label = _label(*known[code], cells, revise)
            if seen.setdefault(code, (number, label))[1] != label:
                raise InputError(f"Row {seen[code][0]} has this item too, with a different label.")
        except InputError as error:
            raise InputError(f"{path}, row {number}: {error} Nothing was imported.") from None
    if not seen:
        raise InputError(f"{path} has no item under its header. Give the sheet that was filled in.")
    labels = [(*known[code], label) for code, (_, label) in seen.items() if label]
    new = [each for each in labels if each[0].labels.get(each[1]) != each[2]]
    save_labels(run, new)
    return ImportedSheet(len(new), len(labels) - len(new), len(seen) - len(labels))


def _require_no_label(code: str, cells: Mapping[str, str]) -> None:
    """Refuse a row with no known item code if it holds a label. Headings and totals are fine."""
    if code.partition("-")[0] in REVIEWERS and "-" in code:
        raise InputError(
            f"This run has no item {code!r}. The sheet is of another run, the code was edited, "
            "or the trial was run further or an answer corrected since the sheet was made. "
            "Restore the code, or delete the row."
        )
    said = (_word(cells[name]) for name in _questions() & cells.keys())
    if code != "total" and any(word in _ANSWERS for word in said):
        raise InputError("It has answers and no item's code. Move them to the row of their item.")
    if _word(cells.get(NOTE, "")) not in _BLANK:
        raise InputError("It has a note and no item's code. Move it to the row of its item.")


def _label(item: Item, reviewer: Reviewer, cells: Mapping[str, str], revise: bool) -> Label | None:
    _require_no_renamed_column(item, cells)
    answers: Answers = {}
    for name in rubric(item.subject).questions:
        if (word := _word(cells.get(name, ""))) in _BLANK:
            continue
        if word not in _ANSWERS:
            raise InputError(f"{name} is {cells[name][:40]!r}. Write yes, no or unsure.")
        if name not in item.questions:
            raise InputError(f"{name} is not asked of this item. Put n/a back.")
        answers[name] = _ANSWERS[word]
    label = Label.from_input(answers, cells.get(NOTE, ""))
    if not (answers or label.note):
        return None
    if problem := rubric(item.subject).problem(item.questions, *label):
        raise InputError(problem)
    if not revise and item.labels.get(reviewer, label) != label:
        raise InputError("This item already has another label. To replace it, add --revise.")
    return label


def _require_no_renamed_column(item: Item, cells: Mapping[str, str]) -> None:
    """Refuse an unknown column if an expected one is missing, since it was probably renamed."""
    missing = [name for name in (*item.questions, NOTE) if name not in cells]
    known = {ITEM, NOTE, *_questions(), *map(_heading, SHOWN)}
    extra = [name for name, cell in cells.items() if name not in known and cell.strip()]
    if missing and extra:
        raise InputError(
            f"The column {extra[0]!r} is not one of Beacon's, and `{missing[0]}` is missing. "
            f"Restore that heading, or add an empty column called {missing[0]}."
        )


def _questions() -> set[str]:
    return {*rubric("trial").questions, *rubric("world").questions}


def _word(cell: str) -> str:
    return cell.strip().lstrip("'").rstrip(".").casefold()


def _records(path: Path) -> Iterator[tuple[int, dict[str, str]]]:
    """The rows under the header, each with the number that a spreadsheet shows for it."""
    tables = _workbook(path) if is_workbook(path) else _delimited(path)
    found = [(rows, start) for rows in tables if (start := _header(rows)) is not None]
    if len(found) != 1:
        problem = (
            "More than one tab has" if found else f"None of its first {_HEADER_WITHIN} rows is"
        )
        raise InputError(
            f"{path}: {problem} a header with `{ITEM}` and the questions. "
            "Keep one, as `beacon review --sheet` wrote it."
        )
    ((rows, start),) = found
    if len(rows) > MAX_ROWS:
        raise InputError(f"{path} has over {MAX_ROWS:,} rows. Split it.")
    names = list(map(_heading, rows[start]))
    read = {ITEM, NOTE, *_questions()}
    if twice := [name for name in names if name in read and names.count(name) > 1]:
        raise InputError(f"{path}, row {start + 1}: Two columns are called {twice[0]}. Keep one.")
    width = max(column for column, cell in enumerate(rows[start], 1) if cell.strip())
    for number, row in enumerate(rows[start + 1 :], start + 2):
        if any(map(str.strip, row[width:])):
            raise InputError(
                f"{path}, row {number}: It has text to the right of the last heading. Move it "
                f"into `{NOTE}`, or give its column a heading. Nothing was imported."
            )
        yield number, _cells(names, row)


def _cells(names: list[str], row: list[str]) -> dict[str, str]:
    """Map each heading to its cell. Columns such as `Notes` or `Comment` are merged into `note`."""
    columns: dict[str, list[str]] = {}
    for name, cell in zip_longest(names, row[: len(names)], fillvalue=""):
        texts = columns.setdefault(NOTE if _LIKE_NOTE.fullmatch(name) else name, [])
        if cell.strip():
            texts.append(cell)
    return {name: "\n".join(texts) for name, texts in columns.items()}


def _heading(cell: str) -> str:
    return "_".join(re.findall(r"[^\W_]+", cell)).casefold()


def _header(rows: Rows) -> int | None:
    names = (set(map(_heading, row)) for row in rows[:_HEADER_WITHIN])
    return next((n for n, row in enumerate(names) if ITEM in row and row & _questions()), None)


def _delimited(path: Path) -> Iterator[Rows]:
    text = read_text(path, MAX_BYTES)
    csv.field_size_limit(MAX_BYTES)
    for delimiter in ",;\t|":
        reader = csv.reader(StringIO(text, newline=""), delimiter=delimiter, skipinitialspace=True)
        if _header(head := list(islice(reader, _HEADER_WITHIN))) is not None:
            yield [*head, *islice(reader, MAX_ROWS)]


def _workbook(path: Path) -> list[Rows]:
    try:
        with ZipFile(path) as archive:
            if sum(each.file_size for each in archive.infolist()) > MAX_BYTES:
                raise InputError(f"{path} holds over {MAX_BYTES >> 20} MiB. Split it.")
        with (
            warnings.catch_warnings(action="ignore"),  # openpyxl warns of unsupported formatting.
            closing(load_workbook(path, read_only=True, data_only=True)) as book,
        ):
            tabs = []
            for tab in book.worksheets:
                tab.reset_dimensions()  # Some programs store the wrong size for a tab.
                rows = islice(tab.iter_rows(max_col=MAX_COLUMNS, values_only=True), MAX_ROWS + 1)
                tabs.append([["" if cell is None else str(cell) for cell in row] for row in rows])
            return tabs
    except (BadZipFile, KeyError, ValueError, SyntaxError):
        raise InputError(f"{path} is not a readable workbook. Save it again as .xlsx.") from None
