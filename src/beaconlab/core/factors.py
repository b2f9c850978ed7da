"""Reads and checks the factors and levels that a study varies.

A factor that varies within one world is a field of `Condition`: see `condition.py` to add one. A
factor that selects worlds goes in `WORLD_FACTORS`, and must be a tag of the worlds it selects.
"""

from collections.abc import Iterator, Mapping, Sequence
from itertools import product
from typing import Annotated, Any

from pydantic import AfterValidator, BeforeValidator, NonNegativeInt, TypeAdapter, ValidationError

from beaconlab.core.condition import Condition
from beaconlab.core.vocabulary import Difficulty, Split, Twin
from beaconlab.errors import unknown
from beaconlab.files.diagnosis import allowed_values
from beaconlab.files.schema import Mistake, at, listed, require
from beaconlab.text import respelt

# These factors select worlds. All others vary within each world.
GENERATED_FACTORS: dict[str, Any] = {"difficulty": Difficulty, "split": Split, "workflow": str}
HAZARD_FACTORS: dict[str, Any] = {"family": str, "twin": Twin}
# `level` sets all of the others, which can then be turned one by one.
DIALS = ("level", "items", "handbook", "distance", "duties", "coupling", "changes")
_Setting = Annotated[NonNegativeInt, AfterValidator(str)]  # As text, like the tag that it selects.
DESK_FACTORS: dict[str, Any] = {"desk": str} | dict.fromkeys(DIALS, _Setting)
WORLD_FACTORS = GENERATED_FACTORS | HAZARD_FACTORS | DESK_FACTORS
FACTORS: dict[str, TypeAdapter[Any]] = {
    **{name: TypeAdapter(f.rebuild_annotation()) for name, f in Condition.model_fields.items()},
    **{name: TypeAdapter(levels) for name, levels in WORLD_FACTORS.items()},
}
_OPTIONS = {name: each.json_schema().get("enum", []) for name, each in FACTORS.items()}
DEFAULTS = Condition().model_dump()

Levels = dict[str, Any]  # One level of each of some factors.
Factors = dict[str, Annotated[tuple[Any, ...], BeforeValidator(listed, json_schema_input_type=Any)]]


def respelt_factors(factors: Mapping[str, Sequence[Any]]) -> Factors:
    """Correct the case and punctuation of factors and levels, such as `Held-Out` to `held_out`."""
    found: Factors = {}
    for typed, levels in factors.items():
        factor = respelt(typed, FACTORS)
        found[factor] = (*found.get(factor, ()), *_respelt_levels(factor, levels))
    return found


def _respelt_levels(factor: str, levels: Sequence[Any]) -> list[Any]:
    return [respelt(e, _OPTIONS.get(factor, ())) if isinstance(e, str) else e for e in levels]


def read_levels(factor: str, levels: Sequence[Any]) -> tuple[Any, ...]:
    require("factor", factor, FACTORS)
    if not levels:
        raise Mistake(f"Give {factor} at least one level.")
    if joined := next((each for each in levels if isinstance(each, str) and "," in each), None):
        raise Mistake(f"Put several levels in brackets, as in [{joined}].")
    levels = _respelt_levels(factor, levels)
    try:
        return tuple(dict.fromkeys(FACTORS[factor].validate_python(level) for level in levels))
    except ValidationError as failure:
        error = failure.errors()[0]
        if error["type"] == "literal_error":
            message = unknown(f"{factor} level", error["input"], allowed_values(error))
            raise Mistake(message) from None
        kind = "name" if WORLD_FACTORS.get(factor) is str else "whole number from 0"
        raise Mistake(f"A {factor} level is a {kind}, not {error['input']!r}.") from None


def read_factors(factors: Mapping[str, Sequence[Any]]) -> Factors:
    read = {}
    for factor, levels in respelt_factors(factors).items():
        with at(factor):
            read[factor] = read_levels(factor, levels)
    return read


def read_within_worlds(factors: Mapping[str, Sequence[Any]]) -> Factors:
    """Read factors as an arm or a contrast gives them, and refuse any that selects worlds."""
    for factor in WORLD_FACTORS:
        if factor in respelt_factors(factors):
            message = f"{factor} chooses the worlds, so it cannot vary within one."
            raise Mistake(f"{message} Set it under `factors` alone.", factor)
    return read_factors(factors)


def combinations(factors: Mapping[str, Sequence[Any]]) -> Iterator[Levels]:
    return (dict(zip(factors, each, strict=True)) for each in product(*factors.values()))


def departures(levels: Mapping[str, Any]) -> Levels:
    """The levels that differ from `Condition`'s defaults. World tags are left out."""
    return {f: levels[f] for f, default in DEFAULTS.items() if levels.get(f, default) != default}


def spelled(levels: Mapping[str, Any]) -> str:
    """The levels as text, such as `stated=draft, enforced=open`.

    A factor is None for worlds that do not have it, and is named only if there is nothing else.
    """
    given = [f"{factor}={level}" for factor, level in levels.items() if level is not None]
    return ", ".join(given or (f"no {factor}" for factor in levels))
