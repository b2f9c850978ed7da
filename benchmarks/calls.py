"""CPU for each model call, beside Inspect on the same server, and throughput with slow replies.

The server is on loopback. Beacon's time includes simulating, storing and scoring, while Inspect is
handed its worlds ready-made.
"""

import json
import subprocess
import sys
import tempfile
from pathlib import Path
from urllib.request import urlopen

from benchmarks.measure import BEACON, measure

HERE = Path(__file__).parent
CONNECTIONS = 32


class Bench:
    def __init__(self, url, folder):
        self.url, self.folder = url, folder
        self.worlds = folder / "worlds.jsonl"
        with self.worlds.open("w") as file:
            subprocess.run([BEACON, "worlds", "authority", "--json"], stdout=file, check=True)

    def counts(self):
        with urlopen(f"{self.url}/counts") as response:
            return json.load(response)

    def beacon(self, study, trials, delay=0, connections=CONNECTIONS):
        options = {
            "--worlds": trials,
            "--limit": trials,
            "--model": f"openai-compatible/{delay}",
            "--base-url": f"{self.url}/v1",
            "--max-connections": connections,
            "--out": Path(tempfile.mkdtemp(dir=self.folder), "run.db"),
        }
        return measure(BEACON, "run", *study, *(f"{name}={v}" for name, v in options.items()))

    def inspect(self, trials):
        arguments = (self.worlds, trials, f"{self.url}/v1", CONNECTIONS, self.folder)
        return measure(sys.executable, HERE / "inspect_peer.py", *arguments)

    def milliseconds_a_call(self, run, sizes):
        """From the difference between two runs, which leaves start-up out for both tools."""
        (cpu, calls), (more_cpu, more_calls) = ((run(n).cpu, self.counts()["calls"]) for n in sizes)
        return 1000 * (more_cpu - cpu) / (more_calls - calls)


def main():
    server = subprocess.Popen(
        [sys.executable, HERE / "server.py"], stdout=subprocess.PIPE, text=True
    )
    with server, tempfile.TemporaryDirectory() as folder:
        try:
            bench = Bench(server.stdout.readline().strip(), Path(folder))
            peer = bench.milliseconds_a_call(bench.inspect, (48, 288))
            print(f"Inspect: {peer:.1f} ms of CPU a call.")
            ratios = []
            studies = {
                "authority": ["authority"],
                "a new world every trial": ["pilot", "--set=difficulty=medium"],
            }
            for name, study in studies.items():
                ours = bench.milliseconds_a_call(lambda n, s=study: bench.beacon(s, n), (288, 1440))
                ratios.append(peer / ours)
                print(f"Beacon, {name}: {ours:.1f} ms, {ratios[-1]:.1f} times less. Target: 4.")
            bench.beacon(["authority"], 1280, delay=1, connections=128)
            seen = bench.counts()
            share = seen["calls"] / (seen["last"] - seen["first"]) / 128
            print(f"1 s replies on 128 connections: {share:.1%} of the ideal rate. Target: 85%.")
        finally:
            server.terminate()
    raise SystemExit(min(ratios) < 4 or share < 0.85)


if __name__ == "__main__":
    main()
