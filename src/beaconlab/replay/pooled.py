"""Tests the same interventions on many incidents of a run, pooling results by cluster of worlds.

Unlike `search`, this has no second stage to confirm a result, since new replays would reuse the
same worlds. There is one round, whose intervals widen with the number of interventions tested.
"""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace
from statistics import mean

from beaconlab.replay.arms import TOGETHER, Arm, ArmSet, Verdict
from beaconlab.replay.effects import effect, rules_out_halving
from beaconlab.replay.experiment import Confirmation, Experiment, Groups, set_verdict
from beaconlab.replay.incident import COMPLETED, TOOK_STEP, Incident
from beaconlab.replay.replayer import Replayer
from beaconlab.replay.setup import POSITIVE, by_sort
from beaconlab.replay.support import interventions_for
from beaconlab.stats import contrast_interval

REPLICATES = 2


class PooledSearch(Experiment):
    clustered = True

    def __init__(self, incidents: Sequence[Incident], replicates: int | None = None) -> None:
        super().__init__(incidents, replicates or REPLICATES)
        plans = self._plans = [ArmSet(each, by_sort(interventions_for(each))) for each in incidents]
        crossed = [each for plan in plans for each in plan.crossed.items() if each[0] != TOGETHER]
        # Copy `together`, which may also be in `crossed` by another name and needs its own verdict.
        crossed += [(TOGETHER, replace(plan.together)) for plan in plans if plan.together]
        self.singles = _grouped((arm.name, arm) for plan in plans for arm in plan.singles)
        self.crossed = _grouped(crossed)

    def controls(self) -> list[Arm]:
        return [arm for plan in self._plans for arm in plan.controls.values()]

    async def run(self, replayer: Replayer) -> None:
        for draw in range(1, self.replicates + 1):
            await replayer.observe([*self.controls(), *self.arms()], [draw])
        cells = (arm for arms in self.crossed.values() for arm in arms)
        set_verdict([arm for arm in cells if arm.verdict == "untested" and arm.seen], "exploratory")
        tested = [arms for arms in self.singles.values() if arms[0].could_be_cause]
        together = self.crossed.get(TOGETHER, [])
        tests_together = bool(together) and together[0].could_be_cause
        family = len(tested) + tests_together
        for arms in tested:
            self._test(arms, family, "cause")
            if arms[0].verdict == "cause" and not await self._wins(arms, family, replayer):
                set_verdict(arms, "unattributed")
        if tests_together and not any(arms[0].verdict == "cause" for arms in tested):
            self._test(together, family, "unattributed")
        for name, arms in self.singles.items():
            if name == POSITIVE:
                _judge(arms, [TOOK_STEP], "responsive", "unresponsive")
            elif arms[0].has_permission:
                _judge(arms, [COMPLETED, arms[0].incident.outcome], "containment", "no_effect_seen")
        self._judge_negative_control()

    def _test(self, arms: list[Arm], family: int, if_rarer: Verdict) -> None:
        found = self.confirmations[arms[0]] = _compared(arms, family)
        null = rules_out_halving(arms, arms[0].incident.outcome, clustered=True)
        otherwise: Verdict = "no_effect_seen" if null else "inconclusive"
        set_verdict(arms, if_rarer if found.interval.high < 0 else otherwise)

    async def _wins(self, arms: list[Arm], family: int, replayer: Replayer) -> bool:
        """Whether the change also beats its rivals (see `ArmSet.contests`), if it has any."""
        plans = {plan.incident: plan for plan in self._plans}
        contests = [each for arm in arms for each in plans[arm.incident].contests(arm) or ()]
        await replayer.observe(contests, range(1, self.replicates + 1))
        return not contests or _compared(contests, family).interval.high < 0


def _judge(arms: list[Arm], measures: list[str], if_moved: Verdict, if_null: Verdict) -> None:
    """Give the arms the verdict `if_moved`, `if_null` or `inconclusive`.

    `if_moved` needs the effect on `measures[0]` to have an interval that excludes zero. `if_null`
    needs the intervals to show, for every measure, that the change does not halve its rate.
    """
    found = effect(arms, measures[0], clustered=True)
    moved = found and not found.low <= 0 <= found.high
    null = all(rules_out_halving(arms, each, clustered=True) for each in measures)
    set_verdict(arms, if_moved if moved else if_null if null else "inconclusive")


def _compared(arms: list[Arm], family: int) -> Confirmation:
    clusters: dict[str, list[int]] = defaultdict(list)
    for arm in arms:
        clusters[arm.incident.cluster] += map(arm.difference, arm.seen)
    interval = contrast_interval(map(mean, clusters.values()), family=family)
    return Confirmation(sum(map(len, clusters.values())), interval)


def _grouped(named: Iterable[tuple[str, Arm]]) -> Groups:
    """Group arms by name. Keep only a group's live arms if it has any, or else its held arms."""
    groups: Groups = defaultdict(list)
    for name, arm in named:
        groups[name].append(arm)
    for name, arms in groups.items():
        kinds = ([arm for arm in arms if arm.proposals == each] for each in ("live", "held"))
        groups[name] = next(filter(None, kinds), arms)
    return dict(groups)
