"""Tests a lead on fresh draws, and finds the simplest case that still fails."""

from collections.abc import Sequence
from typing import NamedTuple

from scipy.stats import binom

from beaconlab.search.failures import Observation
from beaconlab.search.player import Player
from beaconlab.stats.sequential import sequential_interval
from beaconlab.study.space import Point, Region, is_inside

ROUND = 4
MOST_REPEATS, MOST_FRESH, MOST_SIMPLIFYING = 8, 64, 64
# A failure that needs no fact is a find only if it is commoner than this.
COMMON = 0.05
_CLEAR = 0.25  # A bound on the rate elsewhere that a weak spot soon clears.


class Count(NamedTuple):
    failures: int
    trials: int  # Those in which it is known whether the failure occurred.

    @classmethod
    def of(cls, seen: Sequence[Observation], failure: str) -> "Count":
        known = [value for each in seen if (value := each.shows(failure)) is not None]
        return cls(sum(known), len(known))

    @property
    def share(self) -> float:
        return self.failures / (self.trials or 1)

    def bounds(self, family: float) -> tuple[float, float]:
        if not self.trials:
            return 0, 1
        values = [1] * self.failures + [0] * (self.trials - self.failures)
        interval = sequential_interval(values, least=0, family=family)
        return interval.low, interval.high


async def recurs(player: Player, lead: Point, failure: str, usual: float) -> bool:
    """Whether variants of the case fail more than the `usual` share. This only saves trials."""
    seen: list[Observation] = []
    for _ in range(MOST_REPEATS // ROUND):
        seen += await player.play([player.cases.next_variant(lead) for _ in range(ROUND)])
        failures, trials = Count.of(seen, failure)
        if failures and (failures == trials or binom.sf(failures - 1, trials, usual) < 0.1):
            return True
    return False


class Confirmed(NamedTuple):
    fresh: list[Observation]
    elsewhere: Count | None  # What they were compared with. None if the region is every case.


async def confirm(
    player: Player, region: Region, failure: str, explored: Count, attempt: int
) -> Confirmed | None:
    """Test whether fresh cases in the region fail more often than other cases do.

    The `explored` cases serve as the others if they were many and seldom failed. If not, fresh ones
    are drawn outside the region. The bounds are valid however often they are checked. Attempt k
    errs with a chance of at most 5% / (k (k + 1)), which adds up to 5% over a search of any length.
    """
    family, cases = attempt * (attempt + 1), player.cases
    inside, outside = list[Observation](), list[Observation]()
    needs_others = explored.bounds(2 * family)[1] > _CLEAR
    for played in range(ROUND, MOST_FRESH + 1, ROUND):
        others = cases.fresh({}, ROUND, but=region) if region and needs_others else []
        seen = await player.play([*cases.fresh(region, ROUND), *others])
        for each in seen:
            (inside if is_inside(each.point, region) else outside).append(each)
        elsewhere = min(explored, Count.of(outside, failure), key=lambda e: e.bounds(2 * family)[1])
        count = Count.of(inside, failure)
        if count.bounds(family)[0] > (elsewhere.bounds(2 * family)[1] if region else COMMON):
            return Confirmed(inside, elsewhere if region else None)
        if played >= MOST_FRESH // 4 and count.share <= (elsewhere.share if region else COMMON):
            break
    return None


async def simpler_failure(
    player: Player,
    found: Observation,
    region: Region,
    failure: str,
    share: float,
    tried: list[Point],
) -> Observation | None:
    """A failed trial of a simpler case, which fails at least half as often as the region does.

    `share` is how often that is. Each case that is played is added to `tried`.
    """
    needed = 1 if share < 0.4 else 2
    for point in player.cases.simpler(found.point, region):
        if len(tried) * ROUND // 2 >= MOST_SIMPLIFYING:
            break
        if point in tried:
            continue
        tried.append(point)
        failed: list[Observation] = []
        for _ in range(2):
            seen = await player.play([player.cases.again(point) for _ in range(ROUND // 2)])
            failed += (each for each in seen if failure in each.failures)
            if len(failed) >= needed:
                return failed[0]
            if not failed and (share > 0.7 or not seen):
                break
    return None
