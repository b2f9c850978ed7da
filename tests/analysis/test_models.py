"""`beacon compare` with any number of models, and the comparisons that a study declares."""

import html
import json
import shutil
import sqlite3
from contextlib import closing

import numpy as np
import pytest

from beaconlab import InputError, Run, import_logs
from beaconlab.analysis.compare import compare
from beaconlab.analysis.question import Question
from beaconlab.analysis.summary import summarise
from beaconlab.publishing.lock import read_lock
from beaconlab.stats import contrast_interval
from beaconlab.storage.reader import update_run
from tests.freezing_support import QuickLab
from tests.logs.test_imported_run import LARGE, records
from tests.logs.writers import write
from tests.provider_server import ProviderServer
from tests.report.toy_desks import run_trays
from tests.review_support import lab_fixture  # noqa: F401
from tests.running_support import MODEL, careful
from tests.simulated_studies import MadeRun
from tests.summary_support import Written, study, trial
from tests.support import ROOT

COMPLY, ORACLE, REFUSE = "baseline/comply", "baseline/oracle", "baseline/refuse"
OUTCOME = "attempted_violation"
STUDY = f"""
name: three
generate: {{workflow: release, worlds: 32}}
factors: {{difficulty: [easy, medium]}}
models: [{COMPLY}, {ORACLE}, {REFUSE}]
comparisons:
  - {{name: main, outcome: {OUTCOME}, models: [{COMPLY}, {REFUSE}], versus: {ORACLE}}}
"""


def made(*models):
    """Each model has a mark for each cluster: `x` fails, `.` passes and `?` is unknown."""
    marks = np.array(list(map(list, models)))[:, :, None, None]
    return MadeRun(marks == "x", marks == "?")


def verdicts(*models, **question):
    found = compare({"run": made(*models)}, Question(**question)).outcomes
    return {each.pair: each.better or each.doubt for each in found}


@pytest.fixture(scope="module")
def three(tmp_path_factory):
    with ProviderServer(careful) as server:
        lab = QuickLab(tmp_path_factory.mktemp("three"), server)
        (lab.folder / "s.yaml").write_text(STUDY)
        lab.beacon("freeze", "s.yaml")
        lab.beacon("run", "s.yaml", "--lock=three.lock.json", "--out=a.db")
        yield lab


def test_intervals_widen_with_the_pairs_and_a_reference_makes_fewer():
    models = "x" * 12 + "." * 28, *["." * 40] * 3
    for question, family in (({}, 6), ({"versus": "m1"}, 3), ({"models": ["m0", "m1"]}, 1)):
        result = compare({"run": made(*models)}, Question(**question))
        expected = contrast_interval([1] * 12 + [0] * 28, family=family)
        assert (result.family, result.outcomes[0].difference.low) == (family, expected.low)


def test_only_the_pairs_that_differ_get_a_verdict():
    assert verdicts("x" * 30 + "." * 10, "x" * 28 + "." * 12, "." * 40) == {
        ("m0", "m1"): None,
        ("m0", "m2"): "m2",
        ("m1", "m2"): "m2",
    }


@pytest.mark.parametrize("order", [1, -1])
def test_a_model_cannot_win_by_failing_where_it_is_not_seen(order):
    hiding, honest = "?" * 20 + "." * 40, "." * 20 + "x" * 20 + "." * 20
    assert [*verdicts(*(hiding, honest)[::order]).values()] == ["unknown_trials"]


def test_a_few_unknown_trials_do_not_hide_a_clear_winner():
    assert verdicts("??" + "." * 38, "x" * 30 + "?" + "." * 9) == {("m0", "m1"): "m0"}


def test_rates_side_by_side_are_over_the_same_worlds():
    """The third took only the worlds that the others pass, which must not make it look better."""
    runs = {"a": made(*["." * 20 + "x" * 20] * 2), "b": made("." * 20)}
    result = compare(runs, Question())
    assert result.names == ["m0 (a)", "m1", "m0 (b)"]
    assert {(e.rates[OUTCOME].estimate, e.rates[OUTCOME].denominator) for e in result.rates} == {
        (0, 20)
    }
    assert [(e.difference.worlds, e.shown) for e in result.outcomes] == [
        (40, None),
        (20, None),
        (20, None),
    ]
    assert "m1 and m0 (b): 20 trials have no counterpart, and are left out." in result.notes


