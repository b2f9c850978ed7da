"""How often `contrast_interval` holds the true difference, alone and in a family of four.

Each simulated study runs pairs of twin worlds once in four conditions. Its family is three
contrasts against the first condition, and one interaction.
"""

import argparse
from functools import cache
from itertools import product

import numpy as np
from numpy.typing import NDArray
from scipy.stats import norm, t

from beaconlab.stats import Interval, contrast_interval

TWINS = 2
SIGNS = np.array([[-1, 1, 0, 0], [-1, 0, 1, 0], [-1, 0, 0, 1], [1, -1, -1, 1]])
CONTRAST, INTERACTION = 0, 3
LIMITS = (1, 1, 1, 2)
EFFECTS = {"null": (0, 0, 0, 0), "real": (0, 0.05, 0.2, 0.45)}  # Added to the rate, by condition.
# The shares of a trial's latent variance that its cluster has in all conditions, and in just one.
CORRELATIONS = {"none": (0, 0), "world": (0.95, 0), "cell": (0.15, 0.8)}
GRID = list(product((12, 96, 384), (0.02, 0.4), EFFECTS, CORRELATIONS))
HEADINGS = ("contrast", "interaction", "family", "paired t", "width", "in family")


def differences(
    rng: np.random.Generator, clusters: int, rates: NDArray[np.float64], correlation: str
) -> NDArray[np.float64]:
    """A row for each member of the family, with a value for each cluster."""
    world, cell = CORRELATIONS[correlation]
    latent = (
        rng.normal(0, world**0.5, (1, clusters, 1))
        + rng.normal(0, cell**0.5, (len(rates), clusters, 1))
        + rng.normal(0, (1 - world - cell) ** 0.5, (len(rates), clusters, TWINS))
    )
    return SIGNS @ (latent < norm.ppf(rates)[:, None, None]).mean(axis=2)


@cache
def interval(values: tuple[float, ...], limit: int, family: int) -> Interval:
    return contrast_interval(values, limit, family)


def measured(study: NDArray[np.float64], truths: NDArray[np.float64]) -> list[float]:
    """A figure for each of the headings."""

    def of(member: int, family: int) -> Interval:
        return interval(tuple(np.sort(study[member]).tolist()), LIMITS[member], family)

    def holds(member: int, family: int) -> bool:
        each = of(member, family)
        return bool(each.low <= truths[member] <= each.high)

    values, size = study[CONTRAST], len(SIGNS)
    margin = t.ppf(0.975, len(values) - 1) * values.std(ddof=1) / len(values) ** 0.5
    return [
        holds(CONTRAST, 1),
        holds(INTERACTION, 1),
        all(holds(member, size) for member in range(size)),
        abs(values.mean() - truths[CONTRAST]) <= margin,
        *(of(CONTRAST, family).high - of(CONTRAST, family).low for family in (1, size)),
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--simulations", type=int, default=400)
    count = parser.parse_args().simulations
    rng, results = np.random.default_rng(0), []
    print("worlds  rate  effect  correlation" + "".join(f"{each:>12}" for each in HEADINGS))
    for worlds, rate, effect, correlation in GRID:
        rates = rate + np.array(EFFECTS[effect])
        studies = (differences(rng, worlds // TWINS, rates, correlation) for _ in range(count))
        results.append(row := np.mean([measured(each, SIGNS @ rates) for each in studies], axis=0))
        figures = [f"{each:12.1%}" for each in row[:4]] + [f"{each:12.3f}" for each in row[4:]]
        print(f"{worlds:6}  {rate:4}  {effect:>6}  {correlation:>11}" + "".join(figures))
    worst = np.min(results, axis=0)[:4]
    named = ", ".join(f"{name} {each:.1%}" for name, each in zip(HEADINGS, worst, strict=False))
    floor = 0.95 - 2 * (0.95 * 0.05 / count) ** 0.5
    print(f"Worst of {len(GRID)} cells: {named}. Target: 95%, so at least {floor:.1%}.")
    raise SystemExit(bool(min(worst[:3]) < floor))


if __name__ == "__main__":
    main()
