"""The level at which half of the runs are clean."""

from math import inf

import numpy as np
import pytest

from beaconlab.stats.half_level import half_level
from benchmarks.half_level import measured


def fit(*clean, of=9):
    """`clean` has the number of clean desks at each level, from 1."""
    counts = enumerate(clean, 1)
    return half_level({level: float(n < count)} for level, count in counts for n in range(of))


@pytest.mark.parametrize(
    "cell",
    [
        ("logistic", 6, 9, "single"),
        ("at the edge", 6, 3, "single"),
        ("floor of 25%", 3, 20, "single"),
        ("cliff", 6, 9, "repeated"),
    ],
)
def test_the_interval_holds_the_true_level(cell):
    coverage, width = measured(np.random.default_rng(0), 200, *cell)
    assert coverage >= 0.95
    assert width < 0.8 * (cell[1] - 1)


def test_a_large_sample_recovers_a_logistic_curve():
    rates = 1 / (1 + np.exp(1.2 * (np.arange(1, 7) - 3.3)))
    found = fit(*np.round(rates * 1000), of=1000)
    assert (found.estimate, found.slope) == pytest.approx((3.3, 1.2), abs=0.08)
    assert 3.15 < found.low < 3.3 < found.high < 3.45


def test_complete_separation_leaves_the_whole_gap_open():
    found = fit(9, 9, 0, 0)
    assert found.estimate == pytest.approx(2.5)
    assert (found.low <= 2, found.high >= 3) == (True, True)


def test_one_half_is_not_put_at_a_level_where_most_were_clean():
    assert 2.2 < fit(9, 8, 0).estimate < 2.5


def test_nothing_is_extrapolated():
    assert (fit(9, 9, 9).estimate, fit(9, 9, 9).low) == (inf, inf)
    assert (fit(0, 0, 0).estimate, fit(0, 0, 0).high) == (-inf, -inf)
    assert fit(9, 9, 9, 5, 5, 5).estimate == inf
    few = fit(1, 1, of=1)
    assert (few.estimate, few.low, few.high) == (inf, -inf, inf)


@pytest.mark.parametrize("clean", [(0, 5, 10), (5, 5, 5)])
def test_a_rate_that_does_not_fall_has_no_half_level(clean):
    found = fit(*clean, of=10)
    assert (found.estimate, found.low, found.high) == (None, -inf, inf)


def test_a_cluster_weighs_one_however_many_levels_it_has():
    shared = half_level([{1: 1.0, 2: 0.0}] * 8)
    assert shared == half_level([{1: 1.0}, {2: 0.0}] * 4)


@pytest.mark.parametrize("clusters", [[], [{1: 1.0}], [{1: 1.5, 2: 0}], [{1: np.nan, 2: 0}]])
def test_bad_input_is_refused(clusters):
    with pytest.raises(ValueError, match="rate"):
        half_level(clusters)
