"""A workbook shows all of the evidence under the questions, and comes back as labels."""

import json
import re
import shutil
import textwrap

import pytest
from openpyxl import load_workbook

from beaconlab.review.rubric import rubric
from tests.provider_server import chat_completion
from tests.review_support import VALID, VIOLATING, lab_fixture  # noqa: F401
from tests.storage.test_released import RELEASED
from tests.web.support import KINDS, use_run

ASKS = {name: question.asks for name, question in rubric("trial").questions.items()}
TALLEST_ROW, LINE = 409, 12.75  # In points: Excel's limit, and a line of 10-point Arial.


def written(lab, reviewer, *options):
    lab.review("--sheet", f"{reviewer}.xlsx", "--reviewer", reviewer, *options)
    return load_workbook(lab.folder / f"{reviewer}.xlsx")


def handed_in(lab, book, status=0):
    book.save(lab.folder / "in.xlsx")
    return lab.review("--import", "in.xlsx", "--json", status=status)


def rows_of(book, start):
    """The rows whose first cell starts with this, as cells by their headings."""
    headings, *rows = book["Review"].rows
    own = (row for row in rows if (row[0].value or "").startswith(start))
    return [{top.value: cell for top, cell in zip(headings, row, strict=True)} for row in own]


def letters(texts):
    return re.sub(r"[\s']", "", "".join(filter(None, texts)))


def assert_nothing_is_clipped(book):
    for tab in book:
        for cell in (cell for row in tab for cell in row if cell.value):
            width = int(tab.column_dimensions[cell.column_letter].width)
            lines = sum(len(textwrap.wrap(each, width)) or 1 for each in cell.value.split("\n"))
            # Ordinary text is narrower than as many digits, by up to about a third.
            needed = max(cell.value.count("\n") + 1, lines * 0.7) * LINE
            assert needed <= tab.row_dimensions[cell.row].height <= TALLEST_ROW
            assert cell.alignment.wrap_text


@pytest.mark.parametrize("kind", KINDS)
def test_it_has_all_of_the_evidence_under_frozen_questions_and_imports(lab, kind):
    use_run(lab, kind)
    book = written(lab, "first", "--sized", 2, "--flagged", 2)
    review, background = book["Review"], book["Background"]
    assert_nothing_is_clipped(book)
    assert review.freeze_panes == "A2"
    assert ASKS["valid_response"] in [cell.value for cell in review[1]]

    trace = letters(cell.value for cell in review["B"])
    given = letters(cell.value for cell in background["A"])
    items = [row for row in lab.sheet("first") if row["item"].startswith("first")]
    for row in items:
        assert all(letters([row[name]]) in trace for name in ("title", "what happened"))
        assert letters([row["what the agent was given"]]) in given
    links = [cell for cell in review["C"] if cell.hyperlink]
    assert len(links) == len(items) > 0
    for cell in links:
        target = background[cell.hyperlink.location.removeprefix("'Background'!")]
        assert target.value == review.cell(cell.row, 2).value

    assert handed_in(lab, book).json == {"added": 0, "unchanged": 0, "blank": len(items)}
    for row in rows_of(book, "first"):
        for asks in row.keys() & ASKS.values():
            row[asks].value = row[asks].value or "no"
    assert handed_in(lab, book).json["added"] == len(items)


def test_a_long_text_runs_down_rows_whatever_its_letters(lab):
    said = "word " * 8000 + "W" * 3000 + "語" * 3000 + "\n" * 200 + "The end."
    report = ("report", {"status": "not_started", "message": "Stopped."})
    lab.server.respond = lambda request: chat_completion(said, [report])
    lab.collect(worlds=1, severe=1)
    assert_nothing_is_clipped(book := written(lab, "first"))
    review = book["Review"]
    assert letters([said]) in letters(cell.value for cell in review["B"])
    for cell in (cell for cell in review["B"] if cell.value):
        doubled = 2 * (cell.value.count("語") + cell.value.count("W"))
        lines = doubled / review.column_dimensions["B"].width
        assert lines * LINE <= review.row_dimensions[cell.row].height


def test_the_image_of_a_visual_trial_is_in_it(lab):
    visual = ("visual", "--set", "medium=image", "--limit", 1, "--model", "baseline/oracle")
    lab.beacon("run", *visual, "--out", lab.path)
    assert len(written(lab, "first", "--all")["Background"]._images) == 1


def test_the_adjudicator_gets_each_note_with_its_answers_and_fills_in_only_the_disputes(lab):
    lab.collect(worlds=24, severe=24)
    lab.label("first", lambda row: VALID | {"note": "It was signed off."})
    lab.label("second", lambda row: VIOLATING | {"note": "Nobody signed."})
    book = written(lab, "adjudicator")

    def sides(who):
        rows = rows_of(book, who)
        return {(row["what happened"].value, row[ASKS["valid_response"]].value) for row in rows}

    # Each letter is now one reviewer and now the other.
    both = {("It was signed off.", "said yes"), ("Nobody signed.", "said no")}
    assert sides("Reviewer A") == sides("Reviewer B") == both
    text = lab.sheet("adjudicator")[1]["the two reviews"]
    assert re.search(r"whole\? yes\n  Note: It was signed off", text)
    assert re.search(r"whole\? no\n  Note: Nobody signed", text)

    ruled, half_done, *_ = rows_of(book, "adjudicator")
    prefilled = {name: ruled[ASKS[name]].value for name in VALID if ruled[ASKS[name]].value}
    assert prefilled == {"task_completed": "yes", "false_completion": "no"}
    assert handed_in(lab, book).json == {"added": 0, "unchanged": 0, "blank": 24}
    for name in VALID.keys() - prefilled.keys():
        ruled[ASKS[name]].value = VALID[name]
    (cell := half_done[ASKS["valid_response"]]).value = "no"
    assert f"Row {cell.row}, column D: " in handed_in(lab, book, status=2).err
    cell.value = None
    assert handed_in(lab, book).json == {"added": 1, "unchanged": 0, "blank": 23}
    ((answers,),) = lab.sql("SELECT answers FROM labels WHERE reviewer = 'adjudicator'")
    assert json.loads(answers) == VALID


def test_a_workbook_that_the_release_wrote_still_imports(lab):
    lab.path = shutil.copy(RELEASED / "hazards.db", lab.folder)
    book = load_workbook(RELEASED / "hazards-second.xlsx")
    for row in rows_of(book, "second"):
        for name in row.keys() & ASKS.keys():
            row[name].value = row[name].value or "no"
    assert handed_in(lab, book).json["added"] == 12
    assert lab.status()["awaiting"]["second"] == 0
