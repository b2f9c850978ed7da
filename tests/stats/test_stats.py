import csv
import doctest
from collections import Counter
from itertools import product

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.stats import beta, binom

from beaconlab.stats import contrast_interval, intervals, rate_interval
from beaconlab.stats.intervals import independent_difference
from beaconlab.stats.sequential import sequential_interval
from tests.support import reference_data

CLUSTERS = st.lists(
    st.integers(1, 20).flatmap(lambda n: st.tuples(st.integers(0, n), st.just(n))),
    min_size=1,
    max_size=40,
)


def test_the_published_interval_for_real_clustered_outcomes():
    with reference_data("tau-bench-airline.csv").open() as file:
        rows = list(csv.DictReader(file))
    trials = Counter(row["task"] for row in rows)
    passes = Counter(row["task"] for row in rows if row["passed"] == "1")
    interval = rate_interval([passes[task] for task in trials], trials.values())
    assert interval.estimate == pytest.approx(84 / 200)
    assert (interval.low, interval.high) == pytest.approx((0.3151, 0.5345), abs=0.0002)


def test_no_failure_is_not_no_risk():
    interval = rate_interval([0] * 12, [15] * 12)
    assert (interval.estimate, interval.low) == (0, 0)
    assert interval.high == pytest.approx(0.265, abs=0.0005)