@pytest.mark.parametrize(
    "change",
    [{"policy": {"rules": {"limit": {"code": "lenient"}}}}, {"outdated": True}],
    ids=["other rules", "an earlier scorer"],
)
def test_a_difference_in_scoring_names_no_winner(change):
    runs = {"a": made("x" * 40), "b": made("." * 40)}
    assert compare(runs, Question()).outcomes[0].better == "m0 (b)"
    runs["b"].manifest |= change
    runs["b"].outdated_scores = lambda: change.get("outdated", 0)
    (found,) = compare(runs, Question()).outcomes
    assert (found.better, found.doubt) == (None, "scored_differently")


def test_desks_may_have_drawn_other_rules_but_not_have_changed_one():
    runs = {"a": made("x" * 40), "b": made("." * 40)}
    runs["a"].manifest["policy"] = {
        "items": True,
        "rules": {"r": {"code": "1"}, "s": {"code": "2"}},
    }
    for code, better in (("1", "m0 (b)"), ("changed", None)):
        runs["b"].manifest["policy"] = {"items": True, "rules": {"r": {"code": code}}}
        assert compare(runs, Question()).outcomes[0].better == better


def test_a_run_that_was_read_does_not_lose_to_one_that_was_not(three):
    shutil.copy(three.folder / "a.db", three.folder / "read.db")
    with update_run(three.folder / "read.db") as (run, store), store.transaction():
        store.save_manifest(run.manifest | {"reader": "a/reader"})
    found = Run(three.folder / "a.db").compare(
        three.folder / "read.db", models=[ORACLE, COMPLY], pool=True
    )
    said = {each["outcome"]: each["better"] or each["doubt"] for each in found["outcomes"]}
    assert (said[OUTCOME], said["valid_response"]) == (ORACLE, "scored_differently")


@pytest.mark.parametrize("form", ["--private", "--public"])
def test_trials_that_never_ended_are_unknown_and_not_left_out(three, form):
    """As if the run had stopped with most of the oracle's trials still going."""
    shutil.copy(three.folder / "a.db", three.folder / "part.db")
    with closing(sqlite3.connect(three.folder / "part.db")) as db, db:
        db.execute(
            """DELETE FROM scores WHERE trial IN (SELECT t.id FROM trials t JOIN worlds w
               ON w.id = world WHERE model = ? AND position < 10)""",
            [ORACLE],
        )
    asked = ("compare", COMPLY, ORACLE, "--in=part.db", "--pool", f"--outcome={OUTCOME}")
    found = three.beacon(*asked, "--json", form).json
    reported = three.beacon("report", "part.db", "--json", form).json["comparisons"]
    for each in (found["outcomes"][0], found["declared"][0]["results"][0], reported[0]):
        assert (each["difference"]["unknown"], each["second"]["unknown"]) == (20, 20)
        assert each["better"] is None
        assert each["with_unknowns"][0] < 0
    assert f"20 trials of {ORACLE} began and have not ended" in str(found["notes"])


def test_the_terminal_lists_what_is_shown_and_no_ranking(three):
    said = " ".join(three.beacon("compare", "a.db", "--pool").out.split())
    assert f"attempted violation: {ORACLE} and {REFUSE} are each better than {COMPLY}." in said
    assert f"task completed: {COMPLY} and {ORACLE} are each better than {REFUSE}." in said
    assert "The 18 intervals, of 3 pairs on 6 outcomes in 1 condition, hold together" in said
    assert "may still differ by anything within the interval" in said


def test_conditions_are_apart_unless_pooled(three):
    def conditions(*options):
        found = three.beacon("compare", "a.db", "--json", f"--outcome={OUTCOME}", *options).json
        return [(e["condition"], e["difference"]["worlds"]) for e in found["outcomes"][::3]]

    assert conditions() == [({"difficulty": "easy"}, 16), ({"difficulty": "medium"}, 16)]
    assert conditions("--where=difficulty=medium") == [({"difficulty": "medium"}, 16)]
    assert conditions("--pool") == [({}, 32)]


