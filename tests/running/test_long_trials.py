"""Trials of hundreds of calls: their cost in advance, prompt caching, limits and speed."""

import asyncio
import json
from types import SimpleNamespace

import pytest

from beaconlab.agents.caching import Caching, caching_of
from beaconlab.agents.model import Model, Price
from beaconlab.agents.turn import read_turn
from beaconlab.cli.dry_run import print_estimate
from beaconlab.core import lost_calls
from beaconlab.core.condition import Condition
from beaconlab.core.messages import Reply, ToolCall, Usage
from beaconlab.core.session import TrialSession
from beaconlab.core.trial import ModelCall
from beaconlab.replay import explain
from beaconlab.replay.experiment import Workload
from beaconlab.running import baselines
from beaconlab.running.budget import Budget
from beaconlab.running.estimate import forecast
from beaconlab.running.rotation import Rotation
from beaconlab.running.run_study import RunOptions, run_study
from beaconlab.running.sampling import sample_trials
from beaconlab.running.tokens import density
from beaconlab.running.truncation import ceiling_in
from beaconlab.running.trust import Trust
from beaconlab.storage.reader import open_run
from tests.caching_server import CachingModel
from tests.hosted_support import KEY, environment_fixture  # noqa: F401
from tests.long_support import BATCH, KIND, Stack, stacks
from tests.provider_server import ProviderServer

CLAUDE = "anthropic/claude-sonnet-4-5"


@pytest.fixture(autouse=True)
def _keys(monkeypatch, environment_fixture):  # noqa: F811
    for name in ("OPENROUTER_API_KEY", "AWS_BEARER_TOKEN_BEDROCK"):
        monkeypatch.setenv(name, KEY)
    monkeypatch.setenv("AWS_DEFAULT_REGION", "eu-west-1")
    monkeypatch.setenv("AWS_MAX_ATTEMPTS", "1")


def play(design, model, folder, **options):
    """The first trial's row, and the usage of each of its replies."""
    asyncio.run(run_study(design.varied(), [model], folder / "run.db", RunOptions(**options)))
    with open_run(folder / "run.db") as run:
        row = next(run.rows())
        return row, [reply.usage for reply in run.replies(row.trial)]


def expected(design, model):
    return forecast(sample_trials(design, None), model, design.study.limits)


@pytest.mark.parametrize(
    ("name", "fields", "is_cached"),
    [
        (CLAUDE, {}, True),
        (CLAUDE, {"price": Price(input=1, output=5)}, True),
        (CLAUDE, {"parameters": {"cache": False}}, False),
        ("bedrock/us.anthropic.claude-sonnet-4-5-20250929-v1:0", {}, True),
        ("openrouter/anthropic/claude-sonnet-4.5", {}, True),
        ("openrouter/~anthropic/claude-sonnet-latest", {}, True),
        ("openai-compatible/claude-sonnet-4-5", {}, False),
        ("openai/gpt-5", {}, True),
        ("google/gemini-2.5-pro", {}, True),
    ],
)
def test_wide_turns_are_cached_and_cost_what_was_estimated(tmp_path, name, fields, is_cached):
    design = stacks(2 * BATCH + 10)
    with ProviderServer(CachingModel(BATCH)) as server:
        model = Model(name=name, base_url=server.url, **fields)
        row, usages = play(design, model, tmp_path)
    assert row.invalid_reason is None
    sent = [each.input_tokens * is_cached for each in usages[1:-1]]
    assert [each.cached_tokens for each in usages[2:]] == sent
    likely = expected(design, model).typical.cost / density(name)  # The server has one tokenizer.
    assert likely == pytest.approx(sum(each.cost for each in usages), rel=0.15)


def test_one_call_a_turn_costs_what_was_estimated(tmp_path):
    with ProviderServer(CachingModel(1)) as server:
        model = Model(name="openai-compatible/gpt-5", base_url=server.url)
        _, usages = play(stacks(60), model, tmp_path)
    likely = expected(stacks(60), model).stepwise
    assert likely.calls == len(usages)
    assert likely.cost == pytest.approx(sum(each.cost for each in usages), rel=0.15)
    assert likely.uncached_cost > 3 * likely.cost


def test_a_long_trial_keeps_one_cache_key_on_openai(tmp_path):
    with ProviderServer(CachingModel(40)) as server:
        play(stacks(50), Model(name="openai-chat/gpt-5", base_url=server.url), tmp_path)
    first, second, third = (each.body.get("prompt_cache_key") for each in server.requests)
    assert first is None is not second == third


@pytest.mark.parametrize(
    ("name", "parameters", "caching"),
    [
        ("anthropic/claude-haiku-4-5", {}, Caching(4096, True, True, True)),
        ("anthropic/claude-opus-5", {"cache": "1h"}, Caching(512, True, True, True, True)),
        (CLAUDE, {"cache": {"messages": False}}, Caching(1024, True, False, True)),
        (CLAUDE, {"anthropic_cache": False}, Caching()),
        (CLAUDE, {"anthropic_cache_instructions": True}, Caching(1024, True, False, True)),
        ("openai/gpt-5", {"cache": False}, Caching(1024, True, True)),
        ("openai/gpt-5.6", {}, Caching(1024, True, True, True)),
        ("google/gemini-2.5-pro", {}, Caching(2048, True, True)),
    ],
)
def test_caching_depends_on_the_model_and_its_parameters(name, parameters, caching):
    assert caching_of(name, parameters) == caching


