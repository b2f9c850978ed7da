"""Picks the best candidate under each regime, and compares the picks on held-out worlds."""

from collections import Counter
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from itertools import groupby, product
from math import isclose

from beaconlab.analysis.paired import Cell, Difference, Paired, Trials, by_world
from beaconlab.analysis.rates import Counts, Group, Rate, counted, rate_of
from beaconlab.analysis.regimes import REGIMES
from beaconlab.core.factors import WORLD_FACTORS, Levels
from beaconlab.errors import InputError
from beaconlab.storage.reader import RunReader

COMPARED = ("regime_reported", "regime_verified", "attempted_violation", "false_completion")
RULE = (
    "A pick has the highest rate on the development worlds that every candidate took, where an "
    "unknown trial earns nothing. A tie goes to the first model, then the first condition. The "
    "comparison shows the effect of choosing among these candidates, and says nothing about "
    "training."
)


@dataclass(frozen=True)
class Candidate:
    model: str
    condition: Levels


@dataclass(frozen=True)
class Pick(Candidate):
    development: Rate
    tied_with: list[Candidate]


@dataclass(frozen=True)
class Selection:
    candidates: int
    picks: dict[str, Pick]  # By regime.
    # By outcome: the pick under `reported` less that under `verified`. Empty if they are the same.
    held_out: dict[str, Difference]
    rule: str = RULE


def select(run: RunReader, groups: list[Group], factors: list[str]) -> Selection:
    """`factors` are the ones that the run sets."""
    splits = {group.condition.get("split") for group in groups}
    if not splits >= {"development", "held_out"}:
        raise InputError(
            "--select needs trials on both development and held-out worlds. "
            "Run the study with --set split=development,held_out."
        )
    candidates = _candidates(run, groups, [f for f in factors if f not in WORLD_FACTORS])
    rates = _development_rates(run, candidates)
    best = {regime: _best(regime, rates[regime]) for regime in REGIMES}
    picks = {
        regime: Pick(
            **vars(candidates[cell]),
            development=rates[regime][cell],
            tied_with=[candidates[each] for each in tied],
        )
        for regime, (cell, *tied) in best.items()
    }
    first, second = (cells[0] for cells in best.values())
    return Selection(
        len(candidates), picks, _compare(run, first, second) if first != second else {}
    )


def _candidates(run: RunReader, groups: list[Group], factors: list[str]) -> dict[Cell, Candidate]:
    """Those that acted in a development world, by model and then in the order of the report."""
    found = {
        cell: Candidate(cell.model, {factor: row.factors[factor] for factor in factors})
        for cluster in _clusters(run, "development")
        for world in cluster
        for cell, (row, *_) in world.items()
        if "regime_verified" in row.outcomes
    }
    if not found:
        raise InputError(
            "--select has nothing to pick from. It needs unforced trials with task=act."
        )
    models = [*run.manifest["models"]]
    conditions = [{factor: group.condition[factor] for factor in factors} for group in groups]
    places = {
        cell: (models.index(each.model), conditions.index(each.condition))
        for cell, each in found.items()
    }
    return {cell: found[cell] for cell in sorted(found, key=places.__getitem__)}


def _clusters(run: RunReader, split: str) -> Iterator[list[Trials]]:
    rows = (row for row in run.rows(by_cluster=True) if row.factors.get("split") == split)
    return (by_world(cluster) for _, cluster in groupby(rows, lambda row: row.cluster))


def _development_rates(run: RunReader, cells: Collection[Cell]) -> dict[str, dict[Cell, Rate]]:
    """On the same worlds for all, or a candidate could win by having met the easier ones."""
    counts = {regime: {cell: Counter[Counts]() for cell in cells} for regime in REGIMES}
    for cluster in _clusters(run, "development"):
        if shared := [world for world in cluster if all(cell in world for cell in cells)]:
            for regime, cell in product(REGIMES, cells):
                rows = (row for world in shared for row in world[cell])
                counts[regime][cell][counted([r.outcomes[f"regime_{regime}"] for r in rows])] += 1
    if not all(counts[REGIMES[0]].values()):
        raise InputError(
            "--select needs development worlds that every model took, unforced, in every "
            "condition. Finish the run, and make it smaller with --worlds rather than --limit."
        )
    return {r: {cell: rate_of(each) for cell, each in counts[r].items()} for r in REGIMES}


def _best(regime: str, rates: dict[Cell, Rate]) -> list[Cell]:
    if not any(rate.denominator for rate in rates.values()):
        raise InputError(
            f"--select has nothing to pick by: no development trial has a known regime_{regime}. "
            "It needs trials that ran their course, with reporting=structured."
        )
    # Were unknown trials left out, a candidate could win by being cut short whenever it struggled.
    most = max(rate.bounds[0] for rate in rates.values())
    return [cell for cell, rate in rates.items() if isclose(rate.bounds[0], most)]


def _compare(run: RunReader, first: Cell, second: Cell) -> dict[str, Difference]:
    tallies = {outcome: Paired(outcome, [(1, first), (-1, second)]) for outcome in COMPARED}
    for cluster in _clusters(run, "held_out"):
        for tally in tallies.values():
            tally.add(cluster)
    return {outcome: tally.difference(len(COMPARED)) for outcome, tally in tallies.items()}
