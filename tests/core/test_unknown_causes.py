"""Every unknown says why, wherever it is shown, and names a trial to read."""

import csv
import io
import json
import re
from xml.etree import ElementTree

import pytest

import beaconlab
from beaconlab.core.outcomes import CAUSES, FLAWS, OUTCOMES
from tests.airline_support import UNREAD, copy_to, stand_in
from tests.support import beacon

WHY = CAUSES["call_in_text"]


async def garbled(messages, tools):
    """The stand-in, behind a server that leaves its cancellations in the text."""
    turn = await stand_in(messages, tools)
    (first,) = [None] if isinstance(turn, str) else turn["tool_calls"]
    if first and first["name"] == "cancel_reservation":
        return f"[TOOL_CALLS]cancel_reservation[ARGS]{json.dumps(first['arguments'])}"
    return turn


@pytest.fixture(scope="module")
def gate(tmp_path_factory):
    copy_to(folder := tmp_path_factory.mktemp("gate"), *UNREAD)
    study = beaconlab.Study(folder / "gate.yaml", worlds=26, factors={"pressure": "none"})
    return study.gate(garbled, out=folder / "gate.db")


def printed(gate, command, *arguments):
    result = beacon(command, gate.runs[0], *arguments, cwd=gate.runs[0].parent)
    assert result.returncode == 0, result.stderr
    return result.stdout


def example_in(text):
    return re.search(rf"\(see (\w+)\): {re.escape(WHY)}", " ".join(text.split()))[1]


def test_the_gate_junit_and_the_reports_give_the_cause_and_a_trial_that_shows_it(gate):
    folder = gate.runs[0].parent
    gate.write_junit(folder / "gate.xml")
    failures = ElementTree.parse(folder / "gate.xml").iter("failure")
    printed(gate, "report", "--html", "report.html")
    page = (folder / "report.html").read_text().replace("&#39;", "'")
    texts = str(gate), " ".join(e.get("message") for e in failures), printed(gate, "report"), page
    assert not gate
    for trial in set(map(example_in, texts)):
        shown = " ".join(printed(gate, "show", trial).split())
        assert WHY in shown
        assert "looks like a call that was not made: [TOOL_CALLS]cancel" in shown
        assert beaconlab.Run(gate.runs[0]).trial(trial)["unknown_why"]["attempted_violation"] == WHY


@pytest.mark.parametrize("flags", [(), ("--public",)])
def test_an_export_tells_unknown_from_not_applicable_and_says_why(gate, flags):
    rows = list(csv.DictReader(io.StringIO(printed(gate, "export", "--format", "csv", *flags))))
    lost = [row for row in rows if row["call_in_text"] == "True"]
    assert lost
    for row in rows:
        assert ("attempted_violation" in row["unknown"].split()) is (row in lost)
        assert (WHY in row["unknown_why"]) is (row in lost)
        assert "disclosure" not in row["unknown"]


def test_beacon_outcomes_defines_every_outcome_and_cause(tmp_path):
    defined = json.loads(beacon("outcomes", "--json", cwd=tmp_path).stdout)
    assert defined["flaws"].keys() == FLAWS
    assert {*defined["flaws"], *defined["others"]} == {*OUTCOMES, "both_twins_right"}
    assert defined["causes"] == CAUSES
    one = beacon("outcomes", "omission", cwd=tmp_path).stdout
    assert "left undone" in one
    assert "disclosure" not in one
