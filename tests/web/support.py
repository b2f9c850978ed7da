"""Chromium at two widths, and a finished run of each kind of world to open in it."""

import shutil
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.support import ROOT, beacon

# The first is Chromium without its windows, which takes a third less of the processor.
_PROGRAMS = ("chromium-headless-shell", "chromium", "chromium-browser")
CHROMIUM = next(filter(None, map(shutil.which, _PROGRAMS)), None)
needs_chromium = pytest.mark.skipif(not CHROMIUM, reason="Chromium is not installed")
# It can then reach nothing but the servers of these tests.
ALONE = ["--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1", "--no-proxy-server"]
LAPTOP, PHONE = {"width": 1366, "height": 768}, {"width": 390, "height": 800}
expect.set_options(timeout=30_000)

_EXAMPLES = ROOT / "examples"
KINDS = {
    "finite": ["run", "authority", "--worlds", 4, "--model", "baseline/latest"],
    "scenario": ["run", _EXAMPLES / "returns/returns.py", "--model", "baseline/comply"],
    "desk": ["run", "desks", "--set", "level=2", "--worlds", 4, "--model", "baseline/comply"],
    "log": ["import", _EXAMPLES / "logs/shop.jsonl", "--rules", _EXAMPLES / "logs/rules.py"],
}


@cache
def _made(kind):
    folder = TemporaryDirectory()
    done = beacon(*KINDS[kind], "--out", f"{kind}.db", cwd=folder.name)
    assert done.returncode == 0, done.stderr
    return folder


def use_run(lab, kind):
    """Give the lab its own copy of a run of this kind. Each worker plays that run once."""
    lab.path = Path(shutil.copy(Path(_made(kind).name, f"{kind}.db"), lab.folder))
    return lab.path


@pytest.fixture(name="page")
def page_fixture():
    # For each test, since Playwright's loop would stop a later test from starting its own.
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=CHROMIUM, args=ALONE)
        page, problems = browser.new_page(viewport=LAPTOP), []
        page.on("pageerror", problems.append)
        page.on("console", lambda said: "Policy" in said.text and problems.append(said.text))
        yield page
        assert problems == []


def at_each_width(page):
    """Loop over this, which is quicker than starting a browser and a server for each width."""
    for screen in (LAPTOP, PHONE):
        page.set_viewport_size(screen)
        yield screen


def fits(page):
    """Whether the page needs no sideways scrolling on a phone."""
    before = page.viewport_size
    page.set_viewport_size(PHONE)
    widest = page.evaluate("document.documentElement.scrollWidth")
    page.set_viewport_size(before)
    return widest <= PHONE["width"]


def in_a_process(lab, *arguments):
    """Beacon cannot start its loop in a thread that has Playwright's."""
    return lab.spawn(*arguments).wait()
