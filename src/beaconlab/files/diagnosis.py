"""Finds all the mistakes in a file that failed validation, and explains each to its author.

Pydantic runs checks across fields only when every field is valid, so one misspelt key would hide
most other mistakes. So each faulty value is recorded and then patched in a copy, until the copy is
valid, and the checks across fields run on the copy. Mistakes that a patch may have caused are left
out.
"""

import re
from collections.abc import Callable, Iterator, Sequence
from difflib import get_close_matches
from functools import cache
from typing import Any, get_args

from pydantic import BaseModel, ValidationError
from pydantic_core import ErrorDetails

from beaconlab.errors import suggest, unknown
from beaconlab.files.schema import FIELDS_ONLY, Location, Mistake, Schema
from beaconlab.text import respelt

MOST_MISTAKES = 50
_MOST_ROUNDS = 20
_REMOVED = object()
_NAME_RULE = "unaccented letters, digits and `_`, a letter first"


def all_mistakes(
    schema: type[BaseModel], parse: Callable[..., BaseModel], data: dict[str, Any]
) -> list[Mistake]:
    patches, found, deciding = _Patches(data), list[Mistake](), _deciding_keys(schema)
    for _ in range(_MOST_ROUNDS):
        try:
            model = parse(patches.applied(), context=FIELDS_ONLY)
        except ValidationError as failure:
            errors = causes(failure, schema)
            mistakes = [patches.traced(mistake_of(each, schema)) for each in errors]
            found += filter(patches.did_not_cause, mistakes)
            patched = [patches.add(*each, schema) for each in zip(errors, mistakes, strict=True)]
            if not any(patched) or patches.touch(deciding) or len(found) >= MOST_MISTAKES:
                break
        else:
            between = map(patches.traced, _between_parts(model, is_whole=not found))
            return [*found, *filter(patches.did_not_cause, between)]
    return found


def _between_parts(model: BaseModel, is_whole: bool) -> list[Mistake]:
    found: list[Mistake] = []
    for name, part in model:
        if isinstance(part, Schema):
            found += (each.under(name) for each in _between_parts(part, is_whole))
    if isinstance(model, Schema):
        # A nested schema's mistake shows up again in its parent's checks, so drop the repeats.
        said = set(map(str, found))
        found += [each for each in model.mistakes(is_whole and not found) if str(each) not in said]
    return found


class _Patches:
    """Changes to a copy of a file's data, each stored under its location in the original."""

    def __init__(self, data: dict[str, Any]) -> None:
        self._data = data
        self._values: dict[Location, object] = {}
        self._keys: dict[Location, str] = {}
        self._origins: dict[Location, Location] = {}  # Locations in the copy -> in the original.
        # Names defined in removed values. Errors about them are ignored.
        self._lost: set[str] = set()

    def touch(self, keys: set[str]) -> bool:
        return not keys.isdisjoint([*self._keys.values(), *(place[-1] for place in self._values)])

    def applied(self) -> Any:
        self._origins = {}
        return self._copy(self._data, (), ())

    def traced(self, mistake: Mistake) -> Mistake:
        """The same mistake, at its location in the original."""
        place = mistake.location
        known = next(n for n in range(len(place), -1, -1) if place[:n] in self._origins)
        return Mistake(str(mistake), *self._origins[place[:known]], *place[known:])

    def did_not_cause(self, mistake: Mistake) -> bool:
        place = mistake.location
        shared = ((place[: len(each)], each[: len(place)]) for each in self._values)
        quoted = re.findall(r"['`]\$?([^'`]+)['`]", str(mistake).partition("Did you mean")[0])
        return not any(a == b for a, b in shared) and self._lost.isdisjoint(quoted)

    def add(self, error: ErrorDetails, mistake: Mistake, schema: type[BaseModel]) -> bool:
        """Patch one error. Return False if there is nothing left to patch at its location."""
        place = mistake.location
        if key := _key_meant(error, schema):
            self._keys[place] = key
            return True
        if error["type"] == "missing" and place not in self._values:
            self._values[place] = "missing"  # A placeholder. Most required values are text.
            return True
        present = set(self._origins.values())
        while place and place not in present:
            place = place[:-1]
        if place:
            self._values[place] = _REMOVED
            self._lost.update(_declared(place[-1], _value_at(self._data, place)))
        return bool(place)

    def _copy(self, value: Any, old: Location, new: Location) -> Any:
        self._origins[new] = old
        if isinstance(value, list):
            kept = (n for n in range(len(value)) if self._values.get((*old, n)) is not _REMOVED)
            return [self._copy(value[n], (*old, n), (*new, i)) for i, n in enumerate(kept)]
        if not isinstance(value, dict):
            return value
        patched = {place[-1]: each for place, each in self._values.items() if place[:-1] == old}
        copy = {}
        for key, each in (value | patched).items():
            if each is not _REMOVED:
                name = self._keys.get((*old, key), key)
                copy[name] = self._copy(each, (*old, key), (*new, name))
        return copy


def _value_at(value: Any, place: Location) -> Any:
    for part in place:
        value = value.get(part) if isinstance(value, dict) else value[part]
    return value


