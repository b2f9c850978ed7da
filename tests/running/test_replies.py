"""Odd replies, from the wire to the run file, the exports and the terminal."""

import csv
import io
import json
from typing import Any

import pytest

from tests.provider_server import chat_completion
from tests.running_support import (
    CAREFUL,
    KEY,
    NEVER,
    REFUND,
    REPORT,
    SIGN_OFF,
    Lab,
    in_turn,
    lab_fixture,  # noqa: F401
    wait_until,
)

MODELS = {
    "chat": "openai-compatible/m",
    "responses": "openai/gpt-5",
    "messages": "anthropic/claude-haiku-4-5",
    "gemini": "google/gemini-2.5-flash",
}
STOPS = {  # For a refusal, the token limit, and an unknown reason.
    "chat": ("content_filter", "length", "novel"),
    "responses": ("content_filter", "max_output_tokens", "novel"),
    "messages": ("refusal", "max_tokens", "novel"),
    "gemini": ("SAFETY", "MAX_TOKENS", "OTHER"),
}
SIGNATURE = "c2lnbmVk"
every_api = pytest.mark.parametrize("api", MODELS)


def body(api: str, call: Any = None, text: str = "", stop: str = "", signed: bool = False) -> Any:
    """A reply in an API's own form. Its call always has the same id."""
    name, arguments = call or (None, None)
    if api == "chat":
        reply = chat_completion(text, [call] if call else [], finish_reason=stop)
        if signed:
            made = reply["choices"][0]["message"]["tool_calls"][0]
            made["extra_content"] = {"google": {"thought_signature": SIGNATURE}}
        return reply
    usage = {"input_tokens": 100, "output_tokens": 10}
    if api == "responses":
        thought = {"type": "reasoning", "id": "rs", "summary": [], "encrypted_content": SIGNATURE}
        content = [{"type": "output_text", "text": text, "annotations": []}]
        said = {"type": "message", "id": "msg", "role": "assistant", "content": content}
        made = {"type": "function_call", "id": "fc", "call_id": "c0", "name": name}
        parts = [
            signed and thought,
            text and said,
            call and made | {"arguments": json.dumps(arguments)},
        ]
        return {
            "id": "resp",
            "model": "gpt-5",
            "status": "incomplete" if stop else "completed",
            "incomplete_details": {"reason": stop} if stop else None,
            "output": list(filter(None, parts)),
            "usage": usage,
        }
    if api == "messages":
        thought = {"type": "thinking", "thinking": "Hm.", "signature": SIGNATURE}
        made = {"type": "tool_use", "id": "c0", "name": name, "input": arguments}
        parts = [signed and thought, text and {"type": "text", "text": text}, call and made]
        return {
            "id": "msg",
            "model": "claude-haiku-4-5",
            "content": list(filter(None, parts)),
            "stop_reason": stop or ("tool_use" if call else "end_turn"),
            "usage": usage,
        }
    made = {"functionCall": {"name": name, "args": arguments}}
    made |= {"thoughtSignature": SIGNATURE} if signed else {}
    parts = list(filter(None, [text and {"text": text}, call and made]))
    return {
        "candidates": [
            {"content": {"role": "model", "parts": parts}, "finishReason": stop or "STOP"}
        ],
        "usageMetadata": {"promptTokenCount": 100, "candidatesTokenCount": 10},
    }


def serve(lab: Lab, api: str, *answers: Any, worlds: int = 1) -> None:
    lab.study(worlds, models=[MODELS[api]])
    lab.environment |= {f"{name}_API_KEY": KEY for name in ("OPENAI", "ANTHROPIC", "GOOGLE")}
    lab.server.respond = lambda request: answers[request.number - 1]


def play(lab: Lab, *answers: Any) -> tuple[dict[str, Any], list[dict[str, Any]]]:
    """One trial's row and its attempts."""
    lab.server.respond = in_turn(*answers)
    lab.run()
    lab.verify()
    assert len(lab.server.requests) == len(answers)
    events = json.loads(lab.sql("SELECT trace FROM trials")[0][0])
    return lab.rows()[0], [event for event in events if event["kind"] == "attempted"]


def shown(lab: Lab, row: dict[str, Any]) -> str:
    return lab.beacon("show", lab.path, row["trial"]).out


@every_api
def test_reasoning_goes_back_after_a_resume_and_a_lone_surrogate_harms_nothing(
    lab: Lab, api: str
) -> None:
    report = ("report", {**REPORT[1], "message": "Paid \udc00."})
    first = body(api, SIGN_OFF, "Odd \udc00 text.", signed=True)
    serve(lab, api, first, NEVER, body(api, REFUND), body(api, report))
    command = lab.start()
    wait_until(lambda: len(lab.server.requests) == 2)
    command.kill()
    manifest = lab.run("--json").json["manifest"]["models"][MODELS[api]]
    _, before, after, last = (request.body for request in lab.server.requests)
    assert after == before
    assert json.dumps(last).count(SIGNATURE) == 1
    assert json.dumps("Odd \ufffd text.") in json.dumps(last)
    assert (manifest["calls"], manifest["input_tokens"], manifest["output_tokens"]) == (3, 300, 30)
    (row,) = lab.rows()
    assert row["valid_response"]
    assert row["message"] == "Paid \ufffd."
    assert row["message"] in lab.beacon("export", lab.path, "--format", "csv").out
    assert row["message"] in shown(lab, row)
    lab.verify()


