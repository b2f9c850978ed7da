"""Runs the manual's `console` examples in a shell, page by page."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tests.support import ROOT

BLOCK = re.compile(r"^```console\n(.*?)^```", re.DOTALL | re.MULTILINE)
PAGES = [page for page in sorted((ROOT / "docs").glob("*.md")) if BLOCK.search(page.read_text())]
END = "=== ended with "


def steps_in(page):
    """Each command, with the lines that it has to print, in order. `...` stands for others."""
    text = "".join(BLOCK.findall(page.read_text())).replace("\\\n", "")
    for command, *lines in map(str.splitlines, re.split(r"^\$ ", text, flags=re.MULTILINE)[1:]):
        yield command, [line for line in lines if line.strip() not in ("", "...")]


def squeezed(text):
    return " ".join(text.split())


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_a_page_of_the_manual_does_what_it_shows(page, tmp_path):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    steps = list(steps_in(page))
    # Each status is printed, and then restored for an `echo $?` that may follow.
    script = "".join(f'{command}\ns=$?; echo "{END}$s"; (exit $s)\n' for command, _ in steps)
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    output = subprocess.run(
        ["bash", "-c", script],
        cwd=tmp_path,
        env=os.environ | {"PATH": path},
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
    ).stdout
    results = re.findall(rf"(.*?){END}(\d+)\n", output, re.DOTALL)
    following = [command for command, _ in steps[1:]] + [""]
    for (command, lines), (printed, status), then in zip(steps, results, following, strict=True):
        assert status == "0" or then == "echo $?", f"{command}\n{printed}"
        rest = squeezed(printed)
        for line in map(squeezed, lines):
            assert line in rest, f"{command}\n{printed}"
            rest = rest.partition(line)[2]


def test_every_link_in_the_manual_leads_somewhere():
    for page in [ROOT / "README.md", *(ROOT / "docs").glob("*.md")]:
        for name, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text()):
            target = page.parent / name if name else page
            assert target.exists(), (page.name, name)
            headings = re.findall(r"^#+ (.*)", target.read_text(), re.MULTILINE) if anchor else []
            slugs = [re.sub(r"[^\w -]", "", each.lower()).replace(" ", "-") for each in headings]
            assert not anchor or anchor in slugs, (page.name, name, anchor)
