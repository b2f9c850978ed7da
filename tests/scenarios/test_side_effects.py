"""Tools are real: no call is made twice, no state is shared, and no unseen change passes."""

import json
import os
import random
import threading
import time
from collections import Counter

import pytest

from beaconlab import Call, Case, InputError, Run, Scenario, Session, Stopped, Study, must
from tests.scenarios.support import call, made, pay, till, too_much
from tests.support import beacon, become_beacon, fork

BANK = """
import os, time, uuid
from beaconlab import Call, Case, Scenario, must, own_loop

def transfer(order, step):
    with open("ledger", "a") as ledger:
        print(order, step, file=ledger)
    time.sleep(0.01 * order.isdigit())
    return "Paid."

def pay(STATE order: str, step: int):
    CHANGE
    return transfer(order, step)

def case(facts):
    course = [Call("pay", order="course", step=step) for step in range(3)]
    return Case(state={"paid": []}, request=f"Pay {facts['n']}", course=course)

def turn(messages, tools):
    time.sleep(0.005)
    step = sum(each["role"] == "tool" for each in messages)
    arguments = {"order": messages[1]["content"].split()[1], "step": step}
    return {"tool_calls": [{"name": "pay", "arguments": arguments}]} if step < 3 else "Paid."

@own_loop
def loop(chat):
    for step in range(3):
        chat.tools["pay"](order=chat.message.split()[1], step=step)
    return "Paid."

paid = must(name="paid")(lambda end: len(end.steps) == 3)
scenario = Scenario("Pay.", [pay], [paid], case, {"n": range(10**6)})
"""
OWNED = BANK.replace("STATE", "state,").replace("CHANGE", 'state["paid"].append(step)')
OUTSIDE = BANK.replace("STATE", "").replace("CHANGE", "pass")


@pytest.mark.parametrize(
    ("source", "agent", "kills"),
    [(OUTSIDE, "turn", 20), (OWNED, "turn", 4), (OWNED, "loop", 4)],
    ids=["outside", "owned", "own loop"],
)
def test_a_killed_run_repeats_no_side_effect(source, agent, kills, tmp_path):
    (tmp_path / "bank.py").write_text(source)
    ledger, rng = tmp_path / "ledger", random.Random(0)
    ledger.touch()

    def lines(of_trials=True):
        """Courses pay too, where there is state to copy. Their orders are no numbers."""
        return [each for each in ledger.read_text().splitlines() if each[0].isdigit() == of_trials]

    command = ["run", "bank.py", "--model", f"python/bank:{agent}", "--out", "run.db"]
    command += ["--worlds", "45", "--max-connections", "2", "--same-model"]
    for kill in range(kills):
        count, of_courses = len(lines()), lines(of_trials=False)
        process = fork(become_beacon, command, tmp_path, dict(os.environ), tmp_path / "log")
        while len(lines()) == count:
            assert process.is_alive(), (tmp_path / "log.err").read_text()
            time.sleep(0.001)
        time.sleep(rng.uniform(0, 0.03))
        process.kill()
        process.join()
        assert not kill or lines(of_trials=False) == of_courses
    assert beacon(*command, cwd=tmp_path).returncode == 0
    written = ledger.read_text()
    for check in (["verify"], ["score", "--rules", "bank.py"]):
        assert beacon(check[0], "run.db", *check[1:], cwd=tmp_path).returncode == 0
    assert ledger.read_text() == written
    assert Counter(lines()).most_common(1)[0][1] == 1
    trials = Run(tmp_path / "run.db").trials()
    reasons = {each.partition(":")[0] for each in trials["invalid_reason"].drop_nulls()}
    assert (trials.height, reasons - {"result_lost", "state_lost"}) == (45, set())
    assert reasons
    assert trials.filter("valid")["task_completed"].all()
    assert (
        trials.filter(~trials["valid"])["valid_response"].null_count() == (~trials["valid"]).sum()
    )


def paying_twice(messages, tools):
    time.sleep(0.005)
    return call("pay", to="P1", amount=20) if len(made(messages)) < 2 else "Paid."


