"""`pyproject.toml` declares every package that the source imports."""

import ast
import re
import sys
import tomllib
from importlib.metadata import packages_distributions
from pathlib import Path

ROOT = Path(__file__).parent.parent


def normal(requirement):
    return re.sub(r"[_.]", "-", re.split(r"[^\w.-]", requirement)[0]).lower()


def test_every_imported_package_is_declared_with_a_lower_bound():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    extras = (each for name, each in project["optional-dependencies"].items() if name != "dev")
    requirements = [each for group in (project["dependencies"], *extras) for each in group]
    assert [each for each in requirements if ">=" not in each] == []

    imported = set()
    for file in (ROOT / "src").rglob("*.py"):
        for node in ast.walk(ast.parse(file.read_bytes())):
            if isinstance(node, ast.Import):
                imported.update(each.name.partition(".")[0] for each in node.names)
            elif isinstance(node, ast.ImportFrom) and not node.level:
                imported.add(node.module.partition(".")[0])
    declared, providers = set(map(normal, requirements)), packages_distributions()
    foreign = imported - sys.stdlib_module_names - {"beaconlab"}
    assert {each for each in foreign if declared.isdisjoint(map(normal, providers[each]))} == set()
