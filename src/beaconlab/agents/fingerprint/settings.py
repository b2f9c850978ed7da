"""The values and the functions that an agent function holds, in a closure, a partial or an object.

Settings and state look alike: `self.temperature` and `self.calls` are both numbers. They are told
apart by when they change. What changed during a run is state, and for as long as it stays as that
run left it, it counts as what it was before.
"""

import inspect
import re
import string
from argparse import Namespace
from collections import deque
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import is_dataclass
from datetime import date, timedelta
from decimal import Decimal
from enum import Enum
from functools import cache, cached_property, partial
from hashlib import sha256
from pathlib import Path
from types import CodeType, FunctionType, MappingProxyType, MethodType, ModuleType, SimpleNamespace
from typing import Any, NamedTuple

import jinja2
from pydantic import BaseModel

from beaconlab.agents.references import closure_of, globals_of, imports_in, is_library

MOST_DEPTH = 20
_PLAIN = (type(None), bool, int, float, str, bytes, Decimal, date, timedelta, range, re.Pattern)
_CREDENTIAL = re.compile(r"(api|access|secret)_?key$|(^|_)(token|secret|password)$", re.IGNORECASE)


class _State(NamedTuple):
    holder: object  # Kept alive, so that no other object gets its id.
    before: str
    after: str


_built_up: dict[int, _State] = {}


class Settings:
    """`digest` covers the values. `namespaces` are the globals of the code that was met."""

    def __init__(self, function: object, start: "Settings | None" = None) -> None:
        """Given the settings at the `start` of a run, it notes what has changed since as state."""
        self.namespaces: dict[str, Mapping[str, Any]] = {}
        self.imported: set[str] = set()  # Other modules that it has something from.
        self._start = start._seen if start else {}
        self._seen: dict[int, tuple[object, str]] = {}
        self.digest = self._of(function, 0)

    def _of(self, value: Any, depth: int) -> str:
        kind = type(value)
        if issubclass(kind, Enum):
            return f"{kind.__qualname__}.{value.name}"
        if issubclass(kind, _PLAIN):
            return repr(value)
        if issubclass(kind, Path):
            here = Path.cwd()  # Which may be moved.
            return str(value.relative_to(here) if value.is_relative_to(here) else value)
        if id(value) in self._seen or depth > MOST_DEPTH:
            return self._seen.get(id(value), (value, "..."))[1]
        self._seen[id(value)] = value, "..."  # In case it holds itself.
        parts = [kind.__qualname__, *self._parts(value, depth + 1)]
        digest = sha256(repr(parts).encode()).hexdigest()[:16]
        if id(value) in self._start:
            if digest != (before := self._start[id(value)][1]):
                _built_up[id(value)] = _State(value, before, digest)
            digest = before
        elif (state := _built_up.get(id(value))) and state.after == digest:
            digest = state.before
        self._seen[id(value)] = value, digest
        return digest

    def _parts(self, value: Any, depth: int) -> list[str]:
        kind = type(value)
        if issubclass(kind, list | tuple | deque):
            return [self._of(each, depth) for each in list(value)]
        if issubclass(kind, set | frozenset):
            return sorted(self._of(each, depth) for each in list(value))
        if issubclass(kind, dict | MappingProxyType):
            return self._named(list(value.items()), depth)
        if issubclass(kind, string.Template):
            return [value.template]
        if issubclass(kind, jinja2.Template):  # It keeps its text only as compiled code.
            return [_code_text(value.root_render_func.__code__)]
        if issubclass(kind, partial):
            return [self._of(each, depth) for each in (value.func, value.args, value.keywords)]
        if kind is MethodType:
            return [self._of(each, depth) for each in (value.__func__, value.__self__)]
        if kind is FunctionType:
            return self._of_function(value, depth)
        if issubclass(kind, ModuleType):
            self.imported.add(value.__name__)
            return [value.__name__]
        if issubclass(kind, type):
            return self._of_class(value, depth)
        return [self._of(kind, depth), *self._named(_attributes(value), depth)]

    def _of_function(self, function: FunctionType, depth: int) -> list[str]:
        held = closure_of(function) | (function.__kwdefaults__ or {})
        parts = [function.__qualname__, self._of(function.__defaults__, depth)]
        name = function.__globals__.get("__name__", "")
        if is_library(name):
            self.imported.add(name)
        else:
            parts.append(_code_text(function.__code__) if _needs_code(function) else "")
            self.namespaces[name] = function.__globals__
            if name == "__main__" or not _has_file(function.__globals__):
                # A notebook's or a script's globals are set as it goes, and no file shows how.
                held |= globals_of(function)
                self.imported.update(imports_in(function.__code__))
        return [*parts, *self._named(sorted(held.items()), depth)]

    def _of_class(self, kind: type, depth: int) -> list[str]:
        parts = [kind.__qualname__]
        for each in kind.__mro__:
            if is_library(each.__module__):
                self.imported.add(each.__module__)
                continue
            if module := inspect.getmodule(each):
                self.namespaces[each.__module__] = vars(module)
            members = ((n, _unwrapped(v)) for n, v in vars(each).items())
            own = [(n, v) for n, v in members if _is_own(n) or type(v) is FunctionType]
            # Methods that `dataclass` and the like write differ between versions of Python.
            parts += self._named((each for each in own if not _is_generated(each[1])), depth)
        return parts

    def _named(self, items: Iterable[tuple[Any, Any]], depth: int) -> list[str]:
        """A key or a token may be changed between two parts of a run."""
        kept = ((n, v) for n, v in items if not (isinstance(n, str) and _CREDENTIAL.search(n)))
        return [f"{self._of(name, depth)}={self._of(value, depth)}" for name, value in kept]


