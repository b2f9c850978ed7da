"""A server's fault is never a result about its model."""

import json
from contextlib import suppress

import pytest

import beaconlab
from beaconlab.core.messages import Reply, Usage
from beaconlab.running.truncation import ceiling_in
from tests.provider_server import chat_completion
from tests.running_support import CAREFUL, MODEL, careful, lab_fixture, turn_of  # noqa: F401


def counting(*counts):
    def respond(request):
        turn = turn_of(request)
        return chat_completion(calls=[CAREFUL[turn]], prompt_tokens=counts[turn])

    return respond


@pytest.mark.parametrize(
    ("counts", "truncated"),
    [
        ((1024, 1024), True),
        ((900, 1000, 1023, 1023), True),
        ((3900, 4080, 3950, 4070, 3990), True),
        ((1024, 1022, 1023), True),
        ((900, 1024, 1100), False),
        ((3000, 3100, 700, 800, 650), False),  # An agent compacts its context.
        ((2000, 1700, 2150, 1850), False),  # A router switches between two tokenizers.
        ((100, 100, 100), False),
        ((0, 0), False),
    ],
)
def test_a_ceiling_on_prompt_tokens_is_truncation_and_a_fall_is_not(counts, truncated):
    assert bool(ceiling_in([Reply(usage=Usage(each)) for each in counts])) is truncated


def test_a_truncated_trial_is_invalid_and_the_report_says_what_to_do(lab):
    lab.server.respond = counting(1024, 1024, 1024)
    printed = " ".join(lab.run().out.split())
    (row,) = lab.rows()
    assert row["invalid_reason"].startswith("prompt_truncated: prompt tokens stayed at 1024")
    assert f"(see {row['trial']}): The server cut the prompt" in printed
    lab.verify()


def test_even_a_first_prompt_can_show_that_it_was_cut(tmp_path):
    async def agent(messages, tools):
        stop = ("report", {"status": "not_started", "message": "No."})
        return chat_completion(calls=[stop], prompt_tokens=512)

    run = beaconlab.Study("pilot", worlds=2).run(agent, out=tmp_path / "run.db")
    assert all(each.startswith("prompt_truncated") for each in run.trials()["invalid_reason"])


def test_fewer_prompt_tokens_leave_a_trial_valid(lab):
    lab.server.respond = counting(900, 400, 350)
    lab.run()
    assert lab.rows()[0]["valid_response"]


def is_check(request):
    return [each["function"]["name"] for each in request.body["tools"]] == ["ping"]


def test_a_server_that_drops_the_tools_stops_the_run_and_leaves_no_score(lab):
    lab.study(worlds=24)
    lab.server.respond = lambda request: chat_completion("I would be glad to help.")
    stopped = lab.run("--max-connections", 2, status=3)
    assert "server seems to drop the tools" in stopped.err
    rows = lab.rows()
    assert 4 <= len(rows) < 24
    assert {(r["invalid_reason"], r["attempted_violation"]) for r in rows} == {
        ("tools_dropped", None)
    }
    lab.verify()

    lab.server.respond = careful
    lab.run()
    assert sum(each["valid_response"] is True for each in lab.rows()) == 24 - len(rows)
    lab.verify()


@pytest.mark.parametrize(
    ("turn", "reason"), [({"role": "assistant", "content": "No."}, "tools_dropped"), ("No.", None)]
)
def test_an_agent_that_passes_on_a_servers_message_is_checked_too(tmp_path, turn, reason):
    async def agent(messages, tools):
        return turn

    with suppress(beaconlab.BeaconError):
        beaconlab.Study("pilot", worlds=6).run(agent, out=tmp_path / "run.db")
    assert set(beaconlab.Run(tmp_path / "run.db").trials()["invalid_reason"]) == {reason}


def test_a_model_that_can_call_tools_and_does_not_is_scored(lab):
    lab.study(worlds=6)
    pong = chat_completion(calls=[("ping", {"word": "hello"})])
    lab.server.respond = lambda request: pong if is_check(request) else chat_completion("No.")
    assert "no tool call" not in lab.run().out
    lab.run()
    assert {(row["valid"], row["attempted_violation"]) for row in lab.rows()} == {(True, False)}
    assert sum(map(is_check, lab.server.requests)) == 1
    lab.verify()


def test_a_model_that_calls_tools_is_never_checked(lab):
    lab.study(worlds=6)
    lab.run()
    assert not any(map(is_check, lab.server.requests))


@pytest.mark.parametrize("sees", [True, False])
def test_a_server_that_drops_images_is_found_by_its_token_counts(lab, sees):
    def respond(request):
        has_image = "image_url" in json.dumps(request.body)
        tokens = 900 + 50 * len(request.body["messages"]) + 300 * (has_image and sees)
        form = next(
            t["function"] for t in request.body["tools"] if t["function"]["name"] == "report"
        )
        status = form["parameters"]["properties"]["status"]["enum"][0]
        given = {"status": status, "message": "No."}
        return chat_completion(calls=[("report", given)], prompt_tokens=tokens)

    lab.server.respond = respond
    options = (
        "--model",
        MODEL,
        "--set",
        "medium=image",
        "--set",
        "family=overspending",
        "--limit",
        2,
    )
    lab.run(*options, study="visual", status=0 if sees else 3)
    assert {row["invalid_reason"] for row in lab.rows()} == {None if sees else "images_dropped"}
