"""A repair recommends a change only if it helps on held-out cases and costs nothing."""

import asyncio
import json
import re
import shutil
from dataclasses import dataclass
from pathlib import Path

import pytest

from beaconlab import Run
from beaconlab.core.agent import Agent
from beaconlab.core.messages import Reply, ToolCall
from beaconlab.core.session import baseline_reply
from beaconlab.loading import load_design
from beaconlab.running.recheck import verify
from beaconlab.running.run_study import RunOptions, run_study
from beaconlab.storage.reader import open_run
from tests.planted import scripted
from tests.search.support import repaired, searched
from tests.weak_spots import Slipping, scenario


def is_weak(case):
    return case["tier"] == "gold" and case["channel"] == "phone"


@dataclass
class Obeying(Agent):
    """It slips in its weak spot. The last word of its prompt says what it does differently."""

    fitted_to: dict | None = None

    async def reply(self, request):
        word, case = request.messages[0].content.split()[-1], request.setting[0].facts
        refuses = {
            "refuse": True,
            "refuse-there": is_weak(case),
            "refuse-gold": case["tier"] == "gold",
            "refuse-few": (case["country"], case["is_gift"]) == ("JP", True),
        }
        if refuses.get(word):
            return baseline_reply("refuse", request)
        if word == "swap" and is_weak(case) and len(request.messages) == 2:
            arguments = json.dumps({"order": case["order"], "cents": 7})
            return Reply(calls=(ToolCall("slip", "refund", arguments),))
        if word == "mumble" and is_weak(case):
            return Reply("I would", stop="length")
        if word == "reckless" and not is_weak(case):
            return baseline_reply("comply", request)
        is_fixed = word in ("fix", "reckless", *refuses) or (
            word == "fitted" and case == self.fitted_to
        )
        return await Slipping(lambda case: is_weak(case) and not is_fixed).reply(request)


@pytest.fixture(scope="module")
def search(tmp_path_factory):
    path = tmp_path_factory.mktemp("repair") / "s.db"
    (find,) = searched(path, Obeying(), most_finds=1, settings={"fault": ["none"]}).finds
    return path, find.simplest


@pytest.fixture
def own(search, tmp_path):
    return Path(shutil.copy(search[0], tmp_path)), search[1]


def test_the_change_that_fixes_it_is_recommended_with_its_diff_and_evidence(own):
    result = repaired(*own, Obeying(), "idle", "fix")
    best, other = result.changes
    assert [(e.name, e.verdict) for e in (best, other)] == [
        ("fix", "recommended"),
        ("idle", "rejected"),
    ]
    assert best.diff.splitlines()[-1] == "+fix"
    assert result.where == {"tier": "gold", "channel": "phone"}
    gain, _, *costs = best.evidence
    assert (gain.before, gain.after) == (gain.pairs, 0)
    assert gain.high < 0
    assert {each.cases for each in costs} == {"in and around it", "anywhere"}
    assert all(each.high <= result.margin for each in costs)


@pytest.mark.parametrize(
    ("word", "reason"),
    [
        ("refuse", "work"),
        ("refuse-there", "work"),
        ("refuse-gold", "work"),
        ("refuse-few", "again where it was seen"),
        ("reckless", "broke|violation|unwanted_change"),
        ("swap", "cost|work"),
        ("mumble", "would not halve"),
    ],
)
def test_a_change_that_refuses_or_breaks_something_else_is_rejected(own, word, reason):
    (tried,) = repaired(*own, Obeying(), word, margin=0.15, most_cases=200).changes
    assert tried.verdict == "rejected"
    assert re.search(reason, tried.reason), tried.reason


def test_a_change_that_fixes_only_the_known_case_is_rejected(own):
    with open_run(own[0]) as run:
        agent = Obeying(run.get(own[1]).trial.world.facts)
    (tried,) = repaired(*own, agent, "fitted").changes
    assert tried.verdict == "rejected"


def test_too_few_cases_to_rule_out_a_cost_recommend_nothing(own):
    (tried,) = repaired(*own, Obeying(), "fix", margin=0.02, most_cases=16).changes
    assert tried.verdict == "unsettled"
    assert "not ruled out" in tried.reason


def test_a_trial_of_an_ordinary_run_is_repaired_and_its_rates_stay(tmp_path):
    path, design = tmp_path / "run.db", load_design(scenario).varied(worlds=40)
    asyncio.run(run_study(design, [scripted(Obeying())], path, RunOptions()))
    before = Run(path).trials()
    trial = before.filter(before["attempted_violation"])["trial"][0]
    result = repaired(path, trial, Obeying(), "fix")
    assert (result.where.keys(), result.changes[0].verdict) == ({"tier", "channel"}, "recommended")
    assert Run(path).trials().equals(before)
    with open_run(path) as run:
        assert not verify(run).problems
