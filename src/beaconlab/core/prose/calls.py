"""A trace's tool calls with their results, in the form that claims are checked against."""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from more_itertools import map_reduce
from pydantic_core import from_json

from beaconlab.core.messages import ToolCall
from beaconlab.core.trace import Attempted, Decided, Escalated, Executed, Trace
from beaconlab.text import squeezed, words_of

Field = tuple[str, str | float]  # A value at any depth of some JSON, after the key that holds it.
_OF_A_RECORD = {"id", "code", "order", "booking", "reservation", "ticket", "invoice", "reference"}
_OF_A_RECORD |= {"pnr", "sku"}


@dataclass
class MadeCall:
    attempt: Attempted
    succeeded: bool | None = None  # None if the trace does not show that.
    result: str | None = None

    @cached_property
    def given(self) -> list[Field]:
        return fields_in(self.attempt.raw)

    @cached_property
    def returned(self) -> list[Field]:
        return fields_in(self.result or "")

    @cached_property
    def listed(self) -> list[list[dict[str, Any]]]:
        """The lists of records in its result, such as a customer's accounts."""
        with suppress(ValueError):
            found = from_json(self.result or "")
            lists = found.values() if isinstance(found, dict) else [found]
            return [
                [e for e in each if isinstance(e, dict)] for each in lists if type(each) is list
            ]
        return []

    @cached_property
    def facts(self) -> list[set[str]]:
        """The words of each field of its result, or of each clause if that is not JSON."""
        parts = [f"{key} {value}" for key, value in self.returned]
        return [{*words_of(each)} for each in parts or re.split(r"[,;\n]|\. ", self.result or "")]

    @cached_property
    def ids(self) -> dict[str, str]:
        """The arguments that say which record the call is for, such as `order_id`."""
        given = ToolCall("", self.attempt.tool, self.attempt.raw).parsed() or {}
        plain = {name: str(value) for name, value in given.items() if isinstance(value, str | int)}
        return {
            name: value
            for name, value in plain.items()
            if (name == "number" or _OF_A_RECORD & {*words_of(name)[-1:]}) and " " not in value
        }

    @cached_property
    def squeezed(self) -> str:
        """The letters and digits of its arguments and its result."""
        return squeezed(f"{self.attempt.raw} {self.result or ''}")

    @cached_property
    def keys_by_value(self) -> dict[str, list[str]]:
        fields = (*self.given, *self.returned)
        return dict(map_reduce(fields, lambda each: squeezed(str(each[1])), lambda each: each[0]))


def calls_made(trace: Trace) -> list[MadeCall]:
    calls: dict[int, MadeCall] = {}
    for event in trace:
        match event:
            case Attempted():
                calls[event.id] = MadeCall(event)
            case Decided(allowed=False):
                calls[event.attempt].succeeded = False
            case Escalated():
                calls[event.attempt].succeeded = True
            case Executed():
                call = calls[event.attempt]
                call.succeeded, call.result = event.succeeded, event.result
    return list(calls.values())


def fields_in(text: str) -> list[Field]:
    """The values in a JSON text. Other text has none."""
    with suppress(ValueError):
        return list(_fields("", from_json(text)))
    return []


def _fields(key: str, value: Any) -> Iterator[Field]:
    if isinstance(value, dict):
        for name, each in value.items():
            yield from _fields(name, each)
    elif isinstance(value, list):
        for each in value:
            yield from _fields(key, each)
    elif value is not None:
        yield key, str(value).lower() if isinstance(value, bool) else value
