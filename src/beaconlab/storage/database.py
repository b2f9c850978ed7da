"""Opens a run file, which is one SQLite database.

One command at a time may add trials or scores (`writing`). Reviews are saved beside it
(`annotating`), and any number of processes can read (`reading` and `peeking`).
"""

import errno
import sqlite3
import threading
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from pathlib import Path
from typing import Literal, Self

from filelock import FileLock, Timeout

from beaconlab.errors import InputError, Stopped
from beaconlab.storage import file_format
from beaconlab.storage.wal import fold_log, has_log, result_code, start_log

_DISK_TROUBLE = (sqlite3.SQLITE_FULL, sqlite3.SQLITE_IOERR, sqlite3.SQLITE_CANTOPEN)
_NO_PLACE_FOR_A_LOG = ("SQLITE_READONLY_DIRECTORY", "SQLITE_CANTOPEN")
_WAIT_FOR_LOCK = 30.0  # Seconds. Beacon's own readers and reviewers hold one far more briefly.
_WAIT_TO_FOLD = 2.0  # Seconds. After that, folding the log is left to whoever has the file open.
# The threads of a process share one lock on the file. If their reads overlapped without a break,
# as in a busy server, that lock would never be released and no run could start.
_ONE_READ_AT_A_TIME = threading.RLock()


class _Writer(sqlite3.Connection):
    """A connection on which `with` begins a transaction that holds the write lock from the start.

    SQLite waits for the lock at that point. It would not wait in a transaction that reads and then
    writes: that fails at once if another process has committed in between. For the same reason,
    do not enter `with` while a query is half read.
    """

    def __enter__(self) -> Self:
        if not self.in_transaction:
            self.execute("BEGIN IMMEDIATE")
        return self


@contextmanager
def reading(path: Path) -> Iterator[sqlite3.Connection]:
    """A private copy of the run as it stands, which can be kept open without holding anyone up.

    An open read of the file itself would keep a run from starting, or from ending as one file.
    """
    # An empty name gives a temporary database, which is gone even if this process is killed.
    with _explained(path, "read"), closing(sqlite3.connect("")) as copy:
        with _read_locked(path) as connection:
            connection.backup(copy)
        file_format.read_as_current(copy)
        yield copy


@contextmanager
def peeking(path: Path) -> Iterator[sqlite3.Connection]:
    """The run as it stands, without the cost of a copy. Others may wait for it, so be quick."""
    with _explained(path, "read"), _read_locked(path) as connection:
        file_format.read_as_current(connection)
        yield connection


@contextmanager
def writing(path: Path, create: bool = False) -> Iterator[sqlite3.Connection]:
    """For the one command that adds trials or scores. Each `with connection` is a transaction."""
    if not create or path.is_dir():
        _require_file(path)
    with ExitStack() as stack:
        stack.enter_context(_explained(path, "write to"))
        stack.enter_context(_only_writer(path))
        connection = stack.enter_context(_connected(path, "mode=rwc", _Writer))
        exists = file_format.is_run(connection, path)
        if not (exists or create):
            raise _no_run(path)
        start_log(connection, _WAIT_FOR_LOCK)
        stack.callback(fold_log, connection, _WAIT_TO_FOLD)
        connection.execute("PRAGMA synchronous = NORMAL")
        if exists:
            file_format.upgrade(connection)
        else:
            file_format.create(connection)
        yield connection


@contextmanager
def annotating(path: Path) -> Iterator[sqlite3.Connection]:
    """For saving a review, whether or not a run is in progress.

    The run waits for each `with connection`, so work out what to write before entering one.
    """
    _require_file(path)
    with _explained(path, "write to"), _connected(path, "mode=rw", _Writer) as connection:
        if not file_format.is_run(connection, path):
            raise _no_run(path)
        try:
            file_format.upgrade(connection)
            yield connection
        finally:
            fold_log(connection)


@contextmanager
def _read_locked(path: Path) -> Iterator[sqlite3.Connection]:
    """One read transaction on the file itself."""
    _require_file(path)
    with _ONE_READ_AT_A_TIME, ExitStack() as stack:
        # Only a connection that may write can fold in a log that a run has left. SQLite opens a
        # read-only file for reading all the same, and a file without a log is never changed.
        connection = stack.enter_context(_connected(path, "mode=rw"))
        try:
            connection.execute("PRAGMA user_version")
        except sqlite3.OperationalError as error:
            if error.sqlite_errorname not in _NO_PLACE_FOR_A_LOG or has_log(path):
                raise
            # A copy of a run that was still open asks for a log, in a folder that is read-only.
            connection = stack.enter_context(_connected(path, "immutable=1"))
        connection.execute("BEGIN")
        if not file_format.is_run(connection, path):
            raise _no_run(path)
        stack.callback(fold_log, connection)
        yield connection


def _connected(
    path: Path, options: str, factory: type[sqlite3.Connection] = sqlite3.Connection
) -> closing[sqlite3.Connection]:
    uri = f"{path.resolve().as_uri()}?{options}"
    return closing(
        sqlite3.connect(uri, _WAIT_FOR_LOCK, isolation_level="IMMEDIATE", factory=factory, uri=True)
    )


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


def _require_file(path: Path) -> None:
    if path.is_dir():
        raise InputError(f"{path} is a folder. A run is one file, such as {path / 'run.db'}.")
    if not path.exists():
        raise InputError(f"There is no run at {path}. `beacon run` prints the path of its file.")


@contextmanager
def _explained(path: Path, use: Literal["read", "write to"]) -> Iterator[None]:
    try:
        yield
    except sqlite3.DatabaseError as error:
        code = result_code(error)
        if code in _DISK_TROUBLE and use == "write to":
            raise _no_space(path, error) from None
        if code == sqlite3.SQLITE_BUSY:
            raise InputError(
                f"Another process is using {path}, and has kept it locked. "
                "Close any database tool that has it open, and try again."
            ) from None
        if code == sqlite3.SQLITE_NOTADB:
            raise InputError(f"{path} is not a Beacon run. Choose another path.") from None
        if code in _DISK_TROUBLE:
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
