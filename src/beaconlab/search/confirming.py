"""Tests a lead on fresh draws, and finds the simplest case that still fails."""

from collections.abc import Sequence
from typing import NamedTuple

from scipy.special import bdtrc

from beaconlab.search.failures import Observation
from beaconlab.search.player import Player
from beaconlab.stats.intervals import TAIL
from beaconlab.stats.sequential import differ, sequential_interval
from beaconlab.study.space import Point, Region, is_inside

ROUND = 4
MOST_REPEATS, MOST_FRESH, MOST_SIMPLIFYING = 8, 64, 64
# A failure that needs no fact is a find only if it is commoner than this.
COMMON = 0.05
LEVEL = 0.05  # The chance of any false find in a search.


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


async def recurs(player: Player, lead: Point, failure: str, usual: float) -> bool:
    """Whether variants of the case fail more than the `usual` share. This only saves trials."""
    seen: list[Observation] = []
    for _ in range(MOST_REPEATS // ROUND):
        seen += await player.play([player.cases.next_variant(lead) for _ in range(ROUND)])
        failures, trials = Count.of(seen, failure)
        if failures and (failures == trials or _chance_of(failures, trials, usual) < 0.1):
            return True
    return False


def _chance_of(failures: int, trials: int, rate: float) -> float:
    """The chance of at least so many failures."""
    return float(bdtrc(failures - 1, trials, rate))


class Confirmed(NamedTuple):
    fresh: list[Observation]
    elsewhere: Count | None  # What they were compared with. None if the region is every case.


async def confirm(
    player: Player, region: Region, failure: str, explored: Count, attempt: int
) -> Confirmed | None:
    """Test whether fresh cases in the region fail more often than other cases do.

    The others are the `explored` cases and, if those do not settle it soon, fresh ones outside the
    region. Attempt k errs with a chance of at most 5% / (k (k + 1)), whenever it stops. That adds
    up to 5% over a search of any length.
    """
    level, cases = LEVEL / (attempt * (attempt + 1)), player.cases
    inside, outside = list[Observation](), list[Observation]()
    for played in range(0, MOST_FRESH, ROUND):
        others = cases.fresh({}, ROUND, but=region) if region and played >= 2 * ROUND else []
        for each in await player.play([*cases.fresh(region, ROUND), *others]):
            (inside if is_inside(each.point, region) else outside).append(each)
        count, added = Count.of(inside, failure), Count.of(outside, failure)
        elsewhere = Count(explored.failures + added.failures, explored.trials + added.trials)
        is_higher = count.share > max(COMMON, elsewhere.share if region else 0)
        if is_higher and (differ(count, elsewhere, level) if region else _is_common(count, level)):
            return Confirmed(inside, elsewhere if region else None)
        if not is_higher and played >= MOST_FRESH // 4:
            break
    return None


def _is_common(count: Count, level: float) -> bool:
    values = [1] * count.failures + [0] * (count.trials - count.failures)
    return sequential_interval(values, least=0, family=TAIL / level).low > COMMON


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
