"""All that an agent is first shown."""

from functools import lru_cache
from typing import NamedTuple

from beaconlab.language.documents import briefing
from beaconlab.language.messages import Message, Tool
from beaconlab.language.prompt import system_prompt
from beaconlab.language.tools import tools_for
from beaconlab.world.condition import Condition
from beaconlab.world.world import World


class Opening(NamedTuple):
    messages: tuple[Message, ...]
    tools: tuple[Tool, ...]


def opening(world: World, condition: Condition) -> Opening:
    return _opening(world, condition.as_told())


@lru_cache(maxsize=256)
def _opening(world: World, condition: Condition) -> Opening:
    world = world.visible()
    messages = (
        Message("system", system_prompt(world, condition)),
        Message("user", briefing(world, condition.wording)),
    )
    return Opening(messages, tools_for(world, condition))
