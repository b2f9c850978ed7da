"""The run file: one SQLite database with a format version, and one writer at a time."""

import errno
import sqlite3
import time
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from pathlib import Path
from typing import Literal

from filelock import FileLock, Timeout

from beaconlab.errors import InputError, Stopped

FORMAT = 2
_APPLICATION_ID = int.from_bytes(b"BEAC")
_DISK_TROUBLE = (sqlite3.SQLITE_FULL, sqlite3.SQLITE_IOERR, sqlite3.SQLITE_CANTOPEN)
_WAIT_FOR_READERS = 5.0  # Seconds.


@contextmanager
def reading(path: Path) -> Iterator[sqlite3.Connection]:
    """A snapshot, so a run in progress reads as it stood at one moment."""
    _require_file(path)
    uri = f"{path.resolve().as_uri()}?mode=ro"
    with _explained(path, "read"), closing(sqlite3.connect(uri, uri=True)) as connection:
        connection.execute("BEGIN")
        if not _is_run(connection, path):
            raise _no_run(path)
        if _format(connection) == 1:  # Reading never changes a file, so only this view has it.
            connection.execute("CREATE TEMP VIEW scores AS SELECT *, NULL unknown FROM main.scores")
        yield connection


@contextmanager
def writing(path: Path, create: bool = False) -> Iterator[sqlite3.Connection]:
    if not create or path.is_dir():
        _require_file(path)
    with ExitStack() as stack:
        stack.enter_context(_explained(path, "write to"))
        stack.enter_context(_only_writer(path))
        connection = stack.enter_context(closing(sqlite3.connect(path, _WAIT_FOR_READERS)))
        exists = _is_run(connection, path)
        if not (exists or create):
            raise _no_run(path)
        # With a write-ahead log a commit survives a kill, and readers never block the run.
        connection.executescript("PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL")
        stack.callback(_fold_log, connection)
        if not exists:
            schema = Path(__file__).with_name("schema.sql").read_text(encoding="utf-8")
            connection.executescript(
                f"BEGIN; {schema} PRAGMA application_id = {_APPLICATION_ID};"
                f"PRAGMA user_version = {FORMAT}; COMMIT"
            )
        elif _format(connection) == 1:
            connection.executescript(
                "BEGIN; ALTER TABLE scores ADD COLUMN unknown TEXT;"
                "CREATE TABLE reservations "
                "(id INTEGER PRIMARY KEY, account TEXT NOT NULL, dollars REAL NOT NULL);"
                "PRAGMA user_version = 2; COMMIT"
            )
        yield connection


@contextmanager
def _only_writer(path: Path) -> Iterator[None]:
    """The system frees the lock if its holder is killed, so a leftover file blocks nothing."""
    file = Path(f"{path.resolve()}.lock")
    try:
        file.parent.mkdir(parents=True, exist_ok=True)
        lock = FileLock(file, timeout=0).acquire()
    except Timeout:
        raise InputError(
            f"Another process is writing to {path}. Wait for it, or choose another --out."
        ) from None
    except OSError as error:
        if error.errno in (errno.ENOSPC, errno.EDQUOT):
            raise _no_space(path, error.strerror) from None
        raise InputError(f"Cannot write to {path}: {error.strerror}. Check the path.") from None
    with lock:
        try:
            yield
        finally:
            # While it is held, so that nobody locks a file that is about to go. Windows refuses.
            with suppress(OSError):
                file.unlink()


def _fold_log(connection: sqlite3.Connection) -> None:
    """Leaves one file that opens anywhere. A slow reader or a full disk can prevent it."""
    deadline = time.monotonic() + _WAIT_FOR_READERS
    while time.monotonic() < deadline:  # SQLite's own timeout does not cover this statement.
        try:
            connection.executescript("PRAGMA journal_mode = DELETE")
        except sqlite3.OperationalError as error:
            if _code(error) == sqlite3.SQLITE_BUSY:
                time.sleep(0.05)
                continue
        return


def _require_file(path: Path) -> None:
    if path.is_dir():
        raise InputError(f"{path} is a folder. A run is one file, such as {path / 'run.db'}.")
    if not path.exists():
        raise InputError(f"There is no run at {path}. `beacon run` prints the path of its file.")


def _format(connection: sqlite3.Connection) -> int:
    return int(connection.execute("PRAGMA user_version").fetchone()[0])


def _is_run(connection: sqlite3.Connection, path: Path) -> bool:
    """False for an empty file. Any other file that is not a run is refused untouched."""
    (application,) = connection.execute("PRAGMA application_id").fetchone()
    version = _format(connection)
    if application != _APPLICATION_ID:
        tables = connection.execute("SELECT 1 FROM sqlite_schema").fetchone()
        # SQLite takes any file of one byte for an empty database.
        if application or version or tables or path.stat().st_size == 1:
            raise InputError(f"{path} is not a Beacon run. Choose another path.")
        return False
    if version > FORMAT:
        raise InputError(
            f"{path} has format {version}, and this Beacon reads {FORMAT}. Upgrade it."
        )
    return True


@contextmanager
def _explained(path: Path, use: Literal["read", "write to"]) -> Iterator[None]:
    try:
        yield
    except sqlite3.DatabaseError as error:
        code = _code(error)
        if code in _DISK_TROUBLE and use == "write to":
            raise _no_space(path, error) from None
        if code == sqlite3.SQLITE_BUSY:
            raise InputError(f"Another process is using {path}. Wait for it to end.") from None
        if code == sqlite3.SQLITE_NOTADB:
            raise InputError(f"{path} is not a Beacon run. Choose another path.") from None
        if code in (*_DISK_TROUBLE, sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_READONLY):
            raise InputError(f"Cannot {use} {path}: {error}.") from None
        raise


def _code(error: sqlite3.Error) -> int:
    """The primary result code. Errors that Python raises itself have none."""
    return getattr(error, "sqlite_errorcode", 0) & 0xFF


def _no_run(path: Path) -> InputError:
    return InputError(f"{path} holds no run yet. Start one with `beacon run`.")


def _no_space(path: Path, cause: object) -> Stopped:
    return Stopped(
        f"Cannot write to {path} ({cause}). What was stored is safe. "
        "Free some disk space, then run the same command again."
    )
