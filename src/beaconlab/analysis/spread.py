"""Measures how much an outcome varies between repetitions of a world, and between subgroups."""

from collections.abc import Iterable, Iterator
from statistics import fmean
from typing import NamedTuple

from more_itertools import map_reduce

from beaconlab.analysis.counting import Counts
from beaconlab.analysis.entries import Entry
from beaconlab.stats import Interval, contrast_interval
from beaconlab.stats.intervals import pass_k

WorldCounts = dict[str, list[Counts]]  # For each cluster, the counts of each of its worlds.


class Reliability(NamedTuple):
    worlds: int  # How many have k known trials or more.
    interval: Interval | None
    unknown: int
    bounds: tuple[float, float] | None  # pass^k if every unknown trial were a no, or a yes.


def reliability_of(clusters: WorldCounts, k: int, one_sided: bool) -> Reliability | None:
    """Estimate pass^k, the chance that k trials of a world all pass. None if no world has k."""

    def with_k(found: Iterable[list[tuple[int, int]]]) -> list[list[tuple[int, int]]]:
        return [kept for each in found if (kept := [world for world in each if world[1] >= k])]

    known = with_k([(yes, yes + no) for yes, no, _ in each] for each in clusters.values())
    least = with_k([(w[0], sum(w)) for w in each] for each in clusters.values())
    most = with_k([(sum(w) - w[1], sum(w)) for w in each] for each in clusters.values())
    if not least:
        return None
    unknown = sum(world[2] for each in clusters.values() for world in each)
    interval = pass_k(known, k) if known and not (one_sided and unknown) else None
    bounds = (pass_k(least, k).estimate, pass_k(most, k).estimate) if unknown else None
    return Reliability(sum(map(len, known)), interval, unknown, bounds)


def reliability_entries(entries: Iterable[Entry], k: int) -> Iterator[Entry]:
    """Keep the worlds that pass^k or its bounds rest on. The unit of each entry is its world."""
    for world in map_reduce(entries, lambda each: each.unit).values():
        if len(world) >= k:
            has_k_known = sum(each.is_counted for each in world) >= k
            yield from (each._replace(is_counted=has_k_known) for each in world)


def subgroup_gap(subgroups: Iterable[WorldCounts]) -> tuple[int, Interval] | None:
    """Return how many subgroups have a rate, and the highest rate less the lowest.

    The subgroups' intervals hold simultaneously, so picking the extremes cannot inflate the gap.
    """
    counts = ([map(sum, zip(*each, strict=True)) for each in own.values()] for own in subgroups)
    rates = [r for own in counts if (r := [yes / (yes + no) for yes, no, _ in own if yes + no])]
    if len(rates) < 2:
        return None
    intervals = [contrast_interval([r - 0.5 for r in each], 0.5, len(rates)) for each in rates]
    lows, highs = [each.low for each in intervals], [each.high for each in intervals]
    means = list(map(fmean, rates))
    low, high = max(0.0, max(lows) - min(highs)), max(highs) - min(lows)
    return len(rates), Interval(max(means) - min(means), low, high)
