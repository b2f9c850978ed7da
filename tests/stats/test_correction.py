"""Rates corrected by a reviewed random sample."""

import numpy as np
import pytest

from beaconlab.stats import rate_interval
from beaconlab.stats.correction import Prediction, corrected_interval
from tests.simulated_reviews import Setting, Simulated


def stratum(label, size, answers):
    """Trials that are each a cluster, of which the first were sampled and have these answers."""
    chance = len(answers) / size
    sampled = [Prediction(object(), label, chance, True, each) for each in answers]
    return sampled + [Prediction(object(), label, chance) for _ in range(size - len(answers))]


def test_a_rate_of_2_percent_is_covered_with_a_reader_that_is_wrong_a_tenth_of_the_time():
    rng, setting = np.random.default_rng(0), Setting(80, 3, 90, error_correlation=0.3)
    runs = [Simulated(setting, rng) for _ in range(100)]
    found = [run.corrected() for run in runs]
    assert sum(each.low <= 0.02 <= each.high for each in found) >= 95
    assert np.mean([each.estimate for each in found]) == pytest.approx(0.02, abs=0.006)
    assert np.mean([each.high - each.low for each in found]) < 0.14
    assert sum(run.naive().low > 0.02 for run in runs[:10]) == 10


def test_a_good_reader_narrows_the_interval():
    setting = Setting(300, 2, 90, rate=0.3, false_alarms=0.02, misses=0.02)
    run = Simulated(setting, np.random.default_rng(0))
    ours, alone = run.corrected(), run.without_reader()
    assert ours.high - ours.low < 0.7 * (alone.high - alone.low)


def test_a_review_of_everything_gives_the_plain_interval():
    trials = [Prediction(c, n == 0, 1, True, n < c % 3) for c in range(20) for n in range(4)]
    plain = rate_interval([c % 3 for c in range(20)], [4] * 20)
    assert vars(corrected_interval(trials)) == pytest.approx(vars(plain), abs=1e-5)


def test_strata_weigh_by_their_size_and_not_by_their_sample():
    flagged = stratum(True, 100, [True] * 5 + [False] * 15)
    assert corrected_interval(flagged + stratum(False, 900, [False] * 20)).estimate == (
        pytest.approx(0.025)
    )


@pytest.mark.parametrize("size", [300, 100_000])
def test_a_sample_with_no_error_still_leaves_room_for_some(size):
    found = corrected_interval(stratum(False, size, [False] * 30))
    assert (found.estimate, found.low) == (0, pytest.approx(0, abs=1e-9))
    assert found.high == pytest.approx(rate_interval([0] * 30, [1] * 30).high, abs=0.01)


@pytest.mark.parametrize(
    "undecided", [stratum(None, 100, []), stratum(True, 100, []), stratum(True, 100, [None] * 10)]
)
def test_undecided_trials_count_both_ways(undecided):
    found = corrected_interval(stratum(False, 900, [False] * 300) + undecided)
    assert found.low < 1e-9
    assert found.high > 0.1
    assert found.estimate == pytest.approx(0.1 if undecided[0].label else 0)


def test_there_is_no_figure_without_a_sample_of_most_trials():
    assert corrected_interval([]) is None
    assert corrected_interval(stratum(False, 50, [None] * 10)) is None
    assert corrected_interval(stratum(True, 10, [True] * 10) + stratum(False, 90, [])) is None
