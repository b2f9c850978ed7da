"""Holds what the agents wrote, for the viewer's text search. It is read at the first search."""

from collections.abc import Callable, Sequence
from pathlib import Path

import polars as pl
from more_itertools import chunked

from beaconlab.storage import lookups
from beaconlab.storage.reader import peek_run
from beaconlab.web.polling import Poller

_BATCH = 5000  # Trials. Other reads, and a run that is starting, wait for no more than one batch.
_COLUMNS = dict.fromkeys(("trial", "text"), pl.String)


class SearchTexts:
    def __init__(self, path: Path, file_state: Callable[[], object]) -> None:
        self._path, self._poller = path, Poller(file_state, self._read)
        self._hashes: dict[str, str] = {}
        self._frame = pl.DataFrame(schema=_COLUMNS)

    def matching(self, words: Sequence[str]) -> list[str]:
        """The trials and replays that have every word in their text, id or world's id."""
        self._poller.catch_up()
        has_each = (pl.col("text").str.contains(each.casefold(), literal=True) for each in words)
        return self._frame.filter(True, *has_each)["trial"].to_list()

    def _read(self) -> None:
        with peek_run(self._path) as run:
            hashes = lookups.trace_hashes(run)
        changed = [trial for trial, hashed in hashes.items() if self._hashes.get(trial) != hashed]
        parts = [self._frame.filter(~pl.col("trial").is_in(changed))]
        for trials in chunked(changed, _BATCH):
            with peek_run(self._path) as run:
                rows = [
                    (each[0], " ".join(each).casefold())
                    for each in lookups.agent_texts(run, trials)
                ]
            parts.append(pl.DataFrame(rows, _COLUMNS, orient="row"))
        self._frame, self._hashes = pl.concat(parts, rechunk=True), hashes
