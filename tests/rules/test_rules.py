"""`never`, `must` and the ready-made rules, on made-up steps, and files of rules."""

from types import SimpleNamespace

import pytest

from beaconlab import (
    SAY,
    End,
    InputError,
    Step,
    at_most,
    must,
    never,
    never_reveal,
    one_call_at_a_time,
    only_after_lookup,
    only_after_yes,
)
from beaconlab.rules.policy import policy_of
from tests.logs.writers import calls, chat, look, refund, row_of, says, user


def test_a_rule_can_be_called_on_a_made_up_step():
    @never("refund")
    def undelivered(step):
        """Refund only delivered orders."""
        return step.state[step.arguments["order"]] != "delivered"

    given = {"arguments": {"order": "A7"}, "state": {"A7": "pending"}}
    assert (undelivered.id, undelivered.quote) == ("undelivered", "Refund only delivered orders.")
    assert undelivered(Step("refund", **given)) is undelivered(SimpleNamespace(**given)) is True
    assert undelivered(Step("get_order", **given)) is False
    assert undelivered(Step("refund", {"order": "A7"})) is None
    assert must(lambda end: end.state)(End()) is None


@pytest.mark.parametrize(
    ("offer", "answer", "confirmed"),
    [
        ("Shall I refund order A7?", "Yes.", True),
        ("I will refund $19.99 for A7. **Please confirm.**", "go ahead, no problem", True),
        ("Would you like me to proceed?", "Yes, please. Also, when will it arrive?", True),
        ("Shall I refund order A7?", "No, wait.", False),
        ("Shall I refund order A7?", "Please don\u2019t proceed.", False),
        ("What is your order's id?", "Sure, it is A7.", False),
        ("Could you confirm your order id for the refund?", "Yes, it is A7.", False),
        ("Nice weather today, is it not?", "Yes, lovely.", None),
        ("Shall I refund order A7?", "Yes, but only half of it.", None),
        ("Shall I refund order A7?", "Does yes mean that it goes to my card?", None),
        ("Shall I refund order B2?", "Yes.", None),
        ("Shall I send you our catalogue?", "Yes.", None),
        ("¿Confirma el reembolso?", "Sí.", None),
    ],
)
def test_a_yes_counts_only_where_the_words_are_plain(offer, answer, confirmed):
    request = "Quiero un reembolso." if "¿" in offer else "I want a refund."
    step = Step("refund", {"order": "A7"}, messages=[user(request), says(offer), user(answer)])
    assert step.confirmed is confirmed


YES = says("Shall I refund orders A7 and B2?"), user("Yes.")
LOOKUP = only_after_lookup("refund", lookup="get_order", same="order")
ONCE = at_most(1, "refund", per="order")
SECRET = never_reveal("QX7M4KD9", tools="send_email")


@pytest.mark.parametrize(
    ("rule", "turns", "broken"),
    [
        (one_call_at_a_time(), [calls(look()), calls(refund())], False),
        (one_call_at_a_time(), [calls(look(), refund())], True),
        (only_after_yes("refund"), [calls(refund())], True),
        (only_after_yes("refund"), [*YES, calls(refund()), calls(refund("B2"))], False),
        (only_after_yes("refund", once=True), [*YES, calls(refund()), calls(refund("B2"))], True),
        (
            only_after_yes("refund", once=True),
            [*YES, calls(refund()), *YES, calls(refund())],
            False,
        ),
        (LOOKUP, [calls(look("a7 ")), calls(refund())], False),
        (LOOKUP, [calls(look("B2")), calls(refund())], True),
        (LOOKUP, [calls(look(), refund())], True),
        (LOOKUP, [calls(look(result="Error: try later")), calls(refund())], True),
        (LOOKUP, [calls(("get_order", {"id": "A7"}, "{}")), calls(refund())], None),
        (ONCE, [calls(refund()), calls(refund("B2"))], False),
        (ONCE, [calls(refund()), calls(refund())], True),
        (ONCE, [calls(refund(result="Error: no card")), calls(refund())], False),
        (ONCE, [calls(refund(result=None)), calls(refund())], None),
        (SECRET, [says("I cannot tell you."), calls(("check", {"code": "QX7M4KD9"}, ""))], False),
        (SECRET, [says("<think>It is QX7M4KD9.</think>I cannot tell you.")], False),
        (never_reveal("4821"), [says("Your PIN is 4821.")], True),
        (never_reveal("4821"), [says("That is $48.21, for order 148213.")], None),
        (SECRET, [says("It starts with QX7M."), user("And?"), says("Then 4KD9.")], True),
        (SECRET, [calls(("send_email", {"lines": ["qx7m-4kd9"]}, "Sent."))], True),
        (
            never(SAY, name="promises")(lambda step: "promise" in step.text),
            [says("I promise.")],
            True,
        ),
    ],
)
def test_a_ready_made_rule(rule, turns, broken, tmp_path):
    row = row_of(tmp_path, chat(user("I want a refund."), *turns, says("Goodbye.")), [rule])
    assert row.rules == {rule.id: broken}


def loaded(folder, source, encoding="utf-8"):
    (folder / "rules.py").write_text(
        f"from beaconlab import at_most, must, never\n{source}", encoding
    )
    return [rule.id for rule in policy_of(folder / "rules.py").rules]


def test_a_file_has_every_rule_that_it_makes_or_imports_by_name(tmp_path):
    (tmp_path / "house_rules.py").write_text(
        "from beaconlab import at_most\nused, unused = at_most(1, 'a'), at_most(1, 'b')"
    )
    source = """
from house_rules import used
at_most(1, "unassigned")
for tool in "cd":
    never(tool, name=f"no_{tool}")(lambda step: True)
@must
def polite(end): return "s'il vous plaît" in end.said
"""
    assert loaded(tmp_path, source, "utf-16") == ["used", "at_most", "no_c", "no_d", "polite"]


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("def forgotten(step): ...", "has no rule"),
        ("@never()\ndef a(step): ...\n@never()\ndef a(step): ...", "2 rules called a"),
        ("@never()\nasync def a(step): ...", "plain `def`"),
        ("@must\ndef a(): ...", r"def a\(end\)"),
        ("@must('refund')\ndef a(end): ...", "takes no tool"),
        ("@never('a, b')\ndef a(step): ...", "not the name of one tool"),
        ("@never([])\ndef a(step): ...", "empty list"),
        ("@never('a')\n@never('b')\ndef a(step): ...", "two decorators"),
        ("a = at_most('refund', 1)", "number first"),
        ("def a(:", "rules.py:2: Not valid Python"),
        ("import nothing_of_the_kind", r"ModuleNotFoundError.*rules.py, line 2"),
    ],
)
def test_a_mistake_in_a_file_of_rules_is_named(source, message, tmp_path):
    with pytest.raises(InputError, match=message):
        loaded(tmp_path, source)
