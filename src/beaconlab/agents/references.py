"""What a function's code refers to, read from its bytecode without running it."""

import dis
import sys
import sysconfig
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from pathlib import Path
from types import CodeType, FunctionType
from typing import Any


def names_in(code: CodeType) -> set[str]:
    """The globals and attributes that the code and its inner functions name."""
    return {name for each in _with_inner(code) for name in each.co_names}


def globals_of(function: FunctionType) -> dict[str, Any]:
    steps = (step for code in _with_inner(function.__code__) for step in dis.get_instructions(code))
    read = {step.argval for step in steps if step.opname in ("LOAD_GLOBAL", "LOAD_NAME")}
    return {name: function.__globals__[name] for name in read & function.__globals__.keys()}


def imports_in(code: CodeType) -> Iterator[str]:
    """The modules that the code imports. `from a import b` gives `a` and `a.b`."""
    module = ""
    for step in (step for each in _with_inner(code) for step in dis.get_instructions(each)):
        if step.opname == "IMPORT_NAME":
            yield (module := step.argval)
        elif step.opname == "IMPORT_FROM":
            yield f"{module}.{step.argval}"


def closure_of(function: FunctionType) -> dict[str, Any]:
    found = {}
    for name, cell in zip(function.__code__.co_freevars, function.__closure__ or (), strict=True):
        with suppress(ValueError):  # The enclosing function has not set the variable yet.
            found[name] = cell.cell_contents
    return found


@cache
def can_await(code: CodeType) -> bool:
    return any(step.opname == "SEND" for step in dis.get_instructions(code))


def is_library(module_name: str | None) -> bool:
    """Whether a module that has been imported is part of Python, of Beacon or of a package."""
    name = module_name or ""
    file = getattr(sys.modules.get(name), "__file__", None)
    if name.partition(".")[0] == "beaconlab":
        return True
    if file is None:
        return name.partition(".")[0] in sys.stdlib_module_names
    return name != "__main__" and (is_standard(file) or packages_folder(file) is not None)


@cache
def packages_folder(file: str) -> Path | None:
    folders = (p for p in Path(file).parents if p.name in ("site-packages", "dist-packages"))
    return next(folders, None)


@cache
def is_standard(file: str) -> bool:
    folders = (Path(sysconfig.get_path("stdlib")), Path(sys.base_exec_prefix, "DLLs"))
    return any(map(Path(file).is_relative_to, folders)) and not packages_folder(file)


def _with_inner(code: CodeType) -> Iterator[CodeType]:
    yield code
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _with_inner(constant)
