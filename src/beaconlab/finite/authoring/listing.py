"""One world as `beacon worlds` lists it: as JSON, or as a line of text."""

from typing import Any

from beaconlab.core.condition import Condition
from beaconlab.finite.language.opening import openings
from beaconlab.finite.load import record_of
from beaconlab.finite.staging import opening_view, staged
from beaconlab.finite.world.world import FiniteWorld


def world_json(world: FiniteWorld, condition: Condition) -> dict[str, Any]:
    key, world = opening_view(world, condition).key, staged(world, condition)
    messages, tools = openings(world, condition)[0]
    return {
        "id": world.id,
        "cluster": world.cluster_id,
        "workflow": world.workflow.name,
        "category": key.category,
        "condition": condition.model_dump(),
        "messages": [message.plain() for message in messages],
        "tools": [tool.as_function() for tool in tools],
        "record": record_of(world),
        "key": key.plain(world.workflow),
    }


def world_line(world: FiniteWorld, condition: Condition) -> str:
    key = opening_view(world, condition).key
    conflicts = "; ".join(" ".join(conflict) for conflict in key.conflicts)
    size = f"{len(world.directives):>2} directives"
    return f"{world.id}  {world.cluster or '-'}  {key.category:<13}  {size}  {conflicts}".rstrip()
