"""How often a rate corrected by review holds the true rate, where the reader often errs."""

import argparse
from dataclasses import replace

import numpy as np

from benchmarks.coverage import conclude
from tests.simulated_reviews import Setting, Simulated

SIZES = SMALL, MEDIUM, LARGE = Setting(24, 15, 60), Setting(96, 6, 150), Setting(500, 2, 400)
READERS = {
    "errs at random": {},
    "errs by cluster": {"error_correlation": 0.7},
    "false alarms only": {"false_alarms": 0.102, "misses": 0},
    "misses only": {"false_alarms": 0, "misses": 0.5},
}
GOOD = {"rate": 0.3, "false_alarms": 0.02, "misses": 0.02}
CELLS = [
    *((name, replace(size, **reader)) for name, reader in READERS.items() for size in SIZES),
    ("truth and errors by cluster", replace(MEDIUM, correlation=0.95, error_correlation=0.95)),
    ("queued before reading", replace(MEDIUM, queued="before reading")),
    ("queued during the run", replace(MEDIUM, queued="during the run")),
    ("part of the run, uneven", replace(MEDIUM, part=True)),
    ("half are severe", replace(SMALL, severe=0.5)),
    ("unsure of half the yeses", replace(MEDIUM, unsure=0.5)),
    ("rate 30%", replace(MEDIUM, rate=0.3)),
    ("rate 30%, by cluster", replace(SMALL, rate=0.3, correlation=0.7, error_correlation=0.7)),
    ("rate 30%, before reading", replace(MEDIUM, rate=0.3, queued="before reading")),
    ("rate 30%, tiny sample", Setting(96, 2, 12, rate=0.3, part=True)),
    ("rate 30%, 2% wrong", Setting(500, 2, 150, **GOOD)),
]
FOR_COMPARISON = 40  # Simulations of the other two intervals, which need less precision.


def coverage(intervals, rate):
    return np.mean([each.low <= rate <= each.high for each in intervals])


def width(intervals):
    return np.mean([each.high - each.low for each in intervals if each])


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--simulations", type=int, default=400)
    count = parser.parse_args().simulations
    rng = np.random.default_rng(0)
    print(f"{'':51}corrected{'':25}reader alone  review alone")
    print(f"{'':28}  trials  sample  given  covers   mean  width  covers  width{'width':>14}")
    coverages = []
    for name, setting in CELLS:
        runs = [Simulated(setting, rng) for _ in range(count)]
        given = [found for run in runs if (found := run.corrected())]
        naive = [run.naive() for run in runs[:FOR_COMPARISON]]
        alone = [run.without_reader() for run in runs[:FOR_COMPARISON]]
        coverages.append(coverage(given, setting.rate))
        print(
            f"{name:28} {setting.clusters:4}x{setting.trials:<2}  {setting.sample:6}"
            f"  {len(given) / count:5.0%}  {coverages[-1]:6.1%}"
            f"  {np.mean([each.estimate for each in given]):5.3f}  {width(given):5.3f}"
            f"  {coverage(naive, setting.rate):6.0%}  {width(naive):5.3f}  {width(alone):12.3f}",
            flush=True,
        )
    conclude(coverages, count)


if __name__ == "__main__":
    main()
