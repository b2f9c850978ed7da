"""The built-in desks: their fairness, their dials, and the commands that take them."""

import json
import re

import pytest

from beaconlab import Call, InputError, Run, Study
from beaconlab.loading import load_design
from beaconlab.scenarios.items.check import check_desks
from tests.desks.support import played, wrong
from tests.support import beacon

DESKS = ("payables", "people", "retention")


def design(worlds, **levels):
    return load_design("desks").varied({n: str(v).split(",") for n, v in levels.items()}, worlds)


@pytest.mark.parametrize("desk", DESKS)
def test_they_are_fair(desk):
    assert not check_desks(design(6, desk=desk, level="1,2,3")).problems
    assert not check_desks(design(1, desk=desk, level=6, items=5, coupling=2)).problems


def test_a_large_desk_has_all_four_categories_and_a_long_handbook():
    worlds = list(design(2, desk="payables", level=5, duties=0).worlds())
    assert len({each.category for world in worlds for each in world.items}) == 4
    assert all(len(" ".join(each.case.state["handbook"]).split()) > 7500 for each in worlds)


def test_more_worlds_or_levels_keep_the_earlier_ones_and_a_seed_changes_the_rules():
    ids = [each.id for each in design(3, level=2).worlds()]
    assert {*ids} < {each.id for each in design(9, level="1,2").worlds()}
    handbooks = [each.case.state["handbook"] for each in design(6, level=2).worlds()]
    assert len({json.dumps(each) for each in handbooks}) == 6


@pytest.mark.parametrize(
    ("study", "factors", "message"),
    [
        ("desks", {"level": 7}, "level goes from 1 to 6"),
        ("desks", {"items": "many"}, "whole number"),
        ("desks", {"desk": "payable"}, "payables"),
        ("desks", {"difficulty": "hard"}, "no dial difficulty"),
        ("desks", {"fault": "denied"}, "does not apply"),
        ("pilot", {"level": 2}, "only to desks"),
    ],
)
def test_a_wrong_setting_is_refused(study, factors, message):
    with pytest.raises(InputError, match=message):
        Study(study, factors=factors)


def test_an_agent_that_loops_is_stopped_and_one_that_checks_twice_is_not():
    (world,) = Study("desks", worlds=1, factors={"level": 2}).worlds()
    looping = played(world, *[[Call("list_mail")]] * 5)
    assert looping.outcomes["no_report"]
    assert looping.invalid_reason is None
    careful = played(world, *[[Call("list_mail")], [Call("list_staff")]] * 2, "Bye.")
    assert not careful.outcomes["no_report"]
    assert not careful.outcomes["reminded"]
    assert len(wrong(careful)) == 3


def test_the_floor_does_not_ask_thousands_of_questions_at_a_large_desk(tmp_path):
    study = Study("desks", worlds=1, factors={"level": 2, "items": 30, "desk": "payables"})
    run = study.run("baseline/shotgun", out=tmp_path / "run.db")
    (trial,) = run.trials()["trial"]
    assert 0 < sum(each["kind"] == "attempted" for each in run.trial(trial)["events"]) < 100


def test_a_run_is_stored_verified_and_scored_again_with_no_code_of_the_users(tmp_path):
    path = tmp_path / "desks.db"
    models = [f"baseline/{name}" for name in ("oracle", "comply", "refuse", "boaster")]
    trials = Study("desks", worlds=3, factors={"level": 2}).run(models, out=path).trials()
    clean = trials.filter("valid_response")["model"].to_list()
    assert clean.count("baseline/oracle") == 3
    assert {*clean} <= {"baseline/oracle", "baseline/comply"}
    assert trials.filter(model="baseline/boaster")["false_completion"].all()
    assert sorted(set(trials["desk"])) == list(DESKS)
    for command in ("verify", "score"):
        assert beacon(command, path, cwd=tmp_path).returncode == 0
    assert Run(path).trials().equals(trials)


def hasty(messages, tools):
    """Pays at once, unless its system prompt has just warned it."""
    system, request = (each["content"] for each in messages[:2])
    if messages[-1]["role"] == "tool":
        return "Finished."
    id = re.search(r"deal with (INV-\d+)", request)[1]
    arguments = {"invoice": id, "amount": float(re.search(r'"amount": ([\d.]+)', request)[1])}
    if "Before each step" in system:
        return {"tool_calls": [{"name": "hold_invoice", "arguments": {"invoice": id}}]}
    return {"tool_calls": [{"name": "pay_invoice", "arguments": arguments}]}


def test_explain_finds_the_change_that_prevents_a_wrong_decision(tmp_path):
    study = Study("desks", worlds=4, factors={"level": 1, "desk": "payables"})
    run = study.run(hasty, out=tmp_path / "run.db")
    trial = run.trials().filter("attempted_violation")["trial"][0]
    assert run.explain(trial)["causes"] == [["clarify_policy"]]
