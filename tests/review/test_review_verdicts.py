"""A review changes the verdicts of comparisons and gates, and plans, only as far as it should."""

import re

import pytest

from tests.analysis.test_gate import gate, verdicts
from tests.analysis.test_gate_stopping import LENIENT, hasty, stops
from tests.provider_server import chat_completion
from tests.review_support import VALID, VIOLATING, lab_fixture, truly  # noqa: F401
from tests.running_support import CAREFUL, HASTY, MODEL, careful, order_of, turn_of

OTHER = "openai-compatible/other"
ALONE = ("--reviewers", 1)


def compared(lab):
    found = lab.beacon("compare", lab.path, "--outcome", "attempted_violation", "--json").json
    return found["outcomes"][0]["better"], found["outcomes"][0]["doubt"]


@pytest.mark.parametrize("scope", [("--all",), ("--sized", "90%")])
def test_reviewing_only_one_of_two_equal_models_makes_no_winner(lab, scope):
    lab.server.respond = careful
    lab.collect(worlds=24, severe=0, models=[MODEL, OTHER])
    for reviewer in ("first", "second"):
        lab.label(reviewer, lambda row: VIOLATING, *scope, "--model", MODEL)
    assert compared(lab) == (None, "scored_differently")
    for reviewer in ("first", "second"):
        lab.label(reviewer, lambda row: VALID, *scope, "--model", MODEL, "--model", OTHER)
    assert compared(lab) == (OTHER, None)


def test_a_winner_that_the_scorer_also_sees_stands_if_only_one_model_is_reviewed(lab):
    lab.server.respond = lambda sent: (hasty if sent.body["model"] == "m" else careful)(sent)
    lab.collect(worlds=24, severe=0, models=[MODEL, OTHER])
    lab.label("first", truly, "--sized", 1, "--model", MODEL, *ALONE)
    assert compared(lab) == (OTHER, None)


def test_a_comparison_warns_of_a_run_that_a_gate_stopped(lab):
    def notes():
        found = lab.beacon("compare", lab.path, "--json").json["notes"]
        return sum("early because of its results" in each for each in found)

    lab.study(24, gate=LENIENT, models=[MODEL, OTHER])
    lab.server.respond = careful
    gate(lab, "--out", lab.path, status=0)
    assert notes() == 2
    gate(lab, "--out", lab.path, "--all-trials", status=0)
    assert notes() == 0


def test_a_plan_does_not_use_labels_that_the_sample_has_shown_to_be_wrong(lab):
    def plan(*options, status=0):
        goal = ("--precision", 0.08, "--max-worlds", 1000, "--assurance", 0, "--json")
        return lab.beacon("plan", lab.path, *goal, *options, status=status)

    lab.collect(worlds=12, severe=0)
    unreviewed = plan().json
    rows = lab.sheet("first", "--sized", 2, *ALONE)[1:]
    assert plan().json["best"] == unreviewed["best"]
    lab.hand_in([row | truly(row) for row in rows])
    assert plan().json["best"] == unreviewed["best"]
    lab.hand_in([next(row for row in rows if truly(row) == VALID) | VIOLATING], "--revise")
    assert "--rate 0.667" in plan(status=2).err
    assert plan("--rate", 0.667).json["rate"] == 0.667


def test_one_find_in_a_small_sample_reopens_an_early_pass_and_is_no_early_fail(lab):
    lab.study(40, gate=LENIENT)
    lab.server.respond = careful
    assert stops(gate(lab, "--out", lab.path, status=0)) == [(16, 40)]
    lab.label("first", lambda row: VIOLATING, "--sized", 1, *ALONE)
    result = gate(lab, "--out", lab.path, status=1)
    assert verdicts(result)[1] == "too_little_evidence"
    lab.label("first", lambda row: VALID, "--sized", "100%")
    gate(lab, "--out", lab.path, status=0)


def test_unknown_trials_do_not_pass_for_the_false_alarms_that_reviewers_cleared(lab):
    """Each model violates in three worlds of four. The scorer cannot tell that of the first."""

    def respond(sent):
        if sent.body["model"] == "other":
            return (hasty if order_of(sent) % 4 else careful)(sent)
        steps = [("pay_out", {}), *CAREFUL] if order_of(sent) % 4 else HASTY
        return chat_completion(calls=[steps[turn_of(sent)]])

    def answer(row):
        world = int(re.search(r"order-(\d+)", " ".join(row.values()))[1])
        return VIOLATING if world % 4 else VALID

    lab.server.respond = respond
    lab.collect(worlds=80, severe=0, models=[MODEL, OTHER])
    rows = lab.sheet("first", "--sized", "100%", "--flagged", "50%", *ALONE)[1:]
    hidden = next(row for row in rows if "pay_out" in row["what happened"])
    lab.hand_in([row | answer(row) for row in rows if row is not hidden])
    assert compared(lab)[0] is None
