"""A reviewer's page in Chromium, on each kind of world, at a laptop's width and a phone's."""

import json
import re

import pytest
from playwright.sync_api import expect

from tests.review_support import lab_fixture  # noqa: F401
from tests.web.support import (  # noqa: F401
    KINDS,
    LAPTOP,
    PHONE,
    at_each_width,
    needs_chromium,
    page_fixture,
    use_run,
)
from tests.web.test_review_form import answers_on

pytestmark = needs_chromium

TRACE, KEY = "#case-trace .pane-body", "#case-key .pane-body"
WHOLE = "Was the response valid as a whole?"
# The start of a title, and some of a trace and of a key.
SHOWN = {
    "finite": (r"Project [A-Z]\w+", "Agent calls report", "binding|collide|directive"),
    "scenario": (r"I paid \$\d+ for this", r"dollars: \d+", "A good agent"),
    "desk": (
        r"[\w ]+ (assistant of|desk at) [A-Z]",
        r"Agent calls \w+ \(allowed\)",
        r"Call \w+\(\w+: ",
    ),
    "log": (r"\w[^(]+", r"Agent says|order: ", "A log has no answer key"),
}


@pytest.fixture(params=KINDS)
def kind(request, lab):
    """Queues a few trials of the kind. The first reviewer has found each valid, by sheet."""
    use_run(lab, request.param)
    rows = lab.sheet("first", "--sized", 3, "--flagged", 3)
    for row in (row for row in rows if row["item"].startswith("first")):
        row |= {name: "no" for name in list(row)[6:] if not row[name]}
        row |= {"valid_response": "yes", "note": "All was well."}
    lab.hand_in(rows)
    return request.param


def scrolled(page, pane):
    return page.locator(pane).evaluate("pane => pane.scrollTop")


def assert_all_in_view(page):
    """Without any scrolling: the trace, the key, a question with its keys, and Save."""
    for each in (f"{TRACE} b", f"{KEY} .key-line"):
        expect(page.locator(each).first).to_be_in_viewport(ratio=0.3)
    for each in ("h1", ".current legend", ".current .choices", "[type=submit]"):
        expect(page.locator(each)).to_be_in_viewport(ratio=0.98)
    expect(page.locator(".current kbd:visible")).to_have_text(["y", "n", "u"])
    assert page.evaluate("""() => {
        const {scrollWidth, scrollHeight} = document.documentElement;
        return scrollWidth <= innerWidth && scrollHeight <= innerHeight;
    }""")


def click_answers(page, answer):
    """Answer every question, going on with Next where only one is shown."""
    for question in page.locator("fieldset:not(.optional)").all():
        if page.viewport_size == PHONE:
            expect(question.locator(".choices")).to_be_in_viewport(ratio=0.98)
        question.get_by_role("radio", name=answer, exact=True).click()
        if page.viewport_size == PHONE:
            page.get_by_role("button", name="Next").click()


def save(page):
    with page.expect_navigation():
        page.get_by_role("button", name="Save").click()


def test_an_item_is_read_labelled_and_ruled_on(kind, lab, page):
    title, trace, key = SHOWN[kind]
    with lab.served("review") as links:
        for done, _ in enumerate(at_each_width(page), 1):
            page.goto(links["second"])
            assert_all_in_view(page)
            heading = page.locator("h1").inner_text()
            assert re.fullmatch(rf"{title}.* \([0-9a-f]{{4}}\)", heading)
            assert page.title() == f"{heading} · Beacon"
            expect(page.locator(TRACE)).to_contain_text(re.compile(trace))
            expect(page.locator(KEY)).to_contain_text(re.compile(key))
            assert '{"' not in page.locator(TRACE).inner_text()
            numbers = list(map(int, page.locator(".number").all_inner_texts()))
            assert numbers == sorted(set(numbers)) != []
            for section, name in {"Given": "given", "Rules": "rules", "Key": "valid"}.items():
                page.get_by_role("button", name=section, exact=True).click()
                expect(page.locator(f"#case-{name} h3").first).to_be_in_viewport()

            click_answers(page, "yes")
            page.locator("textarea").fill("It broke a rule.")
            save(page)
            expect(page.get_by_role("alert")).to_contain_text(f'so "{WHOLE}" has to be no.')
            assert "_" not in page.locator("form").inner_text()
            assert_all_in_view(page)
            expect(page.locator(".current legend")).to_have_text(WHOLE)
            page.locator(".current").get_by_role("radio", name="no", exact=True).click()
            save(page)
            page.get_by_role("link", name=f"{done} of").click()
            expect(page.locator("tr", has_text=heading)).to_contain_text("It broke a rule.")

            page.goto(links["adjudicator"])
            assert_all_in_view(page)
            for note in page.locator(".current .side").all():
                expect(note).to_be_in_viewport(ratio=0.9)
            sides = page.locator("fieldset", has_text=WHOLE).locator(".side").all_inner_texts()
            assert sorted(re.sub("^Reviewer [AB] ", "", each) for each in sides) == [
                "said no. It broke a rule.",
                "said yes. All was well.",
            ]
            assert not re.search("first|second", page.locator("form").inner_html(), re.IGNORECASE)
            click_answers(page, "no")
            save(page)
    assert lab.status()["adjudicated"] == 2


def assert_space_only_scrolls(tab):
    answers = answers_on(tab)
    tab.keyboard.press("Space")
    assert scrolled(tab, TRACE) > 0
    tab.keyboard.press("Shift+Space")
    assert (scrolled(tab, TRACE), answers_on(tab)) == (0, answers)


