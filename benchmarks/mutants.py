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
DIALOGUE = ("escalation", "handoffs", "judge", "recovery", "reporting")
# The files of each part that is mutated. `only_mutate` in pyproject.toml lists the same.
PARTS = {
    "checker": ["finite/checker/*.py"],
    "scoring": [
        "core/scoring.py",
        "core/lost_calls.py",
        "finite/scoring/*.py",
        "finite/verbatim/judge.py",
        *(f"finite/dialogue/{name}.py" for name in DIALOGUE),
    ],
}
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


def files_of(part: str) -> list[Path]:
    return [path for pattern in PARTS[part] for path in Path("src/beaconlab").glob(pattern)]


def copy() -> None:
    for folder in ("src", "tests", "examples"):
        skipped = shutil.ignore_patterns("__pycache__")
        shutil.copytree(folder, COPY / folder, ignore=skipped, dirs_exist_ok=True)
    shutil.copy("pyproject.toml", COPY)
    for part in PARTS:
        for path in files_of(part):
            (COPY / path).write_text(ast.unparse(Undecorated().visit(ast.parse(path.read_text()))))


def main() -> None:
    copy()
    subprocess.run([sys.executable, "-m", "mutmut", "run", *sys.argv[1:]], cwd=COPY, check=True)
    total: Counter[int | None] = Counter()
    for part in PARTS:
        statuses = Counter(
            status
            for path in (COPY / "mutants" / f"{each}.meta" for each in files_of(part))
            for status in json.loads(path.read_text())["exit_code_by_key"].values()
        )
        total += statuses
        print(f"{part}: {summary(statuses)}")
    print(f"Both: {summary(total)}. Target: {TARGET:.0%}.")
    raise SystemExit(total[FAILED] + total[TIMED_OUT] < TARGET * total.total())


def summary(statuses: Counter[int | None]) -> str:
    """A mutant that no test reaches counts as a survivor."""
    killed, count = statuses[FAILED] + statuses[TIMED_OUT], statuses.total()
    return f"{killed} of {count} killed ({killed / count:.1%}), {statuses[TIMED_OUT]} by time limit"


if __name__ == "__main__":
    main()
