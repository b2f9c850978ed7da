"""Works out how many worlds and repetitions a study needs, from the variance in its pilot."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from math import ceil, floor, prod
from statistics import fmean
from typing import NamedTuple

from beaconlab.analysis.aims import Subject, hardest_aims
from beaconlab.analysis.results import Results
from beaconlab.core.factors import DEFAULTS, Levels
from beaconlab.errors import InputError
from beaconlab.review.queue import SAMPLE
from beaconlab.stats.forecast import Aim, Forecast
from beaconlab.stats.power import Variation, least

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
    assurance: float = 0.8  # How sure to be of the rest, given the pilot's error. 0 ignores it.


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
    models: Sequence[str]  # Those that the trials and the cost cover.
    pair: tuple[str, str] | None  # Of the pairs of models, the one that needs the most worlds.
    without_allowance: Option | None  # `best`, if the pilot were exact. None with no assurance.


def plan(pilot: Results, subject: Subject, goal: Goal) -> SizePlan:
    """Size the study for its hardest model and, if there is a difference to find, hardest pair."""
    aims = hardest_aims(pilot, subject, goal.difference)
    of_rate, of_difference, main = aims.of_rate, aims.of_difference, aims.main
    study = _Sizer(pilot, subject.models, of_rate, of_difference, goal)
    options = list(filter(None, map(study.option, study.repetitions)))
    if not options:
        raise InputError("That budget does not buy one cluster of worlds. Raise it.")
    # Take the cheapest option that meets the goal. If none does, or there is a budget to spend,
    # take the cheapest of the most powerful.
    enough = [each for each in options if each.meets_goal and not study.has_budget]
    best = min(enough or _strongest(options), key=lambda each: each.trials)
    exact = _Sizer(pilot, subject.models, of_rate, of_difference, goal._replace(assurance=0))
    return SizePlan(
        model=aims.model,
        outcome=subject.outcome,
        condition=subject.condition,
        conditions=study.conditions,
        rate=aims.rate,
        pilot_clusters=len(main.pilot.clusters),
        variation=main.pilot.observed.spread,
        options=options,
        best=best,
        caveats=[*_caveats(main, goal), *_of_review(pilot, subject)],
        models=subject.models,
        pair=aims.pair,
        without_allowance=exact.option(best.repetitions) if goal.assurance else None,
    )


def _strongest(options: list[Option]) -> list[Option]:
    """Keep options within noise of the best power (or precision). Prefer any that meet the goal."""
    options = [each for each in options if each.meets_goal] or options
    if most := max(each.power or 0 for each in options):
        return [each for each in options if (each.power or 0) >= most - 0.02]
    narrowest = min(each.precision for each in options)
    return [each for each in options if each.precision <= narrowest * 1.02]


class _Sizer:
    def __init__(
        self, pilot: Results, models: Sequence[str], rate: Aim, difference: Aim | None, goal: Goal
    ) -> None:
        self._goal, self._models = goal, len(models)
        self._of_rate = Forecast(rate, goal.assurance)
        self._of_difference = difference and Forecast(difference, goal.assurance)
        index, manifest = pilot.index, pilot.summary.manifest
        design, trials = manifest["design"], {m: index.count({"model": m}) for m in models}
        within = {f: level for f, level in pilot.reference.items() if f in DEFAULTS}
        fullest = max(models, key=trials.__getitem__)
        run = index.where({"model": fullest, **within}).select("world", "cluster").collect()
        self._cluster_size = max(1, round(run["world"].n_unique() / run["cluster"].n_unique()))
        self._pilot_size = run["world"].n_unique() / self._cluster_size
        self._wordings = design.get("wordings", 1)
        arms = manifest["arms"] or [{}]
        crossed = (v for f, v in design["factors"].items() if f in DEFAULTS and f not in arms[0])
        self.conditions = len(arms) * prod(map(len, crossed))
        costs = {name: manifest["models"][name]["cost"] for name in models}
        unpriced = [name for name, cost in costs.items() if cost is None]
        self._price = None if unpriced else fmean(costs[m] / trials[m] for m in models)
        self._severe = sum(pilot.severe[name] for name in models) / sum(trials.values())
        written = None if design.get("generate") else manifest["sittings"][-1]["worlds"]
        self._most_worlds = goal.max_worlds or written
        self._most_trials = goal.max_trials
        if goal.max_cost is not None:
            if not self._price:
                whose = ", ".join(unpriced or models)
                raise InputError(f"The pilot has no cost for {whose}. Give --max-trials instead.")
            afforded = floor(goal.max_cost / self._price)
            self._most_trials = min(afforded, goal.max_trials or afforded)
        self.has_budget = self._most_trials is not None
        spread = (difference or rate).pilot.observed.spread
        is_futile = spread.repeats == (spread.second or spread).repeats == 1
        self.repetitions = REPETITIONS[:1] if is_futile else REPETITIONS

    def option(self, repetitions: int) -> Option | None:
        """The smallest study that meets the goal, or the largest that a budget buys."""
        per_world = repetitions * self._wordings * self.conditions * self._models
        afforded = None if self._most_trials is None else self._most_trials // per_world
        most = min((n for n in (afforded, self._most_worlds) if n is not None), default=10**6)
        if not (clusters := most // self._cluster_size):
            return None
        if not self.has_budget:
            is_enough = partial(self._is_enough, repetitions=repetitions)
            clusters = least(is_enough, clusters) or clusters
        trials = clusters * self._cluster_size * per_world
        return Option(
            worlds=clusters * self._cluster_size,
            repetitions=repetitions,
            trials=trials,
            cost=None if self._price is None else trials * self._price,
            review_items=min(trials, ceil(trials * self._severe) + SAMPLE),
            precision=self._precision(clusters, repetitions),
            power=self._power(clusters, repetitions),
            meets_goal=self._is_enough(clusters, repetitions),
        )

    def _precision(self, clusters: int, repetitions: int) -> float:
        return self._of_rate.half_width(clusters / self._pilot_size, repetitions * self._wordings)

    def _power(self, clusters: int, repetitions: int) -> float | None:
        if not self._of_difference:
            return None
        size = clusters / self._pilot_size, repetitions * self._wordings
        return self._of_difference.power(*size, self._goal.family)

    def _is_enough(self, clusters: int, repetitions: int) -> bool:
        goal = self._goal
        if goal.precision and self._precision(clusters, repetitions) > goal.precision:
            return False
        return (found := self._power(clusters, repetitions)) is None or found >= goal.power


def _caveats(aim: Aim, goal: Goal) -> Iterator[str]:
    clusters, observed = aim.pilot.clusters, aim.pilot.observed.rates[0]
    if observed in (0, 1) and len(set(aim.pilot.observed.rates)) == 1:
        yield "The pilot's trials all went one way, so a cluster's trials are taken to be alike."
    elif len(clusters) < FEW_CLUSTERS or len(clusters) * min(observed, 1 - observed) < FEW_EVENTS:
        yield "The pilot is small, so its rate and correlations are rough. Add to it if you can."
    if all(n == 1 for cluster in clusters for _, n in cluster[0]):
        yield "The pilot repeated no world, so repetitions are taken to add nothing."
    if goal.difference and len(clusters[0]) == 1:
        yield (
            "The two conditions are taken to fail in unrelated worlds, which usually understates "
            "the power. --against takes their pairing from the pilot."
        )
    if any(aim.unknown):
        yield (
            f"Up to {max(aim.unknown):.1%} of a model's trials are unknown. A verdict counts those "
            "against the difference, and so does this plan. `beacon report` gives their causes."
        )
    if aim.is_symmetric:
        yield (
            "The power is for this outcome and condition alone. Declare that under `comparisons`, "
            "or give `beacon compare` --outcome, --where and --pool."
        )


def _of_review(pilot: Results, subject: Subject) -> Iterator[str]:
    filters = (pilot.filters(each, subject.condition) for each in subject.models)
    if any(pilot.index.is_weighted(each, subject.outcome) for each in filters):
        yield (
            "The pilot has a sized review. The plan is for a study whose labels count as they "
            "stand, and weighting by a sample will make its intervals wider."
        )
