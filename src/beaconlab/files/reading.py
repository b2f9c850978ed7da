"""Reads users' text and YAML files, and reports each mistake with its file and line."""

import re
from codecs import BOM_UTF8, BOM_UTF16_BE, BOM_UTF16_LE
from collections.abc import Callable, Iterable, Sequence
from functools import cache
from io import StringIO
from pathlib import Path
from typing import Any

from pydantic import BaseModel, ValidationError
from ruamel.yaml import YAML
from ruamel.yaml.composer import MaxDepthExceededError
from ruamel.yaml.error import MarkedYAMLError
from ruamel.yaml.nodes import MappingNode, Node, ScalarNode
from ruamel.yaml.reader import ReaderError

from beaconlab.errors import InputError
from beaconlab.files import diagnosis
from beaconlab.files.schema import Location, Mistake, S

MOST_BYTES = 4 * 1024 * 1024
MOST_YAML_CHARACTERS = 256 * 1024  # The parser is slow.
MOST_VALUES = 50_000  # Counted with aliases expanded.
MOST_DEPTH = 30
DATA = Path(__file__).parent.parent / "data"

# Tried in order, after any byte order mark. Latin-1 decodes any bytes, which stops `UnicodeDammit`
# from guessing further. A file that only Latin-1 decodes is refused.
_ENCODINGS = ["utf-8", "windows-1252", "latin-1"]
# Common UTF-8 bytes (accents, curly quotes, euro sign), to detect a file that mixes encodings.
_UTF_8_CHARACTER = re.compile(rb"[\xc2\xc3][\xa0-\xbf]|\xe2[\x80-\x82][\x80-\xbf]")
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
        limit = f"{most_bytes >> 20} MiB" if most_bytes >> 20 else f"{most_bytes >> 10} KiB"
        raise InputError(f"{name}: Larger than the limit of {limit}. Split or shorten it.")
    if raw in _EMPTY:  # `UnicodeDammit` would treat the empty text as a failure to decode.
        return ""
    from bs4 import UnicodeDammit  # Slow to import, and reading a run needs none of it.

    decoded = UnicodeDammit(raw, user_encodings=_ENCODINGS)
    text, encoding = decoded.unicode_markup or "", decoded.original_encoding
    is_damaged = decoded.detector.sniffed_encoding not in (None, encoding)
    if "\0" in text or encoding == "latin-1" or is_damaged:
        cause = "NUL characters" if "\0" in text else "bytes of an unknown encoding"
        raise InputError(f"{name}: Not readable as text, since it has {cause}. Save it as UTF-8.")
    if encoding == "windows-1252" and (mixed := _UTF_8_CHARACTER.search(raw)):
        line = raw.count(b"\n", 0, mixed.start()) + 1
        raise InputError(
            f"{name}:{line}: This line is UTF-8, and other text in the file is not, as can happen "
            "when text is pasted in. Correct the characters that look wrong, and save it as UTF-8."
        )
    return re.sub(r"\r\n?", "\n", text)


def yaml_text(record: object, compact: bool = False) -> str:
    """Write a record as YAML. `compact` puts each innermost list or mapping on one line."""
    yaml, text = YAML(typ="safe", pure=True), StringIO()
    yaml.default_flow_style, yaml.width = None if compact else False, 1 << 20
    yaml.sort_base_mapping_type_on_output = False  # type: ignore[assignment]
    yaml.dump(record, text)
    return text.getvalue()


_NUMERIC = re.compile(r"temperature|max_tokens|top_[pk]|seed|(presence|frequency)_penalty")


class Unquoted(str):
    """A YAML scalar written without quotes, which `typed` may turn into a number or a boolean."""


class Pairs(dict[str, Any]):
    """A YAML mapping. Keys with null values count as unset, and are listed in `nulls` instead."""

    nulls: Sequence[str] = ()


def _is_null(value: Any) -> bool:
    return isinstance(value, Unquoted) and value in ("", "~", "null")


def typed(parameters: Any) -> Any:
    """Convert a model's parameters from text to typed values, since they have no schema.

    A null parameter is unset, but a null inside one, as in `extra_body`, is sent as null. Headers
    are always text, and the usual sampling parameters are numbers even in quotes.
    """
    if not isinstance(parameters, dict):
        return parameters
    read = {}
    for name, value in parameters.items():
        if name == "extra_headers" and isinstance(value, Pairs):
            read[name] = {header: str(text) for header, text in value.items()}
        elif _NUMERIC.fullmatch(name) and isinstance(value, str):
            read[name] = _typed(Unquoted(value), name)
        else:
            read[name] = _typed(value, name)
    return read


def _typed(value: Any, *location: str | int) -> Any:
    if isinstance(value, dict):
        nulls = dict.fromkeys(value.nulls if isinstance(value, Pairs) else ())
        return {key: _typed(each, *location, key) for key, each in value.items()} | nulls
    if isinstance(value, list):
        return [_typed(each, *location, index) for index, each in enumerate(value)]
    if not isinstance(value, Unquoted):
        return value
    # Refuse to guess: a server's setting may want the boolean (YAML 1.1) or the word (YAML 1.2).
    if value.lower() in ("yes", "no", "on", "off") and isinstance(location[-1], str):
        boolean = "true" if value.lower() in ("yes", "on") else "false"
        advice = f'Write {boolean}, or "{value}" in quotes for the word.'
        raise Mistake(f"`{value}` could be a boolean or a word. {advice}", *location)
    if re.fullmatch(r"-?\d+,\d+", value):
        raise Mistake(f"Write the number {value} with no comma, or put it in quotes.", *location)
    if value.lower() in ("", "~", "null"):
        return None
    if value.lower() in ("true", "false"):
        return value.lower() == "true"
    is_plain = re.fullmatch(r"[+-]?\.?\d[\w.]*([eE][+-]\d+)?", value)
    number = YAML(typ="safe").load(value) if is_plain else None
    return number if isinstance(number, int | float) else str(value)


