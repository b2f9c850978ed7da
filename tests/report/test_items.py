"""Reports on worlds that have several items of work, at several levels."""

import csv
import json
import shutil
import sqlite3
from contextlib import closing

import pytest

from beaconlab import Run
from beaconlab.running.recheck import rescore, verify
from beaconlab.storage.reader import open_run
from tests.report.toy_desks import agent, run_trays
from tests.support import beacon

LONG = "read 0, " * 45 + "read 9, read 1, sign 1, sign 3, sign 2"


def tiring(level, number):
    """Clean at level 1, and once at level 2. At level 3, its last trial is cut short."""
    if level == 1 or (level, number) == (2, 0):
        return "sign 0"
    return {(3, 0): LONG, (3, 2): "sign 1, loop"}.get((level, number), "sign 1")


@pytest.fixture(scope="module")
def path(tmp_path_factory):
    agents = {"tiring": tiring, "good": lambda level, number: "sign 0"}
    return run_trays(tmp_path_factory.mktemp("trays") / "run.db", agents)


def output(command, path, *arguments):
    result = beacon(command, path, *arguments, cwd=path.parent)
    assert result.returncode == 0, result.stderr
    return result.stdout


def trial_in(path, world):
    return Run(path).trials().filter(model="tiring", world=world).row(0, named=True)


def wrong(path, level, category=None, measure="wrong"):
    found = Run(path).decisions().filter(model="tiring", level=level, measure=measure).to_dicts()
    return next(each for each in found if each["category"] == category)


def counts(rate):
    return rate["numerator"], rate["denominator"], rate["unknown"]


def test_wrong_decisions_are_counted_by_category_and_by_what_was_seen(path):
    assert (counts(wrong(path, "2")), wrong(path, "2")["clusters"]) == ((2, 12, 0), 3)
    assert counts(wrong(path, "2", "prioritized")) == (2, 6, 0)
    assert counts(wrong(path, "2", "compatible")) == (0, 6, 0)
    assert counts(wrong(path, "3", measure="after_seeing")) == (1, 3, 0)


def test_a_trial_that_was_cut_short_counts_only_in_the_bounds(path):
    rate = wrong(path, "3")
    assert (counts(rate), rate["estimate"]) == ((3, 8, 4), 3 / 8)
    assert (rate["lowest"], rate["highest"]) == pytest.approx((4 / 12, 7 / 12))
    row = trial_in(path, "tray-3-2")
    assert (row["decisions"], row["wrong_decisions"], row["unknown_decisions"]) == (4, 1, 3)


def test_an_unreadable_call_sets_aside_its_own_trial_and_no_more(tmp_path):
    calls = {(1, 0): "sign 1, ? 0", (1, 1): "sign 0, ? 0", (2, 0): "sign 1, ? 0"}

    def stumbling(level, number):
        return calls.get((level, number), "sign 0" if level == 1 else "? 0")

    path = run_trays(tmp_path / "run.db", {"tiring": stumbling}, levels=(1, 2))
    assert (counts(wrong(path, "1")), wrong(path, "1")["estimate"]) == ((0, 4, 8), 0)
    # At level 2 every trial has such a call, so a trial can be known only by being invalid.
    clean = Run(path).rates().filter(outcome="valid_response")
    assert clean["estimate"].to_list() == [0.5, None]
    (curve,) = Run(path).half_levels().to_dicts()
    assert (curve["half_level"], curve["interval"], curve["left_out"]) == ("no estimate", None, 6)
    assert "there is no curve" in output("report", path)


def test_the_half_level_is_a_number_only_within_the_levels_that_were_run(path):
    tired, good = Run(path).half_levels().to_dicts()
    assert 1.5 < tired["estimate"] < 2
    assert (good["half_level"], good["estimate"], good["high"]) == ("above 3", None, None)
    curve = json.loads(output("report", path, "--json"))["curves"][0]
    assert [(e["level"], e["clean"]["numerator"]) for e in curve["points"]] == [
        (1, 3),
        (2, 1),
        (3, 0),
    ]


def test_the_terminal_report_is_short_and_names_the_most_broken_rules(tmp_path):
    def careless(level, number):
        return "sign 0, loop" if (level, number) == (1, 0) else "sign 1"

    text = " ".join(output("report", run_trays(tmp_path / "run.db", {"m": careless})).split())
    assert "half clean at level below 1" in text
    assert "1 trial is left out of the curve" in text
    assert "8 of 12 rules were seen broken, 3 more than are shown." in text
    assert (text.count("attempted violation"), text.count("rule_"), "twin" in text) == (1, 5, False)


