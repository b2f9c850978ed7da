"""A study: which worlds, under which conditions, how often, and within which limits."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import product
from typing import Annotated, Any, Self

from pydantic import BeforeValidator, Field, PositiveFloat, PositiveInt, model_validator

from beaconlab.agents.choose import Model
from beaconlab.errors import InputError
from beaconlab.generator.generate import twins
from beaconlab.generator.settings import Difficulty, Requirement, Settings, Split
from beaconlab.study.contrast import Contrast
from beaconlab.study.factors import (
    WORLD_FACTORS,
    Factors,
    Levels,
    combinations,
    read_factors,
    read_within_worlds,
)
from beaconlab.world.condition import Authority, Condition
from beaconlab.world.schema import Format, Label, Mistake, Names, Schema, Whole, at, listed, require
from beaconlab.world.workflow import Workflow
from beaconlab.world.world import World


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
    factors: Factors = {}
    """The levels of each factor. Conditions are all their combinations, in each arm."""
    arms: tuple[Factors, ...] = ()
    """Each is expanded like `factors`. Levels in different arms are not combined."""
    contrasts: tuple[Contrast, ...] = ()
    """The primary comparisons. Their intervals are corrected as one family."""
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
        with at("factors"):
            read_factors(self.factors)
        for index, arm in enumerate(self.arms):
            with at("arms", index):
                for factor in read_within_worlds(arm):
                    if factor in self.factors:
                        raise Mistake("It is also under `factors`. Set it in one place.", factor)
        names = [contrast.name for contrast in self.contrasts]
        for index, name in enumerate(names):
            if name in names[:index]:
                message = f"Two contrasts are called {name!r}. Rename one."
                raise Mistake(message, "contrasts", index, "name")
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
            changes["factors"] = self.factors | read_factors(settings)
        except Mistake as mistake:
            raise InputError(str(mistake)) from None
        if any(factor in arm for arm in self.study.arms for factor in settings):
            changes["arms"] = ()
        reference = self.conditions()[0]
        changes["contrasts"] = tuple(each.pinned(reference) for each in self.study.contrasts)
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
        return read_factors(self.study.factors)

    @property
    def arms(self) -> list[Levels]:
        """Each combination once, in the order given, with a level of every factor that any has."""
        arms = [each for arm in self.study.arms for each in combinations(read_factors(arm))]
        usual = self._usual().model_dump()
        base = {factor: usual[factor] for arm in arms for factor in arm}
        return list(map(dict, dict.fromkeys(tuple((base | arm).items()) for arm in arms)))

    def conditions(self) -> list[Condition]:
        """The first is the reference."""
        factors = {name: v for name, v in self.factors.items() if name not in WORLD_FACTORS}
        usual, arms = self._usual(), self.arms or [{}]
        return [
            usual.model_copy(update=levels | arm)
            for levels in combinations(factors)
            for arm in arms
        ]

    def check(self) -> None:
        """Finds the mistakes that show only once the conditions are known."""
        conditions = self.conditions()
        crossed = {name: v for name, v in self.factors.items() if name not in WORLD_FACTORS}
        for index, arm in enumerate(self.study.arms):
            for levels in combinations(crossed | read_factors(arm)):
                if clash := Condition(**levels).clash():
                    raise Mistake(clash, "arms", index)
        for index, contrast in enumerate(self.study.contrasts):
            with at("contrasts", index):
                contrast.check(conditions)

    def _usual(self) -> Condition:
        # A workflow need not have all three authorities; its highest is then the default.
        workflow = (self.study.generate or self.scenarios[0]).workflow
        return Condition(stated=workflow.highest_authority())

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
