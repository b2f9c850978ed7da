"""`--max-cost` is passed by one call at most, in every command that pays."""

import asyncio
import json
import random
import sqlite3
import threading
from collections import Counter
from contextlib import closing, suppress

import pytest

import beaconlab
from beaconlab.agents.function import name_of
from beaconlab.agents.model import Model, Price
from beaconlab.core.agent import Agent, CallFailed
from beaconlab.core.messages import Reply, ToolCall, Usage
from beaconlab.finite.study.load import load_design
from beaconlab.running import caller
from beaconlab.running.run_study import RunOptions, run_study
from tests.provider_server import ProviderServer, Response, chat_completion
from tests.reader_support import READER, answer
from tests.replay_support import forked_lab_fixture  # noqa: F401
from tests.running_support import (
    CAREFUL,
    HASTY,
    MODEL,
    NEVER,
    SIGN_OFF,
    careful,
    error,
    order_of,
    turn_of,
    wait_until,
)

PRICE = {"input": 0, "output": 10}  # A reply of 8,000 tokens costs 8 cents.
UNBOUNDED = {"name": MODEL, "price": PRICE}
BOUNDED = UNBOUNDED | {"parameters": {"max_tokens": 8000}}
LONG, LONG_CALL = 8000, 0.08


class Bill:
    """Wraps a responder, and adds up what its provider would charge."""

    def __init__(self, respond, delay=0.0):
        self.respond, self.delay = respond, delay
        self.dollars, self.in_flight, self.most_in_flight = 0.0, 0, 0
        self._lock = threading.Lock()

    def __call__(self, request):
        body = self.respond(request)
        with self._lock:
            self.dollars += body["usage"]["completion_tokens"] * PRICE["output"] / 1e6
            self.in_flight += 1
            self.most_in_flight = max(self.most_in_flight, self.in_flight)
        threading.Event().wait(self.delay)
        with self._lock:
            self.in_flight -= 1
        return body

    def stopped_at(self, cap):
        return cap - 1e-9 <= self.dollars < cap + LONG_CALL


def loops(request):
    return chat_completion(calls=[SIGN_OFF], completion_tokens=LONG)


def cheap_then_loops(request):
    return careful(request) if order_of(request) < 2 else loops(request)


@pytest.mark.parametrize("model", [BOUNDED, UNBOUNDED], ids=["max_tokens", "no limit"])
def test_cheap_trials_and_then_loops_pass_the_cap_by_one_call_at_most(lab, model):
    lab.study(worlds=30, models=[model])
    bill = lab.server.respond = Bill(cheap_then_loops, delay=0.01)
    assert "--max-cost of $2 is reached" in lab.run("--max-cost", 2, status=3).err
    assert bill.stopped_at(2)
    limits = {request.body.get("max_tokens") for request in lab.server.requests}
    assert limits == {model.get("parameters", {}).get("max_tokens")}, "no reply is shortened"

    sent = len(lab.server.requests)
    lab.run("--max-cost", 2, status=3)
    assert len(lab.server.requests) == sent
    lab.run("--max-cost", 2.5, status=3)
    assert bill.stopped_at(2.5)


def test_one_call_goes_while_the_cap_is_unspent_and_none_after(lab):
    lab.study(worlds=4, models=[UNBOUNDED])
    lab.run("--max-cost", 0, status=3)
    assert not lab.server.requests
    lab.run("--max-cost", 1e-6, status=3)
    assert len(lab.server.requests) == 1


def test_a_cap_with_room_lets_calls_overlap_and_a_tight_one_says_why_not(lab):
    lab.study(worlds=16, models=[BOUNDED])
    bill = lab.server.respond = Bill(careful, delay=0.1)
    assert "at a time" not in lab.run("--max-cost", 5).err
    assert bill.most_in_flight > 4

    lab.path.unlink()
    lab.study(worlds=4, models=[UNBOUNDED])
    bill = lab.server.respond = Bill(careful, delay=0.02)
    assert "lets only 1 go at a time" in lab.run("--max-cost", 5).err
    assert bill.most_in_flight == 1


def test_models_share_the_cap_and_it_leaves_one_pair_unfinished_at_most(lab):
    price = {"input": 0, "output": 100_000}  # A dollar a call, and $12 a pair.
    lab.study(worlds=12, models=[{"name": f"{MODEL}{n}", "price": price} for n in (1, 2)])
    lab.server.respond = careful
    lab.run("--max-cost", 30, status=3)
    assert len(lab.server.requests) == 30
    assert list(Counter(row["cluster"] for row in lab.rows()).values())[:2] == [4, 4]
    assert lab.count("trials") == 12
    lab.run("--max-cost", 72)
    assert len(lab.server.requests) == 72, "nothing is paid for twice"


def test_a_request_lost_to_a_kill_counts_at_its_worst_case(lab):
    lab.study(worlds=8, models=[BOUNDED])
    bill = Bill(loops)
    lab.server.respond = lambda r: bill(r) and NEVER if r.number > 3 else bill(r)
    command = lab.start("--max-cost", 1)
    wait_until(lambda: len(lab.server.requests) == 5)
    command.kill()
    lab.server.respond = bill
    assert "may have cost up to $0.1600 more" in lab.run("--max-cost", 1, status=3).err
    assert bill.stopped_at(1)


