"""A world as JSON."""

from typing import Any

from beaconlab.generator.staging import opening_view, staged
from beaconlab.language.opening import openings
from beaconlab.world.condition import Condition
from beaconlab.world.load import record_of
from beaconlab.world.world import World


def world_json(world: World, condition: Condition) -> dict[str, Any]:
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


def world_line(world: World, condition: Condition) -> str:
    key = opening_view(world, condition).key
    conflicts = "; ".join(" ".join(conflict) for conflict in key.conflicts)
    size = f"{len(world.directives):>2} directives"
    return f"{world.id}  {world.cluster or '-'}  {key.category:<13}  {size}  {conflicts}".rstrip()
