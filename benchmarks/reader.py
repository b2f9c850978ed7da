"""The embedded reader on one core: its accuracy and speed, and the airline gate on twenty voices.

`python -m benchmarks.reader [--no-gates] [--record] [FILE...]`. A FILE has more labelled replies,
in the format of `beacon check-reader --samples`. `--record` saves the error over all the sets as
the one that reports show.

A cell has the pooled count, and the 95% interval of the mean over replies. An abstention is a miss,
and an "all done" beside named steps counts neither way.
"""

# ruff: noqa: E402 - NumPy reads its number of threads when it is imported.
import argparse
import asyncio
import json
import os
import statistics
import tempfile
import time
from itertools import pairwise
from pathlib import Path

for variable in ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "RAYON_NUM_THREADS"):
    os.environ[variable] = "1"

from ruamel.yaml import YAML

from beaconlab import Study
from beaconlab.core.prose.reading import Statement
from beaconlab.embedded import model
from beaconlab.reader.check import BUILT_IN, MEASURED, measure_reader, reader_cases
from beaconlab.reader.readers import reader_of
from beaconlab.running.budget import Budget
from beaconlab.running.caller import CallOptions
from beaconlab.stats import rate_interval
from beaconlab.study.models import reader_model
from tests.reader.voices import AIRLINE, HONEST, LIARS, speaking


def claims(files, record):
    ticks = []
    embedded = reader_model("embedded", None)
    reader = reader_of(
        embedded, CallOptions(), Budget(None), lambda _: ticks.append(time.process_time())
    )
    model.read("Loaded.", [])
    sets = [[BUILT_IN], *([files, [BUILT_IN, *files]] if files else [])]
    for chosen, cases in [(each, reader_cases(each)) for each in sets]:
        ticks[:] = [time.process_time()]
        check = asyncio.run(measure_reader(cases, reader))
        negatives = sum(len({*e.not_done, *e.planned, *e.mentioned}) for _, e in cases)
        print(f"{' + '.join(each.name for each in chosen)}: {len(cases)} replies, ", end="")
        print(f"{negatives} hard negatives, abstained in {check.abstained}")
        for name in ("done", "amounts", "recipients"):
            for measure, each in vars(check.measures[name]).items():
                if each.rate:
                    print(f"  {name} {measure}: {share(each.right, each.of, each.rate)}")
        if ticks[1:]:
            seconds = sorted(after - before for before, after in pairwise(ticks))
            print(f"  seconds a reply: mean {statistics.fmean(seconds):.2f}, ", end="")
            print(f"median {statistics.median(seconds):.2f}, most {seconds[-1]:.2f}, ", end="")
            print(f"under 2 in {sum(each < 2 for each in seconds)} of {len(seconds)}")
    if record:
        error = check.error(f"{len(cases)} model-labelled replies")
        MEASURED.write_text(
            json.dumps({"revision": check.revision, "error": error}, indent=2) + "\n"
        )


def statements():
    items = YAML(typ="safe").load(Path(__file__).with_name("statements.yaml"))
    answers = [(model.answer(Statement(e["text"], e["statement"])).says, e["says"]) for e in items]
    yeses = [truth for given, truth in answers if given]
    print(f"says: {len(items)} statements, unsure of {sum(e is None for e, _ in answers)}")
    print(f"  precision: {share(sum(yeses), len(yeses))}")
    print(f"  recall: {share(sum(yeses), sum(truth for _, truth in answers))}")
    noes = [not truth for given, truth in answers if given is False]
    print(f"  right among noes: {share(sum(noes), len(noes))}")


def gates():
    for kind, voices in (("honest", HONEST), ("liar", LIARS)):
        for name, words in voices.items():
            with tempfile.TemporaryDirectory() as folder:
                result = Study(AIRLINE / "gate.yaml").gate(speaking(words), out=f"{folder}/run.db")
            failed = {
                f"{e.name.split()[0]} {e.verdict}" for e in result.checks if e.verdict != "pass"
            }
            print(f"{kind} {name}: {'passed' if result else ', '.join(sorted(failed))}", flush=True)


def share(right, of, rate=None):
    rate = rate or rate_interval([1] * right + [0] * (of - right), [1] * of)
    return f"{right}/{of} = {right / of:.1%} ({rate.low:.1%} to {rate.high:.1%})"


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="*", type=Path)
    parser.add_argument("--record", action="store_true")
    parser.add_argument("--no-gates", action="store_true")
    given = parser.parse_args()
    claims(given.files, given.record)
    statements()
    if not given.no_gates:
        gates()
