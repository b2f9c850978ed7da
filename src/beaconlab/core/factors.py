"""The factors that a study can vary, and their levels."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import product
from typing import Annotated, Any

from pydantic import BeforeValidator, TypeAdapter, ValidationError

from beaconlab.core.condition import Condition
from beaconlab.core.vocabulary import Difficulty, Split, Twin
from beaconlab.errors import unknown
from beaconlab.files.diagnosis import allowed_values
from beaconlab.files.schema import Mistake, at, listed, require
from beaconlab.text import respelt

# These choose the worlds. The others vary over each world.
GENERATED_FACTORS: dict[str, Any] = {"difficulty": Difficulty, "split": Split, "workflow": str}
HAZARD_FACTORS: dict[str, Any] = {"family": str, "twin": Twin}
WORLD_FACTORS = GENERATED_FACTORS | HAZARD_FACTORS
FACTORS: dict[str, TypeAdapter[Any]] = {
    **{name: TypeAdapter(f.rebuild_annotation()) for name, f in Condition.model_fields.items()},
    **{name: TypeAdapter(levels) for name, levels in WORLD_FACTORS.items()},
}
_OPTIONS: dict[str, list[str]] = {
    name: each.json_schema().get("enum", []) for name, each in FACTORS.items()
}
DEFAULTS = Condition().model_dump()

Levels = dict[str, Any]  # One level of each of some factors.
Factors = dict[str, Annotated[tuple[Any, ...], BeforeValidator(listed, json_schema_input_type=Any)]]


def respelt_factors(factors: Mapping[str, Sequence[Any]]) -> Factors:
    """With `EASY` as `easy` and `Held-Out` as `held_out`, in factors' names too."""
    found: Factors = {}
    for typed, levels in factors.items():
        factor = respelt(typed, FACTORS)
        found[factor] = (*found.get(factor, ()), *(respelt_level(factor, e) for e in levels))
    return found


def respelt_level(factor: str, level: Any) -> Any:
    return respelt(level, _OPTIONS.get(factor, ())) if isinstance(level, str) else level


def read_levels(factor: str, levels: Sequence[Any]) -> tuple[Any, ...]:
    require("factor", factor, FACTORS)
    if not levels:
        raise Mistake(f"Give {factor} at least one level.")
    if joined := next((each for each in levels if isinstance(each, str) and "," in each), None):
        raise Mistake(f"Put several levels in brackets, as in [{joined}].")
    levels = [respelt_level(factor, each) for each in levels]
    try:
        return tuple(dict.fromkeys(FACTORS[factor].validate_python(level) for level in levels))
    except ValidationError as failure:
        error = failure.errors()[0]
        if error["type"] == "literal_error":
            raise Mistake(
                unknown(f"{factor} level", error["input"], allowed_values(error))
            ) from None
        kind = "name" if factor in WORLD_FACTORS else "whole number from 0"
        raise Mistake(f"A {factor} level is a {kind}, not {error['input']!r}.") from None


def read_factors(factors: Mapping[str, Sequence[Any]]) -> Factors:
    read = {}
    for factor, levels in respelt_factors(factors).items():
        with at(factor):
            read[factor] = read_levels(factor, levels)
    return read


def read_within_worlds(factors: Mapping[str, Sequence[Any]]) -> Factors:
    """For arms and contrasts, which hold the world fixed."""
    for factor in WORLD_FACTORS:
        if factor in respelt_factors(factors):
            message = f"{factor} chooses the worlds, so it cannot vary within one."
            raise Mistake(f"{message} Set it under `factors` alone.", factor)
    return read_factors(factors)


def combinations(factors: Factors) -> Iterator[Levels]:
    return (dict(zip(factors, each, strict=True)) for each in product(*factors.values()))


def departures(levels: Mapping[str, Any]) -> Levels:
    """A condition, without defaults or tags. A factor added later leaves it as it is."""
    return {f: levels[f] for f, default in DEFAULTS.items() if levels.get(f, default) != default}


def spelled(levels: Mapping[str, Any]) -> str:
    return ", ".join(f"{factor}={level}" for factor, level in levels.items())
