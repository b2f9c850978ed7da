"""Looks up a few rows of a run, at a cost that does not grow with the size of the file."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from beaconlab.study import database
from beaconlab.study.run import Run


@contextmanager
def peek_run(path: Path) -> Iterator[Run]:
    """Like `open_run`, but a run that is starting waits for it. Do not print or wait inside it."""
    with database.peeking(path) as connection:
        yield Run(connection)
