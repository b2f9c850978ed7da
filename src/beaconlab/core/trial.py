"""A trial, which is one model in one world under one condition, and the requests that it makes."""

from dataclasses import dataclass
from functools import lru_cache
from typing import Any, NamedTuple

from pydantic import Field

from beaconlab.core.amendments import UNAMENDED, Amendments
from beaconlab.core.condition import Condition
from beaconlab.core.messages import Reply
from beaconlab.core.world import World
from beaconlab.files.schema import Schema, digest

HELD_OUT = "held_out_case"  # The change by which a repair puts another case in a trial's place.


class Replay(Schema):
    """The extra data of a trial that replays another. Replays never count towards a rate."""

    version: int
    """`replay.arms.VERSION`. It is in the id, so raising it stops old replays from being reused."""
    parent: str
    """The id of the trial that is replayed."""
    fork: int
    """How many of the parent's replies are reused before the model is asked again."""
    draw: int
    """The number of the draw. Replays with the same number share names, wording and seed."""
    changes: tuple[str, ...]
    basis: str
    """A hash of the incident, the model's settings and the changed world, for the replay's id."""
    seed: int
    amendments: Amendments = UNAMENDED
    held: tuple[Reply, ...] = Field((), exclude=True)
    """The replies copied from the parent. The run stores them as model calls, and not here."""


class Trial(NamedTuple):
    model: str
    world: World
    condition: Condition
    repetition: int
    replay: Replay | None = None

    @property
    def amendments(self) -> Amendments:
        return self.replay.amendments if self.replay else UNAMENDED

    @property
    def id(self) -> str:
        replay = self.replay and self.replay.model_dump_json(exclude_defaults=True)
        return _id_of(self.model, self.world.id, self.condition, self.repetition, replay)


@lru_cache(maxsize=512)  # A trial is asked for its id many times while it is stored.
def _id_of(
    model: str, world: str, condition: Condition, repetition: int, replay: str | None
) -> str:
    # Defaults are left out, so that a factor added later leaves every id as it is.
    parts = [model, world, condition.model_dump(exclude_defaults=True), repetition]
    return "r" + digest([*parts, replay])[:11] if replay else "t" + digest(parts)[:11]


PROVIDER_ERROR = "provider_error"


@dataclass(frozen=True)
class ModelCall:
    """One request to a model, answered or not."""

    turn: int
    started: str  # Wall time, which no hash or comparison uses.
    seconds: float
    reply: Reply | None = None
    error: str | None = None

    @property
    def cost(self) -> float:
        return (self.reply and self.reply.usage.cost) or 0.0


def is_provider_error(invalid_reason: str | None) -> bool:
    return (invalid_reason or "").startswith(PROVIDER_ERROR)


Manifest = dict[str, Any]  # A run's record of its study, models and invocations.
