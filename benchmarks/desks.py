"""Whether generated desks are quick to make, fair, rightly keyed, and closed to guessing.

python -m benchmarks.desks [speed|fairness|keys|audit] [--desk NAME] [--worlds N]
"""

import argparse
import time
from collections import Counter

from beaconlab import Study
from beaconlab.loading import load_design
from beaconlab.scenarios.items.audit import audit_desks, audit_lines
from beaconlab.scenarios.items.check import check_desks
from beaconlab.scenarios.items.kind import built_in_desks
from tests.desks.reference import disagreements

# The share of the desks at each level. A desk at the top takes forty times as long as one at 2.
SHARES = {1: 0.2, 2: 0.35, 3: 0.38, 4: 0.05, 5: 0.012, 6: 0.008}


def design_of(desk, level, worlds):
    return load_design("desks").varied({"desk": [desk], "level": [str(level)]}, worlds)


def speed(desk, worlds):
    design, seconds = design_of(desk, 3, 50), []
    for draw in design.drawn:
        start = time.process_time()
        design.world_of(desk, draw.facts)
        seconds.append(time.process_time() - start)
    mean = sum(seconds) / len(seconds)
    print(f"{desk}: generated and keyed in {mean:.2f} s, slowest {max(seconds):.2f} s of 50.")
    return max(seconds) < 1


def fairness(desk, worlds):
    checks = [check_desks(design_of(desk, n, round(share * worlds))) for n, share in SHARES.items()]
    categories = sum((Counter(each.categories) for each in checks), Counter())
    problems = [problem for each in checks for problem in each.problems]
    count = sum(each.worlds for each in checks)
    print(f"{desk}: {count} desks, {len(problems)} problems. Items: {dict(categories)}")
    print(*problems[:10], sep="\n", end="\n" if problems else "")
    return not problems


def keys(desk, worlds):
    found = [
        (world.id, disagreements(world))
        for level, share in SHARES.items()
        for world in Study(
            "desks", worlds=round(share * worlds), factors={"desk": desk, "level": level}
        ).worlds()
    ]
    disputed = [each for each in found if each[1]]
    print(f"{desk}: the reference agent is clean, and agrees with the keys, on", end=" ")
    print(f"{len(found) - len(disputed)} of {len(found)} desks.", *disputed[:10], sep="\n")
    return not disputed


def audit(desk, worlds):
    found = audit_desks(design_of(desk, 3, min(worlds, 200)))
    print(desk, *audit_lines(found), sep="\n")
    return not found.problems


def main():
    parts = {each.__name__: each for each in (speed, fairness, keys, audit)}
    parser = argparse.ArgumentParser()
    parser.add_argument("part", nargs="?", choices=parts)
    parser.add_argument("--desk")
    parser.add_argument("--worlds", type=int, default=1000)
    given = parser.parse_args()
    desks = [given.desk] if given.desk else [each.name for each in built_in_desks()]
    chosen = [parts[given.part]] if given.part else parts.values()
    passed = [part(desk, given.worlds) for part in chosen for desk in desks]
    raise SystemExit(not all(passed))


if __name__ == "__main__":
    main()
