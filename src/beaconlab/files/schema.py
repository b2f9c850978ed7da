"""The base class, field types and error helpers for the schemas of users' files."""

import json
import operator
import re
import unicodedata
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from functools import partial
from hashlib import sha256
from typing import Annotated, Any, ClassVar, TypeVar

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    StringConstraints,
    WithJsonSchema,
)

from beaconlab.errors import unknown

Location = tuple[str | int, ...]
LONGEST_NAME = 64
FIELDS_ONLY = "fields only"  # As the context of a validation, it skips `Schema.mistakes`.


class Schema(BaseModel):
    model_config = ConfigDict(
        frozen=True,
        extra="forbid",
        validate_by_name=True,
        serialize_by_alias=True,
        use_attribute_docstrings=True,
    )
    # Keys whose presence decides which other keys a file needs.
    deciding_keys: ClassVar[tuple[str, ...]] = ()

    def mistakes(self, thorough: bool = True) -> "list[Mistake]":
        """Find the mistakes that involve several fields. Validation normally raises the first.

        Without `thorough`, the checks that need everything else to be valid are skipped.
        """
        return []


def listed(value: Any) -> Any:
    return value if isinstance(value, list | tuple) else (value,)


def unmistakable(value: Any) -> Any:
    """Refuse a number like `1.000`, which pydantic reads as 1 but many people mean as 1000."""
    if isinstance(value, str) and re.fullmatch(r"-?\d+([.,]\d{3})+", value):
        raise Mistake(f"Write the whole number {value} with digits alone.")
    return value


def _worded(text: str, punctuation: str) -> str:
    """Validate a name in any script. Punctuation is limited, because names go into file names."""
    name = unicodedata.normalize("NFC", text)  # macOS stores an accent apart from its letter.
    for each in name:
        if not (each.isalnum() or each in punctuation or unicodedata.category(each)[0] == "M"):
            allowed = ", ".join(map(repr, punctuation))
            raise Mistake(f"{name!r} cannot have {each!r}. Use letters, digits and {allowed}.")
    if not name[:1].isalnum() or len(name) > LONGEST_NAME:
        raise Mistake(
            f"{name!r} is not a usable name. Start with a letter or a digit, and use at most "
            f"{LONGEST_NAME} characters."
        )
    return name


def _argument_name(name: str) -> str:
    """Allow nearly any name, because the user's own tools decide what arguments are called."""
    if not name.strip() or not name.isprintable() or "`" in name:
        raise Mistake(f"No test could read an argument called {name!r}. Rename it.")
    return name


Whole = Annotated[int, BeforeValidator(unmistakable)]
Count = Annotated[Whole, Field(ge=0)]
Name = Annotated[str, StringConstraints(pattern=r"^[A-Za-z][A-Za-z0-9_]{0,63}$")]
ArgumentName = Annotated[str, AfterValidator(_argument_name)]
Label = Annotated[str, AfterValidator(partial(_worded, punctuation="_.-"))]
Title = Annotated[str, AfterValidator(partial(_worded, punctuation=" _.-,'()&+"))]
Text = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1)]
Format = Annotated[int, Field(ge=1, le=1, exclude=True, description="The format version.")]
# An expression. Editors read a bare `true` or `0` as a boolean or a number, so those are allowed.
Formula = Annotated[Text, WithJsonSchema({"type": ["string", "boolean", "integer"]})]
# A list of one may be written without its brackets.
ONE_OR_LIST = BeforeValidator(listed, json_schema_input_type=str | list[str])
Names = Annotated[tuple[str, ...], ONE_OR_LIST]
Wordings = Annotated[tuple[Text, ...], Field(min_length=1), ONE_OR_LIST]

# For a field that only some files use. When unset it is not serialised, so it changes no hash.
OPTIONAL = Field(exclude_if=operator.not_)


class Mistake(ValueError):
    """A mistake in a user's file. `location` is the path of keys and indices that leads to it."""

    def __init__(self, message: str, *location: str | int) -> None:
        super().__init__(message)
        self.location: Location = location

    def under(self, *location: str | int) -> "Mistake":
        return Mistake(str(self), *location, *self.location)


class Collector:
    """Gathers the mistakes of several checks, so that the first does not hide the rest."""

    def __init__(self) -> None:
        self.mistakes: list[Mistake] = []
        self._location: Location = ()

    @contextmanager
    def at(self, *location: str | int) -> Iterator[None]:
        """Record a `Mistake` raised in the block under `location`, and carry on after the block."""
        outer = self._location
        self._location = (*outer, *location)
        try:
            yield
        except Mistake as mistake:
            self.add(str(mistake), *mistake.location)
        finally:
            self._location = outer

    def add(self, message: str, *location: str | int) -> None:
        self.mistakes.append(Mistake(message, *self._location, *location))

    def require(
        self, kind: str, name: str | None, known: Iterable[str], *location: str | int
    ) -> bool:
        """Record a mistake and return False if `name` is given but is not in `known`."""
        if name is None or name in known:
            return True
        self.add(unknown(kind, name, known), *location)
        return False


S = TypeVar("S", bound=BaseModel)
KindCheck = Callable[[Collector, S], None]


@contextmanager
def at(*location: str | int) -> Iterator[None]:
    """Prefix `location` to the location of any `Mistake` raised in the block."""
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


def text_hash(text: str) -> str:
    return sha256(text.encode()).hexdigest()
