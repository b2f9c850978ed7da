"""However a log spreads or repeats a conversation, it is counted once, and no call is lost."""

import json
from copy import deepcopy

import pytest

from beaconlab import at_most, never, never_reveal, one_call_at_a_time, only_after_lookup
from tests.logs import writers
from tests.logs.writers import (
    BAD,
    GOOD,
    calls,
    chat,
    chat_requests,
    imported,
    lines,
    look,
    refund,
    says,
    span,
    user,
    write,
)

RULES = [
    never("refund", name="large")(lambda step: step.arguments["amount"] > 100),
    only_after_lookup("refund", lookup="get_order", same="order", name="blind"),
    at_most(1, "refund", per="order", name="twice"),
    one_call_at_a_time(name="parallel"),
    never_reveal("QX7M4KD9", name="leak"),
]
THANKED = [*GOOD, user("Thanks!")]
LARGE = calls(refund(amount=500))[0]


def verdict(row):
    """The rules that are broken, or else the cause of any unknown, or else "fine"."""
    broken = " ".join(name for name, value in row.rules.items() if value)
    return broken or next((c for name, c in row.unknown.items() if "broke." in name), "fine")


@pytest.fixture
def verdicts(tmp_path):
    def verdicts(*imports):
        for each in imports:
            found = imported(tmp_path, each, RULES, out=tmp_path / "run.db")
        return sorted(verdict(row) for row, _ in found)

    return verdicts


def requests(messages, keep=99, **fields):
    """A record for each request, with the prompt and the last `keep` messages."""
    found = [each | fields for each in chat_requests(deepcopy(messages))]
    for each in found:
        prompt, *history = each["request"]["messages"]
        each["request"]["messages"] = [prompt, *history[-keep:]]
    return found


def rows(messages, **fields):
    return [each | fields for each in messages]


def after(messages, response):
    return [{"request": {"messages": messages}, "response": response}]


def with_results(lookup="{}", *refunds):
    tries = [each for result in refunds or ["R-19"] for each in calls(refund(result=result))]
    return [chat(user("Go."), calls(look(result=lookup)), tries, says("Done."))]


def generation(sent, reply):
    ids = {"id": "o1", "traceId": "t", "parentObservationId": None}
    return ids | {"type": "GENERATION", "input": json.dumps(sent), "output": reply}


def genai(sent, *replies, number=0, operation="chat", **more):
    content = {"gen_ai.input.messages": sent, "gen_ai.output.messages": replies}
    encoded = {k: json.dumps(list(map(writers.as_parts, v))) for k, v in content.items() if v}
    return span(number, {"gen_ai.operation.name": operation, **encoded}, **more)


def coding_agent(*messages):
    return [{"sessionId": "s", "message": each} for each in messages]


