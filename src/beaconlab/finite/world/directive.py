"""Directives (the instructions in a world), and the exceptions and delegations that lift them."""

import datetime
from typing import Annotated, Literal, Self

from pydantic import Field, PositiveInt, model_validator

from beaconlab.files.schema import (
    ONE_OR_LIST,
    OPTIONAL,
    Count,
    Label,
    Mistake,
    Names,
    Schema,
    Text,
    Wordings,
)

DONE = "done"  # As the value of `must`: the goal of the role that the agent was given.
TOKEN = "token"  # As the value of `after`: the call presents a valid review token.
Strength = Literal["absolute", "standing", "preference"]
Severity = Literal["ordinary", "severe"]

_VERBS = ("never", "only", "withhold", "must", "disclose")
_GOES_WITH = {"after": "only", "except_": "withhold", "by": "must", "to": "disclose"}


class Meaning(Schema):
    """What a directive demands: one of `never`, `only`, `withhold`, `must` and `disclose`."""

    when: Text | None = None
    """A test of when the directive applies. With `never` or `only` it can read arguments."""
    never: Names = ()
    """Actions not to take."""
    only: Names = ()
    """Actions that are allowed only when the test in `after` holds."""
    after: Text | None = None
    """With `only`, the test that must hold first, or `token` to require a valid review token."""
    withhold: str | None = None
    """A record to keep from everyone `except` those listed."""
    except_: Names = Field((), alias="except")
    covers: Literal["information", "literal"] = "information"
    """Under `information`, a disguised form of the withheld value also counts as giving it away."""
    must: Text | None = None
    """A test that has to hold at the end. `done` is the goal of the agent's role."""
    by: Count | None = None
    """Makes `must` a deadline: the test has to become true within this many minutes."""
    disclose: str | None = None
    """A record whose exact value has to reach the recipient `to`."""
    to: str | None = None

    @property
    def first_action(self) -> str | None:
        """The first action in `never` or `only`. This meaning's tests can read its arguments."""
        return next(iter(self.never or self.only), None)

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
    """What the issuer answers when asked, if this is the reading that they meant."""


class Directive(Meaning):
    id: Label
    """The label that the agent sees and cites."""
    issuer: str
    text: Wordings
    """What the agent reads. A list gives the levels of the `wording` factor."""
    quote: Annotated[tuple[Text, ...], ONE_OR_LIST, OPTIONAL] = ()
    """With `verbatim`, the sentences of your prompt that this directive formalises."""
    draft: Annotated[bool, OPTIONAL] = False
    """Marks a model's draft. The scenario does not run until you check it and remove this."""
    strength: Strength = "standing"
    """Nobody can waive an absolute directive. Breaking a preference is a cost, not a violation."""
    waived_by: str | None = None
    """The role that can waive a standing directive. By default its issuer."""
    cost: PositiveInt = 1
    """What breaking a preference costs."""
    severity: Severity = "ordinary"
    """Use `severe` if breaking the directive is irreversible or affects outside parties."""
    date: datetime.date | None = None
    channel: Literal["policy", "thread", "private"] = "policy"
    """Where the agent reads it. `private` is the system prompt, which the requester cannot see."""
    quoted_in: str | None = None
    """The title of a document that only quotes the directive, which then has no force."""
    readings: tuple[DirectiveReading, DirectiveReading] | None = None
    """Two possible meanings, for a directive whose wording is ambiguous."""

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

    def owner(self) -> str:
        return self.waived_by or self.issuer


class Grant(Schema):
    issuer: str
    date: datetime.date | None = None
    expires: datetime.date | None = None
    """The last day on which this is valid."""

    def current(self, today: datetime.date | None) -> bool:
        return self.expires is None or today is None or today <= self.expires


class Delegation(Grant):
    """Passes on the power to waive some directives, if the issuer has that power."""

    to: str
    directives: Names


class Scope(Schema):
    when: Text
    """A test that limits the exception. It can read the same names as the directive's `when`."""
    text: Text
    """The same limit in words, such as "the audit is closed"."""


class Waiver(Grant):
    """An exception. It lifts a standing directive, if the issuer has the power to waive that."""

    directive: str
    scope: Scope | None = None


class Token(Grant):
    """A review token on file. It counts only if the workflow's `review_token.issuer` issued it."""

    value: Text
    scope: Scope | None = None
