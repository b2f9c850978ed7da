"""The planner's power beside that of simulated studies of the size that it asks for.

The designs cross three pairs of rates, three kinds of repetition, twins that are independent or of
which only one can fail, and a power of 50% or 80%. Their pilots are large. With 1,000 studies each,
a simulated power has a standard error of up to 1.6 points.
"""

from itertools import product

from beaconlab.stats.power import least, power
from tests.simulated_studies import Worlds

RATES = ((0.02, 0.07), (0.2, 0.35), (0.3, 0.1))
STUDIES = 1000


def gap(rates, alike, repetitions, opposed, wanted):
    worlds = Worlds(alike, repetitions, opposed)
    spread = worlds.pilot(rates[0], clusters=20_000)
    clusters = least(lambda n: power(spread, rates, repetitions, n) >= wanted)
    planned = power(spread, rates, repetitions, clusters)
    found = worlds.power(clusters, rates, STUDIES)
    print(rates, alike, repetitions, opposed, clusters, f"{planned:.3f} {found:.3f}", flush=True)
    return float(abs(found - planned))


def main():
    print("rates, correlation, repetitions, opposed twins, clusters, planned, simulated")
    shapes = ((0.5, 1), (0.1, 5), (0.7, 5))
    designs = product(RATES, shapes, (False, True), (0.5, 0.8))
    gaps = [gap(rates, *shape, opposed, wanted) for rates, shape, opposed, wanted in designs]
    print(
        f"Over {len(gaps)} designs the gap is {sum(gaps) / len(gaps) * 100:.1f} points on average, "
        f"and {max(gaps) * 100:.1f} at most. Target: 5."
    )
    raise SystemExit(max(gaps) > 0.05)


if __name__ == "__main__":
    main()
