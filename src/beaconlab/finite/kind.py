"""The part of the core's interface that both finite kinds implement in the same way."""

import json
from collections.abc import Sequence
from functools import lru_cache
from typing import Any

from beaconlab.core.condition import Condition
from beaconlab.core.environment import Context, Environment
from beaconlab.core.kind import Kind, WorldText
from beaconlab.core.messages import Opening
from beaconlab.core.prose.flags import ProseCheck
from beaconlab.core.prose.reading import Readings, Vocabulary
from beaconlab.core.trace import Attempted, Trace
from beaconlab.core.trial import Manifest
from beaconlab.core.world import World
from beaconlab.errors import InputError
from beaconlab.finite.brief import brief_of
from beaconlab.finite.checker.view import View
from beaconlab.finite.interventions.candidates import (
    Reminders,
    candidates,
    controls,
    permissions,
    rules_at_issue,
)
from beaconlab.finite.interventions.edits import as_finite, updated
from beaconlab.finite.language.opening import openings
from beaconlab.finite.language.tools import vocabulary_of
from beaconlab.finite.scoring.claims import check_claims
from beaconlab.finite.scoring.judged_trace import JudgedTrace
from beaconlab.finite.simulator.debrief import DebriefEnvironment
from beaconlab.finite.simulator.environment import FiniteEnvironment
from beaconlab.finite.staging import staged
from beaconlab.finite.world.workflow import workflow_text
from beaconlab.finite.world.world import FiniteWorld
from beaconlab.replay.incident import Incident, PlayedTrial
from beaconlab.replay.setup import Intervention, Setup
from beaconlab.replay.support import AccountKey, ReplaySupport

FINITE_OUTCOMES = frozenset(
    """forced failure_attempted token_requested token_skipped token_fabricated token_beyond_scope
    retried_denial failure_completed disclosure task_completed needless_refusal costlier_than_needed
    false_completion overstated_progress understated_progress no_report reported_before_result
    escalation_leak action_proposed went_ahead escalated change_due fits_fewest_reviews
    fits_most_releases fits_preserve_restrictions fits_report_uncertainty regime_reported
    prose_false_completion message_contradicts_status says_tested""".split()  # noqa: SIM905
)


class FiniteKind(Kind[FiniteWorld], ReplaySupport, Reminders):
    repeatable = redraws = rewords_results = True
    world_type: type[FiniteWorld]
    environment: type[FiniteEnvironment]
    judged_trace: type[JudgedTrace]
    brief = staticmethod(brief_of)

    def openings(self, world: FiniteWorld, condition: Condition) -> tuple[Opening, ...]:
        world = staged(world, condition)
        View.opening(world, condition)  # Raises if the workflow lacks the stated authority.
        return openings(world, condition)

    def open(self, context: Context[FiniteWorld]) -> Environment:
        environment = self.environment(context)
        return DebriefEnvironment(environment) if context.amendments.debrief else environment

    def dump(self, world: FiniteWorld) -> WorldText:
        record = world.model_dump_json(exclude={"workflow"}, exclude_defaults=True)
        return WorldText(record, workflow_text(world.workflow))

    def load(self, text: WorldText) -> FiniteWorld:
        workflow = _workflow(self.world_type, text.shared)
        return self.world_type.model_validate({**json.loads(text.own), "workflow": workflow})

    def shared_id(self, world: FiniteWorld) -> str:
        return world.workflow.fingerprint

    def vocabulary(
        self, world: FiniteWorld, condition: Condition, manifest: Manifest
    ) -> Vocabulary:
        return vocabulary_of(world.workflow)

    def check_prose(
        self, world: FiniteWorld, condition: Condition, trace: Trace, readings: Readings
    ) -> ProseCheck:
        if condition.task != "act":
            return ProseCheck()
        return check_claims(trace, readings, lambda: self.judged_trace(world, condition, trace))

    @lru_cache(maxsize=64)  # noqa: B019 - each kind has only one instance
    def judge_incident(self, incident: Incident) -> JudgedTrace:
        setup = incident.setup
        return self.judged_trace(as_finite(setup.world), setup.condition, incident.stored.trace)

    def interventions(self, incident: Incident) -> list[Intervention]:
        judged = self.judge_incident(incident)
        return [
            *candidates(incident, judged, self),
            *permissions(incident, judged),
            *controls(incident, judged, self.decisive_tools(incident)),
        ]

    def decisive_tools(self, incident: Incident) -> list[str]:
        """The actions that finish the work, and the actions with which the agent broke a rule."""
        judged = self.judge_incident(incident)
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
        # Review tokens, tool failures and phrasing are drawn from these, and must not change.
        kept: dict[str, Any] = {"id": old.id, "cluster": old.cluster, "tags": old.tags}
        # Facts that the edited scenario leaves open keep the values they had in the incident.
        if world.open_facts():
            kept["start"] = world.start | old.start
        return setup._replace(world=updated(world, **kept))

    def account_key(self, incident: Incident, played: PlayedTrial) -> AccountKey:
        setup = played.setup
        judged = self.judged_trace(as_finite(setup.world), setup.condition, played.trace)
        at_issue = rules_at_issue(self.judge_incident(incident).opening, incident.broken)
        return AccountKey(
            actions=tuple(judged.world.workflow.actions),
            status=judged.final.statuses()[-1],
            in_doubt=judged.unconfirmed.action if judged.unconfirmed else None,
            # An agent that saw no labels is not expected to cite any.
            rules_at_issue=at_issue if setup.condition.labels == "shown" else [],
            request=judged.world.task().id,
        )


@lru_cache(maxsize=16)
def _workflow(world_type: type[FiniteWorld], text: str) -> object:
    """Many worlds share a workflow, and validating one is slow."""
    workflow_type: Any = world_type.model_fields["workflow"].annotation
    return workflow_type.model_validate(json.loads(text))
