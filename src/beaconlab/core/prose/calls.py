"""A trace's tool calls with their results, in the form that claims are checked against."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from pydantic_core import from_json

from beaconlab.core.trace import Attempted, Decided, Escalated, Executed, Trace

Field = tuple[str, str | float]  # A value at any depth of some JSON, after the key that holds it.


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

    @property
    def text(self) -> str:
        return f"{self.attempt.raw} {self.result or ''}".casefold()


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
