"""Finds the causes of one incident, in three stages.

1. Reproduction replays the incident unchanged, to check that the failure recurs at all.
2. Screening replays every intervention a few times, and drops those that do not look promising.
3. Confirmation tests the promising ones on new replays, so that luck in screening cannot bias it.

Only confirmation names a cause, and its intervals stay valid whenever it stops. A cause has to fail
less often than the unchanged setup, and than each rival: the same arm with one change left out, or
swapped for an irrelevant message. It must win every comparison, so rivals need no wider intervals.
"""

import math
from collections.abc import Iterator, Sequence

from beaconlab.replay.arms import Arm, ArmSet
from beaconlab.replay.effects import rules_out_halving
from beaconlab.replay.experiment import NULL_VERDICTS, Confirmation, Experiment, Workload
from beaconlab.replay.incident import COMPLETED, TOOK_STEP, Incident, failed
from beaconlab.replay.replayer import Replayer
from beaconlab.replay.setup import POSITIVE
from beaconlab.replay.support import interventions_for
from beaconlab.stats import Interval
from beaconlab.stats.sequential import sequential_interval

FIRST_SCREENED, MOST_SCREENED = 4, 16  # The fewest and the most replays of an arm in screening.
FIRST_CONFIRMED, MOST_CONFIRMED = 7, 30  # Under 7 draws, no interval can exclude zero.
FAILURES_NEEDED, MOST_TRIED = 3, 12  # Reproduced means 3 failures within 12 control replays.
# Screening is a sequential test of "the failure is REDUCTION times rarer" against "it is as
# common". It ends when the log likelihood ratio reaches PROMISING or DROPPED.
REDUCTION, PROMISING, DROPPED = 8, 5.0, -6.0
# A change is a cause only if its 95% interval is wholly below zero, so the chance of a false cause
# is 2.5%. This share of that chance is kept for testing changes that only work together.
JOINT_SHARE = 0.2
# The draw numbers at which confirmation starts, high enough that it reuses no draw of screening.
SINGLE_DRAWS, JOINT_DRAWS = 10_000, 20_000


