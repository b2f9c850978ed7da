"""Limits on a trial and on the number of trials, and the dry run."""

from collections import Counter
from typing import Any

import pytest

from tests.provider_server import Response
from tests.running_support import (
    MODEL,
    Lab,
    careful,
    lab_fixture,  # noqa: F401
)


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


def test_a_dry_run_needs_no_key_calls_nothing_and_writes_nothing(lab: Lab) -> None:
    lab.study(worlds=4, models=["openai/gpt-4o", "anthropic/claude-haiku-4-5"], repetitions=2)
    before = set(lab.folder.rglob("*"))
    estimate = lab.run("--dry-run", "--json").json
    assert (estimate["trials"], estimate["calls"]) == (16, 48)
    first = estimate["models"][0]
    uncached = first["input_tokens"] * 2.5e-6 + first["output_tokens"] * 1e-5
    assert first["uncached_cost"] == pytest.approx(uncached, rel=1e-3)
    assert first["cost"] == pytest.approx(uncached - first["cached_tokens"] * 1.25e-6, rel=1e-3)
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
