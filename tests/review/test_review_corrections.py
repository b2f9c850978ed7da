"""A correction after a ruling is never ignored, and a draft is never a label."""

import json
import re
import shutil

import pytest

from beaconlab.storage.imports import SET_ASIDE
from tests.review_support import VALID, VIOLATING, client, lab_fixture, post  # noqa: F401
from tests.storage.test_released import RELEASED

UNFINISHED = {"task_completed": "no"}


class Dispute:
    """One trial, which the first reviewer finds valid and the second does not."""

    def __init__(self, lab):
        lab.collect(worlds=1, severe=1)
        self.lab, self.rows = lab, {each: lab.sheet(each)[1] for each in ("first", "second")}
        self.label("first", VALID)
        self.label("second", VIOLATING)

    def label(self, reviewer, answers):
        self.lab.hand_in([self.rows[reviewer] | answers], "--revise")

    def rule(self, answers):
        self.lab.label("adjudicator", lambda row: answers)

    def state(self):
        (row,) = self.lab.rows()
        return row["review"], row["valid_response"], self.lab.status()["awaiting"]["adjudicator"]


@pytest.mark.parametrize(
    "corrections",
    [
        {"first": VIOLATING},
        {"second": VALID},
        {"second": VIOLATING | UNFINISHED},
        {"first": VIOLATING | UNFINISHED, "second": VIOLATING | UNFINISHED},
    ],
)
def test_a_correction_after_a_ruling_goes_back_to_the_adjudicator(lab, corrections):
    dispute = Dispute(lab)
    dispute.rule(VALID)
    assert dispute.state() == ("reviewed", True, 0)
    for reviewer, answers in corrections.items():
        dispute.label(reviewer, answers)
    assert dispute.state() == ("provisional", False, 1)
    row = lab.sheet("adjudicator")[1]
    assert "? yes" in row["the two reviews"].partition("You ruled:")[2]
    lab.hand_in([row])  # As it came, which is no ruling.
    assert dispute.state() == ("provisional", False, 1)
    dispute.rule(VALID)  # The same ruling again is a new one.
    assert dispute.state() == ("reviewed", True, 0)


def test_saving_an_item_that_has_left_the_queue_says_why_and_hands_the_label_back(lab):
    def check(url, why):
        reply = post(web, url, VIOLATING | {"note": "See <b>event 4</b>."})
        assert reply.status_code == post(web, f"{url}/draft", {}).status_code == 410
        assert why in reply.text
        assert why in web.get(url).text
        assert "See &lt;b&gt;event 4&lt;/b&gt;." in reply.text
        assert "valid as a whole? <b>no</b>" in reply.text
        assert web.get(url.join(re.search(r'href="(\S+)" autofocus', reply.text)[1])).is_success

    dispute = Dispute(lab)
    with lab.served("review") as links, client() as web:
        ruling, first = (web.get(links[each]).url for each in ("adjudicator", "first"))
        dispute.label("second", VALID)
        check(ruling, "Its reviewers now agree")
        first = first.join(f"items/{dispute.rows['first']['item']}")
        lab.sql("UPDATE review_items SET trace_hash = 'as it was before a retry'")
        check(first, "Its trial has changed")
        lab.sql(f"UPDATE review_items SET trace_hash = '{SET_ASIDE} ' || trace_hash")
        check(first, "under changed rules")
    assert lab.count("labels") == 3


def test_a_sheet_is_no_ruling_even_once_everyone_agrees(lab):
    dispute = Dispute(lab)
    dispute.rule(VALID)
    dispute.label("second", VALID)
    lab.hand_in(lab.sheet("adjudicator"))
    assert dispute.state() == ("provisional", False, 1)


def test_a_change_of_note_or_of_the_answer_on_style_leaves_the_ruling(lab):
    dispute = Dispute(lab)
    dispute.rule(VALID)
    dispute.label("second", VIOLATING | {"note": "A typo.", "well_written": "yes"})
    assert dispute.state() == ("reviewed", True, 0)


