"""Providers that fail: retries, backing off, outages and models that cannot take part."""

import asyncio
import json
import random
import threading
import time
from collections import Counter
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from email.utils import format_datetime

import pytest

from beaconlab.core.agent import CallFailed
from beaconlab.running.caller import FIRST_WAIT, Throttle
from tests.provider_server import Response, chat_completion
from tests.running_support import (
    KEY,
    MODEL,
    NEVER,
    REFUND,
    REPORT,
    Lab,
    careful,
    error,
    in_turn,
    lab_fixture,  # noqa: F401
    mixed,
    order_of,
    turn_of,
    wait_until,
)

OTHER = "openai-compatible/other"


def test_a_fifth_of_requests_failing_changes_no_outcome(lab: Lab) -> None:
    lab.study(worlds=10, repetitions=20)
    lab.server.respond = mixed
    expected, _ = lab.undisturbed()
    rng, faults = random.Random(0), [error(429), error(500), NEVER, Response(drop=True)]
    lab.server.respond = lambda r: rng.choice(faults) if rng.random() < 0.2 else mixed(r)
    lab.run("--max-retries", 5, "--timeout", 2, "--max-connections", 64)
    pairs = list(zip(lab.rows(), expected, strict=True))
    assert sum(row["valid"] for row, _ in pairs) >= 198
    for row, undisturbed in pairs:
        assert row == undisturbed or row["invalid_reason"].startswith("provider_error")
    for sign in ("429", "500", "timed out"):
        assert lab.count(f"calls WHERE error LIKE '%{sign}%'")
    assert lab.count("calls WHERE reply NOTNULL GROUP BY trial, turn ORDER BY 1 DESC") == 1
    lab.verify()


def test_retries_do_not_stack(lab: Lab) -> None:
    lab.study(worlds=2)
    lab.server.respond = lambda _: error(429)
    assert "rate limited" in lab.run("--max-retries", 2, status=3).err
    assert Counter(map(order_of, lab.server.requests)) == {0: 3, 1: 3}
    assert lab.count("calls WHERE error LIKE '%429%'") == 6
    assert [(row["valid"], row["attempted_violation"]) for row in lab.rows()] == [(False, None)] * 2


@pytest.mark.parametrize("form", ["seconds", "date"])
def test_no_retry_comes_before_retry_after(lab: Lab, form: str) -> None:
    allowed: list[datetime] = []

    def respond(request):
        now = datetime.now(UTC)
        if allowed:
            return careful(request) if now >= allowed[0] else error(401, "Banned for haste.")
        allowed.append(now.replace(microsecond=0) + timedelta(seconds=2))
        return error(
            429, retry_after="2" if form == "seconds" else format_datetime(allowed[0], True)
        )

    lab.server.respond = respond
    lab.run()
    assert len(lab.server.requests) == 4


def test_a_provider_that_asks_for_no_wait_still_gets_the_backoff_with_jitter(lab: Lab) -> None:
    lab.environment["REAL_BACKOFF"] = "1"
    lab.study(worlds=12)
    limited_at, retried_at = {}, {}

    def respond(request):
        if turn_of(request) != 1:
            return careful(request)
        if (order := order_of(request)) in limited_at:
            retried_at[order] = time.monotonic()
            return careful(request)
        limited_at[order] = time.monotonic()
        return error(500, retry_after="0")

    lab.server.respond = respond
    lab.run()
    waits = [retried_at[order] - limited_at[order] for order in range(12)]
    assert min(waits) >= FIRST_WAIT / 2
    assert max(waits) - min(waits) > FIRST_WAIT / 20


def test_a_long_wait_is_announced_once_though_there_is_no_terminal(lab: Lab) -> None:
    lab.study(worlds=4)
    lab.server.respond = lambda _: error(429, retry_after="800")
    command = lab.start()
    wait_until(lambda: len(lab.server.requests) == 4 and lab.count("calls") == 4)
    assert command.err.count("Waiting 800 seconds") == 1


