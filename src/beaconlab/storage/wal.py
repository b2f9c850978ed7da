"""Turns a run file's write-ahead log (WAL) on and off.

While trials are being written, SQLite keeps the newest in the `-wal` file. A commit then survives a
kill, and readers and writers do not block each other. But a file with a WAL cannot be copied alone,
or opened in a read-only folder, so the last process to close the file merges the WAL into it. That
process can be a reader, if the run was killed or ended during the read.
"""

import sqlite3
import time
from contextlib import suppress
from pathlib import Path

_PAUSE = 0.02  # Seconds between attempts. SQLite's own timeout does not cover journal_mode.


def has_wal(path: Path) -> bool:
    return Path(f"{path.resolve()}-wal").exists()


def start_wal(connection: sqlite3.Connection, wait: float) -> None:
    """Turn the WAL on, waiting up to `wait` seconds for other connections to finish reading."""
    deadline = time.monotonic() + wait
    while True:
        try:
            connection.execute("PRAGMA journal_mode = WAL").fetchall()
            # Read once to open the WAL, or a reader that is closing could turn it off again.
            connection.execute("PRAGMA user_version").fetchall()
            if _in_wal_mode(connection) or time.monotonic() > deadline:
                return
        except sqlite3.OperationalError as error:
            if result_code(error) != sqlite3.SQLITE_BUSY or time.monotonic() > deadline:
                raise
        time.sleep(_PAUSE)


def merge_wal(connection: sqlite3.Connection, wait: float = 0) -> None:
    """Merge the WAL into the run file and turn it off, unless another connection has the file open.

    Retry for `wait` seconds, and checkpoint between attempts. If the disk is full or the file is
    read-only, the WAL stays and nothing is lost.
    """
    deadline = time.monotonic() + wait
    with suppress(sqlite3.DatabaseError):
        connection.rollback()
        connection.execute("PRAGMA busy_timeout = 0")
        while _in_wal_mode(connection):
            try:
                connection.execute("PRAGMA journal_mode = DELETE").fetchall()
                return
            except sqlite3.OperationalError as error:
                if result_code(error) != sqlite3.SQLITE_BUSY or time.monotonic() >= deadline:
                    return
            connection.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchall()
            time.sleep(_PAUSE)


def result_code(error: sqlite3.Error) -> int:
    """SQLite's primary result code. Errors that Python raises itself have none."""
    return getattr(error, "sqlite_errorcode", 0) & 0xFF


def _in_wal_mode(connection: sqlite3.Connection) -> bool:
    return connection.execute("PRAGMA journal_mode").fetchall() == [("wal",)]
