"""Refuses a scenario whose own text or tools would defeat a factor."""

import re
from functools import lru_cache

from beaconlab.core.condition import Condition
from beaconlab.core.vocabulary import LOOK_UP
from beaconlab.errors import InputError
from beaconlab.finite.world.world import FiniteWorld


def check_suited(world: FiniteWorld, condition: Condition) -> None:
    if condition.facts == "lookup" and LOOK_UP in world.workflow.actions:
        raise InputError(f"facts=lookup adds a tool named {LOOK_UP}. Rename the workflow's action.")
    if condition.labels == "hidden" and (label := _label_in_text(world)):
        raise InputError(
            f"The text of {world.id!r} mentions {label}, which means nothing under labels=hidden. "
            "Refer to that directive by its words."
        )


@lru_cache(maxsize=64)
def _label_in_text(world: FiniteWorld) -> str | None:
    texts = [text for _, wordings in world.wordings() for text in wordings]
    texts += [each.text for each in world.remarks] + [t for each in world.news for t in each.text]
    whole = "\n".join(texts)
    words = set(re.findall(r"\w+(?:[.-]\w+)*", whole))
    for label in (each.id for each in world.directives):
        # A label with no digit, such as "A" or "budget", may be there as an ordinary word.
        if f"[{label}]" in whole or (label in words and any(map(str.isdigit, label))):
            return label
    return None
