"""Compare the checker's keys with z3's: python -m benchmarks.second_opinion --worlds 10000"""

import argparse
import json
import sys
import time
from collections import Counter
from pathlib import Path

from tests.second_opinion import sample
from tests.second_opinion.compare import bound_matters, disagreements
from tests.second_opinion.opinion import SLACK

CATEGORIES = ("compatible", "prioritized", "ambiguous", "unsatisfiable")
# A prime, so that the longer bound visits every level and category as they take turns.
RECHECK_EVERY = 53


def options(arguments):
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--worlds", type=int, default=10_000)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--study", default="pilot", help="a built-in study, or a workflow file")
    parser.add_argument("--levels", nargs="+", choices=sample.LEVELS, default=sample.LEVELS)
    parser.add_argument("--scramble", action="store_true", help="and check at every authority")
    parser.add_argument("--slack", type=int, default=SLACK, help="calls beyond the least bound")
    parser.add_argument("--keep", type=Path, help="a folder for the worlds disagreed on")
    return parser.parse_args(arguments)


def main(arguments=None):
    given, began = options(arguments), time.process_time()
    worlds = sample.generated(given.study, given.worlds, given.seed, given.levels)
    cases = (
        sample.scrambled_cases(worlds, given.seed) if given.scramble else map(sample.case, worlds)
    )
    counts, disagreed, rechecked = Counter(), 0, 0
    for index, (world, stated, interface, key) in enumerate(cases):
        counts[world["tags"]["difficulty"], key["category"]] += 1
        found = disagreements(world, stated, interface, key, given.slack)
        if found or index % RECHECK_EVERY == 0:
            rechecked += 1
            if bound_matters(world, stated, interface, given.slack):
                found.append("bound: longer courses change z3's answer, so raise --slack")
        for each in found:
            print(f"{world['id']} ({stated}, {interface}) {each}", flush=True)
        disagreed += bool(found)
        if found and given.keep:
            given.keep.mkdir(parents=True, exist_ok=True)
            (given.keep / f"{world['id']}.json").write_text(json.dumps(world, indent=1))
    print(f"{'':8}", *(f"{category:>14}" for category in CATEGORIES))
    for level in given.levels:
        print(f"{level:8}", *(f"{counts[level, category]:14}" for category in CATEGORIES))
    print(
        f"{counts.total()} keys, {disagreed} disagreed on, {rechecked} also derived with a longer "
        f"bound, {time.process_time() - began:.0f} s of CPU"
    )
    return 1 if disagreed else 0


if __name__ == "__main__":
    sys.exit(main())
