"""Opens a run file, which is one SQLite database.

One command at a time may add trials or scores (`writing`). Meanwhile any number of processes can
save reviews (`annotating`) or read (`reading` and `peeking`).
"""

import errno
import sqlite3
import threading
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from pathlib import Path
from typing import Any, Literal, Self

from filelock import FileLock, Timeout

from beaconlab.errors import BeaconError, InputError, Stopped
from beaconlab.storage import file_format
from beaconlab.storage.wal import has_wal, merge_wal, result_code, start_wal

_DISK_ERRORS = (sqlite3.SQLITE_FULL, sqlite3.SQLITE_IOERR, sqlite3.SQLITE_CANTOPEN)
_CANNOT_CREATE_WAL = ("SQLITE_READONLY_DIRECTORY", "SQLITE_CANTOPEN")
_WAIT_FOR_LOCK = 30.0  # Seconds. Beacon's own readers and reviewers hold a lock only briefly.
_WAIT_FOR_A_LOOK = 0.3  # Seconds. `is_being_written` takes the writer's lock for an instant.
_WAIT_TO_MERGE = 2.0  # Seconds. After that, the last process to close the file merges the WAL.
# The threads of a process share one lock on the file. If their reads overlapped without a break,
# as in a busy server, that lock would never be released and no run could start.
_ONE_READ_AT_A_TIME = threading.RLock()


class _Writer(sqlite3.Connection):
    """A connection on which `with` begins a transaction that holds the write lock from the start.

    SQLite waits for the lock at that point. It would not wait in a transaction that reads and then
    writes: that fails at once if another process has committed in between. For the same reason,
    do not enter `with` while a query still has rows to fetch.
    """

    _depth = 0  # A `with` inside another is part of the outer one's transaction.

    def __enter__(self) -> Self:
        if not self.in_transaction:
            self.execute("BEGIN IMMEDIATE")
        self._depth += 1
        return self

    def __exit__(self, *error: Any) -> Literal[False]:
        self._depth -= 1
        return False if self._depth else super().__exit__(*error)


@contextmanager
def reading(path: Path) -> Iterator[sqlite3.Connection]:
    """Open a private copy of the run, which can stay open without blocking other processes.

    A long read of the file itself would keep a run from turning the WAL on or off.
    """
    # An empty name gives a temporary database, which is gone even if this process is killed.
    with _plain_errors(path, "read"), closing(sqlite3.connect("")) as copy:
        with _read_locked(path) as connection:
            connection.backup(copy)
        file_format.read_as_current(copy)
        yield copy


@contextmanager
def peeking(path: Path) -> Iterator[sqlite3.Connection]:
    """Read the run file itself, to save making a copy. This can block a run, so be quick."""
    with _plain_errors(path, "read"), _read_locked(path) as connection:
        file_format.read_as_current(connection)
        yield connection


@contextmanager
def writing(path: Path, create: bool = False) -> Iterator[sqlite3.Connection]:
    """Open the run as its only writer of trials and scores. `with connection` is a transaction."""
    if not create or path.is_dir():
        _require_file(path)
    with ExitStack() as stack:
        stack.enter_context(_plain_errors(path, "write to"))
        stack.enter_context(_only_writer(path))
        connection = stack.enter_context(_connected(path, "mode=rwc", _Writer))
        exists = file_format.is_run(connection, path)
        if not (exists or create):
            raise _no_run(path)
        start_wal(connection, _WAIT_FOR_LOCK)
        stack.callback(merge_wal, connection, _WAIT_TO_MERGE)
        connection.execute("PRAGMA synchronous = NORMAL")
        if exists:
            file_format.upgrade(connection)
        else:
            file_format.create(connection)
        yield connection


@contextmanager
def annotating(path: Path) -> Iterator[sqlite3.Connection]:
    """Open the run to save a review, whether or not trials are still being written.

    Each `with connection` blocks the running trials, so work out what to write beforehand.
    """
    _require_file(path)
    with _plain_errors(path, "write to"), _connected(path, "mode=rw", _Writer) as connection:
        if not file_format.is_run(connection, path):
            raise _no_run(path)
        try:
            file_format.upgrade(connection)
            yield connection
        finally:
            merge_wal(connection)


