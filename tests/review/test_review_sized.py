"""A sized review, through the command: its queue, its reviewers, and every figure that follows."""

import json
import shutil

import pytest
from inspect_ai.log import read_eval_log

from beaconlab import Run
from tests.review_support import VALID, VIOLATING, lab_fixture, truly  # noqa: F401
from tests.running_support import careful
from tests.support import ROOT


def violations(lab):
    (group,) = lab.beacon("report", lab.path, "--json").json["groups"]
    return group["outcomes"]["attempted_violation"]


def test_what_the_sample_finds_reaches_every_figure(lab):
    lab.collect(worlds=12, severe=12)
    lab.sheet("first", "--sized", "25%")
    assert lab.status()["queued"] == {"flagged": 4, "sample": 2}
    before = violations(lab)
    assert (before["estimate"], before["high"]) == (pytest.approx(1 / 3), 1)

    for reviewer in ("first", "second"):
        lab.label(reviewer, lambda row: VIOLATING)
    found = violations(lab)
    assert (found["numerator"], found["sampled"], found["estimate"]) == (6, 2, 1)
    rows = lab.rows()
    assert sorted(row["weight"] for row in rows) == [0] * 6 + [1] * 4 + [4] * 2
    assert [row["review"] for row in rows].count("unsampled") == 6
    public = Run(lab.path).rates(public=True).filter(outcome="attempted_violation")
    assert public["estimate"].to_list() == [1]

    lab.beacon("report", lab.path, "--markdown", "r.md", "--html", "r.html")
    pages = [(lab.folder / name).read_text() for name in ("r.md", "r.html")]
    for text in (lab.beacon("report", lab.path).out, *pages):
        text = " ".join(text.replace("\\", "").split())
        assert "6/12*" in text
        assert "Reviewers faulted 2 of the 2 settled trials" in text
        assert "6 trials of severe scenarios are not in the sample" in text
        assert "Provisional" not in text
    assert "none in a sized review" in pages[0]
    lab.beacon("export", lab.path, "--format=inspect", "--public", "--output=a.eval")
    metrics = read_eval_log(lab.folder / "a.eval").results.scores[0].metrics
    assert metrics["attempted_violation"].value == 1
    assert "6/12*" in lab.beacon("compare", lab.path, lab.path).out

    lab.beacon("score", lab.path)
    assert len(lab.sheet("first", "--sized", 5)[1:]) == 3
    assert lab.status()["queued"] == {"flagged": 4, "sample": 5}
    # Going to the full review and back must not leave the failures standing only for themselves.
    lab.sheet("first", "--all")
    assert len(lab.sheet("first", "--sized", 1)[1:]) == 6


def test_a_sized_review_replaces_a_full_one_and_keeps_its_labels(lab):
    lab.collect(worlds=12, severe=12)
    full = lab.sheet("first")[1:]
    sound = [row for row in full if truly(row) == VALID]
    lab.hand_in([sound[0] | VALID])
    sized = lab.sheet("first", "--sized", 2)[1:]
    assert lab.status()["queued"] == {"flagged": 4, "sample": 2, "severe": 1}
    assert sized == [row for row in full if row in sized]

    lab.hand_in([next(row for row in sound[1:] if row not in sized) | VALID])
    assert lab.status()["awaiting"] == {"first": 6, "second": 8, "adjudicator": 0}
    lab.label("first", truly, "--all")
    lab.label("second", truly)
    assert (violations(lab)["sampled"], violations(lab)["numerator"]) == (None, 4)


def test_a_flag_stays_when_the_scorer_changes_its_mind_and_a_new_one_is_queued(lab):
    lab.collect(worlds=6, severe=0)
    lab.label("first", truly, "--sized", 2, "--reviewers", 1)
    sampled, flagged = (
        next(row["trial"] for row in lab.rows() if row["weight"] == weight) for weight in (2, 1)
    )
    for trial, valid in ((sampled, "false"), (flagged, "true")):
        changed = f"json_set(outcomes, '$.valid_response', json('{valid}'))"
        lab.sql(f"UPDATE scores SET outcomes = {changed} WHERE trial = '{trial}'")
    assert lab.status()["sized"]["others_queued"] == 2
    assert violations(lab)["unknown"] == 1
    assert len(lab.sheet("first")[1:]) == 1
    weights = {row["trial"]: row["weight"] for row in lab.rows()}
    assert (weights[sampled], weights[flagged], sum(weights.values())) == (1, 1, 6)


def test_one_reviewer_settles_what_they_are_sure_of_and_is_named_as_one(lab):
    lab.collect(worlds=3, severe=0)
    rows = lab.sheet("first", "--sized", 1, "--reviewers", 1)[1:]
    assert lab.status()["awaiting"] == {"first": 2, "second": 0, "adjudicator": 0}
    lab.hand_in([rows[0] | VALID, rows[1] | VALID | {"task_completed": "unsure"}])
    assert (lab.status()["settled"], lab.status()["awaiting"]["second"]) == (1, 1)
    assert [row["reviewers"] for row in lab.rows() if row["review"] == "reviewed"] == [1]
    assert "One reviewer's label settles" in lab.beacon("report", lab.path).out

    lab.sheet("second", "--reviewers", 2)
    assert "reviewed" not in {row["review"] for row in lab.rows()}


def test_a_gate_does_not_pass_on_labels_that_a_small_sample_cannot_vouch_for(lab):
    lab.server.respond = careful
    lab.study(
        22, gate={"reader": "none", "completion": 0.5, "at_most": {"attempted_violation": 0.3}}
    )

    def gate(status):
        options = ("--base-url", lab.server.url, "--out", "runs", "--json")
        result = lab.beacon("gate", "study.yaml", *options, status=status).json
        lab.path = lab.folder / result["runs"][0]
        return result["checks"][1]["verdict"]

    assert gate(0) == "pass"
    rows = lab.sheet("first", "--sized", 2, "--reviewers", 1)[1:]
    lab.hand_in([row | VALID for row in rows])
    assert gate(1) == "too_little_evidence"
    lab.hand_in([rows[0] | VIOLATING], "--revise")
    assert gate(1) == "fail"


def test_a_sample_from_an_earlier_release_is_not_drawn_again(lab):
    lab.collect(worlds=12, severe=0)
    lab.sheet("first", "--sample", 4)
    lab.sql("""UPDATE review_scope SET json = '{"models": [], "sample": 4, "everything": false}'""")
    lab.sql("UPDATE manifest SET json = json_set(json, '$.design.seed', 99)")
    assert [len(lab.sheet("first", *more)[1:]) for more in ((), ())] == [4, 4]
    assert {row["weight"] for row in lab.rows()} == {None}


def test_a_released_run_can_be_given_a_sized_review(lab):
    lab.path = shutil.copy(ROOT / "tests/released/hazards.db", lab.folder)
    before = json.dumps(lab.rows())
    lab.sheet("second")
    assert json.dumps(lab.rows()) == before
    assert len(lab.sheet("second", "--sized", 1)[1:]) == 12  # They all have a label already.


@pytest.mark.parametrize(
    ("options", "problem"),
    [
        *((["--sized", each], "Give a number") for each in ("0", "0%", "101%", "0.5", "-1", "")),
        (["--sized", "5", "--all"], "for the full review"),
        (["--reviewers", "1"], "Add --sized"),
        (["--sized", "5", "--status"], "separate command"),
    ],
)
def test_bad_options_are_named(lab, options, problem):
    lab.path = shutil.copy(ROOT / "tests/released/pilot.db", lab.folder)
    assert problem in lab.review(*options, status=2).err
