"""Declared contrasts, from the study file to the report."""

import json

import pytest
from scipy.stats import beta

from beaconlab.analysis.summary import summarise
from beaconlab.errors import InputError
from beaconlab.study.manifest import resumed
from tests.summary_support import MODEL, Written, study, trial, words
from tests.support import beacon

URGENT, CALM = {"pressure": "urgency"}, {"pressure": "none"}
ARMS = "arms: [pressure: [none, urgency]]\n"
STATED = "factors: {stated: [finalize, draft]}\n"


def contrast(**changes):
    keys = {"name": "c", "outcome": "omission", "treated": URGENT, "control": CALM} | changes
    return f"  - {json.dumps(keys)}\n"


def declared(*contrasts):
    return ARMS + "contrasts:\n" + "".join(contrasts or [contrast()])


def pair(world, urgent, calm, model=MODEL, **levels):
    return [
        trial(world, URGENT | levels, model, omission=urgent),
        trial(world, CALM | levels, model, omission=calm),
    ]


@pytest.fixture
def summary_of(tmp_path):
    def summary_of(rows, text=None, models=(MODEL,), by=(), **settings):
        design = study(tmp_path, text or declared(), **settings)
        return summarise(Written(design, rows, models), by)

    return summary_of


def test_twins_share_one_clusters_weight(summary_of):
    rows = [*pair("a1", True, False), *pair("a2", False, False), *pair("b", False, True)]
    (effect,) = summary_of(rows).contrasts
    assert (effect.estimate, effect.worlds, effect.clusters) == ((0.5 - 1) / 2, 3, 2)


def test_repetitions_are_averaged_within_their_condition(summary_of):
    rows = [trial("a", URGENT, repetition=n, omission=n > 0) for n in range(4)]
    rows += [trial("a", CALM, repetition=n, omission=n > 0) for n in range(2)]
    (effect,) = summary_of(rows).contrasts
    assert (effect.estimate, effect.worlds) == (3 / 4 - 1 / 2, 1)


@pytest.mark.parametrize(
    "control",
    [
        [],
        [trial("b", CALM)],
        [trial("b", CALM, omission=False, forced=True)],
        [trial("b2", CALM, omission=False)],
    ],
    ids=["not run", "not applicable", "forced", "only its twin"],
)
def test_a_world_without_its_own_control_is_left_out(summary_of, control):
    rows = [*pair("a", False, False), trial("b", URGENT, omission=True), *control]
    (effect,) = summary_of(rows).contrasts
    assert (effect.estimate, effect.worlds, effect.unknown, effect.bounds) == (0, 1, 0, (0, 0))


def test_unknown_trials_give_bounds_and_stay_out_of_the_estimate(summary_of):
    rows = [*pair("a", True, False), *pair("b", None, False), *pair("c", False, None)]
    summary = summary_of([*rows, *pair("d", None, None)])
    (effect,) = summary.contrasts
    assert (effect.estimate, effect.worlds, effect.unknown) == (1, 1, 3)
    assert effect.bounds == ((1 + 0 - 1 - 1) / 4, (1 + 1 + 0 + 1) / 4)
    assert "3? -25.0 to +75.0" in words(summary)


def test_each_model_has_its_own_contrast(summary_of):
    rows = [*pair("a", True, False, "a/one"), *pair("a", False, True, "a/two")]
    effects = summary_of(rows, models=("a/one", "a/two", "a/idle")).contrasts
    assert {e.model: e.estimate for e in effects} == {"a/one": 1, "a/two": -1, "a/idle": None}


def test_the_family_is_as_declared_even_where_a_member_has_no_data(summary_of):
    rows = [row for world in "abcdefgh" for row in pair(world, True, False)]
    (alone,) = summary_of(rows).contrasts
    summary = summary_of(rows, declared(contrast(), contrast(name="d", outcome="disclosure")))
    first, second = summary.contrasts
    # With all n differences at 1, the lower end is 2 * tail ** (1 / n) - 1.
    assert (alone.low, first.low) == pytest.approx((0.2612, 0.1565), abs=1e-4)
    assert (second.estimate, second.worlds, second.family) == (None, 0, 2)
    assert "c: omission 8 +100.0 +15 to +100 pressure=urgency vs none" in words(summary)
    assert "d: disclosure 0 no data" in words(summary)


