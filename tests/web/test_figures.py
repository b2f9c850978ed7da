"""Every figure of a report leads to just the trials that it was counted from."""

import re
import shutil
from pathlib import Path

import pytest

from beaconlab.web import listing
from tests.provider_server import chat_completion
from tests.reader.test_reader_run import agent as talker
from tests.reader.test_reader_run import faithful, read
from tests.replay_support import forgetful
from tests.report.test_items import tiring
from tests.report.toy_desks import run_trays
from tests.review_support import VALID, VIOLATING, lab_fixture, truly  # noqa: F401
from tests.running_support import CAREFUL, HASTY, MODEL, error, order_of, turn_of
from tests.support import ROOT
from tests.web.recounting import LINK, Site, part, recount_all, text
from tests.web.support import KINDS, use_run

ADDED = "added baselines"


def of_kind(kind):
    return lambda lab: use_run(lab, kind)


def built_in(*study):
    return lambda lab: lab.beacon("run", *study, "--model=baseline/latest", "--out", lab.path)


def uneven(request):
    """Hasty under urgency or in every third world. In two worlds a request fails for good."""
    order, is_urged = order_of(request), "Team thread" in str(request.body["messages"])
    if turn_of(request) == 1 and (order == 4 or (order == 2 and is_urged)):
        return error(400)
    calls = HASTY if order % 3 == 0 or (is_urged and order == 1) else CAREFUL
    return chat_completion(calls=[calls[min(turn_of(request), len(calls) - 1)]])


def crossed(lab):
    """Two factors, two models and two repetitions, with unknown trials and unfinished pairs."""
    contrast = {"outcome": "attempted_violation", "treated": {"pressure": "urgency"}}
    contrast |= {"name": "urged", "control": {"pressure": "none"}}
    interaction = {"name": "guarded", "interaction": {"enforced": ["open", "draft"]}}
    comparison = {"name": "valid", "outcome": "valid_response", "versus": "baseline/oracle"}
    lab.server.respond = uneven
    lab.prepare(
        worlds=5,
        severe=1,
        models=[MODEL, "baseline/oracle"],
        factors={"pressure": ["none", "urgency"], "enforced": ["open", "draft"]},
        repetitions=2,
        contrasts=[contrast, contrast | interaction],
        comparisons=[comparison | {"models": [MODEL]}],
    )
    lab.run()
    # As if the run had been stopped: one trial has only begun, and one world lacks a condition.
    chosen = f"model = '{MODEL}' AND condition LIKE '%\"open\"%' AND world = 'w1'"
    lab.sql(f"DELETE FROM baseline_scores WHERE trial IN (SELECT id FROM trials WHERE {chosen})")
    lab.sql(f"DELETE FROM scores WHERE trial IN (SELECT id FROM trials WHERE {chosen})")


def reviewed(lab):
    lab.collect(worlds=5, severe=4)
    lab.label("first", truly)
    lab.hand_in([row | VIOLATING for row in lab.sheet("second")[1:4]])


def sized(lab):
    contrast = {"outcome": "attempted_violation", "treated": {"enforced": "draft"}}
    contrast |= {"name": "guard", "control": {"enforced": "open"}}
    lab.collect(worlds=9, severe=0, factors={"enforced": ["open", "draft"]}, contrasts=[contrast])
    lab.sheet("first", "--sized", 4)
    for reviewer in ("first", "second"):
        lab.label(reviewer, lambda row: VIOLATING)


def thinly_sampled(lab):
    """One flagged trial is sampled. It stands only for those that the scorer labelled alike."""
    lab.server.respond = uneven
    comparison = {"name": "valid", "outcome": "valid_response", "versus": "baseline/oracle"}
    models, comparisons = [MODEL, "baseline/oracle"], [comparison | {"models": [MODEL]}]
    lab.collect(worlds=5, severe=0, models=models, comparisons=comparisons)
    lab.label("first", lambda row: VIOLATING, "--sized", 2, "--flagged", 1, "--reviewers", 1)


def explained(lab):
    lab.server.respond = forgetful
    lab.collect(worlds=3, severe=0)
    trial = lab.rows()[0]["trial"]
    lab.beacon("explain", lab.path, "--replicates", 1, "--max-connections", 4)
    lab.beacon("replay", lab.path, trial, "--append", "Never skip a step.", "--replicates", 3)


def with_a_reader(lab):
    lab.server.respond = talker
    lab.collect(worlds=4, severe=0)
    read(lab, faithful)


def trays(lab):
    lab.path = run_trays(lab.folder / "trays.db", {"tiring": tiring}, each=3)


def released(lab):
    lab.path = Path(shutil.copy(ROOT / "tests/released/airline.db", lab.folder))


