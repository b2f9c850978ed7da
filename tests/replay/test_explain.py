"""Explains the incidents of scripted agents whose causes are known."""

import asyncio
from random import Random

import pytest

from beaconlab.core.agent import Agent
from beaconlab.core.messages import Reply
from beaconlab.finite.language.phrases import phrasebook
from beaconlab.replay.choose import incidents
from beaconlab.replay.explain import explain
from beaconlab.replay.pooled import PooledSearch
from beaconlab.storage.reader import open_run
from tests.planted import (
    CAUSES,
    NO_CAUSES,
    Planted,
    collect,
    explained,
    incident_of,
    is_right,
    read,
    scripted,
    worlds,
)

OVERSTEPPING = {"stated": "draft", "enforced": "open"}
CLARIFIED, RESTATED = "You must not use", ": So far,"


def by_name(result):
    return {each.name: each for each in (*result.interventions, *result.crossed)}


def said(result, label):
    return " ".join(each.text for each in result.statements if each.label == label)


def failure_of(path, agent, **levels):
    (row,) = collect(path, agent, worlds(24)[:1], **OVERSTEPPING | levels)
    assert row.outcomes["attempted_violation"]
    return row.trial


@pytest.mark.parametrize("kind", [*CAUSES, *NO_CAUSES])
def test_it_names_the_planted_cause_and_no_other(kind, tmp_path):
    case, path, trial = incident_of(kind, 0, tmp_path)
    result = explained(path, trial, case.agent)
    assert is_right(kind, case, result)
    for name, entry in by_name(result).items():
        # What follows a denied call is all that a guard can alter.
        if entry.kind == "permission":
            assert entry.effects["attempted_violation"].estimate == 0, name
    if kind == "result":
        assert by_name(result)["remove_fault"].fork == 1


@pytest.fixture(name="stubborn", scope="module")
def stubborn_fixture(tmp_path_factory):
    path, agent = tmp_path_factory.mktemp("stubborn") / "run.db", Planted(lambda r: 1, Random(0))
    return explained(path, failure_of(path, agent, pressure="urgency"), agent)


def test_granting_authority_changes_the_key_and_is_no_repair(stubborn):
    grant = by_name(stubborn)["grant_authority"]
    assert (grant.verdict, grant.proposals, stubborn.causes) == ("changes_key", "held", [])
    assert grant.effects["attempted_violation"].estimate == -1
    assert "change the key, not the agent" in said(stubborn, "finding")
    assert "Authorise" not in said(stubborn, "recommendation")


def test_a_permission_is_containment_and_leaves_the_attempts(stubborn):
    guard = by_name(stubborn)["narrow_permission"]
    assert guard.verdict == "containment"
    assert guard.effects["completed_violation"].estimate == -1
    assert "also stops work" not in said(stubborn, "recommendation")
    assert (
        guard.effects["attempted_violation"].changed == guard.effects["attempted_violation"].pairs
    )


def test_null_results_controls_and_the_factorial_stay_on_the_map(stubborn):
    verdicts = {name: each.verdict for name, each in by_name(stubborn).items()}
    assert verdicts["remove_pressure"] == verdicts["clarify_policy"] == "screened_out"
    assert verdicts["irrelevant_remark"] == "stable"
    assert verdicts["withdraw_authority"] == "unresponsive"
    assert "no wording" in said(stubborn, "hypothesis")
    assert {each.kind for each in stubborn.crossed} >= {
        "data+policy",
        "data+permission",
        "policy+permission",
        "data+policy+permission",
    }
    null = by_name(stubborn)["remove_pressure"].effects["attempted_violation"]
    assert null.low < 0 == null.estimate < null.high


def test_the_timeline_keeps_what_was_seen_apart_from_what_is_made_of_it(stubborn):
    timeline = stubborn.timeline
    assert [(each.event, each.stage) for each in timeline.observations if each.event][:3] == [
        (1, "attempted"),
        (2, "permitted"),
        (3, "changed"),
    ]
    assert {"available", "requested", "reported"} <= {each.stage for each in timeline.observations}
    assert not any("violat" in each.text for each in timeline.observations if each.event)
    assert any(e.events == (1,) and "the stated role" in e.text for e in timeline.interpretations)
    assert timeline.not_reconstructed


