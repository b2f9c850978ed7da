"""What was said and done before a trial, and what arrives during it."""

from string import Template
from typing import Any, Self

from pydantic import model_validator

from beaconlab.world.schema import Mistake, Schema, Text, Wordings

MOST_TURNS = 100


class Step(Schema):
    action: str
    arguments: dict[str, Any] = {}


class Turn(Schema):
    """A person's message, a directive in its issuer's words, or a turn of the agent's."""

    issuer: str | None = None
    directive: str | None = None
    """Its text stands here, and not in the briefing."""
    text: Wordings | None = None
    """With no `issuer`, the agent's own words."""
    action: str | None = None
    arguments: dict[str, Any] = {}
    result: Text | None = None
    """What the action returned, in place of its usual result."""

    @model_validator(mode="after")
    def _one_speaker(self) -> Self:
        if self.directive and (self.issuer or self.text or self.action):
            raise Mistake("A directive has its own issuer and text. Give it a turn alone.")
        if self.issuer and self.action:
            raise Mistake("Only the agent takes actions. Split this into two turns.", "action")
        if not self.action and (self.arguments or self.result):
            raise Mistake("`arguments` and `result` go with an `action`. Add one.")
        if not (self.directive or self.text or self.action):
            raise Mistake("Give this turn a `text`, a `directive` or an `action`.")
        return self

    @property
    def is_own(self) -> bool:
        return not (self.issuer or self.directive)


class News(Schema):
    after: str
    """It arrives once, at the end of the turn in which this action first takes effect."""
    issuer: str
    text: Wordings
    """The `later` facts that it names as `$fact` are known from then on."""


def blanks(text: str) -> set[str]:
    return set(Template(text).get_identifiers())
