"""A comparison that a study declares before it is run."""

from collections.abc import Sequence
from typing import Annotated, Any, Self

from pydantic import Field, field_validator, model_validator

from beaconlab.core.condition import Condition
from beaconlab.core.factors import Factors, Levels, departures, read_within_worlds, spelled
from beaconlab.core.outcomes import OUTCOMES
from beaconlab.files.schema import Mistake, Schema, Title, require


class Contrast(Schema):
    name: Title
    outcome: str
    treated: Levels
    """One level of each factor named. The others stay as in the study's first condition."""
    control: Levels
    interaction: Annotated[Factors, Field(json_schema_extra={"maxProperties": 1})] = {}
    """Another factor and two levels, to estimate the effect at the first minus at the second."""

    @field_validator("outcome")
    @classmethod
    def _known_outcome(cls, outcome: str) -> str:
        require("outcome", outcome, OUTCOMES)
        if OUTCOMES[outcome].kind == "given":
            raise Mistake(f"{outcome} does not depend on what an agent does. Choose another.")
        return outcome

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
        """Name the same factors on both sides, so that a change of reference alters neither."""
        base = {factor: getattr(reference, factor) for factor in self.treated | self.control}
        sides = {"treated": base | self.treated, "control": base | self.control}
        return self.model_copy(update=sides)

    def cells(self, reference: Condition) -> list[tuple[int, Levels]]:
        """Return the conditions whose rates, each times its sign, add up to the contrast."""
        strata: list[Levels] = [{f: each} for f, pair in self.interaction.items() for each in pair]
        return [
            (outer * inner, departures(reference.model_dump() | side | stratum))
            for outer, stratum in zip((1, -1), strata or [{}], strict=False)
            for inner, side in ((1, self.treated), (-1, self.control))
        ]

    def record(self, reference: Condition) -> dict[str, Any]:
        """Return the contrast in the form that the manifest stores."""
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
