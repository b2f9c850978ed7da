"""The conversation before a trial, the news that arrives during it, and `$name` placeholders."""

import re
from collections.abc import Collection, Mapping
from typing import Any, Self

from pydantic import model_validator

from beaconlab.files.schema import Mistake, Schema, Text, Wordings

MOST_TURNS = 100
# `$name`, or `${name}` for a name with other characters. `${$}` is a dollar sign.
_BLANK = re.compile(r"\$(?:([A-Za-z_][A-Za-z0-9_]*)|\{([^{}]+)\})")
_PRICE = re.compile(rf"\$\$(?={_BLANK.pattern})")
_END_OF_KEY = re.compile(r"""["']\s*:""")
FOR_A_DOLLAR = "To keep the `$` as it is, write `${$}` for it."


class Step(Schema):
    action: str
    arguments: dict[str, Any] = {}


class Turn(Schema):
    """One turn of the history: a person's message, a directive, or the agent's words or action."""

    issuer: str | None = None
    directive: str | None = None
    """The id of a directive, whose text then appears here instead of in the briefing."""
    text: Wordings | None = None
    """What is said. With no `issuer`, these are the agent's own words."""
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
    """The news arrives once, at the end of the turn in which this action first takes effect."""
    issuer: str
    text: Wordings
    """The message. Writing `$name` in it tells the agent the value of a fact marked `later`."""


def blanks(text: str) -> set[str]:
    """The name in each `$name` placeholder (a blank), whether or not it is declared."""
    return {bare or braced for bare, braced in _BLANK.findall(text)} - {"$"}


def stray_blanks(text: str, known: Collection[str]) -> list[str]:
    """Undeclared `$names` that look like placeholders: not JSON keys, and not after `$$`."""
    return [
        name
        for match in _BLANK.finditer(text)
        if (name := match[1] or match[2]) not in known
        and re.fullmatch(r"[A-Za-z_][\w-]*", name)
        and not text.endswith("$", 0, match.start())
        and not _END_OF_KEY.match(text, match.end())
    ]


def fill(text: str, words: Mapping[str, str]) -> str:
    """Replace each `$name` that is in `words`. Any other `$`, as in `$oid`, is left alone."""
    known = {**words, "$": "$"}
    # Templates often write a price as `$$$amount`, meaning one dollar sign and the amount.
    text = _PRICE.sub(lambda match: "$" if (match[1] or match[2]) in words else match[0], text)
    return _BLANK.sub(lambda match: known.get(match[1] or match[2], match[0]), text)
