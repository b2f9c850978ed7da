"""The description of an agent function changes when, and only when, the agent does."""

import importlib
import shutil
import string
import sys
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property, partial
from pathlib import Path

import jinja2
import pytest

import beaconlab
from beaconlab.agents.function import FunctionAgent, imported
from tests.running_support import lab_fixture  # noqa: F401

DONE = {"tool_calls": [{"name": "report", "arguments": {"status": "not_started", "message": "."}}]}
PACKAGES = "venv/site-packages"
PROJECT = {
    "entry.py": "from functools import partial\nfrom shop.core import reply\n"
    "agent = partial(reply, tone='dry')",
    "shop/__init__.py": "",
    "shop/core.py": """
import importlib, json, os, time
from pathlib import Path
import released, from_a_folder, editable
from . import paths
from .deep.rules import RULES

STARTED, LOG = time.time(), Path("calls.log")

def text_of(name):
    return (paths.PROMPTS / name).read_text()

PROMPT = text_of("system.md")
with open(os.path.join(os.path.dirname(__file__), "settings.json")) as file:
    SETTINGS = json.load(file)
EXAMPLES = [each.read_text() for each in paths.PROMPTS.glob("*.txt")]

async def reply(messages, tools, tone):
    import lazy
    importlib.import_module("by_name")
    LOG.write_text(LOG.read_text() + PROMPT)
""",
    "shop/paths.py": "import pathlib\nPROMPTS = pathlib.Path(__file__).parent.parent / 'prompts'",
    "shop/deep/rules.py": "RULES = []",
    "shop/unused.py": "",
    "shop/settings.json": "{}",
    "prompts/system.md": "Be kind.",
    "prompts/one.txt": "An example.",
    "lazy.py": "import lazier\nPROMPT = open(f'{__file__[:-8]}/lazy.md').read()",
    "lazy.md": "",
    "lazier.py": "raise SystemExit('Describing an agent must not import this.')",
    "by_name.py": "",
    "calls.log": "",
    "notes.txt": "",
    "elsewhere/editable/__init__.py": "",
    f"{PACKAGES}/released.py": "",
    f"{PACKAGES}/released-1.dist-info/RECORD": "released.py,,",
    f"{PACKAGES}/released-1.dist-info/METADATA": "Name: released\nRequires-Dist: dep\nVersion: 1",
    f"{PACKAGES}/dep-1.dist-info/METADATA": "Name: dep\nVersion: 1",
    f"{PACKAGES}/other-1.dist-info/METADATA": "Name: other\nVersion: 1",
    f"{PACKAGES}/from_a_folder.py": "",
    f"{PACKAGES}/from_a_folder-1.dist-info/RECORD": "from_a_folder.py,,",
    f"{PACKAGES}/from_a_folder-1.dist-info/direct_url.json": "{}",
}


def write(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)


@contextmanager
def working_in(folder):
    """Afterwards the folder's modules are forgotten, as by another process."""
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(folder)
        patch.setattr(sys, "dont_write_bytecode", True)
        for each in (PACKAGES, "elsewhere", "."):
            patch.syspath_prepend(folder / each)
        before = set(sys.modules)
        yield
        tops = {Path(name).parts[0].removesuffix(".py") for name in PROJECT}
        for name in sys.modules.keys() - before:
            if name.partition(".")[0] in {*tops, "released", "from_a_folder", "editable"}:
                del sys.modules[name]


def parts(function):
    return FunctionAgent(function, 1).describe()["imports"]


def parts_in(folder):
    with working_in(folder):
        return parts(imported("entry:agent"))


@pytest.mark.parametrize(
    ("file", "changed"),
    [
        ("entry.py", "module entry"),
        ("shop/__init__.py", "module shop"),
        ("shop/deep/rules.py", "module shop.deep.rules"),
        ("lazier.py", "module lazier"),
        ("by_name.py", "module by_name"),
        ("elsewhere/editable/__init__.py", "module editable"),
        (f"{PACKAGES}/from_a_folder.py", "module from_a_folder"),
        (f"{PACKAGES}/released-1.dist-info/METADATA", "package released"),
        (f"{PACKAGES}/dep-1.dist-info/METADATA", "package dep"),
        ("prompts/system.md", "file prompts/system.md"),
        ("prompts/one.txt", "file prompts/one.txt"),
        ("shop/settings.json", "file settings.json"),
        ("lazy.md", "file lazy.md"),
        ("shop/unused.py", None),
        ("calls.log", None),
        ("notes.txt", None),
        (f"{PACKAGES}/other-1.dist-info/METADATA", None),
    ],
)
def test_an_edit_changes_just_the_part_that_it_is_to(tmp_path, file, changed):
    write(tmp_path, PROJECT)
    before = parts_in(tmp_path)
    write(tmp_path, {file: PROJECT[file] + (".1" if file.endswith("METADATA") else "\n")})
    after = parts_in(tmp_path)
    assert {name for name, _ in before.items() ^ after.items()} == {changed} - {None}


