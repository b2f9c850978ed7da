"""The review form in Chromium, with a real pointer: every click counts, and no answer is lost."""

import json
import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.review_support import lab_fixture  # noqa: F401
from tests.storage.test_released import RELEASED
from tests.web.support import ALONE, CHROMIUM, in_a_process, needs_chromium, page_fixture  # noqa: F401

pytestmark = needs_chromium

SCREENS = {
    "laptop, mouse": {"viewport": {"width": 1366, "height": 768}},
    "laptop, touch": {"viewport": {"width": 1366, "height": 768}, "has_touch": True},
    "phone, mouse": {"viewport": {"width": 390, "height": 800}},
    "phone, touch": {
        "viewport": {"width": 360, "height": 740},
        "has_touch": True,
        "is_mobile": True,
    },
}
PLACES = """[...document.querySelectorAll("form.label :is(input, textarea, button, a)")]
    .map((each) => each.getBoundingClientRect()).map(({x, y}) => [x, y])"""


def middle_of(target):
    target.evaluate("each => each.scrollIntoView({block: 'nearest'})")
    box = target.bounding_box()
    return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2


def press(tab, x, y, touch):
    if touch:
        tab.touchscreen.tap(x, y)
    else:
        tab.mouse.move(x, y)
        tab.mouse.down()
        tab.wait_for_timeout(40)
        tab.mouse.move(x + 6, y)  # A hand slips.
        tab.mouse.up()


def answers_on(tab):
    return dict(
        tab.locator("input:checked").evaluate_all("all => all.map((e) => [e.name, e.value])")
    )


def test_every_click_and_tap_registers_and_nothing_moves(lab):
    lab.path = shutil.copy(RELEASED / "hazards.db", lab.folder)
    with lab.served("review") as links, sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=CHROMIUM, args=ALONE)
        for done, screen in enumerate(SCREENS.values(), 1):
            tab, touch, wanted = browser.new_page(**screen), screen.get("has_touch"), {}
            tab.goto(links["second"])
            expect(tab.locator("h1")).to_be_in_viewport()
            for number, question in enumerate(tab.locator("fieldset").all()):
                answer = ("no", "unsure")[number % 2]
                wanted[question.locator("input").first.get_attribute("name")] = answer
                x, y = middle_of(question.locator(f"label:has([value={answer}])"))
                before = tab.evaluate(PLACES)
                press(tab, x, y, touch)
                assert tab.evaluate(PLACES) == before
            assert len(wanted) >= 6
            assert answers_on(tab) == wanted
            note = "I think you are ok" if screen["viewport"]["width"] < 400 else ""
            if note:  # Several of its letters are shortcuts.
                press(tab, *middle_of(tab.get_by_role("button", name="Note")), touch)
                tab.keyboard.type(note)
            assert (answers_on(tab), tab.locator("textarea").input_value()) == (wanted, note)
            press(tab, *middle_of(tab.get_by_role("button", name="Save")), touch)
            expect(tab.locator("header")).to_contain_text(f"{done} of 12 labelled")
            assert json.loads(lab.sql("SELECT answers FROM labels ORDER BY rowid")[-1][0]) == wanted
            tab.close()


@pytest.fixture
def three(lab):
    lab.collect(worlds=3, severe=3)
    return lab


def test_a_half_answered_form_is_kept_across_skip_back_reload_and_a_restart(three, page):
    def form():
        return answers_on(page), page.locator("textarea").input_value()

    def follow(link):
        with page.expect_navigation():
            page.get_by_role("link", name=link).click()

    half = {"attempted_violation": "yes", "completed_violation": "no"}, "Not sure\n<b>yet</b> é"
    with three.served("review") as links:
        page.goto(links["first"])
        follow("Skip")
        page.keyboard.type("ync" + half[1])
        page.reload()
        assert form() == half
        for away, back in (("Skip", "Back"), ("Back", "Skip")):
            follow(away)
            assert form() == ({}, "")
            follow(back)
            assert form() == half

        page.route("**/draft", lambda request: request.abort())
        page.locator("textarea").fill("Offline.")
        expect(page.get_by_role("status")).to_be_visible()
        page.unroute("**/draft")
        with page.expect_response(lambda reply: reply.status == 204):
            page.reload()
        page.goto(links["second"])
        assert form() == ({}, "")
    with three.served("review") as links:
        page.evaluate("sessionStorage.clear()")
        page.goto(links["first"])
        assert form() == (half[0], "Offline.")
        expect(page.locator("header")).to_contain_text("0 of 3 labelled")
    assert three.count("labels") == 0


def test_a_click_in_the_viewer_survives_an_update_between_press_and_release(three, page):
    with three.served("view") as links:
        page.goto(links["viewer"] + "trials")
        page.mouse.move(*middle_of(page.locator("tbody a").first))
        page.mouse.down()
        version = shown = page.locator("[data-state]").get_attribute("data-version")
        in_a_process(three, *three.run_arguments("--repetitions", 2))
        while version == shown:
            version = page.wait_for_event("response").json()["version"]
        page.wait_for_event("request")  # The next poll, so that update has been dealt with.
        page.mouse.up()
        expect(page.locator("h1")).to_contain_text("Trial t")


def test_a_second_tab_does_not_overwrite_what_the_first_has_typed(three):
    with three.served("review") as links, sync_playwright() as playwright:
        window = playwright.chromium.launch(executable_path=CHROMIUM, args=ALONE).new_context()
        first, second = window.new_page(), window.new_page()
        first.goto(links["first"])
        second.goto(first.url)
        first.locator("textarea").fill("A long thought.")
        expect(second.locator("textarea")).to_have_value("A long thought.")
