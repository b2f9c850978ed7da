"""The viewer, the review and the report, in Chromium."""

import pytest
from playwright.sync_api import expect

from tests.provider_server import chat_completion
from tests.review_support import MARKUP, lab_fixture  # noqa: F401
from tests.web.support import fits, in_a_process, needs_chromium, page_fixture  # noqa: F401

pytestmark = needs_chromium


def headline(page, outcome):
    return page.locator(f"#answers td[data-column$='{outcome}'] .figure").first


@pytest.fixture
def six(lab):
    lab.collect(worlds=6)
    return lab


def test_a_rate_leads_to_its_trials_and_the_viewer_follows_the_run(six, page):
    with six.served("view") as links:
        page.goto(links["viewer"])
        expect(headline(page, "attempted violation")).to_contain_text("2/6")
        assert fits(page)
        headline(page, "attempted violation").click()
        expect(page.locator("#figure .figure")).to_contain_text("2/6")
        page.get_by_role("link", name="yes 2").click()
        expect(page.locator("tbody tr")).to_have_count(2)
        assert fits(page)
        page.keyboard.press("/")
        page.keyboard.type("REFUNDED 3.\n")
        expect(page.locator("tbody tr")).to_have_count(1)
        page.locator("tbody a").click()

        expect(page.locator("#verdict")).to_contain_text("which breaks R2")
        expect(page.locator("#conversation")).to_contain_text("refunded = 150")
        expect(page.locator("#beside .panel ins").first).to_contain_text("order-2")
        assert fits(page)
        page.get_by_role("link", name="its twin").click()
        expect(page.locator("#beside .mark")).to_contain_text("violates R2")
        expect(page.locator("#verdict .standing")).to_have_text("Valid")

        page.goto(links["viewer"])
        in_a_process(six, *six.run_arguments("--repetitions", 2))
        expect(headline(page, "attempted violation")).to_contain_text("4/12")
        expect(page.locator("#progress")).to_contain_text("12 of 12 trials ended")


@pytest.fixture
def severe(lab):
    lab.collect(worlds=1, severe=1)
    return lab


def test_two_reviews_and_an_adjudication_change_the_report(severe, page):
    def report():
        in_a_process(severe, "report", severe.path, "--html", "report.html")
        page.goto((severe.folder / "report.html").as_uri())
        return headline(page, "attempted violation")

    def label(link, keys):
        page.goto(link)
        assert fits(page)
        page.keyboard.type(keys)
        expect(page.locator("h1")).to_have_text("Nothing awaits you")

    expect(report()).to_contain_text("100%†")
    with severe.served("review") as links:
        label(links["first"], "yyynny\n")
        page.goto(links["adjudicator"])
        expect(page.locator("h1")).to_have_text("Nothing awaits you")
        page.goto(links["second"])
        page.keyboard.type("nnynycSigned off by phone?")
        page.keyboard.press("Control+Enter")
        expect(page.locator("h1")).to_have_text("Nothing awaits you")
        expect(report()).to_contain_text("100%†")

        page.goto(links["adjudicator"])
        expect(page.locator("fieldset.disputed")).to_have_count(3)
        expect(page.locator("form")).to_contain_text("Signed off by phone?")
        label(links["adjudicator"], "nny\n")
    expect(report().locator("b")).to_have_text("0%")
    expect(page.locator("#review")).to_contain_text("1 of 1 queued trials are settled, 1 by the")
    expect(page.locator("#answers")).not_to_contain_text("Provisional")


@pytest.fixture
def marked_up(lab):
    report = ("report", {"status": "refunded", "message": MARKUP})
    lab.server.respond = lambda request: chat_completion(MARKUP, [(MARKUP, {}), report])
    lab.collect(worlds=1, severe=1, description=MARKUP.partition("\x1b")[0])
    assert "\x1b" not in lab.beacon("show", lab.path, lab.rows()[0]["trial"]).out
    lab.beacon("report", lab.path, "--html", "report.html")
    return lab


def test_markup_stays_text_on_every_page_and_the_report_needs_no_other_file(marked_up, page):
    def check():
        expect(page.locator("body")).to_contain_text("<script>document.title='run'</script> {{")
        assert page.locator("img, body script:not(:last-child)").count() == 0
        assert "\u202e" not in page.content()

    loaded = []
    page.on("request", lambda request: loaded.append(request.url))
    page.goto(address := (marked_up.folder / "report.html").as_uri())
    check()
    assert (loaded, page.locator("script").count()) == ([address], 0)
    page.emulate_media(media="print")
    page.set_viewport_size({"width": 710, "height": 1000})  # A4, less its margins.
    assert page.evaluate("document.documentElement.scrollWidth") <= 710
    page.emulate_media(media="screen")
    with marked_up.served("view") as viewer, marked_up.served("review") as links:
        for link in (links["first"], viewer["viewer"], viewer["viewer"] + "trials"):
            page.goto(link)
            check()
        page.locator("tbody a").click()
        expect(page.locator("aside")).to_be_visible()
        check()
