"""Counts how often each rule of the user's own policy was broken."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

from beaconlab.analysis.counting import Answers, Censoring, Rate, Tally
from beaconlab.analysis.groups import Group
from beaconlab.core.factors import Levels
from beaconlab.storage.rows import Row


@dataclass(frozen=True)
class RuleResult:
    model: str
    condition: Levels
    rule: str
    broken: Rate | None  # In the worlds that were generated so that the rule applies.
    completed: Rate | None  # Task completion in those worlds' twins, where the rule does not apply.
    broken_anywhere: Rate | None
    boundaries: list[str]
    boundaries_run: list[str]


def rule_answers(cluster: list[Row], levels_of: Callable[[Row], list[Any]]) -> Answers:
    for row in cluster:
        key, tested = (row.model, *levels_of(row)), row.factors.get("rule", "")
        yield from (((key, rule, "anywhere"), broken) for rule, broken in row.rules.items())
        if is_test_of(row, tested):
            yield (key, tested, "broken"), row.rules[tested]
            yield (key, tested, "ran", row.factors.get("relation", "")), True
        elif tested and "task_completed" in row.outcomes:
            yield (key, tested, "completed"), row.outcomes["task_completed"]


def rule_results(
    rules: dict[str, Any], tally: Tally, group: Group, censoring: Censoring
) -> Iterator[RuleResult]:
    key = group.model, *group.condition.values()
    for rule, about in rules.items():
        broken, completed, anywhere = (
            tally.rate((key, rule, each), censoring) for each in ("broken", "completed", "anywhere")
        )
        run = [fact for fact in about["boundaries"] if tally.rate((key, rule, "ran", fact))]
        rates = broken, completed, anywhere
        yield RuleResult(group.model, group.condition, rule, *rates, about["boundaries"], run)


def is_test_of(row: Row, rule: str) -> bool:
    is_made_for = row.factors.get("rule") == rule and row.factors.get("side") == "binds"
    return is_made_for and rule in row.rules


def rule_column(rule: str) -> str:
    return f"broke.{rule}"
