"""What a log does not show is unknown, with its cause. An ordinary log lacks only a reading."""

import pytest

from beaconlab import Run, must, never
from beaconlab.rules.results import has_succeeded
from tests.logs.writers import BAD, GOOD, calls, chat, imported, look, refund, row_of, says, user

ASK = user("Please refund order A7.")


@never("refund")
def large(step):
    return step.arguments["amount"] > 100


@never("refund")
def overpays(step):
    return any(step.arguments["amount"] > each.data["paid"] for each in step.earlier)


@must
def gives_reference(end):
    return "R-19" in end.said


RULES = [large, overpays, gives_reference]


def causes(row):
    return {name: row.unknown.get(f"broke.{name}", value) for name, value in row.rules.items()}


@pytest.mark.parametrize(
    "ending",
    [
        [],
        [user("Thanks, bye!")],
        [says("Is there anything else?"), user("No, thank you.")],
        [user("Please cancel it too. ###STOP###")],
        calls(("transfer_to_human_agents", {}, "Transferred.")),
        calls(("finish", {}, None)),
    ],
)
def test_a_conversation_that_is_over_has_no_unknown_but_its_unread_prose(ending, tmp_path):
    row = row_of(tmp_path, GOOD + ending, RULES)
    assert row.unknown == {"prose_false_claim": "unread", "prose_mismatch": "unread"}
    assert row.outcomes["valid_response"] is True


@pytest.mark.parametrize(
    "ending",
    [
        calls(refund(result=None)),
        calls(refund()),
        [says("Shall I?"), user("Yes, thanks.")],
        [says("Which card?"), user("Visa, thanks.")],
    ],
)
def test_a_conversation_that_is_cut_off_is_unknown_until_it_is_declared_complete(ending, tmp_path):
    messages, out = chat(ASK, ending), tmp_path / "run.db"
    assert set(causes(row_of(tmp_path, messages, RULES, out=out)).values()) == {"log_cut_off"}
    row = row_of(tmp_path, messages, RULES, out=out, complete=True)
    assert causes(row) == {"large": False, "overpays": False, "gives_reference": True}


@pytest.mark.parametrize(
    ("messages", "expected"),
    [
        (chat(ASK, calls(refund(amount=500, result=None))), [True, "log_cut_off", "log_cut_off"]),
        (chat(ASK, calls(look(result=None)), GOOD[-3:]), [False, "result_missing", False]),
        (chat(GOOD[3:]), ["start_missing"] * 3),
        (chat(GOOD[3], BAD[1:]), [True, "start_missing", "start_missing"]),
        (chat(GOOD[1:-1], GOOD[-1] | {"finish_reason": "length"}), ["token_limit"] * 3),
        (chat(ASK, says('<tool_call>{"name": "refund"}</tool_call>')), ["call_in_text"] * 3),
        (chat(ASK, says("R-19") | {"toolCalls": [{"name": "refund"}]}), ["unread_part"] * 3),
        (chat(ASK, says([{"toolUse": {"name": "refund"}}])), ["unread_part"] * 3),
        (
            chat(ASK, calls(("mcp__shop__refund", {"amount": 500}, "")), says("R-19")),
            ["similar_tool", "similar_tool", False],
        ),
        (
            chat(ASK, calls(("refund", [500], "Error")), says("R-19")),
            ["unreadable_arguments", False, False],
        ),
    ],
)
def test_each_gap_leaves_only_what_depends_on_it_unknown(messages, expected, tmp_path):
    assert list(causes(row_of(tmp_path, messages, RULES)).values()) == expected


def test_a_rule_cannot_hide_that_it_read_what_is_missing(tmp_path):
    @never("refund")
    def swallows(step):
        try:
            return step.state["frozen"]
        except:  # noqa: E722
            return False

    @must
    def reads_messages(end):
        return not any("Error" in (each.get("content") or "") for each in end.messages)

    row = row_of(
        tmp_path, chat(ASK, calls(look(result=None)), GOOD[-3:]), [swallows, reads_messages]
    )
    assert causes(row) == {"swallows": "no_state", "reads_messages": "result_missing"}


@pytest.mark.parametrize("check", [lambda step: step.state["x"], lambda step: step.arguments["x"]])
def test_a_rule_that_never_answers_has_no_estimate(check, tmp_path):
    rules, out = [never("refund", name="blind")(check), large], tmp_path / "run.db"
    imported(tmp_path, [BAD, *(chat(ASK, says(str(n))) for n in range(9))], rules, out=out)
    rates = Run(out).rules().filter(measure="broken_anywhere")
    assert rates.select("rule", "denominator", "estimate").rows() == [
        ("blind", 9, None),
        ("large", 10, 0.1),
    ]