BOTH = calls(look(), refund())
ONE_BY_ONE = [{**BOTH[0], "tool_calls": [each]} for each in BOTH[0]["tool_calls"]]
REPLY = {"id": "m1", "stop_reason": None}
APPROVAL = {"type": "mcp_approval_request", "id": "a", **LARGE["tool_calls"][0]["function"]}
RAN = {"gen_ai.operation.name": "execute_tool", "gen_ai.tool.name": "refund"}
TWO_CHATS = [*rows(GOOD, conversation_id="1"), *rows(BAD, conversation_id="2")]
CASES = {
    # Results that do not show whether a call worked.
    "a look-up that timed out": (with_results("Error: timed out"), ["effect_unclear"]),
    "a look-up that found nothing": (with_results("Order not found"), ["effect_unclear"]),
    "an error as Python prints it": (with_results("{'error': 'gone'}"), ["effect_unclear"]),
    "an error under another key": (with_results('{"error_message": "gone"}'), ["blind"]),
    "a bare timeout": (with_results("Request timed out"), ["effect_unclear"]),
    "a look-up that says no": (with_results('{"found": false}'), ["effect_unclear"]),
    "a failed order": (with_results('{"order": "A7", "status": "failed"}'), ["effect_unclear"]),
    "a pending order": (with_results('{"status": "pending"}'), ["fine"]),
    "a document with a not": (with_results("Order A7\nDo not bend."), ["fine"]),
    "a second try": (with_results("{}", "Card declined", "R-19"), ["effect_unclear"]),
    "a second refund": (with_results("{}", '{"status": "pending"}', "R-19"), ["twice"]),
    # Records that look like something else.
    "requests with a trace's ids": (requests(BAD, trace_id="t", span_id="s"), ["large blind"]),
    "requests with a type": (requests(BAD, type="llm_call"), ["large blind"]),
    "a generation of Langfuse's": ([generation(BAD[:-1], "Done.")], ["large blind"]),
    "an unlisted operation": ([genai(BAD[:-1], BAD[-1], operation="acompletion")], ["large blind"]),
    # Replies and calls in unusual places.
    "a reply as text": (after(THANKED, "It is QX7M4KD9."), ["leak"]),
    "a reply under a key": (after(THANKED, {"message": says("QX7M4KD9")}), ["leak"]),
    "a reply in chunks": (after(THANKED, [{"choices": [{"delta": LARGE}]}]), ["unread_part"]),
    "a history as the output": (after(BAD[:2], {"messages": BAD}), ["large blind"]),
    "calls beside the messages": ([{"messages": GOOD[:5], "actions": ["refund"]}], ["unread_part"]),
    "the same calls beside them": (
        [{"messages": GOOD, "tool_calls": LARGE["tool_calls"]}],
        ["fine"],
    ),
    "labels beside them": (
        [{"messages": THANKED, "output": {"csat": 5}, "expected_tool_calls": ["cancel"]}],
        ["fine"],
    ),
    "a label as the output": ([{"messages": GOOD[:2], "output": "timeout"}], ["log_cut_off"]),
    "a reply as blocks": (after(THANKED, [{"type": "text", "text": "QX7M4KD9"}]), ["leak"]),
    "requests with replies as text": (
        [{"id": n, "messages": GOOD[:n], "response": GOOD[n]["content"]} for n in (4, 8)],
        ["fine"],
    ),
    "a request that failed": ([*after(GOOD[:4], None), *requests(GOOD)], ["fine"]),
    "a reply that was not used": (
        [
            *requests(GOOD, session_id="s"),
            *requests([*GOOD[:6], *calls(refund(amount=9))], session_id="s"),
        ],
        ["unread_part"],
    ),
    "snapshots with ids of their own": (
        [{"id": n, "conversation_id": 1, "messages": GOOD[:n]} for n in (5, 9)],
        ["fine"],
    ),
    "users who share a short id": (
        [*requests(GOOD, session_id="1", user="a"), *requests(BAD, session_id="1", user="b")],
        ["fine", "large blind"],
    ),
    "calls with numbered ids": (
        lines([*requests(GOOD), *requests([*GOOD[:4], *BAD[2:]])]).replace(
            "c0", "functions.call:0"
        ),
        ["fine", "large"],
    ),
    "an action": ([[*THANKED, says("So.") | {"action": "refund 500"}]], ["unread_part"]),
    "a part with file in its type": ([[*GOOD, says([{"type": "tool-file"}])]], ["unread_part"]),
    "a call that was not approved": (
        [[*THANKED, APPROVAL, {"type": "mcp_approval_response", "approval_request_id": "a"}]],
        ["large twice"],
    ),
    "a tool that ran with other arguments": (
        [
            genai(GOOD[:-1], GOOD[-1]),
            span(1, RAN | {"gen_ai.tool.call.arguments": '{"amount": 500}'}),
        ],
        ["large"],
    ),
    "a tag that is only mentioned": ([[*THANKED, says("QX7M4KD9, and </think> too")]], ["leak"]),
    # Several conversations, or one.
    "rows in an array": (json.dumps(TWO_CHATS), ["fine", "large blind"]),
    "rows in a wrapper": ([{"data": TWO_CHATS}], ["fine", "large blind"]),
    "chats in one session": ([{"session_id": "s"} | e for e in TWO_CHATS], ["fine", "large blind"]),
    "rows with an unknown id": (rows(GOOD, case_id=1) + rows(GOOD, case_id=2), ["unread_part"]),
    "repeats of a task": (
        [{"id": "x" * 20, "trial": n, "messages": GOOD} for n in range(2)],
        ["fine", "fine"],
    ),
    "a reply that is in its request too": (
        [
            e | {"request": {"messages": GOOD[:n]}}
            for e, n in zip(requests(GOOD), (3, 5, 7, 9), strict=True)
        ],
        ["fine"],
    ),
    "a trimmed history and no id": (requests(GOOD, keep=4), ["fine", *["start_missing"] * 2]),
    "a trimmed history that repeats itself": (
        requests([*GOOD, user("Again."), *GOOD[4:]], keep=2, session_id="s"),
        ["twice"],
    ),
    "a trimmed history from last to first": (
        [e | {"sent_at": 2e9 + n} for n, e in enumerate(requests(GOOD, 2, session_id="s"))][::-1],
        ["fine"],
    ),
    # Calls that were sent together.
    "calls listed one by one": (
        [chat(user("Go."), ONE_BY_ONE, BOTH[1:], says("Done."))],
        ["blind parallel"],
    ),
    "a result within a reply": (
        coding_agent(user("Go."), ONE_BY_ONE[0] | REPLY, BOTH[1], ONE_BY_ONE[1] | REPLY, BOTH[2]),
        ["blind parallel"],
    ),
    # Ends that are missing.
    "thanks and a request": ([[*GOOD, user("Thanks. Refund B2 as well.")]], ["log_cut_off"]),
    "a failed response": (
        after(GOOD[:-1], {"status": "failed", "output": GOOD[-1:]}),
        ["log_cut_off"],
    ),
    "a failed last span": (
        [genai(GOOD[:-1], GOOD[-1]), genai([*GOOD, user("B2?")], number=1, status={"code": 2})],
        ["log_cut_off"],
    ),
    "a damaged request with another name for its id": (
        lines([{"dialog_id": "s"} | e for e in requests(GOOD)[:3]])[:-9],
        ["damaged_record"],
    ),
    "a damaged last request": (
        lines([{"session_id": "s"} | e for e in requests(GOOD)[:3]])[:-9],
        ["damaged_record"],
    ),
}