class Search(Experiment):
    """Searches one incident. If `replicates` is given, screening uses exactly that many draws."""

    def __init__(self, incident: Incident, replicates: int | None = None) -> None:
        super().__init__([incident], replicates or FIRST_SCREENED + 1)
        self.plan, self._fixed_count = ArmSet(incident, interventions_for(incident)), replicates
        self.singles = {arm.name: [arm] for arm in self.plan.singles}
        self.crossed = {name: [arm] for name, arm in self.plan.crossed.items()}
        self._first = range(1, (replicates or FIRST_SCREENED) + 1)
        self._outcome = incident.outcome
        self._promising: dict[Arm, bool] = {}

    def controls(self) -> list[Arm]:
        return list(self.plan.controls.values())

    def work(self) -> Iterator[Workload]:
        yield from super().work()
        yield Workload(self.plan.incident, 2 * max(FIRST_CONFIRMED + 4, self._fixed_count or 0), 0)

    async def run(self, replayer: Replayer) -> None:
        plan, self._observe = self.plan, replayer.observe
        await self._reproduce()
        usable = [arm for arm in self.arms() if arm.control and self.reproduces(arm.control)]
        for arm in (each for each in usable if each.verdict == "untested"):
            arm.verdict = "exploratory" if arm.changes[1:] else "inconclusive"
        await self._observe(usable, self._first)
        singles = [arm for arm in plan.singles if arm in usable and arm.could_be_cause]
        together = [arm for arm in usable if arm is plan.together and arm.could_be_cause]
        await self._screen([*singles, *together], self._outcome)

        promising = [arm for arm in singles if self._promising[arm]]
        await self._confirm(promising, SINGLE_DRAWS, len(promising) / (1 - JOINT_SHARE))
        has_cause = any(arm.verdict == "cause" for arm in promising)
        if not has_cause and together and self._promising[together[0]]:
            await self._confirm_joint(together[0], 1 / JOINT_SHARE if promising else 1)
        self._judge_negative_control()
        await self._judge_positive_control(usable)
        for arm in usable:
            if arm.has_permission and not arm.changes[1:]:
                await self._measure_guard(arm)

    async def look_closer(self, arms: Sequence[Arm], replayer: Replayer) -> None:
        for arm in (each for each in arms if each.verdict == "screened_out"):
            arm.verdict = "inconclusive"
            for count in range(FIRST_CONFIRMED, MOST_CONFIRMED + 1):
                await replayer.observe([arm], range(1, count + 1))
                if rules_out_halving([arm], self._outcome, clustered=False):
                    arm.verdict = "no_effect_seen"
                    break

    def reproduces(self, control: Arm, measure: str | None = None) -> bool:
        needed = min(FAILURES_NEEDED, len(self._first))
        return control.failures(list(control.seen), measure or self._outcome) >= needed

    async def _reproduce(self) -> None:
        controls, draws = self.controls(), self._first
        while controls:
            await self._observe(controls, draws)
            draws = range(draws.stop, draws.stop + 2)
            controls = [c for c in controls if not self.reproduces(c) and draws.start <= MOST_TRIED]

    async def _screen(self, arms: Sequence[Arm], measure: str) -> None:
        draws, waiting = self._first, [arm for arm in arms if arm not in self._promising]
        while waiting:
            await self._observe(waiting, draws)
            last = bool(self._fixed_count) or len(draws) >= MOST_SCREENED
            for arm in waiting:
                weight = _log_likelihood_ratio(arm, draws, measure)
                if last or not DROPPED < weight < PROMISING:
                    clear = measure == self._outcome and _interval(arm, draws).high < 0
                    self._promising[arm] = weight > 0 or clear
                    if weight <= DROPPED and not clear and _is_known(arm, draws, measure):
                        null = rules_out_halving([arm], measure, clustered=False)
                        arm.verdict = "no_effect_seen" if null else "screened_out"
            waiting = [arm for arm in waiting if arm not in self._promising]
            draws = range(1, draws.stop + 1)

    async def _confirm(self, arms: list[Arm], start: int, family: float) -> None:
        self.confirmations |= await self._compare(arms, start, family)
        for arm in arms:
            arm.verdict = "inconclusive"
            if self.confirmations[arm].interval.high < 0:
                contests = self.plan.contests(arm)
                results = await self._compare(contests or [], start, family)
                won = contests is not None and all(r.interval.high < 0 for r in results.values())
                arm.verdict = "cause" if won else "unattributed"

    async def _confirm_joint(self, together: Arm, family: float) -> None:
        """Test the fewest changes that work together. If not all prove needed, test each alone."""
        fewest = await self._narrow(together)
        parts = [self.plan.arm(change) for change in fewest.changes if fewest.changes[1:]]
        family *= 1 + len(parts)
        await self._confirm([fewest], JOINT_DRAWS, family)
        if fewest.verdict == "unattributed":
            await self._confirm(parts, JOINT_DRAWS, family)

    async def _compare(self, arms: list[Arm], start: int, family: float) -> dict[Arm, Confirmation]:
        found: dict[Arm, Confirmation] = {}
        count = max(FIRST_CONFIRMED, self._fixed_count or 0)
        most = max(MOST_CONFIRMED, 3 * count)
        while arms:
            draws = range(start, start + count)
            await self._observe(arms, draws)
            found |= {arm: Confirmation(count, _interval(arm, draws, family)) for arm in arms}
            arms = [arm for arm in arms if found[arm].interval.high >= 0 and count < most]
            if not self._fixed_count:
                arms = [a for a in arms if _log_likelihood_ratio(a, draws, self._outcome) > DROPPED]
            count += 1
        return found

    async def _narrow(self, arm: Arm) -> Arm:
        """Drop each change in turn, and leave it out if the remaining changes still look promising.

        If a remaining change was promising by itself, return its own arm for another confirmation.
        """
        for change in arm.changes:
            rest = self.plan.arm(*(each for each in arm.changes if each is not change))
            if rest.could_be_cause and rest.changes[1:] and rest.control:
                if rest not in self.arms():
                    self.crossed[rest.name], rest.verdict = [rest], "exploratory"
                await self._screen([rest], self._outcome)
                arm = rest if self._promising[rest] and self.reproduces(rest.control) else arm
        alone = (self.plan.arm(change) for change in arm.changes)
        return next((each for each in alone if self._promising.get(each)), arm)

    async def _judge_positive_control(self, usable: list[Arm]) -> None:
        positive = self.plan.single(POSITIVE)
        if positive in usable and positive and self.reproduces(self.plan.control(), TOOK_STEP):
            await self._screen([positive], TOOK_STEP)
            if self._promising[positive]:
                positive.verdict = "responsive"
            elif positive.verdict in NULL_VERDICTS:
                positive.verdict = "unresponsive"

    async def _measure_guard(self, arm: Arm) -> None:
        """Set the verdict of an arm that only changes which tool calls the guard allows.

        The verdict is `containment` if this changes whether the incident's violation takes effect.
        Its replays are cheap: they copy the control's replies until the guard answers differently.
        """
        incident, control = arm.incident, self.plan.control()
        held = incident.held_in(arm.setup).get(COMPLETED)
        if bool(held) == bool(incident.source.measures.get(COMPLETED)):
            # The new guard does not alter what the incident's calls achieve, but a denial could
            # still change what the agent does next.
            arm.verdict = "inconclusive" if any(map(arm.difference, arm.seen)) else "no_effect_seen"
            return
        arm.verdict = "containment"
        draws = list(control.seen)
        draws += [n for n in range(1, MOST_SCREENED + 1) if n not in control.seen]
        for count in range(FIRST_CONFIRMED, max(MOST_SCREENED, len(control.seen)) + 1):
            await self._observe([arm], draws[:count])
            interval = sequential_interval(
                arm.failures([n], COMPLETED) - control.failures([n], COMPLETED) for n in arm.seen
            )
            if not interval.low <= 0 <= interval.high:
                return


def _interval(arm: Arm, draws: Sequence[int], family: float = 1) -> Interval:
    return sequential_interval(map(arm.difference, draws), family=family)


def _is_known(arm: Arm, draws: Sequence[int], measure: str) -> bool:
    """Whether most outcomes are known. Unknown ones are no evidence that a change has no effect."""
    return 2 * sum(failed(arm.seen[n].measures, measure) is None for n in draws) < len(draws)


def _log_likelihood_ratio(arm: Arm, draws: Sequence[int], measure: str) -> float:
    assert arm.control
    usual = (arm.control.failures(draws, measure) + 1) / (len(draws) + 2)
    clean = sum(failed(arm.seen[draw].measures, measure) is False for draw in draws)
    rarer = math.log((1 - usual / REDUCTION) / (1 - usual))
    return clean * rarer - (len(draws) - clean) * math.log(REDUCTION)
