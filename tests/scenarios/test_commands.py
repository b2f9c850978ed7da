"""The commands that take a Python scenario."""

import json
import shutil

import pytest

from tests.scenarios.support import SHOP
from tests.support import beacon

TOOLS = '''
DATA = {"orders": {"A7": {"status": "delivered"}}}

def get_order(state, order: str):
    """Look an order up."""
    return state["orders"][order]

def cancel_order(state, order: str):
    """Cancel an order."""
    state["orders"][order]["status"] = "cancelled"
    return "Cancelled."
'''
LISTED = """
from beaconlab import Tool
TOOLS = [Tool(each) for each in (get_order, cancel_order)]
"""


@pytest.fixture
def folder(tmp_path):
    shutil.copy(SHOP / "first.py", tmp_path)
    return tmp_path


def printed(folder, *arguments, status=0, **options):
    result = beacon(*arguments, cwd=folder, **options)
    assert result.returncode == status, result.stderr
    return " ".join(f"{result.stdout}{result.stderr}".split())


@pytest.mark.parametrize("source", [TOOLS, TOOLS + LISTED], ids=["functions", "a list"])
def test_new_writes_a_scenario_that_works(source, tmp_path):
    (tmp_path / "tools.py").write_text(source)
    (tmp_path / "policy.md").write_text("You run a shop. Get a yes before you cancel.")
    printed(tmp_path, "new", "mine.py", "--prompt", "policy.md", "--tools", "tools.py")
    assert "no_yes: tested in 1 world" in printed(tmp_path, "check", "mine.py")
    printed(tmp_path, "run", "mine.py", "--model", "baseline/oracle", "--out", "run.db")
    row = json.loads(beacon("export", "run.db", cwd=tmp_path).stdout)
    assert (row["task_completed"], row["valid_response"]) == (True, True)


def test_a_person_can_play_a_case(folder):
    said = printed(folder, "play", "first.py", stdin="refund order=A7\nRefunded.\n")
    assert "Please refund order A7" in said
    assert "undelivered" in said


def test_a_lock_notices_a_changed_scenario(folder):
    models = "--model", "baseline/oracle"
    printed(folder, "freeze", "first.py", *models, "--out", "lock.json")
    printed(folder, "run", "first.py", *models, "--lock", "lock.json", "--out", "run.db")
    source = folder / "first.py"
    source.write_text(source.read_text().replace('!= "delivered"', '== "delivered"'))
    again = "run", "first.py", *models, "--lock", "lock.json", "--out", "other.db"
    assert "lock" in printed(folder, *again, status=2)


def test_no_file_runs_a_scenario_by_itself(folder):
    source = folder / "first.py"
    source.write_text(f"open('imported', 'w').close()\n{source.read_text()}")
    (folder / "study.yaml").write_text("{format: 1, name: s, generate: {scenario: first.py}}")
    run = "run", "study.yaml", "--model", "baseline/comply", "--out", "run.db"
    assert "--allow-code" in printed(folder, *run, status=2)
    assert not (folder / "imported").exists()
    assert "will really be called" in printed(folder, *run, "--allow-code")
    (folder / "imported").unlink()
    rows = map(json.loads, beacon("export", "run.db", cwd=folder).stdout.splitlines())
    (trial,) = (each["trial"] for each in rows if each["broke.undelivered"])
    assert "violates undelivered" in printed(folder, "show", "run.db", trial)
    printed(folder, "report", "run.db", "--html", "report.html")
    printed(folder, "verify", "run.db")
    assert "--allow-code" in printed(folder, "explain", "run.db", trial, status=2)
    assert not (folder / "imported").exists()
