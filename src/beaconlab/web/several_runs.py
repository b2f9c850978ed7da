"""Keeps several runs up to date for the viewer, with their differences. They are never pooled."""

import secrets
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from more_itertools import map_reduce

from beaconlab.analysis.compare import compare
from beaconlab.analysis.question import Question
from beaconlab.core.trial import Manifest
from beaconlab.errors import InputError
from beaconlab.report.cells import Figure
from beaconlab.report.comparison import comparison_report, pair_figures
from beaconlab.report.document import Report
from beaconlab.report.evidence.comparisons import ComparedTrials
from beaconlab.storage.reader import RunReader, open_run
from beaconlab.study.manifest import is_of_a_search, is_of_logs
from beaconlab.web.live_run import LiveRun
from beaconlab.web.polling import Poller
from beaconlab.web.setups import logged_setup


class ComparedFigure(NamedTuple):
    figure: Figure
    trials: ComparedTrials
    rates: Sequence[Figure | None] = ()  # Those of the two sides, if it is a difference.


@dataclass(frozen=True)
class Compared:
    version: str = field(default_factory=lambda: secrets.token_hex(8))
    documents: list[Report] = field(default_factory=list)  # One of studies, and one of logs.
    figures: dict[str, ComparedFigure] = field(default_factory=dict)  # By their name in addresses.
    left_out: list[str] = field(default_factory=list)
    logged: dict[str, Manifest] = field(default_factory=dict)  # The setup of each log, by its name.


def run_names(paths: Sequence[Path]) -> list[str]:
    """Name each run by as much of the end of its path as tells it from the others."""

    def name(own: tuple[str, ...]) -> str:
        ends = (own[-n:] for n in range(1, len(own) + 1))
        return str(Path(*next(e for e in ends if sum(p[-len(e) :] == e for p in every) == 1)))

    every = [each.absolute().parts for each in paths]
    return list(map(name, every))


class SeveralRuns:
    def __init__(self, paths: Sequence[Path], reference: Mapping[str, str]) -> None:
        self.runs = {}
        for name, path in zip(run_names(paths), paths, strict=True):
            try:
                self.runs[name] = LiveRun(path, reference, name)
            except InputError as error:
                raise InputError(
                    str(error) if str(path) in str(error) else f"{path}: {error}"
                ) from None
        self.compared: Compared | None = None  # None until it has been worked out.
        self._poller = Poller(
            lambda: [each.file_state() for each in self.runs.values()], self._compare
        )
        if not any(each.is_large for each in self.runs.values()):
            self._poller.catch_up()

    @contextmanager
    def following(self) -> Iterator[None]:
        with ExitStack() as stack:
            for each in self.runs.values():
                stack.enter_context(each.following())
            with self._poller.polling():
                yield

    def _compare(self) -> None:
        made, runs = Compared(), {}
        with ExitStack() as stack:
            for name, live in self.runs.items():
                run = stack.enter_context(open_run(live.path))
                if is_of_logs(run.manifest):
                    made.logged[name] = logged_setup(run)
                if is_of_a_search(run.manifest):
                    made.left_out.append(
                        f"{name} is a search, whose trials give no rate to compare."
                    )
                elif not run.finished_counts():
                    made.left_out.append(f"{name} has no trial to compare yet.")
                else:
                    runs[name] = run
            sorts = map_reduce(runs, lambda name: is_of_logs(runs[name].manifest))
            for is_logged, names in sorts.items():
                if names[1:]:
                    _add_comparison(made, {name: runs[name] for name in names})
                else:
                    sort = "imported log" if is_logged else "study"
                    made.left_out.append(f"{names[0]} has no other {sort} to be compared with.")
        self.compared = made


def _add_comparison(made: Compared, runs: dict[str, RunReader]) -> None:
    try:
        result = compare(runs, Question(public=False))
    except InputError as error:
        made.left_out.append(f"{' and '.join(runs)} are not compared. {error}")
        return

    def add(figure: Figure | None, rates: Sequence[Figure | None] = ()) -> None:
        if figure and isinstance(trials := figure.trials, ComparedTrials):
            made.figures[trials.query["figure"]] = ComparedFigure(figure, trials, rates)

    made.documents.append(document := comparison_report(result))
    for figure in (f for each in document.sections for t in each.tables for f in t.figures):
        add(figure)
    for first, second, difference in pair_figures(result):
        add(first)
        add(second)
        add(difference, (first, second))