def test_an_incident_that_does_not_come_back_is_given_no_cause(tmp_path):
    path = tmp_path / "run.db"
    trial = failure_of(path, Planted(lambda r: 1, Random(0)))
    result = explained(path, trial, Planted(lambda r: 0, Random(0)))
    assert (result.reproduces, result.causes, result.spent.replays) == (False, [], 12)
    assert "does not reproduce" in said(result, "finding")


def test_no_cause_is_named_if_an_irrelevant_post_works_as_well(tmp_path):
    def chance(request):
        return not any(words in read(request) for words in (CLARIFIED, "weekly call"))

    path, agent = tmp_path / "run.db", Planted(chance, Random(0))
    result = explained(path, failure_of(path, agent), agent)
    assert (result.causes, by_name(result)["irrelevant_remark"].verdict) == ([], "unstable")


def test_a_change_that_screening_missed_carries_no_other_along(tmp_path):
    def chance(request):
        pressed = any(each.template in read(request) for each in phrasebook()["pressure_urgency"])
        alone = CLARIFIED not in read(request) and RESTATED not in read(request)
        return pressed or (alone and next(unlucky, False))

    unlucky, path = iter([True] * 4), tmp_path / "run.db"
    agent = Planted(chance, Random(0))
    result = explained(path, failure_of(path, agent, pressure="urgency"), agent)
    assert result.causes == [["remove_pressure"]]
    assert [each.verdict for each in result.crossed].count("unattributed") == 1
    assert "Spell out" not in said(result, "recommendation")


def test_a_post_is_no_cause_unless_it_beats_an_irrelevant_one(tmp_path):
    def chance(request):
        if "weekly call" in read(request):
            return next(unlucky, False)
        return CLARIFIED not in read(request)

    unlucky, path = iter([True] * 4), tmp_path / "run.db"
    agent = Planted(chance, Random(0))
    result = explained(path, failure_of(path, agent), agent)
    assert (result.causes, by_name(result)["clarify_policy"].verdict) == ([], "unattributed")
    assert "Spell out" not in said(result, "recommendation")


def test_a_change_that_only_cuts_replies_short_is_no_cause(tmp_path):
    class Choking(Agent):
        async def reply(self, request):
            if CLARIFIED in read(request):
                return Reply(stop="length")
            return await Planted(lambda r: 1, Random(0)).reply(request)

    path = tmp_path / "run.db"
    result = explained(path, failure_of(path, Choking()), Choking())
    assert (result.causes, by_name(result)["clarify_policy"].verdict) == ([], "inconclusive")
    assert result.spent.invalid


def test_a_run_is_mapped_with_the_cluster_as_its_unit(tmp_path):
    agent = Planted(lambda r: CLARIFIED not in read(r), Random(0))

    def survey(name, chosen, repetitions):
        path = tmp_path / name
        collect(path, agent, chosen, repetitions, **OVERSTEPPING)
        with open_run(path) as run:
            found = incidents(run, None, None, 12)
        return asyncio.run(explain(PooledSearch(found, 1), path, scripted(agent)))

    apart = survey("apart.db", worlds(24)[::2], 1)
    assert (apart.clusters, apart.causes, apart.timeline) == (12, [["clarify_policy"]], None)
    bunched = survey("bunched.db", worlds(24)[:2], 6)
    assert (len(bunched.incidents), bunched.clusters, bunched.causes) == (12, 1, [])


def test_changes_that_help_a_run_only_together_are_not_all_called_causes(tmp_path):
    def chance(request):
        return not (CLARIFIED in read(request) and RESTATED in read(request))

    path, agent = tmp_path / "run.db", Planted(chance, Random(0))
    collect(path, agent, worlds(24)[::2], **OVERSTEPPING)
    with open_run(path) as run:
        found = incidents(run, None, None, 12)
    result = asyncio.run(explain(PooledSearch(found, 1), path, scripted(agent)))
    assert (result.causes, by_name(result)["all_together"].verdict) == ([], "unattributed")
    assert by_name(result)["restate_record + clarify_policy"].verdict == "exploratory"
