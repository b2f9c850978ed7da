"""The values that a state variable or an argument can take."""

import json
import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from itertools import combinations
from typing import Annotated, Any, Literal, Self

from pydantic import Field, FiniteFloat, TypeAdapter, ValidationError, model_validator

from beaconlab.errors import unknown
from beaconlab.files.schema import (
    OPTIONAL,
    Mistake,
    Schema,
    Text,
    Whole,
    at,
    listed,
    require,
    unmistakable,
)
from beaconlab.text import squeezed

Value = bool | int | str | frozenset[str]
_BOOLEAN, _INTEGER = TypeAdapter(bool), TypeAdapter(int)
_NUMBER: TypeAdapter[Any] = TypeAdapter(int | FiniteFloat)


class Domain(Schema):
    type: Literal["boolean", "choice", "set", "integer", "text"]
    """Use `text` for arguments that no test reads. Every other type has finitely many values."""
    values: tuple[Text, ...] = ()
    """The options of a `choice`, or the possible members of a `set`."""
    min: Whole = 0
    """The lowest `integer`, or the fewest members of a `set`."""
    max: Whole | None = None
    """The highest `integer`."""
    description: str = ""

    @model_validator(mode="after")
    def _complete(self) -> Self:
        if (self.type in ("choice", "set")) != bool(self.values):
            raise Mistake("A choice or a set needs `values`, and no other type takes them.")
        if len(set(self.values)) < len(self.values):
            raise Mistake("A value is listed twice. Remove one.", "values")
        if self.type == "integer" and (self.max is None or self.max < self.min):
            raise Mistake("An integer needs a `max` that is at least its `min`.")
        return self

    def size(self) -> int:
        """An upper bound on the number of `options`, computed without listing them."""
        if self.type == "integer":
            return (self.max or 0) - self.min + 1
        return 1 << len(self.values) if self.type == "set" else len(self.options())

    def options(self) -> Sequence[Value]:
        match self.type:
            case "boolean":
                return (False, True)
            case "choice":
                return self.values
            case "integer":
                return range(self.min, (self.max or 0) + 1)
            case "set":
                sizes = range(self.min, len(self.values) + 1)
                return [frozenset(each) for n in sizes for each in combinations(self.values, n)]
            case "text":
                return ("",)

    def attemptable(self) -> Sequence[Value]:
        beyond = (self.min - 1, (self.max or 0) + 1) if self.type == "integer" else ()
        return [*self.options(), *beyond]

    def holds(self, value: Value) -> bool:
        """Whether a value of the right type lies inside the domain."""
        if isinstance(value, frozenset):
            return len(value) >= self.min and value.issubset(self.values)
        return self.type == "text" or value in self.options()

    def read(self, raw: Any) -> Value:
        """Convert a value from a file or a tool call, or raise `Mistake`."""
        match self.type:
            case "boolean":
                return self._scalar(_BOOLEAN, raw, "true or false")
            case "integer":
                expected = f"a whole number from {self.min} to {self.max}"
                return self._scalar(_INTEGER, unmistakable(raw), expected)
            case "choice":
                return self._member(raw)
            case "set":
                if len(members := frozenset(map(self._member, listed(raw)))) < self.min:
                    raise Mistake(f"List at least {self.min} of {', '.join(self.values)}.")
                return members
            case "text":
                if not isinstance(raw, str):
                    raise Mistake("Expected text.")
                return raw

    def _member(self, raw: Any) -> str:
        if raw in self.values:
            return str(raw)
        alike = [value for value in self.values if value.casefold() == str(raw).strip().casefold()]
        if len(alike) != 1:
            raise Mistake(unknown("value", raw, self.values))
        return alike[0]

    def _scalar(self, adapter: TypeAdapter[Any], raw: Any, expected: str) -> Value:
        with suppress(ValidationError):
            value: Value = adapter.validate_python(raw)
            if self.holds(value):
                return value
        raise Mistake(f"Expected {expected}, not {raw!r}.")

    def plain(self, value: Value) -> bool | int | str | list[str]:
        return [v for v in self.values if v in value] if isinstance(value, frozenset) else value

    def words(self, value: Value) -> str:
        plain = self.plain(value)
        if isinstance(plain, list):
            return ", ".join(plain) or "none"
        return ("yes" if plain else "no") if isinstance(plain, bool) else str(plain)


class Argument(Domain):
    matches: Annotated[str | None, OPTIONAL] = None
    """With `verbatim`, a fact (such as an id) that this text has to equal, or the call fails."""
    default: Annotated[Any, Field(exclude_if=lambda value: value is None)] = None
    """With `verbatim`, the value for a call that omits this, if the tool's schema gives none."""

    def default_in(self, schema: Mapping[str, Any]) -> Any:
        return schema.get("default") if self.default is None else self.default

    def read_any(self, raw: Any) -> Value:
        """Like `read`, but accept undeclared values, which the user's own schema may allow."""
        with suppress(Mistake):
            return self.read(raw)
        if self.type == "integer":
            with suppress(ValidationError):
                number: Value = _NUMBER.validate_python(unmistakable(raw))
                return number
            raise Mistake(f"Expected a number, not {raw!r}.")
        if self.type == "boolean":
            return self.read(raw)
        if self.type == "text":
            return json.dumps(raw, ensure_ascii=False)
        words = self._words(raw)
        if self.type == "set":
            return frozenset(words)
        return words[0] if len(words) == 1 else raw if isinstance(raw, str) else json.dumps(raw)

    def _words(self, raw: Any) -> list[str]:
        """Split a list, JSON text or "a, b" into members, forgiving a model's case and spacing."""
        if isinstance(raw, list | tuple):
            return [word for each in raw for word in self._words(each)]
        text = raw if isinstance(raw, str) else json.dumps(raw)
        with suppress(Mistake):
            return [self._member(text)]
        if len(alike := [each for each in self.values if squeezed(each) == squeezed(text)]) == 1:
            return alike
        parts = [part.strip(" \n[]\"'") for part in re.split("[,;]", text)]
        if parts == [text] or isinstance(raw, dict):
            return [text]
        return [word for part in parts if part for word in self._words(part)]


class Variable(Domain):
    """A state variable. It is called a fact if no action, reply or status reads or sets it."""

    initial: Any = None
    """The initial value. By default false, the first choice, the empty set or `min`."""
    says: dict[str, Text] = {}
    """For each value of a choice, a clause that states it, such as "the audit is open"."""
    later: bool = False
    """Hides this fact until a message under `news` states it. Until then it has its default."""

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if self.type == "text":
            raise Mistake("State must be finite. Use a choice, or make this a record.", "type")
        for value in self.says:
            require("value", value, self.values, "says", value)
        with at("initial"):
            self.default()
        return self

    def clause(self, value: Value) -> str:
        return self.says.get(str(value)) or self.words(value)

    def default(self) -> Value:
        if self.initial is not None:
            return self.read(self.initial)
        return frozenset(self.values[: self.min]) if self.type == "set" else self.options()[0]
