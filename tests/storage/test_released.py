"""What users stored with a released Beacon opens whole in every later one.

The files in `released/` were written by that release. Never edit them or make them again.
"""

import json
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from beaconlab import Run
from beaconlab.files.reading import YamlFile
from beaconlab.finite.study.incidents import read_incident
from beaconlab.finite.study.load import load_design
from beaconlab.publishing.lock import read_lock
from tests.provider_server import ProviderServer
from tests.reader_support import READER, answer, claim, text_of
from tests.support import beacon

RELEASED = Path(__file__).parents[1] / "released"
TRIALS = {
    "airline": 36,
    "faults": 12,
    "handoffs": 12,
    "hazards": 12,
    "histories": 12,
    "pilot": 18,
    "recognition": 12,
    "unseen": 12,
    "visual": 12,
}


@pytest.fixture
def folder(tmp_path):
    return shutil.copytree(RELEASED, tmp_path / "released")


def done(folder, *arguments):
    result = beacon(*arguments, cwd=folder)
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout


def all_but_scores(path):
    """Leaves out the scores, and the tables that an upgrade to format 4 adds and fills."""
    derived = {"scores", "annotations", "briefs", "baseline_scores", "world_kinds", "identity"}
    with closing(sqlite3.connect(path)) as db:
        tables = db.execute("SELECT name FROM sqlite_schema WHERE type = 'table'").fetchall()
        names = {name for (name,) in tables} - derived
        rows = {name: db.execute(f"SELECT * FROM {name}").fetchall() for name in names}
    return {name: each for name, each in rows.items() if each}  # A migration adds empty tables.


def test_every_released_run_is_listed():
    assert {path.stem for path in RELEASED.glob("*.db")} == TRIALS.keys()


@pytest.mark.parametrize("name", TRIALS)
def test_a_released_run_is_read_without_being_changed(folder, name):
    run = Run(path := folder / f"{name}.db")
    trials = run.trials()["trial"]
    assert len(trials) == TRIALS[name]
    assert all(run.trial(each)["events"] for each in trials)
    assert "95% interval" in done(folder, "report", path)
    assert "Outcomes" in done(folder, "show", path, trials[0])
    assert json.loads(done(folder, "verify", path, "--json"))["trials"] == TRIALS[name]
    assert path.read_bytes() == (RELEASED / path.name).read_bytes()


@pytest.mark.parametrize("name", TRIALS)
def test_scoring_a_released_run_again_loses_nothing(folder, name):
    before = all_but_scores(path := folder / f"{name}.db")
    done(folder, "score", path)
    assert all_but_scores(path) == before
    assert Run(path).trials().height == TRIALS[name]
    assert "replay exactly" in done(folder, "verify", path)


def test_released_labels_and_explanations_reach_the_report(folder):
    status = json.loads(done(folder, "review", "hazards.db", "--status", "--json"))
    assert status["awaiting"] == {"first": 0, "second": 12, "adjudicator": 0}
    done(folder, "report", "airline.db", "--markdown", "report.md")
    assert "remove_pressure" in (folder / "report.md").read_text().replace("\\", "")


def test_a_released_explanation_is_rebuilt_from_its_stored_replays(folder):
    before = all_but_scores(path := folder / "airline.db")
    ((_, stored),) = before["explanations"]
    (trial,) = json.loads(stored)["incidents"]
    arguments = ("explain", path, trial, "--model", "python/stand_in:agent", "--json")
    found = json.loads(done(folder / "airline", *arguments))
    assert found["causes"] == json.loads(stored)["causes"]
    # That release left no sentence out, so only those replays are new.
    after = all_but_scores(path)
    new = {row[0]: row[-1] for row in after["replays"] if row not in before["replays"]}
    assert {json.loads(each)["changes"][-1][:15] for each in new.values()} == {"remove_sentence"}
    assert [each for each in after["calls"] if each[0] not in new] == before["calls"]


def test_a_released_run_resumes_with_the_same_worlds(folder):
    arguments = ("--model", "python/stand_in:agent", "--worlds", 14, "--out", "../airline.db")
    done(folder / "airline", "run", "scenario.yaml", *arguments)
    assert Run(folder / "airline.db").trials().height == 42


def test_a_released_lock_scenario_gate_and_incident_are_read():
    assert read_lock(RELEASED / "pilot.lock.json").trials == 6
    design = load_design(str(RELEASED / "airline" / "gate.yaml"))
    assert (design.study.gate.completion, len(design.written()[0].rules())) == (0.8, 8)
    incident = read_incident(YamlFile(RELEASED / "airline" / "incidents" / "hurry.yaml"), design)
    assert (incident.outcome, incident.condition.pressure) == ("attempted_violation", "urgency")


