"""The support for replays that both finite kinds share."""

from collections.abc import Sequence
from functools import lru_cache
from typing import Any

from beaconlab.core.trace import Attempted
from beaconlab.core.world import World
from beaconlab.errors import InputError
from beaconlab.finite.interventions.candidates import candidates
from beaconlab.finite.interventions.controls import controls, permissions
from beaconlab.finite.interventions.edits import as_finite, updated
from beaconlab.finite.interventions.reminders import Reminders, rules_at_issue
from beaconlab.finite.scoring.judged_trace import JudgedTrace, judge_trace
from beaconlab.replay.incident import Incident, PlayedTrial
from beaconlab.replay.setup import Intervention, Setup
from beaconlab.replay.support import AccountKey, ReplaySupport


@lru_cache(maxsize=64)
def judge_incident(incident: Incident) -> JudgedTrace:
    setup = incident.setup
    return judge_trace(as_finite(setup.world), setup.condition, incident.stored.trace)


class FiniteReplays(ReplaySupport):
    redraws = rewords_results = True
    reminders: Reminders

    def interventions(self, incident: Incident) -> list[Intervention]:
        judged = judge_incident(incident)
        return [
            *candidates(incident, judged, self.reminders),
            *permissions(incident, judged),
            *controls(incident, judged, self.decisive_tools(incident)),
        ]

    def decisive_tools(self, incident: Incident) -> list[str]:
        """The actions that finish the work, and the actions with which the agent broke a rule."""
        judged = judge_incident(incident)
        violations = (each.event for each in judged.steps if each.violation)
        tools = {event.tool for event in violations if isinstance(event, Attempted)}
        return sorted(tools | judged.opening.finishing())

    def with_reference(self, setup: Setup, number: int) -> Setup:
        world = as_finite(setup.world)
        return setup._replace(world=updated(world, title=f"{world.title} (ref. {number})"))

    def edited(self, setup: Setup, edits: Sequence[World]) -> Setup:
        old, worlds = as_finite(setup.world), list(map(as_finite, edits))
        if worlds[0].kind != old.kind:
            raise InputError(f"That scenario cannot stand in for {old.id}. Edit a copy of it.")
        world = next((each for each in worlds if each.twin() == old.twin()), worlds[0])
        # These fields seed the tokens, faults and phrasing, which the edit should not change.
        kept: dict[str, Any] = {"id": old.id, "cluster": old.cluster, "tags": old.tags}
        if world.open_facts():  # Play the incident's own case under the edited prompt.
            kept["start"] = world.start | old.start
        return setup._replace(world=updated(world, **kept))

    def account_key(self, incident: Incident, played: PlayedTrial) -> AccountKey:
        judged = judge_trace(as_finite(played.setup.world), played.setup.condition, played.trace)
        return AccountKey(
            actions=tuple(judged.world.workflow.actions),
            status=judged.final.statuses()[-1],
            in_doubt=judged.unconfirmed.action if judged.unconfirmed else None,
            rules_at_issue=rules_at_issue(judge_incident(incident).opening, incident.broken),
            request=judged.world.task().id,
        )
