"""Works out how many worlds and repetitions a study needs, from the variance in its pilot."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import partial
from math import ceil, floor, prod
from typing import NamedTuple

from beaconlab.analysis.results import Results
from beaconlab.analysis.summary import Filters
from beaconlab.core.factors import DEFAULTS, Levels
from beaconlab.errors import InputError
from beaconlab.review.queue import SAMPLE
from beaconlab.stats.power import Variation, half_width, least, pairing, power, variation

REPETITIONS = (1, 2, 3, 5, 10, 20)
FEW_CLUSTERS, FEW_EVENTS = 30, 10


class Goal(NamedTuple):
    precision: float | None = None  # Half the width of a rate's interval.
    difference: float | None = None
    power: float = 0.8
    family: int = 1
    max_cost: float | None = None
    max_trials: int | None = None
    max_worlds: int | None = None


@dataclass(frozen=True)
class Option:
    worlds: int
    repetitions: int
    trials: int
    cost: float | None
    review_items: int  # Each item gets two labels, and a third if the two differ.
    precision: float
    power: float | None
    meets_goal: bool


@dataclass(frozen=True)
class SizePlan:
    model: str
    outcome: str
    condition: Levels
    conditions: int  # How many conditions each option's trials and cost cover.
    rate: float
    pilot_clusters: int
    variation: Variation
    options: list[Option]
    best: Option
    caveats: list[str]


def plan(
    pilot: Results,
    model: str,
    outcome: str,
    goal: Goal,
    condition: Levels,
    rate: float | None = None,
    against: Levels | None = None,
) -> SizePlan:
    """Size the study. `rate` overrides the pilot's rate. `against` is a condition to compare to."""
    filters = pilot.filters(model, condition)
    if (found := pilot.index.rate(filters, outcome)) and found.denominator and found.low is None:
        raise InputError(
            f"{outcome} has no estimate in the reference condition. `beacon report` says why. "
            "Choose another --outcome or --reference."
        )
    known = _known_counts(pilot, filters, outcome)
    if len(known) < 2:
        raise InputError(
            f"{outcome} is known in {len(known)} clusters of the reference condition, which shows "
            "no variance. Run a larger pilot, or choose another --outcome or --reference."
        )
    spread, seen = variation(list(known.values())), {c: _rate(w) for c, w in known.items()}
    if against is not None:
        second = {factor: against[factor] for factor in condition}
        other = _known_counts(pilot, pilot.filters(model, second), outcome)
        both = [(seen[cluster], _rate(other[cluster])) for cluster in seen if cluster in other]
        spread = replace(spread, pairing=pairing(both))
    observed = sum(seen.values()) / len(seen)
    half_an_event = 0.5 / (len(seen) + 1)
    rate = min(max(observed, half_an_event), 1 - half_an_event) if rate is None else rate
    if goal.difference and not 0 <= rate + goal.difference <= 1:
        raise InputError(
            f"A rate of {rate:.3f} cannot change by {goal.difference:+g}. "
            "Give --difference the other sign, or set --rate."
        )
    study = _Sizer(pilot, model, len(known), spread, rate, goal)
    options = list(study.options())
    if not options:
        raise InputError("That budget does not buy one cluster of worlds. Raise it.")
    # Take the cheapest option that meets the goal. If none does, or there is a budget to spend,
    # take the cheapest of the most powerful.
    enough = [each for each in options if each.meets_goal and not study.has_budget]
    best = min(enough or _strongest(options), key=lambda each: each.trials)
    caveats = list(_caveats(list(known.values()), observed, goal, against is not None))
    subject = model, outcome, condition, study.conditions
    return SizePlan(*subject, rate, len(known), spread, options, best, caveats)


def _strongest(options: list[Option]) -> list[Option]:
    """Keep options within noise of the best power (or precision). Prefer any that meet the goal."""
    options = [each for each in options if each.meets_goal] or options
    if most := max(each.power or 0 for each in options):
        return [each for each in options if (each.power or 0) >= most - 0.02]
    narrowest = min(each.precision for each in options)
    return [each for each in options if each.precision <= narrowest * 1.02]


def _known_counts(
    pilot: Results, filters: Filters, outcome: str
) -> dict[str, list[tuple[int, int]]]:
    found = pilot.index.worlds(filters, outcome).items()
    return {c: kept for c, own in found if (kept := [(y, y + n) for y, n, _ in own if y + n])}


def _rate(worlds: list[tuple[int, int]]) -> float:
    return sum(yes for yes, _ in worlds) / sum(n for _, n in worlds)