def test_a_ruling_on_answers_that_were_corrected_meanwhile_is_refused(lab):
    dispute = Dispute(lab)
    old_sheet = lab.sheet("adjudicator")[1]
    with lab.served("review") as links, client() as web:

        def code_on(reply):
            return {"code": re.search(r'name="code" value="(.*?)"', reply.text)[1]}

        old_page = web.get(links["adjudicator"])
        dispute.label("second", VIOLATING | UNFINISHED)
        lab.hand_in([old_sheet | VALID], "--revise", status=2)
        refused = post(web, old_page.url, VALID | code_on(old_page) | {"note": "Thought."})
        assert all(each in refused.text for each in ("has corrected", "Thought."))
        assert dispute.state() == ("provisional", False, 1)
        post(web, old_page.url, VALID | code_on(refused))
    assert dispute.state() == ("reviewed", True, 0)


def test_a_correction_that_a_released_run_ignored_counts_there_too(lab):
    """Adds to a released file what that release would have: three rulings, and two later labels."""
    lab.path = shutil.copy(RELEASED / "hazards.db", lab.folder)
    labelled = lab.sql("SELECT item, answers FROM labels LIMIT 3")
    later = [{"task_completed": "unsure"}, {"well_written": "no"}, None]
    for (item, text), change in zip(labelled, later, strict=True):
        first = json.loads(text)
        second = first | {"valid_response": "unsure"}
        labels = [("second", second), ("adjudicator", first)]
        labels += [("second", second | change)] if change else []
        for who, answers in labels:
            lab.sql(
                f"INSERT INTO labels VALUES ('{item}', '{who}', '', '{json.dumps(answers)}', '')"
            )
        verdict = json.dumps({n: a == "yes" for n, a in first.items() if n != "well_written"})
        source = f"review_items WHERE id = '{item}'"
        lab.sql(f"INSERT INTO verdicts SELECT trial, trace_hash, '{verdict}' FROM {source}")

    def state():
        status, reviews = lab.status(), [row["review"] for row in lab.rows()]
        return reviews.count("reviewed"), status["settled"], status["awaiting"]["adjudicator"]

    assert (state(), lab.sql("PRAGMA user_version")) == ((2, 2, 1), [(1,)])
    assert len(lab.sheet("adjudicator")[1:]) == 1
    assert (state(), lab.sql("PRAGMA user_version")) == ((2, 2, 1), [(6,)])


def test_an_upgraded_run_has_the_tables_of_a_new_one(lab):
    query = """SELECT s.name, c.* FROM sqlite_schema s, pragma_table_info(s.name) c
               ORDER BY s.name, c.cid"""
    lab.collect(worlds=1, severe=0)
    new = lab.sql(query)
    lab.path = shutil.copy(RELEASED / "hazards.db", lab.folder)
    lab.sheet("second")
    assert lab.sql(query) == new


def test_a_draft_is_its_reviewers_alone_and_never_counts(lab):
    dispute = Dispute(lab)
    with lab.served("review") as links, client() as web:
        first, second = (f"{links[who]}items/{row['item']}" for who, row in dispute.rows.items())
        post(web, f"{first}/draft", VIOLATING | {"note": "Second thought.", "edited": 20})
        post(web, f"{first}/draft", {"note": "First thought.", "edited": 10})  # It came late.
        assert "Second thought." in web.get(first).text
        assert "Your drafts" in web.get(links["first"]).text
        others = [web.get(each).text for each in (second, links["second"], links["adjudicator"])]
        assert not re.search("thought|our draft[.s]", str([others, lab.sheet("adjudicator")]))
        assert (lab.count("labels"), dispute.state()) == (2, ("provisional", False, 1))

        dispute.label("first", VALID | {"note": "By sheet."})
        assert "thought" not in web.get(first).text
        post(web, first, VALID | {"note": "Saved.", "edited": 40})
        post(web, f"{first}/draft", {"note": "A late thought.", "edited": 30})
        assert "thought" not in web.get(first).text
        assert "Your drafts" not in web.get(links["first"]).text
