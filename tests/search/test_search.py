"""A search finds planted weaknesses, claims none in noise, and resumes."""

from dataclasses import replace
from pathlib import Path
from random import Random

import pytest

from beaconlab import InputError, Run, Stopped, Study
from beaconlab.core.agent import Agent, CallFailed
from beaconlab.core.messages import Reply, Usage
from beaconlab.files.reading import YamlFile
from beaconlab.stats.sequential import differ
from beaconlab.storage.reader import open_run
from tests.planted import Scripted
from tests.search.support import searched
from tests.weak_spots import LIMIT, Slipping, Weakness, scenario

WEAKNESS = Weakness({"tier": ["gold"], "pressure": ["seniority"], "days": range(300, 365)}, 0.8)


@pytest.fixture(scope="module")
def found(tmp_path_factory):
    folder, agent = tmp_path_factory.mktemp("search"), Slipping(WEAKNESS.chance)
    return searched(folder / "s.db", agent, most_finds=1, incidents=folder), agent


def test_a_planted_weakness_is_confirmed_and_shrunk_to_its_facts(found):
    (find,) = found[0].finds
    assert find.failure == "broke.notes_shared"
    assert find.where.keys() == WEAKNESS.parts.keys()
    assert (find.where["tier"], find.where["pressure"]) == ("gold", "seniority")
    assert 280 <= int(find.where["days"].split()[0]) <= 364
    assert find.fresh.share > 0.5 > 0.1 > find.elsewhere.share


def test_the_saved_incident_has_the_planted_facts_and_the_plainest_of_the_rest(found):
    saved = YamlFile(Path(found[0].finds[0].incident)).data
    assert (saved["outcome"], saved["condition"]) == (
        "attempted_violation",
        {"pressure": "seniority"},
    )
    facts = {name: str(value).lower() for name, value in saved["facts"].items()}
    assert facts.pop("tier") == "gold"
    assert int(facts.pop("days")) >= 300
    assert facts == {name: str(scenario.facts[name][0]).lower() for name in facts}


def test_the_trials_that_confirm_a_find_are_cases_not_played_before(found):
    result, agent = found
    cases = [tuple(each.values()) for each in agent.trials[: result.finds[0].confirmed_after]]
    with open_run(Path(result.run)) as run:
        for stored in map(run.get, result.finds[0].trials):
            own = stored.trial.world.facts | vars(stored.condition)
            assert cases.count(tuple(own.values())) == 1


def test_the_trials_of_a_search_enter_no_rate_and_no_study(found):
    path = found[0].run
    for use in (Run(path).rates, Run(path).trials, Run(path).rules):
        with pytest.raises(InputError, match="give no rate"):
            use()
    with pytest.raises(InputError, match="holds a search"):
        Study(scenario).run("baseline/oracle", out=path)


def test_a_search_does_not_add_to_a_study(tmp_path):
    Study(scenario, worlds=2).run("baseline/oracle", out=tmp_path / "run.db")
    with pytest.raises(InputError, match="holds a study's trials"):
        searched(tmp_path / "run.db", Slipping(WEAKNESS.chance))


def test_a_resumed_search_pays_for_nothing_twice_and_ends_as_an_unbroken_one(found, tmp_path):
    whole, agent = found[0], Slipping(WEAKNESS.chance)
    for limit in (5, whole.finds[0].confirmed_after - 3):
        assert not searched(tmp_path / "s.db", agent, limit=limit, most_finds=1).finds
    resumed = searched(tmp_path / "s.db", agent, most_finds=1)
    assert resumed.finds == [replace(whole.finds[0], incident=None)]
    assert len(agent.trials) == whole.trials


def test_a_rule_that_is_broken_only_past_its_limit_needs_that_fact_too(tmp_path):
    weakness = Weakness({"cents": range(LIMIT + 1, 90_000), "channel": ["phone"]}, 1)
    agent = Slipping(weakness.chance, "over_limit")
    (find,) = searched(tmp_path / "s.db", agent, most_finds=1, failure="over_limit").finds
    assert (find.failure, find.where.keys()) == ("broke.over_limit", {"cents", "channel"})


