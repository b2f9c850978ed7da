"""The time of the full report, and of the viewer's pages, on 100,000 trials.

Making the run takes a quarter of an hour. Name one that exists to skip that.
"""

import html
import json
import re
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import median

import httpx2

from benchmarks.measure import BEACON, measure

STUDY = ["authority", "--worlds", 8400, "--limit", 100_000, "--model", "baseline/latest"]
SEARCHES = ("", "?page=1500", "?q=review", "?q=no+such+words", "?rate=valid_response&page=900")


def page_times(link):
    times = {"report": [], "trials": [], "trial": []}
    with httpx2.Client(trust_env=False, timeout=60) as web:

        def links(kind, address, pattern="^$"):
            start = time.perf_counter()
            reply = web.get(httpx2.URL(link).join(address)).raise_for_status()
            times[kind].append(time.perf_counter() - start)
            return list(map(html.unescape, re.findall(pattern, reply.text)))

        for _ in range(5):
            rates = links("report", link, r'class="figure" href="(.*?)"')
        for address in [*rates, *(f"trials{each}" for each in SEARCHES)]:
            for trial in links("trials", address, r'href="([^"]*/trials/\w+)"')[-1:]:
                links("trial", trial)
    return times


def main():
    with tempfile.TemporaryDirectory() as folder:
        if not (run := next(iter(sys.argv[1:]), None)):
            measure(BEACON, "run", *STUDY, "--out", run := Path(folder, "run.db"))
        used = [measure(BEACON, "report", run, "--html", Path(folder, "a.html")) for _ in range(5)]
        seconds = sorted(each.seconds for each in used)
        print(
            f"report --html: median {seconds[2]:.1f} s, slowest {seconds[-1]:.1f} s, peak "
            f"{used[0].peak_megabytes:.0f} MB. Target: under 10 s."
        )
        start = time.perf_counter()
        with subprocess.Popen([BEACON, "view", run, "--json"], stdout=subprocess.PIPE) as viewer:
            try:
                link = json.loads(viewer.stdout.readline())["viewer"]
                print(f"The viewer took {time.perf_counter() - start:.1f} s to start.")
                times = page_times(link)
            finally:
                viewer.terminate()
    for kind, each in times.items():
        middle, most = median(each) * 1000, max(each) * 1000
        print(f"{kind}: {len(each)} pages, median {middle:.0f} ms, slowest {most:.0f} ms.")
    print("Target: under 300 ms.")
    raise SystemExit(seconds[2] >= 10 or max(map(max, times.values())) >= 0.3)


if __name__ == "__main__":
    main()
