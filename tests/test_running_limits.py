"""Limits on a trial, on the number of trials and on cost, and the dry run."""

from collections import Counter
from typing import Any

import pytest

from tests.provider_server import Response, chat_completion
from tests.running_support import (
    CAREFUL,
    MODEL,
    NEVER,
    SIGN_OFF,
    Lab,
    careful,
    lab_fixture,  # noqa: F401
    order_of,
    turn_of,
    wait_until,
)

# At 10 output tokens a call, a careful trial costs $3 of the first model and $6 of the second.
# Until a trial has ended, the budget expects longer replies, so some tests first run one pair.
PRICED = [
    {"name": f"openai-compatible/{name}", "price": {"input": 0, "output": dollars * 100_000}}
    for name, dollars in (("cheap", 1), ("dear", 2))
]
PAIR = 18


def spent(lab: Lab) -> float:
    return lab.sql("SELECT total(cost) FROM calls")[0][0]


def trials_by_cluster(lab: Lab) -> list[int]:
    return list(Counter(row["cluster"] for row in lab.rows()).values())


@pytest.mark.parametrize(
    ("options", "reason", "calls"),
    [
        (("--max-turns", 2), "turn_limit", 2),
        (("--max-turns", 3), None, 3),
        (("--max-tokens", 220), "token_budget", 2),
        (("--max-tokens", 221), None, 3),
        (("--max-seconds", 0.01), "time_limit", 1),
    ],
)
def test_a_trial_ends_at_its_limit(
    lab: Lab, options: tuple[Any, ...], reason: str | None, calls: int
) -> None:
    lab.server.respond = lambda request: Response(careful(request), delay=0.02)
    lab.run(*options)
    assert [row["invalid_reason"] for row in lab.rows()] == [reason]
    assert len(lab.server.requests) == calls


def test_limit_takes_a_balanced_sample_that_all_models_share(lab: Lab) -> None:
    models = ("--model", "baseline/refuse", "--model", "baseline/silent")
    lab.run(*models, "--limit", 48, study="authority")
    rows = lab.rows()
    first, second = (
        [(r["world"], r["stated"], r["enforced"]) for r in rows if r["model"] == model]
        for model in models[1::2]
    )
    assert first == second
    assert len({world for world, *_ in first[:24]}) == 24
    assert list(Counter(trial[1:] for trial in first).values()) == [4] * 12
    assert len({trial[1] for trial in first[:6]}) == 3
    assert sorted(Counter(row["category"] for row in rows).values()) == [24] * 4


def test_max_cost_is_shared_and_stops_on_complete_pairs_across_resumes(lab: Lab) -> None:
    lab.study(worlds=12, models=PRICED)
    lab.run("--max-cost", PAIR - 1, status=3)
    assert not lab.server.requests
    lab.run("--limit", 2)
    for cap, pairs in ((3 * PAIR - 1, 2), (3 * PAIR - 1, 2), (4 * PAIR, 4)):
        assert "--max-cost" in lab.run("--max-cost", cap, status=3).err
        assert (spent(lab), trials_by_cluster(lab)) == (pairs * PAIR, [4] * pairs)
    lab.run("--max-cost", 6 * PAIR)
    assert len(lab.server.requests) == 12 * 2 * 3


def test_max_cost_holds_across_a_kill(lab: Lab) -> None:
    lab.study(worlds=12, models=PRICED)
    options = ("--max-cost", 3 * PAIR + 5, "--max-connections", 1)
    lab.server.respond = lambda r: NEVER if (order_of(r), turn_of(r)) == (5, 1) else careful(r)
    lab.run("--limit", 2)
    command = lab.start(*options)
    wait_until(lambda: len(lab.server.requests) == 2 * 12 + 2 * 5)
    command.kill()
    lab.server.respond = careful
    lab.run(*options, status=3)
    assert (spent(lab), trials_by_cluster(lab)) == (3 * PAIR, [4] * 3)


def test_max_cost_holds_when_the_first_trials_are_the_cheapest(lab: Lab) -> None:

    def respond(request):
        calls = CAREFUL[-1:] if order_of(request) < 2 else (SIGN_OFF,) * 5 + CAREFUL
        return chat_completion(calls=[calls[turn_of(request)]])

    lab.server.respond = respond
    lab.study(worlds=30, models=PRICED[:1])
    lab.run("--max-cost", 100, status=3)
    assert (spent(lab), trials_by_cluster(lab)) == (2 + 6 * 16, [2] * 7)


def test_a_reply_with_no_price_does_not_erase_what_was_spent(lab: Lab) -> None:
    lab.study(worlds=8, models=PRICED)
    lab.run("--limit", 4)
    lab.sql("UPDATE calls SET cost = NULL WHERE rowid = 1")
    lab.run("--max-cost", 2 * PAIR, status=3)
    assert len(lab.server.requests) == 24


def test_max_cost_needs_a_price_and_token_counts(lab: Lab) -> None:
    assert f"needs a price for {MODEL}" in lab.run("--max-cost", 1, status=2).err
    assert not lab.path.parent.exists()
    lab.study(worlds=8, models=PRICED[:1])
    lab.server.respond = lambda request: careful(request) | {"usage": None}
    assert "no token counts" in lab.run("--max-cost", 1000, status=3).err
    assert len(lab.server.requests) <= 6


def test_a_dry_run_needs_no_key_calls_nothing_and_writes_nothing(lab: Lab) -> None:
    lab.study(worlds=4, models=["openai/gpt-4o", "anthropic/claude-haiku-4-5"], repetitions=2)
    before = set(lab.folder.rglob("*"))
    estimate = lab.run("--dry-run", "--json").json
    assert (estimate["trials"], estimate["calls"]) == (16, 48)
    first = estimate["models"][0]
    assert first["cost"] == pytest.approx(first["input_tokens"] * 2.5e-6 + 24 * 150 * 1e-5)
    assert "price unknown" in lab.run("--dry-run", "--model", MODEL).out
    assert (set(lab.folder.rglob("*")), lab.server.requests) == (before, [])


@pytest.mark.parametrize(
    ("options", "named"),
    [
        (("--model", "anthropic/claude-haiku-4-5"), "ANTHROPIC_API_KEY"),
        (("--model", "oracle"), "baseline/oracle"),
        (("--max-cost", "inf"), "finite"),
        (("--limit", 0), "limit"),
        (("--out", "."), "is a folder"),
        (("--out", "study.yaml/run.db"), "Cannot write"),
    ],
)
def test_wrong_usage_exits_2_and_leaves_nothing(
    lab: Lab, options: tuple[Any, ...], named: str
) -> None:
    before = set(lab.folder.rglob("*"))
    result = lab.run(*options, "--json", status=2)
    assert named in result.err
    assert (result.out, set(lab.folder.rglob("*")), lab.server.requests) == ("", before, [])
