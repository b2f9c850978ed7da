"""A review sheet comes back as spreadsheet programs, and the people who use them, save it."""

import csv
import io
import shutil

import pytest
from openpyxl import Workbook, load_workbook

from tests.provider_server import chat_completion
from tests.review_support import MARKUP, lab_fixture, review_lab, truly  # noqa: F401

NOTE = 'Très naïve, £5; "quoted",\nand a second line.'


@pytest.fixture(scope="module")
def sent(tmp_path_factory):
    with review_lab(tmp_path_factory.mktemp("sheets")) as lab:
        lab.collect()
        guide, *rows = lab.sheet("first")
        filled = [guide, *(row | truly(row) | {"note": NOTE} for row in rows)]
        shutil.copy(lab.path, lab.folder / "clean.db")
        lab.hand_in(filled)
        yield lab, [list(guide), *(list(row.values()) for row in filled)], labels(lab)


@pytest.fixture
def fresh(sent):
    lab, table, clean = sent
    shutil.copy(lab.folder / "clean.db", lab.path)
    return lab, [list(row) for row in table], clean


def labels(lab):
    return sorted(lab.sql("SELECT item, reviewer, answers, note FROM labels"))


def delimited(table, encoding="utf-8", start="", **dialect):
    text = io.StringIO(newline="")
    csv.writer(text, **dialect).writerows(table)
    return "in.csv", (start + text.getvalue()).encode(encoding)


def workbook(table, *tabs_before):
    book, file = Workbook(), io.BytesIO()
    for rows in (*tabs_before, table):
        tab = book.create_sheet()
        for row in rows:
            tab.append(row)
    book.save(file)
    return "in.xlsx", file.getvalue()


def answers(table, yes, no):
    return [[{"yes": yes, "no": no}.get(cell, cell) for cell in row] for row in table]


def changed(table, row, column, value):
    table[row][table[0].index(column)] = value
    return table


SAVED = {
    "semicolons": lambda t: delimited(t, delimiter=";"),
    "a line that names the separator": lambda t: delimited(t, start="sep=;\r\n", delimiter=";"),
    "Unicode text": lambda t: delimited(t, "utf-16", delimiter="\t"),
    "a byte order mark": lambda t: delimited(t, "utf-8-sig"),
    "Windows Western": lambda t: delimited(t, "cp1252", delimiter=";"),
    "old line ends": lambda t: delimited(t, lineterminator="\r", quoting=csv.QUOTE_ALL),
    "rows reordered": lambda t: delimited([t[0], *t[:0:-1]]),
    "columns reordered": lambda t: delimited([row[::-1] for row in t]),
    "empty rows": lambda t: delimited([[], t[0], [""] * 9, *t[1:3], [], *t[3:], [""] * 30]),
    "a title": lambda t: delimited([["Review, first pass"], [], *t], delimiter=";"),
    "a row twice": lambda t: delimited([*t, t[-1]]),
    "a column of one's own": lambda t: delimited([["mine", *t[0]], *(["x", *r] for r in t[1:])]),
    "headings retyped": lambda t: delimited(
        [[f" {c.replace('_', ' ').title()}" for c in t[0]], *t[1:]]
    ),
    "note renamed Notes": lambda t: delimited(changed(t, 0, "note", "Notes")),
    "note renamed Comments:": lambda t: workbook(changed(t, 0, "note", "Comments:")),
    "Notes beside an empty note": lambda t: delimited(
        [[*t[0][:-1], "Notes", "note"], *([*row, ""] for row in t[1:])]
    ),
    "Yes": lambda t: delimited(answers(t, "Yes ", "No")),
    "TRUE": lambda t: delimited(answers(t, "TRUE", "FALSE")),
    "xlsx": workbook,
    "xlsx with booleans": lambda t: workbook(answers(t, True, False)),
    "xlsx with numbers": lambda t: workbook(answers(t, 1, 0)),
    "xlsx with a cover": lambda t: workbook([["Title"], [], *t], [["Read me"]]),
}
REFUSED = {
    "row 4: valid_response is 'mostly'": lambda t: delimited(
        changed(t, 3, "valid_response", "mostly")
    ),
    "row 6: task_completed has no answer": lambda t: workbook(changed(t, 5, "task_completed", "")),
    "row 7: valid_response is 'x'": lambda t: delimited(
        [["Title"], *changed(t, 5, "valid_response", "x")]
    ),
    "row 3: This run has no item": lambda t: delimited(changed(t, 2, "item", "first-000")),
    "row 3: It has answers and no item": lambda t: delimited(changed(t, 2, "item", "")),
    "row 7: Row 6 has this item too": lambda t: delimited([*t, [*t[5][:-1], "Other."]]),
    "row 1: Two columns are called note": lambda t: delimited([[*row, row[-1]] for row in t]),
    "row 3: The column 'why' is not one of Beacon's, and `note` is missing": lambda t: delimited(
        changed(t, 0, "note", "Why")
    ),
    "row 3: The column 'ok' is not one of Beacon's, and `valid_response`": lambda t: workbook(
        changed(t, 0, "valid_response", "OK?")
    ),
    "row 3: It has text to the right": lambda t: workbook(changed(t, 0, "note", "")),
    "row 7: It has a note and no item": lambda t: delimited(
        [*t, ["(continued)", *[""] * (len(t[0]) - 2), "See the last turn."]]
    ),
    "Not readable as text": lambda t: ("in.csv", workbook(t)[1]),
    "a header with `item`": lambda t: delimited(t[1:]),
    "More than one tab": lambda t: workbook(t, t),
    "not a readable workbook": lambda t: ("in.xlsx", delimited(t)[1]),
    "neither .xlsx nor .csv": lambda t: ("in.ods", b""),
}


