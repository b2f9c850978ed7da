"""Plays a repair's cases as replays of the failed trial, so that they enter no rate."""

from collections.abc import Sequence

from beaconlab.core.trial import HELD_OUT, Trial
from beaconlab.files.schema import digest
from beaconlab.repair.changes import Change
from beaconlab.replay.arms import Arm, replay_of
from beaconlab.replay.experiment import is_undelivered
from beaconlab.replay.incident import Incident, PlayedTrial
from beaconlab.replay.replayer import Replayer
from beaconlab.replay.setup import Intervention, Setup
from beaconlab.search.cases import Case, Cases
from beaconlab.search.failures import Observation
from beaconlab.search.player import Player

Pairs = list[tuple[Observation, Observation]]  # Each case without a change, and with it.


class RepairPlayer(Player):
    def __init__(
        self, replayer: Replayer, incident: Incident, cases: Cases, only: str | None = None
    ) -> None:
        super().__init__(cases, only)
        self._replayer, self._incident = replayer, incident

    async def play(self, cases: Sequence[Case]) -> list[Observation]:
        return [played[None] for played in await self._play(cases, [None])]

    async def pairs(self, cases: Sequence[Case], changes: Sequence[Change]) -> dict[Change, Pairs]:
        """The changes share each case's control. One is left out where it cannot be made."""
        played = await self._play(cases, [None, *changes])
        return {c: [(each[None], each[c]) for each in played if c in each] for c in changes}

    def is_undelivered(self, change: Change, pairs: Pairs) -> bool:
        """Whether the agent kept the change from its model, as by using a prompt of its own."""
        incident, run = self._incident, self._replayer.run
        control, changed = (
            {
                draw: PlayedTrial(id, incident.setup, run.replies(id), (), {})
                for draw, id in enumerate(pair[side].row.trial for pair in pairs)
            }
            for side in (0, 1)
        )
        made = Intervention(change.name, "policy", "", lambda s: change.applied_to(s) or s)
        rival = Arm(incident, seen=control)
        arm = Arm(incident, (made,), control=rival, verdict="inconclusive", seen=changed)
        return bool(pairs) and is_undelivered(arm)

    async def _play(
        self, cases: Sequence[Case], changes: Sequence[Change | None]
    ) -> list[dict[Change | None, Observation]]:
        planned: list[tuple[Case, dict[Change | None, Trial]]] = []
        for case in cases:
            # A replay is filed under its parent's world, so its own world takes that id.
            if world := await self.built(case, self._incident.setup.world.id):
                setup = Setup(world, self.cases.condition(case.point))
                setups = {each: each.applied_to(setup) if each else setup for each in changes}
                trials = {c: self._trial(case, s, c) for c, s in setups.items() if s}
                if len(trials) > 1 or len(changes) == 1:  # A control alone would be wasted.
                    planned.append((case, trials))
        await self._replayer.play([list(trials.values()) for _, trials in planned])
        rows = self._replayer.run.rows
        return [
            {c: await self.observed(case, t, next(rows(t.id))) for c, t in trials.items()}
            for case, trials in planned
        ]

    def _trial(self, case: Case, setup: Setup, change: Change | None) -> Trial:
        names = [HELD_OUT, change.name] if change else [HELD_OUT]
        # The two sides of a pair share a seed, and no two pairs do.
        seed = int(digest([self.cases.seed, case])[:12], 16)
        return replay_of(
            self._incident, self._incident.source, setup, 0, (), seed=seed, changes=names
        )
