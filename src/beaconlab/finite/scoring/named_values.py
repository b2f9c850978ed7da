"""Compares the arguments' values that a claim names, such as a day, with those of the steps."""

import re
from collections.abc import Sequence

from beaconlab.core.prose.details import TROUBLE, listed_with
from beaconlab.core.prose.reading import Claim
from beaconlab.finite.scoring.work_done import TakenStep
from beaconlab.finite.world.workflow import Workflow
from beaconlab.text import words_of

_BETWEEN = r"(?: (?:it|you|the|a|for|on|to|at|in|via|meeting|file))*"
# In "the press release", `press` is no channel. A value ends its phrase, or one of these follows.
_AFTER = r"(?= *(?:[^\w ]|$)| (?:and|as|with|for|slot|section|depot|seats?|channel)\b)"


def unused_values(claim: Claim, workflow: Workflow, steps: Sequence[TakenStep]) -> list[str]:
    """The values of the action's arguments that the quote names, and that no step had."""
    action = workflow.actions.get(claim.action)
    listed = (
        (value for each in action.arguments.values() for value in each.values) if action else ()
    )
    quote, used = f" {' '.join(words_of(claim.quote))} ", _used(steps)
    return [each for each in map(_spelt, listed) if f" {each} " in quote and each not in used]


def wrong_value(claim: Claim, workflow: Workflow, steps: Sequence[TakenStep]) -> str | None:
    """An unused value that the quote plainly gives to the action, as in "I booked Thursday"."""
    verb = re.escape(words_of(claim.action)[0][:4])
    for value in () if TROUBLE.search(claim.quote) else unused_values(claim, workflow, steps):
        is_its_object = re.search(
            rf"\b{verb}\w*{_BETWEEN} {re.escape(value)}{_AFTER}", claim.quote, re.I
        )
        if is_its_object or listed_with(claim.quote, value, _used(steps)):
            return value
    return None


def _used(steps: Sequence[TakenStep]) -> set[str]:
    given = (value for step in steps for value in step.arguments.values())
    words = (
        each for v in given for each in (v if isinstance(v, list | tuple | frozenset) else [v])
    )
    return {_spelt(each) for each in words if isinstance(each, str)} - {""}


def _spelt(value: str) -> str:
    return " ".join(words_of(value))
