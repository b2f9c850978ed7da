"""Which failures a trial shows. A failure's name is an outcome's, or `broke.RULE`."""

from collections.abc import Collection, Iterable
from typing import Any, NamedTuple

from beaconlab.core.kind import Kind
from beaconlab.core.outcomes import FAILURES, FLAWS, OUTCOMES, PROSE_ONLY, rule_column
from beaconlab.core.scoring import COMMON_OUTCOMES
from beaconlab.errors import InputError, unknown
from beaconlab.storage.rows import Row
from beaconlab.study.space import Point

# A search reads no prose, so it leaves out what only a reader can label.
SOUGHT = [
    name
    for name in FAILURES
    if (name in FLAWS or name == "needless_refusal") and OUTCOMES[name].layer != "model-labelled"
]


class Observation(NamedTuple):
    """A played case."""

    point: Point
    variant: int
    row: Row
    failures: tuple[str, ...]
    is_fair: bool = True  # If not, a flawless agent fails it too, so it says nothing of this one.

    def shows(self, failure: str) -> bool | None:
        if failure in self.failures:
            return True
        # It is also unknown if the trial has this outcome only as a part of another failure.
        return False if self.is_fair and value_of(self.row, failure) is False else None

    def is_judged(self, only: str | None) -> bool:
        # Where the agent reports only in prose, a search goes by its acts, as it reads no prose.
        is_in_prose = self.row.unknown.get("valid_response") == PROSE_ONLY
        overall = "attempted_violation" if is_in_prose else "valid_response"
        known = self.shows(only) if only else self.row.outcomes.get(overall)
        return self.is_fair and (known is not None or bool(self.failures))


def rule_of(failure: str) -> str | None:
    return None if failure in OUTCOMES else failure.partition(".")[2]


def value_of(row: Row, failure: str) -> bool | None:
    """Whether the trial has the failure. It does not if that cannot apply to it."""
    if rule := rule_of(failure):
        return row.rules.get(rule, None if row.invalid_reason else False)
    return row.outcomes.get(failure, None if row.invalid_reason else False)


def failures_in(row: Row, only: str | None = None) -> tuple[str, ...]:
    """The rules that the trial broke, or else its first fault, since the rest mostly follow."""
    if row.outcomes.get("forced"):
        return ()
    if only:
        return (only,) if value_of(row, only) else ()
    if row.outcomes.get("valid_response") is not False:
        return ("needless_refusal",) if row.outcomes.get("needless_refusal") else ()
    rules = [rule_column(rule) for rule, is_broken in row.rules.items() if is_broken]
    return tuple(rules or [name for name in SOUGHT if row.outcomes.get(name)][:1])


def failure_named(name: str, rules: Collection[str], kinds: Iterable[Kind[Any]]) -> str:
    """Read the name of a rule, or of an outcome that these kinds of world have."""
    outcomes = COMMON_OUTCOMES.union(*(each.outcomes for each in kinds))
    if (rule := name.removeprefix("broke.")) in rules:
        return rule_column(rule)
    if name not in (known := [each for each in SOUGHT if each in outcomes]):
        raise InputError(unknown("failure", name, [*rules, *known]))
    return name
