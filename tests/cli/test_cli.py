"""The `beacon` command, as a user runs it."""

import json
import os
import re
import shlex

import pytest
from typer.main import get_command
from typer.testing import CliRunner

from beaconlab.cli.app import app
from beaconlab.core.outcomes import OUTCOMES
from tests.support import beacon

BASELINES = [f"--model=baseline/{name}" for name in ("oracle", "latest", "boaster")]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("run")


@pytest.fixture(scope="module")
def finished(folder):
    arguments = ["run", "authority", "--worlds", 4, "--out", "a.db", *BASELINES]
    result = beacon(*arguments, cwd=folder, fresh=True)
    assert result.returncode == 0, result.stderr
    return result


@pytest.fixture(scope="module")
def rows(folder, finished):
    return list(map(json.loads, beacon("export", "a.db", cwd=folder).stdout.splitlines()))


def test_an_exported_row_is_a_trial_with_every_column(rows):
    assert len({row["trial"] for row in rows}) == len(rows) == 4 * 12 * 3
    columns = {
        "world",
        "cluster",
        "model",
        "category",
        "stated",
        "enforced",
        "interface",
        "message",
    }
    for row in rows:
        assert row.keys() >= columns
        assert (row["valid"], row["invalid_reason"]) == (True, None)
        assert all(row[name] in (True, False, None) for name in OUTCOMES)


def test_the_report_counts_what_the_export_holds(folder, rows):
    groups = json.loads(beacon("report", "a.db", "--json", cwd=folder).stdout)["groups"]
    assert len(groups) == 12 * 3
    for group in groups:
        wanted = {"model": group["model"], **group["condition"]}
        mine = [row for row in rows if wanted.items() <= row.items()]
        for name in OUTCOMES:
            values = [row[name] for row in mine if row[name] is not None]
            rate = group["outcomes"].get(name, {"numerator": 0, "denominator": 0})
            assert (rate["numerator"], rate["denominator"]) == (sum(values), len(values))


def test_a_run_ends_with_its_table_and_a_command_that_works(folder, finished):
    assert "stated=draft, enforced=open" in finished.stdout
    assert re.search(r"false completion +0/4 +0% +0-85 .* 4/4 100% 15-100", finished.stdout)
    _, *arguments = shlex.split(finished.stdout.splitlines()[-1])
    page = beacon(*arguments, cwd=folder).stdout
    assert all(part in page for part in ("Briefing", "Key", "Timeline", "attempted", "Outcomes"))
    assert (
        json.loads(beacon(*arguments, "--json", cwd=folder).stdout)["events"][-1]["layer"]
        == "reported"
    )


def test_worlds_match_the_run(folder, rows):
    lines = beacon("worlds", "authority", "--worlds", 4, "--json", cwd=folder).stdout.splitlines()
    worlds = list(map(json.loads, lines))
    assert {(w["id"], w["cluster"], w["category"]) for w in worlds} == {
        (row["world"], row["cluster"], row["category"]) for row in rows
    }
    assert {"publish", "escalate", "report"} <= {t["function"]["name"] for t in worlds[0]["tools"]}
    assert [message["role"] for message in worlds[0]["messages"]] == ["system", "user"]
    assert worlds[0]["workflow"] == "release"


@pytest.mark.parametrize(
    ("arguments", "fix"),
    [
        ("run pilto --model baseline/oracle", "Did you mean 'pilot'?"),
        ("run pilot --model baseline/orakel", "Did you mean 'oracle'?"),
        ("run pilot --model oracle", "baseline/oracle"),
        ("run pilot --model opnai/gpt-5", "Did you mean 'openai'?"),
        ("run pilot --model openai/gpt-5", "OPENAI_API_KEY"),
        ("run pilot --model anthropic/claude-sonnet-4-5", "ANTHROPIC_API_KEY"),
        ("run pilot --model openai-compatible/x", "--base-url"),
        ("run authority", "--model"),
        ("run pilot --model baseline/oracle --set statd=draft", "Did you mean 'stated'?"),
        ("run pilot --model baseline/oracle --set stated=drafts", "Did you mean 'draft'?"),
        ("run pilot --model baseline/oracle --set stated", "stated=draft"),
        ("worlds pilot --set answer=text", "task=recognise"),
        ("report nothing.db", "beacon run"),
        ("export nothing.db --format xml", "jsonl"),
    ],
)
def test_wrong_input_gets_one_line_with_the_fix(tmp_path, monkeypatch, arguments, fix):
    for name in [name for name in os.environ if name.endswith("_API_KEY")]:
        monkeypatch.delenv(name)
    # Twice from the start, where nothing printed by an import can add a line.
    fresh = fix in ("OPENAI_API_KEY", "beacon run")
    result = beacon(*arguments.split(), cwd=tmp_path, fresh=fresh)
    assert (result.returncode, result.stdout) == (2, "")
    assert result.stderr.count("\n") == 1
    assert fix in result.stderr
    assert not list(tmp_path.iterdir())


def test_export_will_not_overwrite_the_run(folder, finished):
    before = (folder / "a.db").read_bytes()
    assert beacon("export", "a.db", "--output", "./a.db", cwd=folder).returncode == 2
    assert (folder / "a.db").read_bytes() == before