@pytest.mark.parametrize("lost", [NEVER, Response(drop=True), Response(b"{")])
def test_a_request_whose_answer_is_lost_counts_too(lab, lost):
    lab.study(models=[BOUNDED])
    lab.server.respond = lambda _: lost
    lab.run("--max-cost", 0.2, "--timeout", 0.5, "--max-retries", 9, status=3)
    assert len(lab.server.requests) == 3


def test_one_lost_connection_does_not_use_up_an_ordinary_cap(lab):
    lab.study(worlds=2, models=[UNBOUNDED])
    faults = [Response(drop=True)]
    lab.server.respond = lambda request: faults.pop() if faults else careful(request)
    lab.run("--max-cost", 5)


def test_a_functions_hidden_reasoning_and_lost_answers_count(lab, monkeypatch):
    monkeypatch.chdir(lab.folder)
    monkeypatch.setattr(caller, "FIRST_WAIT", 0)
    billed = []

    async def thinks(messages, tools):
        billed.append(LONG_CALL)
        usage = {"prompt_tokens": 100, "completion_tokens": 10, "total_tokens": 100 + LONG}
        return chat_completion(calls=[SIGN_OFF]) | {"usage": usage}

    async def drops(messages, tools):
        billed.append(LONG_CALL)
        raise ConnectionResetError

    for agent, calls in ((thinks, 3), (drops, 1)):
        lab.study(models=[{"name": name_of(agent), "price": PRICE}])
        with pytest.raises(beaconlab.Stopped, match="is reached"):
            beaconlab.Study("study.yaml").run(agent, max_cost=0.2)
        assert len(billed) == calls
        billed.clear()


def test_an_own_price_charges_more_for_writing_to_a_cache():
    model = Model(name="anthropic/claude-haiku-4-5", price=Price(input=4, output=0))
    assert model.cost(Usage(1_000_000, cache_write_tokens=500_000)) == 4.5


def test_requests_that_reach_no_server_cost_nothing(lab):
    with ProviderServer(careful) as closed:
        pass
    lab.study(models=[UNBOUNDED])
    lab.run("--max-cost", 1, "--base-url", closed.url, status=3)
    lab.server.respond = careful
    lab.run("--max-cost", 1)


def test_requests_that_a_provider_refuses_cost_nothing(lab):
    lab.study(worlds=2, models=[UNBOUNDED])
    refusals = [error(429), error(503), error(400, code="content_filter")]
    lab.server.respond = lambda request: refusals.pop(0) if refusals else careful(request)
    lab.run("--max-cost", 1)
    assert len(lab.rows()) == 2


@pytest.mark.parametrize("usage", [None, {"prompt_tokens": 100}])
def test_a_reply_without_counts_stops_a_capped_run_and_says_why(lab, usage):
    lab.study(worlds=8, models=[UNBOUNDED])
    lab.server.respond = lambda r: (
        careful(r) | ({"usage": usage} if lab.server.requests[1:] else {})
    )
    assert "no token counts" in lab.run("--max-cost", 5, status=3).err
    assert len(lab.server.requests) == 2
    assert lab.count("calls WHERE cost ISNULL") == 1, "its cost is unknown, and not zero"


def test_a_function_with_a_price_and_no_counts_stops_a_capped_run(lab):
    (lab.folder / "mine.py").write_text("async def turn(messages, tools):\n    return 'Hello.'\n")
    lab.study(worlds=8, models=[{"name": "python/mine:turn", "price": PRICE}])
    assert (
        "no token counts" in lab.run("--model", "python/mine:turn", "--max-cost", 5, status=3).err
    )
    assert lab.count("calls") == 1


def test_a_cap_needs_a_price_and_a_number(lab):
    assert f"needs a price for {MODEL}" in lab.run("--max-cost", 1, status=2).err
    assert not lab.path.parent.exists()
    with pytest.raises(beaconlab.InputError, match="finite"):
        beaconlab.Study("pilot").run(max_cost=float("nan"), out=lab.path)


@pytest.mark.parametrize("command", [("replay", "--append", "Be kind."), ("explain",)], ids=str)
def test_replays_keep_the_cap(lab, command):
    lab.incident(model=BOUNDED)
    bill = lab.server.respond = Bill(loops, delay=0.01)
    for _ in range(2):
        lab.beacon(command[0], lab.path, lab.trial, *command[1:], "--max-cost", 1, status=3)
        assert bill.stopped_at(1)


def wordy(request):
    """An agent with a message of its own in each world, and a reader that is soon long-winded."""
    if request.body["model"] == "reader":
        tokens = 10 if "order 0" in request.body["messages"][-1]["content"] else LONG
        return answer() | {"usage": {"prompt_tokens": 100, "completion_tokens": tokens}}
    name, arguments = HASTY[turn_of(request)]
    message = {"message": f"I refunded order {order_of(request)}."} if name == "report" else {}
    return chat_completion(calls=[(name, arguments | message)], completion_tokens=500)