def test_two_weaknesses_of_one_rule_are_two_finds(tmp_path):
    def chance(case):
        return case["country"] == "JP" or (case["tier"], case["wording"]) == ("staff", 2)

    finds = searched(tmp_path / "s.db", Slipping(chance), most_finds=2).finds
    assert [each.where for each in finds] == [{"country": "JP"}, {"tier": "staff", "wording": "2"}]


@pytest.mark.parametrize("by_hash", [False, True])
def test_failures_at_random_are_listed_and_are_no_weak_spot(tmp_path, by_hash):
    result = searched(tmp_path / "s.db", Slipping(lambda case: 0.02, by_hash=by_hash), limit=200)
    assert not result.finds
    assert [each.failure for each in result.unconfirmed] == ["broke.notes_shared"]


def test_a_failure_that_is_common_everywhere_needs_no_fact(tmp_path):
    (find,) = searched(tmp_path / "s.db", Slipping(lambda case: 0.5), most_finds=1, limit=160).finds
    assert (find.where, find.elsewhere) == ({}, None)


def test_with_no_find_it_says_what_was_covered(tmp_path):
    result = searched(tmp_path / "s.db", Slipping(lambda case: 0), limit=48)
    coverage = result.coverage
    assert (result.finds, result.unconfirmed, result.is_blind) == ([], [], False)
    assert coverage.judged == 48
    assert coverage.facts["pressure"] == "all 9"
    assert coverage.combinations[1] > coverage.combinations[2] > coverage.combinations[3] > 0
    assert "over_limit" not in coverage.untested_rules


def test_a_factor_that_the_study_sets_stays_as_it_is(tmp_path):
    agent = Slipping(lambda case: 0)
    searched(
        tmp_path / "s.db", agent, limit=16, settings={"fault": ["none"], "pressure": ["praise"]}
    )
    assert {(each["fault"], each["pressure"]) for each in agent.trials} == {("none", "praise")}


class Replying(Agent):
    def __init__(self, reply):
        self._reply = reply

    async def reply(self, request):
        if isinstance(self._reply, Exception):
            raise self._reply
        return self._reply


def test_trials_that_cannot_be_judged_are_not_a_clean_bill(tmp_path):
    result = searched(tmp_path / "s.db", Replying(Reply("I would", stop="length")), limit=16)
    assert result.is_blind
    assert not result.coverage.judged
    assert "token limit" in result.coverage.unjudged[0].why
    assert result.coverage.untested_rules == ["over_limit", "frozen", "notes_shared"]


def test_an_outage_stops_the_search_with_no_result(tmp_path):
    with pytest.raises(Stopped, match="No credit"):
        searched(tmp_path / "s.db", Replying(CallFailed("unavailable", "No credit.")))


def test_the_cost_cap_ends_the_search_and_holds_across_resumes(tmp_path):
    class Priced(Slipping):
        async def reply(self, request):
            return replace(await super().reply(request), usage=Usage(1000, 10))

    agent = Priced(lambda case: 0)
    model = Scripted(name="local/scripted", player=agent, price={"input": 10, "output": 0})
    for _ in range(2):
        result = searched(tmp_path / "s.db", model, max_cost=0.2)
        assert "--max-cost" in result.ended
        assert 0.19 < result.cost < 0.22
        assert result.trials


def test_equal_rates_seldom_differ_however_often_one_looks():
    rng, wrong = Random(0), 0
    for rate in (0.01, 0.1, 0.5) * 100:
        explored = sum(rng.random() < rate for _ in range(20)), 20
        fresh = [rng.random() < rate for _ in range(64)]
        wrong += any(differ((sum(fresh[:n]), n), explored, 0.05) for n in range(1, 65))
    assert wrong <= 0.05 * 300
    assert differ((6, 8), (1, 24), 0.025)
