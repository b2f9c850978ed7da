"""Lays out review items as an Excel workbook, in which no text is clipped.

Excel shows only 409 points of a row, which is about 30 lines, and scrolls by whole rows. So a text
runs down many short rows. Each is given its height, since not every program fits rows to text.
"""

from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from io import BytesIO
from itertools import zip_longest
from math import ceil
from pathlib import Path

from openpyxl import Workbook
from openpyxl.drawing.image import Image
from openpyxl.styles import Alignment, Border, Font, NamedStyle, PatternFill, Side
from openpyxl.utils import get_column_letter
from openpyxl.worksheet.datavalidation import DataValidation
from openpyxl.worksheet.hyperlink import Hyperlink
from openpyxl.worksheet.worksheet import Worksheet

from beaconlab.core.brief import Passage
from beaconlab.core.pictures import Picture
from beaconlab.review import sheet_columns as columns
from beaconlab.review.case import ReviewCase
from beaconlab.review.rubric import ANSWERS, NOTE, Rubric
from beaconlab.review.wrapping import cells, line_count
from beaconlab.text import for_spreadsheet, for_terminal

# Widths of columns, in digits. All but the note fits a laptop's screen, given six questions.
_CODE, _EVIDENCE, _QUESTION, _NOTE, _BACKGROUND = 15, 42, 12, 30, 85
_LINE, _PADDING = 13, 5  # Heights, in points.
_PICTURE_SCALE, _ROW_PIXELS = 0.7, 20
_FIRST_QUESTION = 4  # Its column, after the item's code and two of evidence.


def write_workbook(cases: list[ReviewCase], guide: Rubric, path: Path) -> None:
    book, asked = Workbook(), columns.questions_asked(cases, guide)
    book.remove(book.worksheets[0])
    for style in _styles():
        book.add_named_style(style)
    is_trial = any(case.steps for case in cases)
    headings = {columns.ITEM: _CODE, columns.STEPS if is_trial else columns.GIVEN: _EVIDENCE}
    headings |= {columns.KEY: _EVIDENCE} | {guide.questions[n].asks: _QUESTION for n in asked}
    review = _Tab(book, "Review", headings | {NOTE: _NOTE})
    background = _Tab(book, "Background", dict.fromkeys([columns.GIVEN, "records"], _BACKGROUND))
    choices = DataValidation("list", formula1=f'"{",".join(ANSWERS)}"', allow_blank=True)
    review.sheet.add_data_validation(choices)
    for case in cases:
        start = review.add(["", case.title], "title")
        review.link(start, 3, "Briefing, prompt and records", background, background.row + 1)
        _add_background(background, case, review, start)
        review.add_texts([[], _trace(case) if is_trial else _passages(case.given), _key(case)])
        _add_opinions(review, case, asked)
        end = review.add([case.code, f"Your answers for {case.title}"], "closing")
        review.link(start, _FIRST_QUESTION, "To answers", review, end)
        for column, answer in enumerate([*columns.first_answers(case, asked), ""], _FIRST_QUESTION):
            review.put(end, column, answer, "closing" if answer == columns.NOT_ASKED else "answer")
        last = get_column_letter(_FIRST_QUESTION + len(asked) - 1)
        choices.add(f"{get_column_letter(_FIRST_QUESTION)}{end}:{last}{end}")
        review.add([])
    _add_guide(_Tab(book, "How to judge", {guide.title: _BACKGROUND}), guide, asked)
    book.save(path)


class _Tab:
    """A worksheet that is written from the top, under a frozen row of headings."""

    def __init__(self, book: Workbook, name: str, widths: dict[str, int]) -> None:
        self.sheet: Worksheet = book.create_sheet(name)
        self.row, self._widths = 0, list(widths.values())
        self.add(list(widths), "heading")
        self.sheet.freeze_panes = "A2"
        self.sheet.sheet_view.showGridLines = False  # They would cut across the running text.
        for column, width in enumerate(self._widths, 1):
            self.sheet.column_dimensions[get_column_letter(column)].width = width

    def put(self, row: int, column: int, text: str, style: str) -> None:
        cell, text = self.sheet.cell(row, column), for_spreadsheet(for_terminal(text))
        cell.value, cell.style = text or None, f"review {style}"
        cell.data_type = "s"  # Never a formula or an error value.
        lines = line_count(text, self._widths[column - 1])
        size = self.sheet.row_dimensions[row]
        size.height = max(size.height or 0, lines * _LINE + _PADDING)

    def add(self, texts: Sequence[str], style: str = "text") -> int:
        """Add a row, and return its number. Any style but plain text spans the whole row."""
        self.row += 1
        for column, (text, _) in enumerate(zip_longest(texts, self._widths, fillvalue=""), 1):
            if text or style != "text":
                self.put(self.row, column, str(text), style)
        return self.row

    def add_texts(self, texts: Sequence[Iterable[str]], style: str = "text") -> None:
        """Run each column's paragraphs down as many rows as they need."""
        escaped = (map(for_terminal, each) for each in texts)  # First, since escapes take room.
        for row in zip_longest(*map(cells, escaped, self._widths), fillvalue=""):
            self.add(row, style)

    def add_picture(self, picture: Picture) -> None:
        image = Image(BytesIO(picture.png()))
        image.width, image.height = (int(n * _PICTURE_SCALE) for n in (image.width, image.height))
        self.sheet.add_image(image, f"A{self.row + 1}")
        self.row += ceil(image.height / _ROW_PIXELS) + 1

    def link(self, row: int, column: int, text: str, to: "_Tab", target: int) -> None:
        self.put(row, column, text, "link")
        cell = self.sheet.cell(row, column)
        cell.hyperlink = Hyperlink(cell.coordinate, location=f"'{to.sheet.title}'!A{target}")


