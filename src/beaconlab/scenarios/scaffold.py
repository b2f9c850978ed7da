"""Writes a working scenario from the user's prompt and a module of tools, for `beacon new`."""

import inspect
import os
import re
from collections.abc import Iterator
from contextlib import closing
from dataclasses import dataclass
from itertools import islice, product
from pathlib import Path
from string import Template
from types import ModuleType
from typing import Any

from beaconlab.core.prose.reading import is_lookup
from beaconlab.core.sentences import sentences
from beaconlab.errors import InputError
from beaconlab.files.named_files import read_prompt
from beaconlab.files.reading import DATA
from beaconlab.notices import notify
from beaconlab.rules.ready_made import one_call_at_a_time
from beaconlab.rules.results import has_succeeded
from beaconlab.scenarios.backend import Backend
from beaconlab.scenarios.case import Case
from beaconlab.scenarios.changes import keys_in, leaves_of
from beaconlab.scenarios.course import Call
from beaconlab.scenarios.load import load_module
from beaconlab.scenarios.scenario import Scenario
from beaconlab.scenarios.states import Json
from beaconlab.scenarios.tools import Arguments, Tool
from beaconlab.text import for_terminal, words_of

MOST_TRIES = 40  # Of arguments for one tool.
_OF_DATA = re.compile(r"state|data|db|seed|setup|store|initial", re.I)
_EXAMPLES: dict[str, Any] = {
    "integer": 1,
    "number": 1.0,
    "boolean": True,
    "array": [],
    "object": {},
}


@dataclass
class _Toolbox:
    """What a module has to offer, each by the name of its variable."""

    module: ModuleType
    tools: dict[str, Tool]
    data: str | None  # A dict that looks like a starting state.
    setup: str | None  # A function that looks as if it makes one.


def scaffold(path: Path, prompt: Path, tools: Path) -> str:
    if not (text := read_prompt(prompt, path)).strip():
        raise InputError(f"{prompt} is empty. Give the file with your agent's system prompt.")
    if not (name := tools.stem).isidentifier() or path.stem == name:
        raise InputError(f"A scenario could not import {tools.name}. Give that another name.")
    if not (box := _toolbox(load_module(tools))).tools:
        raise InputError(f"{tools} defines no function. Give the file that has your agent's tools.")
    call = _first_call(box, text)
    details = ", ".join(f"{name} {value}" for name, value in call.arguments.items()) if call else ""
    asked = call and f"Please {' '.join(words_of(call.tool))}{f': {details}' if details else ''}."
    folder, prompt_path = (Path(os.path.relpath(e, path.parent)) for e in (tools.parent, prompt))
    is_beside = folder == Path()
    return Template((DATA / "starters" / "scenario.py.txt").read_text(encoding="utf-8")).substitute(
        file=path.name,
        system="" if is_beside else "import sys\n",
        search="" if is_beside else f"sys.path.insert(0, str(HERE / {folder.as_posix()!r}))\n",
        module=name,
        prompt=repr(prompt_path.as_posix()),
        sentences="".join(f"#   {for_terminal(each.text)}\n" for each in sentences(text)),
        guarded=repr(call.tool if call else _acts_first(box)[0].name),
        state=f"{name}.{box.data}" if box.data else "{}",
        request=repr(asked or "Hello. What can you do for me?"),
        course=f"[Confirm(), {call!r}]"
        if call
        else "[Say('I can look things up and change them.')]",
        tools="".join(f"        {name}.{each},\n" for each in box.tools),
        setup=f"    setup={name}.{box.setup},\n" if box.setup else "",
    )


def _toolbox(module: ModuleType) -> _Toolbox:
    public = {name: each for name, each in vars(module).items() if not name.startswith("_")}
    own = {
        n: f for n, f in public.items() if inspect.isfunction(f) and f.__module__ == module.__name__
    }
    takes_state = any("state" in [*inspect.signature(f).parameters][:1] for f in own.values())
    makers = [
        n for n, f in own.items() if _OF_DATA.search(n) and not inspect.signature(f).parameters
    ]
    dicts = [n for n, each in public.items() if _OF_DATA.search(n) and isinstance(each, dict)]
    if listed := next((n for n in ("TOOLS", "tools") if isinstance(public.get(n), list)), None):
        names = {id(each): name for name, each in public.items()}
        given = {names.get(id(e), f"{listed}[{n}]"): e for n, e in enumerate(public[listed])}
    else:
        given = {
            name: each
            for name, each in public.items()
            if (name in own and not (takes_state and name in makers))
            or type(each).__name__.endswith("Tool")
        }
    tools = {name: each if isinstance(each, Tool) else Tool(each) for name, each in given.items()}
    takes_state |= any(each.takes_state for each in tools.values())
    setup = next(iter(makers), None) if takes_state else None
    return _Toolbox(module, tools, None if setup else next(iter(dicts), None), setup)


def _acts_first(box: _Toolbox) -> list[Tool]:
    return sorted(box.tools.values(), key=lambda each: is_lookup(each.name))


def _first_call(box: _Toolbox, prompt: str) -> Call | None:
    """A call for the first course. Where tools take `state`, one that is seen to work on a copy."""
    case = Case(state=getattr(box.module, box.data) if box.data else {}, request="Hello.")
    setup = getattr(box.module, box.setup) if box.setup else None
    scenario = Scenario(prompt, box.tools.values(), [one_call_at_a_time()], case, setup=setup)
    acts = [each for each in _acts_first(box) if not is_lookup(each.name)]
    if not scenario.is_isolated:
        return next((Call(each.name, **next(_arguments(each, {}))) for each in acts), None)
    notify("The tools that take `state` will really be called now, on copies of it.")
    with closing(Backend(scenario, case)) as backend:
        start = backend.start
    for tool in (each for each in acts if each.takes_state):
        for given in islice(_arguments(tool, start), MOST_TRIES):
            with closing(Backend(scenario, case)) as backend:
                result = backend.call(tool, given)
                if not result.has_raised and has_succeeded(result.text, False, tool.name):
                    return Call(tool.name, **given)
    return None


def _arguments(tool: Tool, state: Json) -> Iterator[Arguments]:
    """Likely arguments: the state's ids, and its values under a like name."""
    schema = tool.definition.parameters
    names = [each for each in schema.get("required", ()) if each.isidentifier()]
    options = []
    for name in names:
        own = schema["properties"].get(name)
        own = own if isinstance(own, dict) else {}
        stems = {*words_of(name)} - {"id"}
        alike = [
            v for key, v in leaves_of(state) if isinstance(v, str) and {*words_of(key)} & stems
        ]
        ids = [each for each in keys_in(state) if any(map(str.isdigit, each))]
        texts = [*dict.fromkeys([*alike, *ids])][:6] or [f"{name[:1].upper()}1"]
        kind = str(own.get("type"))
        options.append(own.get("enum") or ([_EXAMPLES[kind]] if kind in _EXAMPLES else texts))
    return (dict(zip(names, each, strict=True)) for each in product(*options))
