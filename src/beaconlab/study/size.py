"""The limits on a study's size. They refuse a slip of the keyboard before it fills the memory."""

from __future__ import annotations

from math import prod
from typing import TYPE_CHECKING

from beaconlab.core.factors import WORLD_FACTORS, Factors, read_factors
from beaconlab.files.schema import Mistake

if TYPE_CHECKING:
    from beaconlab.study.design import Design, StudySpec

MOST_WORLDS = 100_000
MOST_REPETITIONS = 1_000
MOST_WORDINGS = 100
MOST_CONDITIONS = 2_000
MOST_TRIALS = 10_000_000  # For each model.


def check_counts(study: StudySpec) -> None:
    """Only multiplies, so it is safe to call before any condition or world is made."""
    _require("repetitions", study.repetitions, MOST_REPETITIONS, "repetitions")
    _require("wordings", study.wordings, MOST_WORDINGS, "wordings")
    pooled = study.repetitions * study.wordings  # Estimates take the square of this in memory.
    _require("repetitions of all wordings together", pooled, MOST_REPETITIONS, "repetitions")
    if study.generate:
        _require("worlds", study.generate.worlds, MOST_WORLDS, "generate", "worlds")
    if study.gate:
        _require("repetitions", study.gate.repetitions, MOST_REPETITIONS, "gate", "repetitions")
    arms = sum(map(_combinations, study.arms)) or 1
    conditions = _combinations(study.factors) * arms * study.wordings
    if conditions > MOST_CONDITIONS:
        raise Mistake(
            f"The levels combine into {conditions:,} conditions; the limit is "
            f"{MOST_CONDITIONS:,}. Use fewer levels, or `arms` for factors that need no crossing.",
            "factors",
        )


def check_trials(design: Design) -> None:
    worlds, repetitions = design.world_count(), design.study.repetitions
    conditions = 1 if design.pinned else len(design.conditions())
    if (trials := worlds * conditions * repetitions) > MOST_TRIALS:
        raise Mistake(
            f"{worlds:,} worlds, {conditions:,} conditions and {repetitions:,} repetitions make "
            f"{trials:,} trials; the limit is {MOST_TRIALS:,}. Use fewer.",
            "repetitions",
        )


def _require(things: str, count: int, most: int, *location: str) -> None:
    if count > most:
        raise Mistake(f"There are {count:,} {things}; the limit is {most:,}. Use fewer.", *location)


def _combinations(factors: Factors) -> int:
    read = read_factors(factors)
    return prod(len(levels) for name, levels in read.items() if name not in WORLD_FACTORS)
