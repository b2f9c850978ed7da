"""Finds the modules and packages that an agent imports, by parsing its source.

Nothing is imported, and the result does not depend on what is already loaded. So an import inside
a function counts before the function has run, and every process gets the same result.
"""

import ast
import pkgutil
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import cache, lru_cache
from importlib import metadata
from importlib.machinery import ModuleSpec
from importlib.util import find_spec, resolve_name
from pathlib import Path
from typing import NamedTuple

from beaconlab.agents.references import is_standard, packages_folder


class Module(NamedTuple):
    name: str
    file: Path
    package: str  # The base of its relative imports.
    content: bytes

    @property
    def tree(self) -> ast.Module:
        return _parsed(self.content)


@lru_cache(maxsize=1024)
def _parsed(source: bytes) -> ast.Module:
    """The syntax tree, which is empty if the module is compiled or has a syntax error."""
    with suppress(SyntaxError, ValueError):
        return ast.parse(source)
    return ast.Module([], [])


class Imports:
    """Collects the agent's own `modules`, and the `versions` of the installed packages it uses."""

    def __init__(self) -> None:
        self.modules: dict[str, Module] = {}
        self.versions: dict[str, str] = {}
        self._waiting: list[str] = []
        self._followed: set[str] = set()
        self._own_packages: set[str] = set()
        self._spec = cache(self._find_spec)
        self._records = cache(_records_in)

    def add_own(self, name: str, file: Path, package: str) -> None:
        """Add a module that defines the agent. Its package is hashed even if it is installed."""
        self._own_packages.add(name.partition(".")[0])
        self._add(name, file, package)
        self.add([package])

    def add(self, names: Iterable[str]) -> None:
        self._waiting += names
        while self._waiting:
            name = self._waiting.pop()
            if name and name not in self._followed and name.partition(".")[0] != "beaconlab":
                self._followed.add(name)
                self._waiting.append(name.rpartition(".")[0])  # Parent packages are imported too.
                self._follow(name)

    def _follow(self, name: str) -> None:
        spec = self._spec(name)
        if not (spec and spec.has_location and spec.origin) or is_standard(spec.origin):
            return
        is_own = name.partition(".")[0] in self._own_packages
        if not is_own and (released := self._release_with(spec.origin)):
            self._add_version(released)
        else:
            self._add(name, Path(spec.origin), spec.parent or "")

    def _add(self, name: str, file: Path, package: str) -> None:
        if name not in self.modules and file.is_file():
            self.modules[name] = module = Module(name, file, package, file.read_bytes())
            self._waiting += _imported_by(module.tree, package)

    def _add_version(self, distribution: metadata.Distribution) -> None:
        """Record the versions of a distribution and of its unconditional dependencies."""
        fields = distribution.metadata
        name = re.sub(r"[-_.]+", "-", fields["Name"]).lower()
        if name not in self.versions and name != "beaconlab":
            self.versions[name] = fields["Version"]
            for needed in fields.get_all("Requires-Dist") or ():
                if ";" not in needed:
                    with suppress(metadata.PackageNotFoundError):
                        self._add_version(metadata.distribution(re.split(r"[^\w.-]", needed)[0]))

    def _release_with(self, file: str) -> metadata.Distribution | None:
        """The installed release that contains `file`.

        None for an install from a folder or repository, whose code can change within a version.
        """
        if folder := packages_folder(file):
            line = f"\n{Path(file).relative_to(folder).as_posix()},"
            for distribution, record in self._records(folder):
                if line in record:
                    return None if distribution.read_text("direct_url.json") else distribution
        return None

    def _find_spec(self, name: str) -> ModuleSpec | None:
        """Like `importlib.util.find_spec`, except that parent packages are not imported."""
        parent, _, _ = name.rpartition(".")
        if not parent:
            with suppress(ImportError, ValueError):
                return None if name == "__main__" else find_spec(name)
            return None
        above = self._spec(parent)
        folders = (above and above.submodule_search_locations) or ()
        finders = filter(None, map(pkgutil.get_importer, folders))
        found = [spec for finder in finders if (spec := finder.find_spec(name))]
        if regular := next((spec for spec in found if spec.loader), None):
            return regular
        namespace = ModuleSpec(name, None, is_package=True)
        namespace.submodule_search_locations = [
            folder for spec in found for folder in spec.submodule_search_locations or ()
        ]
        return namespace


def _imported_by(tree: ast.Module, package: str) -> Iterator[str]:
    """Every name that may be a module. In `from a import b`, that is `a.b` as well as `a`."""
    for node in ast.walk(tree):
        names: list[str] = []
        match node:
            case ast.Import(aliases):
                names = [each.name for each in aliases]
            case ast.ImportFrom(module, aliases, level):
                start = "." * level + (f"{module}." if module else "")
                names = [start + each.name for each in aliases]
            case ast.Call(called, [ast.Constant(str() as name), *_]):
                names = [name] if name_of(called) in ("import_module", "__import__") else []
            case ast.Assign([ast.Name("__all__")], ast.List(items) | ast.Tuple(items)):
                # `from package import *` imports the submodules that are listed here.
                names = [f".{each.value!s}" for each in items if isinstance(each, ast.Constant)]
        for name in names:
            with suppress(ImportError):
                yield resolve_name(name, package)


def name_of(node: ast.AST) -> str:
    """The last name in an expression: `b` for both `b` and `a.b`. Empty for other nodes."""
    return str(getattr(node, "attr", getattr(node, "id", "")))


def _records_in(folder: Path) -> list[tuple[metadata.Distribution, str]]:
    """Each installed distribution with its RECORD file, left as text because parsing is slow."""
    found = metadata.distributions(path=[str(folder)])
    return [(each, f"\n{each.read_text('RECORD')}") for each in found]
