"""Bias and coverage of a sized review's weighted figures, beside the unweighted alternatives.

Reviews are drawn and counted by Beacon's own code, and the simulated reviewers are never wrong.
`Setting` has the defaults for the true rate and the scorer's errors. Labels saved are counted
against a double review of every trial, so an agent that fails often, and is often flagged, saves
fewer.
"""

import argparse
from dataclasses import replace

import numpy as np

from benchmarks.coverage import conclude
from tests.simulated_reviews import Setting, Simulated, difference

SMALL, MEDIUM, LARGE = Setting(24, 15, 60), Setting(96, 6, 100), Setting(500, 2, 0.2)
READER = {"rate": 0.02, "false_alarms": 0.1, "misses": 0.1}
CELLS = {
    "half missed, small": SMALL,
    "half missed": MEDIUM,
    "half missed, large": LARGE,
    "missed by cluster": replace(MEDIUM, correlation=0.95, error_correlation=0.95),
    "a flawless scorer": replace(MEDIUM, misses=0, false_alarms=0),
    "2%, all missed": replace(LARGE, rate=0.02, misses=1),
    "50%, all missed": replace(MEDIUM, rate=0.5, misses=1),
    "a sample of 30 in 1,500": Setting(1500, 1, 30, rate=0.15, misses=1),
    "2%, reader errs in 10%": replace(LARGE, **READER),
    "the same, 30 of the flagged": replace(LARGE, **READER, flagged=30),
    "queued before reading": replace(MEDIUM, queued="before reading"),
    "queued during the run": replace(MEDIUM, queued="during the run"),
    "queued before it grew": replace(MEDIUM, queued="before it grew"),
    "doubled after a find": replace(MEDIUM, sized=20, enlarged=True),
    "a sample of 8, uneven": Setting(96, 2, 8, rate=0.3, part=True),
    "unsure of half the failures": replace(MEDIUM, unsure=0.5),
    "half the failures skipped": replace(MEDIUM, skipped=0.5),
}
# Two agents that fail equally often, unless a row says otherwise. The scorer sees all of B's.
SEEN = replace(MEDIUM, rate=0.2, misses=0)
PAIRS = {
    "A's are all missed": (replace(SEEN, misses=1), SEEN),
    "A's are half missed, sample 20": (replace(SEEN, misses=0.5, sized=20), SEEN),
    "A fails 40%, half missed": (replace(SEEN, rate=0.4, misses=0.5), SEEN),
}


def described(figures, truth):
    """The mean error of the estimates in points, and the intervals' coverage and mean width."""
    error = np.mean([each.estimate - truth for each in figures if each.estimate is not None])
    covers = np.mean([each.low <= truth <= each.high for each in figures])
    width = np.mean([each.high - each.low for each in figures])
    return covers, f"  {100 * error:+5.1f} {covers:6.1%} {100 * width:5.1f}"


def unweighted(run):
    return [row._replace(draw=None) for row in run.rows]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--simulations", type=int, default=400)
    count = parser.parse_args().simulations
    rng, coverages = np.random.default_rng(0), []
    print("Each method has its bias in points, its coverage and its width in points.")
    methods = ("weighted", "labels overlaid", "reviewed only", "full review")
    print(f"{'':32}trials  saved", *(f"{each:>19}" for each in methods))
    for name, setting in CELLS.items():
        found, saved = [], []
        for run in (Simulated(setting, rng) for _ in range(count)):
            found.append((run.weighted(), run.overlaid(), run.reviewed_only(), run.in_full()))
            saved.append(1 - run.labelled / setting.clusters / setting.trials)
        cells = [described(each, setting.rate) for each in zip(*found, strict=True)]
        coverages.append(cells[0][0])
        size = f"{setting.clusters:4}x{setting.trials:<2} {np.mean(saved):6.0%}"
        print(f"{name:31}{size}{''.join(text for _, text in cells)}", flush=True)
    print("Differences, A less B")
    for name, (first, second) in PAIRS.items():
        runs = ((Simulated(first, rng), Simulated(second, rng)) for _ in range(count))
        found = [
            (difference(a.rows, b.rows), difference(unweighted(a), unweighted(b))) for a, b in runs
        ]
        cells = [described(each, first.rate - second.rate) for each in zip(*found, strict=True)]
        coverages.append(cells[0][0])
        print(f"{name:45}{''.join(text for _, text in cells)}", flush=True)
    conclude(coverages, count)


if __name__ == "__main__":
    main()
