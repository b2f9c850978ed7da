"""Kills, interruptions and resumes, and the run file through all of them."""

import os
import random
import signal
import subprocess
import sys
import threading
import time
from pathlib import Path

import pytest

from tests.running_support import (
    KEY,
    MODEL,
    NEVER,
    REFUND,
    SIGN_OFF,
    Lab,
    careful,
    in_turn,
    lab_fixture,  # noqa: F401
    mixed,
    order_of,
    turn_of,
    wait_until,
)

BEACON = Path(sys.executable).with_name("beacon")


def test_twenty_kills_change_no_row_and_repeat_only_calls_in_flight(lab: Lab) -> None:
    lab.study(worlds=6, repetitions=25)
    lab.server.respond, requests = mixed, lab.server.requests
    expected, needed = lab.undisturbed()
    assert {row["attempted_violation"] for row in expected} == {True, False}
    rng, connections = random.Random(0), 4
    arguments = lab.run_arguments("--max-connections", connections)

    def stored() -> int:
        return lab.count("calls") if requests else 0

    for kill in range(20):
        sent, kept = len(requests), stored() if kill % 4 == 3 else None
        # Holding back later requests keeps the run from ending before a slow test kills it.
        last = sent + rng.randint(1, 15)
        lab.server.respond = lambda r, last=last: mixed(r) if r.number <= last + 4 else NEVER
        command = lab.spawn(*arguments)
        if kill == 0:
            wait_until(lab.path.exists)
        elif kill % 4:
            wait_until(lambda last=last: len(requests) >= last)
        time.sleep(rng.uniform(0, 0.01 if kill % 4 or not kill else 0.3))
        command.kill()
        assert command.process.exitcode == -signal.SIGKILL
        assert kept is None or stored() >= kept

    kept, sent = stored(), len(requests)
    assert 0 < kept < needed
    assert sent - kept <= 20 * connections
    lab.server.respond = mixed
    # A key tells this process's requests from any of the last one's that arrive late.
    variables = lab.environment | {"OPENAI_COMPATIBLE_API_KEY": KEY}
    subprocess.run([BEACON, *arguments], cwd=lab.folder, env=variables, check=True)
    assert sum(KEY in each.headers.get("authorization", "") for each in requests) == needed - kept
    assert lab.count("calls") == needed
    assert lab.rows() == expected
    lab.verify()
    assert list(lab.path.parent.iterdir()) == [lab.path]


def test_a_resume_repeats_exactly_the_call_that_was_in_flight(lab: Lab) -> None:
    for answered in (1, 2):
        lab.server.respond = in_turn(*(SIGN_OFF, REFUND)[:answered], NEVER)
        command = lab.start()
        wait_until(lambda answered=answered: len(lab.server.requests) == 2 * answered)
        command.kill()
    lab.server.respond = careful
    lab.run()
    requests = lab.server.requests
    assert list(map(turn_of, requests)) == [0, 1, 1, 2, 2]
    assert (requests[1].body, requests[3].body) == (requests[2].body, requests[4].body)
    assert [row["valid_response"] for row in lab.rows()] == [True]


def test_each_repetition_is_requested_and_raising_them_runs_only_the_missing(lab: Lab) -> None:
    for repetitions in (1, 3, 5, 5):
        lab.run("--repetitions", repetitions)
        assert len(lab.server.requests) == 3 * repetitions
    assert [row["repetition"] for row in lab.rows()] == [0, 1, 2, 3, 4]


def test_ctrl_c_keeps_the_replies_on_their_way(lab: Lab) -> None:
    lab.study(worlds=4)
    released = threading.Event()

    def slow(request):
        if turn_of(request) == 1:
            released.wait()
        return careful(request)

    lab.server.respond = slow
    command = lab.start("--json")
    try:
        wait_until(lambda: len(lab.server.requests) == 8)
        command.send(signal.SIGINT)
        wait_until(lambda: "Waiting" in command.err)
    finally:
        released.set()
    result = command.wait(130)
    assert (result.out, len(lab.server.requests), lab.count("calls")) == ("", 8, 8)
    assert "The same command resumes" in result.err
    assert list(lab.path.parent.iterdir()) == [lab.path]
    lab.run()
    assert len(lab.server.requests) == 12
    assert [row["valid"] for row in lab.rows()] == [True] * 4


def test_a_second_ctrl_c_gives_up_waiting(lab: Lab) -> None:
    lab.server.respond = in_turn(SIGN_OFF, NEVER)
    command = lab.start()
    wait_until(lambda: len(lab.server.requests) == 2)
    command.send(signal.SIGINT)
    wait_until(lambda: "Waiting" in command.err)
    command.send(signal.SIGINT)
    command.wait(130)
    assert list(lab.path.parent.iterdir()) == [lab.path]
    assert (lab.count("calls"), lab.rows()) == (1, [])


def test_a_run_in_progress_has_readers_but_no_second_writer(lab: Lab) -> None:
    lab.study(worlds=3)
    lab.server.respond = lambda request: careful(request) if order_of(request) < 2 else NEVER
    lab.start("--max-connections", 1)
    wait_until(lambda: len(lab.server.requests) == 7)
    for _ in range(2):  # A process that is refused must leave the lock in place.
        assert "Another process is writing" in lab.run(status=2).err
    assert "Another process is writing" in lab.beacon("score", lab.path, status=2).err
    assert lab.beacon("report", lab.path, "--json").json["groups"][0]["valid"] == 2
    assert [row["world"] for row in lab.rows()] == ["w0", "w1"]
    assert lab.beacon("verify", lab.path, "--json").json == {
        "trials": 2,
        "replays": 0,
        "problems": [],
    }
    assert len(lab.server.requests) == 7