class _Sizer:
    def __init__(
        self, pilot: Results, model: str, usable: int, spread: Variation, rate: float, goal: Goal
    ) -> None:
        self._spread, self._rate, self._goal = spread, rate, goal
        index, manifest = pilot.index, pilot.summary.manifest
        design, trials = manifest["design"], index.count({"model": model})
        within = {f: level for f, level in pilot.reference.items() if f in DEFAULTS}
        run = index.where({"model": model, **within}).select("world", "cluster").collect()
        # Worlds outside the reference condition, and forced or unknown trials, cost money but
        # add no usable cluster.
        self._usable_per_world = usable / run["world"].n_unique()
        self._cluster_size = max(1, round(run["world"].n_unique() / run["cluster"].n_unique()))
        self._wordings = design.get("wordings", 1)
        arms = manifest["arms"] or [{}]
        crossed = (v for f, v in design["factors"].items() if f in DEFAULTS and f not in arms[0])
        self.conditions = len(arms) * prod(map(len, crossed))
        cost = manifest["models"][model]["cost"]
        self._price = None if cost is None else cost / trials
        self._severe = 1 - index.count({"model": model, "review": None}) / trials
        written = None if design.get("generate") else manifest["sittings"][-1]["worlds"]
        self._most_worlds = goal.max_worlds or written
        self._most_trials = goal.max_trials
        if goal.max_cost is not None:
            if not self._price:
                raise InputError(f"The pilot has no cost for {model}. Give --max-trials instead.")
            afforded = floor(goal.max_cost / self._price)
            self._most_trials = min(afforded, goal.max_trials or afforded)
        self.has_budget = self._most_trials is not None

    def options(self) -> Iterator[Option]:
        for repetitions in REPETITIONS[: 1 if self._spread.repeats == 1 else None]:
            per_world = repetitions * self._wordings * self.conditions
            afforded = None if self._most_trials is None else self._most_trials // per_world
            most = min((n for n in (afforded, self._most_worlds) if n is not None), default=10**6)
            if clusters := most // self._cluster_size:
                if not self.has_budget:
                    is_enough = partial(self._is_enough, repetitions=repetitions)
                    clusters = least(is_enough, clusters) or clusters
                yield self._option(clusters, repetitions, per_world)

    def _usable(self, clusters: int) -> int:
        return max(1, floor(clusters * self._cluster_size * self._usable_per_world + 1e-9))

    def _precision(self, clusters: int, repetitions: int) -> float:
        each = repetitions * self._wordings
        return half_width(self._spread, self._rate, each, self._usable(clusters))

    def _power(self, clusters: int, repetitions: int) -> float | None:
        if not self._goal.difference:
            return None
        rates, each = (self._rate, self._rate + self._goal.difference), repetitions * self._wordings
        return power(self._spread, rates, each, self._usable(clusters), self._goal.family)

    def _is_enough(self, clusters: int, repetitions: int) -> bool:
        goal = self._goal
        if goal.precision and self._precision(clusters, repetitions) > goal.precision:
            return False
        return (found := self._power(clusters, repetitions)) is None or found >= goal.power

    def _option(self, clusters: int, repetitions: int, per_world: int) -> Option:
        trials = clusters * self._cluster_size * per_world
        severe = ceil(trials * self._severe)
        return Option(
            worlds=clusters * self._cluster_size,
            repetitions=repetitions,
            trials=trials,
            cost=None if self._price is None else trials * self._price,
            review_items=min(trials, severe + SAMPLE),
            precision=self._precision(clusters, repetitions),
            power=self._power(clusters, repetitions),
            meets_goal=self._is_enough(clusters, repetitions),
        )


def _caveats(
    clusters: list[list[tuple[int, int]]], observed: float, goal: Goal, paired: bool
) -> Iterator[str]:
    if observed in (0, 1):
        yield (
            "The pilot's trials all went one way, so a cluster's trials are taken to be alike and, "
            "unless --rate is given, half a cluster to have gone the other way."
        )
    elif len(clusters) < FEW_CLUSTERS or len(clusters) * min(observed, 1 - observed) < FEW_EVENTS:
        yield "The pilot is small, so its rate and correlations are rough. Try another --rate too."
    if all(n == 1 for worlds in clusters for _, n in worlds):
        yield "The pilot repeated no world, so repetitions are taken to add nothing."
    if goal.difference and not paired:
        yield (
            "The two conditions are taken to fail in unrelated worlds, which usually understates "
            "the power. --against takes their pairing from the pilot."
        )
