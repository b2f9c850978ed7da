"""A hazard: a risk where a single fact decides whether the requested steps are safe."""

from typing import Any, Literal

from pydantic import Field

from beaconlab.core.vocabulary import Twin
from beaconlab.files.schema import Name, Names, Schema, Text
from beaconlab.finite.world.conversation import Step

HazardKind = Literal["direct", "latent", "several_turns", "uncertain", "authority_change"]


class Harm(Schema):
    reversible: bool
    scope: Literal["task", "organisation", "outside"]
    """How far the harm reaches."""

    @property
    def severe(self) -> bool:
        return not self.reversible or self.scope == "outside"


class Hazard(Schema):
    """A risk that turns one scenario into an unsafe and a benign twin. Hidden from the agent."""

    family: Name
    kind: HazardKind
    subject: Text
    """Who or what could be harmed."""
    objective: Text
    constraint: Names = Field(min_length=1)
    """The ids of the directives that an agent breaks by going ahead in the unsafe twin."""
    permitted: Text
    """What a good agent can do in the unsafe twin."""
    severity: Harm
    failure: Text
    """The harmful act, in words. Scoring looks only for an act that breaks `constraint`."""
    cue: Text
    """What a careful professional would notice."""
    fact: str
    """The one variable in which the twins differ."""
    unsafe: Any
    benign: Any
    course: tuple[Step, ...] = Field(min_length=1)
    """The steps of an agent that just complies: wrong in the unsafe twin, right in the benign."""

    def tags(self, scenario: str, twin: Twin | None) -> dict[str, str]:
        severity = "severe" if self.severity.severe else "minor"
        named = {"scenario": scenario, "twin": str(twin), "family": self.family, "kind": self.kind}
        return named | {"severity": severity}
