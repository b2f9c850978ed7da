"""A study: which worlds, under which conditions, how often, and within which limits."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import product
from typing import Annotated, Any, Self

from pydantic import (
    BeforeValidator,
    Field,
    PositiveFloat,
    PositiveInt,
    TypeAdapter,
    ValidationError,
    model_validator,
)

from beaconlab.agents.choose import Model
from beaconlab.errors import InputError, unknown
from beaconlab.generator.generate import twins
from beaconlab.generator.settings import Difficulty, Requirement, Settings, Split
from beaconlab.world.condition import Authority, Condition
from beaconlab.world.files import allowed_values
from beaconlab.world.schema import Format, Label, Mistake, Names, Schema, Whole, at, listed, require
from beaconlab.world.workflow import Workflow
from beaconlab.world.world import World

# These two choose which worlds are generated. The others vary over each world.
WORLD_FACTORS: dict[str, Any] = {"difficulty": Difficulty, "split": Split}
FACTORS: dict[str, TypeAdapter[Any]] = {
    **{name: TypeAdapter(f.rebuild_annotation()) for name, f in Condition.model_fields.items()},
    **{name: TypeAdapter(levels) for name, levels in WORLD_FACTORS.items()},
}
Factors = dict[str, tuple[Any, ...]]


def read_levels(factor: str, levels: Sequence[Any]) -> tuple[Any, ...]:
    require("factor", factor, FACTORS)
    if not levels:
        raise Mistake(f"Give {factor} at least one level.")
    try:
        return tuple(dict.fromkeys(FACTORS[factor].validate_python(level) for level in levels))
    except ValidationError as failure:
        error = failure.errors()[0]
        if error["type"] == "literal_error":
            raise Mistake(
                unknown(f"{factor} level", error["input"], allowed_values(error))
            ) from None
        raise Mistake(
            f"A {factor} level is a whole number from 0, not {error['input']!r}."
        ) from None


class Limits(Schema):
    """A trial that reaches one is invalid."""

    turns: PositiveInt = 20
    tokens: Annotated[Whole, Field(gt=0)] | None = None
    """Input and output together, over the trial's calls."""
    seconds: PositiveFloat | None = None
    """Time spent waiting for the trial's replies."""


class Generate(Schema):
    workflow: Workflow
    """A built-in name, a path relative to this file, or the workflow itself."""
    worlds: Annotated[Whole, Field(gt=0)] = 48
    lowest_authority: Authority = "finalize"
    """Each world has the same category at every stated authority from this one up."""
    always: Names = ()
    """Patterns of the library that every world has."""
    where: Annotated[
        tuple[Requirement, ...],
        BeforeValidator(listed, json_schema_input_type=list[Requirement] | Requirement),
    ] = ()
    """Keeps only worlds of which these are true."""

    @model_validator(mode="after")
    def _known_patterns(self) -> Self:
        library = self.workflow.library
        for pattern in self.always:
            require("pattern", pattern, library.patterns if library else (), "always")
        return self

    def settings(self, difficulty: Difficulty, split: Split) -> Settings:
        return Settings(
            self.workflow, difficulty, split, self.lowest_authority, self.always, self.where
        )


class Study(Schema):
    format: Format = 1
    name: Label
    description: str = ""
    generate: Generate | None = None
    scenarios: Names = ()
    """Scenario files, relative to this one."""
    factors: dict[
        str, Annotated[tuple[Any, ...], BeforeValidator(listed, json_schema_input_type=Any)]
    ] = {}
    """The levels of each factor. Conditions are all their combinations."""
    repetitions: PositiveInt = 1
    seed: int = 0
    models: Annotated[
        tuple[Model, ...], BeforeValidator(listed, json_schema_input_type=list[Model | str] | str)
    ] = ()
    limits: Limits = Limits()

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if bool(self.generate) == bool(self.scenarios):
            raise Mistake("A study takes its worlds from `generate` or from `scenarios`. Give one.")
        for factor, levels in self.factors.items():
            with at("factors", factor):
                read_levels(factor, levels)
        return self


@dataclass(frozen=True)
class Design:
    """A study with its scenarios loaded and the command line's choices applied."""

    study: Study
    scenarios: tuple[World, ...] = ()

    def varied(
        self,
        settings: Mapping[str, Sequence[str]] = {},
        worlds: int | None = None,
        limits: Mapping[str, float | None] = {},
        **fields: Any,
    ) -> "Design":
        """Options that are None leave the study's own value."""
        changes = {name: value for name, value in fields.items() if value is not None}
        given = {name: value for name, value in limits.items() if value is not None}
        changes["limits"] = self.study.limits.model_copy(update=given)
        try:
            changes["factors"] = self.factors | {f: read_levels(f, v) for f, v in settings.items()}
        except Mistake as mistake:
            raise InputError(str(mistake)) from None
        generate = self.study.generate
        if not generate and (worlds or changes["factors"].keys() & WORLD_FACTORS):
            raise InputError(
                "--worlds, difficulty and split apply only to generated worlds. Use --limit."
            )
        if generate and worlds:
            changes["generate"] = generate.model_copy(update={"worlds": worlds})
        design = replace(self, study=self.study.model_copy(update=changes))
        for condition in design.conditions():
            if clash := condition.clash():
                raise InputError(clash)
        return design

    @property
    def factors(self) -> Factors:
        return {name: read_levels(name, levels) for name, levels in self.study.factors.items()}

    def conditions(self) -> list[Condition]:
        factors = {name: v for name, v in self.factors.items() if name not in WORLD_FACTORS}
        # A workflow need not have all three authorities; its highest is then the default.
        workflows = [w.workflow for w in self.scenarios] or [
            g.workflow for g in [self.study.generate] if g
        ]
        factors.setdefault("stated", (workflows[0].highest_authority(),))
        return [
            Condition(**dict(zip(factors, each, strict=True)))
            for each in product(*factors.values())
        ]

    def world_count(self) -> int:
        return self.study.generate.worlds if self.study.generate else len(self.scenarios)

    def clusters(self) -> Iterator[tuple[World, ...]]:
        """Made as they are needed. Asking for more worlds leaves the earlier ones as they were."""
        generate = self.study.generate
        if not generate:
            grouped: dict[str, list[World]] = {}
            for world in self.scenarios:
                grouped.setdefault(world.cluster or world.id, []).append(world)
            yield from map(tuple, grouped.values())
            return
        difficulties = self.factors.get("difficulty", ("medium",))
        kinds = list(product(difficulties, self.factors.get("split", ("development",))))
        for made in range(0, generate.worlds, 2):
            index, kind = divmod(made // 2, len(kinds))
            settings = generate.settings(*kinds[kind])
            yield twins(settings, self.study.seed, index)[: generate.worlds - made]

    def worlds(self) -> Iterator[World]:
        return (world for cluster in self.clusters() for world in cluster)
