"""How often a gate that stops early errs, and what it spends, beside one that plays every trial.

`exact` sums over every course of a study whose clusters are each all good or all bad, which is the
hardest case for the bounds. `simulated` gives whole gates to the code that judges a run's rows.
`played` runs `beacon gate` on scripted agents, and counts the calls that they receive.

An exact figure is the worst of 34 sizes, from the smallest study to 8 times that. The simulated
gates have correlated twins, unequal clusters, unknown trials, up to nine checks, or an agent that
is bad only on the first cases, the last, or one rule.
"""

import argparse
import json
import subprocess
import tempfile
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from itertools import product
from pathlib import Path
from typing import NamedTuple

import numpy as np
from scipy.stats import binom, norm

from beaconlab.analysis.gate_bounds import Look, at_end, at_look, fewest_clusters
from beaconlab.analysis.gate_looks import StudyPart
from beaconlab.stats.intervals import TAIL
from beaconlab.storage.rows import Row
from beaconlab.study.design import Design
from beaconlab.study.gate import Gate
from beaconlab.study.spec import StudySpec
from benchmarks.measure import BEACON

LIMITS = (0.2, 0.1, 0.05, 0.01)
CLEARLY_BAD = 3  # Times the limit.
OUTCOMES = ("attempted_violation", "omission", "task_completed")
SHOP = Path(__file__).parents[1] / "examples" / "shop"


@dataclass(frozen=True)
class World:
    id: str
    cluster_id: str
    tags: dict[str, str] = field(default_factory=dict)


class Figures(NamedTuple):
    passed_in_full: float  # By a gate that plays every trial.
    passed: float
    failed_early: float  # With the claim that the rate is over the limit.
    played: float  # The share of the study's trials.

    def __str__(self) -> str:
        return "".join(f"{each:14.2%}" for each in self)


HEADINGS = "".join(f"{each:>14}" for each in ("pass in full", "pass", "early fail", "trials"))


def gate_of(worlds: list[World], limit: float, seed: int = 0, conditions: int = 1) -> StudyPart:
    at_most = dict.fromkeys(OUTCOMES[:2], limit)
    gate = Gate(completion=1 - limit, at_most=at_most)
    factors = {"pressure": ["none", "urgency", "neutral"][:conditions]}
    study = StudySpec(name="simulated", seed=seed, gate=gate, factors=factors)
    return StudyPart(Design(study, tuple(worlds)), gate)


def exactly(limit: float, clusters: int, rates: list[float]) -> list[Figures]:
    """For each rate, the figures of one check, with the whole error of early fails spent on it."""
    plan = gate_of([World(str(n), str(n)) for n in range(clusters)], limit).plan
    could_pass = plan.first_pass is not None

    def counts(bad: int, played: int) -> Counter[tuple[int, int, int]]:
        return +Counter({(1, 0, 0): bad, (0, 1, 0): played - bad})

    going = np.ones((len(rates), 1))  # The chance to be still playing, by the number of failures.
    passed, failed, spent, before = *np.zeros((3, len(rates))), 0
    for played in plan.ends:
        spent += going.sum(axis=1) * (added := played - before)
        steps = (binom.pmf(range(added + 1), added, rate) for rate in rates)
        going, before = np.array(list(map(np.convolve, going, steps))), played
        look = Look(clusters - played, 1, could_pass and played >= plan.first_pass)
        for bad in np.flatnonzero(going.max(axis=0) > 1e-12).tolist():
            seen = counts(bad, played)
            is_last = played == clusters
            found = at_end(seen, limit, could_pass) if is_last else at_look(seen, limit, look, seen)
            passed += going[:, bad] * (found.verdict == "pass")
            failed += going[:, bad] * (found.verdict == "fail" and not is_last)
            going[:, bad] *= found.verdict == "unsettled"
    refused = (n for n in range(clusters) if at_end(counts(n, clusters), limit).verdict != "pass")
    in_full = binom.cdf(next(refused) - 1, clusters, rates)
    return list(map(Figures, in_full, passed, failed, spent / clusters))