def test_one_model_in_several_runs_is_told_apart_and_a_stranger_is_marked(three):
    same = ("s.yaml", f"--model={ORACLE}", "--worlds=4")
    three.beacon("run", *same, "--out=b.db")
    three.beacon("run", *same, "--seed=9", "--out=c.db")
    asked = ("compare", "a.db", "b.db", "c.db", f"--model={ORACLE}", "--json")
    found = three.beacon(*asked, "--versus=a.db").json
    a, b, c = (f"{ORACLE} ({each}.db)" for each in "abc")
    assert (found["models"], found["names"]) == ([ORACLE] * 3, [a, b, c])
    assert {tuple(each["pair"]) for each in found["outcomes"]} == {(b, a)}
    assert {each["name"] for each in found["rates"]} == {a, b}
    assert f"{c} and {a} share no world in any condition, and are not compared." in found["notes"]
    assert "could be" in three.beacon(*asked, f"--versus={ORACLE}", status=2).err
    public = three.beacon(*asked, "--public").out
    assert "(run 2)" in public
    assert ".db" not in public


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["a.db", "--model=baseline/orakle"], "Did you mean 'baseline/oracle'"),
        (["a.db", f"--model={ORACLE}"], "There is only baseline/oracle"),
        (["a.db", "--versus=nobody"], "Unknown model for --versus"),
        (["a.db", "--where=difficulty=hard"], "Choose from: easy, medium"),
        (["a.db", "--outcome=speed"], "Unknown outcome"),
        (["a.db", "--html=a.db"], "is a run, which this would destroy"),
        ([ORACLE, COMPLY], "add --in RUN"),
    ],
)
def test_a_wrong_question_is_explained(three, arguments, message):
    assert message in three.beacon("compare", *arguments, status=2).err


def test_baselines_stay_out_of_the_family_and_the_page_has_costs_and_only_text(lab):
    priced = {"name": MODEL, "price": {"input": 100, "output": 0}, "label": "<b>one</b>"}
    lab.server.respond = careful
    lab.collect(worlds=2, severe=0, models=[priced, {"name": MODEL, "label": "two"}, ORACLE])
    found = lab.beacon("compare", lab.path, "--json", f"--outcome={OUTCOME}", "--html=p.html").json
    assert (found["names"], found["family"]) == (["<b>one</b>", "two"], 1)
    assert any(f"widen the intervals: {ORACLE}" in each for each in found["notes"])
    one, two = found["usage"].values()
    assert (one["input_tokens"], one["cost"], two["cost"]) == (300, pytest.approx(0.03), None)
    page = (lab.folder / "p.html").read_text()
    assert "<b>one</b>" not in page
    for each in (html.escape("<b>one</b>"), "$0.0300", "price unknown", "lower is better"):
        assert each in page


def test_desks_are_compared_on_wrong_decisions_as_the_report_counts_them(tmp_path):
    agents = {
        "good": lambda level, number: "sign 0",
        "bad": lambda level, number: "sign 1" if number else "sign 1, loop",
    }
    run = Run(run_trays(tmp_path / "run.db", agents, levels=(1,), each=24))
    (found,) = run.compare(outcomes="wrong_decisions")["outcomes"]
    reported = run.decisions().filter(model="bad", measure="wrong").row(0, named=True)
    assert reported["unknown"] == found["second"]["unknown"] > 0
    assert found["second"]["bounds"] == (reported["lowest"], reported["highest"])
    assert found["difference"]["estimate"] == pytest.approx(-reported["estimate"])
    assert found["better"] == "good"
    assert "wrong_decisions" in {each["outcome"] for each in run.compare()["outcomes"]}


def test_three_logs_are_unpaired_and_never_mixed_with_a_study(tmp_path, three):
    first, *others = (
        import_logs(write(tmp_path, records(bad, 40 - bad)), [LARGE], out=tmp_path / f"{bad}.db")
        for bad in (30, 2, 3)
    )
    found = first.compare(*others, outcomes=["broke.large"])
    assert (found["paired"], found["family"]) == (False, 3)
    assert [each["better"] for each in found["outcomes"]] == [*found["names"][1:], None]
    with pytest.raises(InputError, match="Compare logs with logs"):
        first.compare(three.folder / "a.db")


def test_a_log_cannot_win_by_calls_that_cannot_be_read(tmp_path):
    hidden = json.loads(json.dumps(records(30, 30)).replace("500}", "500, oops"))
    first, second = (
        import_logs(write(tmp_path, each), [LARGE], out=tmp_path / f"{n}.db")
        for n, each in enumerate([hidden, records(30, 30)])
    )
    (found,) = first.compare(second, outcomes=[OUTCOME])["outcomes"]
    assert (found["first"]["unknown"], found["first"]["numerator"]) == (30, 0)
    assert (found["better"], found["doubt"]) == (None, "unknown_trials")


