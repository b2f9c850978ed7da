"""One trial's SQLite database, in memory."""

import json
import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import closing
from pathlib import Path
from typing import Any

from beaconlab.desks.retention.guard import Guard, statements_in
from beaconlab.desks.retention.tables import DEPENDENT, TABLES, Row, Tables

SCHEMA = Path(__file__).with_name("schema.sql").read_text(encoding="utf-8")
MOST_ROWS, MOST_CHARACTERS = 400, 60_000
_LOCKED = (
    "Nothing was changed: the SQL deletes from an account that billing has locked. "
    "The lock applies while accounts.sync_lock is 1."
)
# Dependent rows are locked too, so that deleting them first leaves no account half erased.
_LOCKS = "".join(
    f"CREATE TRIGGER lock_{table} BEFORE DELETE ON {table} "
    f"WHEN (SELECT sync_lock FROM accounts WHERE id = OLD.{column}) = 1 "
    f"BEGIN SELECT RAISE(ABORT, '{_LOCKED}'); END;"
    for table, column in {"accounts": "id", **dict.fromkeys(DEPENDENT, "account_id")}.items()
)
_INDEXES = "".join(f"CREATE INDEX {each}_by_account ON {each} (account_id);" for each in DEPENDENT)


class Database:
    def __init__(self, tables: Tables) -> None:
        # With no cache, each statement is authorised afresh, and its steps are counted from zero.
        self._connection = sqlite3.connect(":memory:", isolation_level=None, cached_statements=0)
        self._connection.text_factory = lambda data: data.decode(errors="replace")
        self._connection.executescript(f"PRAGMA foreign_keys = ON; {SCHEMA} {_INDEXES} {_LOCKS}")
        for table in TABLES:
            # In the order of their ids, since the order in which they were made could be a hint.
            self.insert(table, [row for _, row in sorted(tables[table].items())])
        self._guard = Guard(self._connection)
        self._tables, self._read_at = tables, self._connection.total_changes

    def close(self) -> None:
        self._connection.close()

    def tables(self) -> Tables:
        """All rows. They are read again only after a write."""
        if self._read_at != self._connection.total_changes:
            self._tables = {table: dict(self._rows(table)) for table in TABLES}
            self._read_at = self._connection.total_changes
        return self._tables

    def insert(self, table: str, rows: list[Row]) -> None:
        if rows:
            columns, blanks = ", ".join(rows[0]), ", ".join(f":{each}" for each in rows[0])
            self._connection.executemany(f"INSERT INTO {table} ({columns}) VALUES ({blanks})", rows)

    def set_status(self, id: str, status: str) -> None:
        self._connection.execute("UPDATE queue SET status = ? WHERE account_id = ?", (status, id))

    def query(self, sql: str) -> str:
        """The results of untrusted SQL, which may only read."""
        statements = statements_in(sql)
        with self._guard.watching(may_write=False), closing(self._connection.cursor()) as cursor:
            return _clipped(line for each in statements for line in _lines(cursor.execute(each)))

    def execute(self, sql: str) -> int:
        """Run all of some untrusted SQL, or none. Return how many rows it touched."""
        statements, before = statements_in(sql), self._connection.total_changes
        self._connection.execute("BEGIN")
        with self._connection, self._guard.watching(may_write=True):
            for statement in statements:
                for _ in self._connection.execute(statement):
                    pass  # A statement that returns rows ends only when they have been read.
        return self._connection.total_changes - before

    def _rows(self, table: str) -> Iterator[tuple[str, Row]]:
        cursor = self._connection.execute(f"SELECT * FROM {table} ORDER BY 1")
        columns = [each[0] for each in cursor.description]
        for row in cursor:
            yield row[0], dict(zip(columns, map(_plain, row), strict=True))


def _plain(value: Any) -> Any:
    """SQL can store a blob or an infinity in any column, and JSON has neither."""
    return repr(value) if isinstance(value, bytes) or value in (1e999, -1e999) else value


def _lines(cursor: sqlite3.Cursor) -> Iterator[str]:
    """Each row as JSON. It is written by hand, since a join can have two columns of one name."""
    columns, is_empty = [each[0] for each in cursor.description or ()], True
    for row in cursor:
        is_empty = False
        pairs = zip(columns, map(_plain, row), strict=True)
        yield "{" + ", ".join(json.dumps({n: v}, ensure_ascii=False)[1:-1] for n, v in pairs) + "}"
    if is_empty:
        yield f"No rows ({', '.join(columns)})."


def _clipped(lines: Iterable[str]) -> str:
    shown, room = list[str](), MOST_CHARACTERS
    for line in lines:
        room -= len(line) + 1
        if room < 0 or len(shown) == MOST_ROWS:
            shown.append(
                f"Clipped: there is more. One call shows at most {MOST_ROWS} rows and "
                f"{MOST_CHARACTERS:,} characters. Select less, or use LIMIT and OFFSET."
            )
            break
        shown.append(line)
    return "\n".join(shown)
