"""A run resumes only while the files that shape its agent are as they were."""

import importlib
import sys
from hashlib import sha256
from pathlib import Path

import pytest

import beaconlab
from beaconlab.agents.function import FunctionAgent, imported
from tests.agents.test_agent_changes import DONE, write
from tests.running_support import lab_fixture  # noqa: F401

AGENT = "python/reader:turn"
SOURCE = """
import functools, importlib.util, subprocess, tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from dotenv import dotenv_values

def hidden(name):  # No search of the source can tell what this gives.
    return name[::-1]

{decorator}
def prompt():
    {body}

def turn(messages, tools):
    prompt()
    return {done}
"""
FILES = {
    "prompt.md": "Be careful.",
    "prompts/v1.md": "Be careful.",
    ".prompts/v1.md": "Be careful.",
    "prod.env": "OPENAI_API_KEY=sk-made-up-1\nPROMPT_KEY=safe\n",
}
SPELLED_OUT = "return Path('prompt.md').read_text()"
COMPUTED = "return Path(hidden('dm.tpmorp')).read_text()"
SETTINGS = "return dotenv_values(hidden('vne.dorp'))"


@pytest.fixture
def project(lab, monkeypatch):
    def make(body, decorator=""):
        source = SOURCE.format(body=body, decorator=decorator, done=DONE)
        write(lab.folder, FILES | {"reader.py": source})

    monkeypatch.chdir(lab.folder)
    monkeypatch.syspath_prepend(lab.folder)
    yield make
    sys.modules.pop("reader", None)


def run(model=AGENT, out="run.db"):
    return beaconlab.Study("study.yaml").run(model, out=out)


@pytest.mark.parametrize(
    ("body", "edit"),
    [
        ("return Path(hidden('dm.1v/stpmorp.')).read_text()", {".prompts/v1.md": "Be quick."}),
        (
            "return ThreadPoolExecutor().submit(Path(hidden('dm.tpmorp')).read_text).result()",
            {"prompt.md": "Be quick."},
        ),
        ("return max(Path(hidden('stpmorp')).iterdir()).read_text()", {"prompts/v2.md": ""}),
        ("own = Path('local.md')\n    return own.exists() and own.read_text()", {"local.md": ""}),
        (SETTINGS, {"prod.env": FILES["prod.env"].replace("safe", "fast")}),
    ],
)
def test_a_change_to_what_it_reads_is_noticed(lab, project, body, edit):
    project(body)
    run()
    run()
    write(lab.folder, edit)
    with pytest.raises(beaconlab.InputError, match="Cannot resume"):
        run()


@pytest.mark.parametrize(
    ("body", "edit"),
    [
        (SETTINGS, {"prod.env": FILES["prod.env"].replace("up-1", "up-2")}),
        ("importlib.invalidate_caches(); importlib.util.find_spec('absent')", {"report.md": ""}),
        ("return Path(f'{hidden(\"tpmorp\")}.md').read_text()", {"report.md": ""}),
        (
            "with tempfile.TemporaryDirectory() as folder:\n"
            "        subprocess.run(['touch', 'reply.txt'], cwd=folder)\n"
            "        return Path(folder, 'reply.txt').read_text()",
            {},
        ),
    ],
)
def test_keys_temporary_files_and_files_that_it_never_reads_do_not_count(lab, project, body, edit):
    project(body)
    first = run().trials()
    write(lab.folder, edit)
    assert run().trials().equals(first)


@pytest.mark.parametrize(
    ("body", "warm_up"),
    [
        (SPELLED_OUT, lambda module: module.prompt()),
        (COMPUTED, lambda module: run(module.turn, "first.db")),
    ],
)
def test_a_prompt_that_was_cached_before_the_run_counts(lab, project, body, warm_up):
    project(body, "@functools.cache")
    warm_up(module := importlib.import_module("reader"))
    run(module.turn)
    write(lab.folder, {"prompt.md": "Be quick."})
    with pytest.raises(beaconlab.InputError, match=r"prompt\.md"):
        run(module.turn)


def test_a_file_that_the_source_names_is_recorded_as_unreadable(lab, project, monkeypatch):
    def refuse_the_prompt(path, *arguments, **keywords):
        if path.name == "prompt.md":
            raise PermissionError(path)
        return open_path(path, *arguments, **keywords)

    def recorded():
        return FunctionAgent(imported("reader:turn"), 1).describe()["imports"]["file prompt.md"]

    project(SPELLED_OUT)
    assert recorded() == sha256(FILES["prompt.md"].encode()).hexdigest()[:16]
    open_path = Path.open
    monkeypatch.setattr(Path, "open", refuse_the_prompt)  # `chmod` would not stop root.
    assert recorded() == "unreadable"


def test_an_edited_prompt_starts_another_run_where_none_is_named(lab, project):
    project(SPELLED_OUT)
    run(out=None)
    write(lab.folder, {"prompt.md": "Be quick."})
    run(out=None)
    assert len(list(lab.folder.glob("runs/*.db"))) == 2