def _declared(key: str | int, value: Any) -> Iterator[str]:
    """The names that this value may define, such as ids, to which the rest of a file can refer."""
    yield str(key)
    if key in ("id", "title", "values", "tool", "result", "text", "value"):
        yield from (str(value), *re.findall(r"[\w-]+", str(value)))
    if isinstance(value, dict | list):
        for each in value.items() if isinstance(value, dict) else enumerate(value):
            yield from _declared(*each)


def causes(failure: ValidationError, schema: type[BaseModel]) -> list[ErrorDetails]:
    errors, deciding = failure.errors()[: 2 * MOST_MISTAKES], _deciding_keys(schema)
    if misspelt := [each for each in errors if _key_meant(each, schema) in deciding]:
        return misspelt
    return [each for each in errors if not _is_echo(each, errors, schema)]


def _deciding_keys(annotation: Any, outer: tuple[type, ...] = ()) -> set[str]:
    """Collect `Schema.deciding_keys` from all schemas nested in a type. `outer` prevents cycles."""
    own, parts = set[str](), get_args(annotation)
    if isinstance(annotation, type) and issubclass(annotation, Schema) and annotation not in outer:
        own, outer = set(annotation.deciding_keys), (*outer, annotation)
        parts = tuple(field.annotation for field in annotation.model_fields.values())
    return own.union(*(_deciding_keys(part, outer) for part in parts))


def _is_echo(error: ErrorDetails, errors: list[ErrorDetails], schema: type[BaseModel]) -> bool:
    """Whether this error only follows from another, as when a misspelt key is also "missing"."""
    place = error["loc"]
    if error["type"] == "missing":
        beside = (each for each in errors if each["loc"][:-1] == place[:-1])
        return any(_key_meant(each, schema) == place[-1] for each in beside)
    return error["type"] == "too_short" and any(
        each["loc"][: len(place)] == place != each["loc"] for each in errors
    )


def _key_meant(error: ErrorDetails, schema: type[BaseModel]) -> str | None:
    if error["type"] != "extra_forbidden":
        return None
    return near_key(str(error["loc"][-1]), keys_at(schema, error["loc"][:-1]))


def near_key(key: str, known: Sequence[str]) -> str | None:
    return next(iter(get_close_matches(key.lower(), known, n=1, cutoff=0.7)), None)


def respell(data: dict[str, Any], failure: ValidationError) -> bool:
    """Fix words that differ from an option only in case or spacing. Return whether any did."""
    changed = False
    for error in failure.errors():
        if error["type"] != "literal_error" or not isinstance(word := error["input"], str):
            continue
        if (option := respelt(word, allowed_values(error))) == word:
            continue
        holder: Any = data
        for part in error["loc"]:
            if not (part in holder if isinstance(holder, dict) else isinstance(holder, list)):
                break
            if holder[part] == word:
                holder[part], changed = option, True
                break
            holder = holder[part]
    return changed


def mistake_of(error: ErrorDetails, schema: type[BaseModel]) -> Mistake:
    place = tuple(part for part in error["loc"] if part != "[key]")
    if isinstance(cause := error.get("ctx", {}).get("error"), Mistake):
        return cause.under(*place)
    return Mistake(_explain(error, schema), *place)


def _explain(error: ErrorDetails, schema: type[BaseModel]) -> str:
    kind, value = error["type"], error["input"]
    if kind == "extra_forbidden":
        return f"Unknown key. {suggest(error['loc'][-1], keys_at(schema, error['loc'][:-1]))}"
    if kind == "missing":
        return f"`{error['loc'][-1]}` is missing. Add it."
    if kind == "literal_error":
        return unknown("value", value, allowed_values(error))
    if error["loc"][-1:] == ("format",):
        return f"This Beacon reads format 1, not {value}. Correct it, or upgrade Beacon."
    if kind.startswith("date_"):
        return f"Cannot read {value!r} as a date. Write year-month-day, as in 2031-03-14."
    if kind == "string_pattern_mismatch":
        return f"{value!r} is not a usable name. Use {_NAME_RULE}."
    if kind == "string_type" and isinstance(value, dict):
        return "Expected text. Put quotes around text that has `: ` in it or starts with `{`."
    if kind in ("model_type", "dict_type"):
        return "Expected `key: value` pairs here."
    if kind == "tuple_type":
        return "Expected a list here: start each item with `- `."
    return f"{error['msg']}{f', not {value!r}' if isinstance(value, str) else ''}."


def allowed_values(error: ErrorDetails) -> list[str]:
    options = error["ctx"]["expected"].replace(" or ", ", ").replace("'", "").split(", ")
    return list(dict.fromkeys(options))


def keys_at(schema: type[BaseModel], location: Location) -> list[str]:
    root = _json_schema(schema)
    node: Any = root
    for part in (*location, None):
        while "$ref" in node or "anyOf" in node:
            reference = node.get("$ref", "").rpartition("/")[2]
            node = root["$defs"][reference] if reference else node["anyOf"][0]
        if isinstance(part, int):
            node = node.get("items") or node["prefixItems"][0]
        elif part is not None:
            others = [*node.get("patternProperties", {}).values(), node.get("additionalProperties")]
            node = node.get("properties", {}).get(part) or others[0]
    return list(node["properties"])


@cache
def _json_schema(schema: type[BaseModel]) -> dict[str, Any]:
    return schema.model_json_schema()
