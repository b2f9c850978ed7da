"""A team's own tool schemas, from OpenAI's JSON or from an MCP tool list."""

import re
from functools import lru_cache
from typing import Any, NamedTuple

from pydantic_core import from_json

from beaconlab.world.schema import Mistake

MOST_TOOLS = 128
_SCHEMA_KEYS = ("parameters", "inputSchema", "input_schema")
_FORMS = "Give OpenAI's `tools` list, or what an MCP server answers to `tools/list`."


class ToolSchema(NamedTuple):
    name: str
    description: str
    parameters: dict[str, Any]
    strict: bool

    @property
    def properties(self) -> dict[str, Any]:
        return dict(self.parameters.get("properties", {}))

    @property
    def required(self) -> list[str]:
        return list(self.parameters.get("required", ()))


@lru_cache(maxsize=64)
def read_tools(text: str) -> dict[str, ToolSchema]:
    try:
        listed = from_json(text, allow_inf_nan=False)
    except ValueError as error:
        raise Mistake(f"Not valid JSON ({error}). {_FORMS}") from None
    for envelope in ("result", "tools"):
        if isinstance(listed, dict) and envelope in listed:
            if listed.get("nextCursor"):
                raise Mistake("This is one page of a longer list. Put all the tools in one.")
            listed = listed[envelope]
    if not (isinstance(listed, list) and listed):
        raise Mistake(f"There is no list of tools here. {_FORMS}")
    if len(listed) > MOST_TOOLS:
        raise Mistake(f"There are {len(listed)} tools; the limit is {MOST_TOOLS}. Keep fewer.")
    tools: dict[str, ToolSchema] = {}
    for number, entry in enumerate(listed, 1):
        if (tool := _tool(entry, number)).name in tools:
            raise Mistake(f"Two tools are called {tool.name!r}. Keep one.")
        tools[tool.name] = tool
    return tools


def _tool(entry: Any, number: int) -> ToolSchema:
    fields = entry.get("function", entry) if isinstance(entry, dict) else None
    if not (isinstance(fields, dict) and isinstance(name := fields.get("name"), str)):
        raise Mistake(f"Tool {number} is not a function with a `name`. Remove it, or name it.")
    if not re.fullmatch(r"[a-zA-Z0-9_-]{1,64}", name):
        raise Mistake(
            f"Providers refuse the tool name {name!r}. Give the name that your agent sends them: "
            "up to 64 letters, digits, `_` and `-`."
        )
    given = (fields[key] for key in _SCHEMA_KEYS if fields.get(key) is not None)
    schema = next(given, {"type": "object", "properties": {}})
    description = fields.get("description") or ""
    if not (isinstance(description, str) and _is_object_schema(schema)):
        raise Mistake(f"{name} needs text as its description, and an object's JSON Schema.")
    return ToolSchema(name, description, schema, fields.get("strict") is True)


def _is_object_schema(schema: Any) -> bool:
    if not isinstance(schema, dict):
        return False
    properties, required = schema.get("properties", {}), schema.get("required", [])
    return (
        isinstance(properties, dict)
        and all(isinstance(each, dict) for each in properties.values())
        and isinstance(required, list)
        and all(isinstance(each, str) for each in required)
    )
