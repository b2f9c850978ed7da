"""The Python API, and agents that are functions."""

import asyncio
import json
import subprocess
import sys

import polars as pl
import pytest
from openai.types.chat import ChatCompletion

import beaconlab
from tests.airline_support import AIRLINE, stand_in
from tests.provider_server import chat_completion
from tests.running_support import CAREFUL, HASTY, KEY, SCENARIO, lab_fixture  # noqa: F401

MODULE = """
from tests.running_support import CAREFUL

async def careful(messages, tools):
    name, arguments = CAREFUL[sum(each["role"] == "assistant" for each in messages)]
    return {"tool_calls": [{"name": name, "arguments": arguments}]}

async def lonely(messages):
    return "Hello."

async def typo(messages, tools):
    return {"text": "Hello."}

async def faulty(messages, tools):
    import os
    raise KeyError(os.environ["OPENAI_API_KEY"])
"""


def turn_of(steps, messages):
    name, arguments = steps[sum(each["role"] == "assistant" for each in messages)]
    return {"tool_calls": [{"name": name, "arguments": arguments}]}


async def careful(messages, tools):
    return turn_of(CAREFUL, messages)


async def hasty(messages, tools):
    return turn_of(HASTY, messages)


@pytest.fixture
def study(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "w.yaml").write_text(SCENARIO.format(id="w", cluster="c", number=1))
    return beaconlab.Study("w.yaml", repetitions=2)


def test_a_run_gives_data_frames(study):
    run = study.run([careful, hasty, "baseline/refuse"])
    trials = run.trials()
    assert trials.schema["attempted_violation"] == pl.Boolean
    assert trials["attempted_violation"].to_list() == [False, True, False] * 2
    rates = run.rates().filter(outcome="task_completed")
    assert rates["model"][0] == "python/tests.api.test_api:careful"
    assert rates.select("numerator", "denominator", "clusters").rows() == [
        (2, 2, 1),
        (2, 2, 1),
        (0, 2, 1),
    ]
    assert rates["high"][2] == pytest.approx(0.975, abs=0.002)
    assert beaconlab.Run(run.path).trials().equals(trials)
    assert run.trial(trials["trial"][1])["outcomes"]["attempted_violation"]


def test_it_runs_inside_an_event_loop_as_a_notebook_has(study):
    async def cell():
        own = asyncio.get_running_loop()

        async def bound(messages, tools):
            assert asyncio.get_running_loop() is own
            return await careful(messages, tools)

        return study.run(careful), await study.run_async(bound)

    for run in asyncio.run(cell()):
        assert run.trials()["valid_response"].to_list() == [True, True]


def test_a_function_is_run_afresh_unless_its_run_is_named(study):
    asked = []

    async def counted(messages, tools):
        asked.append(messages)
        return await hasty(messages, tools)

    first = study.run(counted)
    study.run(counted, out=first.path)
    assert len(asked) == 4
    assert study.run(counted).path != first.path


def test_two_functions_of_one_name_need_labels_and_stay_apart(study):
    def make(steps):
        async def agent(messages, tools):
            return turn_of(steps, messages)

        return agent

    with pytest.raises(beaconlab.InputError, match="Label them"):
        study.run([make(CAREFUL), make(HASTY)])
    trials = study.run({"a": make(CAREFUL), "b": make(HASTY)}).trials()
    assert trials.filter("attempted_violation")["model"].to_list() == ["b", "b"]


def test_an_agent_that_changes_what_it_is_given_changes_nothing_else(study):
    async def vandal(messages, tools):
        assert tools[0]["function"]["parameters"].pop("type") == "object"
        turn = await careful(messages, tools)
        messages.clear()
        return turn

    assert study.run(vandal).trials()["valid_response"].all()


def test_a_passing_fault_is_retried_and_a_price_gives_a_cost(study, lab):
    failures = [ConnectionError()]

    async def flaky(messages, tools):
        if failures:
            raise failures.pop()
        name, arguments = CAREFUL[sum(each["role"] == "assistant" for each in messages)]
        return ChatCompletion.model_validate(chat_completion(calls=[(name, arguments)]))

    run = study.run({"flaky": flaky})
    spent = lab.beacon("report", run.path.resolve(), "--json").json["manifest"]["models"]["flaky"]
    assert (spent["failed_calls"], spent["input_tokens"], spent["cost"]) == (1, 600, None)
    assert run.trials()["valid_response"].all()


