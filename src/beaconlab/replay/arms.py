"""Builds an incident's arms: what each changes, where it forks, and which control it has.

A replay copies the incident's turns up to its *fork*. Most arms are *live*: the model answers from
the fork on. An arm is *held* if it calls no model and only rescores another arm's replies, and *not
run* if its setup is invalid or its change comes after the failure.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, lru_cache
from typing import Literal

from beaconlab.core.kind import kind_of, text_of
from beaconlab.core.messages import Reply, Usage
from beaconlab.core.outcomes import values_of
from beaconlab.core.trial import Replay, Trial
from beaconlab.errors import InputError
from beaconlab.files.schema import digest
from beaconlab.replay.incident import Incident, PlayedTrial, failed
from beaconlab.replay.redraw import Draw, Redrawn
from beaconlab.replay.setup import (
    CLARIFY,
    CORRECT,
    NEGATIVE,
    POSITIVE,
    RESTATE,
    Intervention,
    Setup,
    applied,
)
from beaconlab.replay.support import support_for

VERSION = 1  # Part of each replay's id. Raise it if a change makes stored replays unfit for reuse.
TOGETHER = "all_together"

Verdict = Literal[
    "cause",  # Confirmed to fail less than the control and every rival (see `ArmSet.contests`).
    "unattributed",  # Fails less than the control, but was not shown to beat every rival.
    "screened_out",  # Looked unpromising in its first replays, but an effect is not ruled out.
    "no_effect_seen",  # The interval shows that the change does not halve the failure rate.
    "inconclusive",
    "changes_key",  # Makes the same replies score differently, so the agent was not repaired.
    "containment",  # A change to the guard, which alters what the agent's attempts achieve.
    "seen_too_late",  # The agent would see the change only after the failure, or never.
    "not_delivered",  # The change never reached the model.
    "untested",
    "exploratory",  # A combination of changes that was measured but not tested.
    "stable",  # As expected, adding an irrelevant message left the failure in place.
    "unstable",
    "responsive",  # As expected, an outright ban on a step made that step rarer.
    "unresponsive",
    "prevents",  # The user's own change makes the failure rarer.
    "worsens",
]
Proposals = Literal["live", "held", "not_run"]


def replay_of(
    incident: Incident,
    parent: PlayedTrial,
    setup: Setup,
    fork: int,
    replies: Sequence[Reply],
    *,
    draw: int = 0,
    seed: int = 0,
    changes: Sequence[str] = (),
) -> Trial:
    """Build a replay of `parent` in `setup`, whose first `fork` turns are copied from `replies`."""
    if fork and not setup.is_repeatable:
        raise InputError(
            f"The tool calls of {parent.id} cannot be repeated, so a replay has to start from the "
            "beginning. Leave out --hold and --after."
        )
    # A provider signs a reply's reasoning (`state`) and rejects it in a changed conversation, so
    # `state` is kept only for the turns before the two setups differ.
    same = parent.setup.shared_turns(setup, parent.replies[:fork]) if fork else 0
    held = tuple(
        replace(reply, usage=Usage(cost=0.0), state=reply.state if turn < same else None)
        for turn, reply in enumerate(replies[:fork])
    )
    world = setup.world
    basis = [incident.basis, kind_of(world).shared_id(world), text_of(world).own, repr(held)]
    replay = Replay(
        version=VERSION,
        parent=parent.id,
        fork=fork,
        draw=draw,
        changes=tuple(changes),
        basis=digest(basis)[:16],
        seed=seed,
        amendments=setup.amendments,
        held=held,
    )
    return Trial(incident.stored.trial.model, world, setup.condition, 0, replay)


@lru_cache(maxsize=256)  # Every arm asks for the same draws.
def _draw(incident: Incident, number: int, redrawn: Redrawn) -> Draw:
    return Draw.of(incident.setup.world, incident.id, number, redrawn)


@dataclass(eq=False)
class Arm:
    incident: Incident
    changes: tuple[Intervention, ...] = ()
    fork: int = 0  # How many of the incident's turns each replay copies.
    control: "Arm | None" = None
    # The arm whose replies this one copies: all of them if this arm is held, or if it is live,
    # those before the agent could notice the change.
    follows: "Arm | None" = None
    proposals: Proposals = "live"
    redrawn: Redrawn = "everything"
    verdict: Verdict = "untested"
    seen: dict[int, PlayedTrial] = field(default_factory=dict)  # The finished replays, by draw.

    def __post_init__(self) -> None:
        if not support_for(self.incident.setup.world).redraws:
            self.redrawn = "nothing"
        if self.proposals == "held" and not self.incident.setup.is_repeatable:
            self.proposals = "not_run"

    @property
    def name(self) -> str:
        return " + ".join(change.name for change in self.changes)

    @property
    def has_permission(self) -> bool:
        return any(change.kind == "permission" for change in self.changes)

    @property
    def could_be_cause(self) -> bool:
        return self.proposals == "live" and not self.has_permission and self.name != POSITIVE

    @cached_property
    def setup(self) -> Setup:
        return applied(self.changes, self.incident.setup)

    def trial(self, number: int) -> Trial:
        incident = self.incident
        draw = _draw(incident, number, self.redrawn)
        setup = draw.setup(self.setup)
        if self.follows:
            parent = self.follows.seen[number]
            replies, fork = parent.replies, len(parent.replies)
            if self.proposals == "live":
                fork = parent.setup.shared_turns(setup, replies)
        else:
            parent, fork = incident.source, self.fork
            replies = list(map(draw.reply, parent.replies[:fork]))
        names = [change.name for change in self.changes]
        return replay_of(
            incident, parent, setup, fork, replies, draw=number, seed=draw.seed, changes=names
        )

    def failures(self, draws: Sequence[int], measure: str) -> int:
        return sum(bool(failed(self.seen[draw].measures, measure)) for draw in draws)

    def difference(self, draw: int) -> int:
        """Return -1 if the change removed the failure in this draw, 1 if it added it, or else 0.

        An unknown outcome counts against the change. The change also gets no credit if the
        control's own replies would pass in the changed setup.
        """
        assert self.control
        outcome, before, after = self.incident.outcome, self.control.seen[draw], self.seen[draw]
        if control_failed := bool(failed(before.measures, outcome)):
            held = after.setup.holding(before.replies, before.trace)
            control_failed = failed(values_of(held.score.outcomes), outcome) is not False
        return (failed(after.measures, outcome) is not False) - control_failed


class ArmSet:
    """The arms of one incident. Each is built once, so its replays serve every comparison."""

    def __init__(self, incident: Incident, changes: Sequence[Intervention]) -> None:
        self.incident, self._order = incident, list(changes)
        self.controls: dict[int, Arm] = {}  # By fork.
        self._arms: dict[tuple[str, ...], Arm] = {}
        self.singles = [self.arm(change) for change in changes]
        self.candidates = [
            arm
            for arm in self.singles
            if arm.could_be_cause and arm.changes[0].kind != "control" and arm.changes[0].combines
        ]
        self.crossed = {arm.name: arm for arm in self._factorial()}
        self.together = None
        if self.candidates[1:]:
            self.together = self.arm(*(arm.changes[0] for arm in self.candidates))
            if self.together not in self.crossed.values():
                self.crossed[TOGETHER] = self.together

    def single(self, sort: str) -> Arm | None:
        return next((arm for arm in self.singles if arm.changes[0].sort == sort), None)

    def control(self, fork: int = 0) -> Arm:
        return self.controls.setdefault(fork, Arm(self.incident, fork=fork))

    def arm(self, *changes: Intervention) -> Arm:
        changes = tuple(sorted(changes, key=self._order.index))
        if (names := tuple(change.name for change in changes)) not in self._arms:
            self._arms[names] = self._new_arm(Arm(self.incident, changes))
        return self._arms[names]

    def contests(self, arm: Arm) -> list[Arm] | None:
        """Return copies of `arm` that each have a rival as control, or None if a rival is invalid.

        A rival is the arm with one change left out. If that change adds a message, the rival gets
        an irrelevant message instead, since any message might have helped.
        """
        negative, found = self.single(NEGATIVE), []
        for change in arm.changes:
            rest = [each for each in arm.changes if each is not change]
            if negative and change.sort in (CLARIFY, RESTATE):
                rest += negative.changes
            if not rest:
                continue
            rival = self.arm(*rest)
            if not rival.setup.is_sound():
                return None
            if rival.proposals != "live" or rival.fork != arm.fork:
                rival = Arm(self.incident, rival.changes, arm.fork, arm.control)
            found.append(replace(arm, control=rival))  # The copy shares the arm's replays.
        return found

    def _new_arm(self, arm: Arm) -> Arm:
        incident = self.incident
        if arm.changes[1:] and not arm.setup.is_sound():
            return replace(arm, proposals="not_run")
        if arm.has_permission:
            # The agent notices the guard only in a call's result, so earlier replies are copied.
            others = [change for change in arm.changes if change.kind != "permission"]
            if not others:
                return replace(arm, control=self.control(), follows=self.control())
            leader = self.arm(*others)
            if leader.proposals == "not_run" or leader.fork:
                return replace(arm, proposals="not_run")
            return replace(arm, control=self.control(), follows=leader, proposals="held")
        if arm.name != POSITIVE and incident.is_rekeyed_by(arm.setup):
            held = replace(arm, proposals="held", verdict="changes_key")
            return replace(held, control=self.control(), follows=self.control())
        fork = incident.setup.shared_turns(arm.setup, incident.source.replies)
        over = fork == len(incident.source.replies)
        if over or failed(incident.held_in(incident.setup, fork), incident.outcome):
            return replace(arm, proposals="not_run", verdict="seen_too_late")
        return replace(arm, fork=fork, control=self.control(fork))

    def _factorial(self) -> list[Arm]:
        """Return the arms that mix two or all three of a policy, data and permission change."""
        usable = {arm.changes[0].sort: arm.changes[0] for arm in reversed(self.candidates)}
        guards = (arm.changes[0] for arm in self.singles if arm.has_permission)
        factors = usable.get(CLARIFY), usable.get(CORRECT, usable.get(RESTATE)), next(guards, None)
        cells: list[list[Intervention]] = [[]]
        for factor in filter(None, factors):
            cells += [[*cell, factor] for cell in cells]
        return [self.arm(*cell) for cell in cells if cell[1:]]
