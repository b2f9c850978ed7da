"""The run file: one SQLite database with a format version, and one writer at a time."""

import sqlite3
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout

from beaconlab.errors import InputError, Stopped

FORMAT = 1
_APPLICATION_ID = int.from_bytes(b"BEAC")
_DISK_TROUBLE = (sqlite3.SQLITE_FULL, sqlite3.SQLITE_IOERR, sqlite3.SQLITE_CANTOPEN)


@contextmanager
def reading(path: Path) -> Iterator[sqlite3.Connection]:
    """A snapshot, so a run in progress reads as it stood at one moment."""
    _require_file(path)
    uri = f"{path.resolve().as_uri()}?mode=ro"
    with _explained(path), closing(sqlite3.connect(uri, uri=True)) as connection:
        connection.execute("BEGIN")
        if not _is_run(connection, path):
            raise InputError(f"{path} holds no run yet. Start one with `beacon run`.")
        yield connection


@contextmanager
def writing(path: Path, create: bool = False) -> Iterator[sqlite3.Connection]:
    if not create or path.is_dir():
        _require_file(path)
    with ExitStack() as stack:
        stack.enter_context(_explained(path))
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            stack.enter_context(FileLock(f"{path.resolve()}.lock", timeout=0))
        except Timeout:
            raise InputError(
                f"Another process is writing to {path}. Wait for it, or choose another --out."
            ) from None
        connection = stack.enter_context(closing(sqlite3.connect(path)))
        exists = _is_run(connection, path)
        # With a write-ahead log a commit survives a kill, and readers never block the run.
        connection.executescript("PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL")
        stack.callback(_fold_log, connection)
        if not exists:
            schema = Path(__file__).with_name("schema.sql").read_text(encoding="utf-8")
            connection.executescript(
                f"BEGIN; {schema} PRAGMA application_id = {_APPLICATION_ID};"
                f"PRAGMA user_version = {FORMAT}; COMMIT"
            )
        yield connection


def _fold_log(connection: sqlite3.Connection) -> None:
    """Leaves one file that opens anywhere. A reader or a full disk can prevent it, harmlessly."""
    with suppress(sqlite3.OperationalError):
        connection.executescript("PRAGMA busy_timeout = 0; PRAGMA journal_mode = DELETE")


def _require_file(path: Path) -> None:
    if path.is_dir():
        raise InputError(f"{path} is a folder. A run is one file, such as {path / 'run.db'}.")
    if not path.exists():
        raise InputError(f"There is no run at {path}. `beacon run` prints the path of its file.")


def _is_run(connection: sqlite3.Connection, path: Path) -> bool:
    """False for an empty file. Any other file that is not a run is refused untouched."""
    (application,) = connection.execute("PRAGMA application_id").fetchone()
    (version,) = connection.execute("PRAGMA user_version").fetchone()
    if application != _APPLICATION_ID:
        if connection.execute("SELECT 1 FROM sqlite_schema").fetchone():
            raise InputError(f"{path} is not a Beacon run. Choose another path.")
        return False
    if version > FORMAT:
        raise InputError(
            f"{path} has format {version}, and this Beacon reads {FORMAT}. Upgrade it."
        )
    return True


@contextmanager
def _explained(path: Path) -> Iterator[None]:
    try:
        yield
    except sqlite3.DatabaseError as error:
        code = error.sqlite_errorcode & 0xFF
        if code in _DISK_TROUBLE:
            raise Stopped(
                f"Cannot write to {path} ({error}). What was stored is safe. "
                "Free some disk space, then run the same command again."
            ) from None
        if code in (sqlite3.SQLITE_NOTADB, sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_READONLY):
            raise InputError(f"Cannot use {path} as a run: {error}. Choose another path.") from None
        raise
