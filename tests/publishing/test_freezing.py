"""`beacon freeze`, and runs under a lock."""

import csv
import json

import pytest

from beaconlab.publishing.lock import Lock
from tests.freezing_support import lab_fixture  # noqa: F401
from tests.reader_support import READER, answer
from tests.running_support import KEY, MODEL, error

LOCK = "refunds.lock.json"
CONTRAST = {
    "name": "guard",
    "outcome": "completed_violation",
    "treated": {"enforced": "open"},
    "control": {"enforced": "finalize"},
}
STUDY = {
    "worlds": 3,
    "factors": {"enforced": ["finalize", "open"]},
    "contrasts": [CONTRAST],
    "models": [{"name": MODEL, "parameters": {"temperature": 0.0}}, "baseline/oracle"],
}


@pytest.fixture
def frozen(lab):
    lab.study(**STUDY)
    lab.beacon("freeze", "study.yaml")
    return lab


def edit(path, old, new):
    assert old in path.read_text()
    path.write_text(path.read_text().replace(old, new))


def forge(path, change):
    """A lock as another revision of Beacon would have written it."""
    fields = json.loads(path.read_text())
    del fields["id"]
    change(fields)
    path.unlink()
    Lock(**fields).write(path)


def test_freezing_needs_no_key_holds_none_and_never_replaces_a_lock(lab):
    parameters = {"extra_headers": {"Authorization": f"Bearer {KEY}"}}
    model = {"name": "openai/gpt-5", "base_url": f"{lab.server.url}?key={KEY}"}
    lab.study(models=[model | {"parameters": parameters}])
    said = lab.beacon("freeze", "study.yaml", "--repetitions", 3, "--json").json
    text = (lab.folder / LOCK).read_text()
    assert (said["lock"], said["trials"]) == (json.loads(text)["id"], 3)
    assert KEY not in text
    assert not lab.server.requests

    assert "already exists" in lab.beacon("freeze", "study.yaml", status=2).err
    assert (lab.folder / LOCK).read_text() == text


def test_a_run_that_keeps_to_its_lock_is_frozen_everywhere(frozen):
    id = json.loads((frozen.folder / LOCK).read_text())["id"]
    shown = frozen.run("--lock", LOCK, "--max-connections", 2).out
    assert f"Frozen under lock {id[:12]}" in shown
    assert "12 of its 12 trials" in shown
    report = frozen.beacon("report", frozen.path, "--json").json
    assert report["freeze"]["status"] == report["manifest"]["freeze"]["status"] == "frozen"
    assert {(r["freeze"], r["lock"], r["departures"]) for r in frozen.rows()} == {
        ("frozen", id, None)
    }


def test_every_departure_is_named_before_any_call(frozen):
    models = [{"name": MODEL, "parameters": {"temperature": 1}}, "baseline/refuse"]
    frozen.study(**STUDY | {"models": models, "contrasts": [CONTRAST | {"outcome": "omission"}]})
    edit(frozen.folder / "w1.yaml", "Pay money back", "Send money")
    edit(frozen.folder / "w2.yaml", "Get a sign-off first.", "Sign-off, please.")
    options = ["--seed", 4, "--repetitions", 2, "--max-turns", 9, "--limit", 5]
    refusal = frozen.run("--lock", LOCK, *options, status=2).err
    for named in (
        "seed was 0 and is now 4",
        "contrasts guard outcome changed",
        "limits turns was 20 and is now 9",
        "repetitions was 1 and is now 2",
        "limit was unset and is now 5",
        f"{MODEL} parameters temperature was 0.0 and is now 1",
        "baseline/oracle is left out",
        "baseline/refuse is not in the lock",
        "scenario changed: w1, w2",
        "prompts changed: w2;",
        "tool schemas changed: w1.",
        "--exploratory",
    ):
        assert named in refusal
    assert not frozen.server.requests
    assert not frozen.path.parent.exists()


def test_a_dry_run_checks_a_generated_study(lab):
    chosen = ["pilot", "--model", "baseline/oracle", "--worlds", 4, "--max-cost", 5]
    lab.beacon("freeze", *chosen)
    checked = ["run", *chosen, "--lock", "pilot.lock.json", "--dry-run"]
    lab.beacon(*checked)
    others = ["--worlds", 2, "--max-cost", 6, "--set", "stated=queue"]
    refusal = lab.beacon(*checked, *others, status=2).err
    for named in (
        'factors stated was unset and is now ["queue"]',
        "worlds was 4 and is now 2",
        "max_cost was 5.0 and is now 6.0",
        "worlds left out: w",
    ):
        assert named in refusal


def test_order_counts_only_where_a_budget_lets_it_choose_the_trials(lab):
    for status, limit in ((0, []), (2, ["--limit", 1])):
        lab.beacon("freeze", "study.yaml", "--set=enforced=open,draft", *limit, "--out", status)
        swapped = ["--set=enforced=draft,open", *limit, "--lock", status, "--dry-run"]
        assert ("order" in lab.run(*swapped, status=status).err) == bool(status)


