"""The trials that `beacon search` needs to confirm a planted weakness, beside even sampling.

Both have the same goal: a significant claim that names exactly the planted facts. The search is
charged for every trial until its first find is confirmed. A find with other facts never arrives.

Even sampling draws from the study's own worlds and conditions. After each failure it tests every
conjunction of up to three conditions, corrected for their number. It names the facts of the best
once 90% of the likelihood includes them. It is favoured: it is told the planted cut-offs of
numbers, it pays nothing for looking repeatedly, and it may go on after naming the wrong facts.
Where facts add up, no conjunction fits well, so any significant claim will do. That easier goal is
shown for every shape, and so is a single failure.

The scenario has 10 facts and 3 factors. Where its weakness applies, an agent fails 50% to 100% of
trials, or 15% to 30% if the weakness is faint.
"""

import argparse
import asyncio
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from math import inf, log
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from typing import NamedTuple

import numpy as np
from scipy.special import softmax, xlogy
from scipy.stats import hypergeom

from beaconlab.api.searching import search_study
from beaconlab.loading import load_design
from beaconlab.running.run_study import RunOptions
from tests.planted import scripted
from tests.weak_spots import (
    CHOICES,
    FACTS,
    NUMBERS,
    SHAPES,
    Slipping,
    planted,
    scenario,
    study_cases,
)

MOST_SEARCHED, MOST_SAMPLED = 4000, 60_000
RANDOM_RATE, RANDOM_TRIALS = 0.01, 1000
LEVEL, SURE = 0.05, 0.9


class Needed(NamedTuple):
    first_failure: float
    any_claim: float
    planted_facts: float


def searched(agent, seed, limit):
    design = load_design(scenario).varied(seed=seed)
    with TemporaryDirectory() as folder:
        path, options = Path(folder) / "search.db", RunOptions(limit=limit)
        return asyncio.run(search_study(design, scripted(agent), path, options, most_finds=1))