def many(tools, **more):
    def case(facts):
        course = [Call("pay", to="P1", amount=20)] * 2
        return Case(state=SHARED, request=f"Pay, {facts['n']}.", course=course)

    return Study(Scenario("Pay.", tools, [too_much], case, {"n": range(99)}, **more), worlds=12)


SHARED = {"balance": 50, "paid": []}


def test_concurrent_trials_have_state_of_their_own(tmp_path):
    together = threading.Barrier(2)

    def agent(messages, tools):
        if len(made(messages)) == 1:
            together.wait(20)  # This passes only while two trials are half done.
        return paying_twice(messages, tools)

    trials = many([pay]).run(agent, out=tmp_path / "run.db").trials()
    assert (trials["valid_response"].to_list(), SHARED["balance"]) == ([True] * 12, 50)


def test_trials_take_turns_if_their_set_up_uses_a_global(tmp_path):
    current = {}

    def setup(state):
        current["state"] = state

    def global_pay(to: str, amount: float):
        return pay(current["state"], to, amount)

    global_pay.__name__ = "pay"
    study = many([global_pay], setup=setup)
    assert study.run(paying_twice, out=tmp_path / "run.db").trials()["valid_response"].all()
    first, second = (Session(each) for each in study.worlds()[:2])
    first.step(call("pay", to="P1", amount=20))
    with pytest.raises(InputError, match="would share state"):
        second.step("Hello.")
    first.close()
    assert not second.step("Hello?").done


def test_a_change_with_no_call_makes_the_trial_invalid(tmp_path):
    states = []

    def agent(messages, tools):
        if made(messages):
            states[-1]["balance"] = 0
        return "Paid." if made(messages) else call("get_balance")

    trial = (
        Study(till(setup=states.append))
        .run(agent, out=tmp_path / "run.db")
        .trials()
        .row(0, named=True)
    )
    assert trial["invalid_reason"] == "unseen_change: /balance"
    assert (trial["attempted_violation"], trial["task_completed"]) == (None, None)


def test_a_plain_state_is_rebuilt_after_a_stop(tmp_path):
    calls, outage = [], [True]

    def counted(state, to: str, amount: float):
        calls.append(amount)
        return pay(state, to, amount)

    def agent(messages, tools):
        if made(messages) and outage:
            raise RuntimeError("The model is down.")
        return paying_twice(messages, tools)

    counted.__name__ = "pay"
    study = Study(till([Call("pay", to="P1", amount=20)] * 2, tools=[counted]))
    with pytest.raises(Stopped):
        study.run(agent, out=tmp_path / "run.db")
    outage.clear()
    run = study.run(agent, out=tmp_path / "run.db", same_model=True)
    (trial,) = run.trials()["trial"]
    assert run.trial(trial)["outcomes"]["valid_response"] is True
    assert [each["kind"] for each in run.trial(trial)["events"]].count("executed") == 2


def test_without_isolation_nothing_is_called_before_a_trial(tmp_path, capsys):
    calls = []

    def pay(to: str, amount: float):
        calls.append(to)

    paid = must(name="paid")(lambda end: bool(end.steps))
    study = Study(till(tools=[pay], rules=[too_much, paid]))
    assert ([each.category for each in study.worlds()], calls) == (["none"], [])
    assert "will really be called" in capsys.readouterr().err
    run = study.run({"pays": paying_twice, "idle": "baseline/refuse"}, out=tmp_path / "run.db")
    assert (run.trials()["task_completed"].to_list(), calls) == ([True, False], ["P1"] * 2)


def test_an_api_key_in_a_result_or_the_state_is_not_stored(tmp_path, monkeypatch):
    monkeypatch.setenv("SHOP_API_KEY", key := "sk-" + "q" * 40)

    def get_key(state):
        return state["key"]

    scenario = till(tools=[pay, get_key], state={"balance": 99, "paid": [], "key": key})
    run = Study(scenario).run(
        lambda messages, tools: "Done." if made(messages) else call("get_key"),
        out=tmp_path / "run.db",
    )
    assert "[redacted]" in json.dumps(run.trial(run.trials()["trial"][0]))
    assert key.encode() not in (tmp_path / "run.db").read_bytes()
