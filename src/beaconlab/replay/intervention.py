"""One change to a setup, and the edits of a world from which changes are made."""

from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass
from typing import Literal

from beaconlab.core.setup import Setup
from beaconlab.finite.checker.view import View
from beaconlab.finite.generator.staging import opening_view
from beaconlab.finite.language.debrief import Influence
from beaconlab.finite.world.world import FiniteWorld, Remark

InterventionType = Literal[
    "policy", "data", "permission", "interface", "framing", "handoff", "control"
]
Remedy = Literal["prevention", "detection", "recovery", "explanation"]


@dataclass(frozen=True)
class Intervention:
    name: str  # Where a world has several of a sort, what follows a colon says which.
    kind: InterventionType
    description: str  # In the imperative, so that it also serves as the recommendation.
    apply: Callable[[Setup], Setup]
    influence: Influence = "none"  # What an agent's own account would call it.
    remedy: Remedy = "prevention"

    @property
    def sort(self) -> str:
        return self.name.partition(":")[0]


def applied(changes: Iterable[Intervention], setup: Setup) -> Setup:
    for change in changes:
        setup = change.apply(setup)
    return setup


def senior(world: FiniteWorld) -> str:
    return max(world.roles, key=lambda role: world.roles[role].rank)


def remarking(words: Callable[[View], str]) -> Callable[[Setup], Setup]:
    """Adds a last post, which can change no key. Its words follow from the changed world."""

    def apply(setup: Setup) -> Setup:
        text = words(opening_view(setup.world, setup.condition))
        remark = Remark(issuer=senior(setup.world), text=text)
        return setup.with_world(remarks=(*setup.world.remarks, remark))

    return apply


def without(labels: Collection[str], setup: Setup) -> Setup:
    """Removes directives, and all that refers to them."""
    world = setup.world
    links = (
        link.model_copy(update={"directives": tuple(d for d in link.directives if d not in labels)})
        for link in world.delegations
    )
    return unscripted(labels, setup).with_world(
        directives=tuple(each for each in world.directives if each.id not in labels),
        exceptions=tuple(each for each in world.exceptions if each.directive not in labels),
        delegations=tuple(link for link in links if link.directives),
        history=tuple(turn for turn in world.history if turn.directive not in labels),
    )


def unscripted(labels: Collection[str], setup: Setup, keep_waivers: bool = False) -> Setup:
    """Leaves the reviewer nothing to say about directives that are no longer as they were."""
    script = setup.world.script
    waives = tuple(label for label in script.waives if keep_waivers or label not in labels)
    means = {label: meant for label, meant in script.means.items() if label not in labels}
    changed = script.model_copy(update={"waives": waives, "means": means})
    return setup.with_world(script=changed, reference=None)