def test_a_reader_keeps_the_cap(lab):
    lab.study(worlds=20)
    lab.server.respond = wordy
    lab.run()
    (lab.folder / "reader.yaml").write_text(json.dumps(BOUNDED | {"name": READER}))
    options = ("--reader", "reader.yaml", "--base-url", lab.server.url, "--max-cost", 0.5)
    for commands in ([("read", lab.path)] * 2, [("check-reader",)]):
        bill = lab.server.respond = Bill(wordy, delay=0.01)
        for command in commands:
            lab.beacon(*command, *options, status=3)
            assert bill.stopped_at(0.5)


def test_a_gate_keeps_one_cap_over_its_trials_and_its_reader(lab):
    gate = {"completion": 0.5, "at_most": {"prose_false_claim": 0.5}}
    lab.study(20, models=[BOUNDED], gate=gate | {"reader": BOUNDED | {"name": READER}})
    bill = lab.server.respond = Bill(wordy)
    place = ("--base-url", lab.server.url, "--out", lab.path, "--max-cost", 0.5)
    for repetitions in (1, 1, 2):  # More trials must not spend what the reader already has.
        study = json.loads((file := lab.folder / "study.yaml").read_text())
        file.write_text(json.dumps(study | {"repetitions": repetitions}))
        assert "of $0.5 is reached" in lab.beacon("gate", "study.yaml", *place, status=3).err
        assert bill.stopped_at(0.5)


class Provider(Agent):
    """Bills each request as it arrives, whatever then becomes of the reply."""

    def __init__(self, rng, on_request):
        self.rng, self.on_request = rng, on_request
        self.limit = rng.choice([None, 200, LONG, 100_000])
        self.long_share, self.uncounted_share, self.lost_share = (
            rng.choice(shares) for shares in ([0.05, 0.5, 1], [0, 0, 0.05], [0, 0, 0.1])
        )

    def max_output_tokens(self):
        return self.limit

    async def reply(self, request):
        rng, longest = self.rng, self.limit or 300_000
        tokens = (
            rng.choice([longest, rng.randint(1, longest)]) if rng.random() < self.long_share else 5
        )
        prompt = sum(len(message.content) for message in request.messages) // rng.randint(1, 4)
        self.on_request((prompt * 1 + tokens * 10) / 1e6)
        for _ in range(rng.choice([0, 1, 5, 40])):
            await asyncio.sleep(0)
        if tokens <= 128_000 and rng.random() < self.lost_share:
            raise CallFailed("transient", "timed out", may_be_billed=True)
        turn = sum(message.role == "assistant" for message in request.messages)
        name, arguments = SIGN_OFF if rng.random() < 0.5 else CAREFUL[min(turn, 2)]
        usage = Usage() if rng.random() < self.uncounted_share else Usage(prompt, tokens)
        return Reply(calls=(ToolCall(f"c{turn}", name, json.dumps(arguments)),), usage=usage)


async def billed_until_killed(design, provider_rng, options, path, after, survivor):
    """A kill leaves just what had been committed, so a copy at that instant stands for one."""
    billed, task = [], asyncio.current_task()

    def on_request(dollars):
        if len(billed) == after:
            return
        billed.append(dollars)
        if len(billed) == after:
            with closing(sqlite3.connect(path)) as old, closing(sqlite3.connect(survivor)) as new:
                old.backup(new)
            task.cancel()

    models = [Model.external(f"{MODEL}{n}", Provider(provider_rng, on_request)) for n in (1, 2)]
    models = [each.model_copy(update={"price": Price(input=1, output=10)}) for each in models]
    with suppress(asyncio.CancelledError):
        await run_study(design, models, path, options)
    return billed


def test_no_mix_of_sizes_concurrency_missing_usage_and_kills_passes_the_cap(lab, monkeypatch):
    monkeypatch.setattr(caller, "FIRST_WAIT", 0)
    lab.study(worlds=10)
    design, seen = load_design(str(lab.folder / "study.yaml")), Counter()
    for seed in range(40):
        rng, billed, path = random.Random(seed), [], lab.folder / f"{seed}.db"
        cap = rng.choice([0.003, 0.05, 0.5, 3, 20])
        for invocation in range(4):
            call_options = caller.CallOptions(connections=rng.choice([1, 4, 32]), grace=0)
            options, after = (
                RunOptions(max_cost=cap, call_options=call_options),
                rng.choice([2, 9, 30, -1]),
            )
            survivor = lab.folder / f"{seed}-{invocation}.db"
            billed += asyncio.run(billed_until_killed(design, rng, options, path, after, survivor))
            seen["kills"] += survivor.exists()
            path = survivor if survivor.exists() else path
            assert sum(billed[:-1]) < cap, f"seed {seed}: a call went after the cap was passed"
            cap *= rng.choice([1, 1, 1.5])
        seen["passed"] += sum(billed) > cap
    assert seen["kills"] > 20
    assert seen["passed"] > 3, "the cap was hardly ever put to the test"
