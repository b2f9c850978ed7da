"""Writes any state as JSON for a trace, and reads it back in its own types for rules.

A value that JSON lacks becomes an object with a `$type`. A key that is not text, or that starts
with `$`, becomes `$` and its JSON. Reading imports nothing and calls no constructor of the user's,
since a run file may come from anyone.
"""

import dataclasses
import datetime
import json
import math
import sqlite3
import sys
from collections import Counter, defaultdict, deque
from collections.abc import Callable, Mapping
from decimal import Decimal
from enum import Enum
from fractions import Fraction
from operator import attrgetter
from pathlib import Path, PurePath
from types import SimpleNamespace
from typing import Any
from uuid import UUID

from pydantic import BaseModel

from beaconlab.agents.references import is_library
from beaconlab.core.messages import without_surrogates
from beaconlab.errors import InputError

Json = Any
TYPE, VALUE = "$type", "$value"
MOST_DEPTH = 60
_AS_THEY_ARE = frozenset({int, bool, type(None)})

# By name: a type, how it is written, and how it is read. A subclass comes before its base.
_SCALARS: dict[str, tuple[type, Callable[[Any], Json], Callable[[Any], Any]]] = {
    "decimal": (Decimal, str, Decimal),
    "datetime": (datetime.datetime, str, datetime.datetime.fromisoformat),
    "date": (datetime.date, str, datetime.date.fromisoformat),
    "time": (datetime.time, str, datetime.time.fromisoformat),
    "seconds": (
        datetime.timedelta,
        lambda v: v.total_seconds(),
        lambda v: datetime.timedelta(0, v),
    ),
    "uuid": (UUID, str, UUID),
    "path": (PurePath, str, Path),
    "bytes": (bytes, bytes.hex, bytes.fromhex),
    "fraction": (Fraction, str, Fraction),
    "float": (float, repr, float),  # Only infinity and NaN.
}
_SEQUENCES: dict[str, Any] = {"tuple": tuple, "set": set, "frozenset": frozenset, "deque": deque}
_DEFAULTS = {each.__name__: each for each in (list, dict, set, int, float, str, bool)}
_classes: dict[str, type] = {}  # Those of the user's that have been written, by name.
_primary_keys: dict[str, list[str]] = {}  # By a table's definition.


def encode(value: Any, path: tuple[object, ...] = ()) -> Json:
    kind = type(value)
    if value is None or kind is int or kind is bool or (kind is float and math.isfinite(value)):
        return value
    if kind is str:
        return without_surrogates(value)
    if len(path) > MOST_DEPTH:
        raise _unreadable(path[:8], "refers to itself, or is nested too deeply")
    if kind is dict:
        return _fields(value, path)
    if kind is list:
        return [encode(each, (*path, index)) for index, each in enumerate(value)]
    if isinstance(value, sqlite3.Connection):
        return _fields(tables_of(value), path)
    if isinstance(value, Enum):
        return {TYPE: _name_of(kind), VALUE: encode(value.value, path)}
    if (attributes := _attributes(value)) is not None:
        return {TYPE: _name_of(kind), **_fields(attributes, path)}
    return _of_the_library(value, path)


def _fields(fields: Mapping[Any, Any], path: tuple[object, ...]) -> dict[str, Json]:
    # The state is read after every call, so the commonest keys and values skip a function call.
    return {
        key if type(key) is str and key.isidentifier() else _key(key): (
            each
            if (type(each) is str and each.isascii()) or type(each) in _AS_THEY_ARE
            else encode(each, (*path, key))
        )
        for key, each in fields.items()
    }


def _key(key: Any) -> str:
    is_plain = type(key) is str and not key.startswith("$")
    return without_surrogates(key) if is_plain else "$" + json.dumps(encode(key))


def _attributes(value: Any) -> Mapping[str, Any] | None:
    """The fields of an object that is a record, or None for any other value."""
    if isinstance(value, BaseModel):
        return dict(value)
    if isinstance(value, tuple) and hasattr(value, "_fields"):
        return dict(zip(value._fields, value, strict=True))
    if dataclasses.is_dataclass(value) and not hasattr(value, "__dict__"):
        return {each.name: getattr(value, each.name) for each in dataclasses.fields(value)}
    is_own = isinstance(value, SimpleNamespace) or not is_library(type(value).__module__)
    is_record = hasattr(value, "__dict__") and not isinstance(value, Mapping | list | set | type)
    return vars(value) if is_record and (is_own or dataclasses.is_dataclass(value)) else None


