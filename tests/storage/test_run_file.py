"""Readers never hold up a run, and a run that has ended is one whole file."""

import os
import shutil
import signal
import sqlite3
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from beaconlab.storage import database
from beaconlab.storage.reader import open_run
from tests.provider_server import chat_completion
from tests.review_support import HeldBack, client, lab_fixture  # noqa: F401
from tests.running_support import MODEL, wait_until
from tests.storage.test_released import RELEASED
from tests.support import fork

NOBODY = 65534


def trials_in(path):
    with open_run(path) as run:
        return len(list(run.rows()))


def trials_in_a_copy(lab):
    """Of the .db file alone."""
    return trials_in(shutil.copyfile(lab.path, lab.folder / "copy.db"))


def is_alone(path):
    """Bytes 18 and 19 of SQLite's header say whether the file needs a log."""
    beside = [each for each in path.parent.iterdir() if each.suffix != ".lock"]
    return beside == [path] and path.read_bytes()[18:20] == b"\1\1"


def half_run(lab):
    """A run in progress, with two of its four trials ended."""
    lab.study(worlds=4)
    lab.server.respond = model = HeldBack(2)
    command = lab.start("--max-connections", 1)
    wait_until(lambda: len(lab.server.requests) == 6)
    return command, model


def kill_half_way(lab):
    command, model = half_run(lab)
    command.kill()
    model.open_up_to(4)


def test_a_run_that_ends_during_a_read_is_one_whole_file_at_once(lab):
    command, model = half_run(lab)
    with open_run(lab.path) as run:
        next(rows := run.rows())
        model.open_up_to(4)
        command.wait()
        assert is_alone(lab.path)
        assert trials_in_a_copy(lab) == 4
        assert len(list(rows)) == 1  # The reader still sees the run as it stood.


def test_a_run_that_ends_during_another_programs_read_is_whole_after_the_next_read(lab):
    command, model = half_run(lab)
    with closing(sqlite3.connect(f"{lab.path.as_uri()}?mode=ro", uri=True)) as other:
        other.executescript("BEGIN; SELECT * FROM scores")
        model.open_up_to(4)
        command.wait()
    assert trials_in(lab.path) == 4
    assert is_alone(lab.path)


def test_a_killed_run_is_one_whole_file_once_it_has_been_read(lab):
    kill_half_way(lab)
    assert not is_alone(lab.path)
    lab.beacon("report", lab.path)
    assert is_alone(lab.path)
    assert trials_in_a_copy(lab) == 2


def test_an_open_viewer_makes_one_whole_file_of_a_run_that_is_killed(lab):
    command, model = half_run(lab)
    with lab.served("view") as links, client() as web:
        web.get(links["viewer"])
        command.kill()
        model.open_up_to(4)
        wait_until(lambda: is_alone(lab.path))
    assert trials_in_a_copy(lab) == 2


def read_and_die(path, how):
    with getattr(database, how)(path) as connection:
        connection.execute("SELECT * FROM scores").fetchone()
        os.kill(os.getpid(), signal.SIGKILL)


def test_readers_that_are_killed_leave_nothing_behind(lab):
    command, model = half_run(lab)
    for how in ("reading", "peeking"):
        reader = fork(read_and_die, lab.path, how)
        reader.join()
        assert reader.exitcode == -signal.SIGKILL
    model.open_up_to(4)
    command.wait()
    assert is_alone(lab.path)
    assert trials_in_a_copy(lab) == 4


def test_every_command_that_writes_works_under_a_read_that_never_ends(lab):
    lab.collect(worlds=2, severe=0)
    trial = lab.rows()[0]["trial"]
    with open_run(lab.path) as run:
        next(rows := run.rows())
        lab.run("--repetitions", 2)
        lab.beacon("score", lab.path)
        lab.beacon("replay", lab.path, trial, "--append", "Be careful.", "--replicates", 1)
        lab.beacon("explain", lab.path, trial, "--limit", 2, status=3)
        lab.server.respond = lambda request: chat_completion("I cannot tell.")
        lab.beacon("read", lab.path, "--reader", MODEL, "--base-url", lab.server.url)
        assert len(list(rows)) == 1
    assert is_alone(lab.path)
    assert trials_in_a_copy(lab) == 4


def test_a_released_run_can_be_written_under_a_read(lab):
    path = shutil.copy(RELEASED / "pilot.db", lab.folder)
    with open_run(Path(path)) as run:
        lab.beacon("score", path)
        assert run.outdated_scores() == 18


def test_runs_start_and_end_while_the_viewer_is_busy(lab):
    lab.collect(worlds=2, severe=0)
    trial, done = lab.rows()[0]["trial"], threading.Event()

    def browse(link):
        with client() as web:
            while web.get(f"{link}trials/{trial}").raise_for_status() and not done.is_set():
                pass

    with lab.served("view") as links, ThreadPoolExecutor() as pool:
        browsers = [pool.submit(browse, links["viewer"]) for _ in range(4)]
        try:
            for repetitions in (2, 3, 4):
                lab.run("--repetitions", repetitions)
                assert trials_in_a_copy(lab) == 2 * repetitions
        finally:
            done.set()
        for each in browsers:
            each.result()
    assert is_alone(lab.path)


def test_a_lock_that_another_program_keeps_is_named(lab, monkeypatch):
    lab.collect(worlds=1, severe=0)
    monkeypatch.setattr(database, "_WAIT_FOR_LOCK", 0.05)
    with closing(sqlite3.connect(lab.path)) as other:
        other.executescript("BEGIN; SELECT * FROM scores")
        assert "Close any database tool" in lab.beacon("score", lab.path, status=2).err


@contextmanager
def read_only(files):
    """Copies of them that cannot be changed, even by root, who is someone else meanwhile."""
    with TemporaryDirectory() as name:
        copies = [Path(shutil.copy(each, name)) for each in files]
        for each in copies:
            each.chmod(0o444)
        Path(name).chmod(0o555)
        before, user = [each.read_bytes() for each in copies], os.geteuid()
        os.seteuid(user or NOBODY)
        try:
            yield copies[0]
        finally:
            os.seteuid(user)
        assert sorted(Path(name).iterdir()) == sorted(copies)
        assert [each.read_bytes() for each in copies] == before


def test_a_run_in_any_state_is_read_unchanged_from_a_read_only_folder(lab):
    with read_only([RELEASED / "pilot.db"]) as path:
        assert trials_in(path) == 18
    kill_half_way(lab)
    with read_only([Path(f"{lab.path}{suffix}") for suffix in ("", "-wal", "-shm")]) as path:
        assert trials_in(path) == 2
    lab.count("scores")  # Another program empties the log, and leaves the file asking for one.
    assert not is_alone(lab.path)
    with read_only([lab.path]) as path:
        assert trials_in(path) == 2