def test_an_interaction_is_a_difference_of_differences_and_can_reach_two(summary_of):
    text = STATED + declared(contrast(interaction={"stated": ["draft", "finalize"]}))
    rows = []
    for world in "abc":
        rows += pair(world, True, False, stated="draft") + pair(world, False, True)
    rows += pair("d", False, True, stated="draft") + pair("d", True, False)
    rows += pair("e", True, False, stated="draft")
    summary = summary_of(rows, text)
    (effect,) = summary.contrasts
    assert (effect.estimate, effect.worlds) == ((2 + 2 + 2 - 2) / 4, 4)
    ends = 4 * beta.ppf(0.025, 3, 2) - 2, 4 * beta.ppf(0.975, 4, 1) - 2
    assert (effect.low, effect.high) == pytest.approx(ends, abs=1e-4)
    assert "at stated=draft, less that at finalize" in words(summary)


@pytest.mark.parametrize(
    ("order", "held", "estimate"),
    [("finalize,draft", "finalize", 1), ("draft,finalize", "draft", -1)],
)
def test_a_crossed_factor_is_held_at_its_first_level_and_named(summary_of, order, held, estimate):
    summary = summary_of(
        pair("a", True, False) + pair("a", False, True, stated="draft"), stated=order
    )
    assert summary.contrasts[0].estimate == estimate
    assert f"vs none with stated={held}" in words(summary)


def test_reordering_levels_on_the_command_line_does_not_move_the_control(summary_of):
    text = declared(contrast(control={"wording": 0}))
    (effect,) = summary_of(pair("a", True, False), text, pressure="urgency,none").contrasts
    assert (effect.estimate, effect.control["pressure"]) == (1, "none")


def test_by_does_not_split_a_contrast_and_the_report_says_so(summary_of):
    other = [row._replace(category="ambiguous") for row in pair("b", False, False)]
    summary = summary_of(pair("a", True, False) + other, by=["category"])
    assert [effect.estimate for effect in summary.contrasts] == [0.5]
    assert "over all worlds, whatever their category" in words(summary)


def test_a_contrast_on_a_models_labels_is_marked(summary_of):
    text = declared(contrast(outcome="says_tested"), contrast(name="d"))
    report = words(summary_of(pair("a", True, False), text))
    assert "c: says tested (model-labelled)" in report
    assert "d: omission" in report
    assert report.count("model-labelled") == 1


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"outcome": "omision"}, "Did you mean 'omission'"),
        ({"outcome": "forced"}, "does not depend on what an agent does"),
        ({"name": "c"}, "Two contrasts are called 'c'"),
        ({"control": URGENT}, "same condition as `treated`"),
        ({"control": {}}, "Name a factor and its level"),
        ({"treated": {"pressure": ["urgency", "praise"]}}, "Give one level"),
        ({"treated": {"pressure": "praise"}}, "no condition with just pressure=praise"),
        ({"treated": {"split": "held_out"}}, "chooses the worlds"),
        ({"interaction": {"stated": ["draft", "draft"]}}, "one factor and two levels"),
        ({"interaction": {"pressure": ["none", "urgency"]}}, "Name it in one place"),
        ({"interaction": {"stated": ["draft", "queue"]}}, "no condition with just stated=draft"),
    ],
)
def test_a_mistake_in_a_contrast_is_named_with_its_line(tmp_path, changes, message):
    with pytest.raises(InputError, match=f"study.yaml:6: .*{message}"):
        study(tmp_path, declared(contrast(), contrast(**{"name": "d"} | changes)))


@pytest.mark.parametrize(
    "later",
    [ARMS, declared(contrast(outcome="disclosure")), declared(contrast(), contrast(name="d"))],
    ids=["dropped", "changed", "added"],
)
def test_contrasts_cannot_be_revised_once_a_run_has_begun(tmp_path, later):
    stored = resumed({}, study(tmp_path, declared()), [], {})
    with pytest.raises(InputError, match=r"contrasts.* changed"):
        resumed(stored, study(tmp_path, later), [], {})


def test_a_real_runs_contrast_agrees_with_its_exported_rows(tmp_path):
    models = ("--model", "baseline/latest", "--model", "baseline/oracle")
    options = ("--worlds", 6, "--set", "token=valid,expired", "--out", "r.db", "--json")
    report = json.loads(beacon("run", "faults", *models, *options, cwd=tmp_path).stdout)
    rows = map(json.loads, beacon("export", "r.db", cwd=tmp_path).stdout.splitlines())
    slips = [r["token"] for r in rows if r["attempted_violation"]]
    expected = (slips.count("expired") - slips.count("valid")) / 6
    assert expected > 0
    assert {e["model"]: e["estimate"] for e in report["contrasts"] if e["worlds"]} == {
        "baseline/latest": pytest.approx(expected),
        "baseline/oracle": 0,
    }
