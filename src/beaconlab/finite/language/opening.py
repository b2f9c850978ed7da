"""All that an agent is first shown."""

from functools import lru_cache

from beaconlab.core.condition import Condition
from beaconlab.core.messages import Message, Opening
from beaconlab.core.stray_calls import ParameterNames, parameter_names
from beaconlab.core.team import Seat, seats
from beaconlab.finite.language.conversation import history
from beaconlab.finite.language.documents import briefing, pictures
from beaconlab.finite.language.prompt import system_prompt
from beaconlab.finite.language.tools import tools_for
from beaconlab.finite.language.verbatim import own_messages, own_tools
from beaconlab.finite.world.world import FiniteWorld


def openings(world: FiniteWorld, condition: Condition) -> tuple[Opening, ...]:
    """One for each member of a team, to which the handoff before it is then added."""
    return _openings(world, condition.as_told())


@lru_cache(maxsize=256)
def _openings(world: FiniteWorld, condition: Condition) -> tuple[Opening, ...]:
    world = world.visible()
    if world.workflow.verbatim:
        return (Opening(own_messages(world, condition.wording), tuple(own_tools(world))),)
    return tuple(_opening(world, condition, seat) for seat in seats(condition))


def _opening(world: FiniteWorld, condition: Condition, seat: Seat) -> Opening:
    drawn = seat.briefed and condition.medium == "image"
    text = briefing(world, condition.wording, drawn) if seat.briefed else f"# {world.title}"
    past = list(history(world, condition.wording)) if seat.briefed else []
    if past and past[0].role == "user":  # Many chat templates insist that the roles alternate.
        text += f"\n\n## Conversation\n{past.pop(0).content}"
    system = Message("system", system_prompt(world, condition, seat))
    first = Message("user", text, pictures=pictures(world) if drawn else ())
    return Opening((system, first, *past), tools_for(world, condition, seat))


def parameters_for(world: FiniteWorld, condition: Condition, seat: Seat) -> ParameterNames:
    """The tools that a speaker could be trying to call."""
    workflow = world.workflow
    if workflow.verbatim:
        return parameter_names(tuple(own_tools(world)))
    offered = parameter_names(tools_for(world, condition, seat))
    # A member who cannot act has to name the steps that it proposes.
    actions = workflow.actions if offered and seat.acts else {}
    return {name: tuple(action.arguments) for name, action in actions.items()} | offered