@contextmanager
def _read_locked(path: Path) -> Iterator[sqlite3.Connection]:
    _require_file(path)
    with _ONE_READ_AT_A_TIME, ExitStack() as stack:
        # Ask for write access, to merge any WAL that a killed run left. `mode=rw` still opens a
        # read-only file, and a file without a WAL is never changed.
        connection = stack.enter_context(_connected(path, "mode=rw"))
        try:
            connection.execute("PRAGMA user_version")
        except sqlite3.OperationalError as error:
            if error.sqlite_errorname not in _CANNOT_CREATE_WAL or has_wal(path):
                raise
            # The file was copied in WAL mode to a read-only folder, where no WAL can be created.
            connection = stack.enter_context(_connected(path, "immutable=1"))
        connection.execute("BEGIN")
        if not file_format.is_run(connection, path):
            raise _no_run(path)
        stack.callback(merge_wal, connection)
        yield connection


def _connected(
    path: Path, options: str, factory: type[sqlite3.Connection] = sqlite3.Connection
) -> closing[sqlite3.Connection]:
    uri = f"{path.resolve().as_uri()}?{options}"
    return closing(
        sqlite3.connect(uri, _WAIT_FOR_LOCK, isolation_level="IMMEDIATE", factory=factory, uri=True)
    )


def is_being_written(path: Path) -> bool:
    """Whether a command is now in `writing`. This clears away the lock of one that was killed."""
    if not _lock_file(path).exists():
        return False
    try:
        with _only_writer(path, wait=0):
            return False
    except BeaconError:  # It is held, or is another user's.
        return True


def _lock_file(path: Path) -> Path:
    return Path(f"{path.resolve()}.lock")


@contextmanager
def _only_writer(path: Path, wait: float = _WAIT_FOR_A_LOOK) -> Iterator[None]:
    """Hold a lock file. The system frees a killed process's lock, so a leftover is harmless."""
    file = _lock_file(path)
    try:
        file.parent.mkdir(parents=True, exist_ok=True)
        lock = FileLock(file, timeout=wait).acquire()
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
            # Delete before unlocking, or another process could lock a file that is about to vanish.
            # Windows cannot delete an open file.
            with suppress(OSError):
                file.unlink()


def _require_file(path: Path) -> None:
    if path.is_dir():
        raise InputError(f"{path} is a folder. A run is one file, such as {path / 'run.db'}.")
    if not path.exists():
        raise InputError(f"There is no run at {path}. `beacon run` prints the path of its file.")


@contextmanager
def _plain_errors(path: Path, use: Literal["read", "write to"]) -> Iterator[None]:
    try:
        yield
    except sqlite3.DatabaseError as error:
        code = result_code(error)
        if code in _DISK_ERRORS and use == "write to":
            raise _no_space(path, error) from None
        if code == sqlite3.SQLITE_BUSY:
            raise InputError(
                f"Another process is using {path}, and has kept it locked. "
                "Close any database tool that has it open, and try again."
            ) from None
        if code == sqlite3.SQLITE_NOTADB:
            raise InputError(f"{path} is not a Beacon run. Choose another path.") from None
        if code in _DISK_ERRORS:
            raise InputError(
                f"Cannot read {path}: {error}. Check its permissions, and that the temporary "
                "folder (TMPDIR) has room for a copy of it."
            ) from None
        if code in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_READONLY):
            raise InputError(f"Cannot {use} {path}: {error}.") from None
        raise


def _no_run(path: Path) -> InputError:
    return InputError(f"{path} holds no run yet. Start one with `beacon run`.")


def _no_space(path: Path, cause: object) -> Stopped:
    return Stopped(
        f"Cannot write to {path} ({cause}). What was stored is safe. "
        "Free some disk space, then run the same command again."
    )
