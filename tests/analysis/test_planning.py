"""Agreement, pass^k, comparing runs, and sizing a study."""

import csv
from collections import Counter

import numpy as np
import pytest

from beaconlab.stats import contrast_interval
from beaconlab.stats.agreement import agreement
from beaconlab.stats.forecast import Aim, Forecast
from beaconlab.stats.intervals import pass_k
from beaconlab.stats.pilot import Pilot
from beaconlab.stats.power import difference_shares, half_width, least, pairing, power, variance
from tests.replay_support import PRICED
from tests.review_support import lab_fixture  # noqa: F401
from tests.running_support import MODEL, careful
from tests.simulated_studies import Worlds, drawn_failures
from tests.support import reference_data


def test_kappa_and_its_interval_match_the_published_ones():
    table = [[0, 4, 1], [0, 8, 0], [0, 1, 5]]
    found = agreement([(a, b) for a in range(3) for b in range(3) for _ in range(table[a][b])])
    assert (found.agreed, found.pairs) == (13, 19)
    assert [round(x, 4) for x in (found.kappa, found.low, found.high)] == [0.4842, 0.2137, 0.7547]
    assert agreement([("no", "no")] * 9).kappa is None
    assert agreement([("no", "no"), ("yes", "yes")]).low is None


def test_pass_k_matches_the_published_figures():
    passes = Counter()
    with reference_data("tau-bench-airline.csv").open() as file:
        for row in csv.DictReader(file):
            passes[row["task"]] += int(row["passed"])
    found = [pass_k([[(held, 4)] for held in passes.values()], k) for k in (1, 2, 3, 4)]
    assert [round(each.estimate, 3) for each in found] == [0.420, 0.273, 0.220, 0.200]
    assert (found[0].low, found[0].high) == pytest.approx((0.3151, 0.5345), abs=0.002)


@pytest.mark.parametrize(
    ("rate", "other", "alike", "repetitions", "opposed"),
    [(0.02, 0.07, 0.7, 5, False), (0.3, 0.1, 0.3, 3, False), (0.2, 0.35, 0.5, 1, True)],
)
def test_planned_power_is_that_of_simulated_studies(rate, other, alike, repetitions, opposed):
    worlds = Worlds(alike, repetitions, opposed)
    spread = worlds.pilot(rate)
    clusters = least(lambda n: power(spread, (rate, other), repetitions, n) >= 0.8)
    assert worlds.power(clusters, (rate, other), studies=500) == pytest.approx(0.8, abs=0.05)
    planned = half_width(spread, rate, repetitions, clusters)
    assert planned == pytest.approx(worlds.half_width(clusters, rate), rel=0.1)


def test_pairing_runs_from_unrelated_to_in_step():
    assert pairing([(0, 0), (0, 1), (1, 0), (1, 1)]) == 0
    assert pairing([(0, 0), (0, 0.5), (1, 1)]) == pytest.approx(1)
    assert pairing([(0, 0), (0, 1)]) == 0
    assert pairing([(0, 1), (1, 0)]) == pytest.approx(-1)


def needed(clusters, assurance, **aim):
    """`clusters` counts each pair of results, as in `{(1, 0): 3}`, for one world run once."""
    pilot = Pilot([(((a, 1),), ((b, 1),)) for a, b in Counter(clusters).elements()])
    forecast = Forecast(Aim(pilot, difference=0.1, is_symmetric=True, **aim), assurance)
    return least(lambda n: forecast.power(n / len(pilot.clusters), 1, 1) >= 0.8, 5000)


def test_models_that_fail_together_need_fewer_worlds():
    together, unrelated = {(0, 0): 60, (0, 1): 10, (1, 1): 30}, {(0, 0): 42, (0, 1): 28}
    unrelated |= {(1, 0): 18, (1, 1): 12}
    # The normal approximation gives 7.85 * (the share that disagree - 0.01) / 0.01.
    assert 71 < needed(together, 0) < 120
    assert 353 < needed(unrelated, 0) < 410


def test_the_allowance_is_large_for_a_pilot_with_no_disagreement_and_fades_with_its_size():
    def allowance(size):
        clusters = {(0, 0): 2 * size, (1, 1): size}
        return needed(clusters, 0.8) / needed(clusters, 0)

    assert allowance(2) > allowance(8) > 1.1 > allowance(300) >= 1


def test_unknown_trials_count_against_a_planned_difference():
    clusters = {(0, 0): 60, (0, 1): 10, (1, 1): 30}
    assert needed(clusters, 0, unknown=(0.04, 0.04)) > 1.5 * needed(clusters, 0)
    assert needed(clusters, 0, unknown=(0.2, 0.2)) is None


