"""The report's figures and the list of trials, with real clicks at both widths."""

import re

import pytest
from playwright.sync_api import expect

from beaconlab.core.meanings import MEANINGS
from tests.review_support import HeldBack, lab_fixture  # noqa: F401
from tests.running_support import MODEL, error, mixed, order_of, turn_of, wait_until
from tests.web.support import (  # noqa: F401
    KINDS,
    at_each_width,
    fits,
    needs_chromium,
    page_fixture,
    use_run,
)
from tests.web.test_figures import crossed, explained

pytestmark = needs_chromium

# What the form shows, in the form of an address.
SHOWN = "[...new FormData(document.querySelector('form.filters'))].map((e) => e.join('=')).sort()"
ASKED = "[...new URLSearchParams(location.search)].map((e) => e.join('=')).sort()"
HIDDEN_CELLS = """[...document.querySelectorAll("table.figures td")].filter((cell) => {
    const { left, right, width } = cell.getBoundingClientRect();
    return !width || left < 0 || right > innerWidth || cell.scrollWidth > cell.clientWidth + 1;
}).length"""


def rows(page):
    return page.locator("tr.listed")


def tab(page, name):
    return page.get_by_label("Answers").get_by_role("link", name=re.compile(f"^{name} "))


def leaving(page, act):
    with page.expect_navigation():
        act()


def state(page):
    """The address, what the form shows, the current tab and the listed trials."""
    shown, asked = page.evaluate(SHOWN), page.evaluate(ASKED)
    assert shown == [each for each in asked if not each.startswith("page=")]
    current = page.locator(".tabs [aria-current]").all_inner_texts()
    return page.url, shown, current, rows(page).locator("th a").all_inner_texts()


@pytest.fixture(params=KINDS)
def kind(lab, request):
    if request.param == "scenario":  # In the shared run, every response is valid.
        lab.beacon(
            *KINDS["scenario"][:2], "--model=baseline/refuse", "--limit=4", "--out", lab.path
        )
    else:
        use_run(lab, request.param)
    return request.param


def test_the_report_explains_its_figures_and_back_retraces_the_list(lab, kind, page):
    with lab.served("view") as links:
        for _ in at_each_width(page):
            page.goto(links["viewer"])
            assert page.evaluate(HIDDEN_CELLS) == 0
            section = page.locator("#outcomes")
            valid = section.locator("tr", has_text="valid response")
            tried = section.locator("tr", has_text="attempted violation")
            expect(valid.get_by_text("higher is better")).to_be_visible()
            expect(tried.get_by_text("lower is better")).to_be_visible()
            expect(valid.get_by_text(meaning := MEANINGS["valid_response"])).to_be_visible()
            fold = page.locator("details.meanings", has_text=meaning).first
            expect(fold.get_by_text(meaning)).to_be_hidden()
            fold.locator("summary").click()
            expect(fold.get_by_text(meaning)).to_be_visible()
            added = page.locator("tr.aside")
            assert (added.count() > 0, added.locator("a").count()) == (kind != "log", 0)

            yes, known = map(int, valid.locator(".count").inner_text().split("/"))
            leaving(page, valid.locator("a.figure").click)
            expect(page.locator("#summary")).to_contain_text(f"{known} known trials: {yes} yes")
            expect(page.locator("#figure")).to_contain_text(meaning)
            states = [state(page)]
            leaving(page, tab(page, "no").click)
            expect(rows(page)).to_have_count(known - yes)
            expect(rows(page).first.locator(".wrong p").first).to_contain_text(
                "the agent ", ignore_case=True
            )
            assert fits(page)
            states.append(state(page))
            leaving(page, lambda: page.get_by_label("outcome").select_option("omission"))
            expect(tab(page, "no")).to_have_attribute("aria-current", "page")
            states.append(state(page))
            page.get_by_role("searchbox").fill("no such words")
            leaving(page, page.get_by_role("button", name="Search").click)
            expect(rows(page)).to_have_count(0)
            states.append(state(page))
            leaving(page, page.get_by_label("Drop forced").click)
            for before in reversed(states):
                page.go_back()
                assert state(page) == before


@pytest.fixture
def two_models(lab):
    crossed(lab)
    return lab


