"""Turns whatever a user gives as a study into a design, and loads the code that judges a run."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from beaconlab.built_in import DESKS
from beaconlab.errors import InputError
from beaconlab.files.reading import YamlFile, built_ins
from beaconlab.rules.policy import RulesLoader
from beaconlab.scenarios import load as python
from beaconlab.scenarios.scenario import Scenario, loaded_scenario
from beaconlab.study.design import Design

Source = str | os.PathLike[str] | Scenario


def load_design(source: Source, allow_code: bool = False) -> Design:
    """To name a Python file is to allow its code. One in a study file needs `allow_code`."""
    if isinstance(source, Scenario):
        return python.design_of(source)
    if python.is_python(name := os.fspath(source)):
        return python.design_of(python.load_scenario(Path(name)))
    if names_python(name):
        return python.design_of_study(YamlFile(_study_file(name)), allow_code)
    from beaconlab.finite.study import load  # It is slow to import, and a scenario does without.

    return load.load_design(name)


def names_python(name: str) -> bool:
    """Whether this is a Python scenario, or a study file that names one."""
    if python.is_python(name):
        return True
    return (path := _study_file(name)).is_file() and python.has_python_scenario(YamlFile(path))


def _study_file(name: str) -> Path:
    built_in = built_ins("studies")
    path = built_in.get(name, Path(name))
    return path if path.is_file() else built_in.get(name.casefold(), path)


def load_code(manifest: Mapping[str, Any], code: RulesLoader) -> object:
    """Load the rules or the scenario that judged a run. They stay while the result is held."""
    policy = manifest.get("policy") or {}
    if "scenario" not in policy:
        return code.of_run(manifest)
    named: Any = code.named
    if policy["scenario"] == DESKS and not policy["file"]:
        if named is not None:
            raise InputError("This run is of the built-in desks. Leave out --rules.")
        return None
    if named is None and (scenario := loaded_scenario(policy["hash"])):
        return scenario
    if named is None and not (code.allow_code and policy["file"]):
        raise InputError(
            f"This needs the run's scenario, {policy['file'] or policy['scenario']}, which would "
            "run code on this machine. If you trust it, give it as --rules, or add --allow-code."
        )
    given = policy["file"] if named is None else named
    if not isinstance(given, Scenario | str | os.PathLike):
        raise InputError("This run is of a scenario. Give that, or its file, in place of rules.")
    scenario = given if isinstance(given, Scenario) else python.load_scenario(Path(given))
    if scenario.hash != policy["hash"]:
        raise InputError(
            f"{scenario.name}, or a module that it imports, has changed since the run, so its keys "
            "may have too. Restore it, or run it again."
        )
    scenario.register()
    return scenario
