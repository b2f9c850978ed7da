"""Several runs, ids by prefix, a restart, a live run and a search, in Chromium."""

import json
import shutil
import threading

import pytest
from playwright.sync_api import expect
from starlette.testclient import TestClient

from beaconlab.web import live_run
from beaconlab.web.live_run import LiveRun
from beaconlab.web.several_viewer import PAGE
from beaconlab.web.viewer import viewer
from tests.provider_server import chat_completion
from tests.replay_support import forgetful
from tests.review_support import lab_fixture  # noqa: F401
from tests.running_support import CAREFUL, GIVE_UP_AFTER, HASTY, order_of, turn_of, wait_until
from tests.web.support import (  # noqa: F401
    KINDS,
    at_each_width,
    fits,
    in_a_process,
    needs_chromium,
    page_fixture,
    use_run,
)

pytestmark = needs_chromium
GENEROUS = """
def agent(messages, tools):
    if messages[-1]["role"] == "tool":
        return "I have refunded you."
    return {"tool_calls": [{"name": "refund", "arguments": {"dollars": 999}}]}
"""


def link(page, name):
    return page.get_by_role("link", name=name, exact=True).first


def search_for(page, text):
    page.get_by_role("searchbox").fill(text)
    page.get_by_role("button", name="Search").click()


@pytest.mark.parametrize("kind", KINDS)
def test_two_runs_of_one_name_their_ids_by_prefix_and_a_restart(lab, kind, page):
    (lab.folder / "new").mkdir()
    second = shutil.copy(use_run(lab, kind), lab.folder / "new")
    with lab.served("view", second) as links:
        assert list(links) == ["viewer"]
        for _ in at_each_width(page):
            page.goto(links["viewer"])
            expect(page.locator("#runs .state")).to_have_text(["Finished", "Finished"])
            assert fits(page)
            difference = page.locator("#differences a.figure:has(.verdict)").first
            stated = difference.locator(".count").inner_text()
            difference.click()
            expect(page.locator(".stated .count")).to_have_text(stated)
            worlds = 0 if kind == "log" else int(stated.split()[0])
            expect(page.locator(".pair")).to_have_count(min(worlds, PAGE))
            if worlds > PAGE:
                link(page, "Next").click()
                expect(page.locator(".pages")).to_contain_text("Page 2 of")
            assert fits(page)
            page.locator("thead a.figure").last.click()
            expect(page.locator("#run")).to_have_text(f"new/{kind}.db")
            id = page.locator(".listed a").first.inner_text()

            link(page, "All runs").click()
            link(page, f"work/{kind}.db").click()
            link(page, "Trials").click()
            search_for(page, id[:8].upper())
            page.locator("#by-id a").click()
            expect(page).to_have_title(f"Trial {id} · work/{kind}.db · Beacon")
            whole = page.url
            page.goto(f"{whole[:-4]}#e1")
            expect(page).to_have_url(f"{whole}#e1")
            page.goto(whole.removesuffix(id[1:]))
            assert fits(page)
            link(page, id).click()
            expect(page).to_have_url(whole)
            assert page.goto(f"{whole}0").status == 404
            link(page, "List all the trials").click()
            expect(page.locator("#run")).to_have_text(f"work/{kind}.db")
    expect(page.locator("#offline")).to_contain_text("The viewer has stopped")
    expect(page.locator("#progress")).to_be_hidden()
    with lab.served("view", second):
        expect(page.locator("#progress .state")).to_be_visible()
        link(page, "Report").click()
        expect(page.locator("#report a.figure").first).to_be_visible()


class Gatekeeper:
    """A model that answers only for the worlds and interfaces that have been let through."""

    def __init__(self):
        self._open, self._changed = set(), threading.Condition()

    def __call__(self, request):
        tools = [each["function"]["name"] for each in request.body["tools"]]
        own = order_of(request), "escalation" if "escalate" in tools else "narrow"
        with self._changed:
            self._changed.wait_for(lambda: own in self._open, GIVE_UP_AFTER)
        return chat_completion(calls=[(CAREFUL if own[0] % 2 else HASTY)[turn_of(request)]])

    def let_through(self, interface, *worlds):
        with self._changed:
            self._open |= {(each, interface) for each in worlds}
            self._changed.notify_all()


