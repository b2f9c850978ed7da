"""Brings the scores of a large run from the disk while the program is still making its imports."""

import sqlite3
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager, suppress
from pathlib import Path

_WORTHWHILE = 100_000_000  # Bytes.
_PARTS = 4  # The scores lie scattered among the traces, and a disk serves several reads at once.
# This passes over what `RunReader.rows` reads, for one part of the worlds.
_SCAN = """
    SELECT count(t.condition), count(s.severe), count(w.tags)
    FROM worlds w CROSS JOIN trials t ON t.world = w.id CROSS JOIN scores s ON s.trial = t.id
    WHERE w.rowid > (SELECT max(rowid) FROM worlds) * ?1 / ?2
      AND w.rowid <= (SELECT max(rowid) FROM worlds) * (?1 + 1) / ?2"""


@contextmanager
def reading_ahead(paths: Sequence[Path]) -> Iterator[None]:
    """Fill the system's cache during the block, which must not open these runs itself."""
    with ThreadPoolExecutor(_PARTS) as threads:
        for path in paths:
            if path.is_file() and path.stat().st_size > _WORTHWHILE:
                for part in range(_PARTS):
                    threads.submit(_scan, path, part)
        yield


def _scan(path: Path, part: int) -> None:
    # The result is not used, so this takes no lock. The real read says if anything is wrong.
    address = f"{path.resolve().as_uri()}?immutable=1"
    with suppress(sqlite3.Error), closing(sqlite3.connect(address, uri=True)) as connection:
        connection.execute(_SCAN, (part, _PARTS)).fetchall()
