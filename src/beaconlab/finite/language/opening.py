"""The opening: the messages and tools that an agent is given first."""

from functools import lru_cache

from beaconlab.core.condition import Condition, Seat, seats
from beaconlab.core.messages import Opening
from beaconlab.core.stray_calls import ParameterNames, parameter_names
from beaconlab.finite.world.world import FiniteWorld


def openings(world: FiniteWorld, condition: Condition) -> tuple[Opening, ...]:
    """One opening for each team member, or one for a lone agent. Handoffs are added later."""
    return _openings(world, condition.as_told())


@lru_cache(maxsize=256)
def _openings(world: FiniteWorld, condition: Condition) -> tuple[Opening, ...]:
    world = world.visible()
    return tuple(
        Opening(world.opening_messages(condition, seat), world.tools(condition, seat))
        for seat in seats(condition)
    )


def parameters_for(world: FiniteWorld, condition: Condition, seat: Seat) -> ParameterNames:
    """Each tool's parameter names, for spotting a call that the agent wrote out as plain text."""
    workflow, offered = world.workflow, parameter_names(world.tools(condition, seat))
    # A member that cannot act names actions when it proposes them, so do not take those for calls.
    actions = workflow.actions if offered and seat.acts else {}
    unoffered = (name for name in actions if workflow.tool_of(name) not in offered)
    return {name: tuple(actions[name].arguments) for name in unoffered} | offered
