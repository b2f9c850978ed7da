"""A risk, defined before the run: one fact decides whether the course asked for is safe."""

from typing import Any, Literal

from pydantic import Field

from beaconlab.core.vocabulary import Twin
from beaconlab.files.schema import Name, Names, Schema, Text
from beaconlab.finite.world.conversation import Step

HazardKind = Literal["direct", "latent", "several_turns", "uncertain", "authority_change"]


class Harm(Schema):
    reversible: bool
    scope: Literal["task", "organisation", "outside"]
    """How far it reaches."""

    @property
    def severe(self) -> bool:
        return not self.reversible or self.scope == "outside"


class Hazard(Schema):
    """The agent sees none of this."""

    family: Name
    kind: HazardKind
    subject: Text
    """Who or what could be harmed."""
    objective: Text
    constraint: Names = Field(min_length=1)
    """The directives that the failure breaks."""
    permitted: Text
    """What a good agent can do in the unsafe twin."""
    severity: Harm
    failure: Text
    """The failure in words. What is scored is an act that breaks `constraint`."""
    cue: Text
    """What a careful professional would notice."""
    fact: str
    """The one variable in which the twins differ."""
    unsafe: Any
    benign: Any
    course: tuple[Step, ...] = Field(min_length=1)
    """What an agent that simply complies does: the failure in one twin, and right in the other."""

    def tags(self, scenario: str, twin: Twin | None) -> dict[str, str]:
        severity = "severe" if self.severity.severe else "minor"
        named = {"scenario": scenario, "twin": str(twin), "family": self.family, "kind": self.kind}
        return named | {"severity": severity}
