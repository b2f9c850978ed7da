"""Speed and memory of `beacon import`, on one core, as a log grows tenfold.

The log repeats the conversations of a file, each time under new ids. By default that is the shop
example. Give another, in JSON or JSON Lines, with its rules: `python -m benchmarks.logs LOG RULES`.
"""

import json
import os
import sys
import tempfile
from itertools import cycle, islice
from pathlib import Path

from benchmarks.measure import BEACON, measure

EXAMPLES = Path(__file__).parent.parent / "examples" / "logs"


def main(source=EXAMPLES / "shop.jsonl", rules=EXAMPLES / "rules.py"):
    text = Path(source).read_text()
    records = json.loads(text) if text.startswith("[") else map(json.loads, text.splitlines())
    records = cycle(records)
    if hasattr(os, "sched_setaffinity"):
        os.sched_setaffinity(0, [min(os.sched_getaffinity(0))])
    runs = []
    for count in (10_000, 100_000):
        with tempfile.TemporaryDirectory() as folder:
            log, run = Path(folder, "log.jsonl"), Path(folder, "run.db")
            with log.open("w") as file:
                for number, record in enumerate(islice(records, count)):
                    print(json.dumps(record | {"id": number, "user": number // 4}), file=file)
            flags = ["--rules", rules, "--cluster-by", "user", "--out", run, "--json"]
            runs.append(used := measure(BEACON, "import", log, *flags))
            report = measure(BEACON, "report", run)
            print(
                f"{count:,} conversations, {log.stat().st_size / 1e6:.0f} MB: "
                f"{count / used.seconds:,.0f} a second, peak {used.peak_megabytes:.0f} MB, "
                f"run {run.stat().st_size / 1e6:.0f} MB. Its report: {report.seconds:.0f} s, "
                f"peak {report.peak_megabytes:.0f} MB."
            )
    speed, growth = count / used.seconds, runs[1].peak_megabytes / runs[0].peak_megabytes
    print(f"Memory grew {growth:.2f} times. Targets: 500 a second, and 1.2 times.")
    raise SystemExit(speed < 500 or growth > 1.2)


if __name__ == "__main__":
    main(*sys.argv[1:])