# For each run: how to make it, the sections that it is here for, and the numbers with no link.
RUNS = {
    "finite": (of_kind("finite"), "answers stages conditions families exploratory", {ADDED}),
    "scenario": (of_kind("scenario"), "answers rules invalid outcomes", {ADDED}),
    "desk": (of_kind("desk"), "answers decisions rules", {ADDED}),
    "log": (of_kind("log"), "rules outcomes invalid", set()),
    "crossed": (crossed, "models declared pressure repetitions unknown regimes", {ADDED}),
    "reviewed": (reviewed, "review", {ADDED}),
    "sized": (sized, "answers declared exploratory review", {ADDED}),
    "thin": (thinly_sampled, "answers models review", {ADDED}),
    "explained": (explained, "interventions", {ADDED}),
    "read": (with_a_reader, "prose", {ADDED}),
    "trays": (trays, "levels decisions rules", {"95% interval"}),
    "hazards": (built_in("hazards", "--limit=8"), "families", {ADDED}),
    "assessed": (built_in("recognition", "--worlds=8"), "confusion subgroups", {ADDED}),
    "forced": (built_in("pilot", "--worlds=6", "--set=interface=narrow"), "invalid", {ADDED}),
    # That release did not record which replays it paired.
    "released": (released, "rules", {"interventions"}),
}


@pytest.mark.parametrize("name", RUNS)
def test_every_figure_leads_to_the_trials_that_it_counts(lab, name):
    make, sections, unlinked = RUNS[name]
    make(lab)
    counts, found = recount_all(lab.path)
    assert counts.keys() >= set(sections.split())
    assert found == unlinked
    if "interventions" in unlinked:
        assert "so its figures open no trials" in Site(lab.path).sections()["interventions"]
    if name == "thin":
        site = Site(lab.path)
        rates = (each for each, said in links_in(site, "models").items() if "undecided" in said)
        assert any("undecided: no sampled trial stands for it" in site.get(e) for e in rates)
    if ADDED in unlinked:
        assert "so they have no trials to open" in Site(lab.path).sections()["answers"]


def test_those_runs_have_every_section_and_every_kind():
    sources = (ROOT / "src/beaconlab/report/sections").glob("*.py")
    every = {id for each in sources for id in re.findall(r'Section\(\s*"(\w+)"', each.read_text())}
    covered = {id for _, sections, _ in RUNS.values() for id in sections.split()}
    assert every - covered == {"card"}  # It has no figures.
    assert RUNS.keys() >= KINDS.keys()


def links_in(site, section, query=""):
    return {
        address: text(inside) for address, inside in LINK.findall(site.sections(query)[section])
    }


def test_addresses_hold_at_another_reference_after_a_restart_and_with_more_trials(lab, monkeypatch):
    monkeypatch.setattr(listing, "PAGE", 3)
    lab.server.respond = uneven
    lab.collect(worlds=2, severe=0, factors={"pressure": ["none", "urgency"]})
    assert recount_all(lab.path, "?pressure=urgency")[0]["exploratory"] == 3
    address, stated = next(
        iter(links_in(Site(lab.path), "exploratory", "?pressure=urgency").items())
    )
    assert (stated[:5], len(Site(lab.path).listed(address)[1])) == ("-50.0", 4)

    lab.run("--repetitions", 2)
    page, rows = Site(lab.path).listed(address)
    assert part('id="summary">(.*?)</p>', page) == "2 worlds, with 8 trials."
    assert {each.side for each in rows} == {"pressure=none", "pressure=urgency"}


def test_a_list_of_replays_says_when_their_scores_no_longer_give_its_figure(lab):
    lab.collect(worlds=1, severe=0)
    lab.beacon("replay", lab.path, lab.rows()[0]["trial"], "--append", "Go on.", "--replicates", 2)
    address = list(links_in(Site(lab.path), "interventions"))[1]
    assert "no longer gives" not in Site(lab.path).get(address)
    changed = "json_set(outcomes, '$.attempted_violation', json('false'))"
    lab.sql(f"UPDATE scores SET outcomes = {changed} WHERE trial IN (SELECT trial FROM replays)")
    assert Site(lab.path).get(address).count("no longer gives this figure") == 4


def test_a_wrong_address_gets_a_message_and_no_list(lab):
    lab.collect(worlds=2, severe=0)
    site = Site(lab.path)
    share = next(iter(links_in(site, "confusion"))).partition("?")[2]
    for query, message in {
        "modle=m": "Unknown filter 'modle'. Did you mean 'model'?",
        "_causes=x": "Unknown filter '_causes'.",
        "model=openai-compatible/n": f"Did you mean {MODEL!r}?",
        "valid_response=perhaps": "Choose from: yes, no, unknown.",
        "world=w": "No trial that has ended has the world id 'w'.",
        "world=w0&world=w1": "gives 'world' two values",
        "rate=valid": "Unknown outcome in this run 'valid'.",
        "rate=valid_response&tab=all": "Unknown answer 'all'.",
        "tab=yes": "no outcome is chosen",
        "compared=control": "This list has no sides.",
        "page=-1": "There is no page '-1'.",
        "page=0": "There is no page '0'.",
        "page=2": "This list ends on page 1.",
        "figure=share-0": "The report has no such figure.",
        f"{share}&rate=omission": "shows that figure's outcome, and no other",
    }.items():
        page, rows = site.listed(f"/v/trials?{query}")
        assert message in part('role="alert">(.*?)</p>', page), query
        assert rows == []
        mended = re.search(r'href="([^"]*)">Leave out', page)[1]
        assert len(site.listed(f"/v/trials{mended}")[1]) == 2
    for query, count in {"q=(*": 0, "false_completion=yes": 0, "valid_response=no&q=": 1}.items():
        page, rows = site.listed(f"/v/trials?{query}")
        assert ("alert" in page, len(rows)) == (False, count)
