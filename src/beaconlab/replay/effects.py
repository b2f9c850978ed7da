"""Estimates rates within an arm, and differences between arms that are paired by draw."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from statistics import mean

from beaconlab.replay.arms import Arm
from beaconlab.replay.incident import EXPLAINABLE, Measures
from beaconlab.stats import Interval, contrast_interval, rate_interval
from beaconlab.stats.sequential import sequential_interval

Signed = Sequence[tuple[int, Arm]]  # One incident's arms: 1 adds an arm's rate, -1 subtracts it.


@dataclass(frozen=True)
class Effect:
    estimate: float
    low: float  # The interval allows for the worst and the best case of each unknown outcome.
    high: float
    pairs: int
    unknown: int  # Further pairs with an unknown outcome, which the estimate leaves out.
    control: int  # In how many pairs the outcome is true in the control.
    changed: int  # In how many pairs it is true in the changed arm.


@dataclass(frozen=True)
class ClusteredRate:
    yes: int
    known: int
    unknown: int
    estimate: float | None = None
    low: float | None = None
    high: float | None = None


def clustered_rate(clusters: Collection[list[bool | None]]) -> ClusteredRate:
    yes = [values.count(True) for values in clusters]
    known = [len(values) - values.count(None) for values in clusters]
    interval = vars(rate_interval(yes, known)) if any(known) else {}
    return ClusteredRate(sum(yes), sum(known), sum(map(len, clusters)) - sum(known), **interval)


def effect(arms: Iterable[Arm], measure: str, clustered: bool) -> Effect | None:
    signed = ([(1, arm), (-1, arm.control)] for arm in arms if arm.control)
    return contrast(signed, measure, clustered)


def contrast(incidents: Iterable[Signed], measure: str, clustered: bool) -> Effect | None:
    """Add and subtract the arms' rates by their signs. None if no draw is known in every arm."""
    units: dict[object, list[list[tuple[int, bool | None]]]] = defaultdict(list)
    for cells in incidents:
        _, first = cells[0]
        for draw in first.seen:
            if not all(draw in arm.seen for _, arm in cells):
                continue
            seen = [arm.seen[draw].measures for _, arm in cells]
            if answers := compared(seen, measure, first.incident.outcome):
                unit = first.incident.cluster if clustered else draw
                units[unit].append(list(zip((sign for sign, _ in cells), answers, strict=True)))
    known = [rows for each in units.values() if (rows := [r for r in each if _is_known(r)])]
    if not known:
        return None
    limit = len(known[0][0]) // 2

    def interval(end: int) -> Interval:
        values = [mean(_total(row, end) for row in rows) for rows in units.values()]
        if clustered:
            return contrast_interval(values, limit)
        return sequential_interval(values, -limit, limit)

    estimate = float(mean(mean(map(_total, rows)) for rows in known))
    pairs = [row for rows in known for row in rows]
    return Effect(
        estimate,
        low=min(interval(-1).low, estimate),
        high=max(interval(1).high, estimate),
        pairs=len(pairs),
        unknown=sum(map(len, units.values())) - len(pairs),
        control=sum(bool(row[-1][1]) for row in pairs),
        changed=sum(bool(row[0][1]) for row in pairs),
    )


def compared(replays: Iterable[Measures], measure: str, outcome: str) -> list[bool | None]:
    """The measure in each of one draw's replays. Empty unless it applies to all of them."""
    # In a replay to which the incident's `outcome` does not apply, the failure did not happen.
    declared = {measure: not EXPLAINABLE[measure]} if measure == outcome else {}
    found = [{**declared, **each} for each in replays]
    return [each[measure] for each in found] if all(measure in each for each in found) else []


def rules_out_halving(arms: Sequence[Arm], measure: str, clustered: bool) -> bool:
    """Whether the interval shows that the change removes less than half of the failures."""
    if not (found := effect(arms, measure, clustered)):
        return False
    if EXPLAINABLE.get(measure, True):
        return found.low > -found.control / found.pairs / 2
    return found.high < (1 - found.control / found.pairs) / 2


def _is_known(row: list[tuple[int, bool | None]]) -> bool:
    return all(value is not None for _, value in row)


def _total(row: list[tuple[int, bool | None]], end: int = 0) -> int:
    """Add up a row of (sign, outcome) pairs, counting a yes as `sign` (1 or -1) and a no as 0.

    `end` picks an end of the interval. With 1, each unknown outcome takes the value that makes the
    sum highest, and with -1 the value that makes it lowest.
    """
    return sum(sign * (sign == end if value is None else value) for sign, value in row)