def _unwrapped(member: object) -> object:
    """The function inside a property, a class method or a static method."""
    if isinstance(member, cached_property):
        return member.func
    return member.fget if isinstance(member, property) else getattr(member, "__func__", member)


def _is_own(attribute: str) -> bool:
    """Of a class. Python and `abc` add some of their own."""
    return not attribute.startswith(("__", "_abc_"))


def _attributes(value: object) -> list[tuple[str, Any]]:
    """A library's object holds connections and caches, so only its records are read."""
    kind: type = type(value)
    is_record = is_dataclass(kind) or issubclass(kind, BaseModel | SimpleNamespace | Namespace)
    if is_library(kind.__module__) and not is_record:
        wrapped = getattr(value, "__dict__", {}).get("__wrapped__")  # As `functools.cache` has.
        return [("wrapped", wrapped)] if wrapped else []
    found = dict(getattr(value, "__dict__", {}))
    for name, slot in _slots_of(kind):
        with suppress(AttributeError):
            found[name] = slot.__get__(value)
    return sorted(found.items())


@cache
def _slots_of(kind: type) -> list[tuple[str, Any]]:
    slots = inspect.getmembers_static(kind, inspect.ismemberdescriptor)
    return [(name, slot) for name, slot in slots if not name.startswith("__")]


def _has_file(namespace: Mapping[str, Any]) -> bool:
    return Path(namespace.get("__file__") or "").is_file()


def _needs_code(function: FunctionType) -> bool:
    """Whether a file and a name are too little to tell which function this is."""
    return function.__code__.co_name == "<lambda>" or not _has_file(function.__globals__)


def _is_generated(value: object) -> bool:
    if type(value) is not FunctionType:
        return False
    is_special = value.__name__.startswith("__") and value.__name__ not in ("__init__", "__call__")
    return is_special or is_library(value.__globals__.get("__name__"))


def _code_text(code: CodeType) -> str:
    """Without the file's name and line numbers, which differ each time that a cell is run."""
    constants = (
        _code_text(each)
        if isinstance(each, CodeType)
        else repr(sorted(map(repr, each)) if isinstance(each, frozenset) else each)
        for each in code.co_consts
    )
    return repr([code.co_code, code.co_names, *constants])
