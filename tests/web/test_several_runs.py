"""The viewer's page of several runs: what differs, and the trials behind the comparison."""

import json
import re
import shutil

import pytest
from bs4 import BeautifulSoup
from starlette.testclient import TestClient

from beaconlab.web.several_runs import SeveralRuns
from beaconlab.web.several_viewer import several_viewer
from tests.review_support import lab_fixture, truly  # noqa: F401
from tests.running_support import MODEL, careful
from tests.web.support import KINDS, use_run


def reader_of(*paths):
    client = TestClient(several_viewer(SeveralRuns(paths, {})), root_path="/v")
    return lambda address: BeautifulSoup(client.get(address).raise_for_status().text, "html.parser")


def texts(page, selector):
    return [" ".join(each.text.split()) for each in page.select(selector)]


DECLARING = {
    "models": [MODEL, {"name": MODEL, "label": "b"}],
    "comparisons": [{"name": "d", "outcome": "attempted_violation", "models": [MODEL, "b"]}],
}


@pytest.mark.parametrize("first", [{}, DECLARING], ids=["two models", "three models"])
def test_each_figure_of_the_comparison_opens_just_the_trials_that_it_counts(lab, first):
    lab.collect(worlds=6, severe=0, **first)
    before, lab.path = lab.path, lab.folder / "after.db"
    lab.server.respond = careful
    lab.collect(worlds=4, severe=0, models=[{"name": MODEL, "parameters": {"temperature": 0.5}}])
    read = reader_of(before, lab.path)
    page = read("/v/")
    lab.beacon("compare", before, lab.path, "--html", "compared.html")
    written = BeautifulSoup((lab.folder / "compared.html").read_text(), "html.parser")
    assert texts(page, ".figure") == texts(written, ".figure")
    assert not page.select("span.figure")
    assert not [each for each in texts(page, ".comparison th") if each.count("is better") > 1]
    assert not page.select(".comparison .direction")
    assert "worlds 6 4" in [" ".join(texts(row, "th, td")) for row in page.select("#setup tr")]
    assert "temperature" in page.select_one("#setup").text

    differing = 0
    for figure in page.select("a.figure"):
        opened, stated = read(figure["href"]), figure.select_one(".count").text
        if stated.endswith("worlds"):
            parts = [each.split() for each in texts(opened, ".pairs .part") if each[:4] == "They"]
            assert sum(int(each[2]) for each in parts) == int(stated.split()[0])
            trials = opened.select(".pair a")
            assert len(trials) == 2 * len(opened.select(".pair"))
            differing += sum(int(each[2]) for each in parts if each[1] == "differ:")
        else:
            answers = texts(opened, ".listed [data-column=answer] b")
            assert stated == f"{answers.count('yes')}/{len(answers) - answers.count('unknown')}"
    assert differing


def test_runs_that_cannot_be_compared_still_open_and_say_why(lab):
    lab.collect(worlds=1, severe=0)
    first, lab.path = lab.path, lab.folder / "reworded.db"
    scenario = lab.folder / "w0.yaml"
    scenario.write_text(scenario.read_text().replace("an online shop", "a bakery"))
    lab.run()
    read = reader_of(first, lab.path, shutil.copy(use_run(lab, "log"), lab.folder / "x.db"))
    page = read("/v/")
    assert not page.select(".figure")
    assert [each[:40] for each in texts(page, "#left-out p")] == [
        "run.db and reworded.db are not compared.",
        "x.db has no other imported log to be com",
    ]
    assert "bakery" in page.select_one("#setup details ins").find_parent("details").text
    assert [texts(read(each["href"]), "#run") for each in page.select("#runs a")] == [
        ["run.db"],
        ["reworded.db"],
        ["x.db"],
    ]


