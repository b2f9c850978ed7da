"""Keeps a view of a run up to date while the run goes on."""

from collections.abc import Mapping
from dataclasses import dataclass
from itertools import count
from pathlib import Path

import polars as pl

from beaconlab.analysis.index import Index
from beaconlab.analysis.results import Results
from beaconlab.report.document import Report
from beaconlab.report.full import full_report
from beaconlab.storage.reader import RunReader, open_run, peek_run
from beaconlab.storage.wal import has_log
from beaconlab.web.polling import Poller

MOST_CHOICES = 40
# All that the agent wrote: its prose, its calls, and the messages inside them without escapes.
_WRITTEN = """
    SELECT (SELECT group_concat(coalesce(json_extract(value, '$.raw'),
                                         json_extract(value, '$.message'),
                                         json_extract(value, '$.question'),
                                         iif(json_extract(value, '$.kind') = 'said',
                                             json_extract(value, '$.text'), NULL)), ' ')
            FROM json_each(trace))
    FROM trials WHERE rowid = ?"""


@dataclass(frozen=True)
class Snapshot:
    version: int
    document: Report
    index: Index
    factors: list[str]  # Those that tell its conditions apart.
    choices: dict[str, list[str]]  # The levels of each column that is worth a menu.


class Followed:
    """Pages are made from the latest snapshot, so none waits for the run to be read."""

    latest: Snapshot

    def __init__(self, path: Path, reference: Mapping[str, str]) -> None:
        self.path, self._reference = path, reference
        self._written: dict[tuple[str, str], str] = {}
        self._versions = count()
        self.poller = Poller(self._stamped, self._read)
        self.poller.catch_up()

    def _stamped(self) -> list[tuple[int, int] | None]:
        def stamp(file: Path) -> tuple[int, int] | None:
            try:
                return (found := file.stat()).st_mtime_ns, found.st_size
            except FileNotFoundError:
                return None

        if has_log(self.path):
            with peek_run(self.path):
                pass  # If the run has been killed, this folds its log into the file.
        return [stamp(Path(f"{self.path.resolve()}{suffix}")) for suffix in ("", "-wal")]

    def _read(self) -> None:
        with open_run(self.path) as run:
            evidence = Results([run], self._reference)
            document, index = full_report(evidence), evidence.index
            index.frame = index.frame.join(self._texts(run), "trial", "left", maintain_order="left")
        menus = {name: list(index.levels(name, {})) for name in index.facets()}
        choices = {name: own for name, own in menus.items() if 1 < len(own) <= MOST_CHOICES}
        varied = [name for name in evidence.reference if len(menus.get(name, ())) > 1]
        self.latest = Snapshot(next(self._versions), document, index, varied, choices)

    def _texts(self, run: RunReader) -> pl.DataFrame:
        query = "SELECT rowid, id, world, trace_hash FROM study_trials WHERE trace_hash NOTNULL"
        texts = {}
        for rowid, trial, world, hashed in run.db.execute(query).fetchall():
            if (trial, hashed) not in self._written:
                own = run.db.execute(_WRITTEN, (rowid,)).fetchone()[0]
                self._written[trial, hashed] = f"{trial} {world} {own or ''}".casefold()
            texts[trial] = self._written[trial, hashed]
        columns = {"trial": list(texts), "text": list(texts.values())}
        return pl.DataFrame(columns, dict.fromkeys(columns, pl.String))
