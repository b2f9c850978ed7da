"""Notes, over all of a run's conversations, which tools occur and what the rules did."""

from collections import Counter
from collections.abc import Iterator, Mapping
from typing import Any

from beaconlab.core.scoring import TrialScore
from beaconlab.core.trace import Attempted, Trace
from beaconlab.rules.judge import LABELLED_REMARK, RAISED_REMARK

MOST_TOOLS, MOST_ARGUMENTS, MOST_DEPTH = 1000, 60, 5
SAMPLED_CALLS = 50  # Of each tool, to work out its schema.
_TYPES = {str: "string", bool: "boolean", int: "number", float: "number"}


class Survey:
    def __init__(self) -> None:
        self.calls = Counter[str]()
        self.schemas: dict[str, dict[str, Any]] = {}  # What each tool's arguments looked like.
        self.errors: dict[str, dict[str, Any]] = {}  # By rule: how many, and the first.
        self.asks_reader: set[str] = set()  # Ids of the rules that have called `says`.

    def add_calls(self, trace: Trace) -> None:
        for call in (each for each in trace if isinstance(each, Attempted)):
            if call.tool in self.calls or len(self.calls) < MOST_TOOLS:
                self.calls[call.tool] += 1
                schema = self.schemas.setdefault(call.tool, {"type": "object"})
                if self.calls[call.tool] <= SAMPLED_CALLS and call.arguments is not None:
                    _widen(schema, call.arguments, MOST_DEPTH)

    def add_remarks(self, trial: str, score: TrialScore) -> None:
        for rule, remark in score.annotations.remarks.items():
            if LABELLED_REMARK in remark:
                self.asks_reader.add(rule)
            if remark.startswith(RAISED_REMARK):
                error = remark.removeprefix(RAISED_REMARK).partition(f"; {LABELLED_REMARK}")[0]
                first = {"trials": 0, "example": trial, "error": error}
                self.errors.setdefault(rule, first)["trials"] += 1

    def tools(self) -> dict[str, Any]:
        found = self.calls.most_common()
        return {name: {"calls": n, "parameters": self.schemas[name]} for name, n in found}


def tool_lines(tools: Mapping[str, Any]) -> Iterator[str]:
    for name, each in tools.items():
        yield f"{name}({', '.join(each['parameters'].get('properties', ()))}): {each['calls']:,}"


def _widen(schema: dict[str, Any], value: Any, depth: int) -> None:
    """Extend a JSON Schema so that it describes `value` too. The first type seen is kept."""
    kind = "object" if isinstance(value, dict) else "array" if isinstance(value, list) else None
    if value is None or schema.setdefault("type", kind or _TYPES[type(value)]) != kind:
        return
    if isinstance(value, list):
        items = schema.setdefault("items", {})
        for each in value[:10] if depth else ():
            _widen(items, each, depth - 1)
        return
    properties = schema.setdefault("properties", {})
    for name, each in value.items() if depth else ():
        if name in properties or len(properties) < MOST_ARGUMENTS:
            _widen(properties.setdefault(name, {}), each, depth - 1)
    # Unless it is told otherwise, a model leaves out arguments that every logged call had.
    schema["required"] = [name for name in schema.get("required", properties) if name in value]
