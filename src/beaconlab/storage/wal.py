"""Starts and ends a run file's write-ahead log.

While trials are being written, SQLite keeps the newest of them in a log, the `-wal` file. A commit
then survives a kill, and readers and writers do not wait for each other. But a file with a log
cannot be copied alone, or opened in a read-only folder, so the last process to use it folds the log
back in. That process can be a reader: the run may have been killed, or have ended during the read.
"""

import sqlite3
import time
from contextlib import suppress
from pathlib import Path

_PAUSE = 0.02  # Seconds between attempts. SQLite's own timeout does not cover a change of mode.


def has_log(path: Path) -> bool:
    return Path(f"{path.resolve()}-wal").exists()


def start_log(connection: sqlite3.Connection, wait: float) -> None:
    """Waits up to `wait` seconds for reads of the file itself to end."""
    deadline = time.monotonic() + wait
    while True:
        try:
            connection.execute("PRAGMA journal_mode = WAL").fetchall()
            # The first read opens the log. Until then, a reader that is leaving can fold it again.
            connection.execute("PRAGMA user_version").fetchall()
            if _is_logged(connection) or time.monotonic() > deadline:
                return
        except sqlite3.OperationalError as error:
            if result_code(error) != sqlite3.SQLITE_BUSY or time.monotonic() > deadline:
                raise
        time.sleep(_PAUSE)


def fold_log(connection: sqlite3.Connection, wait: float = 0) -> None:
    """Leaves one file that opens anywhere, unless another connection has it open.

    With `wait`, it keeps trying for that many seconds, and meanwhile copies into the file all that
    it can. A full disk or a read-only file leaves the log as it is, and nothing is lost.
    """
    deadline = time.monotonic() + wait
    with suppress(sqlite3.DatabaseError):
        connection.rollback()
        connection.execute("PRAGMA busy_timeout = 0")
        while _is_logged(connection):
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


def _is_logged(connection: sqlite3.Connection) -> bool:
    return connection.execute("PRAGMA journal_mode").fetchall() == [("wal",)]
