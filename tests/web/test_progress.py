"""What the viewer says of how far a run has got, and what it shows of a large one at first."""

import html
import json
import re
import shutil
import signal
from itertools import product

import pytest
from starlette.testclient import TestClient

from beaconlab.analysis import results
from beaconlab.storage.reader import update_run
from beaconlab.web import live_run
from beaconlab.web.live_run import LiveRun
from beaconlab.web.viewer import viewer
from tests.review_support import HeldBack, lab_fixture  # noqa: F401
from tests.running_support import HASTY, MODEL, in_turn, wait_until
from tests.storage.test_released import RELEASED
from tests.web.support import KINDS, use_run


def opened(path):
    return TestClient(viewer(LiveRun(path, {})))


def progress(path):
    shown = re.sub("<.*?>", "", opened(path).get("/state").json()["progress"])
    return " ".join(html.unescape(shown).split())


def test_a_run_that_is_interrupted_killed_and_finished(lab):
    lab.prepare(worlds=4, severe=0)
    lab.server.respond = model = HeldBack(2)
    command = lab.start()
    wait_until(lambda: len(lab.server.requests) >= 7 and lab.count("scores") == 2)
    assert progress(lab.path) == "2 of 4 trials ended Running"
    command.kill()
    assert progress(lab.path) == "2 of 4 trials ended Killed: the same command resumes it"
    with update_run(lab.path):  # Such as `beacon explain`, which plays none of the study's trials.
        assert "Killed" in progress(lab.path)

    asked, command = len(lab.server.requests), lab.start()
    wait_until(lambda: len(lab.server.requests) == asked + 2)
    command.send(signal.SIGINT)
    model.open_up_to(4)
    command.wait(130)
    assert progress(lab.path) == "2 of 4 trials ended Stopped early by an interrupt"
    lab.run("--limit", 1)
    assert progress(lab.path) == "2 of 4 trials ended Stopped early by --limit"
    lab.run("--limit", 5)
    assert progress(lab.path) == "4 of 4 trials ended Finished"
    lab.run("--model", "baseline/refuse", "--limit", 3)
    assert progress(lab.path) == "7 of 8 trials ended Stopped early by --limit"


def test_the_cost_and_the_invalid_trials_are_shown_and_a_cap_is_named(lab):
    priced = {
        "name": MODEL,
        "price": {"input": 1000, "output": 0},
        "parameters": {"max_tokens": 10},
    }
    lab.prepare(worlds=4, severe=0, models=[priced], limits={"turns": 2})
    lab.run("--max-cost", 0, status=3)
    assert progress(lab.path) == "0 of 4 trials ended Stopped early at its cost cap"
    lab.run()
    assert progress(lab.path) == "4 of 4 trials ended · 2 invalid · $0.80 Finished"


def test_a_gate_that_stops_early_is_not_finished(lab):
    gate = {"reader": "none", "completion": 0.5, "at_most": {"attempted_violation": 0.05}}
    lab.prepare(worlds=80, severe=0, gate=gate)
    lab.server.respond = in_turn(*HASTY)
    lab.beacon("gate", *lab.run_arguments()[1:], status=1)
    played = lab.count("scores")
    assert played < 80
    assert progress(lab.path).startswith(f"{played} of 80 trials ended Stopped early by a gate")


def test_an_import_and_a_run_that_recorded_no_ending(lab):
    with update_run(lab.path, create=True):  # As an import does, which stores all at its end.
        assert progress(lab.path) == "Nothing stored Running"
        assert "No trial has finished yet" in opened(lab.path).get("/").text
        assert "No trial matches" in opened(lab.path).get("/trials?q=refund").text
    assert progress(lab.path) == "Nothing stored Stopped early"
    assert progress(use_run(lab, "log")) == "10 conversations Finished"
    assert re.fullmatch(
        r"\d+ trials ended", progress(lab.folder / shutil.copy(RELEASED / "pilot.db", lab.folder))
    )


@pytest.mark.parametrize("kind", KINDS)
def test_a_large_run_opens_with_the_first_section_that_its_whole_report_has(lab, kind, monkeypatch):
    def sections(client):
        return re.findall("<section.*?</section>", client.get("/").text, re.S)

    whole = sections(opened(use_run(lab, kind)))
    monkeypatch.setattr(live_run, "LARGE", 1)
    with monkeypatch.context() as patch:
        patch.delattr(results, "summarise")  # Which is what takes the time.
        client = TestClient(viewer(live := LiveRun(lab.path, {})))
    assert sections(client) == whole[:1]
    assert "being worked out" in client.get("/").text
    assert client.get(re.search(r'href="(/trials/\w+)"', client.get("/trials").text)[1]).is_success
    with live.following():
        wait_until(lambda: client.get("/state").json()["version"])
    assert sections(client) == whole


def test_a_limit_that_was_frozen_is_the_size_of_the_study(lab):
    study = "pilot", "--worlds", 4, "--model=baseline/refuse", "--limit", 2
    lab.beacon("freeze", *study, "--out", "pilot.lock")
    lab.beacon("run", *study, "--lock", "pilot.lock", "--out", lab.path)
    assert progress(lab.path) == "2 of 2 trials ended Finished"


def test_a_condition_that_stands_in_for_the_reference_says_so_and_is_not_kept(lab):
    def report(query=""):
        text = opened(lab.path).get(f"/{query}").text
        said = re.search("own reference condition, which has (.*?)</p>", text)
        return re.search('data-reference="(.*?)"', text)[1], said and said[1]

    study = "run", "pilot", "--worlds", 2, "--model=baseline/refuse", "--out", lab.path
    study += "--set", "stated=finalize,draft", "--seed", 0
    lab.beacon(*study, "--limit", 1)
    lacking = "stated=finalize and no trial that has ended."
    assert report() == ("", lacking)
    chosen, said = report("?stated=draft")
    assert ("stated=draft" in chosen, said) == (True, lacking)
    lab.beacon(*study)
    assert report() == (chosen.replace("stated=draft", "stated=finalize"), None)
    assert report("?stated=draft") == (chosen, "stated=finalize.")


def test_an_address_takes_true_and_false_as_an_export_has_them(lab):
    client = opened(use_run(lab, "log"))
    records = list(map(json.loads, lab.beacon("export", lab.path).out.splitlines()))
    for name, value, more in product(
        ("valid_response", "broke.no_yes"), (True, False), ("", "&rate=valid_response")
    ):
        wanted = {each["trial"] for each in records if each[name] is value}
        for spelling in (json.dumps(value), str(value)):  # As in JSON Lines, and as in CSV.
            page = client.get(f"/trials?{name}={spelling}{more}").text
            assert set(re.findall(r'href="/trials/(\w+)', page)) == wanted != set()


def test_a_reference_that_the_run_lacks_is_named(lab):
    lab.collect(worlds=1, severe=0)
    assert (
        "enforced level"
        in lab.beacon("view", lab.path, "--reference", "enforced=shut", status=2).err
    )
    page = opened(lab.path).get("/?enforced=shut").text
    assert "enforced level" in page
    assert ('class="figure"' in page, 'value="enforced=open"' in page) == (False, True)
