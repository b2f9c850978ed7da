"""Reads users' text files, and YAML into schemas with the file and line of each mistake."""

import re
from codecs import BOM_UTF8, BOM_UTF16_BE, BOM_UTF16_LE
from io import StringIO
from pathlib import Path
from typing import Any, TypeVar

from bs4 import UnicodeDammit
from pydantic import BaseModel, ValidationError
from pydantic_core import ErrorDetails
from ruamel.yaml import YAML
from ruamel.yaml.composer import MaxDepthExceededError
from ruamel.yaml.error import MarkedYAMLError
from ruamel.yaml.nodes import MappingNode, Node, ScalarNode
from ruamel.yaml.reader import ReaderError

from beaconlab.errors import InputError, suggest, unknown
from beaconlab.world.schema import Location, Mistake

MOST_BYTES = 4 * 1024 * 1024
MOST_YAML_CHARACTERS = 256 * 1024  # The parser is slow.
MOST_VALUES = 50_000  # Counted with aliases expanded.
MOST_DEPTH = 30
DATA = Path(__file__).parent.parent / "data"

S = TypeVar("S", bound=BaseModel)


# Tried in this order, after any byte order mark. Latin-1 can decode any bytes, so with it last the
# library never goes on to guess. A file that gets that far is refused.
_ENCODINGS = ["utf-8", "windows-1252", "latin-1"]
_EMPTY = (b"", BOM_UTF8, BOM_UTF16_LE, BOM_UTF16_BE)


def read_text(path: Path, most_bytes: int = MOST_BYTES, called: str | None = None) -> str:
    """Read UTF-8, UTF-16 or Windows-1252, with no byte order mark and with Unix line ends.

    Errors name the file by its path, or as `called` where the path must not be shown.
    """
    name = called or path
    try:
        with path.open("rb") as file:
            raw = file.read(most_bytes + 1)
    except OSError as error:
        raise InputError(f"Cannot read {name}: {error.strerror}.") from None
    if len(raw) > most_bytes:
        raise InputError(f"{name}: Over the limit of {most_bytes >> 20} MiB. Split or shorten it.")
    if raw in _EMPTY:  # The library takes an empty result for a failure.
        return ""
    decoded = UnicodeDammit(raw, user_encodings=_ENCODINGS)
    text, encoding = decoded.unicode_markup or "", decoded.original_encoding
    is_damaged = decoded.detector.sniffed_encoding not in (None, encoding)
    if "\0" in text or encoding == "latin-1" or is_damaged:
        raise InputError(f"{name}: Not readable as text. Save it as UTF-8.")
    return re.sub(r"\r\n?", "\n", text)


def yaml_text(record: object, compact: bool = False) -> str:
    """`compact` puts each innermost list or mapping on one line."""
    yaml, text = YAML(typ="safe", pure=True), StringIO()
    yaml.default_flow_style, yaml.width = None if compact else False, 1 << 20
    yaml.sort_base_mapping_type_on_output = False  # type: ignore[assignment]
    yaml.dump(record, text)
    return text.getvalue()


class Unquoted(str):
    """A scalar without quotes, for the few places where no schema says what type it has."""


def typed(value: Any) -> Any:
    """Parameters have no schema here, so an unquoted number or boolean is read as one."""
    if isinstance(value, dict):
        return {key: typed(each) for key, each in value.items()}
    if isinstance(value, list):
        return [typed(each) for each in value]
    if isinstance(value, Unquoted):
        read = YAML(typ="safe").load(value) if re.fullmatch(r"[\w.+-]+", value) else None
        return read if isinstance(read, bool | int | float) else str(value)
    return value


