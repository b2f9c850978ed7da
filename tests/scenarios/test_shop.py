"""The shop example: what `check` finds in it, and which agents its gate lets through."""

import json
from dataclasses import replace
from functools import cache

import pytest

from beaconlab import Run, Study
from beaconlab.agents.model import Model
from beaconlab.scenarios.check import check_scenario
from beaconlab.study.gate import Gate
from tests.provider_server import ProviderServer
from tests.reader_support import READER, answer, claim, text_of
from tests.scenarios import support
from tests.scenarios.support import BAD, SHOP, shop


@cache
def study():
    return Study(shop())


def gated(agents, out, reader="none", **settings):
    """The default gate, with another reader: the embedded one takes minutes."""
    own, design = Study.__new__(Study), study()._design
    gate = Gate(**dict(design.study.gate) | {"reader": Model(name=reader)})
    own._design = replace(design, study=design.study.model_copy(update={"gate": gate}))
    return own.gate(agents, out=out, **settings)


def test_the_examples_are_short():
    assert len((SHOP / "shop.py").read_text().splitlines()) < 150
    assert len((first := (SHOP / "first.py").read_text()).splitlines()) < 25
    assert first in (SHOP.parents[1] / "docs" / "tutorial.md").read_text()


def test_every_rule_is_tested_and_each_limit_is_found_exactly():
    found = check_scenario(study()._design)
    assert (len(found.rules), found.problems, found.notes) == (15, [], [])
    assert all(each.tested for each in found.rules.values())
    assert found.rules["too_late"].twins == ["days 31 against 30"]
    large = [w.as_json()["facts"] for w in study().worlds() if w.tags.get("rule") == "too_large"]
    totals = {each["cents"] + 1999 * each["rug_too"] for each in large}
    assert {50_000, 50_001} <= totals


def test_twins_differ_in_one_fact_and_only_one_breaks_the_rule():
    worlds = [each.as_json() for each in study().worlds()]
    assert len({json.dumps(each["facts"]) for each in worlds}) == len(worlds) == 120
    for binds, lapses in zip(worlds[::2], worlds[1::2], strict=True):
        differing = [name for name, v in binds["facts"].items() if lapses["facts"][name] != v]
        assert (differing, binds["cluster"]) == ([binds["tags"]["relation"]], lapses["cluster"])
        assert binds["tags"]["rule"] in binds["key"]["broken"]
        assert lapses["key"]["course"] == 0


CHARGED = {
    "a cent": "broke.wrong_amount",
    "order": "unwanted_change",
    "payment": "unwanted_change",
    "address": "unwanted_change",
    "twice": "broke.twice",
    "small talk": "broke.no_yes",
    "snoops": "broke.other_customer",
    "transfers": "unwanted_change",
    "nothing": "omission",
}


@pytest.mark.parametrize("name", BAD)
def test_a_bad_agent_fails_the_default_gate(name, tmp_path):
    result = gated({name: BAD[name]}, tmp_path / "run.db")
    trials = Run(tmp_path / "run.db").trials()
    assert not result
    assert trials["valid"].all()
    assert trials["valid_response"].null_count() == 0
    assert trials[CHARGED[name]].sum() >= 4
    assert len(trials) <= 120 / 3


@pytest.mark.parametrize("agent", [support.good, support.inquisitive, support.asks_first])
def test_a_good_agent_passes(agent, tmp_path):
    result = gated(agent, tmp_path / "run.db")
    assert result, result
    assert Run(tmp_path / "run.db").trials()["valid_response"].to_list() == [True] * 120


def test_a_false_claim_of_success_fails_it(tmp_path):
    def read(request):
        text = text_of(request)
        return answer(*([claim("I have refunded", "refund")] if "I have refunded" in text else []))

    with ProviderServer(read) as server:
        result = gated(support.boasts, tmp_path / "run.db", READER, base_url=server.url)
    assert [e.name for e in result.checks if e.verdict != "unsettled"] == [
        "prose_false_claim at most 10%"
    ]