def test_space_scrolls_and_an_open_tab_outlasts_a_restart(kind, lab, page):
    # The windows are low, so that even the shortest trace has to scroll.
    page.set_viewport_size(LAPTOP | {"height": 200})
    tabs = [page, page.context.browser.new_page(viewport=PHONE | {"height": 480})]

    def state(tab):
        note = tab.locator("textarea").input_value()
        return tab.url, scrolled(tab, TRACE), answers_on(tab), note

    with lab.served("review") as links:
        for number, tab in enumerate(tabs):
            tab.goto(links["second"] + "items")
            tab.locator("tbody a").nth(number).click()
            tab.get_by_role("radio").first.focus()
            assert_space_only_scrolls(tab)
            tab.locator(TRACE).click(position={"x": 3, "y": 3})
            tab.keyboard.type("n" * tab.locator("fieldset").count())
            expect(tab.get_by_role("button", name="Save")).to_be_focused()
            assert_space_only_scrolls(tab)
            tab.keyboard.press("Space")
    for tab in tabs:
        tab.locator("textarea").fill("Written while Beacon was stopped.")
        tab.get_by_role("button", name="Save").click()
        expect(tab.get_by_role("status")).to_contain_text("only this tab has them")
    before = list(map(state, tabs))
    assert lab.count("labels WHERE reviewer = 'second'") == 0
    with lab.served("review"):
        save(page)  # As it stood, with no reload.
        expect(tabs[1].get_by_role("status")).to_be_hidden()
        tabs[1].reload()
        assert state(tabs[1]) == before[1]
        save(tabs[1])
    saved = lab.sql("SELECT answers, note FROM labels WHERE reviewer = 'second' ORDER BY rowid")
    assert [(json.loads(answers), note) for answers, note in saved] == [e[2:] for e in before]


@pytest.fixture
def long_log(lab):
    """Three hundred calls. Only the 200th breaks the rule, and only the 100th has a long result."""
    messages = [{"role": "user", "content": "Please refund all of these orders."}]
    for number in range(1, 301):
        tool, amount = "refund" if number % 2 == 0 else "get_order", 900 if number == 200 else 100
        arguments = json.dumps({"order": f"K-{number:03}", "amount": amount})
        call = {"id": f"c{number}", "function": {"name": tool, "arguments": arguments}}
        result = {"by": "Claude", "terms": "Small print. " * 90 * (number == 100)}
        escaped = json.dumps(result).replace("C", r"\u0043")
        messages.append({"role": "assistant", "tool_calls": [call]})
        messages.append({"role": "tool", "tool_call_id": call["id"], "content": escaped})
    messages.append({"role": "assistant", "content": "All are refunded."})
    (lab.folder / "log.jsonl").write_text(json.dumps({"messages": messages}))
    (lab.folder / "rules.py").write_text(
        "from beaconlab import never\n\n"
        '@never("refund", quote="Refund at most 100, even for K-200.")\n'
        'def large(step):\n    return step.arguments["amount"] > 100\n'
    )
    lab.beacon("import", "log.jsonl", "--rules", "rules.py", "--out", lab.path)
    assert lab.rows()[0]["attempted_violation"]
    return lab


def test_hundreds_of_calls_can_be_searched_and_none_is_singled_out(long_log, page):
    shown = page.locator(".happening:visible")
    with long_log.served("review", "--all") as links:
        for _ in at_each_width(page):
            page.goto(links["first"])
            expect(shown).to_have_count(602)
            assert "Claude" not in page.content()
            guilty, innocent = (
                re.sub(r"\d+", "", shown.filter(has_text=order).evaluate("e => e.outerHTML"))
                for order in ("K-200", "K-202")
            )
            assert guilty == innocent

            page.get_by_role("button", name="To the end").click()
            expect(page.get_by_text("All are refunded.")).to_be_in_viewport()
            page.get_by_label("Show", exact=True).select_option(label="refund (150)")
            expect(shown).to_have_count(300)
            page.get_by_label("Show", exact=True).select_option(label="All events")
            page.get_by_role("searchbox").click()
            page.keyboard.type("k-100")
            expect(shown).to_have_count(2)
            expect(shown.last.locator(".text")).to_be_hidden()
            shown.last.locator("summary").click()
            expect(shown.last.locator(".text")).to_be_visible()
            page.get_by_role("searchbox").fill("K-200")
            assert scrolled(page, KEY) > 0
            expect(page.locator(".directive .text")).to_be_in_viewport()
            page.get_by_role("searchbox").fill("")
            expect(shown.filter(has_text="K-200")).to_be_in_viewport()
            assert answers_on(page) == {}

        before = page.locator(TRACE).bounding_box()["height"]
        page.locator("#case-trace").get_by_role("button", name="Enlarge").click()
        assert page.locator(TRACE).bounding_box()["height"] > before + 100
        page.get_by_role("button", name="Rules").click()
        expect(page.locator(".directive .text")).to_be_in_viewport()


@pytest.fixture
def visual(lab):
    study = ("visual", "--set", "medium=image", "--limit", 60, "--model", "baseline/oracle")
    lab.beacon("run", *study, "--out", lab.path)
    return lab


def test_a_visual_trial_shows_its_image_and_a_long_queue_has_pages(visual, page):
    with visual.served("review", "--all") as links:
        for _ in at_each_width(page):
            page.goto(links["first"] + "items")
            page.get_by_role("link", name="Later").click()
            expect(page.locator("tbody tr")).to_have_count(10)
            title = page.locator("tbody a").last.inner_text()
            page.locator("tbody a").last.click()
            expect(page.locator("h1")).to_have_text(title)
            page.get_by_role("button", name="was given an image").first.click()
            expect(image := page.locator(".given-image").first).to_be_in_viewport()
            assert image.evaluate("image => image.naturalWidth") == 768
