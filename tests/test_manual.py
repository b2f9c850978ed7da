"""Runs the manual's `console` examples in a shell, page by page.

Starting `beacon` takes longer than most examples do. So the first example of each of its commands
starts the installed program, which shows that the command imports all that it needs, and the shell
has this process fork the others.
"""

import os
import re
import shlex
import shutil
import socket
import subprocess
import sys
from pathlib import Path

import pytest

from tests.support import ROOT, become_beacon, fork

BLOCK = re.compile(r"^```console\n(.*?)^```", re.DOTALL | re.MULTILINE)
PAGES = [page for page in sorted((ROOT / "docs").glob("*.md")) if BLOCK.search(page.read_text())]
END = "=== ended with "
# Asks for a fork, and waits for its status. A fork has no input and only one output, so a command
# with a pipe or a redirection goes to the installed program.
FORKING = """
beacon() {
    local status
    if [[ $fresh || ! /dev/fd/0 -ef /dev/null ]] ||
        [[ ! /dev/fd/1 -ef "$forks/output" || ! /dev/fd/2 -ef "$forks/output" ]]; then
        command beacon "$@"
        return
    fi
    printf '%s\\0' "$PWD" "$@" >"$forks/arguments"
    env -0 >"$forks/variables"
    echo >&$line
    read -r -u $line status || exit
    cat "$forks/log.out"
    return $status
}
"""


def steps_in(page):
    """Each command, with the lines that it has to print, in order. `...` stands for others."""
    text = "".join(BLOCK.findall(page.read_text())).replace("\\\n", "")
    for command, *lines in map(str.splitlines, re.split(r"^\$ ", text, flags=re.MULTILINE)[1:]):
        yield command, [line for line in lines if line.strip() not in ("", "...")]


def squeezed(text):
    return " ".join(text.split())


def first_examples():
    """The page and the text of the first example of each `beacon` command."""
    found = {}
    for page in PAGES:
        for command, _ in steps_in(page):
            if named := re.match(r"beacon (\S+)", command):
                found.setdefault(named[1], (page, command))
    return set(found.values())


def status_of_fork(forks):
    folder, *arguments = (forks / "arguments").read_text().split("\0")[:-1]
    variables = (forks / "variables").read_text().split("\0")[:-1]
    variables = dict(each.split("=", 1) for each in variables)
    process = fork(become_beacon, arguments, folder, variables, forks / "log", True)
    try:
        process.join()
    finally:
        process.kill()
    return process.exitcode


def output_of(script, folder, forks):
    """Runs a script in `folder`, and forks what it asks for. `forks` is a folder to ask in."""
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    ours, theirs = socket.socketpair()
    line = theirs.fileno()
    settings = f"forks={shlex.quote(str(forks))} line={line}"
    with (forks / "output").open("a") as output, ours, ours.makefile() as requests:
        with theirs:
            shell = subprocess.Popen(
                ["bash", "-c", settings + FORKING + script],
                cwd=folder,
                env=os.environ | {"PATH": path},
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=subprocess.STDOUT,
                pass_fds=[line],
            )
        for _ in requests:
            ours.sendall(b"%d\n" % status_of_fork(forks))
    shell.wait()
    return (forks / "output").read_text()


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_a_page_of_the_manual_does_what_it_shows(page, tmp_path, tmp_path_factory):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    steps, first = list(steps_in(page)), first_examples()
    # Each status is printed, and then restored for an `echo $?` that may follow.
    script = "".join(
        f'{"fresh=yes " * ((page, command) in first)}{command}\ns=$?; echo "{END}$s"; (exit $s)\n'
        for command, _ in steps
    )
    output = output_of(script, tmp_path, tmp_path_factory.mktemp("forks"))
    results = re.findall(rf"(.*?){END}(\d+)\n", output, re.DOTALL)
    following = [command for command, _ in steps[1:]] + [""]
    for (command, lines), (printed, status), then in zip(steps, results, following, strict=True):
        assert status == "0" or then == "echo $?", f"{command}\n{printed}"
        rest = squeezed(printed)
        for line in map(squeezed, lines):
            assert line in rest, f"{command}\n{printed}"
            rest = rest.partition(line)[2]


def test_every_link_in_the_manual_leads_somewhere():
    for page in [*ROOT.glob("*.md"), *(ROOT / "docs").glob("*.md")]:
        for name, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text()):
            target = page.parent / name if name else page
            assert target.exists(), (page.name, name)
            headings = re.findall(r"^#+ (.*)", target.read_text(), re.MULTILINE) if anchor else []
            slugs = [re.sub(r"[^\w -]", "", each.lower()).replace(" ", "-") for each in headings]
            assert not anchor or anchor in slugs, (page.name, name, anchor)
