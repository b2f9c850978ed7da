"""Judges a gate's study, or its incidents, after each round and at the end."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from math import ceil, floor
from typing import Protocol

from more_itertools import partition

from beaconlab.analysis.gate import Cell, Check, cells_of, incident_check, rate_checks, thresholds
from beaconlab.analysis.gate_bounds import Look, at_look, least_rate
from beaconlab.analysis.gate_coverage import rule_checks, rule_checks_so_far
from beaconlab.analysis.gate_rounds import Rounds
from beaconlab.core.outcomes import NO_READING, QUESTION_UNREAD, UNREAD
from beaconlab.core.trial import PROVIDER_ERROR
from beaconlab.stats.sequential import sequential_interval
from beaconlab.storage.rows import Row
from beaconlab.study.design import Design
from beaconlab.study.gate import Gate, SavedIncident
from beaconlab.study.schedule import Pairing, schedule, trial_count

# Trials that are unknown for these causes may yet be judged, so they stop no gate. A resume asks
# again after an outage, and an agent's first tool call shows that its earlier trials had tools.
_PASSING_CAUSES = (PROVIDER_ERROR, UNREAD, NO_READING, QUESTION_UNREAD, "tools_dropped")
# Incidents first get this many trials in all, which is enough to notice a broken server.
FIRST_INCIDENT_TRIALS = 16


class Part(Protocol):
    """A part of a gate that has a run file of its own: its study, or one kind of incident."""

    @property
    def design(self) -> Design: ...

    @property
    def may_pass_early(self) -> bool: ...

    def rounds(self) -> Iterable[Sequence[Pairing]]: ...

    def fewest_to_pass(self) -> int:
        """No model passes with fewer trials than this."""

    def look(self, model: str, rows: Sequence[Row], number: int) -> list[Check] | None:
        """The checks if the rounds up to this number, from 0, settle the verdict, or else None."""

    def unsettled(self, model: str, rows: Sequence[Row]) -> list[Check]:
        """The checks of a model that plays no more, since it has failed another part."""

    def at_end(self, model: str, rows: Sequence[Row], could_pass_early: bool) -> list[Check]: ...


@dataclass(frozen=True, eq=False)
class StudyPart:
    design: Design
    gate: Gate

    @cached_property
    def plan(self) -> Rounds:
        return Rounds(self.design)

    @property
    def may_pass_early(self) -> bool:
        return self.plan.first_pass is not None

    def rounds(self) -> Iterable[Sequence[Pairing]]:
        return self.plan

    def fewest_to_pass(self) -> int:
        return self.plan.trials(self.plan.first_pass or self.plan.ends[-1])

    def look(self, model: str, rows: Sequence[Row], number: int) -> list[Check] | None:
        plan, cells = self.plan, list(cells_of(self.design, model, rows))
        played, worlds = plan.ends[number], len({row.world for row in rows if row.model == model})
        may_pass = plan.first_pass is not None and played >= plan.first_pass
        remaining, rates = plan.remaining(played), []
        for cell in cells:
            look = Look(remaining[plan.selection(cell.condition or {})], plan.family, may_pass)
            rates.append(_check_at(cell, look, worlds) if cell.rows else _empty(cell))
        checks = [*rates, *rule_checks_so_far(plan.rules, self.gate, model, rows, plan.family)]
        # A study that is too small for any agent goes on, to show how large it would have to be.
        if any(each.verdict in ("fail", "cannot_pass") for each in checks):
            return [_unsettled(each) if each.verdict == "pass" else each for each in checks]
        # An outcome that has not applied to some selection of worlds yet might do so later.
        judged = {(str(cell.limit), plan.selection(cell.condition or {})) for cell in cells}
        due = {(str(each), levels) for each in thresholds(self.design) for levels in plan.sizes}
        if judged >= due and all(each.verdict == "pass" for each in checks):
            return [*rates, *rule_checks(self.design, self.gate, model, rows)]
        return None

    def unsettled(self, model: str, rows: Sequence[Row]) -> list[Check]:
        cells = cells_of(self.design, model, rows)
        rates = (_with_looks(e, e.check("unsettled", ".")) if e.rows else _empty(e) for e in cells)
        rules = rule_checks_so_far(self.design.rules(), self.gate, model, rows, family=1)
        return [*rates, *map(_unsettled, rules)]

    def at_end(self, model: str, rows: Sequence[Row], could_pass_early: bool) -> list[Check]:
        checks = list(rate_checks(self.design, model, rows, could_pass_early=could_pass_early))
        checks += rule_checks(self.design, self.gate, model, rows)
        ended, planned = sum(row.model == model for row in rows), trial_count(self.design, None)
        if ended < planned:
            detail = f"Only {ended:,} of its {planned:,} trials ended. `beacon report` says why."
            checks.append(Check(model, "every trial", "rate", "too_little_evidence", detail))
        return checks


@dataclass(frozen=True, eq=False)
class IncidentPart:
    design: Design
    incidents: Sequence[SavedIncident]
    may_pass_early: bool = False

    def rounds(self) -> Iterable[Sequence[Pairing]]:
        first = ceil(FIRST_INCIDENT_TRIALS / len(self.incidents))
        halves = partition(lambda each: each.repetition >= first, schedule(self.design, None))
        return list(filter(None, map(list, halves)))

    def fewest_to_pass(self) -> int:
        return trial_count(self.design, None)

    def look(self, model: str, rows: Sequence[Row], number: int) -> list[Check] | None:
        checks = self.unsettled(model, rows)
        return checks if any(each.verdict == "fail" for each in checks) else None

    def unsettled(self, model: str, rows: Sequence[Row]) -> list[Check]:
        checks = (incident_check(each, model, rows, 0) for each in self.incidents)
        return [each if each.verdict == "fail" else _unsettled(each) for each in checks]

    def at_end(self, model: str, rows: Sequence[Row], could_pass_early: bool) -> list[Check]:
        repetitions = self.design.study.repetitions
        return [incident_check(each, model, rows, repetitions) for each in self.incidents]


def _check_at(cell: Cell, look: Look, worlds: int) -> Check:
    limit, failures = cell.limit, cell.failures()
    verdict, bound = at_look(failures, limit.room, look, cell.failures(_PASSING_CAUSES))
    finding = f": the rate could be {limit.reach(bound)}."
    if verdict == "fail":
        least = floor(least_rate(failures, look.family) * 1000)
        end = f"least {least / 10:g}" if limit.bad else f"most {(1000 - least) / 10:g}"
        finding = f": the rate is at {end}%."
    elif verdict == "cannot_pass":
        rest = f"Even if the other {look.remaining:,} were flawless"
        finding = f". {rest}, the rate could be {limit.reach(bound)}."
    elif verdict == "too_little_evidence":
        finding += cell.size_advice(worlds)
    check = cell.check(verdict, finding, bound)
    if check.verdict == "fail" != verdict:  # A weighted estimate is no bound, so it stops nothing.
        check = replace(check, verdict="too_little_evidence")
    return _with_looks(cell, check)


def _unsettled(check: Check) -> Check:
    return replace(check, verdict="unsettled")


def _empty(cell: Cell) -> Check:
    detail = "It applies to no trial that was played."
    return Check(cell.model, str(cell.limit), "rate", "unsettled", detail)


def _with_looks(cell: Cell, check: Check) -> Check:
    """Replace the rate's interval, which is for a size that was fixed, by one that allows looks."""
    if not check.rate or check.rate.estimate is None:
        return check
    counts = ((bad, good) for bad, good, _ in cell.failures().elements() if bad + good)
    shares = ((bad if cell.limit.bad else good) / (bad + good) for bad, good in counts)
    ends = sequential_interval(shares, 0, 1)
    low, high = ends.low, ends.high
    if check.rate.sampled is not None:  # Those ends are the labels', and miss the sample's finds.
        low, high = min(low, check.rate.low or 0), max(high, check.rate.high or 0)
    return replace(check, rate=replace(check.rate, low=low, high=high))
