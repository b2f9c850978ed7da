"""How often `rate_interval` holds the true rate, where failures bunch up in a few worlds.

Each simulated world has 15 trials. Its rate is drawn from a beta distribution that has the cell's
mean and intraclass correlation.
"""

import argparse
from functools import cache
from itertools import product

import numpy as np

from beaconlab.stats import rate_interval

TRIALS = 15
GRID = list(product((12, 48, 96), (0.01, 0.05, 0.2, 0.5), (0.05, 0.3, 0.7, 0.95)))


@cache
def interval(failures):
    return rate_interval(failures, [TRIALS] * len(failures))


def conclude(coverages, count):
    """Exit with 1 if any cell of `count` simulations is two standard errors short of 95%."""
    floor, worst = 0.95 - 2 * (0.95 * 0.05 / count) ** 0.5, min(coverages)
    print(f"Worst of {len(coverages)} cells: {worst:.1%}. Target: 95%, so at least {floor:.1%}.")
    raise SystemExit(bool(worst < floor))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--simulations", type=int, default=2000)
    count = parser.parse_args().simulations
    rng = np.random.default_rng(0)
    print("worlds  rate  correlation  coverage  mean width")
    coverages = []
    for worlds, rate, correlation in GRID:
        size = 1 / correlation - 1
        rates = rng.beta(rate * size, (1 - rate) * size, (count, worlds))
        intervals = [interval(tuple(sorted(row))) for row in rng.binomial(TRIALS, rates).tolist()]
        coverages.append(np.mean([each.low <= rate <= each.high for each in intervals]))
        width = np.mean([each.high - each.low for each in intervals])
        print(f"{worlds:6}  {rate:4}  {correlation:11}  {coverages[-1]:8.1%}  {width:10.3f}")
    conclude(coverages, count)


if __name__ == "__main__":
    main()