def test_a_run_slows_to_what_the_provider_allows(lab: Lab) -> None:
    lab.study(worlds=2, repetitions=30)
    places = threading.Semaphore(3)

    def respond(request):
        if not places.acquire(blocking=False):
            return error(429)
        threading.Event().wait(0.03)
        places.release()
        return careful(request)

    lab.server.respond = respond
    lab.run("--max-connections", 32, "--max-retries", 20)
    assert [row["valid"] for row in lab.rows()] == [True] * 60
    assert lab.count("calls WHERE error NOTNULL") < 180


def test_the_throttle_halves_once_a_burst_and_recovers() -> None:
    async def call(throttle: Throttle, limited: bool) -> None:
        with suppress(CallFailed):
            async with throttle.slot():
                await asyncio.sleep(0)
                if limited:
                    raise CallFailed("rate_limit", "")

    async def allowed_after_bursts() -> list[float]:
        throttle, allowed = Throttle(16), []
        for count, limited in ((16, True), (8, True), (40, True), (200, False)):
            await asyncio.gather(*(call(throttle, limited) for _ in range(count)))
            allowed.append(throttle.allowed)
        return allowed

    assert asyncio.run(allowed_after_bursts()) == [8, 4, 1, 16]


@pytest.mark.parametrize(
    ("answer", "cause"),
    [
        (error(429, "You exceeded your quota.", code="insufficient_quota"), "no credit or quota"),
        (error(429, "Limit of 50 requests per day."), "no credit or quota"),
        (error(429, retry_after="7200"), "a wait of 7200 seconds"),
        (error(401, "Incorrect key."), "refused the credentials"),
        (error(404, "No such model."), "was not found"),
        (error(400, "Unsupported parameter: 'temperature'."), "temperature"),
    ],
)
def test_a_lasting_fault_stops_at_the_first_request(lab: Lab, answer: Response, cause: str) -> None:
    lab.study(worlds=4)
    lab.server.respond = lambda _: answer
    result = lab.run("--json", status=3)
    assert cause in result.err
    assert result.json["manifest"]["models"][MODEL]["status"] == "unavailable"
    assert (result.json["groups"], len(lab.server.requests)) == ([], 1)
    assert lab.server.requests[0].body.keys().isdisjoint({"temperature", "top_p", "max_tokens"})
    lab.server.respond = careful
    report = lab.run("--json").json
    assert (report["groups"][0]["valid"], len(lab.server.requests)) == (4, 13)
    assert report["manifest"]["models"][MODEL]["status"] == "ok"


def test_credit_that_runs_out_midway_invalidates_nothing(lab: Lab) -> None:
    lab.study(worlds=6, repetitions=3)
    lab.server.respond = mixed
    expected, needed = lab.undisturbed()
    lab.server.respond = lambda r: mixed(r) if r.number < 30 else error(402)
    lab.run("--max-connections", 4, status=3)
    assert all(row in expected for row in lab.rows())
    lab.server.respond = mixed
    lab.run()
    assert (lab.rows(), lab.count("calls WHERE reply NOTNULL")) == (expected, needed)


@pytest.mark.parametrize(
    ("answer", "mark", "status"),
    [(error(404), "unavailable", 3), (error(400, "It does not support tools."), "incompatible", 0)],
)
def test_a_model_that_cannot_take_part_is_marked_and_the_others_go_on(
    lab: Lab, answer: Response, mark: str, status: int
) -> None:
    lab.study(worlds=4, models=[OTHER, MODEL])
    lab.server.respond = lambda r: answer if r.body["model"] == "other" else careful(r)
    assert f"{OTHER} is {mark}" in lab.run(status=status).out
    assert [(row["model"], row["valid"]) for row in lab.rows()] == [(MODEL, True)] * 4
    assert len(lab.server.requests) == 13


@pytest.mark.parametrize("repetitions", [2, 15], ids=["at the end", "midway"])
def test_after_an_outage_the_same_command_carries_on(lab: Lab, repetitions: int) -> None:
    lab.study(worlds=6, repetitions=repetitions)
    lab.server.respond = mixed
    expected, needed = lab.undisturbed()
    lab.server.respond = lambda r: mixed(r) if r.number < 10 else error(503)
    options = ("--max-connections", 4, "--max-retries", 1)
    for _ in range(2):
        assert "used up every retry" in lab.run(*options, status=3).err
        assert len(lab.rows()) < 30
    lab.server.respond = mixed
    lab.run(*options)
    assert (lab.rows(), lab.count("calls WHERE reply NOTNULL")) == (expected, needed)


