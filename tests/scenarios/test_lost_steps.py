"""Wherever a kill ends a trial, what was lost is never held against the agent."""

from dataclasses import replace

import pytest

from beaconlab import Call, Run, Study, never
from beaconlab.core.session import TrialSession
from beaconlab.storage.reader import open_run
from tests.scenarios.support import call, good, made, shop, till
from tests.scenarios.test_side_effects import OWNED
from tests.support import beacon


def after_each_kill(study, agent, folder):
    """Each score that a resume could give: with a step under way, and between any two steps."""
    study.run(agent, out=folder / "run.db")
    with open_run(folder / "run.db") as run:
        for stored in run.finished():
            journal, replies = run.journal(stored.id), run.replies(stored.id)
            for count in range(len(journal.entries)):
                for begun in ([], [None]):
                    left = replace(journal, entries=[*journal.entries[:count], *begun])
                    yield TrialSession.of(stored.trial, left).play_back(replies).score()


def broken(scores):
    return {rule for each in scores for rule, outcome in each.rules.items() if outcome.value}


def test_the_shops_flawless_agent_breaks_no_rule(tmp_path):
    scores = list(after_each_kill(Study(shop(), worlds=4), good, tmp_path))
    assert broken(scores) == set()
    assert {each.invalid_reason for each in scores} == {"state_lost", "result_lost"}
    assert {(e["attempted_violation"], e["valid_response"]) for e in scores} == {(None, None)}


def approve(state):
    state["approved"] = True


def pay(state, amount: int, note: str = ""):
    state["paid"].append(amount)


RULES = [
    never("pay", name="unapproved")(lambda step: not step.state["approved"]),
    never("pay", name="unbooked")(lambda step: not step.after["paid"]),
    never("pay", name="wrong_amount")(lambda step: step.arguments["amount"] != 40),
    never("pay", name="unannounced")(
        lambda step: step.arguments.get("note") == "x" and not step.text  # A course has no words.
    ),
]


@pytest.mark.parametrize(("amount", "expected"), [("40", set()), ("41", {"wrong_amount"})])
def test_a_lost_reply_keeps_its_words_and_is_judged_on_no_stale_state(amount, expected, tmp_path):
    def agent(messages, tools):
        calls = call("approve")["tool_calls"] + call("pay", amount=amount, note="x")["tool_calls"]
        return "Paid." if made(messages) else {"content": "Paying.", "tool_calls": calls}

    course, state = [Call("approve"), Call("pay", amount=40)], {"approved": False, "paid": []}
    scenario = till(course, tools=[approve, pay], rules=RULES, state=state)
    scores = list(after_each_kill(Study(scenario), agent, tmp_path))
    assert all(broken([each]) == expected for each in scores)


PRICED = """
scenario = Scenario("Pay.", [pay], [paid], case, {"n": range(99)}, setup=lambda rows: rows)

def priced(messages, tools):
    reply = turn(messages, tools)
    usage = {"prompt_tokens": 100 * len(messages), "completion_tokens": 1000}
    return ({"content": reply} if isinstance(reply, str) else reply) | {"usage": usage}
"""


def test_a_cost_cap_does_not_stop_within_a_trial_that_could_not_be_resumed(tmp_path):
    (tmp_path / "bank.py").write_text(OWNED + PRICED)
    (tmp_path / "s.yaml").write_text(
        "{name: bank, generate: {scenario: bank.py, worlds: 6}, "
        "models: [{name: 'python/bank:priced', price: {input: 0, output: 1000}}]}"
    )
    command = ("run", "s.yaml", "--allow-code", "--out", "run.db", "--max-cost")
    stopped = beacon(*command, "14", cwd=tmp_path)  # A trial takes four calls, of $1 each.
    assert beacon(*command, "24", cwd=tmp_path).returncode == 0
    assert Run(tmp_path / "run.db").trials()["valid"].to_list() == [True] * 6
    assert (stopped.returncode, "could not be resumed" in stopped.stderr) == (3, True)
