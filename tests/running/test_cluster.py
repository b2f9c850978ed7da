"""Runs on a Dask cluster of real processes, all on loopback."""

import json
import signal
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

import pytest

from tests.running_support import (
    NEVER,
    SIGN_OFF,
    Lab,
    careful,
    in_turn,
    lab_fixture,  # noqa: F401
    mixed,
    turn_of,
    wait_until,
)

pytest.importorskip("distributed")

LOOPBACK = ("--host", "127.0.0.1", "--dashboard-address", "127.0.0.1:0")


class Dask:
    def __init__(self, lab: Lab) -> None:
        self._lab = lab
        self.processes: dict[str, subprocess.Popen[bytes]] = {}

    def start_scheduler(self) -> None:
        file = self._lab.logs / "scheduler.json"
        self._start("scheduler", "scheduler", "--port", "0", "--scheduler-file", str(file))
        wait_until(lambda: file.exists() and file.read_text().rstrip().endswith("}"))
        self.address = json.loads(file.read_text())["address"]

    def start_workers(self, *names: str) -> None:
        """Each has a key of its own, which tells the server who is calling."""
        for name in names:
            self._start(name, "worker", self.address, "--no-nanny", "--nthreads", "1")
        wait_until(lambda: all("Registered to" in self._log(name).read_text() for name in names))

    def kill(self, name: str) -> None:
        self.processes[name].kill()
        self.processes[name].wait()

    def _start(self, name: str, *arguments: str) -> None:
        variables = {"OPENAI_COMPATIBLE_API_KEY": f"key-of-{name}", "TMPDIR": str(self._lab.logs)}
        with self._log(name).open("w") as log:
            self.processes[name] = subprocess.Popen(
                [sys.executable, "-m", "dask", *arguments, *LOOPBACK],
                env=self._lab.environment | variables,
                stdout=log,
                stderr=log,
            )

    def _log(self, name: str) -> Path:
        return self._lab.logs / f"{name}.log"


@pytest.fixture
def dask(lab: Lab) -> Iterator[Dask]:
    dask = Dask(lab)
    try:
        dask.start_scheduler()
        yield dask
    finally:
        for name in dask.processes:
            dask.kill(name)


def caller(request) -> str:
    return request.headers["authorization"].removeprefix("Bearer key-of-")


def test_killing_a_worker_repeats_only_its_requests_in_flight(lab: Lab, dask: Dask) -> None:
    lab.study(worlds=30)
    lab.server.respond, requests, held = mixed, lab.server.requests, []
    expected, needed = lab.undisturbed()
    dask.start_workers("doomed", "spared")
    lab.environment["OPENAI_COMPATIBLE_API_KEY"] = "key-of-coordinator"

    def respond(request):
        if caller(request) == "doomed" and request.number > 10:
            held.append(request)
            return NEVER
        return mixed(request)

    lab.server.respond = respond
    command = lab.start("--cluster", dask.address, "--max-connections", 8, "--json")
    wait_until(lambda: len(held) >= 2)  # More than its one thread.
    dask.kill("doomed")
    assert command.wait().json["groups"][0]["valid"] == 30
    assert lab.rows() == expected
    assert needed + len(held) <= len(requests) <= needed + 8
    bodies = [request.body for request in requests]
    repeated = [each for n, each in enumerate(requests) if each.body in bodies[n + 1 :]]
    assert set(map(caller, repeated)) == {"doomed"}
    assert set(map(caller, requests)) == {"doomed", "spared"}
    lab.verify()


def test_losing_the_coordinator_or_the_scheduler_loses_no_reply(lab: Lab, dask: Dask) -> None:
    options, requests = ("--cluster", dask.address), lab.server.requests
    assert "no workers" in lab.run(*options, status=2).err
    dask.start_workers("only")

    lab.environment["ANTHROPIC_API_KEY"] = "key-of-coordinator"
    refusal = lab.run(*options, "--model", "anthropic/claude-haiku-4-5", status=2).err
    assert "On the worker" in refusal
    assert "ANTHROPIC_API_KEY" in refusal
    assert not lab.path.exists()
    oracle = lab.run(*options, "--model", "baseline/oracle", "--out", "oracle.db", "--json").json
    assert oracle["groups"][0]["outcomes"]["valid_response"]["numerator"] == 1

    lab.server.respond = in_turn(SIGN_OFF, NEVER)
    command = lab.start(*options)
    wait_until(lambda: len(requests) == 2)
    command.kill()

    command = lab.start(*options)
    wait_until(lambda: len(requests) == 3)
    command.send(signal.SIGINT)
    wait_until(lambda: "Waiting" in command.err)
    command.send(signal.SIGINT)
    command.wait(130)

    command = lab.start(*options)
    wait_until(lambda: len(requests) == 4)
    dask.kill("scheduler")
    assert "scheduler no longer answers" in command.wait(3).err

    lab.server.respond = careful
    lab.run()
    assert list(map(turn_of, requests)) == [0, 1, 1, 1, 1, 2]
    assert [row["valid_response"] for row in lab.rows()] == [True]
