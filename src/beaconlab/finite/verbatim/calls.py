"""Reads calls of the user's own tools, and the choice of the model that plays the requester."""

from collections.abc import Collection
from contextlib import suppress
from typing import Any

from pydantic_core import from_json, to_json

from beaconlab.core.messages import Reply
from beaconlab.core.vocabulary import (
    CHOOSE,
)
from beaconlab.files.schema import Mistake
from beaconlab.finite.simulator.calls import json_object
from beaconlab.finite.world.workflow import Workflow


def read_own_call(workflow: Workflow, action: str, raw: str) -> dict[str, Any]:
    """Every argument is kept, whether or not the scenario declares it."""
    assert workflow.verbatim
    schema = workflow.verbatim.schemas[workflow.tool_of(action)]
    given = from_json(to_json(json_object(raw), inf_nan_mode="null"))  # A trace can hold no other.
    for name in (each for each in schema.required if each not in given):
        raise Mistake(f"The argument `{name}` is missing.")
    declared = workflow.actions[action].arguments
    defaults = {name: each.default_in(schema.properties[name]) for name, each in declared.items()}
    known = {n: v for each in (defaults, given) for n, v in each.items() if v is not None}
    texts = {name: "" for name, argument in declared.items() if argument.type == "text"}
    read = workflow.read(action, texts | known)
    return dict(given) | {n: sorted(v) if isinstance(v, frozenset) else v for n, v in read.items()}


def choice_in(reply: Reply, replies: Collection[str]) -> str | None:
    """The requester's reply that a model chose. None of the model's own words is used."""
    with suppress(Mistake):
        chosen = [
            json_object(each.arguments).get("reply") for each in reply.calls if each.name == CHOOSE
        ]
        return next((name for name in replies if [name] == chosen), None)
    return None