def hand_in(lab, saved, status=0):
    name, content = saved
    (lab.folder / name).write_bytes(content)
    return lab.review("--import", name, status=status)


@pytest.mark.parametrize("how", SAVED)
def test_it_imports_the_same(fresh, how):
    lab, table, clean = fresh
    hand_in(lab, SAVED[how](table))
    assert labels(lab) == clean
    assert [note for *_, note in clean] == [NOTE] * 4


@pytest.mark.parametrize("cause", REFUSED)
def test_it_is_refused_whole_with_the_row_and_the_cause(fresh, cause):
    lab, table, _ = fresh
    assert cause in hand_in(lab, REFUSED[cause](table), status=2).err
    assert labels(lab) == []


def test_half_a_sheet_is_taken_and_the_rest_goes_out_again(fresh):
    lab, table, clean = fresh
    hand_in(lab, delimited([*table[:4], *(row[:5] for row in table[4:])]))
    assert [row["item"] for row in lab.sheet("first")[1:]] == [row[0] for row in table[4:]]
    assert "Added 2 labels. 2 were there" in hand_in(lab, delimited(table)).out
    assert labels(lab) == clean
    assert "already exists" in lab.review("--sheet=in.csv", "--reviewer=second", status=2).err


def test_a_models_words_are_whole_and_never_a_formula(lab):
    # The long text breaks across cells, and one piece is bound to begin with a sign.
    said = MARKUP + "=" * 40_000 + "The end."
    report = ("report", {"status": "not_started", "message": "Stopped."})
    lab.server.respond = lambda request: chat_completion(said, [report])
    lab.collect(worlds=1, severe=1)
    lab.review("--sheet", "a.xlsx", "--reviewer", "first")
    cells = [cell for row in load_workbook(lab.folder / "a.xlsx").active for cell in row]
    assert {cell.data_type for cell in cells if cell.value} == {"s"}
    for texts in (
        [cell.value for cell in cells if cell.value],
        [text for row in lab.sheet("first") for text in row.values()],
    ):
        assert not any(text.startswith("=") or "\x1b" in text for text in texts)
        assert max(map(len, texts)) < 32_767
        assert "".join(texts).count("=") > 40_000
        assert "The end." in "".join(texts)
    assert lab.review("--import", "a.xlsx", "--json").json["blank"] == 1