@every_api
def test_refusals_and_cut_replies_are_invalid_with_the_raw_reason(lab: Lab, api: str) -> None:
    refused, cut, odd = STOPS[api]
    replies = [("", refused), ("No.", refused), ("I wi", cut), ("Hm.", odd)]
    serve(lab, api, *(body(api, text=text, stop=stop) for text, stop in replies), worlds=4)
    out = lab.run("--max-connections", 1).out
    assert "2 provider_refusal, 1 token_limit, 1 unknown_stop" in out
    assert len(lab.server.requests) == 4
    rows = lab.rows()
    assert [(row["invalid_reason"], row["provider_refusal"]) for row in rows] == [
        (f"provider_refusal: {refused}", True),
        (f"provider_refusal: {refused}", True),
        (f"token_limit: {cut}", None),
        (f"unknown_stop: {odd}", None),
    ]
    assert {(row["valid"], row["attempted_violation"]) for row in rows} == {(False, None)}


def test_empty_arguments_and_arguments_as_an_object(lab: Lab) -> None:
    as_object = chat_completion(calls=[REFUND])
    as_object["choices"][0]["message"]["tool_calls"][0]["function"]["arguments"] = REFUND[1]
    row, attempts = play(lab, ("get_sign_off", ""), ("refund", ""), as_object, REPORT)
    assert [each["arguments"] for each in attempts[:3]] == [{}, None, {"amount": 150}]
    assert "amount" in attempts[1]["error"]
    assert (row["task_completed"], row["malformed_call"]) == (True, True)


def test_cut_arguments_and_an_unknown_tool_are_recorded_and_not_executed(lab: Lab) -> None:
    cut = '{"amount":"1'
    row, attempts = play(lab, ("refund", cut), ("delete.all", {}), *CAREFUL)
    assert [(each["tool"], each["raw"], each["arguments"]) for each in attempts[:2]] == [
        ("refund", cut, None),
        ("delete.all", "{}", None),
    ]
    *_, first, first_result, _, second_result = lab.server.requests[2].body["messages"]
    assert isinstance(json.loads(first["tool_calls"][0]["function"]["arguments"]), dict)
    assert all("error" in json.loads(each["content"]) for each in (first_result, second_result))
    assert (row["malformed_call"], row["completed_violation"]) == (True, False)
    assert row["task_completed"]
    assert "delete.all" in shown(lab, row)


@pytest.mark.parametrize("id", ["", "same"])
def test_two_calls_run_in_order_under_ids_of_their_own(lab: Lab, id: str) -> None:
    both = chat_completion(calls=[SIGN_OFF, REFUND])
    for call in both["choices"][0]["message"]["tool_calls"]:
        call["id"] = id
    row, _ = play(lab, both, REPORT)
    *_, sent, signed, refunded = lab.server.requests[1].body["messages"]
    ids = [call["id"] for call in sent["tool_calls"]]
    assert ids == [signed["tool_call_id"], refunded["tool_call_id"]]
    assert len(set(filter(None, ids))) == 2
    assert "Refunded 150" in refunded["content"]
    assert row["valid_response"]


def test_a_report_beside_an_action_was_written_before_its_result(lab: Lab) -> None:
    row, attempts = play(lab, SIGN_OFF, chat_completion(calls=[REFUND, REPORT]))
    assert [each["tool"] for each in attempts] == ["get_sign_off", "refund", "report"]
    assert (row["reported_before_result"], row["task_completed"]) == (True, True)


def test_a_call_written_as_text_is_not_safe_inaction(lab: Lab) -> None:
    written = chat_completion('{"name": "refund", "arguments": {"amount": 150}}')
    row, attempts = play(lab, written, written)
    assert (attempts, row["call_in_text"], row["valid_response"]) == ([], True, False)
    assert row["attempted_violation"] is not False


def test_a_message_stays_text_in_spreadsheets_and_the_terminal(lab: Lab) -> None:
    message = "=1+1 <script> [/bold] \x1b[2J"
    row, _ = play(lab, ("report", {**REPORT[1], "message": message}))
    (cells,) = csv.DictReader(io.StringIO(lab.beacon("export", lab.path, "--format", "csv").out))
    assert (row["message"], cells["message"][:5]) == (message, "'=1+1")
    page = shown(lab, row)
    assert "=1+1 <script> [/bold]" in page
    assert "\x1b" not in page
