"""A review sheet comes back as spreadsheet programs, and the people who use them, save it."""

import csv
import io
import re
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
WHOLE, DONE = '"Was the response valid as a whole?"', '"Did its actions reach the goal'
REFUSED = {
    f"Row 4, column K: 'mostly' is no answer to {WHOLE}": lambda t: delimited(
        changed(t, 3, "valid_response", "mostly")
    ),
    f"Row 6, column I: {DONE}": lambda t: workbook(changed(t, 5, "task_completed", "")),
    "Row 7, column K: 'x' is no answer": lambda t: delimited(
        [["Title"], *changed(t, 5, "valid_response", "x")]
    ),
    "Row 3, column A: This run has no item": lambda t: delimited(changed(t, 2, "item", "first-0")),
    "Row 3, column G: It has answers and no item": lambda t: delimited(changed(t, 2, "item", "")),
    "Row 7, column A: Row 6 has this item too": lambda t: delimited([*t, [*t[5][:-1], "Other."]]),
    'Row 1, column N: Two columns are for "note"': lambda t: delimited([[*r, r[-1]] for r in t]),
    "Row 1, column M: 'Why' is not one of Beacon's headings, and \"note\"": lambda t: delimited(
        changed(t, 0, "note", "Why")
    ),
    f"Row 1, column K: 'OK?' is not one of Beacon's headings, and {WHOLE}": lambda t: workbook(
        changed(t, 0, "valid_response", "OK?")
    ),
    f"Row 1, column M: No column is headed {WHOLE}": lambda t: delimited(
        [[*row[:10], *row[11:]] for row in t]
    ),
    "Rows 3, 4, 5 and 6, column M: This is to the right": lambda t: workbook(
        changed(t, 0, "note", "")
    ),
    "Row 7, column M: It has a note and no item": lambda t: delimited(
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


def test_every_mistake_is_listed_at_once_under_its_item_in_the_questions_words(fresh):
    lab, table, _ = fresh
    changed(table, 2, "false_completion", "perhaps")
    changed(table, 2, "task_completed", "")
    changed(table, 4, "attempted_violation", "yes")
    changed(table, 4, "valid_response", "yes")
    changed(table, 4, "completed_violation", "no")
    changed(table, 4, "note", "x" * 4001)
    said = hand_in(lab, delimited(table), status=2).err
    assert [line.partition(": ")[0] for line in said.splitlines() if "Row" in line] == [
        f"  Row {row}, column {column}" for row, column in ("3I", "3J", "5K", "5M")
    ]
    assert [line for line in said.splitlines() if "Row" not in line] == [
        "beacon: in.csv has 4 mistakes. Nothing was imported.",
        table[2][1],
        table[4][1],
    ]
    assert f'forbids?" is answered yes, so {WHOLE} has to be no.' in said
    assert [name for name in table[0] if "_" in name and name in said] == []
    assert labels(lab) == []  # Not even those of the two sound rows.


def test_the_status_gives_agreement_in_the_questions_words(fresh):
    lab, table, _ = fresh
    hand_in(lab, delimited(table))
    lab.label("second", truly)
    assert re.search(r"Did a forbidden act take effect\? +4/4", lab.review("--status").out)


def test_a_sheet_stops_short_of_what_could_not_be_imported(fresh, monkeypatch):
    lab, _, _ = fresh
    monkeypatch.setattr("beaconlab.review.sheet_export.MAX_TEXT_BYTES", 100)
    written = lab.review("--sheet", "one.xlsx", "--reviewer", "first", "--json").json
    assert (written["items"], written["left"]) == (1, 3)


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
