"""Finds the table in a review sheet, however a spreadsheet program or a person has saved it."""

import csv
import re
import warnings
from collections.abc import Iterator
from contextlib import closing
from functools import cache
from io import StringIO
from itertools import islice
from pathlib import Path
from typing import NamedTuple
from zipfile import BadZipFile, ZipFile

from openpyxl import load_workbook

from beaconlab.errors import InputError
from beaconlab.files.reading import read_text
from beaconlab.review.rubric import NOTE, RubricQuestion, rubric
from beaconlab.review.sheet_columns import ITEM, is_workbook

MAX_BYTES = 100 * 1024 * 1024  # For a workbook, this limits the unzipped size.
MAX_ROWS, MAX_COLUMNS = 500_000, 200
_HEADER_WITHIN = 50  # The header has to be in this many rows from the top.
_LIKE_NOTE = re.compile(r"(my_|your_|reviewers?_)?(note|comment|remark)s?")
Rows = list[list[str]]


class SheetTable(NamedTuple):
    header_row: int  # As a spreadsheet numbers it.
    headings: list[str]  # As they are written, up to the last that is not blank.
    rows: Rows  # Those under the header.


def read_table(path: Path) -> SheetTable:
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
    width = max(column for column, cell in enumerate(rows[start], 1) if cell.strip())
    return SheetTable(start + 1, rows[start][:width], rows[start + 1 :])


@cache
def all_questions() -> dict[str, RubricQuestion]:
    return rubric("trial").questions | rubric("world").questions


def column_name(heading: str) -> str:
    """What a heading stands for. A question's column is headed by its words, or by its name."""
    name = plain_heading(heading)
    return NOTE if _LIKE_NOTE.fullmatch(name) else _names_by_words().get(name, name)


def plain_heading(heading: str) -> str:
    return "_".join(re.findall(r"[^\W_]+", heading)).casefold()


@cache
def _names_by_words() -> dict[str, str]:
    return {plain_heading(question.asks): name for name, question in all_questions().items()}


def _header(rows: Rows) -> int | None:
    names = enumerate(set(map(column_name, row)) for row in rows[:_HEADER_WITHIN])
    return next((n for n, row in names if ITEM in row and row & all_questions().keys()), None)


def _headed(rows: Iterator[list[str]]) -> Iterator[Rows]:
    """Yield the rows as one table if they have a header, and otherwise read no further."""
    if _header(head := list(islice(rows, _HEADER_WITHIN))) is not None:
        yield [*head, *islice(rows, MAX_ROWS)]


def _delimited(path: Path) -> Iterator[Rows]:
    text = read_text(path, MAX_BYTES)
    csv.field_size_limit(MAX_BYTES)
    for delimiter in ",;\t|":
        reader = csv.reader(StringIO(text, newline=""), delimiter=delimiter, skipinitialspace=True)
        yield from _headed(reader)


def _workbook(path: Path) -> Iterator[Rows]:
    try:
        with ZipFile(path) as archive:
            if sum(each.file_size for each in archive.infolist()) > MAX_BYTES:
                raise InputError(f"{path} holds over {MAX_BYTES >> 20} MiB. Split it.")
        with (
            warnings.catch_warnings(action="ignore"),  # openpyxl warns of unsupported formatting.
            closing(load_workbook(path, read_only=True, data_only=True)) as book,
        ):
            for tab in book.worksheets:
                tab.reset_dimensions()  # Some programs store the wrong size for a tab.
                rows = (row[:MAX_COLUMNS] for row in tab.iter_rows(values_only=True))
                yield from _headed(["" if c is None else str(c) for c in row] for row in rows)
    except (BadZipFile, KeyError, ValueError, SyntaxError):
        raise InputError(f"{path} is not a readable workbook. Save it again as .xlsx.") from None
