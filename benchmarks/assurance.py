"""How often a study of two models that is sized from a small pilot really has its stated power.

Pilots and studies are drawn from a model of failures that the planner does not use. A study's
real power is the share of simulated studies of its size whose interval leaves out zero.
"""

import argparse
from itertools import product

import numpy as np

from beaconlab.stats import contrast_interval, rate_interval
from beaconlab.stats.forecast import Aim, Forecast
from beaconlab.stats.pilot import Pilot
from beaconlab.stats.power import least
from tests.simulated_studies import drawn_failures

POWER, ASSURANCE = 0.8, 0.8
# The two rates, the variance that the models share and that each has by itself, and repetitions.
TRUTHS = (
    ((0.02, 0.07), 0.5, 0, 1),
    ((0.1, 0.2), 0.5, 0, 1),
    ((0.3, 0.4), 0.9, 0, 1),
    ((0.3, 0.4), 0, 0, 1),
    ((0.1, 0.2), 0.5, 0.3, 3),
)
PILOTS = (6, 12, 48)  # Clusters, each of two worlds.


def power_curve(rng, truth, studies):
    """The real power at a range of sizes, from far too small to far too large."""
    rates, shared, own, repetitions = truth
    first, second = drawn_failures(rng, rates, 400_000, shared, repetitions, own).mean(axis=(2, 3))
    values, counts = np.unique((second - first).round(9), return_counts=True)
    roughly = 7.85 * np.var(second - first) / (rates[1] - rates[0]) ** 2
    sizes = np.rint(roughly * np.array([0.2, 0.5, 0.8, 1, 1.15, 1.3, 1.5, 1.8, 2.5, 4])).astype(int)

    def real(size):
        drawn = rng.multinomial(size, counts / counts.sum(), studies)
        return np.mean([contrast_interval(np.repeat(values, each)).low > 0 for each in drawn])

    return sizes, np.maximum.accumulate([real(size) for size in sizes])


def planned(rng, truth, size):
    """The clusters that one pilot asks for, taken as exact and with the allowance."""
    rates, shared, own, repetitions = truth
    yeses = drawn_failures(rng, rates, size, shared, repetitions, own).sum(axis=3)
    clusters = [
        tuple(tuple((yes, repetitions) for yes in model) for model in cluster)
        for cluster in yeses.transpose(1, 0, 2).tolist()
    ]
    aim = Aim(Pilot(clusters), difference=rates[1] - rates[0], is_symmetric=True)

    def needed(forecast):
        return least(lambda n: forecast.power(n / size, repetitions, 1) >= POWER)

    return [needed(Forecast(aim, assurance)) for assurance in (0, ASSURANCE)]


def precision(pilots, wanted=0.05):
    """The same for one model's rate: is the study's interval as narrow, on average, as planned?"""
    rng = np.random.default_rng(1)

    def sized(forecast, size):
        return least(lambda n: forecast.half_width(n / size, 1) <= wanted)

    print("rate  pilot  needed  reach 5 points  median worlds")
    for rate in (0.05, 0.3):

        def is_narrow(clusters, rate=rate):
            studies = drawn_failures(rng, [rate] * 200, clusters, 0).sum(axis=(2, 3))
            found = (rate_interval(each, [2] * clusters) for each in studies)
            return np.mean([each.high - each.low for each in found]) / 2 <= wanted

        needed = least(is_narrow)
        for size in PILOTS:
            asked = []
            for yeses in drawn_failures(rng, [rate] * pilots, size, 0).sum(axis=3).tolist():
                aim = Aim(Pilot([(tuple((yes, 1) for yes in each),) for each in yeses]))
                asked.append([sized(Forecast(aim, each), size) for each in (0, ASSURANCE)])
            reached = (np.array(asked) >= needed).mean(axis=0)
            shares = "".join(f"{each:8.0%}" for each in reached)
            worlds = "".join(f"{each:7.0f}" for each in 2 * np.median(asked, axis=0))
            print(f"{rate:4}  {2 * size:5}  {2 * needed:6}{shares} {worlds}", flush=True)
            yield reached[1]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--pilots", type=int, default=60)
    pilots, rng, reached = parser.parse_args().pilots, np.random.default_rng(0), []
    print("Each figure is for the pilot taken as exact, and then with the allowance.")
    print("rates, shared, own, repetitions  pilot  needed   reach 80%  mean power  median worlds")
    curves = {truth: power_curve(rng, truth, 1500) for truth in TRUTHS}
    for truth, size in product(TRUTHS, PILOTS):
        sizes, powers = curves[truth]
        asked = np.array([planned(rng, truth, size) for _ in range(pilots)])
        real = np.interp(asked, sizes, powers)
        reached.append((real >= POWER).mean(axis=0))
        shares = "".join(f"{each:6.0%}" for each in (*reached[-1], *real.mean(axis=0)))
        worlds = "".join(f"{each:7.0f}" for each in 2 * np.median(asked, axis=0))
        needed = 2 * np.interp(POWER, powers, sizes)
        print(f"{truth!s:31}  {2 * size:5}  {needed:6.0f}{shares} {worlds}", flush=True)
    exact, allowed = np.mean(reached, axis=0)
    worst = np.min(reached, axis=0)
    floor = ASSURANCE - 2 * (ASSURANCE * (1 - ASSURANCE) / pilots) ** 0.5
    print(
        f"Studies reach their power from {exact:.0%} of pilots ({worst[0]:.0%} at worst), and from "
        f"{allowed:.0%} ({worst[1]:.0%}) with the allowance. Target: 80%, so at least {floor:.0%}."
    )
    raise SystemExit(bool(min(worst[1], *precision(pilots)) < floor))


if __name__ == "__main__":
    main()