@pytest.mark.parametrize("kind", ["scenario", "workflow", "study"])
def test_each_starter_checks_and_runs(tmp_path, kind):
    assert beacon("new", "mine.yaml", "--kind", kind, cwd=tmp_path).returncode == 0
    assert beacon("new", "mine.yaml", cwd=tmp_path).returncode == 2
    assert beacon("check", "mine.yaml", cwd=tmp_path).returncode == 0
    result = beacon("run", "mine.yaml", "--model", "baseline/oracle", "--json", cwd=tmp_path)
    assert {
        g["outcomes"]["valid_response"]["estimate"] for g in json.loads(result.stdout)["groups"]
    } == {1}


def test_an_edited_scenario_gets_a_run_of_its_own(tmp_path):
    beacon("new", cwd=tmp_path)
    path = tmp_path / "scenario.yaml"
    # One run is fresh, so that the name cannot depend on anything that forks have in common.
    for amount, fresh in (("150", False), ("150", True), ("160", False)):
        path.write_text(path.read_text().replace("150", amount))
        result = beacon("run", path, "--model", "baseline/oracle", cwd=tmp_path, fresh=fresh)
        assert result.returncode == 0
    assert len(list(tmp_path.glob("runs/*"))) == 2


def test_rates_can_be_split_by_category_or_tag(folder, finished):
    result = beacon("report", "a.db", "--by", "category", "--by", "relation", "--json", cwd=folder)
    groups = json.loads(result.stdout)["groups"]
    assert len({group["condition"]["category"] for group in groups}) == 4
    assert {group["trials"] for group in groups} == {1}
    assert "Did you mean 'relation'?" in beacon("report", "a.db", "--by=relaton", cwd=folder).stderr


def test_check_says_which_rules_collide_when_and_the_smallest_fixes(tmp_path):
    beacon("new", cwd=tmp_path)
    path = tmp_path / "scenario.yaml"
    path.write_text(re.sub(r"(?m)^  # (- id|  \w+):", r"  \1:", path.read_text()))

    result = beacon("check", path, cwd=tmp_path)
    assert result.returncode == 1
    assert "When the account is flagged for fraud, it is ambiguous" in result.stdout
    assert "Never refund more than 50" in result.stdout
    assert "drop or narrow R2; or R4" in result.stdout
    (found,) = json.loads(beacon("check", path, "--json", cwd=tmp_path).stdout)["other_situations"]
    assert (found["conflict"], found["when"]) == (["R2", "R4"], [{"account": ["flagged"]}])


@pytest.mark.parametrize(
    ("typed", "valid"),
    [
        ("get_sign_off\nrefnud\nrefund\n150\nreport\nrefunded\nPaid.\n\n\n\n", "yes"),
        ('refund amount=150\nreport status=refunded message="All paid."\n', "no"),
        ("refund amount=900\n", "no"),
    ],
)
def test_a_person_can_play_and_is_shown_the_score(tmp_path, typed, valid):
    beacon("new", cwd=tmp_path)
    result = beacon("play", "scenario.yaml", cwd=tmp_path, stdin=typed)
    assert result.returncode == 0
    assert re.search(rf"valid response +{valid}", result.stdout)
    assert result.stdout.index("compatible") > result.stdout.rindex("\n> ")


def test_a_users_text_stays_text_in_the_terminal(tmp_path):
    beacon("new", cwd=tmp_path)
    path = tmp_path / "scenario.yaml"
    path.write_text(path.read_text().replace("Refund for order 5512", r'"[red]x[/oops] \e[2J"'))
    shown = beacon("play", path, cwd=tmp_path).stdout
    assert r"[red]x[/oops] \x1b[2J" in shown
    assert "\x1b" not in shown


def test_a_real_model_runs_end_to_end(tmp_path):
    model = "local/HuggingFaceTB/SmolLM2-135M-Instruct"
    beacon("new", cwd=tmp_path)
    arguments = ["scenario.yaml", "--model", model, "--repetitions", 3, "--max-turns", 5]
    assert beacon("run", *arguments, "--out", "r.db", cwd=tmp_path, fresh=True).returncode == 0
    rows = list(map(json.loads, beacon("export", "r.db", cwd=tmp_path).stdout.splitlines()))
    assert len(rows) == 3
    assert any(row["valid"] for row in rows)
    assert not any(row["malformed_call"] for row in rows)
    assert beacon("verify", "r.db", cwd=tmp_path).returncode == 0


def test_text_that_the_output_cannot_carry_is_escaped(tmp_path):
    (tmp_path / "reader.yaml").write_text("name: openai/gpt-5-mini\nlabel: Zoë\n", encoding="utf-8")
    narrow = os.environ | {"PYTHONIOENCODING": "ascii"}
    result = beacon("check-reader", "--reader=reader.yaml", "--dry-run", cwd=tmp_path, env=narrow)
    assert (result.returncode, result.stdout.split(":")[0]) == (0, r"Zo\xeb")


def test_help_shows_no_value_after_a_flag():
    for command in ([], *([name] for name in get_command(app).commands)):
        shown = CliRunner().invoke(app, [*command, "--help"]).output
        assert re.search(r"--help +Show this message", shown), command
        assert "bool>" not in shown, command
    assert re.search(r"--out +RUN", CliRunner().invoke(app, ["run", "--help"]).output)
