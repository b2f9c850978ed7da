"""The base class of the three experiments: `Search`, `PooledSearch` and `FixExperiment`."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from beaconlab.core.messages import Opening, Reply
from beaconlab.replay.arms import Arm, Verdict
from beaconlab.replay.incident import Incident
from beaconlab.replay.replayer import Replayer
from beaconlab.replay.setup import NEGATIVE
from beaconlab.running.truncation import SMALLEST_CONTEXT
from beaconlab.stats import Interval

Groups = dict[str, list[Arm]]  # By intervention name: one arm for each incident that it applies to.
NULL_VERDICTS = ("screened_out", "no_effect_seen")
FEWEST_CHARACTERS = 20  # Adding or removing this much text must change a prompt's token count.
_OF_NO_EFFECT = (*NULL_VERDICTS, "inconclusive", "stable", "unresponsive")


class Confirmation(NamedTuple):
    """A change's effect on the failure rate, with the interval that decides its verdict."""

    pairs: int
    interval: Interval


class Workload(NamedTuple):
    incident: Incident
    replays: float
    fork: int  # To estimate cost: each replay repeats the incident's model calls from this turn on.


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
                # An arm that copies another's replies needs the model only after a call is denied.
                # Assume that it then makes one model call.
                fork = max(0, len(arm.incident.calls) - 1) if arm.follows else arm.fork
                yield Workload(arm.incident, self.replicates, fork)

    def withdraw_undelivered(self) -> list[str]:
        """Set the verdict `not_delivered` on changes that never reached the model, and name them.

        A user's agent may replace the prompt and tools that Beacon sends with its own. The model
        then sees the same input with and without the change, which is not evidence of "no effect".
        """
        names = []
        for name, arms in (self.singles | self.crossed).items():
            live = [arm for arm in arms if arm.proposals == "live" and arm.control and arm.seen]
            if live and all(map(is_undelivered, live)):
                names.append(name)
                for arm in arms:
                    arm.verdict = "not_delivered"
                    self.confirmations.pop(arm, None)
        return names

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


def is_undelivered(arm: Arm) -> bool:
    before, after = _parts(arm.incident.setup.openings), _parts(arm.setup.openings)
    changed = {part for part in before if before[part] != after[part]}
    if not changed or arm.follows:
        return False
    counts = [(a.usage.input_tokens, b.usage.input_tokens) for a, b in _first_replies(arm)]
    if any(ours != theirs for ours, theirs in counts):
        return False
    growth = abs(sum(map(len, after.values())) - sum(map(len, before.values())))
    if counts and growth >= FEWEST_CHARACTERS and min(counts)[0] >= SMALLEST_CONTEXT:
        return True
    replies = [reply for each in arm.seen.values() for reply in each.replies[arm.fork :]]
    replies = [each for each in replies if each.own_loop] or replies  # Leaves out the customer's.
    unread = {part for part in changed if replies and all(part in r.unread for r in replies)}
    # If only part of the change reached the model, trust a verdict only if it found an effect.
    return unread == changed or (bool(unread) and arm.verdict in _OF_NO_EFFECT)


def _parts(openings: Sequence[Opening]) -> dict[str, str]:
    """Split the opening into system prompt, tools and messages, keyed as in `Reply.unread`."""
    return {
        "system": "".join(each.messages[0].content for each in openings),
        "tools": "".join(str(tool.plain()) for each in openings for tool in each.tools),
        "messages": "".join(m.content for each in openings for m in each.messages[1:]),
    }


def _first_replies(arm: Arm) -> Iterator[tuple[Reply, Reply]]:
    assert arm.control
    for draw in arm.seen.keys() & arm.control.seen.keys():
        ours, theirs = (each.seen[draw].replies[arm.fork :] for each in (arm, arm.control))
        yield from zip(ours[:1], theirs[:1], strict=False)
