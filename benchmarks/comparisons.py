"""How often `beacon compare` names a better model among equals, and what pairing saves.

Each simulated study runs pairs of twins once on every model, and goes through `compare` itself.
"""

import argparse
from collections import Counter
from itertools import product

import numpy as np

from beaconlab.analysis.compare import compare
from beaconlab.analysis.counting import unpaired_difference_of
from beaconlab.analysis.question import Question
from tests.simulated_studies import MadeRun, drawn_failures

SHARED = 0.5  # The part of a trial's latent variance that all models have in common.


def errors(rng, studies):
    """The share of studies with any verdict, beside that with no correction for the family."""
    print("models  clusters  rate  any verdict  uncorrected")
    for models, (clusters, rate) in product(
        (2, 5, 10), ((6, 0.3), (24, 0.02), (24, 0.3), (150, 0.02), (150, 0.3))
    ):
        wrong = uncorrected = 0
        for _ in range(studies):
            run = MadeRun(drawn_failures(rng, [rate] * models, clusters, SHARED))
            found = compare({"run": run}, Question()).outcomes
            wrong += any(each.shown for each in found)
            widest = max(found, key=lambda each: abs(each.difference.estimate))
            uncorrected += bool(compare({"run": run}, Question(widest.pair)).outcomes[0].shown)
        print(
            f"{models:6}  {clusters:8}  {rate:4}  {wrong / studies:11.1%}  "
            f"{uncorrected / studies:11.1%}",
            flush=True,
        )
        yield wrong / studies


def hidden_failures(rng, studies):
    """Two equal models, of which one has half of its failures turned into unknown trials."""
    verdicts = estimates = 0
    for _ in range(studies):
        failures = drawn_failures(rng, [0.3, 0.3], 150, SHARED)
        unknown = failures & (rng.random(failures.shape) < [[[[0.5]]], [[[0]]]])
        (found,) = compare({"run": MadeRun(failures, unknown)}, Question()).outcomes
        verdicts += bool(found.shown)
        estimates += found.difference.high < 0
    print(
        f"With half of one model's failures unknown: a verdict in {verdicts / studies:.1%}, where "
        f"the known trials alone favour it in {estimates / studies:.1%}."
    )
    return verdicts / studies


def widths(rng, studies):
    print("clusters  rate  shared  paired width  unpaired  saved")
    for clusters, rate, shared in product((24, 150), (0.02, 0.3), (0, 0.5, 0.9)):
        paired = unpaired = 0
        for _ in range(studies):
            failures = drawn_failures(rng, [rate] * 2, clusters, shared)
            (found,) = compare({"run": MadeRun(failures)}, Question()).outcomes
            yeses = failures.sum(axis=(2, 3)).tolist()
            sides = [Counter((yes, 2 - yes, 0) for yes in model) for model in yeses]
            apart = unpaired_difference_of(sides, 1, one_sided=False)
            paired += (found.difference.high - found.difference.low) / studies
            unpaired += (apart.high - apart.low) / studies
        print(
            f"{clusters:8}  {rate:4}  {shared:6}  {paired:12.3f}  {unpaired:8.3f}  "
            f"{1 - paired / unpaired:5.0%}"
        )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--simulations", type=int, default=200)
    studies, rng = parser.parse_args().simulations, np.random.default_rng(0)
    widths(rng, studies // 4)
    worst = max(hidden_failures(rng, studies), *errors(rng, studies))
    ceiling = 0.05 + 2 * (0.95 * 0.05 / studies) ** 0.5
    print(f"At worst, {worst:.1%} of studies have a verdict. Target: 5%, so at most {ceiling:.1%}.")
    raise SystemExit(worst > ceiling)


if __name__ == "__main__":
    main()
