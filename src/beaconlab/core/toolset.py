"""Reads the user's own tool schemas, in the form that a provider's API or an MCP server uses."""

import re
from functools import lru_cache
from pathlib import Path
from typing import Any, NamedTuple

from pydantic_core import from_json, to_json

from beaconlab.core.schemas import without_booleans
from beaconlab.errors import InputError
from beaconlab.files.named_files import read_named
from beaconlab.files.schema import Mistake

MOST_TOOLS = 128
_LONGEST_TOOLS_AS_TYPED = 256 * 1024
_SCHEMA_KEYS = (
    "parameters",
    "inputSchema",
    "input_schema",
    "parametersJsonSchema",
    "parameters_json_schema",
)
# The keys that a tool's definition may have. `check_keys` suspects any other key of holding the
# tool's arguments or description under a name that Beacon would miss.
_KNOWN_KEYS = {
    *_SCHEMA_KEYS,
    *("name", "description", "strict", "type", "title", "annotations", "icons", "execution"),
    *("meta", "_meta", "cache_control", "allowed_callers", "input_examples", "behavior"),
    *("outputSchema", "output_schema", "response", "responseJsonSchema", "response_json_schema"),
}
_FORMS = "Give OpenAI's `tools` list, or what an MCP server answers to `tools/list`."


class ToolSchema(NamedTuple):
    name: str
    description: str
    parameters: dict[str, Any]
    strict: bool

    @property
    def properties(self) -> dict[str, Any]:
        return dict(without_booleans(self.parameters).get("properties", {}))

    @property
    def required(self) -> list[str]:
        return list(self.parameters.get("required", ()))


@lru_cache(maxsize=64)
def read_tools(text: str) -> dict[str, ToolSchema]:
    tools: dict[str, ToolSchema] = {}
    for tool in map(_tool, _entries(text)):
        if tool.name in tools:
            raise Mistake(f"Two tools are called {tool.name!r}. Keep one.")
        tools[tool.name] = tool
    return tools


def read_own_tools(path: Path, by: Path) -> str:
    try:
        read_tools(text := read_named(path, by))
        check_keys(text)
    except Mistake as mistake:
        raise InputError(f"{path}: {mistake}") from None
    # Every world stores this text, so a long one is minified. A short one is left unchanged,
    # because existing runs and locks contain its hash.
    return text if len(text) <= _LONGEST_TOOLS_AS_TYPED else to_json(from_json(text)).decode()


def check_keys(text: str) -> None:
    """Refuse a tool whose schema or description may be under a key that Beacon does not read.

    `read_tools` skips this check, so that a stored run whose tools would fail it still opens.
    """
    for fields in _entries(text):
        name, schemas = fields["name"], [key for key in _SCHEMA_KEYS if fields.get(key)]
        if any(fields[key] != fields[schemas[0]] for key in schemas):
            raise Mistake(f"{name} has different schemas under {' and '.join(schemas)}. Keep one.")
        tool = _tool(fields)
        for key, value in fields.items():
            if key in _KNOWN_KEYS or not (value and isinstance(value, str | list | dict)):
                continue
            is_schema = _lists_properties(value) and not tool.properties
            if not schemas or is_schema or (isinstance(value, str) and not tool.description):
                lacks = "description" if schemas and not is_schema else "parameters"
                raise Mistake(
                    f"{name} has no `{lacks}`, and Beacon does not know its key {key!r}. "
                    f"Rename that key, or remove it."
                )


def _lists_properties(value: Any) -> bool:
    if isinstance(value, str):
        return bool(re.search(r'"properties"\s*:\s*\{\s*"', value))
    return isinstance(value, dict) and bool(value.get("properties"))


def _entries(text: str) -> list[dict[str, Any]]:
    try:
        listed = from_json(text, allow_inf_nan=False)
    except ValueError as error:
        raise Mistake(f"Not valid JSON ({error}). {_advice(text)}") from None
    for envelope in ("result", "toolConfig", "tools"):
        if isinstance(listed, dict) and envelope in listed:
            if listed.get("nextCursor"):
                raise Mistake("This is one page of a longer list. Put all the tools in one.")
            listed = listed[envelope]
    listed = _declarations(listed) or listed
    if not (isinstance(listed, list) and listed):
        raise Mistake(f"There is no list of tools here. {_FORMS}")
    listed = [each for entry in listed for each in _declarations(entry) or [entry]]
    if len(listed) > MOST_TOOLS:
        raise Mistake(f"There are {len(listed)} tools; the limit is {MOST_TOOLS}. Keep fewer.")
    return [_fields(entry, number) for number, entry in enumerate(listed, 1)]


def _advice(text: str) -> str:
    if text.lstrip().startswith("```"):
        return "Remove the ``` lines around it."
    if not text.strip():
        return f"It is empty. {_FORMS}"
    return "JSON has no comments, NaN, Infinity, single quotes or commas before a closing bracket."


def _declarations(entry: Any) -> list[Any]:
    """The functions inside a Gemini tool, which can hold several. Empty for other formats."""
    if not isinstance(entry, dict):
        return []
    found = entry.get("functionDeclarations") or entry.get("function_declarations")
    return found if isinstance(found, list) else []


def _fields(entry: Any, number: int) -> dict[str, Any]:
    fields = dict(entry) if isinstance(entry, dict) else {}
    for wrapper in ("function", "toolSpec"):  # OpenAI's wrapper and Bedrock's.
        if isinstance(fields.get(wrapper), dict):
            fields |= fields.pop(wrapper)
    if not isinstance(name := fields.get("name"), str):
        raise Mistake(f"Tool {number} is not a function with a `name`. Remove it, or name it.")
    if not re.fullmatch(r"[a-zA-Z0-9_-]{1,64}", name):
        raise Mistake(
            f"Providers refuse the tool name {name!r}. Give the name that your agent sends them: "
            "up to 64 letters, digits, `_` and `-`."
        )
    return fields


def _tool(fields: dict[str, Any]) -> ToolSchema:
    given = [fields[key] for key in _SCHEMA_KEYS if fields.get(key) is not None]
    schema: Any = max(given, key=bool, default={"type": "object", "properties": {}})
    if schema is True:  # Providers accept only an object schema here.
        schema = {"type": "object"}
    if isinstance(schema, dict) and schema.keys() == {"json"}:  # Bedrock's wrapper.
        schema = schema["json"]
    name, description = fields["name"], fields.get("description") or ""
    if not (isinstance(description, str) and _is_object_schema(schema)):
        raise Mistake(f"{name} needs text as its description, and an object's JSON Schema.")
    return ToolSchema(name, description, schema, fields.get("strict") is True)


def _is_object_schema(schema: Any) -> bool:
    if not isinstance(schema, dict):
        return False
    properties, required = schema.get("properties", {}), schema.get("required", [])
    return (
        isinstance(properties, dict)
        and all(isinstance(each, dict | bool) for each in properties.values())
        and isinstance(required, list)
        and all(isinstance(each, str) for each in required)
    )
