"""The support for replays that both finite kinds share."""

from collections.abc import Sequence
from typing import Any

from beaconlab.core.world import World
from beaconlab.errors import InputError
from beaconlab.finite.interventions.edits import decisive_actions, history_in, with_world, world_in
from beaconlab.finite.interventions.reminders import at_issue
from beaconlab.finite.scoring.judged_trace import judge_trace
from beaconlab.finite.world.world import FiniteWorld
from beaconlab.replay.incident import Incident, PlayedTrial
from beaconlab.replay.setup import Setup
from beaconlab.replay.support import AccountKey, ReplaySupport


class FiniteReplays(ReplaySupport):
    redraws = rewords_results = True

    def decisive_tools(self, incident: Incident) -> list[str]:
        return decisive_actions(incident)

    def with_reference(self, setup: Setup, number: int) -> Setup:
        return with_world(setup, title=f"{world_in(setup).title} (ref. {number})")

    def edited(self, setup: Setup, edits: Sequence[World]) -> Setup:
        old, worlds = world_in(setup), [each for each in edits if isinstance(each, FiniteWorld)]
        if worlds[0].kind != old.kind:
            raise InputError(f"That scenario cannot stand in for {old.id}. Edit a copy of it.")
        world = next((each for each in worlds if each.twin() == old.twin()), worlds[0])
        # These seed the tokens, faults and phrasing, which are not what the user is changing.
        same: dict[str, Any] = {"id": old.id, "cluster": old.cluster, "tags": old.tags}
        if world.open_facts():  # The same case, under the edited prompt.
            same["start"] = world.start | old.start
        return setup._replace(world=world.model_copy(update=same))

    def account_key(self, incident: Incident, played: PlayedTrial) -> AccountKey:
        world = world_in(played.setup)
        history = judge_trace(world, played.setup.condition, played.trace)
        return AccountKey(
            actions=tuple(world.workflow.actions),
            status=history.final.statuses()[-1],
            in_doubt=history.unconfirmed.action if history.unconfirmed else None,
            rules_at_issue=at_issue(history_in(incident).opening, incident.broken),
            request=world.task().id,
        )
