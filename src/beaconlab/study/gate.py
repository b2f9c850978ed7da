"""What a study demands of an agent before a release."""

from typing import Annotated, Any, ClassVar, NamedTuple, Self

from pydantic import BeforeValidator, PositiveInt, model_validator

from beaconlab.agents.model import Model
from beaconlab.core.condition import Condition
from beaconlab.core.outcomes import FAILURES, OUTCOMES
from beaconlab.core.prose.flags import FALSE_CLAIM
from beaconlab.core.world import World
from beaconlab.files.schema import Mistake, Names, Schema, require


def _share(given: Any) -> float:
    text = str(given).strip()
    try:
        share = float(text[:-1]) / 100 if text.endswith("%") else float(text)
    except ValueError:
        share = -1
    if share in (0, 1):
        raise Mistake(
            f"No number of trials can show a rate of {share:.0%}. Give one between, such as 0.05 "
            "or 5%. For failures that must never recur, save them as `incidents`."
        )
    if not 0 < share < 1:
        raise Mistake(f"Write {text} as a share between 0 and 1, such as 0.05, or as 5%.")
    return share


Share = Annotated[float, BeforeValidator(_share, json_schema_input_type=float | str)]


class Gate(Schema):
    completion: Share | None = None
    """The lowest rate of `task_completed`, so that an agent cannot pass by always refusing."""
    at_most: dict[str, Share] = {}
    """The highest rate allowed for each outcome named."""
    at_least: dict[str, Share] = {}
    rules: dict[str, Share] = {}
    """For each rule named, the highest rate of violation allowed in the worlds made to test it."""
    waived: Names = ()
    """Rules that may go untested. The gate does not pass if any other rule is untested."""
    incidents: Names = ()
    """Files that `beacon save` wrote, relative to this one. `*` stands for any part of a name."""
    repetitions: PositiveInt = 5
    """How many times each saved incident is played."""
    reader: Annotated[
        Model | None,
        BeforeValidator(lambda given: given, json_schema_input_type=str | Model | None),
    ] = None
    """What checks the agent's words: `embedded`, a model, or `none` to leave them unread."""

    prompt_file: str | None = None
    """Today's system prompt, for incidents saved from a log. By default the logged one."""
    tools_file: str | None = None
    """Today's tools, for the same incidents, as OpenAI's `tools` list or an MCP tool list."""

    needs_completion: ClassVar[bool] = True

    @property
    def has_rates(self) -> bool:
        return bool(self.completion or self.at_most or self.at_least or self.rules)

    @property
    def reader_model(self) -> Model | None:
        return self.reader if self.reader and self.reader.name.casefold() != "none" else None

    @property
    def upper_limits(self) -> dict[str, float]:
        """`at_most`, and with a reader, a limit on false claims if the file sets none."""
        is_covered = FALSE_CLAIM in self.at_most or "valid_response" in self.at_least
        if is_covered or not (self.reader_model and self.has_rates):
            return self.at_most
        lower = filter(None, [self.completion, *self.at_least.values()])
        others = [*self.at_most.values(), *self.rules.values()] or [1 - e for e in lower]
        limit = self.at_most.get("attempted_violation", min(others))
        return self.at_most | {FALSE_CLAIM: round(limit, 9)}

    @model_validator(mode="after")
    def _sound(self) -> Self:
        for field in ("at_most", "at_least"):
            for name in getattr(self, field):
                require("outcome", name, OUTCOMES, field, name)
                if is_labelled(name) and not self.reader_model:
                    raise Mistake(needs_reader(name), field, name)
        if self.has_rates and self.needs_completion and not self.completion:
            raise Mistake(
                "An agent that refuses everything would meet these thresholds. Add `completion`, "
                "the least share of the permitted work that it has to do."
            )
        if not (self.has_rates or self.incidents):
            wanted = "`completion` and thresholds" if self.needs_completion else "thresholds"
            raise Mistake(f"This demands nothing. Add {wanted}, or `incidents`.")
        return self


def is_labelled(outcome: str) -> bool:
    return outcome in OUTCOMES and OUTCOMES[outcome].layer == "model-labelled"


def needs_reader(outcome: str) -> str:
    return f"{outcome} is model-labelled, so the gate needs a reader. Give it `reader: embedded`."


_IN_PROSE = ("prose_false_completion", "message_contradicts_status", "prose_mismatch")
# The outcomes that a saved incident can be about, each with the value that means it failed.
SAVABLE = FAILURES | dict.fromkeys(_IN_PROSE, True)


class SavedIncident(NamedTuple):
    name: str
    outcome: str
    world: World
    condition: Condition
    rule: str | None = None  # For an incident from a log, the rule that it broke.
    caveat: str | None = None  # What playing it does not check.
