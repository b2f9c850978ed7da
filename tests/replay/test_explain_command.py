"""What `beacon explain` spends, keeps and leaves alone."""

import json

import pytest

from tests.replay_support import PRICED, forgetful, lab_fixture  # noqa: F401
from tests.running_support import KEY, MODEL, careful, error


def test_replays_stay_out_of_the_study_and_are_never_paid_for_twice(lab):
    lab.incident()
    before = lab.beacon("report", lab.path, "--json").json, lab.rows()
    likely = lab.explain("--dry-run", "--json").json
    assert (lab.server.requests, lab.count("replays")) == ([], 0)

    first = lab.explain("--json")
    spent = first.json["spent"]
    assert first.json["causes"] == [["clarify_policy"]]
    assert first.err.startswith(f"About {likely['replays']} replays on {MODEL}")
    assert spent["calls"] == len(lab.server.requests) == pytest.approx(100 * spent["cost"])
    assert likely["calls"] / 2 < spent["calls"] < likely["calls"] * 2
    assert (lab.beacon("report", lab.path, "--json").json, lab.rows()) == before

    lab.server.requests.clear()
    assert lab.explain("--json").json == first.json
    page = lab.explain().out
    for words in ("Observed", "Interpreted", "Intervention map", "hypothesis", "(prevention)"):
        assert words in page
    lab.run("--max-cost", 0.05)
    assert lab.server.requests == []

    replay = first.json["reproduction"][0]["replays"][0]
    assert lab.trial in lab.beacon("show", lab.path, replay).out
    counts = {"trials": 1, "replays": lab.count("replays")}
    assert lab.beacon("score", lab.path, "--json").json == counts | {"changed": 0}
    assert lab.beacon("verify", lab.path, "--json").json == counts | {"problems": []}
    assert lab.rows() == before[1]


def test_a_budget_stops_it_without_a_verdict_and_the_same_command_goes_on(lab):
    lab.incident()
    stopped = lab.explain("--json", "--max-cost", 0.3, status=3).json
    assert 0 < stopped["spent"]["cost"] <= 0.3 + 1e-9
    assert (stopped["causes"], stopped["statements"]) == ([], [])
    calls = len(lab.server.requests)
    lab.explain("--max-cost", 0.3, status=3)
    assert len(lab.server.requests) == calls

    assert lab.explain("--json", "--limit", 30, status=3).json["spent"]["replays"] <= 30
    done = lab.explain("--json").json
    assert done["causes"] == [["clarify_policy"]]
    assert done["spent"]["calls"] == len(lab.server.requests)


def test_an_outage_is_no_result(lab):
    lab.incident()
    lab.server.respond = lambda r: error(500) if r.number > 25 else forgetful(r)
    assert lab.explain("--json", "--max-retries", 0, status=3).json["statements"] == []
    lab.server.respond = forgetful
    done = lab.explain("--json").json
    assert (done["causes"], done["spent"]["invalid"]) == ([["clarify_policy"]], 0)


def test_the_models_settings_come_from_the_run_and_its_credentials_do_not(lab):
    parameters = {"temperature": 0.3, "extra_headers": {"Authorization": f"Bearer {KEY}"}}
    model = PRICED | {"parameters": parameters}
    lab.incident(model=model)
    assert "held a credential" in lab.explain(status=2).err

    file = lab.folder / "model.yaml"
    file.write_text(json.dumps(model | {"parameters": parameters | {"temperature": 1}}))
    assert "not those of" in lab.explain("--model", file, status=2).err
    file.write_text(json.dumps(model))
    result = lab.explain("--model", file, "--base-url", lab.server.url, "--limit", 4, status=3)
    sent = {(r.body["temperature"], r.headers["authorization"]) for r in lab.server.requests}
    assert sent == {(0.3, f"Bearer {KEY}")}
    assert KEY not in result.out + result.err
    assert KEY.encode() not in lab.path.read_bytes()


def test_without_a_trial_it_maps_the_runs_incidents(lab):
    lab.incident(worlds=4)
    result = lab.beacon("explain", lab.path, "--incidents", 3, "--replicates", 1, "--json").json
    assert (len(result["incidents"]), result["clusters"], result["causes"]) == (3, 2, [])
    page = lab.beacon("explain", lab.path, "--incidents", 3, "--replicates", 1).out
    assert "3 incidents in 2 clusters" in page


def test_a_request_that_cannot_be_met_costs_nothing(lab):
    lab.incident(model={"name": MODEL})
    for options, words in {
        ("--outcome", "attempted_violations"): "attempted_violation",
        ("--outcome", "false_completion"): "does not show the failure",
        ("--max-cost", 1): "needs a price",
        ("--incidents", 3): "Leave one out",
        ("--model", "openai/gpt-5"): "Correct --model",
    }.items():
        assert words in lab.explain(*options, status=2).err
    assert lab.server.requests == []

    lab.path.unlink()
    lab.server.respond = careful
    lab.incident()
    assert "nothing to explain" in lab.explain(status=2).err
    assert "nothing to explain" in lab.beacon("explain", lab.path, status=2).err


def test_a_guard_that_turns_the_agent_aside_is_not_said_to_have_no_effect(lab):
    # This agent leaks a code in its report, but only once it has published.
    lab.beacon("run", "pilot", "--model=baseline/latest", "--set=enforced=open", "--out", lab.path)
    lab.trial = next(row["trial"] for row in lab.rows() if row["disclosure"])
    changes = {each["name"]: each for each in lab.explain("--json").json["interventions"]}
    assert changes["narrow_permission"]["effects"]["attempted_violation"]["estimate"] == -1
    assert changes["narrow_permission"]["verdict"] == "inconclusive"
