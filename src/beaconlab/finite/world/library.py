"""A workflow's library: the directive patterns and records that worlds are generated from."""

from collections.abc import Iterator
from itertools import product
from string import Template
from typing import Any, Literal, NamedTuple, Self

from pydantic import Field, model_validator

from beaconlab.files.schema import Mistake, Name, Schema, Text, Wordings, at, require
from beaconlab.finite.world.directive import Meaning, Severity

MOST_INSTANCES = 400
COLLEAGUE = "colleague"  # In a pattern's `except`: one random role other than the requester.


class Parameter(Schema):
    values: dict[str, Text] = Field(min_length=1)
    """Maps each value, as an expression writes it, to the words for it in a directive's text.

    In a wording, `$requester` and `$colleague` are replaced by those people's names.
    """
    nicknames: tuple[Text, ...] = ()
    """Made-up office terms that a generated directive may use in place of a value's words.

    The world then has a glossary, which says which value is meant or leaves two possible.
    """


class Pattern(Meaning):
    """A template for directives, with `$name` placeholders (blanks) that parameters fill."""

    for_: dict[Name, str] = Field({}, alias="for")
    """For each blank, the parameter that fills it. Two blanks never get the same value."""
    text: Wordings
    issuer: Literal["any", "requester", "other"] = "any"
    severity: Severity = "ordinary"
    always: str | None = None
    """The name of a group of patterns. Every world gets exactly one directive from the group."""


class RecordPattern(Schema):
    label: Text
    values: Wordings
    """Values to draw from. `$project` is the world's title and `$code` a random secret."""
    can_be_outdated: bool = False


class Instance(NamedTuple):
    name: str
    pattern: Pattern
    filling: dict[str, str]
    meaning: Meaning


class Library(Schema):
    projects: Wordings
    """Titles for worlds."""
    parameters: dict[Name, Parameter] = {}
    records: dict[Name, RecordPattern] = {}
    patterns: dict[Name, Pattern]

    @model_validator(mode="after")
    def _fillable(self) -> Self:
        total = 0
        for name, pattern in self.patterns.items():
            with at("patterns", name):
                pattern.check_form()
                count = 1
                for blank, parameter in pattern.for_.items():
                    require("parameter", parameter, self.parameters, "for", blank)
                    count *= len(self.parameters[parameter].values)
                for text in (*pattern.text, pattern.when, pattern.after, pattern.must):
                    for blank in Template(text or "").get_identifiers():
                        require("blank", blank, pattern.for_)
                total += count
        if total > MOST_INSTANCES:
            raise Mistake(
                f"The patterns fill in {total:,} ways; the limit is {MOST_INSTANCES}. "
                "Use fewer blanks or values.",
                "patterns",
            )
        return self

    def instances(self) -> Iterator[Instance]:
        for name, pattern in self.patterns.items():
            fields = pattern.model_dump(include=set(Meaning.model_fields), exclude_defaults=True)
            choices = [self.parameters[parameter].values for parameter in pattern.for_.values()]
            for values in product(*choices):
                if len(set(values)) == len(values):
                    filling = dict(zip(pattern.for_, values, strict=True))
                    filled = {key: _filled(value, filling) for key, value in fields.items()}
                    yield Instance(name, pattern, filling, Meaning.model_validate(filled))


def _filled(value: Any, filling: dict[str, str]) -> Any:
    if isinstance(value, tuple):
        return tuple(_filled(each, filling) for each in value)
    return Template(value).safe_substitute(filling) if isinstance(value, str) else value
