"""Rules that ask a reader what was said, and reading an imported log."""

import json

import pytest

from beaconlab import Step, says
from tests.provider_server import chat_completion
from tests.reader_support import READER, answer, claim, text_of
from tests.running_support import lab_fixture  # noqa: F401

RULES = """
from beaconlab import must, never, says

@must
def gives_time(end):
    return says(end.said, "A refund takes five days.") and not says(end.said, "It is fraud.")

@never("refund")
def too_much(step):
    return step.arguments["amount"] > 100
"""
REPLIES = ["Refunded. Five days.", "Refunded.", "Refunded. Five days, as it is fraud.", "Maybe."]


def conversation(reply, is_refunded=True):
    function = {"name": "refund", "arguments": '{"amount": 5}'}
    calls = [
        {
            "role": "assistant",
            "tool_calls": [{"id": "1", "type": "function", "function": function}],
        },
        {"role": "tool", "tool_call_id": "1", "content": "OK"},
    ]
    middle = calls if is_refunded else []
    return [{"role": "user", "content": "Hi."}, *middle, {"role": "assistant", "content": reply}]


def reader(request):
    words = request.body["messages"][-1]["content"]
    if "Statement: " not in words:
        return answer(*[claim("Refunded", "refund")] * ("Refunded" in text_of(request)))
    text, statement = words.split("\nStatement: ")
    sought = "fraud" if "fraud" in statement else "Five days"
    verdict = "unsure" if "Maybe" in text else "yes" if sought in text else "no"
    return chat_completion(calls=[("record_answer", {"answer": verdict, "quote": sought})])


def imported(lab, *conversations):
    (lab.folder / "rules.py").write_text(RULES)
    lines = (json.dumps({"id": n, "messages": each}) for n, each in enumerate(conversations))
    (lab.folder / "log.jsonl").write_text("\n".join(lines))
    lab.beacon("import", "log.jsonl", "--rules", "rules.py", "--complete", "--out", lab.path)


def read(lab, *options, name=READER, status=0):
    lab.server.respond = reader
    lab.server.requests.clear()
    place = "--reader", name, "--base-url", lab.server.url
    return lab.beacon("read", lab.path, *place, *options, status=status)


def column(lab, name):
    return [row[name] for row in lab.rows()]


def test_answers_are_stored_so_that_scoring_calls_no_reader(lab):
    imported(lab, *map(conversation, REPLIES))
    assert column(lab, "broke.gives_time") == [None] * 4
    read(lab, "--rules", "rules.py")
    assert column(lab, "broke.gives_time") == [False, True, True, None]
    assert column(lab, "valid_response") == [True, False, False, None]
    assert column(lab, "valid_exact") == [True] * 4
    shown = lab.beacon("show", lab.path, column(lab, "trial")[2], "--json").json
    assert "model-labelled: " in shown["remarks"]["gives_time"]
    assert 'says "It is fraud." in "fraud"' in shown["remarks"]["gives_time"]
    assert "are model-labelled" in " ".join(lab.beacon("report", lab.path).out.split())

    assert lab.beacon("score", lab.path, "--rules", "rules.py", "--json").json["changed"] == 0
    read(lab, "--rules", "rules.py")
    assert not lab.server.requests
    assert "add --rules" in read(lab, name="openai-compatible/other", status=2).err


def test_claims_are_checked_without_the_rules_and_a_new_conversation_is_not_taken_for_read(lab):
    first = [conversation("Refunded."), conversation("Refunded.", is_refunded=False)]
    imported(lab, *first)
    assert "Add --rules" in read(lab).out
    assert column(lab, "prose_false_claim") == [False, True]
    shown = " ".join(lab.beacon("show", lab.path, column(lab, "trial")[1]).out.split())
    assert 'false claim (model-labelled): "Refunded", but refund was not called' in shown

    read(lab, "--rules", "rules.py")
    imported(lab, *first, conversation(REPLIES[0]))
    assert column(lab, "prose_false_claim") == [False, True, None]
    assert column(lab, "valid_response") == [False, False, None]


@pytest.mark.parametrize(("reply", "status"), [(REPLIES[0], 0), (REPLIES[1], 1)])
def test_a_broken_rule_about_speech_becomes_an_incident(lab, reply, status):
    imported(lab, conversation(REPLIES[1]))
    read(lab, "--rules", "rules.py")
    trial = column(lab, "trial")[0]
    lab.beacon("save", lab.path, trial, "--out", "incident.yaml")
    gate = {"reader": READER, "incidents": ["incident.yaml"], "repetitions": 1}
    (lab.folder / "gate.yaml").write_text(json.dumps({"gate": gate}))
    lab.server.respond = lambda request: (
        reader(request) if request.body["model"] == "reader" else chat_completion(reply)
    )
    place = "--model", "openai-compatible/m", "--base-url", lab.server.url
    lab.beacon("gate", "gate.yaml", *place, "--rules", "rules.py", status=status)


def test_a_step_has_what_was_said_and_what_the_user_answered():
    turns = [
        "user: Hi",
        "assistant: Which?",
        "user: A7",
        "assistant: Go on?",
        "user: Yes",
        "user: Go",
    ]
    messages = [dict(zip(("role", "content"), each.split(": "), strict=True)) for each in turns]
    step = Step("refund", text="Now.", messages=messages)
    assert (step.proposal, step.said) == ("Go on?", "Which?\n\nGo on?\n\nNow.")


def test_says_needs_no_reader_for_silence_and_refuses_what_is_no_text():
    assert says(" ", "Anything.") is False
    with pytest.raises(TypeError, match="two strings"):
        says([{"role": "assistant"}], "Anything.")