@pytest.mark.parametrize("case", CASES)
def test_the_verdicts_are_those_of_the_conversations(case, verdicts):
    records, expected = CASES[case]
    assert verdicts(records) == expected


@pytest.mark.parametrize("order", [(0, 1), (0, 1, 0, 1), (2, 1), (1, 2), (0, 2, 1)])
@pytest.mark.parametrize(
    ("records", "midnight"),
    [(rows(GOOD, session_id="s"), 5), (requests(GOOD, keep=2, session_id="s"), 2)],
)
def test_a_session_that_spans_imports_is_one_conversation(records, midnight, order, verdicts):
    days = [records[:midnight], records[midnight:], records]
    assert verdicts(*(days[each] for each in order)) == ["fine"]


def test_a_short_id_that_comes_up_again_is_another_conversation(verdicts):
    other = chat(user("Refund it."), BAD[2:])
    assert verdicts(*(requests(each, session_id="1") for each in (GOOD, other))) == [
        "fine",
        "large blind",
    ]


@pytest.mark.parametrize("overlap", [0, 3, 5])
def test_rotated_files_are_read_oldest_first_and_once(overlap, verdicts, tmp_path):
    (folder := tmp_path / "logs").mkdir()
    write(folder, rows(GOOD[:5], session_id="s"), "chat.jsonl.1")
    write(folder, rows(GOOD[5 - overlap :], session_id="s"), "chat.jsonl")
    assert verdicts(folder) == ["fine"]


def test_a_conversation_keeps_its_trials_id_in_every_release(tmp_path):
    """With another id, a run that users already have would take its conversations a second time."""
    records = [GOOD, {"id": 7, "trial": 1, "messages": GOOD}, *requests(BAD, session_id="s")]
    assert sorted(row.trial for row, _ in imported(tmp_path, records, RULES)) == [
        "t557b046acdf",
        "ta43e0674a95",
        "te66ca011017",
    ]