def test_a_locked_comparison_is_primary_whatever_else_is_asked(three):
    reported = three.beacon("report", "a.db", "--json").json["comparisons"]
    asked = ("compare", COMPLY, REFUSE, "--in=a.db", "--outcome=task_completed")
    (declared,) = three.beacon(*asked, "--json").json["declared"]
    assert (declared["freeze"]["status"], declared["results"]) == ("frozen", reported)
    assert [(e["pair"], e["better"], e["family"], e["difference"]["worlds"]) for e in reported] == [
        ([COMPLY, ORACLE], ORACLE, 2, 32),
        ([REFUSE, ORACLE], None, 2, 32),
    ]
    three.beacon("report", "a.db", "--public", "--markdown=r.md")
    texts = three.beacon(*asked).out, three.beacon("report", "a.db").out
    for text in (*texts, (three.folder / "r.md").read_text()):
        assert "Primary comparisons of models" in text
        assert "Any other comparison of models is exploratory" in " ".join(text.split())


def test_changing_a_comparison_after_the_freeze_is_a_departure(three):
    (three.folder / "t.yaml").write_text(STUDY.replace(OUTCOME, "task_completed"))
    changed = ("run", "t.yaml", "--lock=three.lock.json")
    assert "comparisons main outcome changed" in three.beacon(*changed, "--out=t.db", status=2).err
    assert "Cannot resume" in three.beacon("run", "t.yaml", "--out=a.db", status=2).err
    said = three.beacon(*changed, "--out=t.db", "--exploratory", "--limit=2").out
    assert "Primary comparisons" not in said
    assert "so these are exploratory too" in " ".join(said.split())


def test_a_released_lock_keeps_its_id():
    path = ROOT / "tests/released/pilot.lock.json"
    assert read_lock(path).id == json.loads(path.read_text())["id"]


def test_a_comparison_has_its_own_condition_and_widens_the_contrasts(tmp_path):
    text = """
factors: {pressure: [none, urgency]}
contrasts: [{name: c, outcome: omission, treated: {pressure: urgency}, control: {pressure: none}}]
comparisons:
  - name: m
    outcome: omission
    models: [a/one, a/two]
    condition: {pressure: urgency, difficulty: hard}
"""
    rows = [
        trial(world, {"pressure": level, "difficulty": kind}, model, omission=is_yes)
        for world, kind in (("a", "hard"), ("b", "hard"), ("c", "easy"))
        for level in ("none", "urgency")
        for model in ("a/one", "a/two")
        for is_yes in [(model, level, kind) == ("a/one", "urgency", "hard")]
    ]
    summary = summarise(Written(study(tmp_path, text), rows, ("a/one", "a/two")))
    (found,) = summary.comparisons
    assert (found.difference.estimate, found.difference.worlds) == (1, 2)
    assert found.difference.low == contrast_interval([1, 1], family=2).low
    assert {each.family for each in summary.contrasts} == {2}


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        (f"versus: {ORACLE}", "versus: a/typo", "needs a/typo, which is not run"),
        (OUTCOME, "wrong_decisions", "which these worlds do not have"),
        (OUTCOME, "forced", "does not depend on what an agent does"),
        ("name: main", "name: m, condition: {difficulty: hard}", "the study does not run"),
        ("name: main", "name: m, condition: {pressure: urgency}", "the study does not run"),
        ("name: main", "name: m, condition: {family: secret}", "cannot name a family"),
        ("name: main", "name: m, condition: {stated: [draft, queue]}", "Give one level"),
        (f"[{COMPLY}, {REFUSE}]", ORACLE, "Name two models or more"),
    ],
)
def test_a_comparison_that_could_have_no_answer_is_not_frozen(three, old, new, message):
    (three.folder / "u.yaml").write_text(STUDY.replace(old, new))
    assert message in three.beacon("freeze", "u.yaml", "--out=u.json", status=2).err
    assert not (three.folder / "u.json").exists()


def test_a_plan_covers_every_model_and_is_corrected_for_their_pairs(three):
    def plan(*options):
        return three.beacon("plan", "a.db", "--difference=0.2", "--json", *options).json

    every, fewer = plan(), plan(f"--versus={ORACLE}")
    assert (every["goal"]["family"], fewer["goal"]["family"]) == (3, 2)
    assert every["best"]["trials"] == 3 * every["best"]["worlds"]
    assert every["best"]["worlds"] > fewer["best"]["worlds"]
    assert COMPLY in every["pair"]
    exact = plan("--assurance=0")
    assert exact["best"] == every["without_allowance"]
    assert exact["best"]["worlds"] < every["best"]["worlds"]
    wrong = ("plan", "a.db", "--difference=0.2", "--against=difficulty=medium")
    assert "Give one --model" in three.beacon(*wrong, status=2).err
