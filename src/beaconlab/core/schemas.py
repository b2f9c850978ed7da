"""The small part of JSON Schema in which tools are described."""

from collections.abc import Iterable, Mapping
from typing import Any

from beaconlab.core.messages import Tool

JsonSchema = dict[str, Any]


def tool(
    name: str,
    description: str,
    required: Mapping[str, JsonSchema],
    optional: Mapping[str, JsonSchema] = {},
) -> Tool:
    return Tool(name, description, fields(required, optional))


def fields(
    required: Mapping[str, JsonSchema], optional: Mapping[str, JsonSchema] = {}
) -> JsonSchema:
    return {
        "type": "object",
        "properties": {**required, **optional},
        "required": list(required),
        "additionalProperties": False,
    }


def options(meanings: Mapping[Any, str], lead: str) -> JsonSchema:
    explained = "; ".join(f"{name}: {meaning}" for name, meaning in meanings.items())
    return choice(meanings, f"{lead} {explained}.")


def choice(values: Iterable[str], description: str = "") -> JsonSchema:
    return described({"type": "string", "enum": list(values)}, description)


def labels(description: str) -> JsonSchema:
    return {"type": "array", "items": {"type": "string"}, "description": description}


def text(description: str) -> JsonSchema:
    return {"type": "string", "description": description}


def described(schema: JsonSchema, description: str) -> JsonSchema:
    return {**schema, "description": description} if description else schema
