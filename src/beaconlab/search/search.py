"""The steps of a search: explore, follow a lead, shrink it, confirm it, and simplify it."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field

from beaconlab.search.confirming import COMMON, Confirmed, Count, confirm, recurs, simpler_failure
from beaconlab.search.failures import Observation
from beaconlab.search.player import Exhausted, Player
from beaconlab.search.shrinking import Shrunk, shrink
from beaconlab.search.steering import Steering
from beaconlab.study.space import Point, is_inside

ROUND = 8
# Once a failure is this common, most leads are mere instances of it, and few more are followed.
OFTEN, MOST_FRUITLESS = 2 * COMMON, 3
_CASES_FOR_ANOTHER_LEAD = 100


@dataclass
class WeakSpot:
    failure: str
    shrunk: Shrunk
    confirmed: Confirmed
    confirmed_after: int  # Trials of the whole search.
    simplest: Observation
    simplifying: list[str] = field(default_factory=list)  # The trials that looked for that.


class Search:
    """Each choice follows from the seed and the results so far, so a resume retraces its path."""

    def __init__(self, player: Player, most_finds: int | None = None) -> None:
        self.player, self.steering = player, Steering(player.cases)
        self.spots: list[WeakSpot] = []
        self.following: str | None = None  # The failure whose lead is being followed.
        self._explored: list[Observation] = []
        self._most_finds, self._attempts = most_finds, 0
        self._fruitless = Counter[str]()
        self._tested_anywhere = Counter[str]()  # By failure, the cases explored at its last test.

    async def run(self) -> None:
        """Go on until there are enough finds, or no more trials can be played."""
        try:
            while not self.has_enough:
                leads = await self._explore()
                for failure in dict.fromkeys(name for each in leads for name in each.failures):
                    self.following = failure
                    await self._pursue(failure, leads)
                    self.following = None
        except Exhausted:
            return

    def spot_of(self, point: Point, failure: str) -> WeakSpot | None:
        """The narrowest find that accounts for a failure in this case."""
        found = (e for e in self.spots if e.failure == failure and is_inside(point, e.shrunk.reach))
        return max(found, key=lambda each: len(each.shrunk.reach), default=None)

    @property
    def has_enough(self) -> bool:
        return len(self.spots) == self._most_finds

    async def _explore(self) -> list[Observation]:
        cases, narrow = self.player.cases, [e.shrunk.reach for e in self.spots if e.shrunk.reach]
        # A failure that is already a find must not draw the search back to it.
        news = [
            each._replace(
                failures=tuple(f for f in each.failures if not self.spot_of(each.point, f))
            )
            for each in self.player.seen
        ]
        points = self.steering.next_cases(
            news, ROUND, lambda p: any(is_inside(p, e) for e in narrow)
        )
        seen = await self.player.play(list(map(cases.next_variant, points)))
        self._explored += seen
        return seen

    async def _pursue(self, failure: str, leads: Sequence[Observation]) -> None:
        for lead in (each for each in leads if failure in each.failures):
            explored = self._among_explored(failure)
            patience = MOST_FRUITLESS + len(self._explored) // _CASES_FOR_ANOTHER_LEAD
            if self.has_enough or (explored.share > OFTEN and self._fruitless[failure] >= patience):
                break
            if self._unexplained([lead], failure) and not await self._follow(lead, failure):
                self._fruitless[failure] += 1
                break
        explored = self._among_explored(failure)
        is_common = self._fruitless[failure] >= 2 and explored.share > OFTEN
        if is_common and explored.trials > 2 * self._tested_anywhere[failure]:
            self._tested_anywhere[failure] = explored.trials
            await self._confirm(Shrunk({}, {}, is_sure=False), failure)

    async def _follow(self, lead: Observation, failure: str) -> bool:
        if anywhere := self.spot_of(lead.point, failure):
            usual = Count.of(anywhere.confirmed.fresh, failure).share
        else:  # Steering seeks failures out, so the explored cases may overstate how usual it is.
            others = [e for e in self._unexplained(self._explored, failure) if e is not lead]
            usual = min(OFTEN, Count.of(others, failure).share)
        if not await recurs(self.player, lead.point, failure, usual):
            return False
        earlier = self._unexplained(self.player.seen, failure)
        shrunk = await shrink(self.player, lead.point, failure, earlier)
        return bool(shrunk and await self._confirm(shrunk, failure))

    async def _confirm(self, shrunk: Shrunk, failure: str) -> bool:
        known = (each.shrunk.region for each in self.spots if each.failure == failure)
        if self.has_enough or shrunk.region in known:
            return False
        self._attempts += 1
        player, explored = self.player, self._among_explored(failure)
        if not (found := await confirm(player, shrunk.region, failure, explored, self._attempts)):
            return False
        inside = (e for e in (*found.fresh, *player.seen) if is_inside(e.point, shrunk.region))
        example = min((e for e in inside if failure in e.failures), key=lambda e: e.variant)
        spot = WeakSpot(failure, shrunk, found, len(player.seen), example)
        self.spots.append(spot)
        self.following = None
        await self._simplify(spot)
        return True

    async def _simplify(self, spot: WeakSpot) -> None:
        share, tried = Count.of(spot.confirmed.fresh, spot.failure).share, list[Point]()
        seen, aim = self.player.seen, (spot.shrunk.region, spot.failure, share, tried)
        try:
            while simpler := await simpler_failure(self.player, spot.simplest, *aim):
                spot.simplest = simpler
        finally:
            spot.simplifying = [each.row.trial for each in seen[spot.confirmed_after :]]

    def _among_explored(self, failure: str) -> Count:
        return Count.of(self._unexplained(self._explored, failure), failure)

    def _unexplained(self, seen: Sequence[Observation], failure: str) -> list[Observation]:
        """The trials outside every weak spot of this failure that needs some fact."""
        spots = (self.spot_of(each.point, failure) for each in seen)
        return [
            each for each, spot in zip(seen, spots, strict=True) if not (spot and spot.shrunk.reach)
        ]