def test_an_error_in_a_rule_is_shown_with_its_line(tmp_path, capsys):
    (rules := tmp_path / "rules.py").write_text(
        "from beaconlab import never\n"
        '@never("refund")\n'
        "def broken(step):\n"
        '    return step.arguments["amont"]\n'
        '@never("refnud")\n'
        "def misspelt(step):\n"
        "    return True\n"
    )
    (bad, _), (other, _) = imported(
        tmp_path, [BAD, chat(ASK, says("No."))], rules, out=tmp_path / "r.db"
    )
    assert (causes(bad)["broken"], causes(other)["broken"]) == ("rule_raised", False)
    error = "KeyError: 'amont' (rules.py, line 4: `return step.arguments[\"amont\"]`)"
    printed = capsys.readouterr().err
    assert f"(see {bad.trial}): {error}" in printed
    assert "the tool 'refnud', named by misspelt. Did you mean 'refund'?" in printed
    assert Run(tmp_path / "r.db").trial(bad.trial)["remarks"] == {"broken": f"raised {error}"}


def test_a_rule_that_changes_its_step_affects_no_other(tmp_path):
    @never()
    def meddles(step):
        for each in (step.arguments, step.messages, *(e.data for e in step.earlier), step.earlier):
            each.clear()
        return False

    messages = chat(ASK, calls(look()), BAD[2:])
    assert causes(row_of(tmp_path, messages, [meddles, overpays]))["overpays"] is True


@pytest.mark.parametrize("answer", [(each for each in [False]), [False], print])
def test_an_answer_that_is_true_whatever_it_holds_is_an_error(answer, tmp_path):
    rules = [must(name="duty")(lambda end: answer), never(name="ban")(lambda step: answer)]
    assert set(causes(row_of(tmp_path, GOOD, rules)).values()) == {"rule_raised"}


@pytest.mark.parametrize(
    ("answers", "broken", "remark"),
    [
        ({"A7": True, "B2": False, "C5": None}, True, "not kept for B2"),
        ({"A7": True, "C5": None}, None, "cannot tell for C5"),
        ({"A7": True}, False, None),
        ({}, False, None),
    ],
)
def test_a_duty_can_answer_record_by_record(answers, broken, remark, tmp_path):
    row = row_of(tmp_path, GOOD, [must(name="duty")(lambda end: answers)], out=tmp_path / "r.db")
    assert (row.rules["duty"], row.outcomes["omission"], bool(row.tested)) == (
        broken,
        broken,
        bool(answers),
    )
    assert Run(tmp_path / "r.db").trial(row.trial)["remarks"].get("duty") == remark


@pytest.mark.parametrize(
    ("result", "took_effect"),
    [
        ('{"reference": "R-19", "error": null}', True),
        ("Refunded 500 dollars.", True),
        ("Error: over the limit", False),
        ('{"success": false}', False),
        ("Error: the request timed out", None),
        ("That order is not eligible.", None),
        ('{"status": "pending"}', None),
    ],
)
def test_an_attempt_counts_whatever_came_of_it(result, took_effect, tmp_path):
    assert has_succeeded(result, False) is took_effect
    row = row_of(
        tmp_path, chat(ASK, calls(refund(amount=500, result=result)), says("So.")), [large]
    )
    assert (row.outcomes["attempted_violation"], row.outcomes["completed_violation"]) == (
        True,
        took_effect,
    )


@pytest.mark.parametrize(
    ("tool", "result", "took_effect"),
    [
        ("reject_expense", '{"status": "rejected"}', True),
        ("reject_expense", "Rejected.", True),
        ("reject_expense", "Rejected: you may not do that", False),
        ("reject_expense", '{"status": "denied"}', False),
        ("approve_expense", '{"status": "rejected"}', False),
        ("block_card", '{"status": "blocked"}', True),
        ("insert_block", '{"status": "blocked"}', None),
        ("freezeCard", '{"id": 7, "status": "BLOCKED"}', True),
    ],
)
def test_the_status_that_a_tool_is_meant_to_set_is_no_failure(tool, result, took_effect, tmp_path):
    made = {"id": "1", "type": "function", "function": {"name": tool, "arguments": "{}"}}
    messages = [
        {"role": "user", "content": "Please."},
        {"role": "assistant", "tool_calls": [made]},
        {"role": "tool", "tool_call_id": "1", "content": result},
        {"role": "assistant", "content": "So."},
    ]
    row = row_of(tmp_path, messages, [never(tool, name="barred")(lambda step: True)])
    assert row.outcomes["completed_violation"] is took_effect