def _passages(passages: Iterable[Passage]) -> Iterator[str]:
    return (f"{each.title.upper()}\n{each.text}\n" for each in passages)


def _trace(case: ReviewCase) -> Iterator[str]:
    if case.request:
        yield f"Briefing: {case.request}"
    yield from map(str, case.steps)


def _key(case: ReviewCase) -> Iterator[str]:
    yield from _passages(Passage(f"Valid {title.lower()}", text) for title, text in case.valid)
    yield "RULES"
    for rule in case.rules:
        # The words of a world are compared with their meaning. For a trial that is background.
        meaning = "" if case.steps else f"\n    {rule.meaning}"
        yield f"{rule.id} ({rule.standing}): {rule.text}{meaning}"


def _add_background(tab: _Tab, case: ReviewCase, review: _Tab, start: int) -> None:
    tab.link(tab.add([case.title], "title"), 2, "Back to the item", review, start)
    for picture in case.pictures:
        tab.add_picture(picture)
    meanings = "\n".join(f"{rule.id}: {rule.meaning}" for rule in case.rules)
    records = Passage("Roles and facts", case.record), Passage("The rules, formally", meanings)
    tab.add_texts([_passages(case.given), _passages(each for each in records if each.text)])


def _add_opinions(tab: _Tab, case: ReviewCase, asked: list[str]) -> None:
    """Give each reviewer a row, with their note beside their answers."""
    labels = {f"Reviewer {letter}": label for letter, label in case.opinions.items()}
    if case.outdated_ruling:
        tab.add(["", columns.CORRECTED], "opinion")
        labels["You"] = case.outdated_ruling
    for who, label in labels.items():
        row = tab.row + 1
        tab.add_texts([[who], [label.note or "(no note)"]], "opinion")
        for column, name in enumerate(asked, _FIRST_QUESTION):
            if name in case.disputed or name in case.agreed:
                # More than the bare answer, which an import would take for one that has strayed.
                style = "disputed" if name in case.disputed else "opinion"
                tab.put(row, column, f"said {label.answers[name]}", style)


def _add_guide(tab: _Tab, guide: Rubric, asked: list[str]) -> None:
    how = (
        "Each item on the tab Review ends with a row for your answers. Write yes, no or unsure in "
        "its yellow cells, and a note if you like. An item that you leave alone goes out again."
    )
    for line in (how, *guide.guidance):
        tab.add([line])
    for name in asked:
        tab.add([guide.questions[name].asks], "title")
        tab.add([guide.questions[name].note])


def _styles() -> Iterator[NamedStyle]:
    font = partial(Font, "Arial", 10)
    looks = {
        "text": (font(), None),
        "heading": (font(color="FFFFFF"), "1D5C99"),
        "title": (font(b=True), "DDE5EE"),
        "link": (font(u="single", color="1D5C99"), "DDE5EE"),
        "opinion": (font(), "F4F6F8"),
        "disputed": (font(b=True, color="8A5A00"), "F4F6F8"),
        "closing": (font(color="59636F"), "E8ECF1"),
        "answer": (font(b=True), "FFF4C2"),
    }
    # The names are prefixed because programs have styles of their own called Text and Title.
    for name, (letters, colour) in looks.items():
        style = NamedStyle(
            f"review {name}", letters, alignment=Alignment(wrap_text=True, vertical="top")
        )
        if colour:
            style.fill = PatternFill("solid", fgColor=colour)
        if name == "answer":
            line = Side("thin", "AAB3BD")
            style.border = Border(line, line, line, line)
        yield style
