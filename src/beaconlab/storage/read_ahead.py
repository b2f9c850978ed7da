"""Brings the scores of a large run from the disk while the program is still making its imports."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from threading import Thread

from beaconlab.errors import BeaconError
from beaconlab.storage.database import peeking

_WORTHWHILE = 100_000_000  # Bytes.
# Between them these pass over what `RunReader.rows` reads. In the file's own order that is quicker.
_SCANS = (
    "SELECT count(severe) FROM main.scores WHERE answered ISNULL",
    "SELECT count(*) FROM trials WHERE repetition >= 0",
    "SELECT count(*) FROM worlds WHERE tags != ''",
)


@contextmanager
def reading_ahead(paths: Sequence[Path]) -> Iterator[None]:
    """Read in a thread during the block. SQLite needs no turn at the interpreter for this."""
    thread = Thread(target=_scan, args=(paths,))
    thread.start()
    try:
        yield
    finally:
        thread.join()


def _scan(paths: Sequence[Path]) -> None:
    with suppress(BeaconError, OSError):  # The real read says what is wrong.
        for path in (each for each in paths if each.stat().st_size > _WORTHWHILE):
            with peeking(path) as connection:
                for query in _SCANS:
                    connection.execute(query).fetchall()
