"""The share of mutants of `checker` and `scoring` that the tests kill.

mutmut passes over decorated functions, and those include the search itself. So it is run on a copy
in which each decorator is applied by assignment. Arguments go to `mutmut run`.
"""

import ast
import json
import shutil
import subprocess
import sys
from collections import Counter
from pathlib import Path

COPY = Path(".mutants")
PACKAGES = ("checker", "scoring")
TARGET = 0.9
FAILED, TIMED_OUT = 1, 36


class Undecorated(ast.NodeTransformer):
    def visit_FunctionDef(self, node: ast.FunctionDef) -> list[ast.stmt]:
        applied = [ast.unparse(each) for each in reversed(node.decorator_list)]
        if {*applied} <= {"classmethod", "staticmethod"}:
            return [node]
        node.decorator_list = []
        lines = "\n".join(f"{node.name} = {each}({node.name})" for each in applied)
        return [node, *ast.parse(lines).body]


def copy() -> None:
    for folder in ("src", "tests", "examples"):
        skipped = shutil.ignore_patterns("__pycache__")
        shutil.copytree(folder, COPY / folder, ignore=skipped, dirs_exist_ok=True)
    shutil.copy("pyproject.toml", COPY)
    for package in PACKAGES:
        for path in (COPY / "src/beaconlab" / package).glob("*.py"):
            path.write_text(ast.unparse(Undecorated().visit(ast.parse(path.read_text()))))


def main() -> None:
    copy()
    subprocess.run([sys.executable, "-m", "mutmut", "run", *sys.argv[1:]], cwd=COPY, check=True)
    total: Counter[int | None] = Counter()
    for package in PACKAGES:
        statuses = Counter(
            status
            for path in (COPY / "mutants/src/beaconlab" / package).glob("*.meta")
            for status in json.loads(path.read_text())["exit_code_by_key"].values()
        )
        total += statuses
        print(f"{package}: {summary(statuses)}")
    print(f"Both: {summary(total)}. Target: {TARGET:.0%}.")
    raise SystemExit(total[FAILED] + total[TIMED_OUT] < TARGET * total.total())


def summary(statuses: Counter[int | None]) -> str:
    """A mutant that no test reaches counts as a survivor."""
    killed, count = statuses[FAILED] + statuses[TIMED_OUT], statuses.total()
    return f"{killed} of {count} killed ({killed / count:.1%}), {statuses[TIMED_OUT]} by time limit"


if __name__ == "__main__":
    main()
