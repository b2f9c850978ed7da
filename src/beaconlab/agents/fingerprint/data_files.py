"""Finds the files that an agent reads, such as its prompt, by analysing its source.

Watching it open files (`opened.py`) is not enough: it may have read a file before Beacon started,
and the fingerprint is needed before the first call, to name the run file. So wherever the code
reads a file, every string that it uses there is tried as a path.
"""

import ast
import glob
import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from contextlib import suppress
from functools import cache
from pathlib import Path

from beaconlab.agents.fingerprint.modules import Module, name_of
from beaconlab.agents.fingerprint.opened import PROMPTS_AND_SETTINGS, is_env_file

MAX_CALL_DEPTH = 3
MAX_LEVELS_UP, MAX_LEVELS_DOWN = 3, 4
# If more modules than this define a name, such as `get`, it is looked up only in the module that
# uses it. Following every definition would reach nearly all of a large program.
MAX_DEFINING_MODULES = 3
_READS = re.compile(r"(^|_)(read|load|open)(_|$|lines)|from_(file|path|yaml)|get_(template|data)")
_PATH = re.compile(r"[^\n\0]{1,250}")
_Function = ast.FunctionDef | ast.AsyncFunctionDef
_NodeInModule = tuple[ast.AST, Module]
_Files = list[tuple[str, Path]]
_Definitions = dict[str, dict[Module, list[ast.AST]]]  # By name, then by where it is defined.


def files_read(modules: Collection[Module]) -> dict[str, Path]:
    """The files that the modules read, keyed by the path in the source, so the project can move."""
    program, search, found = _Program(modules), _FileSearch(), dict[str, Path]()

    def files_in(used: list[_NodeInModule], module: Module, prompts_only: bool = False) -> _Files:
        folders = [module.file.parent, *sorted({each.file.parent for _, each in used})]
        texts = {text for node, _ in used if (text := _path_in(node))}
        texts |= {each.lstrip("/") for each in texts}  # As in `HERE + "/prompt.md"`.
        files = search.named_by(texts, folders)
        return [(name, file) for name, file in files if not prompts_only or _is_prompt(name, texts)]

    written = {
        file
        for path, module in program.paths_written
        for _, file in files_in(program.used_by(path, module), module)
    }
    for module in sorted(modules):
        read: _Files = []
        for statement in _run_at_import(module.tree.body):
            used = program.used_by(statement, module)
            if any(_is_read(node) for node, _ in used):
                read += files_in(used, module)
        for function in (each for each in ast.walk(module.tree) if isinstance(each, _Function)):
            if any(map(_is_read, ast.walk(function))):
                used = program.used_by(ast.Module(function.body, []), module)
                # A function may never be called, or may be reading a cache, so only files that
                # look like prompts or settings count.
                read += files_in(used, module, prompts_only=True)
        for name, file in (each for each in read if each[1] not in written):
            # Two packages may each have a file of the same name.
            found[name if found.get(name, file) == file else f"{module.name}/{name}"] = file
    return found


def _is_prompt(name: str, texts: Collection[str]) -> bool:
    # The path must have a folder, or be spelt out in one of the source's strings. Otherwise the
    # pattern from `f"{name}.md"` would match every report that is saved beside the code.
    is_specific = "/" in name or any(text.endswith(name) for text in texts)
    return is_specific and name.endswith(PROMPTS_AND_SETTINGS)


class _Program:
    """Follows names to their definitions by their spelling alone, without resolving imports."""

    def __init__(self, modules: Iterable[Module]) -> None:
        self._values: _Definitions = defaultdict(lambda: defaultdict(list))
        self._bodies: _Definitions = defaultdict(lambda: defaultdict(list))
        self.paths_written: list[_NodeInModule] = []
        for module in modules:
            for statement in _run_at_import(module.tree.body):
                match statement:
                    case ast.Assign([target, *_], value) | ast.AnnAssign(target, _, value) if value:
                        self._values[name_of(target)][module].append(value)
            for node in ast.walk(module.tree):
                if isinstance(node, _Function | ast.ClassDef):
                    self._bodies[node.name][module] += _run_by_calling(node)
                elif isinstance(node, ast.Call) and _is_write(node):
                    self.paths_written += ((each, module) for each in _path_of(node))

    def used_by(self, statement: ast.AST, module: Module) -> list[_NodeInModule]:
        """The statement's nodes, and those of the functions and constants that it uses."""
        used, seen, callees = list[_NodeInModule](), set[ast.AST](), [(statement, module)]
        for _ in range(MAX_CALL_DEPTH + 1):
            waiting, callees = callees, []
            while waiting:
                node, place = waiting.pop()
                if node in seen or isinstance(node, _Function | ast.Lambda) or _is_write(node):
                    continue
                seen.add(node)
                used.append((node, place))
                waiting += ((child, place) for child in ast.iter_child_nodes(node))
                if isinstance(node, ast.Name | ast.Attribute) and isinstance(node.ctx, ast.Load):
                    waiting += _look_up(self._values, node, place)
                if isinstance(node, ast.Call):
                    callees += _look_up(self._bodies, node.func, place)
        return used


def _look_up(definitions: _Definitions, name: ast.AST, module: Module) -> list[_NodeInModule]:
    by_module = definitions.get(name_of(name), {})
    is_common = len(by_module) > MAX_DEFINING_MODULES
    homes = [module] if is_common or (module in by_module and type(name) is ast.Name) else by_module
    return [(node, home) for home in homes for node in by_module.get(home, ())]


