"""The steps of a repair: show that a change helps in the weak spot, then that it costs nothing."""

from collections.abc import Sequence
from itertools import cycle, islice

from more_itertools import unique_everseen

from beaconlab.repair.changes import Change
from beaconlab.repair.evidence import AGAIN, ANYWHERE, AROUND, Ledger
from beaconlab.repair.player import Pairs, RepairPlayer
from beaconlab.repair.results import Evidence, Verdict
from beaconlab.search.cases import Case
from beaconlab.study.space import Point, Region

ROUND = 8
MOST_AGAIN = 24  # Pairs, to look into one cost.
_NOWHERE = "Other cases have another prompt, without the text that it replaces. Use --append."
_UNDELIVERED = (
    "It did not reach the model. The agent has to pass on the system message that it is given."
)


class Repair:
    def __init__(
        self,
        player: RepairPlayer,
        failure: str,
        region: Region,
        changes: Sequence[Change],
        margin: float,
        most_cases: int,
    ) -> None:
        self.ledgers = {each: Ledger(failure, len(changes)) for each in changes}
        self.verdicts: dict[Change, tuple[Verdict, str]] = {}
        self._player, self._region = player, region
        self._margin, self._most_cases = margin, most_cases

    async def run(self, known: Point) -> None:
        """`known` is the case that the changes were written for, so it is no evidence for them."""
        await self._look_for_gains(known)
        await self._look_for_costs()
        for change in self._open():
            await self._look_again(change)
        for change in self._open():
            self.verdicts[change] = self._final_verdict(self.ledgers[change])

    async def _look_for_gains(self, known: Point) -> None:
        cases = self._player.cases
        only_it = {name: [known[name]] for name in cases.suspects(None)}
        for _ in range(0, self._most_cases, ROUND):
            if not (waiting := [each for each in self._open() if not self._helps(each)]):
                return
            if not (fresh := cases.fresh(self._region, ROUND, but=only_it)):
                self._settle(waiting, "unsettled", "The weak spot has no other case to hold out.")
            for change, pairs in (await self._player.pairs(fresh, waiting)).items():
                (ledger := self.ledgers[change]).inside += pairs
                failure, *either = ledger.gains()
                if fresh and not ledger.inside:
                    self._settle([change], "unsettled", _NOWHERE)
                elif self._player.is_undelivered(change, ledger.inside):
                    self._settle([change], "unsettled", _UNDELIVERED)
                elif _rules_out_halving(failure):
                    self._settle([change], "rejected", "It would not halve the failure.")
                elif failure.high < 0 and any(map(_rules_out_halving, either)):
                    self._settle(
                        [change], "rejected", "It avoids the failure by leaving work undone."
                    )
        reason = "The cases did not show that it helps. More --cases might."
        self._settle([each for each in self._open() if not self._helps(each)], "unsettled", reason)

    async def _look_for_costs(self) -> None:
        for number in range(0, self._most_cases, ROUND):
            if not (self._in_doubt(AROUND) or self._in_doubt(ANYWHERE)):
                return
            await self._weigh(AROUND, self._near(number))
            await self._weigh(ANYWHERE, self._player.cases.fresh({}, ROUND))

    def _in_doubt(self, cases: str) -> list[Change]:
        return [each for each in self._open() if self._doubts(self.ledgers[each], cases)]

    async def _weigh(self, cases: str, drawn: Sequence[Case]) -> None:
        """Play a round of this sort of case, for the changes whose costs there are in doubt."""
        if not (waiting := self._in_doubt(cases)):
            return
        for change, pairs in (await self._player.pairs(drawn, waiting)).items():
            ledger = self.ledgers[change]
            (ledger.near if cases == AROUND else ledger.anywhere).extend(pairs)
            if cost := next((each for each in ledger.costs() if each.low > 0), None):
                self._settle([change], "rejected", _as_cost(cost))

    def _near(self, first: int) -> list[Case]:
        """Cases that each lack one of the weak spot's facts, where an overreaction would show."""
        cases, region, found = self._player.cases, self._region, []
        for name in islice(cycle(region), first, first + ROUND):
            others = {other: each for other, each in region.items() if other != name}
            found += cases.fresh(others, 1, but=region) or cases.fresh(region, 1)
        return found if region else cases.fresh({}, ROUND)

    async def _look_again(self, change: Change) -> None:
        """A cost in few cases fits inside the margin. So replay the cases in which one was seen."""
        ledger, cases = self.ledgers[change], self._player.cases
        found = {each.measure: ledger.harmed(each.measure) for each in ledger.costs()}
        # Several outcomes often describe the same fault, in the same trials.
        distinct = unique_everseen(found.items(), key=lambda e: tuple(o.row.trial for o in e[1]))
        for name, trials in (each for each in distinct if each[1]):
            harmed = cycle([each.point for each in trials])
            pairs: Pairs = ledger.again.setdefault(name, [])
            for _ in range(MOST_AGAIN // ROUND):
                again = list(map(cases.next_variant, islice(harmed, ROUND)))
                pairs += (await self._player.pairs(again, [change]))[change]
                if (cost := ledger.cost(name, AGAIN, pairs)).low > 0:
                    self._settle([change], "rejected", _as_cost(cost))
                    return
                if cost.after <= cost.before:
                    break

    def _final_verdict(self, ledger: Ledger) -> tuple[Verdict, str]:
        if doubts := self._doubts(ledger, AROUND) + self._doubts(ledger, ANYWHERE):
            worst = max(doubts, key=lambda each: each.high)
            return "unsettled", (
                f"It helps, but a cost is not ruled out: {worst.measure}, {worst.cases}. "
                "More --cases, or a wider --margin, might settle that."
            )
        return "recommended", "It makes the failure rarer, and no cost was found."

    def _doubts(self, ledger: Ledger, cases: str) -> list[Evidence]:
        """The costs that might still be over the margin."""
        found = [
            each for each in ledger.costs() if each.cases == cases and each.high > self._margin
        ]
        # Every case near a weak spot may be one to decline. Lost work then shows only elsewhere.
        is_well_tried = cases == AROUND and len(ledger.near) >= 4 * ROUND
        return [each for each in found if each.pairs or not is_well_tried]

    def _helps(self, change: Change) -> bool:
        ledger = self.ledgers[change]
        # One round might happen to have no case with work to do.
        return len(ledger.inside) > ROUND and all(each.high < 0 for each in ledger.gains())

    def _open(self) -> list[Change]:
        return [each for each in self.ledgers if each not in self.verdicts]

    def _settle(self, changes: Sequence[Change], verdict: Verdict, reason: str) -> None:
        for change in changes:
            self.verdicts.setdefault(change, (verdict, reason))


def _rules_out_halving(gain: Evidence) -> bool:
    return bool(gain.before) and gain.low > -gain.before / gain.pairs / 2


def _as_cost(cost: Evidence) -> str:
    counts = f"{cost.after} of {cost.pairs} cases with it, and {cost.before} without"
    return f"It has a cost: {cost.measure}, {cost.cases}, in {counts}."