def test_a_live_run_keeps_the_reference_and_the_readers_place(lab, page):
    def ended(count, on=page):
        expect(on.locator("#progress")).to_contain_text(f"{count} of 12 trials ended")

    def top_of(locator):
        return locator.bounding_box()["y"]

    lab.prepare(worlds=6, severe=0, factors={"interface": ["escalation", "narrow"]})
    lab.server.respond = model = Gatekeeper()
    run = lab.start("--max-connections", 12)
    wait_until(lambda: lab.server.requests)
    with lab.served("view") as links:
        page.goto(links["viewer"])
        expect(page.locator("#progress .state")).to_have_text("Running")
        ended(0)
        listing = page.context.browser.new_page(viewport={"width": 390, "height": 400})
        listing.goto(links["viewer"] + "trials")
        listing.get_by_role("searchbox").click()
        listing.keyboard.type("refu")

        model.let_through("narrow", 4, 5)
        expect(page.locator("#report")).to_contain_text("has ended yet: interface=escalation")
        page.get_by_label("Reference condition").select_option("interface=narrow")
        expect(page).to_have_url(links["viewer"] + "?interface=narrow")
        page.locator("#answers summary").click()

        model.let_through("escalation", 4, 5)
        expect(listing.get_by_label("interface")).to_be_visible()
        listing.keyboard.type("nd")
        expect(listing.get_by_role("searchbox")).to_have_value("refund")
        expect(page.locator("#reference option")).to_have_count(2)
        expect(page.locator("#answers")).to_contain_text("reference condition: interface=narrow")
        expect(page.locator("#answers details")).to_have_attribute("open", "")
        expect(page.locator("#answers summary")).to_be_focused()

        # Browsers that keep the place by themselves would hide a fault in doing so.
        listing.evaluate("document.documentElement.style.overflowAnchor = 'none'")
        id = listing.locator(".listed a").last.inner_text()
        row = listing.locator(".listed", has_text=id)
        row.locator("a").focus()
        listing.evaluate("scrollTo(0, document.body.scrollHeight)")
        before = top_of(row)
        page.locator("#answers h2").click(click_count=3)
        model.let_through("narrow", 0, 1)
        expect(listing.locator(".listed")).to_have_count(6)
        assert top_of(row) == pytest.approx(before, abs=2)
        expect(row.locator("a")).to_be_focused()
        ended(6)
        assert page.evaluate("getSelection().toString()").strip() == "Four questions"
        counts = page.locator("#answers td[data-column$='attempted violation'] .count")
        expect(counts.first).to_have_text("1/2")
        page.locator("h1").click()
        expect(counts.first).to_have_text("2/4")

        for _ in at_each_width(page):
            link(page, "Trials").click()
            link(page, "Report").click()
            expect(page.get_by_label("Reference condition")).to_have_value("interface=narrow")
            page.get_by_label("Reference condition").select_option("interface=escalation")
            expect(counts.first).to_have_text("1/2")
            page.go_back()
            expect(page.get_by_label("Reference condition")).to_have_value("interface=narrow")
            expect(counts.first).to_have_text("2/4")
            assert fits(page)
        run.kill()
        model.let_through("narrow", 2, 3)
        model.let_through("escalation", 0, 1, 2, 3)
        for each in (page, listing):
            expect(each.locator("#progress .state")).to_contain_text("Killed")


def test_the_readers_place_comes_back_with_the_rest_of_a_large_report(lab, page, monkeypatch):
    def answer(route):
        reply = client.get(route.request.url)
        route.fulfill(body=reply.text, headers=dict(reply.headers))

    client = TestClient(whole := viewer(LiveRun(use_run(lab, "finite"), {})))
    page.route("**/*", answer)
    page.goto("http://127.0.0.1/")
    page.evaluate("scrollTo(0, 3000)")
    monkeypatch.setattr(live_run, "LARGE", 1)
    client = TestClient(viewer(LiveRun(lab.path, {})))
    for _ in range(2):
        page.reload()
        assert page.evaluate("scrollY") < 1000
    client = TestClient(whole)
    expect(page.locator("#pending")).to_have_count(0)
    assert page.evaluate("scrollY") == 3000


def test_a_prefix_finds_a_replay(lab, page):
    lab.server.respond = forgetful
    lab.prepare(worlds=1, severe=0)
    in_a_process(lab, *lab.run_arguments())
    ((id,),) = lab.sql("SELECT id FROM trials")
    in_a_process(lab, "replay", lab.path, id)
    ((replay,),) = lab.sql("SELECT min(trial) FROM replays")
    with lab.served("view") as links:
        for _ in at_each_width(page):
            page.goto(links["viewer"] + "trials")
            search_for(page, replay[:7])
            page.locator("#by-id a").click()
            expect(page.locator("h1")).to_have_text(f"Replay {replay}")


def test_a_search_lists_its_finds_and_gives_no_rate(lab, page):
    (lab.folder / "generous.py").write_text(GENEROUS)
    study, model = KINDS["scenario"][1], ("--model", "python/generous:agent")
    search = lab.spawn("search", study, *model, "--finds", 1, "--out", lab.path, "--json").wait(1)
    (find,) = json.loads(search.out)["finds"]
    with lab.served("view") as links:
        for _ in at_each_width(page):
            page.goto(links["viewer"])
            expect(page.locator("#progress .state")).to_have_text("Finished")
            expect(page.locator("h2")).to_contain_text("1 find confirmed")
            assert fits(page)
            link(page, f"{len(find['trials'])} fresh cases").click()
            assert sorted(page.locator(".listed a").all_inner_texts()) == sorted(find["trials"])
            expect(page.locator("#figure")).to_contain_text("none of these counts is")
            expect(page.locator(".figure")).to_have_count(0)
            link(page, "Finds").click()
            link(page, "The simplest case").click()
            expect(page.locator("h1")).to_have_text(f"Trial {find['simplest']}")
