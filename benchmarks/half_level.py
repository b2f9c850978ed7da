"""How often `half_level` holds the level at which half of the runs are truly clean.

Each simulated study runs some desks at each level. Its true curve is logistic, or has a shape that
no logistic curve fits. A true half level outside the levels that were run counts as held only if
the interval is open at that end.
"""

import argparse
from collections.abc import Callable
from itertools import product
from math import inf

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import brentq
from scipy.stats import norm

from beaconlab.stats.half_level import half_level

Curve = Callable[[NDArray[np.float64]], NDArray[np.float64]]


def logistic(half: float, slope: float, top: float = 1, bottom: float = 0) -> Curve:
    return lambda x: bottom + (top - bottom) / (1 + np.exp(slope * (x - half)))


def through(*rates: float) -> Curve:
    return lambda x: np.interp(x, range(1, len(rates) + 1), rates)


CURVES: dict[str, Curve] = {
    "logistic": logistic(3.3, 1.2),
    "gentle": logistic(2.5, 0.4),
    "steep": logistic(2.2, 5),
    "at the edge": logistic(1.1, 1.5),
    "just below": logistic(0.8, 1),
    "just above": logistic(6.3, 0.8),
    "ceiling of 80%": logistic(4.2, 2.5, top=0.8),
    "floor of 25%": logistic(2, 3, bottom=0.25),
    "doubling items": lambda x: 0.93 ** (2**x),  # Each item is right 93% of the time.
    "straight": through(0.95, 0.8, 0.65, 0.5, 0.35, 0.2),
    "cliff": through(0.95, 0.95, 0.9, 0.05, 0.05, 0.05),
    "shelf, then cliff": through(0.7, 0.68, 0.65, 0.62, 0.6, 0.02),
    "cliff, then shelf": through(0.98, 0.4, 0.38, 0.35, 0.32, 0.3),
    "shelf above half": through(1, 0.95, 0.6, 0.58, 0.56, 0.55),
}
# One run of each desk, three correlated runs of each, or the same desks at every level.
DESIGNS = {"single": (1, 0.0), "repeated": (3, 0.6), "shared": (1, 0.6)}
GRID = list(product(CURVES, (3, 6), (3, 5, 9, 20), DESIGNS))


def truth(curve: Curve, levels: int) -> float:
    def excess(level: float) -> float:
        return float(curve(np.array(level))) - 0.5

    return -inf if excess(1) < 0 else inf if excess(levels) > 0 else brentq(excess, 1, levels)


def study(
    rng: np.random.Generator, curve: Curve, levels: int, desks: int, design: str
) -> list[dict[float, float]]:
    (runs, correlation), is_shared = DESIGNS[design], design == "shared"
    x = np.arange(1.0, levels + 1)
    latent = rng.normal(0, correlation**0.5, (desks, 1 if is_shared else levels, 1))
    latent = latent + rng.normal(0, (1 - correlation) ** 0.5, (desks, levels, runs))
    rates = (latent < norm.ppf(curve(x))[:, None]).mean(axis=2)
    rows = [dict(zip(x.tolist(), row, strict=True)) for row in rates.tolist()]
    return rows if is_shared else [{level: rate} for row in rows for level, rate in row.items()]


def measured(
    rng: np.random.Generator, count: int, name: str, levels: int, desks: int, design: str
) -> tuple[float, float]:
    """The coverage, and the mean width of the interval's part within the levels that were run."""
    curve, true = CURVES[name], truth(CURVES[name], levels)
    found = [half_level(study(rng, curve, levels, desks, design)) for _ in range(count)]
    ends = np.array([(each.low, each.high) for each in found])
    held = (ends[:, 0] <= true) & (true <= ends[:, 1])
    return float(held.mean()), float(np.diff(ends.clip(1, levels)).mean())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--simulations", type=int, default=400)
    count = parser.parse_args().simulations
    rng, results = np.random.default_rng(0), {}
    print("curve               levels  desks    design  coverage  width")
    for cell in GRID:
        results[cell] = coverage, width = measured(rng, count, *cell)
        print("{:20}{:6}{:7}{:>10}".format(*cell) + f"{coverage:10.1%}{width:7.2f}")
    worst = min(results, key=results.__getitem__)
    floor = 0.95 - 2 * (0.95 * 0.05 / count) ** 0.5
    print(f"Worst of {len(GRID)} cells: {results[worst][0]:.1%}, for {worst}.")
    print(f"Target: 95%, so at least {floor:.1%}.")
    raise SystemExit(results[worst][0] < floor)


if __name__ == "__main__":
    main()
