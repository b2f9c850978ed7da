"""What the three ways of using replays have in common: one incident, a run's, or a user's fix."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from beaconlab.replay.arms import Arm
from beaconlab.replay.incident import Incident
from beaconlab.replay.replayer import Replayer
from beaconlab.stats import Interval

Groups = dict[str, list[Arm]]  # By name. A group has one arm for each incident that it suits.


class Confirmation(NamedTuple):
    """The change in the declared failure that a verdict rests on, corrected for its family."""

    pairs: int
    interval: Interval


class Workload(NamedTuple):
    incident: Incident
    replays: float
    fork: int  # The incident's calls from here on stand for those of each replay.


class Experiment(ABC):
    """Running it leaves a verdict on each arm."""

    clustered = False  # Whether the unit is the cluster of worlds, and not the draw.

    def __init__(self, incidents: Sequence[Incident]) -> None:
        self.incidents = incidents
        self.confirmations: dict[Arm, Confirmation] = {}

    @abstractmethod
    async def run(self, replayer: Replayer) -> None: ...

    @abstractmethod
    def work(self) -> Iterator[Workload]:
        """What it is likely to take."""

    @abstractmethod
    def controls(self) -> list[Arm]: ...

    @abstractmethod
    def singles(self) -> Groups: ...

    def crossed(self) -> Groups:
        return {}

    async def look_closer(self, arms: Sequence[Arm], replayer: Replayer) -> None:  # noqa: B027
        """Gives the changes that screening dropped a verdict that an interval supports."""


def work_of(arms: Sequence[Arm], replays: float) -> Iterator[Workload]:
    """One that follows another calls only after a denial, which is taken to be once."""
    for arm in (each for each in arms if each.proposals == "live"):
        last = max(0, len(arm.incident.calls) - 1)
        yield Workload(arm.incident, replays, last if arm.follows else arm.fork)
