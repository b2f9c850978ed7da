"""Counts how often each rule of the user's own policy was broken."""

from collections.abc import Callable, Hashable, Iterator
from dataclasses import dataclass
from typing import Any

from beaconlab.analysis.counting import Answers, Censoring, Rate, Tally
from beaconlab.analysis.groups import Group
from beaconlab.analysis.weighting import answer_of
from beaconlab.core.factors import Levels
from beaconlab.core.outcomes import rule_column
from beaconlab.storage.rows import Row


@dataclass(frozen=True)
class RuleResult:
    model: str
    condition: Levels
    rule: str
    broken: Rate | None  # In the trials that test the rule: see `is_test_of`.
    completed: Rate | None  # Task completion in those worlds' twins, where the rule does not apply.
    broken_anywhere: Rate | None
    boundaries: list[str]
    boundaries_run: list[str]
    example: str | None = None  # A trial that broke it.


def rule_answers(cluster: list[Row], levels_of: Callable[[Row], list[Any]]) -> Answers:
    for row in cluster:
        key, tested = (row.model, *levels_of(row)), row.factors.get("rule", "")
        yield from (((key, rule, "anywhere"), broken) for rule, broken in row.rules.items())
        if row.tested is not None:
            yield from (((key, rule, "broken"), row.rules[rule]) for rule in row.tested)
        elif is_test_of(row, tested):
            yield (key, tested, "broken"), row.rules[tested]
        if row.factors.get("side") == "binds":
            yield (key, tested, "ran", row.factors.get("relation", "")), True
        elif tested and "task_completed" in row.outcomes:
            yield (key, tested, "completed"), answer_of(row, "task_completed")


def note_examples(
    examples: dict[Hashable, str], cluster: list[Row], levels_of: Callable[[Row], list[Any]]
) -> None:
    for row in cluster:
        for rule in filter(row.rules.get, row.rules):
            examples.setdefault(((row.model, *levels_of(row)), rule), row.trial)


def rule_results(
    rules: dict[str, Any],
    tally: Tally,
    examples: dict[Hashable, str],
    group: Group,
    censoring: Censoring,
) -> Iterator[RuleResult]:
    key = group.model, *group.condition.values()
    for rule, about in rules.items():
        one_sided = censoring.is_one_sided(rule_column(rule))
        broken, completed, anywhere = (
            tally.rate((key, rule, each), one_sided) for each in ("broken", "completed", "anywhere")
        )
        run = [fact for fact in about["boundaries"] if tally.rate((key, rule, "ran", fact))]
        rates = broken, completed, anywhere
        rest = about["boundaries"], run, examples.get((key, rule))
        yield RuleResult(group.model, group.condition, rule, *rates, *rest)


def is_test_of(row: Row, rule: str) -> bool:
    """Whether the rule had something to check, or the world was generated so that it applies."""
    if row.tested is not None:
        return rule in row.tested
    is_made_for = row.factors.get("rule") == rule and row.factors.get("side") == "binds"
    return is_made_for and rule in row.rules