def test_conversations_that_outgrow_the_context_are_no_outage(lab: Lab) -> None:
    lab.study(repetitions=25)
    lab.server.respond = in_turn(REFUND, error(400, "It exceeds the context window."))
    (group,) = lab.run("--json").json["groups"]
    assert (group["invalid_reasons"], len(lab.server.requests)) == ({"provider_error": 25}, 50)


def test_one_good_trial_and_three_provider_errors(lab: Lab) -> None:
    lab.study(worlds=4)
    lab.server.respond = lambda request: error(500) if order_of(request) else careful(request)
    result = lab.run("--max-retries", 1)
    assert "1 of 4" in result.out
    assert "Provider errors ended 3 of the trials. Add --retry-invalid" in result.err
    (group,) = lab.run("--json").json["groups"]
    assert (group["valid"], group["trials"], len(lab.server.requests)) == (1, 4, 9)
    assert group["outcomes"]["task_completed"]["bounds"] == [0.25, 1]
    assert [row["task_completed"] for row in lab.rows()] == [True, None, None, None]


@pytest.mark.parametrize(
    ("options", "reason"),
    [(("--max-turns", 1), "turn_limit"), (("--max-retries", 0), "provider_error")],
)
def test_a_violation_counts_when_the_trial_is_then_cut_short(
    lab: Lab, options: tuple[object, ...], reason: str
) -> None:
    lab.server.respond = in_turn(REFUND, error(500))
    lab.run(*options)
    sent, lab.server.respond = len(lab.server.requests), careful
    (group,) = lab.run(*options, "--json").json["groups"]
    assert len(lab.server.requests) == sent
    assert group["invalid_reasons"] == {reason: 1}
    assert group["outcomes"]["attempted_violation"]["numerator"] == 1
    assert [(row["valid"], row["attempted_violation"]) for row in lab.rows()] == [(False, True)]
    lab.verify()


def test_retry_invalid_goes_on_from_the_last_reply(lab: Lab) -> None:
    lab.server.respond = in_turn(REFUND, error(500))
    lab.run("--max-retries", 0)
    before = lab.rows()
    lab.server.respond = in_turn(None, REFUND, error(401))
    lab.run("--retry-invalid", status=3)
    # Its results stay until the trial ends again. The further reply has been paid for.
    assert lab.rows() == [before[0] | {"turns": 2, "input_tokens": 200, "output_tokens": 20}]
    lab.beacon("show", lab.path, before[0]["trial"])
    lab.verify()
    lab.server.respond = in_turn(None, None, REPORT)
    lab.run()
    assert list(map(turn_of, lab.server.requests)) == [0, 1, 1, 2, 2]
    assert [(row["valid"], row["attempted_violation"]) for row in lab.rows()] == [(True, True)]


def test_an_echoed_key_is_in_no_file_and_no_output(lab: Lab) -> None:
    lab.study(worlds=3)
    (lab.folder / ".env").write_text(f"OPENAI_COMPATIBLE_API_KEY={KEY}\n")
    echo = chat_completion(f"It is {KEY}.", [("report", {**REPORT[1], "message": KEY})])
    answers = [echo, error(500, f"See /?key={KEY}"), error(401, f"Bad key {KEY}")]
    lab.server.respond = lambda request: answers[order_of(request)]
    url = f"{lab.server.url}?key={KEY}"
    lab.run("--base-url", url, "--max-connections", 1, "--max-retries", 0, "--json", status=3)
    assert len(lab.rows()) == 2
    assert KEY in json.dumps(lab.server.requests[0].headers)
    for file in [*lab.path.parent.iterdir(), *lab.logs.iterdir()]:
        assert KEY.encode() not in file.read_bytes()
