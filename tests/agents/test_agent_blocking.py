"""Agent functions that block, beside those that share objects which belong to one event loop."""

import asyncio
import signal
import sqlite3
import threading
import time
from contextvars import ContextVar

import httpx2
import pytest

import beaconlab
from tests.running_support import GIVE_UP_AFTER, SCENARIO, lab_fixture, wait_until  # noqa: F401

DONE = {"tool_calls": [{"name": "report", "arguments": {"status": "not_started", "message": "."}}]}
SEMAPHORE = asyncio.Semaphore(2)


@pytest.fixture
def study(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "w.yaml").write_text(SCENARIO.format(id="w", cluster="c", number=1))
    return beaconlab.Study("w.yaml", repetitions=4)


def plain(block):
    return lambda messages, tools: block()


def never_awaiting(block):
    async def agent(messages, tools):
        return block()

    return agent


def awaiting_first(block):
    async def agent(messages, tools):
        await asyncio.sleep(0)
        return block()

    return agent


def behind_a_wrapper(block):
    inner = awaiting_first(block)
    return lambda messages, tools: inner(messages, tools)


def in_a_worker(block):
    async def agent(messages, tools):
        return await asyncio.to_thread(block)

    return agent


def with_a_semaphore(block):
    async def agent(messages, tools):
        async with SEMAPHORE:
            return block()

    return agent


FORMS = [plain, never_awaiting, awaiting_first, behind_a_wrapper, in_a_worker]


@pytest.mark.parametrize("form", FORMS)
def test_calls_that_block_run_at_the_same_time(study, form):
    first, others = [True], threading.Barrier(3, timeout=GIVE_UP_AFTER)

    def block():
        # A run's first request goes alone. The other three can end only if they overlap.
        time.sleep(0.4) if first and first.pop() else others.wait()
        return DONE

    assert study.run(form(block)).trials()["valid"].to_list() == [True] * 4


@pytest.mark.parametrize("form", [*FORMS, with_a_semaphore])
def test_a_stuck_call_times_out_and_the_other_trials_go_on(study, form):
    first, released = [True], threading.Event()

    def block():
        if first and first.pop():
            released.wait(GIVE_UP_AFTER)
        return DONE

    try:
        trials = study.run(form(block), timeout=1, max_retries=0).trials()
    finally:
        released.set()
    (reason,) = trials["invalid_reason"].drop_nulls()
    assert "timed out" in reason


STUCK = """
import asyncio, pathlib, time

def block():
    pathlib.Path("begun").touch()
    time.sleep(3600)

async def direct(messages, tools):
    await asyncio.sleep(0)
    block()

async def in_a_worker(messages, tools):
    await asyncio.to_thread(block)
"""


@pytest.mark.parametrize("name", ["direct", "in_a_worker"])
def test_a_stuck_call_holds_up_neither_ctrl_c_nor_the_exit(lab, name):
    (lab.folder / "stuck.py").write_text(STUCK)
    command = lab.spawn("run", "study.yaml", "--model", f"python/stuck:{name}")
    wait_until((lab.folder / "begun").exists)
    command.send(signal.SIGINT)
    wait_until(lambda: "Ctrl-C" in command.err)
    command.send(signal.SIGINT)  # The first waits a little for replies that are on their way.
    command.wait(130)


def test_calls_that_share_a_lock_stay_on_one_loop_though_they_block(study):
    lock, loops = asyncio.Lock(), set()

    async def agent(messages, tools):
        loops.add(id(asyncio.get_running_loop()))
        async with lock:
            await asyncio.sleep(0)
            time.sleep(0.25)  # noqa: ASYNC251
        return DONE

    assert study.run(agent, max_retries=0).trials()["valid"].all()
    assert len(loops) == 1


def test_calls_that_share_an_async_client_stay_on_one_loop_though_they_block(study, lab):
    lab.server.respond = lambda request: DONE
    client, threads = httpx2.AsyncClient(trust_env=False), []

    async def agent(messages, tools):
        time.sleep(0.25)  # noqa: ASYNC251
        turn = (await client.post(lab.server.url, json={})).json()
        threads.append(threading.current_thread())
        if len(threads) == 4:
            await client.aclose()
        return turn

    assert study.run(agent, max_retries=0).trials()["valid"].all()
    assert len(set(threads)) == 1


def test_a_callers_own_loop_serves_its_objects_and_is_not_blocked(study):
    async def cell():
        turns, ticked = asyncio.Queue(), threading.Event()

        async def bound(messages, tools):
            asyncio.get_running_loop().call_soon(turns.put_nowait, DONE)
            return await turns.get()

        async def blocking(messages, tools):
            tick()
            assert ticked.wait(GIVE_UP_AFTER)
            return DONE

        async def ticker():
            while not asked:  # noqa: ASYNC110
                await asyncio.sleep(0.01)
            ticked.set()

        def tick():
            asked.append(True)

        asked, ticking = [], asyncio.create_task(ticker())
        runs = await study.run_async(bound), await study.run_async(blocking)
        await ticking
        return runs

    assert all(run.trials()["valid"].all() for run in asyncio.run(cell()))


@pytest.mark.parametrize("form", FORMS)
def test_an_agent_sees_its_callers_context(study, form):
    turn = ContextVar("turn")
    turn.set(DONE)
    assert study.run(form(turn.get)).trials()["valid"].all()


def test_an_agent_can_use_the_sqlite_connection_of_the_thread_that_made_it(study):
    connection = sqlite3.connect(":memory:")

    async def agent(messages, tools):
        connection.execute("SELECT 1")
        return DONE

    assert study.run(agent).trials()["valid"].all()
    connection.close()
