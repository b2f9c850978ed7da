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

    def __init__(self, incidents: Sequence[Incident], replicates: int) -> None:
        self.incidents, self.replicates = incidents, replicates
        self.singles: Groups = {}  # The arms with one change.
        self.crossed: Groups = {}  # The arms with several changes.
        self.confirmations: dict[Arm, Confirmation] = {}

    @abstractmethod
    async def run(self, replayer: Replayer) -> None: ...

    @abstractmethod
    def controls(self) -> list[Arm]: ...

    def arms(self, incident: Incident | None = None) -> list[Arm]:
        """Return the arms that change something, for one incident or for all."""
        groups = [*self.singles.values(), *self.crossed.values()]
        return [arm for arms in groups for arm in arms if incident in (None, arm.incident)]

    def work(self) -> Iterator[Workload]:
        """Predict the replays that `run` will make, for the cost estimate."""
        for arm in dict.fromkeys([*self.controls(), *self.arms()]):
            if arm.proposals == "live":
                # An arm that follows another calls the model only after a denial. Assume one call.
                fork = max(0, len(arm.incident.calls) - 1) if arm.follows else arm.fork
                yield Workload(arm.incident, self.replicates, fork)

    async def look_closer(self, arms: Sequence[Arm], replayer: Replayer) -> None:  # noqa: B027
        """Gives the changes that screening dropped a verdict that an interval supports."""
