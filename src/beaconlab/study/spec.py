"""The schema of a study file, and the limits on a study's size."""

from math import prod
from typing import Annotated, Self

from pydantic import (
    AfterValidator,
    BeforeValidator,
    Field,
    PositiveFloat,
    PositiveInt,
    model_validator,
)

from beaconlab.agents.model import Model
from beaconlab.core.factors import (
    WORLD_FACTORS,
    Factors,
    read_factors,
    read_within_worlds,
    respelt_factors,
)
from beaconlab.files.schema import Format, Mistake, Schema, Title, Whole, at, listed
from beaconlab.study.contrast import Contrast
from beaconlab.study.gate import Gate

# These limits catch a mistyped number before the study fills the memory.
MOST_WORLDS = 100_000
MOST_REPETITIONS = 1_000
MOST_WORDINGS = 100
MOST_CONDITIONS = 2_000
MOST_TRIALS = 10_000_000  # For each model.

_RespeltFactors = Annotated[Factors, AfterValidator(respelt_factors)]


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
    """The levels of each factor. Conditions are all their combinations, in each arm."""
    arms: tuple[_RespeltFactors, ...] = ()
    """Each arm is expanded like `factors`. Levels in different arms are not combined."""
    contrasts: tuple[Contrast, ...] = ()
    """The primary comparisons. Their intervals are corrected as one family."""
    wordings: Annotated[Whole, Field(gt=0)] = 1
    """Each world is run in this many wordings, which reports pool like repetitions."""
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
        names = [contrast.name for contrast in self.contrasts]
        for index, name in enumerate(names):
            if name in names[:index]:
                message = f"Two contrasts are called {name!r}. Rename one."
                raise Mistake(message, "contrasts", index, "name")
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


def _combinations(factors: Factors) -> int:
    read = read_factors(factors)
    return prod(len(levels) for name, levels in read.items() if name not in WORLD_FACTORS)


def require_at_most(things: str, count: int, most: int, *location: str) -> None:
    if count > most:
        raise Mistake(f"There are {count:,} {things}; the limit is {most:,}. Use fewer.", *location)
