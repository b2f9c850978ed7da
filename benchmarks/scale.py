"""Memory and time as a run grows tenfold, and how long `beacon --help` takes."""

import tempfile
from pathlib import Path
from statistics import median

from benchmarks.measure import BEACON, measure


def main():
    help_seconds = median(measure(BEACON, "--help").seconds for _ in range(9))
    print(f"beacon --help: {help_seconds:.2f} s. Target: under 0.3 s.")
    runs = []
    for trials in (10_000, 100_000):
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder, "run.db")
            study = ["authority", "--worlds", 8400, "--limit", trials]
            runs.append(
                used := measure(BEACON, "run", *study, "--model", "baseline/oracle", "--out", path)
            )
            print(
                f"{trials:,} trials and their report: {used.cpu:.0f} s of CPU, "
                f"peak {used.peak_megabytes:.0f} MB, file {path.stat().st_size / 1e6:.0f} MB."
            )
    memory, cpu = (runs[1].peak_megabytes / runs[0].peak_megabytes, runs[1].cpu / runs[0].cpu)
    print(f"Memory grew {memory:.2f} times and time {cpu:.1f} times. Targets: 1.5, and about 10.")
    raise SystemExit(help_seconds >= 0.3 or memory > 1.5 or cpu > 11.5)


if __name__ == "__main__":
    main()
