"""Runs whose outcomes are written out by hand, under the manifest of a real study file."""

import io

from rich.console import Console

from beaconlab.agents.model import Model
from beaconlab.core.condition import Condition
from beaconlab.finite.study.load import load_design
from beaconlab.report.tables import tables
from beaconlab.storage.reader import RunReader
from beaconlab.storage.rows import Row, Spend
from beaconlab.study.manifest import resumed

HEAD = "name: s\ngenerate: {workflow: release, worlds: 2}\n"
MODEL = "a/model"


def study(folder, text, head=HEAD, **settings):
    path = folder / "study.yaml"
    path.write_text(head + text)
    return load_design(str(path)).varied({f: levels.split(",") for f, levels in settings.items()})


def trial(world, levels, model=MODEL, repetition=0, category="compatible", **outcomes):
    """Worlds whose names start with the same letter share a cluster."""
    factors = Condition().model_dump() | levels
    outcomes = {"valid_response": True, **outcomes}
    return Row("t", world, world[0], model, repetition, factors, category, None, None, outcomes)


class Written:
    """A run, as far as a summary reads it."""

    def __init__(self, design, rows, models=(MODEL,)):
        self.manifest = resumed({}, design, [(Model(name=name), {}) for name in models], {})
        self._rows = sorted(rows, key=lambda row: row.cluster)

    def rows(self, by_cluster):
        return self._rows

    with_usage = RunReader.with_usage

    def unfinished_rows(self):
        return []

    def tags(self):
        return []

    def outdated_scores(self):
        return 0

    def has_called(self, model):
        return True

    def spend(self, model):
        return Spend(0, 0, 0, 0, 0.0, [], None, None)


def printed(summary, width=120):
    console = Console(file=io.StringIO(), width=width)
    for each in tables(summary):
        console.print(each)
    return console.file.getvalue()


def words(summary):
    """The report, whatever its spacing and line breaks."""
    return " ".join(printed(summary).split())