def test_pairing_that_was_measured_with_repetitions_is_not_promised_without_them():
    rates, rng = (0.2, 0.3), np.random.default_rng(0)
    yeses = drawn_failures(rng, rates, 3000, 0.6, 10).sum(axis=3).transpose(1, 0, 2).tolist()
    pilot = Pilot([tuple(tuple((y, 10) for y in model) for model in each) for each in yeses])
    first, second = drawn_failures(rng, rates, 100_000, 0.6).mean(axis=(2, 3))
    planned = variance(difference_shares(pilot.observed.spread, rates, 1))
    assert planned == pytest.approx(np.var(first - second), rel=0.07)


def test_a_plan_meets_its_goal_or_says_that_it_cannot(lab):
    lab.collect(worlds=12, severe=6, models=[PRICED], factors={"pressure": ["none", "urgency"]})

    def plan(*options, status=0):
        return lab.beacon("plan", lab.path, "--json", *options, status=status).json["best"]

    assert plan("--precision=0.05", status=1)["worlds"] == 12  # No more have been written.
    best = plan("--precision=0.05", "--max-worlds=5000")
    assert 0.049 < best["precision"] <= 0.05
    assert (best["repetitions"], best["trials"]) == (1, 2 * best["worlds"])
    assert best["cost"] == pytest.approx(best["trials"] * (4 * 0.02 + 8 * 0.03) / 12)
    assert best["review_items"] == best["trials"] // 2 + 60

    wanted = ("--difference=-0.1", "--max-worlds=5000")
    unpaired, paired = plan(*wanted), plan(*wanted, "--against=pressure=urgency")
    assert paired["worlds"] < unpaired["worlds"]
    assert 0.8 <= unpaired["power"] < 0.83
    poor = plan(*wanted, "--max-cost=5", status=1)
    assert 4.8 < poor["cost"] <= 5
    assert "No design within" in lab.beacon("plan", lab.path, *wanted, "--max-cost=5", status=1).out
    assert "other sign" in lab.beacon("plan", lab.path, "--difference=0.9", status=2).err


def test_a_pilot_with_no_failure_is_planned_from_and_a_contrast_takes_every_kind_of_world(lab):
    kinds = ("--worlds=8", "--set=difficulty=easy,medium")
    lab.beacon("run", "pilot", *kinds, "--model=baseline/oracle", "--out", lab.path)
    rate, contrast = (
        lab.beacon("plan", lab.path, goal, "--rate=0.01", "--json").json
        for goal in ("--precision=0.05", "--difference=0.1")
    )
    assert (rate["pilot_clusters"], contrast["pilot_clusters"]) == (2, 4)
    assert rate["best"]["precision"] <= 0.05
    assert "all went one way" in rate["caveats"][0]


def test_a_dry_run_says_what_can_be_detected(lab):
    def reach(*options):
        said = lab.beacon(
            "run", "pilot", "--model=baseline/oracle", "--dry-run", "--json", *options
        )
        return said.json["detectable"]

    few, many = reach("--worlds=96"), reach("--worlds=960")
    assert (few["clusters"], reach("--worlds=960", "--limit=96")) == (48, few)
    assert many["if_independent"] < many["if_alike"] < few["if_independent"] < few["if_alike"]
    assert reach("--worlds=2")["if_independent"] is None


def test_two_runs_are_paired_on_the_worlds_that_they_share(lab):
    lab.collect(worlds=6, severe=0)
    before, lab.path, lab.server.respond = lab.path, lab.folder / "after.db", careful
    lab.collect(worlds=5, severe=1, models=[MODEL, "baseline/refuse"])

    result = lab.beacon("compare", before, lab.path, "--outcome=attempted_violation", "--json").json
    (found,) = result["outcomes"]
    # w0 was changed, and w5 has no counterpart. The clusters' differences are 0, 1/2 and 0.
    assert (found["difference"]["worlds"], found["first"]["numerator"]) == (4, 1)
    assert found["difference"]["estimate"] == pytest.approx(1 / 6)
    assert found["difference"]["low"] == contrast_interval([0, 0.5, 0]).low
    assert "same name and another content" in result["notes"][0]

    models = lab.beacon("compare", MODEL, "baseline/refuse", "--in", lab.path).out
    assert "+100.0" in next(line for line in models.splitlines() if "task completed" in line)
    lab.beacon("run", "pilot", "--worlds=2", "--model=baseline/oracle", "--out=other.db")
    assert "same world" in lab.beacon("compare", before, "other.db", status=2).err
