"""Lists and counters in a temporary file, so that sorting out a large log takes little memory."""

import pickle
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from typing import Any

from beaconlab.errors import InputError
from beaconlab.storage.wal import result_code

_SCHEMA = """
    PRAGMA journal_mode = OFF;
    CREATE TABLE items (id INTEGER PRIMARY KEY, list TEXT, key TEXT, value BLOB);
    CREATE INDEX items_in_order ON items (list);
    CREATE INDEX items_by_key ON items (list, key) WHERE key NOTNULL;
    CREATE TABLE counts (key TEXT PRIMARY KEY, count INTEGER) WITHOUT ROWID;"""


class Scratch:
    """Only this process writes and reads the file, so pickling is safe."""

    def __init__(self, connection: sqlite3.Connection) -> None:
        self._db = connection

    def append(self, name: str, value: object, key: str | None = None) -> None:
        row = name, key, pickle.dumps(value)
        self._db.execute("INSERT INTO items VALUES (NULL, ?, ?, ?)", row)

    def values(self, name: str) -> Iterator[Any]:
        rows = self._db.execute("SELECT value FROM items WHERE list = ? ORDER BY id", (name,))
        return (pickle.loads(value) for (value,) in rows)

    def get(self, name: str, key: str) -> Any:
        """The list's first value under this key, or None."""
        query = "SELECT value FROM items WHERE list = ? AND key = ? LIMIT 1"
        row = self._db.execute(query, (name, key)).fetchone()
        return row and pickle.loads(row[0])

    def groups(self, name: str) -> Iterator[Iterator[Any]]:
        """The list's values, grouped by key. Groups come in the order of their first values."""
        query = """WITH firsts AS MATERIALIZED (
                       SELECT key, min(id) first FROM items WHERE list = ?1 AND key NOTNULL
                       GROUP BY key ORDER BY first)
                   SELECT key FROM firsts"""
        members = "SELECT value FROM items WHERE list = ? AND key = ? ORDER BY id"
        for (key,) in self._db.execute(query, (name,)):
            yield (pickle.loads(value) for (value,) in self._db.execute(members, (name, key)))

    def add(self, key: str) -> int:
        """Add one to a counter, and return its new value."""
        if self._db.execute("INSERT OR IGNORE INTO counts VALUES (?, 1)", (key,)).rowcount:
            return 1
        self._db.execute("UPDATE counts SET count = count + 1 WHERE key = ?", (key,))
        return self.count(key)

    def count(self, key: str) -> int:
        row = self._db.execute("SELECT count FROM counts WHERE key = ?", (key,)).fetchone()
        return row[0] if row else 0


@contextmanager
def open_scratch() -> Iterator[Scratch]:
    # An empty name gives a temporary database, which is gone even if this process is killed.
    with closing(sqlite3.connect("")) as connection:
        connection.executescript(_SCHEMA)
        try:
            yield Scratch(connection)
        except sqlite3.OperationalError as error:
            if result_code(error) not in (sqlite3.SQLITE_FULL, sqlite3.SQLITE_IOERR):
                raise
            raise InputError(
                "The temporary folder has no room for a copy of the log. Set TMPDIR to another."
            ) from None