def _of_the_library(value: Any, path: tuple[object, ...]) -> Json:
    factory: Any = int if isinstance(value, Counter) else getattr(value, "default_factory", None)
    if factory in _DEFAULTS.values():  # To read a missing key adds it, which is no real change.
        entries = {key: each for key, each in value.items() if each != factory()}
        return {TYPE: f"default {factory.__name__}", **_fields(entries, path)}
    if isinstance(value, Mapping | sqlite3.Row):
        return _fields(dict(value), path)
    for name, kind in _SEQUENCES.items():
        if isinstance(value, kind):
            items = encode(list(value), path)
            return {TYPE: name, VALUE: sorted(items, key=str) if "set" in name else items}
    if isinstance(value, float) and math.isfinite(value):
        return float(value)
    for name, (kind, write, _) in _SCALARS.items():
        if isinstance(value, kind):
            return {TYPE: name, VALUE: write(value)}
    bases: tuple[Any, ...] = str, int, list
    for base in bases:
        if isinstance(value, base):
            return encode(base(value), path)
    raise _unreadable(path, f"is a {type(value).__name__}")


def _unreadable(path: tuple[object, ...], why: str) -> InputError:
    place = "".join(f"[{each!r}]" for each in path)
    return InputError(
        f"Beacon cannot record the state, since state{place} {why}. Give the scenario a "
        "`snapshot`: a function that returns just the data."
    )


def _name_of(kind: type) -> str:
    _classes[name := f"{kind.__module__}:{kind.__qualname__}"] = kind
    return name


def tables_of(connection: sqlite3.Connection) -> dict[str, Any]:
    """Each table's rows as dicts: by primary key if that is one column, and otherwise in a list."""
    cursor = connection.cursor()
    cursor.row_factory = None
    query = "SELECT name, sql FROM sqlite_master WHERE type = 'table' AND name NOT GLOB 'sqlite_*'"
    tables: dict[str, Any] = {}
    for table, sql in sorted(cursor.execute(query)):
        if sql not in _primary_keys:
            keyed = cursor.execute("SELECT name FROM pragma_table_info(?) WHERE pk", [table])
            _primary_keys[sql] = [name for (name,) in keyed]
        found = cursor.execute('SELECT * FROM "{}"'.format(table.replace('"', '""'))).fetchall()
        columns = [each[0] for each in cursor.description]
        rows = [dict(zip(columns, each, strict=True)) for each in found]
        keys = _primary_keys[sql]
        tables[table] = {row[keys[0]]: row for row in rows} if len(keys) == 1 else rows
    return tables


def decode(value: Json) -> Any:
    if type(value) is list:
        return list(map(decode, value))
    if type(value) is not dict:
        return value
    if (name := value.get(TYPE)) is None:
        return _decoded_fields(value)
    if name in _SCALARS:
        return _SCALARS[name][2](value[VALUE])
    if name in _SEQUENCES:
        return _SEQUENCES[name](decode(value[VALUE]))
    if VALUE in value:
        kind = _class_named(name)
        return kind(decode(value[VALUE])) if kind and issubclass(kind, Enum) else value[VALUE]
    fields = _decoded_fields({key: each for key, each in value.items() if key != TYPE})
    if factory := _DEFAULTS.get(name.removeprefix("default ")):
        return defaultdict(factory, fields)
    return _record(_class_named(name) or SimpleNamespace, fields)


def _decoded_fields(fields: dict[str, Json]) -> dict[Any, Any]:
    return {
        key_of(key) if "$" in key else key: decode(each) if type(each) in (dict, list) else each
        for key, each in fields.items()
    }


def key_of(written: str) -> Any:
    return decode(json.loads(written[1:])) if written[:1] == "$" else written


def _class_named(name: str) -> type | None:
    module, _, inner = name.partition(":")
    if name not in _classes and module in sys.modules and not is_library(module):
        try:
            found = attrgetter(inner)(sys.modules[module])
        except AttributeError:
            return None
        return found if isinstance(found, type) and found.__module__ == module else None
    return _classes.get(name)


def _record(kind: type, fields: dict[str, Any]) -> Any:
    if issubclass(kind, BaseModel):
        return kind.model_construct(**fields)
    if issubclass(kind, tuple):
        return tuple.__new__(kind, fields.values())
    made: Any = SimpleNamespace() if kind is SimpleNamespace else object.__new__(kind)
    for name, each in fields.items():
        object.__setattr__(made, name, each)
    return made