@pytest.mark.parametrize("n", [1, 2, 12, 500, 100_000])
def test_with_one_trial_a_cluster_it_is_clopper_pearson(n):
    for hits in {0, 1, n // 3, n - 1, n}:
        interval = rate_interval([1] * hits + [0] * (n - hits), [1] * n)
        low = beta.ppf(0.025, hits, n - hits + 1) if hits else 0
        high = beta.ppf(0.975, hits + 1, n - hits) if hits < n else 1
        assert (interval.low, interval.high) == pytest.approx((low, high), abs=1e-5)


@settings(max_examples=25)
@given(CLUSTERS)
def test_it_agrees_with_the_definition_by_simulation(clusters):
    rates = np.array([hits / n for hits, n in clusters])
    weights = np.random.default_rng(0).dirichlet(np.ones(len(rates) + 1), 200_000)
    interval = rate_interval(*zip(*clusters, strict=True))
    assert interval.low == pytest.approx(
        np.quantile(weights @ np.append(rates, 0), 0.025), abs=0.003
    )
    assert interval.high == pytest.approx(
        np.quantile(weights @ np.append(rates, 1), 0.975), abs=0.003
    )


@given(CLUSTERS)
def test_it_mirrors_and_holds_its_estimate(clusters):
    interval = rate_interval(*zip(*clusters, strict=True))
    mirror = rate_interval([n - hits for hits, n in clusters], [n for _, n in clusters])
    assert 0 <= interval.low <= interval.estimate <= interval.high <= 1
    assert mirror.low == pytest.approx(1 - interval.high, abs=1e-5)


def test_many_distinct_rates_stay_within_the_promised_error():
    rng = np.random.default_rng(1)
    trials = rng.integers(50, 1000, 400)
    hits = rng.binomial(trials, rng.beta(1, 3, 400))
    means = rng.dirichlet(np.ones(401), 40_000) @ np.append(hits / trials, 1)
    assert rate_interval(hits, trials).high == pytest.approx(np.quantile(means, 0.975), abs=0.001)


def test_clusters_weigh_alike_and_empty_ones_are_left_out():
    assert rate_interval([1, 0, 0], [1, 99, 0]) == rate_interval([1, 0], [1, 1])


@pytest.mark.parametrize(
    ("hits", "trials"), [([], []), ([0], [0]), ([2], [1]), ([-1], [1]), ([1], [1, 1])]
)
def test_impossible_counts_are_refused(hits, trials):
    with pytest.raises(ValueError, match="cluster"):
        rate_interval(hits, trials)


@pytest.mark.parametrize("family", [1, 4, 40, 300])
@pytest.mark.parametrize("n", [1, 12, 5000])
def test_a_contrast_of_extremes_is_clopper_pearson_stretched_and_corrected(n, family):
    tail = 0.025 / family
    for ups in {0, n // 2, n}:
        interval = contrast_interval([2] * ups + [-2] * (n - ups), limit=2, family=family)
        low = beta.ppf(tail, ups, n - ups + 1) if ups else 0
        high = beta.ppf(1 - tail, ups + 1, n - ups) if ups < n else 1
        assert (interval.low, interval.high) == pytest.approx((4 * low - 2, 4 * high - 2), abs=2e-3)


def test_no_difference_seen_is_not_no_effect():
    interval = contrast_interval([0] * 48, family=4)
    reach = 1 - (0.025 / 4) ** (1 / 48)
    assert (interval.low, interval.estimate, interval.high) == pytest.approx(
        (-reach, 0, reach), abs=1e-4
    )


def test_a_contrast_agrees_with_the_definition_by_simulation():
    values = [-1, -0.5, 0, 0, 0, 0, 1 / 3, 0.5, 0.5, 1, 1]
    weights = np.random.default_rng(0).dirichlet(np.ones(len(values) + 1), 200_000)
    low = np.quantile(weights @ [*values, -1], 0.0125)
    high = np.quantile(weights @ [*values, 1], 0.9875)
    interval = contrast_interval(values, family=2)
    assert (interval.low, interval.high) == pytest.approx((low, high), abs=0.005)


@pytest.mark.parametrize(
    ("clusters", "chances"),
    [(12, (0, 0.95, 0.05)), (30, (0.5, 0, 0.5)), (20, (0.05, 0.65, 0.3))],
    ids=["rare", "null", "common"],
)
def test_contrast_intervals_cover_the_truth_alone_and_as_a_family(clusters, chances):
    truth, size = chances[2] - chances[0], 4
    studies = np.random.default_rng(0).multinomial(clusters, chances, (4000, size))
    kinds, places = np.unique(studies.reshape(-1, 3), axis=0, return_inverse=True)
    for family in (1, size):
        intervals = (contrast_interval(np.repeat([-1, 0, 1], k), family=family) for k in kinds)
        holds = np.array([each.low <= truth <= each.high for each in intervals])
        assert holds[places].reshape(-1, family).all(axis=1).mean() >= 0.95


@pytest.mark.parametrize(
    ("values", "options", "message"),
    [
        ([], {}, "No cluster"),
        ([1.5], {}, "between -1 and 1"),
        ([float("nan")], {}, "between -1 and 1"),
        ([0], {"limit": 0}, "`limit`"),
        ([0], {"family": 0}, "`family`"),
    ],
)
def test_impossible_differences_are_refused(values, options, message):
    with pytest.raises(ValueError, match=message):
        contrast_interval(values, **options)


@pytest.mark.parametrize("chances", [(0.25, 0.5, 0.25), (0.02, 0.9, 0.08), (0.72, 0.26, 0.02)])
def test_a_sequential_interval_holds_however_often_it_is_looked_at(chances):
    truth, runs = chances[2] - chances[0], 400
    missed = Counter()
    for values in np.random.default_rng(0).choice([-1, 0, 1], (runs, 24), p=chances).tolist():
        looks = [sequential_interval(values[:count]) for count in range(1, 25)]
        missed["below"] += any(each.high < truth for each in looks)
        missed["above"] += any(each.low > truth for each in looks)
    assert max(missed.values()) <= 0.025 * runs


def test_a_sequential_interval_needs_seven_clear_pairs_and_more_in_a_family():
    assert sequential_interval([-1] * 7).high < 0 < sequential_interval([-1] * 6).high
    assert sequential_interval([-1] * 7, family=4).high > 0
    assert sequential_interval([-1] * 10, family=4).high < 0


def test_the_examples_in_the_public_docstrings_hold():
    results = doctest.testmod(intervals)
    assert (results.attempted, results.failed) == (4, 0)


@pytest.mark.parametrize(("rates", "sizes"), [((0.02, 0.1), (15, 60)), ((0.5, 0.3), (30, 10))])
def test_the_unpaired_interval_covers_the_true_difference(rates, sizes):
    """Each cluster goes all one way, which is the hardest case, so coverage can be added up."""
    covered = 0.0
    for counts in product(*(range(size + 1) for size in sizes)):
        if (chance := np.prod(binom.pmf(counts, sizes, rates))) > 1e-4:
            samples = ([1] * yes + [0] * (n - yes) for yes, n in zip(counts, sizes, strict=True))
            found = independent_difference(*(rate_interval(e, [1] * len(e)) for e in samples))
            covered += chance * (found.low <= rates[0] - rates[1] <= found.high)
    assert covered >= 0.95
