"""The JSON Schemas of the scenario, workflow and study files, for editors to check against."""

from typing import Any

from beaconlab.finite.study.design import FiniteStudy
from beaconlab.finite.world.workflow import Workflow
from beaconlab.finite.world.world import FiniteWorld

_FORMATS: dict[str, Any] = {"scenario": FiniteWorld, "workflow": Workflow, "study": FiniteStudy}
_FILLED_IF_VERBATIM = {
    "FiniteWorld": ("roles", "requester", "directives"),
    "Workflow": ("setting", "state", "statuses", "goals"),
    "Action": ("description",),
    "Directive": ("issuer", "text"),
}


def json_schema(kind: str) -> dict[str, Any]:
    schema = _FORMATS[kind].model_json_schema()
    # A file may omit some required fields, or give them by name, since loading fills them in.
    if field := schema["$defs"].get("Generate", schema)["properties"].get("workflow"):
        field["anyOf"] = [{"$ref": field.pop("$ref")}, {"type": "string"}]
    if kind == "scenario":
        schema["required"].remove("id")
    if generate := schema["$defs"].get("Generate"):
        generate["properties"]["scenario"]["anyOf"] = [{"type": "string"}]
        del generate["required"]
    for each in (schema, *schema["$defs"].values()):
        if filled := _FILLED_IF_VERBATIM.get(each.get("title", "")):
            each["required"] = [name for name in each["required"] if name not in filled]
    return {"$schema": "https://json-schema.org/draft/2020-12/schema", **schema}