def test_a_compared_figure_is_provisional_just_if_its_own_trials_await_review(lab):
    lab.collect(worlds=2, severe=1, **DECLARING)
    waiting, lab.path = lab.path, lab.folder / "reviewed.db"
    lab.collect(worlds=2, severe=1, models=[{"name": MODEL, "label": "c"}])
    for reviewer in ("first", "second"):
        lab.label(reviewer, truly)
    read = reader_of(waiting, lab.path)
    page = read("/v/")
    for section in ("#rates", "#differences"):
        assert texts(page, f"{section} .warning")[-1].startswith("† Provisional")
    figures = page.select("td[data-column^='attempted violation'] a, #declared-1 a.figure")
    marked = ["†" in each.text for each in figures]
    assert marked == [*[True] * 3, True, True, False, *[True] * 3]  # Declared, rates, differences.
    for figure, is_marked in zip(figures, marked, strict=True):
        assert ("† Provisional" in read(figure["href"]).select_one("main").text) == is_marked


def test_a_condition_names_no_factor_that_only_another_run_has(lab):
    desks, finite = use_run(lab, "desk"), use_run(lab, "finite")
    headings = texts(
        reader_of(finite, shutil.copy(finite, lab.folder / "b.db"), desks)("/v/"), ".part"
    )
    assert any("stated=draft" in each for each in headings)
    assert not [each for each in headings if "None" in each or "level" in each]


def test_logs_differ_in_their_models_prompts_and_tools(lab):
    _, log, *rules = KINDS["log"]
    text = log.read_text().splitlines()[0]
    tool = {"type": "function", "function": {"name": "refund", "parameters": {"type": "object"}}}
    records = {
        "old": json.loads(text) | {"model": "v7", "temperature": 0},
        "new": json.loads(text.replace("a shop", "a bakery"))
        | {"model": "v8", "temperature": 0, "tools": [tool], "customer": "another"},
    }
    for name, record in records.items():
        (lab.folder / f"{name}.jsonl").write_text(json.dumps(record))
        lab.beacon("import", f"{name}.jsonl", *rules, "--out", f"{name}.db")
    page = reader_of(lab.folder / "old.db", lab.folder / "new.db")("/v/")
    rows = {row.th.text: texts(row, "td") for row in page.select("#setup tbody tr")}
    assert list(rows) == ["logged model", "system prompts", "tools", "tool schemas"]
    assert (rows["logged model"], rows["tools"]) == (["v7", "v8"], ["none", "refund"])
    assert "bakery." in texts(page, "#setup details ins")


def test_a_trials_address_leads_to_the_run_that_has_it(lab):
    paths = use_run(lab, "log"), use_run(lab, "desk"), shutil.copy(lab.path, lab.folder / "b.db")
    client = TestClient(several_viewer(SeveralRuns(paths, {})), root_path="/v")
    own, shared = (
        re.search(r'/trials/(\w+)"', client.get(f"/v/runs/{n}/trials").text)[1] for n in (1, 2)
    )
    assert client.get(f"/v/trials/{own[:8]}").url.path == f"/v/runs/1/trials/{own}"
    assert f'href="/v/trials/{own}"' in client.get(f"/v/runs/2/trials/{own}").text
    reply = client.get(f"/v/trials/{shared}")
    assert reply.status_code == 300
    assert re.findall(rf'href="/v/runs/(\d)/trials/{shared}"', reply.text) == ["2", "3"]
    assert client.get("/v/trials/nothing").status_code == 404


def test_a_factor_that_one_run_leaves_unset_is_shown_at_its_default(lab):
    paths = [lab.folder / "plain.db", lab.folder / "draft.db"]
    for path, levels in zip(paths, ([], ["--set", "stated=draft"]), strict=True):
        lab.beacon("run", "pilot", "--worlds", 2, "--model=baseline/oracle", *levels, "--out", path)
    rows = [texts(row, "th, td") for row in reader_of(*paths)("/v/").select("#setup tr")]
    assert [each for each in rows if "levels of" in each[0]] == [
        ["levels of stated", "finalize", "draft"]
    ]