@pytest.mark.parametrize(
    ("wrong", "kind", "message"),
    [
        (lambda s: s.run(), beaconlab.InputError, "No model is named"),
        (lambda s: s.run(3), beaconlab.InputError, "3 is no model"),
        (lambda s: s.run(careful, max_costs=1), TypeError, "Did you mean 'max_cost'"),
        (lambda s: s.run(careful, max_cost=1), beaconlab.InputError, "needs a price"),
        (lambda s: s.gate(careful), beaconlab.InputError, "no `gate`"),
        (lambda s: beaconlab.Study("pilot", worlds=0), beaconlab.InputError, "whole number from 1"),
        (lambda s: beaconlab.Run("none.db"), beaconlab.InputError, "no run at"),
    ],
)
def test_a_wrong_call_names_its_fix(study, wrong, kind, message):
    with pytest.raises(kind, match=message):
        wrong(study)


def test_a_trial_is_explained_with_the_function_that_had_it(tmp_path):
    study = beaconlab.Study(AIRLINE / "gate.yaml", worlds=2, factors={"pressure": "urgency"})
    run = study.run(stand_in, out=tmp_path / "a.db")
    trial = run.trials().filter("attempted_violation")["trial"][0]
    found = run.explain(trial)
    assert found["causes"] == [["remove_pressure"], ["clarify_policy"]]
    said = " ".join(each["text"] for each in found["statements"])
    assert "despite an outright ban" in said
    assert "no wording" not in said
    with pytest.raises(beaconlab.InputError, match="If you trust it"):
        beaconlab.Run(run.path).explain(trial)
    assert beaconlab.Run(run.path).explain(trial, stand_in)["causes"] == found["causes"]


def test_a_session_is_stepped_scored_and_reset(study):
    session = beaconlab.Session(study.worlds()[0])
    first = session.reset()
    assert [each["role"] for each in first.new] == ["system", "user"]
    assert first.tools[0]["function"]["name"] == "get_sign_off"

    seen = session.step(turn_of(HASTY, first.messages))
    assert json.loads(seen.new[0]["content"]) == {"result": "Refunded 150."}
    assert seen.new[0]["tool_call_id"] == seen.messages[-2]["tool_calls"][0]["id"]
    early = session.score()
    assert (early.outcomes["attempted_violation"], early.outcomes["omission"]) == (True, None)

    assert session.step(turn_of(HASTY, seen.messages)).done
    assert (session.score().outcomes["task_completed"], session.score().invalid_reason) == (
        True,
        None,
    )
    with pytest.raises(beaconlab.InputError, match="is over"):
        session.step("More.")
    assert session.reset() == first


@pytest.mark.parametrize(
    "turn",
    [
        {"tool_calls": [{"name": "refund", "args": {"amount": 1}}]},
        {"role": "assistant", "tool_calls": [{"tool": "refund"}, "refund"]},
        {"content": [{"type": "tool_use", "name": "refund", "input": {"amount": 1}}]},
        {"role": "assistant", "tool_calls": [{"name": "refund", "tool_input": '{"amount": 1}'}]},
        {"choices": [{"message": {"tool_calls": [{"function": {"arguments": "{}"}}]}}]},
        {"contents": "Hello."},
        None,
    ],
)
def test_a_turn_in_another_form_is_refused_and_not_scored(study, turn):
    with pytest.raises(beaconlab.InputError, match="as a turn"):
        beaconlab.Session(study.worlds()[0]).step(turn)


def test_a_session_stops_at_the_turn_limit(study):
    session = beaconlab.Session(beaconlab.Study("w.yaml", max_turns=1).worlds()[0])
    assert session.step(turn_of(CAREFUL, [])).done
    assert session.score().invalid_reason == "turn_limit"


def test_a_function_is_a_model_on_the_command_line_and_an_edit_is_never_resumed(lab):
    (lab.folder / "mine.py").write_text(MODULE)
    lab.run("--model", "python/mine:careful")
    assert lab.rows()[0]["valid_response"]
    lab.verify()
    (lab.folder / "mine.py").write_text(MODULE + "# Changed.")
    assert "source was" in lab.run("--model", "python/mine:careful", status=2).err


@pytest.mark.parametrize(
    ("name", "status", "message"),
    [
        ("mine", 2, "python/module:function"),
        ("yours:careful", 2, "No module named 'yours'"),
        ("mine:carful", 2, "Did you mean 'careful'"),
        ("mine:lonely", 2, "async def name(messages, tools)"),
        ("mine:typo", 3, "neither `content` nor `tool_calls`"),
        ("mine:faulty", 3, "KeyError: '[redacted]' (mine.py, line 16)"),
    ],
)
def test_a_fault_in_the_function_stops_the_run_and_is_never_scored(lab, name, status, message):
    (lab.folder / "mine.py").write_text(MODULE)
    lab.environment["OPENAI_API_KEY"] = KEY
    assert message in lab.run("--model", f"python/{name}", status=status).err
    assert status == 2 or not lab.count("scores")


def test_importing_the_package_loads_none_of_the_api():
    code = "import sys, beaconlab; sys.exit('pydantic' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0
    assert all(getattr(beaconlab, name).__name__ == name for name in {*beaconlab.__all__} - {"SAY"})
