"""What the grammar of a tool call accepts, byte by byte."""

import json
from itertools import product
from typing import Any

import pytest
from llguidance import LLMatcher, LLTokenizer

from beaconlab.agents.local.grammar import call_grammar, read_call
from beaconlab.core.messages import Tool

BYTES = LLTokenizer("byte")
STRING = {"type": "string"}
SET = {"type": "array", "items": {"enum": ["D1", "D10", "é"]}, "uniqueItems": True}
LIST = {"type": "array", "items": STRING}


def record(properties: dict[str, Any], required: list[str]) -> dict[str, Any]:
    return {
        "type": "object",
        "properties": properties,
        "required": required,
        "additionalProperties": False,
    }


def accepts(schema: dict[str, Any], arguments: str, name: str = "act") -> bool:
    tools = [Tool("act", "", schema), Tool("act_later", "", record({}, []))]
    matcher = LLMatcher(BYTES, call_grammar(tools), log_level=0)
    assert not matcher.is_error(), matcher.get_error()
    tokens = list(f' "{name}", "arguments": {arguments}}}'.encode())
    return matcher.try_consume_tokens(tokens) == len(tokens) and matcher.is_accepting()


@pytest.mark.parametrize(
    ("schema", "good", "bad"),
    [
        (STRING, ["", 'a "b"\n', "é" * 300], ["a" * 301, 1]),
        ({**STRING, "maxLength": 400}, ["a" * 400], ["a" * 401]),
        ({"type": "boolean"}, [True, False], ["true", None]),
        ({"type": "integer"}, [0, -7, 10**12 - 1], [10**12, 1.5]),
        ({"type": "integer", "minimum": 1, "maximum": 9}, [1, 9], [0, 10]),
        ({"enum": ['a"b', 1, 10]}, ['a"b', 1, 10], ["a", 100]),
        (SET, [[], ["D10"], ["é", "D10", "D1"]], [["D1", "D1"], ["D1", "é", "D1"], ["D2"]]),
        ({**SET, "minItems": 2, "maxItems": 2}, [["é", "D1"]], [[], ["é"], ["é", "D1", "D10"]]),
        ({**SET, "items": {"enum": []}}, [[]], [["D1"]]),
        (LIST, [[], ["a" * 100] * 8], [["a"] * 9, ["a" * 101]]),
        ({**LIST, "minItems": 1, "maxItems": 1}, [["a"]], [[], ["a", "b"]]),
        (
            {"type": "array", "items": record({"field": STRING}, ["field"])},
            [[{"field": "a"}, {"field": "b"}]],
            [[{}], [{"field": "a", "other": "b"}]],
        ),
    ],
)
def test_values(schema: dict[str, Any], good: list[Any], bad: list[Any]) -> None:
    outer = record({"x": schema}, ["x"])
    values = good + bad
    assert [v for v in values if accepts(outer, json.dumps({"x": v}, ensure_ascii=False))] == good


def test_only_optional_properties_may_be_left_out() -> None:
    subsets = ["".join(letters) for letters in product(["", "a"], ["", "b"], ["", "c"])]
    for required, given in product(subsets, subsets):
        schema = record(dict.fromkeys("abc", STRING), list(required))
        arguments = json.dumps(dict.fromkeys(given, ""))
        assert accepts(schema, arguments) == (set(required) <= set(given)), (required, given)


def test_each_name_takes_its_own_arguments_in_fixed_spacing() -> None:
    schema = record({"x": STRING}, ["x"])
    assert accepts(schema, "{}", name="act_later")
    assert not accepts(schema, '{"x": ""}', name="act_later")
    assert not accepts(schema, "{}", name="other")
    assert not accepts(schema, '{"x":  ""}')


def test_arguments_are_kept_as_written() -> None:
    arguments = '{"a": "é", "arguments": {}}'
    assert read_call(f' "act", "arguments": {arguments}}}') == ("act", arguments)
