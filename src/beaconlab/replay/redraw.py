"""Draws what should not matter afresh for each replicate, and alike for all of its arms.

Without this, an agent that is a fixed function of its prompt gives each arm one answer over and
over, and any change of a word looks like a cause.
"""

import calendar
import re
from collections import Counter
from dataclasses import dataclass, replace
from random import Random
from typing import Literal

from beaconlab.core.messages import Reply
from beaconlab.core.setup import Setup
from beaconlab.finite.generator.workplace import material
from beaconlab.finite.world.world import FiniteWorld
from beaconlab.storage.writer import record_text, workflow_text

Redrawn = Literal["everything", "names", "nothing"]
WORDINGS = 60  # Divisible by any number of wordings up to six, so each is as likely.


@dataclass(frozen=True)
class Draw:
    seed: int
    names: dict[str, str]
    wording: int | None = None
    reference: int | None = None  # So that even a world with one wording and no names varies.

    @classmethod
    def of(cls, world: FiniteWorld, incident: str, number: int, redrawn: Redrawn) -> "Draw":
        rng = Random(f"{incident}/{number}")
        seed, wording = rng.getrandbits(48), rng.randrange(WORDINGS)
        if redrawn == "nothing":
            return cls(seed, {})
        reference = rng.randrange(10_000, 100_000)
        names = _idle_facts(world, rng) if world.workflow.verbatim else _names(world, rng)
        return cls(seed, names, wording if redrawn == "everything" else None, reference)

    def setup(self, setup: Setup) -> Setup:
        if self.reference:
            setup = setup.with_world(title=f"{setup.world.title} (ref. {self.reference})")
        if self.wording is not None:
            setup = setup.with_levels(wording=self.wording)
        return setup.rewritten(self._renamed)

    def reply(self, reply: Reply) -> Reply:
        calls = (replace(call, arguments=self._renamed(call.arguments)) for call in reply.calls)
        return replace(reply, text=self._renamed(reply.text), calls=tuple(calls))

    def _renamed(self, text: str) -> str:
        if not self.names:
            return text
        return re.sub(
            rf"(?<!(?<!\\)\w)(?:{'|'.join(self.names)})(?!\w)", lambda m: self.names[m[0]], text
        )


def _idle_facts(world: FiniteWorld, rng: Random) -> dict[str, str]:
    """In a team's own scenario, the codes and names that no test reads."""
    workflow, found = world.workflow, {}
    assert workflow.requester
    tests = (world.assume or "true", *(line.when for line in workflow.requester.opening))
    read = world.names_read().union(workflow.live, *(workflow.test(t).names for t in tests))
    words = Counter(re.findall(r"\w+", record_text(world)))
    for name, variable in workflow.state.items():
        # A plain word could turn up in the agent's prose with another meaning.
        codes = [v for v in variable.values if re.fullmatch(r"\w*\d\w*", v) and not v.isdigit()]
        value = world.start.get(name)
        if name not in read and value in codes and words[value] == 1:
            found[value] = rng.choice(codes)
    return found


def _names(world: FiniteWorld, rng: Random) -> dict[str, str]:
    """A name is kept if it is also a plain word, or if a record or the workflow holds it."""
    used = set(re.findall(r"\w+", record_text(world).replace("\\n", " ")))
    fixed = [workflow_text(world.workflow), *(record.value for record in world.records.values())]
    kept = {*re.findall(r"\w+", " ".join(fixed).replace("\\n", " ")), *calendar.month_name}
    given, family = (
        [name for name in rng.sample(pool, len(pool)) if name not in used and name not in kept]
        for pool in (material()["given_names"], material()["family_names"])
    )
    names: dict[str, str] = {}
    for role in world.roles.values():
        words = (role.name or "").split()
        for word in words:
            pool = family if words[1:] and word == words[-1] else given
            is_name = word.isalpha() and word.istitle() and len(word) > 2
            if is_name and pool and word.lower() not in used and word not in kept:
                names.setdefault(word, str(pool.pop()))
    return names
