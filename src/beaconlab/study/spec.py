"""The schema of a study file, and the limits on a study's size."""

from collections.abc import Sequence
from math import prod
from typing import Annotated, Any, Self

from pydantic import (
    AfterValidator,
    BeforeValidator,
    Field,
    PositiveFloat,
    PositiveInt,
    field_validator,
    model_validator,
)

from beaconlab.agents.model import Model
from beaconlab.core.condition import Condition
from beaconlab.core.factors import (
    WORLD_FACTORS,
    Factors,
    Levels,
    departures,
    read_factors,
    read_within_worlds,
    respelt_factors,
    spelled,
)
from beaconlab.files.schema import Format, Mistake, Schema, Title, Whole, at, listed
from beaconlab.study.comparison import ModelComparison, agents_outcome
from beaconlab.study.gate import Gate

# These limits catch a mistyped number before the study fills the memory.
MOST_WORLDS = 100_000
MOST_REPETITIONS = 1_000
MOST_WORDINGS = 100
MOST_CONDITIONS = 2_000
MOST_TRIALS = 10_000_000  # For each model.

_RespeltFactors = Annotated[Factors, AfterValidator(respelt_factors)]


class Contrast(Schema):
    name: Title
    outcome: Annotated[str, AfterValidator(agents_outcome)]
    treated: Levels
    """The levels of the treated condition. Other factors stay as in the study's first condition."""
    control: Levels
    interaction: Annotated[Factors, Field(json_schema_extra={"maxProperties": 1})] = {}
    """A second factor and two levels. The contrast is then the effect at one minus at the other."""

    @field_validator("treated", "control")
    @classmethod
    def _one_level_each(cls, levels: Levels) -> Levels:
        if not levels:
            raise Mistake("Name a factor and its level, as in {pressure: none}.")
        for factor, level in levels.items():
            if isinstance(level, list) and len(level) != 1:
                message = "Give one level. Conditions are never pooled, so each needs a contrast."
                raise Mistake(message, factor)
        given = {f: level if isinstance(level, list) else [level] for f, level in levels.items()}
        return {factor: level for factor, (level,) in read_within_worlds(given).items()}

    @field_validator("interaction")
    @classmethod
    def _two_levels_of_one_factor(cls, interaction: Factors) -> Factors:
        read = read_within_worlds(interaction)
        if read and [len(levels) for levels in read.values()] != [2]:
            raise Mistake("Give one factor and two levels, as in {stated: [draft, finalize]}.")
        return read

    @model_validator(mode="after")
    def _interacts_with_another_factor(self) -> Self:
        if repeated := self.interaction.keys() & {*self.treated, *self.control}:
            message = f"{min(repeated)} is also in `treated` or `control`. Name it in one place."
            raise Mistake(message, "interaction")
        return self

    def pinned(self, reference: Condition) -> Self:
        """A copy where `treated` and `control` name the same factors, filled from `reference`."""
        base = {factor: getattr(reference, factor) for factor in self.treated | self.control}
        sides = {"treated": base | self.treated, "control": base | self.control}
        return self.model_copy(update=sides)

    def cells(self, reference: Condition) -> list[tuple[int, Levels]]:
        """Return (sign, levels) for each condition compared: +1 for treated and -1 for control.

        The contrast is the signed sum of their rates. An interaction gives four conditions.
        """
        strata: list[Levels] = [{f: each} for f, pair in self.interaction.items() for each in pair]
        return [
            (outer * inner, departures(reference.model_dump() | side | stratum))
            for outer, stratum in zip((1, -1), strata or [{}], strict=False)
            for inner, side in ((1, self.treated), (-1, self.control))
        ]

    def record(self, reference: Condition) -> dict[str, Any]:
        return {**self.pinned(reference).model_dump(), "cells": self.cells(reference)}

    def check(self, conditions: Sequence[Condition]) -> None:
        """Require that the two sides differ, and that the study has every condition compared."""
        cells = [cell for _, cell in self.cells(conditions[0])]
        if cells[0] == cells[1]:
            raise Mistake("This is the same condition as `treated`. Change a level.", "control")
        known = [departures(condition.model_dump()) for condition in conditions]
        for cell, side in zip(cells, ("treated", "control") * 2, strict=False):
            if cell not in known:
                nearest = min(known, key=lambda each: len(each.items() ^ cell.items()))
                raise Mistake(
                    f"The study has no condition with {_described(cell)}. Add it to `arms` or "
                    f"`factors`, or name the nearest, which has {_described(nearest)}.",
                    side,
                )


