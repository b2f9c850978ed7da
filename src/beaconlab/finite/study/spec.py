"""The keys of a study file that say where its finite worlds come from."""

from typing import Annotated, Self

from pydantic import BeforeValidator, Field, model_validator

from beaconlab.core.condition import Authority
from beaconlab.files.schema import Mistake, Names, Schema, Whole, listed, require
from beaconlab.finite.generator.settings import Requirement
from beaconlab.finite.parsing import AnyWorkflow, AnyWorld
from beaconlab.study.spec import MOST_WORLDS, StudySpec, require_at_most


class Generate(Schema):
    workflow: AnyWorkflow
    """A built-in name, a path relative to this file, or the workflow itself."""
    scenario: AnyWorld | None = None
    """In place of `workflow`, the path of a `verbatim` scenario whose cases are to be varied."""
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
        if self.scenario and (self.where or self.lowest_authority != "finalize"):
            raise Mistake("A scenario's cases take only `worlds`. Narrow them with its `assume`.")
        for pattern in self.always:
            require("pattern", pattern, library.patterns if library else (), "always")
        return self


class FiniteStudy(StudySpec, title="Study"):
    generate: Generate | None = None
    scenarios: Names = ()
    """Scenario files, relative to this one. `*` stands for any part of a name."""

    @model_validator(mode="after")
    def _one_source(self) -> Self:
        if bool(self.generate) == bool(self.scenarios):
            raise Mistake("A study takes its worlds from `generate` or from `scenarios`. Give one.")
        return self

    def check_size(self) -> None:
        super().check_size()
        if self.generate:
            require_at_most("worlds", self.generate.worlds, MOST_WORLDS, "generate", "worlds")
