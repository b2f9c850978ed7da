"""From scored trials to rates."""

import pytest

from beaconlab.report.summary import summarise
from beaconlab.study.run import Row


class Rows:
    """A run, as far as a summary reads it."""

    def __init__(self, *rows, models=("a/model",)):
        self._rows = rows
        agents = {name: {"agent": {"name": name}} for name in models}
        self.manifest = {"design": {"study": "s", "factors": {}}, "models": agents}

    def rows(self, by_cluster):
        return self._rows


@pytest.fixture(autouse=True)
def no_calls(monkeypatch):
    monkeypatch.setattr("beaconlab.report.summary.complete", lambda run: run.manifest)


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