class YamlFile:
    """Every scalar is read as text, and the schema says what it is.

    So `no` is false only where a boolean is wanted, and `007` or `1.10` keep their zeros.
    """

    def __init__(self, path: Path) -> None:
        self.path = path
        self._lines: dict[Location, int] = {}
        self._values = 0
        root = self._compose()
        if not isinstance(root, MappingNode):
            raise InputError(f"{path}:1: Expected `key: value` lines. `beacon new` shows the form.")
        self.data: dict[str, Any] = self._plain(root, ())

    def validate(self, schema: type[S], **replacing: object) -> S:
        try:
            return schema.model_validate({**self.data, **replacing})
        except ValidationError as failure:
            raise self.refusal(failure, schema) from None

    def refusal(self, failure: ValidationError, schema: type[BaseModel]) -> InputError:
        # A misspelt key also shows as a missing one, and the misspelling is the better news.
        error = min(failure.errors(), key=lambda each: each["type"] != "extra_forbidden")
        cause = error.get("ctx", {}).get("error")
        if isinstance(cause, Mistake):
            return self.error(str(cause), *error["loc"], *cause.location)
        return self.error(_explain(error, schema), *error["loc"])

    def error(self, message: str, *location: str | int) -> InputError:
        while location and location not in self._lines:
            location = location[:-1]
        where = "".join(f"{part}: " for part in location[-1:] if isinstance(part, str))
        return InputError(f"{self.path}:{self._lines.get(location, 1)}: {where}{message}")

    def _compose(self) -> Node | None:
        if len(text := read_text(self.path)) > MOST_YAML_CHARACTERS:
            raise InputError(f"{self.path}: Over the limit of 256 KiB. Split or shorten it.")
        yaml = YAML(typ="safe", pure=True)
        yaml.max_depth = MOST_DEPTH
        try:
            root: Node | None = yaml.compose(text)
        except MaxDepthExceededError as error:
            raise self._at(error.problem_mark.line, _TOO_DEEP) from None
        except MarkedYAMLError as error:
            mark = error.problem_mark or error.context_mark
            if "quoted scalar" in (error.context or "") or "flow" in (error.context or ""):
                mark = error.context_mark  # Where the unclosed quote or bracket was opened.
            # The parser can quote a whole word, and a file read by mistake may hold passwords.
            problem = re.sub(r" '[^<'][^']+'", "", str(error.problem))
            raise self._at(mark.line, f"Not valid YAML ({problem}). {_advice(text)}") from None
        except ReaderError as error:
            message = f"It has the control character U+{error.character:04X}. Remove it."
            raise self._at(text.count("\n", 0, error.position), message) from None
        return root

    def _at(self, line: int, message: str) -> InputError:
        return InputError(f"{self.path}:{line + 1}: {message}")

    def _plain(self, node: Node, location: Location) -> Any:
        line = node.start_mark.line
        self._lines.setdefault(location, line + 1)
        self._values += 1
        if self._values > MOST_VALUES:
            raise self._at(line, f"Over {MOST_VALUES:,} values with aliases expanded. Use fewer.")
        if len(location) > MOST_DEPTH:
            raise self._at(line, _TOO_DEEP)
        if not str(node.tag).startswith("tag:yaml.org,2002:"):
            raise self._at(line, "YAML reads a leading `!` as a tag. Write `not`, or add quotes.")
        if isinstance(node, ScalarNode):
            return node.value if node.style else Unquoted(node.value)
        if isinstance(node, MappingNode):
            return self._mapping(node, location)
        return [self._plain(item, (*location, index)) for index, item in enumerate(node.value)]

    def _mapping(self, node: MappingNode, location: Location) -> dict[str, Any]:
        merged: dict[str, Any] = {}
        own: dict[str, Any] = {}
        seen: dict[str, int] = {}
        for key, value in node.value:
            line = key.start_mark.line
            if not isinstance(key, ScalarNode):
                raise self._at(line, "A key must be a word. Put quotes around text with braces.")
            if key.value in seen:
                first = seen[key.value] + 1
                raise self._at(line, f"`{key.value}` is already set on line {first}. Keep one.")
            seen[key.value] = line
            if key.value == "<<" and isinstance(value, MappingNode):
                merged = self._plain(value, (*location, "<<"))
                continue
            self._lines[(*location, key.value)] = line + 1
            plain = self._plain(value, (*location, key.value))
            if not (isinstance(plain, Unquoted) and plain in ("", "~", "null")):
                own[key.value] = plain
        return merged | own


_TOO_DEEP = f"Nested more than {MOST_DEPTH} deep, or an alias contains itself. Flatten it."


def _advice(text: str) -> str:
    """Pasted text brings two causes that the parser's own message hides."""
    if "```" in text:
        return "Remove the ``` lines around it."
    if "\N{NO-BREAK SPACE}" in text:
        return "It has no-break spaces, as pasted text often does. Replace them with spaces."
    return "Indent with spaces, close quotes and brackets, and put quotes around text with `: `."


def _explain(error: ErrorDetails, schema: type[BaseModel]) -> str:
    kind, value = error["type"], error["input"]
    if kind == "extra_forbidden":
        return f"Unknown key. {suggest(error['loc'][-1], _keys(schema, error['loc'][:-1]))}"
    if kind == "missing":
        return f"`{error['loc'][-1]}` is missing. Add it."
    if kind == "literal_error":
        return unknown("value", value, allowed_values(error))
    if error["loc"][-1:] == ("format",):
        return f"This Beacon reads format 1, not {value}. Correct it, or upgrade Beacon."
    if kind.startswith("date_"):
        return f"Cannot read {value!r} as a date. Write year-month-day, as in 2031-03-14."
    if kind == "string_pattern_mismatch":
        return f"{value!r} is not a usable name. Use letters, digits and `_`, a letter first."
    if kind == "string_type" and isinstance(value, dict):
        return "Expected text. Put quotes around text that has `: ` in it or starts with `{`."
    if kind in ("model_type", "dict_type"):
        return "Expected `key: value` pairs here."
    if kind == "tuple_type":
        return "Expected a list here: start each item with `- `."
    return f"{error['msg']}{f', not {value!r}' if isinstance(value, str) else ''}."


def allowed_values(error: ErrorDetails) -> list[str]:
    """The options that a `literal_error` names."""
    options = error["ctx"]["expected"].replace(" or ", ", ").replace("'", "").split(", ")
    return list(dict.fromkeys(options))


def _keys(schema: type[BaseModel], location: Location) -> list[str]:
    """The keys that the schema allows at a location."""
    root = schema.model_json_schema()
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
