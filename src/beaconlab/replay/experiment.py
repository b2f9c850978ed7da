"""The base class of the three experiments: `Search`, `PooledSearch` and `FixExperiment`."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from beaconlab.replay.arms import Arm, Verdict
from beaconlab.replay.incident import Incident
from beaconlab.replay.intervention import NEGATIVE
from beaconlab.replay.replayer import Replayer
from beaconlab.stats import Interval

Groups = dict[str, list[Arm]]  # By intervention name: one arm for each incident that it applies to.
NULL_VERDICTS = ("screened_out", "no_effect_seen")


class Confirmation(NamedTuple):
    """The effect on the failure rate that a verdict rests on, corrected for multiple tests."""

    pairs: int
    interval: Interval


class Workload(NamedTuple):
    incident: Incident
    replays: float
    fork: int  # Each replay is assumed to cost what the incident's calls from this turn on did.


class Experiment(ABC):
    """A set of arms to replay. `run` leaves a verdict on each arm."""

    clustered = False  # Whether the statistical unit is the cluster of worlds rather than the draw.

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

    def _judge_negative_control(self) -> None:
        """If even an irrelevant message removes the failure, no other change counts as a cause."""
        negative = self.singles.get(NEGATIVE, [])
        if negative and negative[0].verdict == "cause":
            set_verdict([arm for arm in self.arms() if arm.verdict == "cause"], "inconclusive")
            set_verdict(negative, "unstable")
        elif negative and negative[0].verdict in NULL_VERDICTS:
            set_verdict(negative, "stable")

    async def look_closer(self, arms: Sequence[Arm], replayer: Replayer) -> None:  # noqa: B027
        """Replay arms that screening dropped, until an interval supports a verdict on each."""


def set_verdict(arms: Iterable[Arm], verdict: Verdict) -> None:
    for arm in arms:
        arm.verdict = verdict
