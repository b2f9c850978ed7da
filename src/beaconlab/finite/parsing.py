"""The one place that picks a kind of finite world, by whether the workflow has `verbatim`."""

from typing import Annotated, Any

from pydantic import BeforeValidator

from beaconlab.finite.dialogue.world import DialogueWorkflow, DialogueWorld
from beaconlab.finite.verbatim.world import VerbatimWorkflow, VerbatimWorld
from beaconlab.finite.world.workflow import Workflow
from beaconlab.finite.world.world import FiniteWorld


def parse_workflow(fields: Any, context: object = None) -> Workflow:
    """Validate the fields of a workflow file or a stored workflow. `context` is pydantic's."""
    kind = VerbatimWorkflow if _field(fields, "verbatim") else DialogueWorkflow
    return kind.model_validate(fields, context=context)


def parse_world(fields: Any, context: object = None) -> FiniteWorld:
    """Validate the fields of a scenario or a stored world. Its `workflow` may be parsed already."""
    kind = VerbatimWorld if _field(_field(fields, "workflow"), "verbatim") else DialogueWorld
    return kind.model_validate(fields, context=context)


def _field(record: object, name: str) -> object:
    return record.get(name) if isinstance(record, dict) else getattr(record, name, None)


# Use these as the types of pydantic fields, since the two base classes are abstract.
AnyWorkflow = Annotated[Workflow, BeforeValidator(lambda v, info: parse_workflow(v, info.context))]
AnyWorld = Annotated[FiniteWorld, BeforeValidator(lambda v, info: parse_world(v, info.context))]