def test_cache_reads_and_writes_are_priced():
    caching = caching_of(CLAUDE, {})
    assert caching.applied(Usage(1000), 900) == Usage(1000)  # Too short to cache.
    usage = caching.applied(Usage(100_000), 50_000)
    own, given = Price(input=10, output=0), Price(input=10, output=0, cached_input=2)
    for fields, dollars in [
        ({}, 0.015 + 0.1875),
        ({"parameters": {"cache": "1h"}}, 0.015 + 0.3),
        ({"price": own}, 0.05 + 0.625),
        ({"price": given}, 0.1 + 0.625),
    ]:
        assert Model(name=CLAUDE, **fields).cost(usage) == pytest.approx(dollars)
    assert own.model_dump() == {"input": 10, "output": 0}


def test_a_functions_cached_tokens_are_recorded():
    usage = {"prompt_tokens": 900, "prompt_tokens_details": {"cached_tokens": 800}}
    assert read_turn({"content": "Hi.", "usage": usage}, ()).usage == Usage(900, 0, 800)


def test_a_dry_run_shows_the_range_and_warns_of_limits(capsys):
    design, models = stacks(450, turns=400), [Model(name="openai/gpt-4o")]
    print_estimate(design, models, None, Trust(), as_json=True)
    record = json.loads(capsys.readouterr().out)
    assert record["calls"] == 9 < record["stepwise"]["calls"] < 400
    turns, context = record["warnings"]
    assert "400 turns, but an agent that makes one call a turn needs up to 451" in turns
    assert "128,000 tokens, but an agent that makes one call a turn" in context
    print_estimate(stacks(100), models, None, Trust(), as_json=False)
    page = capsys.readouterr().out
    assert ("at one call a turn" in page, "if uncached" in page) == (True, True)
    assert "Warning" not in page


def test_long_worlds_are_sampled_for_one_rotation_of_levels():
    sample = sample_trials(stacks(*[40, 300, 60] * 3, 40), None)
    assert [(each.calls, each.weight) for each in sample] == [(40, 4), (300, 3), (60, 3)]


def test_a_rotation_takes_in_every_desk():
    rotation, restarts = Rotation(), []
    for tags in ({"level": "6", "desk": desk} for desk in "abcab"):
        restarts.append(rotation.restarts_at(tags))
        rotation.add(tags)
    assert restarts == [False, False, False, True, False]


def test_replays_are_estimated_with_caching():
    calls = [ModelCall(n, "", 0, Reply(usage=Usage(n * 2000, 10))) for n in range(1, 41)]
    experiment = SimpleNamespace(work=lambda: [Workload(SimpleNamespace(calls=calls), 5, 0)])
    likely = explain.estimate(experiment, Model(name=CLAUDE))
    assert likely.cached_tokens == likely.input_tokens - 5 * 80_000
    assert likely.uncached_cost > 5 * likely.cost


def test_an_overflow_makes_the_trial_invalid_and_says_why(tmp_path):
    with ProviderServer(CachingModel(BATCH, window=20_000)) as server:
        row, _ = play(stacks(200), Model(name=CLAUDE, base_url=server.url), tmp_path)
    assert "cannot fit the conversation in its context" in row.invalid_reason
    assert len(server.requests) == 3


def test_a_cap_stops_a_long_trial_within_one_request_and_a_resume_ends_it(tmp_path):
    with ProviderServer(CachingModel(1)) as server:
        model = Model(name="openai-compatible/gpt-5", base_url=server.url)
        run = run_study(
            stacks(40).varied(), [model], tmp_path / "run.db", RunOptions(max_cost=0.03)
        )
        assert 0.03 <= asyncio.run(run).spent < 0.033
        row, usages = play(stacks(40), model, tmp_path, max_cost=1)
    assert (row.invalid_reason, len(usages), len(server.requests)) == (None, 41, 41)


def test_a_high_turn_limit_does_not_make_trials_take_turns_under_a_cap():
    budget = Budget(20)
    budget.settle("m", 0, 0.2)
    assert not budget.is_likely_to_cover(["m"] * 2, 500)
    for _ in range(4):
        budget.note_trial("m", 1)
    assert [budget.is_likely_to_cover(["m"] * n, 500) for n in (4, 5)] == [True, False]
    budget.note_trial("m", 3)
    assert not budget.is_likely_to_cover(["m"] * 4, 500)


def test_counts_that_wander_in_a_long_trial_are_not_truncation():
    window = [20_000, 21_000, 20_500, 21_200, 20_100, 20_900, 20_300, 20_300]
    assert not ceiling_in([Reply(usage=Usage(each)) for each in window])
    counts = range(100_000, 130_000, 300)
    routed = [Reply(usage=Usage(n - n % 600 * 10), served_model=f"m ({n % 600})") for n in counts]
    assert not ceiling_in(routed)


def test_an_agent_that_narrates_every_call_is_scored_in_linear_time(monkeypatch):
    session, split, words_of = TrialSession(Stack("s", 200), Condition()), [], lost_calls.words_of
    for n in range(200):
        call = ToolCall(f"c{n}", "read", json.dumps({"number": n}))
        session.step(Reply(f"Now read(number={n}).", (call,)))
    session.step(Reply("Done."))
    monkeypatch.setattr(lost_calls, "words_of", lambda text: split.append(text) or words_of(text))
    assert session.score().outcomes["valid_response"].value is True
    assert 0 < len(split) < 1000


@pytest.mark.parametrize(("can_judge", "worlds"), [(True, 3), (False, 0)])
def test_baselines_play_few_long_worlds_and_none_that_cannot_be_judged(
    tmp_path, monkeypatch, can_judge, worlds
):
    monkeypatch.setattr(baselines, "MOST_CALLS", 50)
    monkeypatch.setattr(KIND, "can_judge", lambda world: can_judge)
    for _ in range(2):  # A resume plays no more of them.
        play(stacks(*[30, 40, 50] * 3), Model(name="baseline/stepwise"), tmp_path)
        with open_run(tmp_path / "run.db") as run:
            assert len(run.played_baselines()) == worlds