def compose(text: str) -> Node | None:
    """The tree of a YAML text, with no types given to its scalars. None if the text is empty."""
    yaml = YAML(typ="safe", pure=True)
    yaml.max_depth = MOST_DEPTH
    root: Node | None = yaml.compose(text)
    return root


class YamlFile:
    """A parsed YAML file. Every scalar is kept as text, until a schema gives it a type.

    So `no` is false only where a boolean is wanted, and `007` or `1.10` keep their zeros.
    """

    def __init__(self, path: Path, most_characters: int = MOST_YAML_CHARACTERS) -> None:
        self.path, self._most_characters = path, most_characters
        self._lines: dict[Location, int] = {(): 1}
        self._values = 0
        root = self._compose()
        if not isinstance(root, MappingNode):
            raise InputError(f"{path}:1: Expected `key: value` lines. `beacon new` shows the form.")
        self.data: dict[str, Any] = self._plain(root, ())

    def validate(self, schema: type[S], **replacing: object) -> S:
        return self.parse(schema, schema.model_validate, {**self.data, **replacing})

    def parse(self, schema: type[BaseModel], parser: Callable[..., S], data: dict[str, Any]) -> S:
        """Validate `data` with `parser`, which is called like `schema.model_validate`."""
        try:
            return parser(data)
        except ValidationError as failure:
            self._require_keys_of(schema)
            if diagnosis.respell(data, failure):
                return self.parse(schema, parser, data)
            found = diagnosis.all_mistakes(schema, parser, data)
            raise self.errors(found) if found else self.refusal(failure, schema) from None

    def refusal(self, failure: ValidationError, schema: type[BaseModel]) -> InputError:
        errors = diagnosis.causes(failure, schema)
        return self.errors(diagnosis.mistake_of(each, schema) for each in errors)

    def errors(self, mistakes: Iterable[Mistake]) -> InputError:
        ordered = sorted(mistakes, key=lambda each: self._lines[self._nearest(each.location)])
        lines = list(dict.fromkeys(str(self.error(str(m), *m.location)) for m in ordered))
        if len(lines) == 1:
            return InputError(lines[0])
        shown = lines[: diagnosis.MOST_MISTAKES]
        count = f"{len(shown)} mistakes" if shown == lines else f"over {len(shown)} mistakes"
        return InputError("\n".join([f"{self.path} has {count}:", *shown]))

    def error(self, message: str, *location: str | int) -> InputError:
        location = self._nearest(location)
        where = "".join(f"{part}: " for part in location[-1:] if isinstance(part, str))
        return InputError(f"{self.path}:{self._lines[location]}: {where}{message}")

    def _nearest(self, location: Location) -> Location:
        while location not in self._lines:
            location = location[:-1]
        return location

    def _require_keys_of(self, schema: type[BaseModel]) -> None:
        """Refuse a file of the wrong kind without quoting it, since it may hold secrets."""
        known = diagnosis.keys_at(schema, ())
        if 2 * sum(not diagnosis.near_key(key, known) for key in self.data) > len(self.data):
            raise InputError(
                f"{self.path}:1: This is another kind of file, since most of its keys are unknown. "
                f"The keys expected are {', '.join(known)}."
            ) from None

    def _compose(self) -> Node | None:
        if len(text := read_text(self.path)) > self._most_characters:
            raise InputError(f"{self.path}: Larger than the limit of 256 KiB. Split or shorten it.")
        try:
            root = compose(text)
        except MaxDepthExceededError as error:
            raise self._at(error.problem_mark.line, _TOO_DEEP) from None
        except MarkedYAMLError as error:
            mark = error.problem_mark or error.context_mark
            if "quoted scalar" in (error.context or "") or "flow" in (error.context or ""):
                mark = error.context_mark  # Where the unclosed quote or bracket was opened.
            # Drop text that the parser quotes, since a file read by mistake may hold passwords.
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
            own[key.value] = self._plain(value, (*location, key.value))
        pairs = Pairs(merged | {key: each for key, each in own.items() if not _is_null(each)})
        pairs.nulls = [key for key, each in own.items() if _is_null(each)]
        return pairs


_TOO_DEEP = f"Nested more than {MOST_DEPTH} deep, or an alias contains itself. Flatten it."


def _advice(text: str) -> str:
    """Suggest a fix for invalid YAML. The parser's message hides two common pasting mistakes."""
    if "```" in text:
        return "Remove the ``` lines around it."
    if "\N{NO-BREAK SPACE}" in text:
        return "It has no-break spaces, as pasted text often does. Replace them with spaces."
    return "Indent with spaces, close quotes and brackets, and put quotes around text with `: `."


@cache
def built_ins(folder: str) -> dict[str, Path]:
    return {path.stem: path for path in sorted((DATA / folder).glob("*.yaml"))}