def conditions_on(columns, weakness):
    """The name of the fact that each condition is about, and whether each case meets it."""
    found = [("", np.ones(len(columns["days"]), bool))]
    found += [(name, columns[name] == each) for name, own in CHOICES.items() for each in own]
    for name in NUMBERS:
        for cut in FACTS[name][:: len(FACTS[name]) // 10 + 1][1:]:
            found += [(name, columns[name] < cut), (name, columns[name] >= cut)]
        if own := weakness.parts.get(name):
            found.append((name, (columns[name] >= own[0]) & (columns[name] <= own[-1])))
    names, met = zip(*found, strict=True)
    return names, np.array(met, np.float32).T


def sampled_evenly(weakness, seed):
    rng, columns = np.random.default_rng(seed), study_cases()
    names, met = conditions_on(columns, weakness)
    drawn = rng.integers(len(met), size=MOST_SAMPLED)
    failures = np.flatnonzero(rng.random(MOST_SAMPLED) < weakness.chances(columns)[drawn])
    # A conjunction is three conditions in rising order. Condition 0 always holds, and fills up.
    a, b, c = np.indices((len(names),) * 3).reshape(3, -1)
    is_listed = ((a < b) | (b == 0) & (a == 0)) & (b < c)
    sizes = (1 + (a > 0) + (b > 0))[is_listed]
    penalty = np.log(3 * np.bincount(sizes)[sizes])  # A third of the level for each size.
    bits = np.array([1 << [*CHOICES, *NUMBERS].index(name) if name else 0 for name in names])
    wanted = sum({bits[names.index(name)] for name in weakness.parts})
    named = (bits[a] | bits[b] | bits[c])[is_listed]

    def counted(rows):
        pairs = (rows[:, :, None] * rows[:, None, :]).reshape(len(rows), -1)
        return (pairs.T @ rows).ravel()[is_listed]

    inside, failed, done, any_claim = 0, 0, 0, inf
    for total, last in enumerate(failures, 1):
        inside = inside + counted(met[drawn[done : (done := last + 1)]])
        failed = failed + counted(met[drawn[[last]]])
        cells = (failed, inside), (total - failed, done - inside)
        fit = sum(xlogy(k, k) + xlogy(n - k, n - k) - xlogy(n, n) for k, n in cells)
        fit = np.where(failed * done > total * inside, fit - penalty, -inf)
        best = np.argpartition(-fit, 50)[:50]
        chance = hypergeom.logsf(failed[best] - 1, done, total, inside[best]) + penalty[best]
        if np.nanmin(chance) < log(LEVEL):
            any_claim = min(any_claim, done)
            is_sure = softmax(fit)[named & wanted == wanted].sum() >= SURE
            if weakness.slope or (is_sure and named[np.argmax(fit)] == wanted):
                return Needed(failures[0] + 1, any_claim, done)
    return Needed(failures[0] + 1, any_claim, inf)


def one(shape, seed):
    weakness, rate = planted(shape, seed)
    result = searched(Slipping(weakness.chance, weakness.rule), seed, MOST_SEARCHED)
    right = (each for each in result.finds if {*each.where} == {*weakness.parts})
    trials = next((each.confirmed_after for each in right), inf)
    return rate, bool(result.finds), trials, sampled_evenly(weakness, seed)


def claims_a_weak_spot(by_hash, seed):
    agent = Slipping(lambda case: RANDOM_RATE, by_hash=by_hash)
    return bool(searched(agent, seed, RANDOM_TRIALS).finds)


def spread(values, form):
    low, middle, high = np.quantile(values, [0.25, 0.5, 0.75], method="nearest")
    return f"{middle:{form}} ({low:{form}} to {high:{form}})"


def print_row(name, rows):
    rates, found, trials, even = zip(*rows, strict=True)
    first, any_claim, facts = zip(*even, strict=True)
    pairs = zip(trials, facts, strict=True)
    ratios = [ours / min(theirs, MOST_SAMPLED) for ours, theirs in pairs]
    right = sum(each < inf for each in trials)
    cells = [f"{median(rates):.2%}", f"{sum(found)}, {right} of {len(rows)}"]
    cells += [spread(trials, ",.0f"), spread(facts, ",.0f"), spread(ratios, ".2f")]
    cells += [f"{median(any_claim):,.0f}", f"{median(first):,.0f}"]
    print("|", " | ".join([name, *cells]), "|", flush=True)
    return median(ratios), right / len(rows)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--agents", type=int, default=20, help="Of each shape of weakness.")
    parser.add_argument("--random", type=int, default=50, help="Of each sort of random agent.")
    parser.add_argument("--first-seed", type=int, default=0)
    parser.add_argument("--processes", type=int)
    options = parser.parse_args()
    seeds = range(options.first_seed, options.first_seed + options.agents)
    random_seeds = range(options.first_seed, options.first_seed + options.random)
    study_cases()  # Once, before the processes fork.
    print("Trials are medians, with quartiles.")
    print("| weakness | rate | found, right | search | even | ratio | any claim | first failure |")
    every, claims = [], []
    with ProcessPoolExecutor(options.processes) as pool:
        for shape in SHAPES:
            print_row(shape, rows := list(pool.map(partial(one, shape), seeds)))
            every += rows
        ratio, right = print_row("all", every)
        for name, by_hash in {"at random": False, "by a hash of the prompt": True}.items():
            claims += (own := list(pool.map(partial(claims_a_weak_spot, by_hash), random_seeds)))
            print(f"Failing {RANDOM_RATE:.0%} {name}: {sum(own)} claims in {len(own)} searches.")
    print("Targets: a median ratio of at most 0.2, 90% right, and claims in at most 5%.")
    raise SystemExit(ratio > 0.2 or right < 0.9 or sum(claims) > LEVEL * len(claims))


if __name__ == "__main__":
    main()