def _run_at_import(body: Iterable[ast.AST]) -> Iterator[ast.AST]:
    for node in body:
        match node:
            case ast.FunctionDef() | ast.AsyncFunctionDef():
                yield node.args  # For its defaults.
            case ast.If(ast.Compare(ast.Name("__name__"))):
                pass
            case ast.If() | ast.Try() | ast.ExceptHandler() | ast.ClassDef():
                yield from _run_at_import(ast.iter_child_nodes(node))
            case _:
                yield node


def _run_by_calling(definition: _Function | ast.ClassDef) -> Iterator[ast.AST]:
    if isinstance(definition, ast.ClassDef):
        for each in definition.body:
            if isinstance(each, _Function) and each.name in ("__init__", "__post_init__"):
                yield from _run_by_calling(each)
    else:
        yield from (definition.args, *definition.body)


def _is_read(node: ast.AST) -> bool:
    return isinstance(node, ast.Call) and bool(_READS.search(name_of(node.func)))


def _is_write(node: ast.AST) -> bool:
    """Whether the node writes a file. Such files, like logs, are left out of the fingerprint."""
    if not isinstance(node, ast.Call):
        return False
    name, given = name_of(node.func), [*node.args, *(each.value for each in node.keywords)]
    modes = (str(each.value) for each in given if isinstance(each, ast.Constant))
    opens_to_write = name == "open" and any(re.fullmatch(r"[wax][bt+]*", m) for m in modes)
    return opens_to_write or name.endswith(("write_text", "write_bytes", "touch", "FileHandler"))


def _path_of(write: ast.Call) -> list[ast.expr]:
    """The parts of a write call that name the file. What it writes may mention other files."""
    receiver = [write.func.value] if isinstance(write.func, ast.Attribute) else []
    if not name_of(write.func).endswith(("open", "FileHandler")):
        return receiver
    named = [each.value for each in write.keywords if each.arg in ("file", "filename")]
    return [*receiver, *write.args[:1], *named]


def _path_in(node: ast.AST) -> str | None:
    """The node's string if it could be a path or glob. An f-string's fields become `*`."""
    match node:
        case ast.Constant(str() as text):
            pass
        case ast.JoinedStr(parts):
            text = "".join(str(p.value) if isinstance(p, ast.Constant) else "*" for p in parts)
            text = text.removeprefix("*/")  # In `f"{HERE}/a.md"`, `_FileSearch` guesses `HERE`.
        case _:
            return None
    return text if _PATH.fullmatch(text) and re.search(r"\w", text) else None


class _FileSearch:
    """Finds the files that strings could name. Cached listings quickly rule out most strings."""

    def __init__(self) -> None:
        self._names_in = cache(_names_in)

    def named_by(self, texts: Collection[str], folders: list[Path]) -> Iterator[tuple[str, Path]]:
        """Yield each matching file, as its name in the source and its real path.

        Searches `folders` and the working directory, and then the parents of the first folder.
        """
        near = [*dict.fromkeys([*folders, Path.cwd()])]
        levels = [near, *([folder] for folder in folders[0].parents[:MAX_LEVELS_UP])]
        subfolders = {base: self._subfolders(base, texts) for bases in levels for base in bases}
        for text in sorted(texts):
            for bases in levels[:1] if "*" in text else levels:
                found = [e for base in bases for e in self._matches(base, subfolders[base], text)]
                if found:
                    yield from found
                    break

    def _subfolders(self, base: Path, texts: Collection[str]) -> list[Path]:
        """`base` and its subfolders that the texts name, as in `HERE / "prompts" / "system.md"`.

        The paths are relative to `base`.
        """
        found = [Path()]
        for parent in found:  # Breadth-first: the list grows during the loop.
            if len(parent.parts) >= MAX_LEVELS_DOWN:
                continue
            for text in sorted(each for each in texts if self._may_contain(base / parent, each)):
                with suppress(OSError):  # The text may be too long for a path.
                    if parent / text not in found and (base / parent / text).is_dir():
                        found.append(parent / text)
        return found

    def _matches(self, base: Path, subfolders: list[Path], text: str) -> Iterator[tuple[str, Path]]:
        # If the source names a subfolder, a pattern such as `*.md` is meant for that subfolder. In
        # `base` it would match unrelated files.
        if len(subfolders) > 1 and text.startswith("*"):
            subfolders = subfolders[1:]
        for subfolder in subfolders:
            if not self._may_contain(folder := base / subfolder, text):
                continue
            for match in sorted(glob.glob(text, root_dir=folder)):  # noqa: PTH207 - may be absolute
                written, file = subfolder / match, folder / match
                if file.is_file() and not is_env_file(file):  # API keys may change mid-run.
                    yield file.name if written.is_absolute() else written.as_posix(), file

    def _may_contain(self, folder: Path, text: str) -> bool:
        first = text.partition("/")[0]
        if "*" in first:
            return "." in text or "/" in text  # With neither, it is a message and not a path.
        return first in ("", ".", "..") or first in self._names_in(folder)


def _names_in(folder: Path) -> set[str]:
    with suppress(OSError):
        return {each.name for each in folder.iterdir()}
    return set()
