"""Builds the grammar for the rest of a tool call, after the prompt's `CALL_OPENING`.

llguidance can compile JSON Schema, but does not support `uniqueItems`. So the rules for objects and
arrays are written here in its dialect of Lark, and llguidance compiles only the other values.
"""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from beaconlab.core.messages import Tool
from beaconlab.core.schemas import without_booleans

Schema = Mapping[str, Any]

# The most options that `_set` can handle. It needs a bit for each, and llguidance gives it 64.
LARGEST_SET = 64


@dataclass(frozen=True)
class Bounds:
    """Limits for values that a schema leaves unbounded. Without them a small model may not stop."""

    string_length: int = 300
    string_length_in_array: int = 100
    array_length: int = 8
    integer_digits: int = 12


BOUNDS = Bounds()


def call_grammar(tools: Sequence[Tool]) -> str:
    """A grammar for the rest of a JSON tool call after `{"name":`, spaced as by `json.dumps`."""
    rules = _GrammarBuilder()
    calls = []
    for tool in tools:
        fields = tool.parameters.items()
        rules.definitions = {key: each for key, each in fields if key in ("$defs", "definitions")}
        opening = _literal(f' {json.dumps(tool.name)}, "arguments": ')
        schema = without_booleans(tool.parameters)
        calls.append(f'{opening} {rules.value(schema, BOUNDS.string_length)} "}}"')
    return "\n".join([f"start: {' | '.join(calls)}", *rules.lines])


def read_call(text: str) -> tuple[str, str]:
    name, _, arguments = text.partition(', "arguments": ')
    return json.loads(name), arguments.removesuffix("}")


def _literal(text: str) -> str:
    return json.dumps(text, ensure_ascii=False)


def _json(value: object) -> str:
    return _literal(json.dumps(value, ensure_ascii=False))


class _GrammarBuilder:
    """Collects Lark rules in `lines`. Each method returns the Lark expression for a schema."""

    def __init__(self) -> None:
        self.lines: list[str] = []
        self.definitions: dict[str, Any] = {}  # What the present tool's `$ref`s point to.

    def value(self, schema: Schema, string_length: int) -> str:
        match schema:
            case {"enum": options}:
                return self._rule(" | ".join(map(_json, options)))
            case {"type": "object", "properties": _} | {"additionalProperties": False}:
                return self._object(schema, string_length)
            case {"type": "array", "items": {"enum": []}}:
                return '"[" "]"'
            case {"type": "array", "items": _, "maxItems": 0}:
                return '"[" "]"'
            case {"type": "array", "uniqueItems": True, "items": {"enum": options}} if (
                len(options) <= LARGEST_SET
            ):
                return self._set(schema, options)
            case {"type": "array", "items": _}:
                return self._array(schema)
            case {"type": "string"}:
                schema = {"maxLength": max(string_length, schema.get("minLength", 0)), **schema}
            case {"type": "integer"}:
                largest = 10**BOUNDS.integer_digits - 1
                schema = {"minimum": -largest, "maximum": largest, **schema}
        spacing = {"whitespace_flexible": False, "item_separator": ", ", "key_separator": ": "}
        whole = {**schema, **self.definitions, "x-guidance": spacing}
        return self._rule(f"%json {json.dumps(whole)}")

    def _object(self, schema: Schema, string_length: int) -> str:
        # Any property may be the first one written, which has no leading comma. Working backwards,
        # `as_first` matches the remaining properties without that comma, and `as_later` with it.
        as_first = as_later = ""
        for name, inner in reversed(schema.get("properties", {}).items()):
            member = f'{_json(name)} ": " {self.value(inner, string_length)}'
            if name in schema.get("required", ()):
                as_first = f"{member} {as_later}"
                as_later = f'", " {as_first}'
            else:
                written = f"{member} {as_later}"
                as_first = f"({written} | {as_first})" if as_first else f"({written})?"
                as_later = f'(", " {member})? {as_later}'
        return self._rule(f'"{{" {as_first} "}}"')

    def _array(self, schema: Schema) -> str:
        least = schema.get("minItems", 0)
        most = schema.get("maxItems", max(BOUNDS.array_length, least))
        item = self.value(schema["items"], BOUNDS.string_length_in_array)
        items = f'{item} (", " {item}){{{max(least - 1, 0)},{most - 1}}}' if most > 1 else item
        return self._rule(f'"[" ({items}){"" if least else "?"} "]"')

    def _set(self, schema: Schema, options: Sequence[object]) -> str:
        """An array of distinct options, in any order. A bit mask tracks those already written."""
        least, most = schema.get("minItems", 0), schema.get("maxItems", len(options))
        item, rest = f"item_{len(self.lines)}", f"rest_{len(self.lines)}"
        unused = (
            f"{_json(option)} {rest}::set_bit({bit}) %if bit_clear({bit})"
            for bit, option in enumerate(options)
        )
        self.lines += [
            f"{item}::_: {' | '.join(unused)}",
            f'{rest}::_: "]" %if bit_count_ge(_, {least})'
            f' | ", " {item}::_ %if bit_count_lt(_, {min(most, len(options))})',
        ]
        return self._rule(f'"[" {item}::0x0' + ("" if least else ' | "[" "]"'))

    def _rule(self, body: str) -> str:
        name = f"value_{len(self.lines)}"
        self.lines.append(f"{name}: {body}")
        return name
