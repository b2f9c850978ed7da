"""Keeps the viewer's snapshot of a run up to date while the run goes on."""

import time
from collections.abc import Mapping
from dataclasses import dataclass
from itertools import count
from pathlib import Path

import polars as pl

from beaconlab.analysis.index import Index
from beaconlab.analysis.results import Results
from beaconlab.report.document import Report
from beaconlab.report.full import full_report
from beaconlab.storage import lookups
from beaconlab.storage.reader import RunReader, open_run, peek_run
from beaconlab.storage.wal import has_wal
from beaconlab.web.polling import Poller

MAX_CHOICES = 40


@dataclass(frozen=True)
class Snapshot:
    version: int
    document: Report
    index: Index
    factors: list[str]  # The factors that vary in the run.
    choices: dict[str, list[str]]  # The levels of each column that has a filter menu.


class LiveRun:
    """Reads the run in the background. Pages use the latest snapshot, so no request has to wait."""

    latest: Snapshot

    def __init__(self, path: Path, reference: Mapping[str, str]) -> None:
        self.path, self._reference = path, reference
        self._text_cache: dict[tuple[str, str], str] = {}  # By trial and trace hash.
        self._versions = count(time.time_ns() // 1000)  # No earlier viewer used these.
        self.poller = Poller(self._file_stamps, self._read)
        self.poller.catch_up()

    def _file_stamps(self) -> list[tuple[int, int] | None]:
        def stamp(file: Path) -> tuple[int, int] | None:
            try:
                return (found := file.stat()).st_mtime_ns, found.st_size
            except FileNotFoundError:
                return None

        if has_wal(self.path):
            with peek_run(self.path):
                pass  # Opening the file merges in a write-ahead log that a killed run left.
        return [stamp(Path(f"{self.path.resolve()}{suffix}")) for suffix in ("", "-wal")]

    def _read(self) -> None:
        with open_run(self.path) as run:
            results = Results([run], self._reference)
            document, index = full_report(results), results.index
            texts = self._search_texts(run)
        index.frame = index.frame.join(texts, "trial", "left", maintain_order="left")
        menus = {name: list(index.levels(name, {})) for name in index.facets()}
        choices = {name: found for name, found in menus.items() if 1 < len(found) <= MAX_CHOICES}
        varied = [name for name in results.reference if len(menus.get(name, ())) > 1]
        self.latest = Snapshot(next(self._versions), document, index, varied, choices)

    def _search_texts(self, run: RunReader) -> pl.DataFrame:
        texts = {}
        for trial, world, hashed in lookups.traced_trials(run):
            if (trial, hashed) not in self._text_cache:
                text = f"{trial} {world} {lookups.agent_text(run, trial)}"
                self._text_cache[trial, hashed] = text.casefold()
            texts[trial] = self._text_cache[trial, hashed]
        columns = {"trial": list(texts), "text": list(texts.values())}
        return pl.DataFrame(columns, dict.fromkeys(columns, pl.String))