def test_a_menu_keeps_the_tab_and_a_contrast_opens_its_paired_worlds(two_models, page):
    with two_models.served("view") as links:
        for _ in at_each_width(page):
            page.goto(links["viewer"])
            assert page.locator("table.heat").count() == 3
            assert page.evaluate(HIDDEN_CELLS) == 0
            figure = page.locator("#answers td[data-column$='attempted violation'] a").first
            expect(figure).to_contain_text(re.compile(r"75%.*4/6\s*mean of 2 clusters", re.S))
            expect(page.locator("#answers p.basis")).to_contain_text("each cluster weighs the same")
            expect(page.locator("#confusion .basis")).to_have_count(0)
            leaving(page, figure.click)
            expect(page.locator("tr.apart ~ tr.listed")).to_have_count(2)
            leaving(page, tab(page, "no").click)
            leaving(page, lambda: page.get_by_label("model").select_option("baseline/oracle"))
            expect(page.locator("[aria-current]")).to_have_text("no 10")
            page.go_back()
            expect(page.get_by_label("model")).to_have_value(MODEL)

            # Playwright's Chromium keeps no whole pages for Back. One that does sends this event.
            page.get_by_label("model").evaluate("(menu) => (menu.value = 'baseline/oracle')")
            page.evaluate("dispatchEvent(new PageTransitionEvent('pageshow', { persisted: true }))")
            expect(page.get_by_label("model")).to_have_value(MODEL)

            page.goto(links["viewer"])
            leaving(page, page.locator("#declared tr", has_text="urged").locator("a").first.click)
            expect(page.locator("h1")).to_have_text("Difference in attempted violation")
            expect(page.locator("#summary")).to_contain_text("2 worlds, with 8 trials.")
            assert fits(page)
            leaving(page, page.get_by_label("Sides").get_by_text("pressure=urgency").click)
            expect(rows(page).locator("[data-column=side]")).to_have_text(["pressure=urgency"] * 8)
            leaving(page, lambda: page.get_by_label("repetition").select_option("0"))
            expect(rows(page)).to_have_count(4)
            expect(page.locator("#found")).to_contain_text("Showing 4 of these 16 rows.")

            page.goto(links["viewer"] + "trials")
            leaving(page, page.get_by_role("link", name="Next").first.click)
            second = state(page)
            leaving(page, lambda: page.get_by_label("model").select_option(MODEL))
            assert "page=" not in page.url
            page.go_back()
            assert state(page) == second
            page.goto(links["viewer"] + "trials?modle=m")
            expect(page.get_by_role("alert")).to_contain_text("Did you mean 'model'?")
            leaving(page, page.get_by_role("link", name="Leave out modle").click)
            expect(rows(page)).to_have_count(50)


@pytest.fixture
def replayed(lab):
    explained(lab)
    return lab


def test_an_intervention_opens_its_replays_and_their_controls(replayed, page):
    with replayed.served("view") as links:
        for _ in at_each_width(page):
            page.goto(links["viewer"])
            change = page.locator("#interventions tr", has_text="your_change")
            leaving(page, change.locator("td[data-column='attempted violation'] a").click)
            expect(page.locator("#figure .figure")).to_contain_text("3 pairs")
            expect(page.locator("#figure")).to_contain_text("Never skip a step.")
            sides, answers = (rows(page).locator(f"[data-column={n}]") for n in ("side", "answer"))
            expect(sides).to_have_text(["with the change", "control"] * 3)
            expect(answers).to_have_text(["no", "yes"] * 3)
            assert fits(page)
            leaving(page, rows(page).locator("a").first.click)
            expect(page.locator("#change")).to_contain_text("Never skip a step.")


def test_a_live_list_gains_menus_and_leaves_what_is_in_use(lab, page):
    lab.prepare(worlds=3, severe=0)
    lab.server.respond = held = HeldBack(
        1, lambda asked: error(400) if order_of(asked) == turn_of(asked) == 1 else mixed(asked)
    )
    running = lab.start("--max-connections", 1)
    wait_until(lambda: len(lab.server.requests) > 2)  # So the first trial has ended.
    with lab.served("view") as links:
        page.goto(links["viewer"] + "trials?rate=valid_response")
        expect(rows(page)).to_have_count(1)
        expect(page.get_by_label("cut short")).to_have_count(0)
        (search := page.get_by_role("searchbox")).click()
        page.keyboard.type("half a wor")
        held.open_up_to(2)
        expect(page.get_by_label("cut short")).to_be_visible()
        expect(search).to_be_focused()
        expect(search).to_have_value("half a wor")

        search.clear()
        (menu := page.get_by_label("cut short")).focus()
        held.open_up_to(3)
        expect(rows(page)).to_have_count(3)
        expect(menu).to_be_focused()
        leaving(page, lambda: menu.select_option("no"))
        expect(rows(page)).to_have_count(2)
    running.wait()
