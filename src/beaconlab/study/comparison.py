"""A comparison of models that a study declares, and the family of tests that it belongs to."""

from collections.abc import Sequence
from itertools import combinations
from typing import Annotated, Any, Self, TypeVar

from pydantic import AfterValidator, BeforeValidator, field_validator, model_validator

from beaconlab.core.condition import Condition
from beaconlab.core.factors import DEFAULTS, WORLD_FACTORS, Levels, departures, read_factors
from beaconlab.core.outcomes import OUTCOMES
from beaconlab.core.trial import Manifest
from beaconlab.files.schema import Mistake, Schema, Title, listed, require

WRONG_DECISIONS = "wrong_decisions"  # Compared like an outcome, but counted over a desk's items.
T = TypeVar("T")


def pairs_of(models: Sequence[T], versus: T | None = None) -> list[tuple[T, T]]:
    """Every pair of `models`, or each of them with `versus`."""
    if versus is None:
        return list(combinations(models, 2))
    return [(each, versus) for each in models if each != versus]


def declared_pairs(design: Manifest) -> int:
    """How many pairs of models a stored design compares, over all of its comparisons."""
    return sum(len(each["pairs"]) for each in design.get("comparisons", {}).values())


def primary_tests(design: Manifest) -> int:
    """The size of a stored design's family: its contrasts, and its pairs of models."""
    return len(design.get("contrasts") or ()) + declared_pairs(design)


def agents_outcome(outcome: str) -> str:
    require("outcome", outcome, OUTCOMES)
    if OUTCOMES[outcome].kind == "given":
        raise Mistake(f"{outcome} does not depend on what an agent does. Choose another.")
    return outcome


def _comparable(outcome: str) -> str:
    require("outcome", outcome, [*OUTCOMES, WRONG_DECISIONS])
    return outcome if outcome == WRONG_DECISIONS else agents_outcome(outcome)


class ModelComparison(Schema):
    name: Title
    outcome: Annotated[str, AfterValidator(_comparable)]
    models: Annotated[
        tuple[str, ...], BeforeValidator(listed, json_schema_input_type=list[str] | str)
    ]
    """Names or labels. Every pair of them is compared, unless `versus` is given."""
    versus: str | None = None
    """The one model that each of `models` is compared with."""
    condition: Levels = {}
    """One level of each factor named. Other factors stay as in the study's first condition."""

    @field_validator("condition")
    @classmethod
    def _one_level_each(cls, levels: Levels) -> Levels:
        read = read_factors({factor: listed(level) for factor, level in levels.items()})
        for factor, found in read.items():
            if len(found) > 1:
                raise Mistake("Give one level. Each condition needs its own comparison.", factor)
            # The levels of these are names, and the lock of a restricted study must not have any.
            if WORLD_FACTORS.get(factor) is str:
                message = f"A comparison cannot name a {factor}. Choose it under `factors`."
                raise Mistake(message, factor)
        return {factor: level for factor, (level,) in read.items()}

    @model_validator(mode="after")
    def _has_a_pair(self) -> Self:
        if len(set(self.models)) < len(self.models):
            raise Mistake("A model is named twice. Name it once.", "models")
        if not self.pairs:
            raise Mistake("Name two models or more, or one and another under `versus`.", "models")
        return self

    @property
    def pairs(self) -> list[tuple[str, str]]:
        return pairs_of(self.models, self.versus)

    def cell(self, reference: Condition) -> Levels:
        """The condition compared, as its levels that are not the defaults."""
        return departures(reference.model_dump() | self.condition)

    @property
    def tags(self) -> Levels:
        """The levels that choose worlds. With none, the comparison is over all worlds."""
        return {f: level for f, level in self.condition.items() if f not in DEFAULTS}

    def record(self, conditions: Sequence[Condition], pooled: Sequence[str] = ()) -> dict[str, Any]:
        """The comparison as locks and runs store it. `pooled` factors count as repetitions."""
        first = conditions[0].model_dump()
        varied = (f for f in first if any(getattr(each, f) != first[f] for each in conditions))
        return {
            "outcome": self.outcome,
            "pairs": self.pairs,
            "condition": {f: first[f] for f in varied if f not in pooled} | self.condition,
            "cell": self.cell(conditions[0]),
        }