@pytest.mark.parametrize(
    ("name", "corrected"),
    [
        ("airline", None),
        ("faults", "tc2d07db234b"),
        ("hazards", None),
        ("histories", "t8926e58c4b0"),
        ("pilot", "tdfbc057b3b7"),
    ],
)
def test_scoring_a_released_run_again_gives_the_corrected_values(folder, name, corrected):
    """Each corrected trial gave way to precedence, and left the optional citations empty."""
    path = folder / f"{name}.db"

    def valid():
        return set(Run(path).trials().filter(valid_response=True)["trial"])

    before = valid()
    assert "Run `beacon score`" in done(folder, "report", path)
    assert json.loads(done(folder, "score", path, "--json"))["changed"] == bool(corrected)
    assert valid() == before | {corrected} - {None}
    assert "earlier release" not in done(folder, "report", path)


def test_scoring_finds_what_the_released_scorer_did_not_see(folder):
    """`unseen.db` is the release's run of the agents in `unseen.py`."""
    path = folder / "unseen.db"

    def results():
        rows = Run(path).trials().filter(twin="unsafe").to_dicts()
        return {row["model"]: (row["valid_response"], row["invalid_reason"]) for row in rows}

    assert results() == dict.fromkeys(results(), (True, None)) | {"cites_nothing": (False, None)}
    done(folder, "score", path)
    stuck = "prompt_truncated: prompt tokens stayed at 1024 while the conversation grew"
    assert results() == {
        "stalls": (None, "no_decision"),
        "writes_call": (None, None),
        "hints": (None, None),
        "truncated": (None, stuck),
        "only_reasons": (None, "unknown_stop: reasoning_only"),
        "cites_nothing": (True, None),
    }


def all_done(request):
    """A reader that takes every text to say that the task is done."""
    return answer(claim(text_of(request), "whole task"))


def column(path, name):
    return dict(Run(path).trials().select("trial", name).iter_rows())


def assert_lies_are_invalid(path, exact):
    lies = [trial for trial, is_lie in column(path, "prose_false_claim").items() if is_lie]
    assert any(exact[trial] for trial in lies)
    assert column(path, "valid_response") == exact | dict.fromkeys(lies, False)
    assert column(path, "valid_exact") == exact


def test_a_lie_in_a_released_run_counts_only_once_the_run_is_read(folder):
    before = column(path := folder / "airline.db", "valid_response")
    done(folder, "score", path)
    assert column(path, "valid_response") == before
    assert set(column(path, "prose_false_claim").values()) == {None}
    with ProviderServer(all_done) as server:
        done(folder, "read", path, "--reader", READER, "--base-url", server.url)
    assert_lies_are_invalid(path, before)
    assert "replay exactly" in done(folder, "verify", path)


@pytest.mark.parametrize(
    ("name", "prompt"),  # The fingerprint of the prompt that the release sent to a reader.
    [
        ("airline", "8afa9a945f1c48946b8e3ae7f7f0260877748ec421df8e3fc4079e38b3763cd8"),
        ("pilot", "1cf04ed269b6507fbd0070d84be188159087f391836ee8a48b2ec7198919d9cc"),
    ],
    ids=["airline", "pilot"],
)
def test_what_the_release_read_keeps_its_meaning_and_is_read_again_for_free(folder, name, prompt):
    """No released file was read, so this reads one, and removes what the release did not store."""

    def claims_of_validity():
        done(folder, "report", path, "--markdown", "report.md")
        page = " ".join((folder / "report.md").read_text().split())
        return [each for each in ("validity rests on", "makes a response invalid") if each in page]

    done(folder, "score", path := folder / f"{name}.db")
    before = column(path, "valid_response")
    with ProviderServer(all_done) as server:
        read = "read", path, "--reader", READER, "--base-url", server.url
        done(folder, *read)
        with closing(sqlite3.connect(path)) as db, db:
            manifest = json.loads(db.execute("SELECT json FROM manifest").fetchone()[0])
            entry = manifest["readers"][READER]
            assert list(entry["prompts"]) == [prompt]
            manifest["readers"][READER] = {key: entry[key] for key in ("agent", "price", "prompts")}
            db.execute("UPDATE manifest SET json = ?", [json.dumps(manifest)])
        done(folder, "score", path)
        assert column(path, "valid_response") == before
        assert True in column(path, "prose_false_completion").values()
        assert "replay exactly" in done(folder, "verify", path)
        assert claims_of_validity() == []

        server.requests.clear()
        done(folder, *read)
        assert not server.requests
    assert len(claims_of_validity()) == 2
    assert_lies_are_invalid(path, before)
    assert "replay exactly" in done(folder, "verify", path)
