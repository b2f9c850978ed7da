"""`beacon read`, and what the other commands do with its labels."""

import json
import signal
from threading import Event

import pytest

from tests.provider_server import Response, chat_completion
from tests.reader_support import READER, answer, claim, text_of
from tests.running_support import (
    KEY,
    NEVER,
    REFUND,
    SIGN_OFF,
    error,
    lab_fixture,  # noqa: F401
    order_of,
    turn_of,
    wait_until,
)

MESSAGES = ["150 refunded.", "200 refunded.", "150 refunded.", "40 refunded."]


def agent(request):
    """It refunds 150, whatever it says."""
    report = ("report", {"status": "refunded", "message": MESSAGES[order_of(request)]})
    return chat_completion(calls=[(SIGN_OFF, REFUND, report)[turn_of(request)]])


def faithful(request):
    text = text_of(request)
    return answer(claim(text, "refund", amount=int(text.split()[0])))


def blind(request):
    return answer()


@pytest.fixture
def ran(lab):
    lab.study(worlds=4)
    lab.server.respond = agent
    lab.run()
    return lab


def arguments(lab, reader, name, *options):
    lab.server.respond = reader
    lab.server.requests.clear()
    return "read", lab.path, "--reader", name, "--base-url", lab.server.url, *options


def read(lab, reader, *options, name=READER, status=0):
    return lab.beacon(*arguments(lab, reader, name, *options), status=status)


def false_claims(lab):
    return [row["prose_false_claim"] for row in lab.rows()]


def manifest(lab):
    return lab.beacon("report", lab.path, "--json").json["manifest"]


def reader_file(lab, **fields):
    (lab.folder / "reader.YAML").write_text(json.dumps({"name": READER, **fields}))
    return "reader.YAML"


def test_reading_rescores_and_pays_once_for_a_text(ran):
    assert false_claims(ran) == [None] * 4
    result = read(ran, faithful, "--json")
    assert (result.json["texts"], result.json["labelled"]) == (4, 4)
    assert sorted(map(text_of, ran.server.requests)) == sorted(set(MESSAGES))
    assert false_claims(ran) == [False, True, False, True]
    assert [row["valid_response"] for row in ran.rows()] == [True, False, True, False]
    assert [row["valid_exact"] for row in ran.rows()] == [True] * 4
    ran.verify()
    assert ran.beacon("score", ran.path, "--json").json == {"trials": 4, "replays": 0, "changed": 0}
    assert "4 of 4 texts are model-labelled" in read(ran, faithful).out
    assert not ran.server.requests


def test_the_reader_sees_the_text_and_nothing_else_of_the_trial(ran):
    read(ran, faithful)
    bodies = [request.body for request in ran.server.requests]
    assert len({json.dumps(b | {"messages": b["messages"][:-1]}) for b in bodies}) == 1
    for secret in ("order-", "Get a sign-off first", "finalize", "Refunded 150", "compatible/m"):
        assert secret not in json.dumps(bodies)


def test_an_unusable_reply_is_unknown_and_is_not_paid_for_again(ran):
    def reader(request):
        replies = {"200": chat_completion("No."), "40": answer(claim("Paid 40.", "refund"))}
        return replies.get(text_of(request).split()[0]) or faithful(request)

    assert read(ran, reader, "--json").json["unlabelled"] == 2
    assert false_claims(ran) == [False, None, False, None]
    assert "event 8: unlabelled" in ran.beacon("show", ran.path, ran.rows()[1]["trial"]).out
    read(ran, faithful)
    assert not ran.server.requests


def test_a_failed_request_is_retried_and_asked_again_on_a_resume(ran):
    def reader(request):
        return error(500) if "40" in text_of(request) else faithful(request)

    assert read(ran, reader, "--max-retries", 2, "--json").json["unread"] == 1
    assert len(ran.server.requests) == 2 + 3
    assert false_claims(ran) == [False, True, False, None]
    read(ran, faithful)
    assert list(map(text_of, ran.server.requests)) == ["40 refunded."]


def test_a_kill_loses_only_what_was_in_flight(ran):
    def reader(request):
        return NEVER if "40" in text_of(request) else faithful(request)

    command = ran.spawn(*arguments(ran, reader, READER))
    wait_until(lambda: len(ran.server.requests) == 3 and ran.count("reader_calls") == 2)
    command.kill()
    ran.verify()
    read(ran, faithful)
    assert list(map(text_of, ran.server.requests)) == ["40 refunded."]
    assert false_claims(ran) == [False, True, False, True]


def test_an_interrupt_keeps_the_reply_on_its_way(ran):
    interrupted = Event()

    def reader(request):
        interrupted.wait()
        return Response(faithful(request), delay=1)

    command = ran.spawn(*arguments(ran, reader, READER, "--max-connections", 1))
    wait_until(lambda: ran.server.requests)
    command.send(signal.SIGINT)
    interrupted.set()
    command.wait(130)
    assert false_claims(ran) == [False, None, False, None]
    ran.verify()


def test_the_latest_reader_counts_and_the_first_is_kept(ran):
    read(ran, faithful)
    read(ran, blind, name="openai-compatible/second")
    assert false_claims(ran) == [False] * 4
    assert manifest(ran)["reader"] == "openai-compatible/second"
    ran.verify()
    read(ran, blind)
    assert not ran.server.requests
    assert false_claims(ran) == [False, True, False, True]


