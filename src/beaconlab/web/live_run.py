"""Keeps the viewer's snapshots of a run up to date while the run goes on."""

import secrets
from collections import deque
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from threading import Lock

from beaconlab.analysis.results import Outline, Results, nearest_condition
from beaconlab.core.factors import Levels, spelled
from beaconlab.errors import BeaconError, InputError
from beaconlab.storage.database import is_being_written
from beaconlab.storage.reader import open_run, peek_run
from beaconlab.storage.wal import has_wal
from beaconlab.study.manifest import is_of_a_search
from beaconlab.web.polling import Poller
from beaconlab.web.progress import RunProgress, progress_of
from beaconlab.web.search_texts import SearchTexts
from beaconlab.web.snapshot import Snapshot, Snapshots

LARGE = 5000  # Trials. A run with more shows its report's first section before it has the rest.
_MOST_REFERENCES = 6  # That are kept up to date, besides the default.


class LiveRun:
    """Reads the run in the background. Pages use the latest snapshot, and seldom have to wait."""

    latest: Snapshot

    def __init__(self, path: Path, reference: Mapping[str, str], name: str | None = None) -> None:
        """`reference` has levels of the reference condition, for an address that names none."""
        self.path, self.name, self._reference = path, name or path.name, reference
        self.progress: RunProgress | None = None  # None until it has been counted.
        self._texts, self._looking = SearchTexts(path, self.file_state), Lock()
        self._asked = deque[Levels](maxlen=_MOST_REFERENCES)
        self._at: dict[str, Snapshot] = {}
        self._times_asked = 0
        self._reader = Poller(lambda: (self.file_state(), self._times_asked), self._read_whole)
        self._counter = Poller(self._state_if_readable, self._count)
        with peek_run(path) as run:
            self.is_large = run.last_trial_number() > LARGE
        if self.is_large:
            self.latest, _ = self._read([], is_whole=False)
        else:
            self._counter.catch_up()
            self._reader.catch_up()
        if not self._is_being_written():  # Otherwise the wanted levels may be still to come.
            nearest_condition(self.latest.conditions, reference, {})

    @contextmanager
    def following(self) -> Iterator[None]:
        with self._counter.polling(), self._reader.polling():
            yield

    def at(self, wanted: Mapping[str, str]) -> Snapshot:
        """The snapshot whose reference condition has these levels."""
        latest = self.latest
        if not (wanted and latest.conditions):
            return latest
        try:
            reference = nearest_condition(latest.conditions, wanted, latest.reference)
        except InputError as error:
            return latest.saying(str(error))
        if reference not in self._asked:
            self._asked.append(reference)
        if reference == latest.reference:
            return replace(latest, is_stand_in=False)  # The reader has chosen it.
        if not (found := self._at.get(name := spelled(reference))):
            latest, others = self._read([reference], is_whole=not self.is_large)
            self._at, found = self._at | others, others.get(name, latest)
            self._times_asked += 1  # So that the next reading, which is whole, includes it.
        return found

    def file_state(self) -> tuple[object, ...]:
        """A value that changes whenever the run does, or a command starts or stops writing it."""

        def stamp(file: Path) -> tuple[int, int] | None:
            try:
                return (found := file.stat()).st_mtime_ns, found.st_size
            except FileNotFoundError:
                return None

        if has_wal(self.path):
            with peek_run(self.path):
                pass  # Opening the file merges in a write-ahead log that a killed run left.
        files = (Path(f"{self.path.resolve()}{suffix}") for suffix in ("", "-wal"))
        return self._is_being_written(), *map(stamp, files)

    def _is_being_written(self) -> bool:
        with self._looking:  # A look takes the writer's lock, so another look would find it held.
            return is_being_written(self.path)

    def _state_if_readable(self) -> object:
        try:
            return self.file_state()
        except BeaconError:
            return None

    def _count(self) -> None:
        # Look at the lock on both sides of the read, or a run that began or ended in between would
        # seem to have been killed.
        was_written = self._is_being_written()
        try:
            with peek_run(self.path) as run:
                self.is_large = run.last_trial_number() > LARGE
                self.progress = progress_of(run, was_written or self._is_being_written())
        except BeaconError as error:
            self.progress = RunProgress("unreadable", str(error))

    def _read_whole(self) -> None:
        self.latest, self._at = self._read(list(self._asked), is_whole=True)

    def _read(
        self, references: Sequence[Levels], is_whole: bool
    ) -> tuple[Snapshot, dict[str, Snapshot]]:
        """Return the default snapshot, and one for each of the references that the run has."""
        version, is_going = secrets.token_hex(8), self._is_being_written()
        # The first section is read from the file itself, since a copy would take longer than it.
        with (open_run if is_whole else peek_run)(self.path) as run:
            if is_of_a_search(run.manifest):
                from beaconlab.web.searches import search_snapshot  # It is slow to import.

                return search_snapshot(version, run, self._texts), {}
            outline = Results([run]) if is_whole else Outline([run])
            made = Snapshots(version, outline, self._texts)
            others = {
                spelled(each): made.at(each) for each in references if each in outline.conditions
            }
            return made.by_default(self._reference, is_going), others
