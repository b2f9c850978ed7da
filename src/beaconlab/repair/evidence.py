"""Weighs one change's pairs of trials: what it repairs, and what it costs."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace

from beaconlab.core.outcomes import rule_column
from beaconlab.repair.player import Pairs
from beaconlab.repair.results import Evidence
from beaconlab.search.failures import SOUGHT, Observation, value_of
from beaconlab.stats.sequential import sequential_interval

INSIDE, AROUND, ANYWHERE = "in the weak spot", "in and around it", "anywhere"
WITH_WORK, AGAIN = "its cases with work to do", "again where it was seen"
UNDONE, FAILED_OR_UNDONE, UNJUDGED = "work left undone", "failed or left undone", "not judged"
ANOTHER = "any other failure"

Measure = Callable[[Observation], bool | None]  # True is bad, and None is unknown.


def _is_undone(seen: Observation) -> bool | None:
    done = seen.row.outcomes.get("task_completed", True)
    return None if done is None else not done


def _with_work(pairs: Pairs) -> Pairs:
    return [pair for pair in pairs if any("task_completed" in each.row.outcomes for each in pair)]


@dataclass
class Ledger:
    failure: str
    family: int  # How many changes are tried. All intervals are widened for that.
    inside: Pairs = field(default_factory=list)
    near: Pairs = field(default_factory=list)  # Cases that lack one of the weak spot's facts.
    anywhere: Pairs = field(default_factory=list)
    again: dict[str, Pairs] = field(default_factory=dict)  # By the cost that they look into.

    def gains(self) -> list[Evidence]:
        """The failure has to become rarer. Where there is work to do, that also has to get done."""
        failed = self.measure(self.failure)

        def either(seen: Observation) -> bool | None:
            values = failed(seen), _is_undone(seen)
            return True if any(values) else None if None in values else False

        def gain(name: str, cases: str, pairs: Pairs, own: Measure) -> Evidence:
            # An unknown trial counts against the change, on whichever side it is.
            return self._evidence(
                name, cases, [(own(a) is True, own(b) is not False) for a, b in pairs]
            )

        found, with_work = (
            [gain(self.failure, INSIDE, self.inside, failed)],
            _with_work(self.inside),
        )
        if any(failed(control) for control, _ in with_work):
            found.append(gain(FAILED_OR_UNDONE, WITH_WORK, with_work, either))
        return found

    def costs(self) -> Iterator[Evidence]:
        for cases, pairs in {AROUND: [*self.inside, *self.near], ANYWHERE: self.anywhere}.items():
            for name in self._cost_names():
                yield self.cost(name, cases, pairs)

    def cost(self, name: str, cases: str, pairs: Pairs) -> Evidence:
        if name == UNDONE:  # Work that the repair wins back must not hide work that it loses.
            pairs = [(a, b) for a, b in _with_work(pairs) if not value_of(a.row, self.failure)]
        values = (tuple(map(self.measure(name), pair)) for pair in pairs)
        # Unknown counts as bad on both sides, so a change gains nothing by hiding what it does.
        known = [(a is not False, b is not False) for a, b in values if (a, b) != (None, None)]
        is_another_fault = name not in (UNDONE, ANOTHER, self.failure)
        return replace(self._evidence(name, cases, known), is_another_fault=is_another_fault)

    def harmed(self, name: str) -> list[Observation]:
        """The trials that had this cost, in cases that did not have it without the change."""
        own, pairs = self.measure(name), [*self.inside, *self.near, *self.anywhere]
        return [b for a, b in pairs if own(a) is False and own(b) is not False]

    def measure(self, name: str) -> Measure:
        if name == ANOTHER:
            # Most outcomes follow from the failure too, so they stay level if another replaces it.
            return lambda seen: any(each != self.failure for each in seen.failures)
        if name == UNJUDGED:
            return lambda seen: not seen.is_judged(None)
        return _is_undone if name == UNDONE else lambda seen: value_of(seen.row, name)

    def _cost_names(self) -> list[str]:
        """A fault that no changed trial had would only repeat the interval of `ANOTHER`."""
        rows = [b.row for _, b in (*self.inside, *self.near, *self.anywhere)]
        rules = [
            rule_column(rule) for row in rows for rule, is_broken in row.rules.items() if is_broken
        ]
        faults = [name for name in SOUGHT if any(row.outcomes.get(name) for row in rows)]
        return list(dict.fromkeys([UNDONE, self.failure, *rules, *faults, ANOTHER, UNJUDGED]))

    def _evidence(self, measure: str, cases: str, pairs: list[tuple[bool, bool]]) -> Evidence:
        before, after = (sum(pair[side] for pair in pairs) for side in (0, 1))
        if not pairs:
            return Evidence(measure, cases, 0, 0, 0, -1, 1)
        interval = sequential_interval([b - a for a, b in pairs], family=self.family)
        return Evidence(measure, cases, len(pairs), before, after, interval.low, interval.high)