def test_it_depends_on_neither_the_folder_nor_what_was_imported_first(tmp_path):
    write(tmp_path / "a", PROJECT)
    shutil.copytree(tmp_path / "a", tmp_path / "b" / "c")
    with working_in(tmp_path / "b" / "c"):
        for name in ("shop.unused", "by_name", "entry"):
            importlib.import_module(name)
        moved = parts(imported("entry:agent"))
    assert moved == parts_in(tmp_path / "a")


def test_a_module_that_was_edited_and_not_reloaded_passes_for_neither_version(tmp_path):
    write(tmp_path, PROJECT)
    with working_in(tmp_path):
        old = parts(imported("entry:agent"))
        write(tmp_path, {"shop/deep/rules.py": "RULES = [1]"})
        between = parts(imported("entry:agent"))
    assert between not in (old, parts_in(tmp_path))


def test_the_command_does_not_resume_after_an_edit_to_an_imported_module(lab):
    files = {"mine.py": "from helper import agent", "helper.py": "import turns\n"}
    files["helper.py"] += "def agent(messages, tools): return turns.DONE"
    write(lab.folder, files | {"turns.py": f"DONE = {DONE}"})
    command = ("run", "study.yaml", "--model", "python/mine:agent", "--out", lab.path)
    lab.beacon(*command)
    lab.beacon(*command)
    write(lab.folder, {"turns.py": "DONE = None"})
    assert "module turns" in lab.beacon(*command, status=2).err


def closure(setting):
    async def agent(messages, tools):
        return setting and DONE

    return agent


async def with_setting(messages, tools, setting):
    return DONE


@dataclass
class Counting:
    setting: object
    calls: int = 0

    async def __call__(self, messages, tools):
        self.calls += 1
        return DONE


def in_a_notebook(setting):
    cells = {"__name__": "notebook", "SETTING": setting}
    exec("def helper(): return SETTING", cells)
    exec("async def agent(messages, tools): return helper()", cells)
    return cells["agent"]


def with_a_property(setting, decorator):
    cells = {"__name__": "notebook", "SETTING": setting, "decorator": decorator}
    source = "class Agent:\n @decorator\n def prompt(self): return SETTING\n"
    exec(source + " def __call__(self, messages, tools): return self.prompt", cells)
    return cells["Agent"]()


@pytest.mark.parametrize(
    "make",
    [
        partial(with_a_property, decorator=property),
        partial(with_a_property, decorator=cached_property),
        lambda setting: closure(string.Template(setting)),
        lambda setting: closure(jinja2.Template(setting)),
        closure,
        Counting,
        in_a_notebook,
        lambda setting: Counting(setting).__call__,
        lambda setting: partial(with_setting, setting=setting),
        lambda setting: closure(closure({"nested": [setting]})),
    ],
)
def test_functions_that_differ_only_in_a_setting_are_told_apart(make):
    assert parts(make("a")) == parts(make("a")) != parts(make("b"))


def test_other_settings_differ_too_but_a_key_may_be_changed():
    assert parts(closure(Path("a/prompt.md"))) != parts(closure(Path("b/prompt.md")))
    assert parts(closure(lambda: 1)) != parts(closure(lambda: 2))
    assert parts(closure({"api_key": "a"})) == parts(closure({"api_key": "b"}))


def test_state_from_a_run_is_no_change_and_a_new_setting_is_one(lab):
    study, agent = beaconlab.Study(lab.folder / "w0.yaml", repetitions=3), Counting("a")
    study.run(agent, out=lab.path, limit=1)
    study.run(agent, out=lab.path, limit=2)
    assert agent.calls == 2
    assert study.run(Counting("a"), out=lab.path).trials().height == 3
    agent.setting = "b"
    with pytest.raises(beaconlab.InputError, match="settings"):
        study.run(agent, out=lab.path)
