"""Which queued trials are a random sample."""

from beaconlab.review.sample import Draw, draws, next_draws
from tests.summary_support import trial


def rows(count, valid=True, **fields):
    row = trial("a", {}, valid_response=valid)
    return [row._replace(trial=f"{valid}-{n}", **fields) for n in range(count)]


def ids(rows):
    return [row.trial for row in rows]


def test_each_stratum_has_its_own_chance():
    run = rows(40) + rows(10, valid=False)
    queued = ids(next_draws(run, ()))[:10]
    found = draws(run, queued)
    assert {id for id, draw in found.items() if draw.sampled} == set(queued)
    assert (found["True-0"].chance, found["False-0"].chance) == (5 / 40, 5 / 10)


def test_trials_queued_beyond_a_gap_wait_until_it_is_filled():
    order = ids(next_draws(run := rows(10), ()))
    queued = [*order[:2], *order[3:5]]
    assert [draws(run, queued)[id] for id in order[1:4]] == [
        Draw(0.2, True),
        Draw(0.2, False),
        Draw(0.2, False),
    ]
    assert next_draws(run, queued)[0].trial == order[2]
    assert draws(run, order[:5])[order[4]] == Draw(0.5, True)


def test_an_overruled_trial_stays_in_its_stratum():
    first, *rest = next_draws(rows(10), ())
    overruled = first._replace(outcomes={"valid_response": False}, automated=first.outcomes)
    assert draws([overruled, *rest], [first.trial])[first.trial] == Draw(0.1, True)


def test_severe_trials_stand_only_for_themselves():
    severe = [row._replace(trial=f"severe-{row.trial}") for row in rows(3, severe=True)]
    found = draws(severe + rows(5), ids(severe))
    assert set(found.values()) == {Draw(1, True), Draw(0, False)}
