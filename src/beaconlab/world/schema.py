"""What every part of a user's file has in common."""

import json
import operator
import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from hashlib import sha256
from typing import Annotated, Any

from pydantic import (
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    StringConstraints,
    WithJsonSchema,
)

from beaconlab.errors import unknown

Location = tuple[str | int, ...]


class Schema(BaseModel):
    model_config = ConfigDict(
        frozen=True,
        extra="forbid",
        validate_by_name=True,
        serialize_by_alias=True,
        use_attribute_docstrings=True,
    )


def listed(value: Any) -> Any:
    return value if isinstance(value, list | tuple) else (value,)


def unmistakable(value: Any) -> Any:
    """Pydantic would read `1.000` as one, and much of the world means a thousand by it."""
    if isinstance(value, str) and re.fullmatch(r"-?\d+([.,]\d{3})+", value):
        raise Mistake(f"Write the whole number {value} with digits alone.")
    return value


Whole = Annotated[int, BeforeValidator(unmistakable)]
Count = Annotated[Whole, Field(ge=0)]
Name = Annotated[str, StringConstraints(pattern=r"^[A-Za-z][A-Za-z0-9_]{0,63}$")]
Label = Annotated[str, StringConstraints(pattern=r"^[A-Za-z0-9][A-Za-z0-9_.-]{0,63}$")]
Text = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1)]
Format = Annotated[int, Field(ge=1, le=1, exclude=True, description="The format version.")]
# An expression. An editor's YAML reads a bare `true` or `0` as other than text.
Formula = Annotated[Text, WithJsonSchema({"type": ["string", "boolean", "integer"]})]
# A list of one may be written without its brackets.
Names = Annotated[tuple[str, ...], BeforeValidator(listed, json_schema_input_type=str | list[str])]
Wordings = Annotated[
    tuple[Text, ...],
    Field(min_length=1),
    BeforeValidator(listed, json_schema_input_type=str | list[str]),
]


# For a field that only some files use. Left unset, it is no part of any hash.
OPTIONAL = Field(exclude_if=operator.not_)


class Mistake(ValueError):
    """A fault that takes more than one field to see, with where in the file it lies."""

    def __init__(self, message: str, *location: str | int) -> None:
        super().__init__(message)
        self.location: Location = location


@contextmanager
def at(*location: str | int) -> Iterator[None]:
    """Place the mistakes raised inside under `location`."""
    try:
        yield
    except Mistake as mistake:
        mistake.location = (*location, *mistake.location)
        raise


def require(kind: str, name: str | None, known: Iterable[str], *location: str | int) -> None:
    if name is not None and name not in known:
        raise Mistake(unknown(kind, name, known), *location)


def digest(value: object) -> str:
    """A hash that is the same in every process."""
    return sha256(json.dumps(value, separators=(",", ":")).encode()).hexdigest()