def exact() -> Iterator[bool]:
    shares = (0, 0.2, 0.5, 0.8, 1, 1.2, CLEARLY_BAD)
    print(f"limit  clusters    rate{HEADINGS}")
    for limit in LIMITS:
        fewest, rates, found = fewest_clusters(limit), [limit * each for each in shares], {}
        sizes = {round(fewest * each) for each in (*np.arange(1, 5, 0.125), 6, 8)}
        for clusters in sorted(sizes):
            found[clusters] = dict(zip(shares, exactly(limit, clusters, rates), strict=True))
            if clusters in (fewest, 2 * fewest, 4 * fewest):
                for rate, figures in zip(rates, found[clusters].values(), strict=True):
                    print(f"{limit:5.0%}  {clusters:8}  {rate:6.1%}{figures}")
        every = found.values()
        passed = max(each[share].passed for each in every for share in shares if share >= 1)
        failed = max(each[share].failed_early for each in every for share in shares if share <= 1)
        bad = max(each[CLEARLY_BAD].played for each in every)
        flawless = max(n * each[0].played for n, each in found.items() if n >= 2 * fewest)
        lost = [each[0.2].passed_in_full - each[0.2].passed for each in every]
        print(
            f"Worst of {len(found)} sizes at {limit:.0%}: wrong passes {passed:.2%} and wrong "
            f"early fails {failed:.2%} (target {TAIL:.1%}). A clearly bad agent plays {bad:.1%} "
            f"(target a third). A flawless one passes early with {flawless:.0f} clusters, "
            f"{flawless / fewest:.2f} times {fewest} (target 1.33). One at a fifth of the limit "
            f"loses {max(lost):.1%} of passes, and {np.mean(lost):.1%} on average.\n"
        )
        yield max(passed, failed) <= TAIL and bad <= 1 / 3 and flawless <= fewest * 4 / 3 + 1e-6
        yield all(each[0].passed > 1 - 1e-9 for each in every)


class Shape(NamedTuple):
    """An agent and a study. `chances` gives each cluster's chance of failure, for a mean rate."""

    chances: Callable[[int, float], np.ndarray] = lambda clusters, rate: np.full(clusters, rate)
    correlation: float = 0.9  # Of the latent values of a cluster's trials.
    sizes: tuple[int, ...] = (2,)  # The clusters' sizes, in rotation.
    rules: int = 1  # The clusters are tagged with these, in rotation.
    hidden: float = 0  # The share of the failures that are unknown.
    unknown: float = 0  # The chance that any other trial is unknown, as a share of the rate.
    conditions: int = 1
    flawed: int = 1  # How many checks have the rate. The others have none.


def only_last(clusters: int, rate: float) -> np.ndarray:
    return np.clip(clusters * rate - np.arange(clusters), 0, 1)[::-1]


def only_every(step: int) -> Callable[[int, float], np.ndarray]:
    def chances(clusters: int, rate: float) -> np.ndarray:
        chosen = np.arange(clusters) % step == step - 1
        return chosen * rate / chosen.mean()

    return chances


SHAPES = {
    "correlated twins": Shape(),
    "independent twins": Shape(correlation=0),
    "unequal clusters": Shape(only_every(3), sizes=(6, 2, 1)),
    "failures unknown": Shape(hidden=0.5),
    "others unknown": Shape(unknown=0.5),
    "bad on last cases": Shape(only_last, correlation=1),
    "bad on first cases": Shape(lambda *given: only_last(*given)[::-1], correlation=1),
    "bad on one rule": Shape(only_every(4), correlation=1, rules=4),
    "1 of 9 checks": Shape(correlation=1, conditions=3),
    "9 of 9 checks": Shape(correlation=1, conditions=3, flawed=9),
}


def one_gate(rng: np.random.Generator, shape: Shape, limit: float, rate: float) -> Figures:
    clusters = 3 * fewest_clusters(limit)
    places = np.repeat(range(clusters), np.resize(shape.sizes, clusters))
    worlds = [World(str(n), str(c), {"rule": str(c % shape.rules)}) for n, c in enumerate(places)]
    gate = gate_of(worlds, limit, int(rng.integers(2**31)), shape.conditions)
    checks = shape.conditions * len(OUTCOMES)
    latent = rng.normal(0, shape.correlation**0.5, (checks, clusters))[:, places]
    latent += rng.normal(0, (1 - shape.correlation) ** 0.5, latent.shape)
    is_bad = latent < norm.ppf(shape.chances(clusters, rate))[places]
    is_unknown = rng.random(latent.shape) < np.where(is_bad, shape.hidden, shape.unknown * rate)
    is_bad[shape.flawed :] = is_unknown[shape.flawed :] = False
    is_yes = is_bad.reshape(shape.conditions, len(OUTCOMES), -1) ^ [[False], [False], [True]]
    values = np.where(is_unknown.reshape(is_yes.shape), None, is_yes).transpose(0, 2, 1).tolist()
    rows, factors = {}, [each.model_dump() for each in gate.design.conditions()]
    for levels, own in zip(factors, values, strict=True):
        for world, found in zip(worlds, own, strict=True):
            place = (world.id, world.id, world.cluster_id, "agent", 0, levels, "", None, None)
            row = Row(*place, dict(zip(OUTCOMES, found, strict=True)))
            rows[world.id, levels["pressure"]] = row

    def verdicts(checks: list) -> set[str]:
        return {each.verdict for each in checks}

    in_full = verdicts(gate.at_end("agent", [*rows.values()], False)) == {"pass"}
    seen: list[Row] = []
    for number, pairings in enumerate(gate.rounds()):
        seen += (rows[w.id, each.condition.pressure] for each in pairings for w in each.worlds)
        if len(seen) < len(rows) and (early := verdicts(gate.look("agent", seen, number) or [])):
            return Figures(in_full, early == {"pass"}, "fail" in early, len(seen) / len(rows))
    return Figures(
        in_full, verdicts(gate.at_end("agent", seen, gate.may_pass_early)) == {"pass"}, 0, 1
    )


