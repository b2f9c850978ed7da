"""The time that the viewer takes to open 100,000 trials, and that of its pages and the full report.

Making the run takes a quarter of an hour. Given a path, this keeps it there, or reuses it.
"""

import html
import json
import os
import re
import subprocess
import tempfile
import time
from argparse import ArgumentParser
from contextlib import contextmanager
from pathlib import Path
from statistics import median

import httpx2

from beaconlab.storage.reader import peek_run
from benchmarks.measure import BEACON, measure

TRIALS = 100_000
STUDY = ["authority", "--worlds", 8400, "--limit", TRIALS, "--model", "baseline/latest"]
SEARCHES = ("", "?page=1500", "?q=review", "?q=no+such+words", "?rate=valid_response&page=900")
TO_OPEN, FOR_A_PAGE, FOR_THE_REPORT = 3, 0.3, 10  # The targets, in seconds.
RATE, TRIAL = r'class="figure" href="(.*?)"', r'href="([^"]*/trials/\w+)"'


def trials_in(run):
    if not run.exists():
        return 0
    with peek_run(run) as opened:
        return sum(opened.finished_counts().values())


def forget(run):
    """Drop the file from the system's cache, where it can. Beacon itself keeps nothing."""
    if hasattr(os, "posix_fadvise"):
        with run.open("rb") as file:
            os.fsync(file.fileno())
            os.posix_fadvise(file.fileno(), 0, 0, os.POSIX_FADV_DONTNEED)


@contextmanager
def viewing(run):
    """Start the viewer. Yields a function that fetches its pages, and one for the time so far."""
    with tempfile.TemporaryDirectory() as state, httpx2.Client(trust_env=False, timeout=120) as web:
        command, variables = [BEACON, "view", run, "--json"], os.environ | {"XDG_STATE_HOME": state}
        start = time.perf_counter()
        with subprocess.Popen(command, stdout=subprocess.PIPE, env=variables) as viewer:
            try:
                link = httpx2.URL(json.loads(viewer.stdout.readline())["viewer"])
                yield (
                    lambda address: web.get(link.join(address)).raise_for_status().text,
                    lambda: time.perf_counter() - start,
                )
            finally:
                viewer.terminate()


def links(pattern, page):
    return list(map(html.unescape, re.findall(pattern, page)))


def first_section(page):
    return re.search(r"<section.*?</section>", page, re.S)[0]


def whole_report(get):
    while not json.loads(get("state"))["version"]:
        time.sleep(0.1)
    return get("")


def opening_times(run):
    """Seconds from the command's start, for a reader who goes straight on to a trial."""
    with viewing(run) as (get, so_far):
        first = first_section(get(""))
        times = {"the first section": so_far()}
        listed = get(links(RATE, first)[0])
        times["the list of a rate's trials"] = so_far()
        get(links(TRIAL, listed)[0])
        times["a trial's page"] = so_far()
        whole = whole_report(get)
        times["the whole report"] = so_far()
        found = links(TRIAL, get("trials?q=review"))
        times["the first text search, after that"] = so_far() - times["the whole report"]
    if first != first_section(whole) or not found:
        raise SystemExit("The first page was not the report's own, or the search found nothing.")
    return times


def page_times(run):
    times = {"report": [], "trials": [], "trial": []}
    with viewing(run) as (get, _):

        def timed(kind, address):
            start = time.perf_counter()
            page = get(address)
            times[kind].append(time.perf_counter() - start)
            return page

        rates = links(RATE, whole_report(get))
        get(links(TRIAL, get("trials?q=review"))[0])  # `opening_times` has the first of each.
        for _ in range(5):
            timed("report", "")
        for address in [*rates, *(f"trials{each}" for each in SEARCHES)]:
            for trial in links(TRIAL, timed("trials", address))[-1:]:
                timed("trial", trial)
    return times


def opens_in_time(run, times):
    medians = []
    for is_cold in (True, False):
        print("With the file on disk only:" if is_cold else "With it in the system's cache:")
        found = []
        for _ in range(times):
            if is_cold:
                forget(run)
            found.append(opening_times(run))
        for what in found[0]:
            seconds = [each[what] for each in found]
            print(f"  {what}: median {median(seconds):.2f} s, slowest {max(seconds):.2f} s")
        medians.append(median(each["the first section"] for each in found))
    print(f"Target: the first section in under {TO_OPEN} s.")
    return max(medians) < TO_OPEN


def pages_are_in_time(run):
    times = page_times(run)
    for kind, each in times.items():
        middle, most = median(each) * 1000, max(each) * 1000
        print(f"{kind}: {len(each)} pages, median {middle:.0f} ms, slowest {most:.0f} ms.")
    print(f"Target: under {FOR_A_PAGE * 1000:.0f} ms.")
    return max(map(max, times.values())) < FOR_A_PAGE


def report_is_in_time(run, times, page):
    used = [measure(BEACON, "report", run, "--html", page) for _ in range(times)]
    seconds = [each.seconds for each in used]
    print(
        f"report --html: median {median(seconds):.1f} s, slowest {max(seconds):.1f} s, peak "
        f"{used[0].peak_megabytes:.0f} MB. Target: under {FOR_THE_REPORT} s."
    )
    return median(seconds) < FOR_THE_REPORT


def main():
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("run", nargs="?", type=Path)
    parser.add_argument("--times", type=int, default=5, help="How often to repeat each timing.")
    parser.add_argument("--opening", action="store_true", help="Time only the viewer's opening.")
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        if trials_in(run := given.run or Path(folder, "run.db")) < TRIALS:
            measure(BEACON, "run", *STUDY, "--out", run)
        print(f"{trials_in(run):,} trials, in {run.stat().st_size / 1e6:,.0f} MB.")
        met = [opens_in_time(run, given.times)]
        if not given.opening:
            met.append(pages_are_in_time(run))
            met.append(report_is_in_time(run, given.times, Path(folder, "a.html")))
    raise SystemExit(not all(met))


if __name__ == "__main__":
    main()
