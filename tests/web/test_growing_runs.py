"""An open page follows a run of each kind as it grows. `test_viewer_browser` has finite worlds."""

import pytest
from playwright.sync_api import expect

from tests.review_support import lab_fixture  # noqa: F401
from tests.web.support import (  # noqa: F401
    KINDS,
    at_each_width,
    in_a_process,
    needs_chromium,
    page_fixture,
)

pytestmark = needs_chromium


def grow(lab, kind, trials):
    command = KINDS[kind]
    if kind == "log":
        lines = command[1].read_text().splitlines(keepends=True)[:trials]
        (lab.folder / "week.jsonl").write_text("".join(lines))
        command = ["import", "week.jsonl", *command[2:]]
    else:
        command = [*command, "--limit", trials]
    in_a_process(lab, *command, "--out", lab.path)


@pytest.mark.parametrize("kind", ["scenario", "desk", "log"])
def test_the_list_and_its_progress_follow_the_run_and_keep_what_is_typed(lab, page, kind):
    grow(lab, kind, 2)
    with lab.served("view") as links:
        for trials, _ in enumerate(at_each_width(page), 3):
            page.goto(links["viewer"])
            page.get_by_role("link", name="Trials", exact=True).click()
            page.get_by_role("searchbox").fill("half typed")
            expect(page.locator("#progress")).to_contain_text(f"{trials - 1} ")
            grow(lab, kind, trials)
            expect(page.locator("tbody a[href*='/trials/']")).to_have_count(trials)
            expect(page.locator("#progress")).to_contain_text(f"{trials} ")
            expect(page.get_by_role("searchbox")).to_have_value("half typed")
