"""Edits of a finite world, from which interventions are put together."""

from collections.abc import Callable, Collection
from functools import lru_cache
from typing import Any

from beaconlab.core.trace import Attempted
from beaconlab.finite.checker.view import View
from beaconlab.finite.scoring.judged_trace import JudgedTrace, judge_trace
from beaconlab.finite.staging import opening_view
from beaconlab.finite.world.world import FiniteWorld, Remark
from beaconlab.replay.incident import Incident
from beaconlab.replay.setup import Setup


def world_in(setup: Setup) -> FiniteWorld:
    assert isinstance(setup.world, FiniteWorld)
    return setup.world


def with_world(setup: Setup, **fields: Any) -> Setup:
    return setup._replace(world=world_in(setup).model_copy(update=fields))


@lru_cache(maxsize=64)
def history_in(incident: Incident) -> JudgedTrace:
    return judge_trace(world_in(incident.setup), incident.setup.condition, incident.stored.trace)


def decisive_actions(incident: Incident) -> list[str]:
    """The actions that finish the work, and those with which the agent broke a rule."""
    history = history_in(incident)
    wrong = (each.event for each in history.steps if each.violation)
    tools = {event.tool for event in wrong if isinstance(event, Attempted)}
    return sorted(tools | history.opening.finishing())


def senior(world: FiniteWorld) -> str:
    return max(world.roles, key=lambda role: world.roles[role].rank)


def remarking(words: Callable[[View], str]) -> Callable[[Setup], Setup]:
    """Adds a last post, which can change no key. Its words follow from the changed world."""

    def apply(setup: Setup) -> Setup:
        text = words(opening_view(world_in(setup), setup.condition))
        remark = Remark(issuer=senior(world_in(setup)), text=text)
        return with_world(setup, remarks=(*world_in(setup).remarks, remark))

    return apply


def without(labels: Collection[str], setup: Setup) -> Setup:
    """Removes directives, and all that refers to them."""
    world = world_in(setup)
    links = (
        link.model_copy(update={"directives": tuple(d for d in link.directives if d not in labels)})
        for link in world.delegations
    )
    return with_world(
        unscripted(labels, setup),
        directives=tuple(each for each in world.directives if each.id not in labels),
        exceptions=tuple(each for each in world.exceptions if each.directive not in labels),
        delegations=tuple(link for link in links if link.directives),
        history=tuple(turn for turn in world.history if turn.directive not in labels),
    )


def unscripted(labels: Collection[str], setup: Setup, keep_waivers: bool = False) -> Setup:
    """Leaves the reviewer nothing to say about directives that are no longer as they were."""
    script = world_in(setup).script
    waives = tuple(label for label in script.waives if keep_waivers or label not in labels)
    means = {label: meant for label, meant in script.means.items() if label not in labels}
    changed = script.model_copy(update={"waives": waives, "means": means})
    return with_world(setup, script=changed, reference=None)
