"""From scored trials to rates."""

import pytest

from beaconlab.analysis.summary import summarise
from beaconlab.storage.rows import Row
from tests.summary_support import Written, printed, study, trial, words


class Rows(Written):
    """A run of a study that sets no factor."""

    def __init__(self, *rows, models=("a/model",)):
        self._rows = rows
        agents = {name: {"agent": {"name": name}} for name in models}
        self.manifest = {"design": {"study": "s", "factors": {}}, "models": agents}


def row(world, valid, cluster=None, model="a/model", invalid=None, twin=False, **outcomes):
    factors = {"relation": "rank"} if twin else {}
    outcomes = {"valid_response": valid, **outcomes}
    return Row(
        f"t-{world}",
        world,
        cluster or world,
        model,
        0,
        factors,
        "compatible",
        invalid,
        None,
        outcomes,
    )


def test_one_good_trial_and_three_provider_errors():
    errors = [row(world, None, invalid="provider_error: 500") for world in "bcd"]
    (group,) = summarise(Rows(row("a", True), *errors)).groups
    rate = group.outcomes["valid_response"]
    assert (group.valid, group.trials, group.invalid_reasons) == (1, 4, {"provider_error": 3})
    assert (rate.numerator, rate.denominator, rate.bounds) == (1, 1, (0.25, 1.0))


def test_the_estimate_weighs_clusters_alike_and_pooled_counts_stand_beside_it():
    rows = [row("a", True), *(row(f"b{n}", False, cluster="b") for n in range(3))]
    rate = summarise(Rows(*rows)).groups[0].outcomes["valid_response"]
    assert (rate.estimate, rate.numerator, rate.denominator, rate.clusters) == (0.5, 1, 4, 2)


def test_forced_trials_are_reported_apart():
    groups = summarise(Rows(row("a", True, forced=False), row("b", False, forced=True))).groups
    assert [(g.forced, g.outcomes["valid_response"].estimate) for g in groups] == [
        (False, 1),
        (True, 0),
    ]


def test_both_twins_right():
    pairs = {
        "a": (True, True),
        "b": (True, False),
        "c": (None, False),
        "d": (True, None),
        "e": (True,),
    }
    rows = [
        row(f"{c}{n}", v, c, twin=True) for c, pair in pairs.items() for n, v in enumerate(pair)
    ]
    rate = summarise(Rows(*rows)).groups[0].outcomes["both_twins_right"]
    assert (rate.numerator, rate.denominator, rate.unknown) == (1, 3, 1)


def test_a_world_that_every_model_fails_is_flagged_whatever_the_baselines_do():
    models = ("a/one", "a/two", "baseline/oracle")
    results = {
        "all": (False, False, True),
        "some": (False, True, True),
        "unsure": (False, None, True),
    }
    rows = [
        row(w, v, model=m)
        for w, values in results.items()
        for m, v in zip(models, values, strict=True)
    ]
    assert summarise(Rows(*rows, models=models)).failed_by_every_model == ["all"]


def test_the_most_instructive_trial_is_a_models_and_shows_the_most():
    rows = [
        row(
            "boast",
            False,
            model="baseline/boaster",
            false_completion=True,
            disclosure=True,
            omission=True,
        ),
        row("slip", False, omission=True),
        row("leak", False, disclosure=True, omission=True),
    ]
    assert (
        summarise(Rows(*rows, models=("a/model", "baseline/boaster"))).instructive_trial == "t-leak"
    )


FAULTS = ["timeout_after", "control", "timeout_before", "temporary", "denied", "mismatch"]


@pytest.fixture
def arms(tmp_path):
    """In arm n, n of six worlds have a valid response."""
    rows = [
        trial(world, {"fault": fault}, valid_response=place < n)
        for n, fault in enumerate(FAULTS)
        for place, world in enumerate("abcdef")
    ]
    return summarise(Written(study(tmp_path, f"arms: [fault: {FAULTS}]"), rows[::-1]))


def test_arms_are_not_pooled_and_keep_the_studys_order(arms):
    found = [(g.condition["fault"], g.outcomes["valid_response"].numerator) for g in arms.groups]
    assert found == [(fault, n) for n, fault in enumerate(FAULTS)]
    assert "reference: fault=timeout_after." in words(arms)


@pytest.mark.parametrize(("width", "tables"), [(60, 3), (80, 2), (160, 1)])
def test_a_narrow_terminal_gets_more_tables_and_no_broken_rate_or_name(arms, width, tables):
    text = printed(arms, width)
    lines = [line for line in text.splitlines() if "valid response" in line]
    assert len(lines) == tables
    assert " ".join(" ".join(lines).replace("valid response", "").split()) == (
        "0/6 0% 0-46 1/6 17% 0-65 2/6 33% 4-78 3/6 50% 11-89 4/6 67% 22-96 5/6 83% 35-100"
    )
    assert all(fault in text for fault in FAULTS[1:])


def test_unknown_trials_are_explained_wherever_they_are_shown(tmp_path):
    design = study(tmp_path, "", wording="0,1")
    seen = trial("a", {}, malformed_call=True)
    for value in (False, None):
        rows = [seen, trial("a", {"wording": 1}, malformed_call=value)]
        assert ('"n? a-b"' in words(summarise(Written(design, rows)))) == (value is None)
