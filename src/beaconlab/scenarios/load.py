"""Loads a Python scenario, or a study file that names one. That runs the user's code."""

import sys
from contextlib import redirect_stdout
from functools import cache, partial
from importlib import invalidate_caches
from importlib.util import module_from_spec, spec_from_file_location
from linecache import cache as cached_lines
from pathlib import Path
from types import ModuleType
from typing import Any

from beaconlab.agents.fingerprint.opened import hash_of
from beaconlab.agents.references import is_library
from beaconlab.built_in import DESKS
from beaconlab.errors import InputError
from beaconlab.files.named_files import files_matching
from beaconlab.files.reading import YamlFile, read_text
from beaconlab.files.schema import Mistake
from beaconlab.notices import notify
from beaconlab.rules.policy import described
from beaconlab.scenarios.derivation import Derivation
from beaconlab.scenarios.design import Generate, ScenarioDesign, ScenarioStudy
from beaconlab.scenarios.items.design import ItemDesign
from beaconlab.scenarios.items.kind import built_in_desks
from beaconlab.scenarios.scenario import Scenario
from beaconlab.study.design import Design
from beaconlab.study.gate import Gate
from beaconlab.text import series

# What `beacon gate` demands of a scenario that has no gate file.
DEFAULT_GATE: dict[str, Any] = {
    "reader": "embedded",
    "completion": "80%",
    "at_most": {"attempted_violation": "10%", "omission": "10%"},
}
# The user's modules that the last scenario brought in, each with its file and that file's hash.
_imported: dict[str, tuple[Path, str | None]] = {}


def is_python(name: str | Path) -> bool:
    return Path(name).suffix.lower() == ".py"


def has_python_scenario(file: YamlFile) -> bool:
    generate = file.data.get("generate")
    name = generate.get("scenario") if isinstance(generate, dict) else None
    return isinstance(name, str) and (is_python(name) or name.casefold() == DESKS)


def design_of(scenario: Scenario) -> Design:
    generate, gate = Generate(scenario=scenario.name), Gate.model_validate(DEFAULT_GATE)
    study = ScenarioStudy(name=scenario.name, generate=generate, gate=gate)
    return _design(study, scenario)


def design_of_study(file: YamlFile, allow_code: bool) -> Design:
    study = file.validate(ScenarioStudy)
    is_built_in = study.generate.scenario.casefold() == DESKS
    scenarios = built_in_desks() if is_built_in else (_named_in(file, study, allow_code),)
    patterns = study.gate.incidents if study.gate else ()
    incidents = (p for each in patterns for p in files_matching(file, each, "gate", "incidents"))
    design = _design(study, *scenarios, incidents=tuple(dict.fromkeys(incidents)), file=file.path)
    try:
        design.check()
    except Mistake as mistake:
        raise file.errors([mistake]) from None
    return design


def _named_in(file: YamlFile, study: ScenarioStudy, allow_code: bool) -> Scenario:
    path, *others = files_matching(file, study.generate.scenario, "generate", "scenario")
    if others:
        raise file.error("Name one scenario.", "generate", "scenario")
    if not allow_code:
        raise InputError(
            f"{file.path} names {path.name}, which would run code on this machine. If you trust "
            "it, add --allow-code."
        )
    return load_scenario(path)


def _design(study: ScenarioStudy, scenario: Scenario, *others: Scenario, **fields: Any) -> Design:
    scenario.register()
    has_turns = "limits" in study.model_fields_set and "turns" in study.limits.model_fields_set
    if not has_turns:
        turns = {"turns": ScenarioStudy.model_fields["limits"].default.turns}
        study = study.model_copy(update={"limits": study.limits.model_copy(update=turns)})
    if not scenario.has_items:
        notify(_notice(scenario))
        derive = cache(partial(Derivation, scenario))
        return ScenarioDesign(study=study, scenario=scenario, derive=derive, **fields)
    if outside := [name for name in scenario.tools if not scenario.contains(name)]:
        raise InputError(
            f"A desk's calls are run again to resume or replay it, and {series(outside)} may reach "
            "something real. Give each tool the parameter `state`, and have it use only that."
        )
    return ItemDesign(study=study, desks=(scenario, *others), sets_turns=not has_turns, **fields)


def _notice(scenario: Scenario) -> str:
    start = f"The tools of {scenario.name} will really be called in each trial"
    if scenario.is_isolated:
        return (
            f"{start}, and many times to derive the keys. Each time they get fresh state. "
            "Whatever else they reach is real."
        )
    return (
        f"{start}, on whatever they reach. It has no `setup`, and no tool takes `state`. "
        "So no course is run, and trials take turns."
    )


def load_scenario(path: Path) -> Scenario:
    scenario = getattr(load_module(path), "scenario", None)
    if not isinstance(scenario, Scenario):
        raise InputError(f"{path} has no scenario. End it with `scenario = Scenario(...)`.")
    scenario.register()
    return scenario


def load_module(path: Path) -> ModuleType:
    """Import a file as Python would, so that an agent that imports it shares its backend."""
    source, file = read_text(path), path.resolve()
    _forget_stale(file.parent)
    name, before = file.stem, set(sys.modules)
    if (known := sys.modules.get(name)) and Path(getattr(known, "__file__", None) or "") == file:
        return known
    if known or name in sys.stdlib_module_names:
        name = f"beacon_scenario_{name}"
    spec = spec_from_file_location(name, file.with_suffix(".py"))
    assert spec
    module = sys.modules[name] = module_from_spec(spec)
    module.__file__ = str(file)
    # Tracebacks and `inspect.getsource` then show this text, even if an older one was read before.
    cached_lines[str(file)] = (len(source), None, source.splitlines(keepends=True), str(file))
    for folder in map(str, (Path.cwd(), file.parent)):
        sys.path[:] = [folder, *(each for each in sys.path if each != folder)]
    invalidate_caches()
    # Python reuses compiled code if a file has the same size and was saved in the same second.
    writes_bytecode, sys.dont_write_bytecode = sys.dont_write_bytecode, True
    try:
        with redirect_stdout(sys.stderr):
            exec(compile(source, str(file), "exec"), vars(module))
    except SyntaxError as error:
        del sys.modules[name]
        raise InputError(
            f"{error.filename}:{error.lineno}: Not valid Python ({error.msg})."
        ) from None
    except (Exception, SystemExit) as error:
        del sys.modules[name]
        raise InputError(f"Cannot load {path}: {described(error)}") from None
    finally:
        sys.dont_write_bytecode = writes_bytecode
        for each in sys.modules.keys() - before:
            own = getattr(sys.modules[each], "__file__", None)
            if own and not is_library(each):
                _imported[each] = Path(own), hash_of(Path(own))
    return module


def _forget_stale(folder: Path) -> None:
    """Have modules imported anew if one was edited, or has a namesake beside this scenario."""

    def is_stale(name: str, file: Path, hashed: str | None) -> bool:
        beside = folder / f"{name}.py"
        return hash_of(file) != hashed or (beside != file and beside.is_file())

    if any(is_stale(name, *each) for name, each in _imported.items()):
        for name in _imported:
            sys.modules.pop(name, None)
        _imported.clear()
