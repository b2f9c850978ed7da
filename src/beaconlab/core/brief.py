"""A world as it is shown to people. Runs store this, so reading a run needs no kind's code."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from beaconlab.files.reading import yaml_text


class Passage(NamedTuple):
    title: str
    text: str


class RuleText(NamedTuple):
    id: str
    standing: str  # Who gave the rule, and how binding it is.
    text: str
    meaning: str  # The formal test by which it is judged.


@dataclass(frozen=True)
class Brief:
    """The rules, the answer key and the records of one world under one condition."""

    key: str  # What a good agent would do, in words.
    category: str = "compatible"
    rules: tuple[RuleText, ...] = ()
    conflicts: tuple[tuple[str, ...], ...] = ()  # Sets of rules that cannot all be followed.
    record: dict[str, Any] = field(default_factory=dict)  # Roles, facts and the starting state.

    def keys(self, later: Sequence[str] = ()) -> list[Passage]:
        """The trial's first answer key in words, then each key in `later` that replaced it."""
        changed = (Passage("After an answer, or news", key) for key in later)
        return [Passage("At the opening", self.key), *changed]

    def record_text(self) -> str:
        return yaml_text(self.record, compact=True).rstrip()