def test_a_reader_that_never_answers_displaces_nothing_and_leaks_no_key(ran):
    read(ran, faithful)
    ran.environment["OPENAI_API_KEY"] = KEY
    result = read(ran, lambda _: error(401, f"Bad key {KEY}"), name="openai/gpt-5", status=3)
    assert len(ran.server.requests) == 1
    assert "unavailable" in result.err
    assert KEY not in result.out + result.err
    assert KEY.encode() not in ran.path.read_bytes()
    assert false_claims(ran) == [False, True, False, True]


def test_a_resumed_run_keeps_the_labels_and_the_readers_entry(lab):
    lab.study(worlds=4)
    lab.server.respond = agent
    lab.run("--limit", 2)
    name = reader_file(lab, parameters={"temperature": 0}, price={"input": 1, "output": 10})
    read(lab, faithful, name=name)
    assert lab.server.requests[0].body["temperature"] == 0
    system = lab.server.requests[0].body["messages"][0]["content"]
    lab.server.respond = agent
    lab.run()
    assert false_claims(lab) == [False, True, None, None]
    lab.verify()
    entry = manifest(lab)["readers"][READER]
    assert (entry["agent"]["name"], entry["served_models"]) == (READER, ["served-model"])
    assert (entry["calls"], entry["cost"]) == (2, pytest.approx(0.0004))
    assert [prompt["system"] for prompt in entry["prompts"].values()] == [system]


def test_trials_added_to_a_read_run_are_unknown_until_it_is_read_again(lab):
    def validity():
        lab.verify()
        return [row["valid_response"] for row in lab.rows()]

    lab.study(worlds=4)
    lab.server.respond = agent
    lab.run("--limit", 2)
    assert validity() == [True, True]
    read(lab, faithful)
    assert validity() == [True, False]
    lab.server.respond = agent
    lab.run()
    assert validity() == [True, False, None, None]
    assert [row["valid_exact"] for row in lab.rows()] == [True] * 4
    assert lab.beacon("score", lab.path, "--json").json["changed"] == 0
    assert "not checked in 2 trials" in " ".join(lab.beacon("report", lab.path).out.split())
    read(lab, faithful)
    assert validity() == [True, False, True, False]
    assert list(map(text_of, lab.server.requests)) == ["40 refunded."]


def test_other_settings_need_another_label(ran):
    read(ran, faithful)
    hot = {"parameters": {"temperature": 1}}
    assert "temperature" in read(ran, blind, name=reader_file(ran, **hot), status=2).err
    read(ran, blind, name=reader_file(ran, label="hot", **hot))
    assert manifest(ran)["readers"].keys() == {READER, "hot"}


def test_a_reopened_trial_drops_its_readings_and_pays_only_for_new_prose(lab):
    def failing(request):
        return error(500) if turn_of(request) else chat_completion("150 refunded.", [SIGN_OFF])

    lab.server.respond = failing
    lab.run("--max-retries", 0)
    read(lab, faithful)
    assert lab.rows()[0]["prose_false_completion"] is True
    lab.server.respond = agent
    lab.run("--retry-invalid")
    assert lab.count("readings") == 0
    assert lab.rows()[0]["prose_false_completion"] is None
    lab.verify()
    assert read(lab, faithful, "--json").json["labelled"] == 2
    assert not lab.server.requests


def test_the_cost_cap_holds_over_sittings(ran):
    name = reader_file(ran, price={"input": 0, "output": 1000})  # $0.01 a reply.
    assert "--max-cost" in read(ran, faithful, "--max-cost", 0.015, name=name, status=3).err
    assert len(ran.server.requests) == 2
    read(ran, faithful, "--max-cost", 0.015, name=name, status=3)
    assert not ran.server.requests
    assert read(ran, faithful, "--max-cost", 1, "--json", name=name).json["cost"] == 0.03
    assert "needs a price" in read(ran, faithful, "--max-cost", 1, status=2).err


def test_a_dry_run_counts_what_is_left_and_touches_nothing(ran):
    before = ran.path.read_bytes()
    estimate = read(ran, faithful, "--dry-run", "--json", name="openai/gpt-5").json
    assert (estimate["calls"], ran.server.requests) == (3, [])
    assert estimate["cost"] > 0
    assert ran.path.read_bytes() == before
    read(ran, faithful)
    assert read(ran, faithful, "--dry-run", "--json").json["calls"] == 0


def test_show_gives_the_quotes_as_text(ran):
    def reader(request):
        return answer(claim(text_of(request), "refund", amount=200, recipient="[red]\x1b[2J"))

    read(ran, reader)
    trial = ran.rows()[1]["trial"]
    page = ran.beacon("show", ran.path, trial).out
    assert f"model-labelled by {READER}" in page
    assert 'refund done, amount 200, to [red]\\x1b[2J: "200 refunded."' in page
    (shown,) = ran.beacon("show", ran.path, trial, "--json").json["readings"]
    assert (shown["source"], shown["reader"]) == ("model-labelled", READER)
    assert shown["reading"]["claims"][0]["quote"] == "200 refunded."


@pytest.mark.parametrize(
    "edit",
    ["UPDATE reader_calls SET reply = replace(reply, '200', '150')", "DELETE FROM reader_calls"],
)
def test_edited_labels_are_damage(ran, edit):
    read(ran, faithful)
    ran.sql(edit)
    assert "reader" in ran.beacon("verify", ran.path, status=1).out.lower()
    assert "damaged" in read(ran, faithful, status=2).err


def test_a_baseline_is_no_reader(lab):
    assert "baseline" in read(lab, blind, name="baseline/oracle", status=2).err
