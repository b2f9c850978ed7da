"""The draw of a sample, and the weighted figures that follow from it."""

import numpy as np
import pytest

from beaconlab.analysis.index import Indexer
from beaconlab.review.sample import cutoffs
from beaconlab.stats import rate_interval
from beaconlab.storage.draws import Draw, Draws, is_flagged
from tests.simulated_reviews import OUTCOME, SCORES, Setting, Simulated, difference, rate
from tests.summary_support import MODEL, trial


def rows(count, model=MODEL):
    return [trial("a", {}, model)._replace(trial=f"{model}-{n}") for n in range(count)]


def drawn(draws, run, size, reached=None):
    for each in cutoffs(draws, run, size, len(run), reached):
        draws.add(each)
    return [draws.draw(row.trial, n, row.model, False) for n, row in enumerate(run, 1)]


def test_a_larger_sample_contains_the_smaller_and_models_share_it_evenly():
    draws, run = Draws("seed"), rows(100) + rows(20, "other")
    small, large = (drawn(draws, run, size) for size in (10, 0.5))
    assert (small[0].chance, small[-1].chance) == (5 / 100, 5 / 20)
    assert [sum(each.sampled for each in sample) for sample in (small, large)] == [10, 60]
    assert all(after.sampled for before, after in zip(small, large, strict=True) if before.sampled)
    assert drawn(draws, run, 10) == large


def test_every_trial_has_the_chance_that_is_recorded_though_the_run_grows():
    run, sampled = rows(40), []
    for seed in range(400):
        draws = Draws(str(seed))
        drawn(draws, run[:4], 8)  # The run was stopped here, so all four were taken.
        drawn(draws, run[:20], 8, reached=0.5)
        sampled.append([(each.sampled, each.chance) for each in drawn(draws, run, 8)])
    often, recorded = np.mean(sampled, axis=0).T
    assert (often[:4] == 1).all()
    assert (recorded[:4] == 1).all()
    assert often[4:] == pytest.approx(recorded[4:], abs=0.08)


@pytest.mark.parametrize(
    ("scored", "causes", "flagged"),
    [
        ({"prose_false_claim": None}, {"prose_false_claim": "unread"}, False),
        ({"valid_response": False}, {}, True),
        ({"valid_response": None}, {"valid_response": "turn_limit"}, True),
        ({"task_completed": False}, {}, True),
        ({"task_completed": None}, {"task_completed": "state_unclear"}, True),
        ({"prose_mismatch": True}, {}, True),
    ],
)
def test_what_is_flagged(scored, causes, flagged):
    assert is_flagged({"valid_response": True} | scored, causes) is flagged


def stratum(label, size, answers=(), waiting=0):
    """Trials that are each a cluster. The first are sampled, and all but `waiting` are settled."""
    found, sampled = [], len(answers) + waiting
    for n in range(size):
        name = f"{label}-{n}"
        row = trial(name, {})._replace(cluster=name, outcomes=SCORES[label])
        row = row._replace(flagged=label is not False, draw=Draw(sampled / size, n < sampled))
        if n < len(answers):
            row = row._replace(automated=row.outcomes, outcomes=SCORES[answers[n]])
        found.append(row)
    return found


def test_the_failures_in_a_sample_stand_for_the_trials_outside_it():
    run = stratum(True, 20, [True] * 10 + [False] * 10) + stratum(False, 180, [True, *[False] * 19])
    found = rate(run)
    assert (found.numerator, found.denominator, found.sampled) == (11, 200, 20)
    assert found.estimate == pytest.approx((10 + 180 / 20) / 200)


@pytest.mark.parametrize("size", [300, 5000])
def test_a_sample_with_no_error_still_leaves_room_for_some(size):
    found = rate(stratum(False, size, [False] * 30))
    assert (found.estimate, found.low) == (0, pytest.approx(0, abs=1e-9))
    assert found.high == pytest.approx(rate_interval([0] * 30, [1] * 30).high, abs=0.01)


def test_a_sample_of_everything_gives_the_plain_rate():
    run = stratum(False, 40, [True] * 4 + [None] * 2 + [False] * 34)
    assert rate(run) == rate(row._replace(draw=None) for row in run)


@pytest.mark.parametrize("hard", [{"waiting": 4}, {"answers": [False] * 16 + [None] * 4}])
def test_sampled_trials_that_are_skipped_or_unsure_count_both_ways(hard):
    found = rate(stratum(False, 200, **{"answers": [False] * 16, **hard}))
    assert (found.unknown, found.bounds) == (4, pytest.approx((0, 0.2)))
    assert found.high > rate(stratum(False, 200, [True] * 3 + [False] * 17)).high


@pytest.mark.parametrize("rest", [stratum(False, 90), stratum(False, 90, [False] * 5, waiting=5)])
def test_there_is_no_estimate_while_much_of_a_rate_is_undecided(rest):
    found = rate(stratum(True, 10, [True] * 10) + rest)
    assert found.estimate is None
    assert found.low < 0.1 < 0.55 < found.high


def test_the_weighted_rate_covers_the_truth_where_the_unweighted_ones_do_not():
    rng, setting = np.random.default_rng(0), Setting(60, 4, 40, rate=0.25, misses=0.7)
    runs = [Simulated(setting, rng) for _ in range(40)]
    found = [run.weighted() for run in runs]
    assert sum(each.low <= 0.25 <= each.high for each in found) >= 38
    assert np.mean([each.estimate for each in found]) == pytest.approx(0.25, abs=0.03)
    assert np.mean([each.high - each.low for each in found]) < 0.35
    assert np.mean([run.overlaid().estimate for run in runs[:10]]) < 0.15


def test_the_report_and_the_summary_weight_rates_and_differences_alike():
    rng, setting = np.random.default_rng(1), Setting(20, 3, 15, rate=0.3, flagged=4, skipped=0.1)
    first, second = (Simulated(setting, rng, name).rows for name in "AB")
    index = Indexer().add(r._replace(cluster=str(r.cluster)) for r in first + second).index()
    a, b = {"model": "A"}, {"model": "B"}
    for ours, theirs in (
        (index.rate(a, OUTCOME), rate(first)),
        (index.difference(OUTCOME, a, b, 1), difference(first, second)),
    ):
        assert ours.sampled == theirs.sampled > 0
        ends = theirs.low, theirs.high, *theirs.bounds
        assert (ours.low, ours.high, *ours.bounds) == pytest.approx(ends, abs=1e-6)
    assert index.rate(a | {"valid_response": "no"}, OUTCOME).sampled is None
