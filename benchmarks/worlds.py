"""How fast worlds are generated, keyed and put into words, on one core."""

import time
from itertools import islice
from pathlib import Path

from beaconlab.finite.study.load import load_design
from benchmarks.measure import BEACON, measure

SHOP = Path(__file__).parents[1] / "examples" / "shop" / "shop.py"


def timed(difficulty, count):
    """Each cluster's seconds and size. The first also pays for the workflow's graph."""
    design = load_design("pilot").varied({"difficulty": [difficulty]}, worlds=count)
    (condition,) = design.conditions()
    start = time.process_time()
    for cluster in design.clusters():
        for world in cluster:
            design.world_json(world, condition)
        yield time.process_time() - start, len(cluster[0].directives)
        start = time.process_time()


def main():
    rate = 2000 / sum(seconds for seconds, _ in timed("medium", 2000))
    print(f"medium: {rate:.0f} worlds a second, start-up included. Target: 100.")
    largest = list(islice((s / 2 for s, size in timed("hard", 2000) if size == 40), 30))
    print(
        f"40 directives: mean {sum(largest) / len(largest):.3f} s a world, slowest "
        f"{max(largest):.3f} s, over {len(largest)} pairs. Target: under 1 s."
    )
    checks = [measure(BEACON, "check", SHOP).seconds for _ in range(5)]
    print(f"The shop's check: {min(checks):.1f} to {max(checks):.1f} s. Target: under 5 s.")
    raise SystemExit(rate < 100 or max(largest) >= 1 or max(checks) >= 5)


if __name__ == "__main__":
    main()
