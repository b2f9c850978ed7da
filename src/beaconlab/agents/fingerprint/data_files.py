"""The files that an agent's modules read as they are imported, such as its prompt.

They are found in the source, since a program may have imported a module before Beacon could watch.
For each statement that runs at import and reads a file, its strings are tried as paths.
"""

import ast
import glob
import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from contextlib import suppress
from pathlib import Path

from beaconlab.agents.fingerprint.modules import Module

MOST_FOLDERS_UP, MOST_FOLDERS_DOWN = 3, 4
_READS = re.compile(r"(^|_)(read|load|open)(_|$|lines)|from_(file|path|yaml)|get_(template|data)")
_PATH = re.compile(r"[^\n\0]{1,250}")
_Function = ast.FunctionDef | ast.AsyncFunctionDef
_Placed = tuple[ast.AST, Module]


def files_read(modules: Collection[Module]) -> dict[str, Path]:
    """By their paths as the code writes them, which do not depend on where the folder is."""
    program, found = _Program(modules), dict[str, Path]()
    written = {file for _, file in _files_in(program.writes(), Path.cwd())}
    for module in sorted(modules):
        folder, read = module.file.parent, list[tuple[str, Path]]()
        for statement in _run_at_import(module.tree.body):
            used = program.used_by(statement, module)
            if any(_is_read(node) for node, _ in used):
                read += _files_in(used, folder)
        for name, file in (each for each in read if each[1] not in written):
            # Two packages may each have a file of one name.
            found[name if found.get(name, file) == file else f"{module.name}/{name}"] = file
    return found


def _files_in(used: list[_Placed], folder: Path) -> Iterator[tuple[str, Path]]:
    texts = {text for node, _ in used if (text := _path_in(node))}
    texts |= {each.lstrip("/") for each in texts}  # As in `HERE + "/prompt.md"`.
    return _files_named(texts, [folder, *sorted({each.file.parent for _, each in used})])


class _Program:
    """Looks a name up in all the modules at once, to find too much rather than too little."""

    def __init__(self, modules: Iterable[Module]) -> None:
        self._values = defaultdict[str, list[_Placed]](list)
        self._bodies = defaultdict[str, list[_Placed]](list)
        self._writes: list[_Placed] = []
        for module in modules:
            for statement in _run_at_import(module.tree.body):
                match statement:
                    case ast.Assign([target, *_], value) | ast.AnnAssign(target, _, value) if value:
                        self._values[_name_of(target)].append((value, module))
            for node in ast.walk(module.tree):
                if isinstance(node, _Function | ast.ClassDef):
                    self._bodies[node.name] += ((each, module) for each in _run_by_calling(node))
                elif _is_write(node):
                    self._writes.append((node, module))

    def writes(self) -> list[_Placed]:
        """The nodes that may name a file which the agent writes."""
        inner = (
            (each, module) for call, module in self._writes for each in ast.iter_child_nodes(call)
        )
        return [placed for each, module in inner for placed in self.used_by(each, module)]

    def used_by(self, statement: ast.AST, module: Module) -> list[_Placed]:
        """Its nodes, with those of the functions that it calls and the constants that it names."""
        used, seen, waiting = list[_Placed](), set[ast.AST](), [(statement, module)]
        while waiting:
            node, place = waiting.pop()
            if node in seen or isinstance(node, _Function | ast.Lambda) or _is_write(node):
                continue
            seen.add(node)
            used.append((node, place))
            waiting += ((child, place) for child in ast.iter_child_nodes(node))
            waiting += self._values.get(_name_of(node), ()) if _is_load(node) else ()
            if isinstance(node, ast.Call):
                waiting += self._bodies.get(_name_of(node.func), ())
        return used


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


def _name_of(node: ast.AST) -> str:
    return str(getattr(node, "attr", getattr(node, "id", "")))


def _is_load(node: ast.AST) -> bool:
    return isinstance(node, ast.Name | ast.Attribute) and isinstance(node.ctx, ast.Load)


def _is_read(node: ast.AST) -> bool:
    return isinstance(node, ast.Call) and bool(_READS.search(_name_of(node.func)))


def _is_write(node: ast.AST) -> bool:
    """What an agent writes, such as its log, is no part of it."""
    if not isinstance(node, ast.Call):
        return False
    name, given = _name_of(node.func), [*node.args, *(each.value for each in node.keywords)]
    modes = (str(each.value) for each in given if isinstance(each, ast.Constant))
    opens_to_write = name == "open" and any(re.fullmatch(r"[wax][bt+]*", m) for m in modes)
    return opens_to_write or name.endswith(("write_text", "write_bytes", "touch", "FileHandler"))


def _path_in(node: ast.AST) -> str | None:
    """A string that could be a path or a pattern. In an f-string, each field may be anything."""
    match node:
        case ast.Constant(str() as text):
            pass
        case ast.JoinedStr(parts):
            text = "".join(str(p.value) if isinstance(p, ast.Constant) else "*" for p in parts)
            text = text.removeprefix("*/")  # The folder that it starts from is looked for anyway.
        case _:
            return None
    return text if _PATH.fullmatch(text) and re.search(r"\w", text) else None


def _files_named(texts: Collection[str], folders: list[Path]) -> Iterator[tuple[str, Path]]:
    """Each text is looked for beside the code and in the working folder, and a name further up."""
    near = [*dict.fromkeys([*folders, Path.cwd()])]
    levels = [near, *([folder] for folder in folders[0].parents[:MOST_FOLDERS_UP])]
    for text in sorted(texts):
        for bases in levels[:1] if "*" in text else levels:
            if found := [each for base in bases for each in _matches(base, text, texts)]:
                yield from found
                break


def _matches(base: Path, text: str, texts: Collection[str]) -> Iterator[tuple[str, Path]]:
    """The other texts may name the folders on the way, as in `HERE / "prompts" / "system.md"`."""
    ways = [Path()]
    for way in ways:
        for inner in (way / each for each in sorted(texts) if len(way.parts) < MOST_FOLDERS_DOWN):
            with suppress(OSError):  # Most strings are no paths, and some are too long for one.
                ways += [inner] if inner not in ways and (base / inner).is_dir() else []
    # A pattern at the top of a project would match files that have nothing to do with the agent.
    for way in ways[1:] if ways[1:] and text.startswith("*") else ways:
        for match in sorted(glob.glob(text, root_dir=base / way)):  # noqa: PTH207 - may be absolute
            written, file = way / match, base / way / match
            if file.is_file() and not file.name.startswith(".env"):  # A key may be changed.
                yield file.name if written.is_absolute() else written.as_posix(), file
