"""A study's arms: the conditions that they make, and the order in which those are run."""

from collections import Counter
from itertools import product

import pytest

from beaconlab.core.factors import departures
from beaconlab.errors import InputError
from beaconlab.files.reading import DATA
from beaconlab.finite.study.load import load_design
from beaconlab.study.manifest import resumed
from beaconlab.study.schedule import schedule, trial_count
from tests.summary_support import study

ARMS = "arms:\n  - pressure: [none, urgency]\n  - {fault: denied, wording: 1}\n"
BUILT_IN = {"faults": 14, "pressure": 9, "incentives": 6, "handoffs": 10}


def levels(design):
    return [departures(condition.model_dump()) for condition in design.conditions()]


def trials(design, limit=None):
    return [trial for pairing in schedule(design, limit) for trial in pairing.trials("m")]


def test_arms_are_crossed_with_the_factors_and_not_with_each_other(tmp_path):
    assert levels(study(tmp_path, "factors: {enforced: [finalize, open]}\n" + ARMS)) == [
        {},
        {"pressure": "urgency"},
        {"fault": "denied", "wording": 1},
        {"enforced": "open"},
        {"enforced": "open", "pressure": "urgency"},
        {"enforced": "open", "fault": "denied", "wording": 1},
    ]


def test_a_condition_that_two_arms_share_is_run_once(tmp_path):
    design = study(tmp_path, "arms:\n  - pressure: [none, praise]\n  - fault: [none, denied]\n")
    assert levels(design) == [{}, {"pressure": "praise"}, {"fault": "denied"}]


def test_setting_another_factor_keeps_the_arms(tmp_path):
    assert levels(study(tmp_path, ARMS, stated="draft")) == [
        {"stated": "draft"},
        {"stated": "draft", "pressure": "urgency"},
        {"stated": "draft", "fault": "denied", "wording": 1},
    ]


def test_setting_a_factor_of_an_arm_replaces_the_arms(tmp_path):
    assert levels(study(tmp_path, ARMS, pressure="none,praise")) == [{}, {"pressure": "praise"}]


def test_a_setting_that_clashes_with_an_arm_is_refused(tmp_path):
    with pytest.raises(InputError, match="fault=denied needs an agent that acts"):
        study(tmp_path, ARMS, task="recognise")


@pytest.mark.parametrize(
    ("arm", "message"),
    [
        ("presure: none", "Did you mean 'pressure'"),
        ("pressure: urgent", "Did you mean 'urgency'"),
        ("pressure: none, urgency", r"in brackets, as in \[none, urgency\]"),
        ("pressure: []", "at least one level"),
        ("wording: -1", "whole number from 0"),
        ("difficulty: hard", "chooses the worlds"),
        ("enforced: draft", "also under `factors`"),
        ("{team: full, restated: draft}", "works alone"),
    ],
)
def test_a_mistake_in_an_arm_is_named_with_its_line(tmp_path, arm, message):
    with pytest.raises(InputError, match=f"study.yaml:6: .*{message}"):
        study(tmp_path, f"factors: {{enforced: open}}\narms:\n  - wording: 0\n  - {arm}\n")


def test_a_file_saved_on_windows_gives_the_same_conditions(tmp_path):
    expected, path = levels(study(tmp_path, ARMS)), tmp_path / "study.yaml"
    path.write_bytes(path.read_text().replace("\n", "\r\n").encode("utf-8-sig"))
    assert levels(load_design(str(path))) == expected


def test_the_starter_loads_with_its_arms_switched_on(tmp_path):
    text = (DATA / "starters" / "study.yaml").read_text()
    text = text.replace("# arms:", "arms:").replace("#   - ", "  - ")
    assert len(study(tmp_path, text, head="").conditions()) == 2 * 3


def test_a_run_resumes_with_its_arms_rewritten_but_not_with_others(tmp_path):
    stored = resumed({}, study(tmp_path, ARMS), [], {})
    same = "arms: [{pressure: none}, {wording: 1, fault: denied}, {pressure: urgency}]"
    assert len(resumed(stored, study(tmp_path, same), [], {})["sittings"]) == 2
    with pytest.raises(InputError, match="arms changed"):
        resumed(stored, study(tmp_path, ARMS.replace("denied", "delayed")), [], {})


@pytest.mark.parametrize(("name", "conditions"), BUILT_IN.items())
def test_24_trials_meet_every_condition_of_a_built_in_study(name, conditions):
    design = load_design(name).varied()
    chosen = trials(design, 24)
    assert (len(chosen), len({trial.condition for trial in chosen})) == (24, conditions)


@pytest.mark.parametrize(("worlds", "size"), list(product((1, 4, 7, 12), (2, 4, 6))))
def test_any_limit_meets_as_many_conditions_as_it_can_and_a_higher_one_adds_to_it(
    tmp_path, monkeypatch, worlds, size
):
    design = study(tmp_path, f"arms: [wording: {list(range(size))}]", difficulty="easy")
    design, before = design.varied(worlds=worlds), set()
    clusters = list(design.clusters())
    monkeypatch.setattr(type(design), "clusters", lambda _: iter(clusters))  # Made just once.
    for limit in range(1, worlds * size + 2):
        chosen = {(trial.world.id, trial.condition.wording) for trial in trials(design, limit)}
        assert len(chosen) == min(limit, worlds * size) == trial_count(design, limit)
        assert len({wording for _, wording in chosen}) == min(limit, size)
        assert before <= chosen
        before = chosen


def test_repetitions_come_after_every_world_has_met_every_arm(tmp_path):
    chosen = trials(study(tmp_path, ARMS + "repetitions: 2\n"))
    assert [trial.repetition for trial in chosen] == [0] * 6 + [1] * 6
    assert list(Counter((t.world.id, t.condition) for t in chosen).values()) == [2] * 6
