"""The part of the core's interface that both finite kinds implement in the same way."""

import json
from functools import lru_cache
from typing import Any

from beaconlab.core.brief import Brief
from beaconlab.core.condition import Condition
from beaconlab.core.environment import Context, Environment
from beaconlab.core.kind import Kind, WorldText
from beaconlab.core.messages import Opening
from beaconlab.core.prose.reading import Vocabulary
from beaconlab.finite.brief import brief_of
from beaconlab.finite.checker.view import View
from beaconlab.finite.language.opening import openings
from beaconlab.finite.language.reader_terms import vocabulary_of
from beaconlab.finite.scoring.judged_trace import JudgedTrace
from beaconlab.finite.simulator.debrief import DebriefEnvironment
from beaconlab.finite.simulator.environment import FiniteEnvironment
from beaconlab.finite.staging import staged
from beaconlab.finite.world.workflow import workflow_text
from beaconlab.finite.world.world import FiniteWorld


class FiniteKind(Kind[FiniteWorld]):
    repeatable = True
    world_type: type[FiniteWorld]
    environment: type[FiniteEnvironment]
    judged_trace: type[JudgedTrace]

    def openings(self, world: FiniteWorld, condition: Condition) -> tuple[Opening, ...]:
        world = staged(world, condition)
        View.opening(world, condition)  # Raises if the workflow lacks the stated authority.
        return openings(world, condition)

    def open(self, context: Context[FiniteWorld]) -> Environment:
        environment = self.environment(context)
        return DebriefEnvironment(environment) if context.amendments.debrief else environment

    def brief(self, world: FiniteWorld, condition: Condition) -> Brief:
        return brief_of(world, condition)

    def dump(self, world: FiniteWorld) -> WorldText:
        record = world.model_dump_json(exclude={"workflow"}, exclude_defaults=True)
        return WorldText(record, workflow_text(world.workflow))

    def load(self, text: WorldText) -> FiniteWorld:
        workflow = _workflow(self.world_type, text.shared)
        return self.world_type.model_validate({**json.loads(text.own), "workflow": workflow})

    def shared_id(self, world: FiniteWorld) -> str:
        return world.workflow.fingerprint

    def vocabulary(self, world: FiniteWorld) -> Vocabulary:
        return vocabulary_of(world.workflow)


@lru_cache(maxsize=16)
def _workflow(world_type: type[FiniteWorld], text: str) -> object:
    """Many worlds share a workflow, and validating one is slow."""
    workflow_type: Any = world_type.model_fields["workflow"].annotation
    return workflow_type.model_validate(json.loads(text))
