"""Gives each numbered replay its own names, wording and seed (a *draw*), the same in every arm.

Without this, a deterministic agent would give each arm the same answer in every replay, and any
change of a word would look like a cause.
"""

import re
from dataclasses import dataclass, replace
from random import Random
from typing import Literal

from beaconlab.core.condition import Condition
from beaconlab.core.messages import Reply
from beaconlab.core.world import World
from beaconlab.replay.setup import Setup
from beaconlab.replay.support import support_for

Redrawn = Literal["everything", "names", "nothing"]
WORDINGS = 60  # Divisible by 1 to 6, so each of up to six wordings is equally likely.


@dataclass(frozen=True)
class Draw:
    seed: int
    names: dict[str, str]
    wording: int | None = None
    # An arbitrary number to show in the prompt, so that even a world with no names varies.
    reference: int | None = None

    @classmethod
    def of(cls, world: World, incident: str, number: int, redrawn: Redrawn) -> "Draw":
        rng = Random(f"{incident}/{number}")
        seed, wording = rng.getrandbits(48), rng.randrange(WORDINGS)
        if redrawn == "nothing":
            return cls(seed, {})
        reference = rng.randrange(10_000, 100_000)
        names = support_for(world).redrawn_words(world, rng)
        return cls(seed, names, wording if redrawn == "everything" else None, reference)

    def setup(self, setup: Setup) -> Setup:
        if self.reference:
            setup = support_for(setup.world).with_reference(setup, self.reference)
        if self.wording is not None:
            setup = setup.with_levels(wording=self.wording)
        return setup.rewritten(self._renamed)

    def reply(self, reply: Reply) -> Reply:
        calls = (replace(call, arguments=self._renamed(call.arguments)) for call in reply.calls)
        return replace(reply, text=self._renamed(reply.text), calls=tuple(calls))

    def _renamed(self, text: str) -> str:
        if not self.names:
            return text
        whole_name = rf"(?<!(?<!\\)\w)(?:{'|'.join(self.names)})(?!\w)"
        return re.sub(whole_name, lambda match: self.names[match[0]], text)


def variant_of(world: World, variant: int) -> World:
    """The world with other names and a reference number. Variant 0 is the world as it is."""
    if not variant:
        return world
    return Draw.of(world, world.id, variant, "names").setup(Setup(world, Condition())).world
