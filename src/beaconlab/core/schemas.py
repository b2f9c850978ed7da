"""Builds the JSON Schemas that describe tools."""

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


def without_booleans(schema: Mapping[str, Any] | bool) -> dict[str, Any]:
    """Copy a schema so that every property and item is a mapping, and none is a boolean.

    JSON Schema allows `true` for "any value", and `false` for a property that must be left out.
    """
    copy = dict(schema) if isinstance(schema, Mapping) else {}
    if isinstance(properties := copy.get("properties"), dict):
        allowed = ((name, each) for name, each in properties.items() if each is not False)
        copy["properties"] = {name: without_booleans(each) for name, each in allowed}
    if "items" in copy:
        copy["items"] = without_booleans(copy["items"])
    return copy
