"""Hashes the values and functions that an agent function holds in a closure, partial or object.

A setting such as `self.temperature` should change the hash, but state such as `self.calls` should
not. To tell them apart, objects are hashed before and after a run. One that the run changed keeps
its earlier hash, until something outside a run changes it again.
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

MAX_DEPTH = 20
_PLAIN = (type(None), bool, int, float, str, bytes, Decimal, date, timedelta, range, re.Pattern)
_CREDENTIAL = re.compile(r"(api|access|secret)_?key$|(^|_)(token|secret|password)$", re.IGNORECASE)


class _ChangedObject(NamedTuple):
    holder: object  # Kept alive, so that no other object gets its id.
    before: str
    after: str


# By object id: the hashes, before and after, of each object that changed during a run.
_changed_by_runs: dict[int, _ChangedObject] = {}


class FunctionSettings:
    """A snapshot of the values that an agent function holds, such as its prompt or temperature.

    `digest` is their hash. `namespaces` has the globals of each user module that defines the
    function, or a function or class that it holds.
    """

    def __init__(self, function: object, start: "FunctionSettings | None" = None) -> None:
        """Pass the snapshot from before a run as `start`, to record what that run has changed."""
        self.namespaces: dict[str, Mapping[str, Any]] = {}
        # The names of modules to add to the fingerprint: those that the function holds as values,
        # takes library functions or classes from, or (in a script or notebook) imports.
        self.imported: set[str] = set()
        self._start = start._seen if start else {}
        self._seen: dict[int, tuple[object, str]] = {}
        self.digest = self._hash(function, 0)

    def _hash(self, value: Any, depth: int) -> str:
        kind = type(value)
        if issubclass(kind, Enum):
            return f"{kind.__qualname__}.{value.name}"
        if issubclass(kind, _PLAIN):
            return repr(value)
        if issubclass(kind, Path):
            here = Path.cwd()  # Relative paths keep the hash the same if the project is moved.
            return str(value.relative_to(here) if value.is_relative_to(here) else value)
        if id(value) in self._seen or depth > MAX_DEPTH:
            return self._seen.get(id(value), (value, "..."))[1]
        self._seen[id(value)] = value, "..."  # A placeholder, in case of a reference cycle.
        parts = [kind.__qualname__, *self._parts(value, depth + 1)]
        digest = sha256(repr(parts).encode()).hexdigest()[:16]
        if id(value) in self._start:
            if digest != (before := self._start[id(value)][1]):
                _changed_by_runs[id(value)] = _ChangedObject(value, before, digest)
            digest = before
        elif (state := _changed_by_runs.get(id(value))) and state.after == digest:
            digest = state.before
        self._seen[id(value)] = value, digest
        return digest

    def _parts(self, value: Any, depth: int) -> list[str]:
        kind = type(value)
        if issubclass(kind, list | tuple | deque):
            return [self._hash(each, depth) for each in list(value)]
        if issubclass(kind, set | frozenset):
            return sorted(self._hash(each, depth) for each in list(value))
        if issubclass(kind, dict | MappingProxyType):
            return self._hash_items(list(value.items()), depth)
        if issubclass(kind, string.Template):
            return [value.template]
        if issubclass(kind, jinja2.Template):  # A template keeps only its compiled code.
            return [_code_text(value.root_render_func.__code__)]
        if issubclass(kind, partial):
            return [self._hash(each, depth) for each in (value.func, value.args, value.keywords)]
        if kind is MethodType:
            return [self._hash(each, depth) for each in (value.__func__, value.__self__)]
        if kind is FunctionType:
            return self._function_parts(value, depth)
        if issubclass(kind, ModuleType):
            self.imported.add(value.__name__)
            return [value.__name__]
        if issubclass(kind, type):
            return self._class_parts(value, depth)
        return [self._hash(kind, depth), *self._hash_items(_attributes(value), depth)]

    def _function_parts(self, function: FunctionType, depth: int) -> list[str]:
        held = closure_of(function) | (function.__kwdefaults__ or {})
        parts = [function.__qualname__, self._hash(function.__defaults__, depth)]
        name = function.__globals__.get("__name__", "")
        if is_library(name):
            self.imported.add(name)
        else:
            parts.append(_code_text(function.__code__) if _needs_code(function) else "")
            self.namespaces[name] = function.__globals__
            if name == "__main__" or not _has_file(function.__globals__):
                # A notebook or script sets its globals at run time, so hash their values too.
                held |= globals_of(function)
                self.imported.update(imports_in(function.__code__))
        return [*parts, *self._hash_items(sorted(held.items()), depth)]

    def _class_parts(self, kind: type, depth: int) -> list[str]:
        parts = [kind.__qualname__]
        for each in kind.__mro__:
            if is_library(each.__module__):
                self.imported.add(each.__module__)
                continue
            if module := inspect.getmodule(each):
                self.namespaces[each.__module__] = vars(module)
            members = ((n, _unwrapped(v)) for n, v in vars(each).items())
            parts += self._hash_items(((n, v) for n, v in members if _is_user_member(n, v)), depth)
        return parts

    def _hash_items(self, items: Iterable[tuple[Any, Any]], depth: int) -> list[str]:
        """Hash name and value pairs, except credentials, which may be rotated before a resume."""
        kept = ((n, v) for n, v in items if not (isinstance(n, str) and _CREDENTIAL.search(n)))
        return [f"{self._hash(name, depth)}={self._hash(value, depth)}" for name, value in kept]


def _unwrapped(member: object) -> object:
    if isinstance(member, cached_property):
        return member.func
    return member.fget if isinstance(member, property) else getattr(member, "__func__", member)


def _attributes(value: object) -> list[tuple[str, Any]]:
    """The attributes to hash. A library's objects may hold caches, so their attributes are skipped,
    except in plain records such as dataclasses.
    """
    kind: type = type(value)
    is_record = is_dataclass(kind) or issubclass(kind, BaseModel | SimpleNamespace | Namespace)
    if is_library(kind.__module__) and not is_record:
        wrapped = getattr(value, "__dict__", {}).get("__wrapped__")  # Set by `functools.cache`.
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
    """Whether to hash the bytecode: a lambda has no name, and a notebook's function has no file."""
    return function.__code__.co_name == "<lambda>" or not _has_file(function.__globals__)


def _is_user_member(name: str, value: object) -> bool:
    """False for what Python, `abc` or `dataclass` adds to a class, which varies by version."""
    if type(value) is not FunctionType:
        return not name.startswith(("__", "_abc_"))
    is_special = value.__name__.startswith("__") and value.__name__ not in ("__init__", "__call__")
    return not (is_special or is_library(value.__globals__.get("__name__")))


def _code_text(code: CodeType) -> str:
    """Bytecode and constants, without the file name and lines, which vary in a notebook."""
    constants = (
        _code_text(each)
        if isinstance(each, CodeType)
        else repr(sorted(map(repr, each)) if isinstance(each, frozenset) else each)
        for each in code.co_consts
    )
    return repr([code.co_code, code.co_names, *constants])