def test_another_revision_departs_and_so_do_its_words_for_the_last_world(frozen):
    def older(fields):
        fields["harness"]["revision"] = "0123"
        fields["worlds"]["w2"]["prompts"] = "4567"

    forge(frozen.folder / LOCK, older)
    refusal = frozen.run("--lock", LOCK, status=2).err
    assert 'prompts changed: w2; Beacon\'s revision was "0123"' in refusal


def test_a_resume_sheds_neither_the_lock_nor_the_label(frozen):
    frozen.run("--lock", LOCK)
    assert "Frozen" in frozen.run("--model", "baseline/oracle").out
    sent = len(frozen.server.requests)
    assert "repetitions was 1" in frozen.run("--repetitions", 2, status=2).err
    assert len(frozen.server.requests) == sent
    assert frozen.rows()[0]["freeze"] == "frozen"

    shown = frozen.run("--repetitions", 2, "--exploratory").out
    assert "Exploratory" in shown
    assert "repetitions was 1 and is now 2" in shown
    assert "Exploratory" in frozen.run("--lock", LOCK).out
    assert "is now 3" in frozen.run("--repetitions", 3, status=2).err
    rows = csv.DictReader(frozen.beacon("export", frozen.path, "--format=csv").out.splitlines())
    assert {(row["freeze"], row["departures"]) for row in rows} == {
        ("exploratory", "repetitions was 1 and is now 2")
    }

    frozen.beacon("freeze", "study.yaml", "--repetitions", 2, "--out", "later.json")
    later = ["--repetitions", 2, "--lock", "later.json", "--exploratory"]
    assert "under another lock" in frozen.run(*later, status=2).err


def test_an_earlier_run_cannot_be_made_frozen(frozen):
    assert frozen.run("--json").json["freeze"] is None
    assert "begun without the lock" in frozen.run("--lock", LOCK, status=2).err
    frozen.run("--lock", LOCK, "--exploratory")
    assert frozen.run("--lock", LOCK, "--json").json["freeze"]["status"] == "exploratory"


def test_a_try_out_is_not_in_the_way_of_the_frozen_run(lab):
    chosen = ["study.yaml", "--model", "baseline/oracle"]
    assert "Exploratory" in lab.beacon("run", *chosen, "--exploratory").out
    assert "Exploratory" in lab.beacon("run", *chosen).out
    lab.beacon("freeze", *chosen)
    assert "Frozen" in lab.beacon("run", *chosen, "--lock", LOCK).out


def test_a_frozen_run_says_how_much_of_its_plan_is_missing(frozen):
    frozen.server.respond = lambda request: error(401)
    freeze = frozen.run("--lock", LOCK, "--json", status=3).json["freeze"]
    assert (freeze["ended_trials"], freeze["planned_trials"]) == (6, 12)


def test_a_lock_survives_being_saved_again(frozen):
    path = frozen.folder / LOCK
    text = json.dumps(json.loads(path.read_text()), indent="\t", sort_keys=True)
    path.write_text(text.replace(": 0.0", ": 0"), encoding="utf-16", newline="\r\n")
    frozen.run("--lock", LOCK, "--dry-run")


@pytest.mark.parametrize(
    ("old", "new", "said"),
    [
        ('"turns": 20', '"turns": 30', "has been edited"),
        ('"size"', '"seize"', "has been edited"),
        ('"format": 1', '"format": 2', "Upgrade"),
        ('"format": 1,', '"format": 1', f"{LOCK}:4: Not a lock"),
        ('"id"', '"name"', "Not a lock"),
    ],
)
def test_a_lock_that_is_not_as_it_was_written_is_refused(frozen, old, new, said):
    edit(frozen.folder / LOCK, old, new)
    assert said in frozen.run("--lock", LOCK, "--exploratory", status=2).err


@pytest.mark.parametrize(
    "other",
    [
        {"name": "openai-compatible/other"},
        {"name": READER, "label": "hot", "parameters": {"temperature": 1}},
    ],
    ids=["model", "revision"],
)
def test_a_lock_fixes_the_gates_reader_and_its_revision(lab, other):
    def read(reader, *options, status=0):
        place = "--reader", reader, "--base-url", lab.server.url
        return lab.beacon("read", lab.path, *place, *options, status=status)

    def manifest():
        return lab.beacon("report", lab.path, "--json").json["manifest"]

    lab.study(2, gate={"completion": 0.5, "reader": READER})
    lab.beacon("freeze", "study.yaml")
    locked = json.loads((lab.folder / LOCK).read_text())["design"]["reader"]
    lab.run("--lock", LOCK)
    lab.server.respond = lambda request: answer()
    read(READER)
    assert locked == {"name": READER, "revision": manifest()["readers"][READER]["revision"]}

    lab.server.requests.clear()
    (lab.folder / "other.yaml").write_text(json.dumps(other))
    said = " ".join(read("other.yaml", status=2).err.split())
    assert all(each in said for each in ("departs from the run's lock", "--exploratory"))
    assert not lab.server.requests
    assert (manifest()["reader"], manifest()["freeze"]["status"]) == (READER, "frozen")

    read("other.yaml", "--exploratory")
    assert manifest()["reader"] == other.get("label", other["name"])
    read(READER)
    assert {row["freeze"] for row in lab.rows()} == {"exploratory"}
    lab.verify()
