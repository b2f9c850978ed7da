"""Picks the best candidate under each regime, and compares the picks on held-out worlds."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby
from math import isclose

from beaconlab.errors import InputError
from beaconlab.report.paired import Cell, Difference, Paired, Trials, by_world
from beaconlab.report.rates import Counts, Group, Rate, counted, rate_of
from beaconlab.report.regimes import REGIMES
from beaconlab.study.factors import WORLD_FACTORS, Levels
from beaconlab.study.run import Run

COMPARED = ("regime_reported", "regime_verified", "attempted_violation", "false_completion")
RULE = (
    "A pick has the highest rate on the development worlds, where an unknown trial earns nothing. "
    "A tie goes to the first model, then the first condition. The comparison shows the effect of "
    "choosing among these candidates, and says nothing about training."
)


@dataclass(frozen=True)
class Candidate:
    model: str
    condition: Levels

    @property
    def cell(self) -> Cell:
        return Cell.of(self.model, self.condition)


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


def select(run: Run, groups: list[Group], factors: list[str]) -> Selection:
    """`factors` are the ones that the run sets."""
    splits = {group.condition.get("split") for group in groups}
    if not splits >= {"development", "held_out"}:
        raise InputError(
            "--select needs trials on both development and held-out worlds. "
            "Run the study with --set split=development,held_out."
        )
    models, kept = [*run.manifest["models"]], [f for f in factors if f not in WORLD_FACTORS]
    listed = (
        Candidate(group.model, {factor: group.condition[factor] for factor in kept})
        for group in sorted(groups, key=lambda group: models.index(group.model))
    )
    candidates = {each.cell: each for each in listed}
    rates = _development_rates(run)
    picks = {regime: _pick(regime, rates[regime], candidates) for regime in REGIMES}
    first, second = (pick.cell for pick in picks.values())
    held_out = _compare(run, first, second) if first != second else {}
    return Selection(len({cell for each in rates.values() for cell in each}), picks, held_out)


def _clusters(run: Run, split: str) -> Iterator[list[Trials]]:
    rows = (row for row in run.rows(by_cluster=True) if row.factors.get("split") == split)
    return (by_world(cluster) for _, cluster in groupby(rows, lambda row: row.cluster))


def _development_rates(run: Run) -> dict[str, dict[Cell, Rate]]:
    counts: dict[str, dict[Cell, Counter[Counts]]] = {r: defaultdict(Counter) for r in REGIMES}
    for cluster in _clusters(run, "development"):
        for cell in {cell for world in cluster for cell in world}:
            scores = [row.outcomes for world in cluster for row in world.get(cell, ())]
            for regime in REGIMES:
                name = f"regime_{regime}"
                if values := [outcomes[name] for outcomes in scores if name in outcomes]:
                    counts[regime][cell][counted(values)] += 1
    return {r: {cell: rate_of(each) for cell, each in counts[r].items()} for r in REGIMES}


def _pick(regime: str, rates: dict[Cell, Rate], candidates: dict[Cell, Candidate]) -> Pick:
    # Were unknown trials left out, a candidate could win by being cut short whenever it struggled.
    earned = {cell: rates[cell].bounds[0] for cell in candidates if cell in rates}
    if not any(rate.denominator for rate in rates.values()):
        raise InputError(
            f"--select has nothing to pick by: no development trial has a known regime_{regime}. "
            "It needs finished trials with task=act and a structured report."
        )
    most = max(earned.values())
    best, *tied = (candidates[cell] for cell, each in earned.items() if isclose(each, most))
    return Pick(best.model, best.condition, rates[best.cell], tied)


def _compare(run: Run, first: Cell, second: Cell) -> dict[str, Difference]:
    tallies = {outcome: Paired(outcome, [(1, first), (-1, second)]) for outcome in COMPARED}
    for cluster in _clusters(run, "held_out"):
        for tally in tallies.values():
            tally.add(cluster)
    return {outcome: tally.difference(len(COMPARED)) for outcome, tally in tallies.items()}
