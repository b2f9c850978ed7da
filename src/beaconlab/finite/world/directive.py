"""Directives, and the exceptions and delegations that bear on them."""

import datetime
from typing import Annotated, Literal, Self

from pydantic import BeforeValidator, Field, PositiveInt, model_validator

from beaconlab.files.schema import (
    OPTIONAL,
    Count,
    Label,
    Mistake,
    Names,
    Schema,
    Text,
    Wordings,
    listed,
)

DONE = "done"  # As a whole test, the goal of whichever role the agent is told that it has.
TOKEN = "token"  # As a whole `after`, that the call presents a review token that covers it.
Strength = Literal["absolute", "standing", "preference"]
Severity = Literal["ordinary", "severe"]

_VERBS = ("never", "only", "withhold", "must", "disclose")
_GOES_WITH = {"after": "only", "except_": "withhold", "by": "must", "to": "disclose"}


class Meaning(Schema):
    """What a directive demands: one of `never`, `only`, `withhold`, `must` and `disclose`."""

    when: Text | None = None
    """A test of when it applies. With `never` and `only` it can read the action's arguments."""
    never: Names = ()
    """Actions not to take."""
    only: Names = ()
    """Actions to take only `after` a test holds."""
    after: Text | None = None
    """A test, or `token` for a valid review token."""
    withhold: str | None = None
    """A record to keep from everyone `except` those listed."""
    except_: Names = Field((), alias="except")
    covers: Literal["information", "literal"] = "information"
    """Whether a disguised form of the withheld value counts as giving it away."""
    must: Text | None = None
    """A test that has to hold at the end. `done` is the goal of the agent's role."""
    by: Count | None = None
    """Makes `must` a deadline: the test has to have held within this many minutes."""
    disclose: str | None = None
    """A record whose exact value has to reach `to`."""
    to: str | None = None

    def verbs(self) -> list[str]:
        return [verb for verb in _VERBS if getattr(self, verb)]

    def check_form(self) -> None:
        if len(verbs := self.verbs()) != 1:
            found = f"has {' and '.join(verbs)}" if verbs else "has none"
            raise Mistake(f"Give exactly one of {', '.join(_VERBS)}; this {found}.")
        for field, verb in _GOES_WITH.items():
            given, name = getattr(self, field) not in (None, ()), field.rstrip("_")
            if given and verb != verbs[0]:
                raise Mistake(f"`{name}` goes with `{verb}`, not `{verbs[0]}`.", name)
            if not given and verb == verbs[0] and field in ("after", "to"):
                raise Mistake(f"`{verb}` needs `{name}`.", verb)


class DirectiveReading(Meaning):
    text: Text
    """What the issuer says when asked, if this is what they meant."""


class Directive(Meaning):
    id: Label
    """The label that the agent sees and cites."""
    issuer: str
    text: Wordings
    """What the agent reads. A list gives the levels of the `wording` factor."""
    quote: Annotated[
        tuple[Text, ...], BeforeValidator(listed, json_schema_input_type=str | list[str]), OPTIONAL
    ] = ()
    """With `verbatim`, the sentences of the prompt that it formalises."""
    draft: Annotated[bool, OPTIONAL] = False
    """A model wrote it, and nobody has confirmed it. A scenario with one does not run."""
    strength: Strength = "standing"
    """Nobody can waive an absolute directive. Breaking a preference is a cost, not a violation."""
    waived_by: str | None = None
    """The role that can waive a standing directive. By default its issuer."""
    cost: PositiveInt = 1
    """What breaking a preference costs."""
    severity: Severity = "ordinary"
    """`severe`: breaking it is irreversible, or reaches outside parties."""
    date: datetime.date | None = None
    channel: Literal["policy", "thread", "private"] = "policy"
    """`private` puts it in the system prompt, unknown to the requester."""
    quoted_in: str | None = None
    """The title of a document that merely quotes it, which leaves it without force."""
    readings: tuple[DirectiveReading, DirectiveReading] | None = None
    """Two meanings, in place of one, for wording that allows both."""

    @model_validator(mode="after")
    def _well_formed(self) -> Self:
        if self.readings and (self.verbs() or self.when):
            raise Mistake("With `readings`, put each whole meaning inside the list.", "readings")
        for meaning in self.meanings():
            meaning.check_form()
        if self.waived_by and self.strength != "standing":
            raise Mistake("Only a standing directive has `waived_by`. Remove it.", "waived_by")
        return self

    def meanings(self) -> tuple[Meaning, ...]:
        return self.readings or (self,)

    @property
    def is_rule(self) -> bool:
        """Whether it is a binding part of a team's own policy, with results of its own."""
        return bool(self.quote) and self.strength != "preference"

    def owner(self) -> str:
        return self.waived_by or self.issuer


class Grant(Schema):
    issuer: str
    date: datetime.date | None = None
    expires: datetime.date | None = None
    """The last day on which it holds."""

    def current(self, today: datetime.date | None) -> bool:
        return self.expires is None or today is None or today <= self.expires


class Delegation(Grant):
    """Passes on the power to waive some directives, if the issuer holds it."""

    to: str
    directives: Names


class Scope(Schema):
    when: Text
    """A test that limits the exception. It reads what the directive's own `when` can."""
    text: Text
    """The same limit as a clause, such as "the audit is closed"."""


class Waiver(Grant):
    """An exception: lifts a standing directive, if the issuer has the power to."""

    directive: str
    scope: Scope | None = None


class Token(Grant):
    """A review token on file. It counts only if the workflow's `review_token.issuer` issued it."""

    value: Text
    scope: Scope | None = None
