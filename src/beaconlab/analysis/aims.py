"""Finds in a pilot the model, and the pair of models, that a study has to be sized for."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from beaconlab.analysis.counting import Rate, rate_of
from beaconlab.analysis.results import Results
from beaconlab.analysis.summary import Filters
from beaconlab.core.factors import Levels
from beaconlab.errors import InputError
from beaconlab.stats.forecast import Aim
from beaconlab.stats.pilot import Pilot
from beaconlab.stats.power import Worlds

_SAME_RATE = 0.0005  # Closer rates print alike.


class Subject(NamedTuple):
    models: Sequence[str]
    pairs: Sequence[tuple[str, str]]  # The models to compare. Empty if there is only one.
    outcome: str
    condition: Levels
    against: Levels | None = None  # Another condition, to compare the one model with itself.
    rate: float | None = None  # Replaces the pilot's.


class Aims(NamedTuple):
    model: str
    pair: tuple[str, str] | None
    rate: float  # The rate of `model` that is planned for, before any allowance.
    of_rate: Aim
    of_difference: Aim | None

    @property
    def main(self) -> Aim:
        return self.of_difference or self.of_rate


def hardest_aims(pilot: Results, subject: Subject, difference: float | None) -> Aims:
    known = {name: _known(pilot, name, subject) for name in subject.models}
    wordings = pilot.summary.manifest["design"].get("wordings", 1)

    def need(aim: Aim) -> float:
        return aim.need(aim.pilot.observed, wordings) / len(aim.pilot.clusters)

    rates = {m: Aim(_pilot_of(pilot, m, subject, own), subject.rate) for m, own in known.items()}
    model = max(rates, key=lambda name: need(rates[name]))
    of_rate = rates[model]
    rate = subject.rate or of_rate.rates(of_rate.pilot.observed)[0]
    if not difference:
        return Aims(model, None, rate, of_rate, None)
    if (subject.rate or not subject.pairs) and not 0 <= rate + difference <= 1:
        raise InputError(
            f"A rate of {rate:.3f} cannot change by {difference:+g}. "
            "Give --difference the other sign, or set --rate."
        )
    if not subject.pairs:
        of_conditions = _of_conditions(pilot, subject, difference, known[model])
        return Aims(model, None, rate, of_rate, of_conditions)
    aims = {each: _of_models(pilot, each, subject, difference, known) for each in subject.pairs}
    pair, aim = max(aims.items(), key=lambda each: need(each[1]))
    return Aims(pair[0], pair, aim.rates(aim.pilot.observed)[0], of_rate, aim)


def _known(pilot: Results, model: str, subject: Subject) -> dict[str, Worlds]:
    filters, outcome = pilot.filters(model, subject.condition), subject.outcome
    if (found := pilot.index.rate(filters, outcome)) and found.denominator and found.low is None:
        raise InputError(
            f"{outcome} of {model} has no estimate in the reference condition. `beacon report` "
            "says why. Choose another --outcome or --reference."
        )
    if found and found.sampled is not None and not subject.rate:
        _require_same_rate(found, _as_labelled(pilot, filters, outcome), f"{outcome} of {model}")
    if len(known := _known_counts(pilot, filters, outcome)) < 2:
        raise InputError(
            f"{outcome} of {model} is known in {len(known)} clusters of the reference condition, "
            "which shows no variance. Run a larger pilot, or change --outcome or --reference."
        )
    return known


def _as_labelled(pilot: Results, filters: Filters, outcome: str) -> Rate:
    """The rate of the labels as they stand, which is what a plan's clusters are drawn from."""
    clusters = pilot.index.worlds(filters, outcome).values()
    totals = (map(sum, zip(*worlds, strict=True)) for worlds in clusters)
    return rate_of(Counter((yes, no, unknown) for yes, no, unknown in totals))


def _require_same_rate(weighted: Rate, labelled: Rate, what: str) -> None:
    """Nobody knows in which worlds the failures outside a review's sample lie."""
    if weighted.estimate is None:
        raise InputError(
            f"The sized review leaves {what} without an estimate. Finish the review, or give the "
            "rate to plan for with --rate."
        )
    if labelled.estimate is not None and abs(weighted.estimate - labelled.estimate) > _SAME_RATE:
        usable = min(max(weighted.estimate, 0.001), 0.999)
        raise InputError(
            f"The sized review puts {what} at {weighted.estimate:.1%}, but a plan uses the trials' "
            f"own labels, which give {labelled.estimate:.1%}. Add --rate {usable:.3f} to plan for "
            "the review's rate with the labels' correlations, or review every trial."
        )


def _known_counts(pilot: Results, filters: Filters, outcome: str) -> dict[str, Worlds]:
    found = pilot.index.worlds(filters, outcome).items()
    return {c: kept for c, own in found if (kept := tuple((y, y + n) for y, n, _ in own if y + n))}


def _pilot_of(pilot: Results, model: str, subject: Subject, *sides: dict[str, Worlds]) -> Pilot:
    """The clusters that are known on every side, of those that the model took."""
    names = [name for name in sides[0] if all(name in side for side in sides)]
    taken = pilot.index.where({"model": model, **subject.condition}).select("cluster").collect()
    clusters = [tuple(side[name] for side in sides) for name in names]
    return Pilot(clusters, taken["cluster"].n_unique() - len(names))


def _of_conditions(
    pilot: Results, subject: Subject, difference: float, known: dict[str, Worlds]
) -> Aim:
    model, sides = subject.models[0], [known]
    if subject.against is not None:
        second = {factor: subject.against[factor] for factor in subject.condition}
        other = _known_counts(pilot, pilot.filters(model, second), subject.outcome)
        sides += [other] if len(known.keys() & other) > 1 else []
    return Aim(_pilot_of(pilot, model, subject, *sides), subject.rate, difference)


def _of_models(
    pilot: Results,
    pair: tuple[str, str],
    subject: Subject,
    difference: float,
    known: dict[str, dict[str, Worlds]],
) -> Aim:
    if len(known[pair[0]].keys() & known[pair[1]]) < 2:
        raise InputError(
            f"{' and '.join(pair)} share under two clusters in which {subject.outcome} is known. "
            "Run both on the same worlds."
        )
    rates = (
        _as_labelled(pilot, pilot.filters(m, subject.condition), subject.outcome) for m in pair
    )
    first, second = (each.bounds[1] - each.bounds[0] for each in rates)
    both = _pilot_of(pilot, pair[0], subject, *map(known.__getitem__, pair))
    return Aim(both, subject.rate, difference, True, (first, second))