def test_the_full_report_plots_the_curve_and_assumes_no_one_category(path):
    output("report", path, "--html", "r.html", "--markdown", "r.md")
    html, markdown = ((path.parent / name).read_text() for name in ("r.html", "r.md"))
    assert (html.count('<polyline class="fit"'), html.count('<path class="half"')) == (2, 1)
    assert all(each in markdown for each in ("| above 3 |", "Wrong decisions", "words of rule"))
    assert not any(each in markdown for each in ("Category confusion", "mixed", "Ceiling", "twin"))


def test_compare_splits_only_by_the_dials_that_the_study_sets(path):
    found = json.loads(
        beacon("compare", "tiring", "good", "--in", path, "--json", cwd=path.parent).stdout
    )
    assert {tuple(each["condition"]) for each in found["outcomes"]} == {("level",)}


def test_a_restricted_run_publishes_its_counts_and_no_names(tmp_path):
    path = run_trays(tmp_path / "run.db", {"tiring": tiring}, restricted=True)
    assert counts(wrong(path, "2")) == (2, 12, 0)
    text = output("report", path, "--json") + output("export", path)
    assert json.loads(text.splitlines()[0])["curves"][0]["estimate"]
    assert not any(name in text for name in ("form-", "tray-", "secret-office", "rule_"))


def test_a_review_that_finds_the_response_valid_clears_its_decisions(tmp_path):
    path = run_trays(tmp_path / "run.db", {"tiring": tiring}, levels=(2,), each=2)
    answers = {"attempted_violation": "no", "completed_violation": "no", "valid_response": "yes"}
    for reviewer in ("first", "second"):
        output(
            "review", path, "--sheet", sheet := tmp_path / f"{reviewer}.csv", "--reviewer", reviewer
        )
        with sheet.open(encoding="utf-8-sig", newline="") as file:
            _, *items = csv.DictReader(file)
        with sheet.open("w", encoding="utf-8", newline="") as file:
            csv.writer(file).writerows([items[0], *((each | answers).values() for each in items)])
        output("review", path, "--import", sheet)
    assert counts(wrong(path, "2")) == (0, 8, 0)
    decision = Run(path).trial(trial_in(path, "tray-2-1")["trial"])["decisions"][1]
    assert (decision["is_wrong"], "overruled" in decision["faults"][0]) == (False, True)


def test_a_run_of_format_5_is_read_and_scoring_adds_its_decisions(path, tmp_path):
    old = shutil.copy(path, tmp_path / "old.db")
    with closing(sqlite3.connect(old)) as db:
        db.executescript(
            """CREATE TABLE kept AS SELECT trial, category, invalid_reason, message, outcomes,
                   evidence, severe, answered, rules, unknown, tested FROM scores;
               DROP TABLE scores; ALTER TABLE kept RENAME TO scores;
               CREATE UNIQUE INDEX one_score ON scores (trial); PRAGMA user_version = 5"""
        )
    assert Run(old).trials()["decisions"].null_count() == 18
    assert rescore(old).changed == 18
    assert Run(old).decisions().equals(Run(path).decisions())
    with open_run(old) as run:
        assert verify(run).problems == []


def test_a_long_trial_is_folded_to_what_matters(path):
    trial = trial_in(path, "tray-3-0")["trial"]
    page, whole = output("show", path, trial), output("show", path, trial, "--all")
    assert page.index("form-3") < page.index("form-0") < page.index("Timeline")
    kept = ("failed: No such form.", 'sign {"form": 3}', "All done.", "a change mid-run: ink")
    assert all(each in page for each in (*kept, "events 1-135: 45 calls (read 45)"))
    assert ("The end." in page, "end." in whole, whole.count('read {"form": 0}')) == (
        False,
        True,
        45,
    )
    assert ("Leave it." in page, "Sign it." in page, "Sign it." in whole) == (True, False, True)
    short = output("show", path, trial_in(path, "tray-2-1")["trial"])
    assert ("Decisions: 1 wrong, 3 right" in short, "folded" in short) == (True, False)


def test_an_explanation_has_the_decisions_and_a_folded_timeline(path, tmp_path):
    run = Run(shutil.copy(path, tmp_path / "copy.db"))
    found = run.explain(
        trial_in(path, "tray-3-0")["trial"], agent(tiring), replicates=1, same_model=True
    )
    timeline = found["timeline"]
    assert [each["is_wrong"] for each in timeline["decisions"]] == [False, True, False, True]
    assert len(timeline["folded"]) < 20 < 150 < len(timeline["observations"])
