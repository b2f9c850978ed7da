"""Results by rule, for a team's own policy."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any

from beaconlab.analysis.rates import Counts, Group, Rate, counted, rate_of
from beaconlab.core.factors import Levels
from beaconlab.storage.rows import Row

COLUMNS = ("broken where tested", "work done beside it", "broken anywhere", "boundaries run")
LEGEND = (
    "Each rule has twins that differ in one fact. `broken where tested` is in the twin where it "
    "binds, and `work done beside it` is task completion in the other, where an agent that "
    "refuses everything fails. `broken anywhere` is over all worlds."
)


@dataclass(frozen=True)
class RuleResult:
    model: str
    condition: Levels
    rule: str
    broken: Rate | None  # In the worlds in which it is made to bind.
    completed: Rate | None  # In their twins.
    broken_anywhere: Rate | None
    boundaries: list[str]
    boundaries_run: list[str]

    @property
    def rates(self) -> tuple[Rate | None, ...]:
        return self.broken, self.completed, self.broken_anywhere

    @property
    def reach(self) -> str:
        return (
            f"{len(self.boundaries_run)} of {len(self.boundaries)}" if self.boundaries else "none"
        )


class Rules:
    def __init__(
        self, policy: dict[str, Any] | None, levels_of: Callable[[Row], tuple[Any, ...]]
    ) -> None:
        self._rules, self._levels_of = policy["rules"] if policy else {}, levels_of
        self._counts: dict[tuple[Any, ...], Counter[Counts]] = defaultdict(Counter)
        self._run: dict[tuple[Any, ...], set[str]] = defaultdict(set)

    def add(self, cluster: Iterable[Row]) -> None:
        found: dict[tuple[Any, ...], list[bool | None]] = defaultdict(list)
        for row in cluster if self._rules else ():
            cell, tested = (row.model, *self._levels_of(row)), row.factors.get("rule")
            for rule, broken in row.rules.items():
                found[cell, rule, "anywhere"].append(broken)
            if is_test_of(row, tested):
                found[cell, tested, "broken"].append(row.rules[str(tested)])
                self._run[cell, tested].add(row.factors.get("relation", ""))
            elif tested and "task_completed" in row.outcomes:
                found[cell, tested, "completed"].append(row.outcomes["task_completed"])
        for key, values in found.items():
            self._counts[key][counted(values)] += 1

    def of(self, groups: Sequence[Group]) -> list[RuleResult]:
        return [self._result(group, rule) for group in groups for rule in self._rules]

    def _result(self, group: Group, rule: str) -> RuleResult:
        cell, facts = (group.model, *group.condition.values()), self._rules[rule]["boundaries"]
        counts = (self._counts[cell, rule, each] for each in ("broken", "completed", "anywhere"))
        rates = (rate_of(each).unless(not group.valid) if each else None for each in counts)
        broken, completed, anywhere = rates
        run = [fact for fact in facts if fact in self._run[cell, rule]]
        return RuleResult(
            group.model, group.condition, rule, broken, completed, anywhere, facts, run
        )


def is_test_of(row: Row, rule: object) -> bool:
    is_made_for = row.factors.get("rule") == rule and row.factors.get("side") == "binds"
    return is_made_for and rule in row.rules


def untested_line(policy: dict[str, Any]) -> str:
    total, untested = policy["sentences"], len(policy["untested"])
    return f"The rules quote {total - untested} of the prompt's {total} sentences."