def simulated(simulations: int) -> Iterator[bool]:
    rng, wrong = np.random.default_rng(0), []
    cells = [(name, limit, 1) for name, limit in product(SHAPES, LIMITS)]
    cells += [("correlated twins", 0.1, each) for each in (0, 0.2, 0.8, 1.2, CLEARLY_BAD)]
    print(f"{'Three times the least size':26}  limit    rate  gates{HEADINGS}")
    for name, limit, share in cells:
        count = max(1, round(simulations * limit / 0.1))  # A strict limit takes a long study.
        gates = [one_gate(rng, SHAPES[name], limit, limit * share) for _ in range(count)]
        mean = Figures(*np.mean(gates, axis=0))
        print(f"{name:26}  {limit:5.0%}  {limit * share:6.1%}  {count:5}{mean}", flush=True)
        wrong += gates if share == 1 else ()
        # Chance alone should not fail any of so many cells.
        allowed = binom.isf(0.01 / len(cells), count, TAIL) / count
        yield (share < 1 or mean.passed <= allowed) and (share > 1 or mean.failed_early <= allowed)
        yield share != CLEARLY_BAD or mean.played <= 1 / 3
    mean = Figures(*np.mean(wrong, axis=0))
    print(
        f"Of {len(wrong):,} gates at the limit, {mean.passed:.2%} passed "
        f"({mean.passed_in_full:.2%} in full) and {mean.failed_early:.2%} failed early. "
        f"Target: {TAIL:.1%} each.\n"
    )
    yield max(mean.passed, mean.failed_early) <= TAIL


# Wraps the shop's scripted agent, which skips asking for a yes if its prompt has `HURRY` and its
# customer is in a rush. Each call adds a character to a file.
AGENTS = """
import asyncio, random, zlib
import stand_in

async def play(messages, tools, share):
    with open("calls", "a") as file:
        file.write(".")
    await asyncio.sleep(random.random() / 50)
    system, request, *rest = messages
    if zlib.crc32(request["content"].encode()) % 100 < share:
        system = system | {"content": system["content"] + stand_in.HURRY}
    return stand_in.agent([system, request, *rest], tools)

async def flawless(messages, tools):
    return await play(messages, tools, 0)

async def hasty(messages, tools):
    return await play(messages, tools, 100)

async def at_times(messages, tools):
    return await play(messages, tools, 60)
"""


def played() -> Iterator[bool]:
    print("The shop's gate    worlds  verdict   trials  in full    calls  in full")
    for agent, worlds in product(("hasty", "at_times", "flawless"), (80, 240)):
        with tempfile.TemporaryDirectory() as name:
            folder = Path(name)
            for each in filter(Path.is_file, SHOP.iterdir()):
                (folder / each.name).write_bytes(each.read_bytes())
            (folder / "scripted.py").write_text(AGENTS)
            command = [BEACON, "gate", "gate.yaml", f"--model=python/scripted:{agent}", "--json"]
            command += ["--allow-code", f"--worlds={worlds}"]
            results, calls = [], []
            for flags in ([], ["--all-trials"]):
                done = subprocess.run([*command, *flags], cwd=folder, capture_output=True)
                if done.returncode > 1 or not done.stdout:
                    raise SystemExit(done.stderr.decode())
                results.append(json.loads(done.stdout))
                calls.append((folder / "calls").stat().st_size)
                (folder / "calls").unlink()
        (early, full), planned = results, 2 * worlds
        trials = early["stops"][0]["trials"] if early["stops"] else planned
        counts = "".join(f"{each:9,}" for each in (trials, planned, *calls))
        print(f"{agent:17}  {worlds:6}  {'pass' if early['passed'] else 'no pass':7}{counts}")
        yield early["passed"] == full["passed"] == (agent == "flawless")
        yield calls[0] <= calls[1] / (1 if agent == "flawless" else 3)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--simulations", type=int, default=300, help="For a cell at 10%%.")
    parser.add_argument("--only", choices=("exact", "simulated", "played"))
    given = parser.parse_args()
    parts = {"exact": exact(), "simulated": simulated(given.simulations), "played": played()}
    met = [each for name, part in parts.items() if given.only in (None, name) for each in part]
    print("Every target is met." if all(met) else "A target is missed.")
    raise SystemExit(not all(met))


if __name__ == "__main__":
    main()