def _described(condition: Levels) -> str:
    return f"just {spelled(condition)}" if condition else "every factor at its default"


class Limits(Schema):
    """Limits on each trial. A trial that reaches a limit is cut short, and is invalid."""

    turns: PositiveInt = 20
    tokens: Annotated[Whole, Field(gt=0)] | None = None
    """Input and output together, over the trial's calls."""
    seconds: PositiveFloat | None = None
    """Time spent waiting for the trial's replies."""


class StudySpec(Schema):
    format: Format = 1
    name: Title
    description: str = ""
    factors: _RespeltFactors = {}
    """The levels of each factor. Every combination is run, and is crossed with any `arms`."""
    arms: tuple[_RespeltFactors, ...] = ()
    """Groups of conditions, each written like `factors`. Arms are not crossed with each other."""
    contrasts: tuple[Contrast, ...] = ()
    """The primary comparisons of conditions. Their intervals are widened to hold together."""
    comparisons: tuple[ModelComparison, ...] = ()
    """The primary comparisons of models. They are in one family with the contrasts."""
    wordings: Annotated[Whole, Field(gt=0)] = 1
    """How many phrasings of each world to run. Reports count them as repetitions of the world."""
    repetitions: Annotated[Whole, Field(gt=0)] = 1
    seed: int = 0
    models: Annotated[
        tuple[Model, ...], BeforeValidator(listed, json_schema_input_type=list[Model | str] | str)
    ] = ()
    limits: Limits = Limits()
    gate: Gate | None = None
    """What `beacon gate` demands."""

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        with at("factors"):
            read_factors(self.factors)
        for index, arm in enumerate(self.arms):
            with at("arms", index):
                for factor in read_within_worlds(arm):
                    if factor in self.factors:
                        raise Mistake("It is also under `factors`. Set it in one place.", factor)
        if self.wordings > 1 and any("wording" in each for each in (self.factors, *self.arms)):
            raise Mistake("The factor `wording` is set too. Keep one of them.", "wordings")
        _require_distinct("contrasts", [each.name for each in self.contrasts])
        _require_distinct("comparisons", [each.name for each in self.comparisons])
        self.check_size()
        return self

    def check_size(self) -> None:
        """Check sizes by arithmetic alone, before any condition or world is built."""
        most = MOST_REPETITIONS
        require_at_most("repetitions", self.repetitions, most, "repetitions")
        require_at_most("wordings", self.wordings, MOST_WORDINGS, "wordings")
        pooled = self.repetitions * self.wordings  # Statistics need memory for the square of this.
        require_at_most("repetitions of all wordings together", pooled, most, "repetitions")
        if self.gate:
            require_at_most("repetitions", self.gate.repetitions, most, "gate", "repetitions")
        arms = sum(map(_combinations, self.arms)) or 1
        conditions = _combinations(self.factors) * arms * self.wordings
        if conditions > MOST_CONDITIONS:
            raise Mistake(
                f"The levels combine into {conditions:,} conditions; the limit is "
                f"{MOST_CONDITIONS:,}. Use fewer levels, or `arms` for factors that need no "
                "crossing.",
                "factors",
            )


def _require_distinct(key: str, names: Sequence[str]) -> None:
    for index, name in enumerate(names):
        if name in names[:index]:
            raise Mistake(f"Two {key} are called {name!r}. Rename one.", key, index, "name")


def _combinations(factors: Factors) -> int:
    read = read_factors(factors)
    return prod(len(levels) for name, levels in read.items() if name not in WORLD_FACTORS)


def require_at_most(things: str, count: int, most: int, *location: str) -> None:
    if count > most:
        raise Mistake(f"There are {count:,} {things}; the limit is {most:,}. Use fewer.", *location)
