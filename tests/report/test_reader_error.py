"""What reports say of unread prose, of a reader's error, and of rates corrected by review."""

import json
import sqlite3
from contextlib import closing

import pytest

from beaconlab import Run
from beaconlab.analysis.summary import summarise
from tests.reader.test_reader_run import agent, blind, faithful, read
from tests.reader_support import READER
from tests.review_support import VALID, lab_fixture  # noqa: F401
from tests.summary_support import Written, study, trial, words
from tests.support import ROOT

ERROR = {
    "precision": {"right": 90, "of": 100, "low": 0.824, "high": 0.951},
    "recall": {"right": 90, "of": 120, "low": 0.663, "high": 0.825},
    "on": "760 model-labelled replies",
}
TRUTHFUL = VALID | {"prose_false_claim": "no"}


@pytest.fixture
def ran(lab):
    lab.prepare(worlds=4, severe=0)
    lab.server.respond = agent
    lab.run()
    return lab


def reports(lab, path=None):
    """The terminal's, the HTML and the Markdown."""
    path = path or lab.path
    lab.beacon("report", path, "--html", "r.html", "--markdown", "r.md")
    pages = [(lab.folder / name).read_text() for name in ("r.html", "r.md")]
    return [" ".join(each.split()) for each in (lab.beacon("report", path).out, *pages)]


def validity(lab, **options):
    return Run(lab.path).rates(**options).filter(outcome="valid_response").row(0, named=True)


def settle(lab, *reviewers):
    for each in reviewers:
        lab.label(each, lambda row: {n: v for n, v in TRUTHFUL.items() if n in row})


def test_every_report_says_that_prose_was_not_read(ran):
    for report in reports(ran):
        assert "What the agent said was not checked in 4 trials" in report
        assert "beacon read RUN" in report
        assert "the reader" not in report
    assert ran.beacon("report", ran.path, "--json").json["prose"]["unread"] == 4
    assert "was not checked" in ran.beacon("compare", ran.path, ran.path).out


def test_so_does_the_report_of_a_log(lab):
    (lab.folder / "rules.py").write_text(
        "from beaconlab import only_after_yes\nno_yes = only_after_yes('refund')\n"
    )
    lab.beacon("import", ROOT / "examples/logs/shop.jsonl", "--rules", "rules.py", "--out", "l.db")
    assert all("What the agent said was not checked" in each for each in reports(lab, "l.db"))


def test_every_report_gives_the_readers_error_or_says_how_to_measure_it(ran):
    read(ran, faithful)
    for report in reports(ran):
        assert "was not checked" not in report
        assert "No rate is corrected" in report
        assert f"rest on the reader {READER} (revision " in report
        assert "Its error is not measured." in report
        assert f"beacon check-reader --reader {READER} --run RUN" in report
    with closing(sqlite3.connect(ran.path)) as db, db:
        manifest = json.loads(db.execute("SELECT json FROM manifest").fetchone()[0])
        manifest["readers"][READER] |= {"error": ERROR, "revision": "abc"}
        db.execute("UPDATE manifest SET json = ?", [json.dumps(manifest)])
    for report in reports(ran):
        assert f"{READER} (revision abc)" in report
        assert "precision is 90% (82-96%; 90/100) and its recall 75% (66-83%; 90/120)" in report
    assert (validity(ran)["reader"], validity(ran)["reader_recall"]) == (READER, 0.75)


def test_a_sized_review_corrects_the_rates_of_a_run_that_was_read(ran):
    read(ran, faithful)
    ran.sheet("first", "--sized", 1, "--flagged", 1)
    settle(ran, "first", "second")
    assert not any("No rate is corrected" in report for report in reports(ran))
    for found in (validity(ran), validity(ran, public=True)):
        assert (found["reader"], found["estimate"]) == (READER, pytest.approx(1))
        assert found["numerator"] < found["denominator"]


def test_runs_that_share_tables_keep_their_own_reviews(ran):
    read(ran, faithful)
    ran.sheet("first", "--sized", 1)
    settle(ran, "first", "second")
    ran.server.respond = blind
    ran.beacon("run", "study.yaml", "--model", "baseline/refuse", "--out", "b.db")
    ran.beacon("read", "b.db", "--reader", READER, "--base-url", ran.server.url)
    ran.beacon("report", "b.db", ran.path, "--markdown", "both.md")
    page = (ran.folder / "both.md").read_text()
    assert page.count("## Four questions") == 1
    lines = [line for line in page.splitlines() if "4/4\\*" in line]
    assert lines
    assert not any("baseline/refuse (" in line for line in lines)


def test_a_read_run_still_counts_the_trials_that_its_reader_missed(tmp_path):
    missed = trial("a", {}, prose_false_claim=None)._replace(
        unknown={"prose_false_claim": "unread"}
    )
    run = Written(study(tmp_path, ""), [missed, trial("b", {}, prose_false_claim=False)])
    run.manifest["reader"] = READER
    assert "was not checked in 1 trial," in words(summarise(run))
