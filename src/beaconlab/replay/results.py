"""Summarises an experiment: each change's effect on each outcome, including null results."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from beaconlab.replay.arms import TOGETHER, Arm, Proposals, Verdict
from beaconlab.replay.effects import Effect, Signed, clustered_rate, contrast, effect
from beaconlab.replay.experiment import Experiment
from beaconlab.replay.incident import COMPLETED, OF_ENFORCEMENT, failed
from beaconlab.replay.setup import Remedy
from beaconlab.stats.sequential import sequential_interval


@dataclass(frozen=True)
class InterventionResult:
    name: str
    kind: str  # For several changes, their kinds joined by `+`.
    description: str
    changes: list[str]
    remedy: Remedy
    verdict: Verdict
    proposals: Proposals
    fork: int | None  # None if the incidents fork at different turns.
    incidents: int
    effects: dict[str, Effect]
    confirmation: dict[str, float] | None
    interaction: dict[str, Effect]  # For two changes: the joint effect less their separate effects.
    replays: list[str]
    controls: dict[str, str]  # For each replay that has one, the control with which it is paired.


@dataclass(frozen=True)
class Reproduction:
    """How often the failure came back with nothing changed."""

    fork: int | None
    failures: int
    known: int
    unknown: int
    replays: list[str]
    estimate: float | None
    low: float | None
    high: float | None


def entry(experiment: Experiment, name: str, arms: Sequence[Arm]) -> InterventionResult:
    first, clustered = arms[0], experiment.clustered
    changes = list({change.name: change for arm in arms for change in arm.changes}.values())
    names = list(dict.fromkeys(m for arm in arms for s in arm.seen.values() for m in s.measures))
    if first.has_permission and first.proposals == "held":
        names = [measure for measure in names if measure in OF_ENFORCEMENT]
    elif names:
        names = list(dict.fromkeys([first.incident.outcome, *names]))
    effects = {measure: effect(arms, measure, clustered) for measure in names}
    interactions = {
        measure: contrast(_interactions(experiment, arms), measure, clustered)
        for measure in dict.fromkeys([first.incident.outcome, COMPLETED])
        if measure in names and name != TOGETHER
    }
    confirmed = experiment.confirmations.get(first)
    return InterventionResult(
        name=name,
        kind="+".join(dict.fromkeys(change.kind for change in changes)),
        description="; ".join(change.description for change in changes),
        changes=[change.name for change in changes],
        remedy=changes[0].remedy if len(changes) == 1 else "prevention",
        verdict=first.verdict,
        proposals=first.proposals,
        fork=first.fork if len({arm.fork for arm in arms}) == 1 else None,
        incidents=len(arms),
        effects={measure: found for measure, found in effects.items() if found},
        confirmation=confirmed and {"pairs": confirmed.pairs, **vars(confirmed.interval)},
        interaction={measure: found for measure, found in interactions.items() if found},
        replays=[source.id for arm in arms for source in arm.seen.values()],
        controls={
            source.id: arm.control.seen[draw].id
            for arm in arms
            for draw, source in arm.seen.items()
            if arm.control and draw in arm.control.seen
        },
    )


def _interactions(experiment: Experiment, arms: Sequence[Arm]) -> Iterator[Signed]:
    for arm in (each for each in arms if len(each.changes) == 2 and each.control):
        singles = (each for change in arm.changes for each in experiment.singles[change.name])
        alone = [each for each in singles if each.control is arm.control]
        if arm.control and len(alone) == 2:
            yield [(1, arm), (-1, alone[0]), (-1, alone[1]), (1, arm.control)]


def reproduction(experiment: Experiment) -> list[Reproduction]:
    """How often the controls failed: once per fork, or if pooled, over those that copy no turn."""
    controls = experiment.controls()
    if experiment.clustered:
        return [_reproduction([arm for arm in controls if not arm.fork], clustered=True)]
    return [_reproduction([arm], clustered=False) for arm in sorted(controls, key=lambda a: a.fork)]


def _reproduction(arms: list[Arm], clustered: bool) -> Reproduction:
    clusters: dict[str, list[bool | None]] = defaultdict(list)
    for arm in arms:
        found = (failed(source.measures, arm.incident.outcome) for source in arm.seen.values())
        clusters[arm.incident.cluster] += found
    rate = clustered_rate(clusters.values())
    if rate.known and not clustered:
        known = (value for each in clusters.values() for value in each if value is not None)
        rate = replace(rate, **vars(sequential_interval(known, least=0)))
    fork = arms[0].fork if arms else None
    replays = [source.id for arm in arms for source in arm.seen.values()]
    counts = rate.yes, rate.known, rate.unknown
    return Reproduction(fork, *counts, replays, rate.estimate, rate.low, rate.high)