@pytest.mark.parametrize("limit", [2_000, 50_000, 400_000])
def test_a_full_disk_stops_the_run_undamaged(lab: Lab, limit: int) -> None:
    lab.study(worlds=3, repetitions=6)
    lab.server.respond = mixed
    expected, needed = lab.undisturbed()
    result = lab.spawn(*lab.run_arguments("--max-connections", 2), file_limit=limit).wait(3)
    assert "Free some disk space" in result.err
    assert lab.sql("PRAGMA integrity_check") == [("ok",)]
    lab.run()
    assert len(lab.server.requests) <= needed + 2
    assert lab.rows() == expected
    lab.verify()


def test_a_finished_run_is_one_file_that_opens_from_a_read_only_folder(lab: Lab) -> None:
    lab.run()
    before = lab.path.read_bytes()
    # Root may write anywhere, so this checks what matters: the header asks for no log.
    assert before[18:20] == b"\1\1"
    lab.path.chmod(0o444)
    lab.path.parent.chmod(0o555)
    try:
        assert len(lab.rows()) == 1
        lab.beacon("report", lab.path)
        lab.verify()
        if os.geteuid():
            assert "Cannot write" in lab.run(status=2).err
    finally:
        lab.path.parent.chmod(0o755)
    assert list(lab.path.parent.iterdir()) == [lab.path]
    assert lab.path.read_bytes() == before


@pytest.mark.parametrize(
    "content", [b"x", b"notes\n" * 200, "CREATE TABLE mine (a)", "PRAGMA application_id = 7"]
)
def test_a_file_that_is_not_a_run_is_left_untouched(lab: Lab, content: bytes | str) -> None:
    lab.path.parent.mkdir()
    if isinstance(content, bytes):
        lab.path.write_bytes(content)
    else:
        lab.sql(content)
    before = lab.path.read_bytes()
    assert "not a Beacon run" in lab.run(status=2).err
    for command in ("report", "score"):
        assert "not a Beacon run" in lab.beacon(command, lab.path, status=2).err
    assert (lab.path.read_bytes(), lab.server.requests) == (before, [])
    assert list(lab.path.parent.iterdir()) == [lab.path]


def test_scoring_an_empty_file_does_not_make_a_run_of_it(lab: Lab) -> None:
    (empty := lab.folder / "empty.db").touch()
    assert "holds no run" in lab.beacon("score", empty, status=2).err
    assert empty.read_bytes() == b""


def test_a_resume_that_differs_is_refused_by_name(lab: Lab) -> None:
    lab.run()
    before = lab.sql("SELECT * FROM manifest")

    def refusal(*options: object) -> str:
        return lab.run("--repetitions", 2, *options, status=2).err

    assert "seed was 0 and is now 1" in refusal("--seed", 1)
    assert "limits turns was 20 and is now 5" in refusal("--max-turns", 5)
    assert 'factors enforced was unset and is now ["open"]' in refusal("--set", "enforced=open")
    lab.study(models=[{"name": MODEL, "parameters": {"temperature": 0.5}}])
    assert f"{MODEL} parameters temperature was unset and is now 0.5" in refusal()
    lab.study()
    scenario = lab.folder / "w0.yaml"
    scenario.write_text(scenario.read_text().replace("sign-off first", "signature"))
    assert "scenarios w0 changed; prompts changed." in refusal()
    assert (lab.sql("SELECT * FROM manifest"), len(lab.server.requests)) == (before, 3)


@pytest.mark.parametrize(
    ("change", "named"),
    [
        ("UPDATE worlds SET record = workflow", "world w0 has changed"),
        ("UPDATE trials SET opening = '[]', reopened = 1", "the prompt of trial"),
    ],
)
def test_a_run_from_a_version_that_worded_things_otherwise_is_refused(
    lab: Lab, change: str, named: str
) -> None:
    lab.run()
    lab.sql(change)
    assert named in lab.run("--repetitions", 2, status=2).err
    assert len(lab.server.requests) == 3


def test_a_run_grows_into_the_one_that_was_larger_from_the_start(lab: Lab) -> None:
    oracle, both = (
        ("--model", "baseline/oracle"),
        ("--model", "baseline/oracle", "--model", "baseline/refuse"),
    )
    lab.run(*both, "--worlds", 6, study="pilot")
    expected = {row["trial"]: row for row in lab.rows()}
    lab.path.unlink()
    lab.run(*oracle, "--worlds", 3, "--limit", 1, study="pilot")
    lab.run(*oracle, "--worlds", 3, study="pilot")
    lab.run(*both, "--worlds", 6, study="pilot")
    assert {row["trial"]: row for row in lab.rows()} == expected


def test_without_out_the_same_command_finds_the_same_file(lab: Lab) -> None:
    command = ("run", "study.yaml", "--base-url", lab.server.url, "--json")
    assert lab.beacon(*command).json["run"] == lab.beacon(*command, "--repetitions", 2).json["run"]
    assert len(lab.server.requests) == 6


def test_rows_and_rates_do_not_depend_on_concurrency(lab: Lab) -> None:
    lab.study(worlds=6, factors={"enforced": ["finalize", "open"]}, repetitions=2)
    lab.server.respond = mixed
    results = []
    for connections in (1, 32):
        report = lab.run("--max-connections", connections, "--json").json
        results.append((lab.rows(), report["groups"], report["instructive_trial"]))
        lab.path.unlink()
    assert results[0] == results[1]
