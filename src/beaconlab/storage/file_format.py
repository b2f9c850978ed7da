"""Recognises a run file, lays out a new one, and upgrades one of an earlier format."""

import sqlite3
from pathlib import Path

from beaconlab.errors import InputError

FORMAT = 6
_APPLICATION_ID = int.from_bytes(b"BEAC")

# Selects the review verdicts that still stand. Before format 3, the adjudicator's verdict was kept
# even if a reviewer later changed an answer (other than `well_written`, which affects no verdict).
_STANDING_VERDICTS = """
    SELECT * FROM main.verdicts WHERE (trial, trace_hash) NOT IN (
        SELECT i.trial, i.trace_hash FROM review_items i JOIN labels later ON later.item = i.id
        WHERE i.subject = 'trial'
          AND later.rowid > (SELECT max(rowid) FROM labels
                             WHERE item = i.id AND reviewer = 'adjudicator')
          AND json_remove(later.answers, '$.well_written') != (
              SELECT json_remove(answers, '$.well_written') FROM labels
              WHERE item = i.id AND reviewer = later.reviewer AND rowid < later.rowid
              ORDER BY rowid DESC LIMIT 1))"""
_TO_FORMAT_2 = ("ALTER TABLE scores ADD COLUMN unknown TEXT",)
_TO_FORMAT_3 = (
    """CREATE TABLE reservations
       (id INTEGER PRIMARY KEY, account TEXT NOT NULL, dollars REAL NOT NULL)""",
    """CREATE TABLE drafts (
       item TEXT NOT NULL REFERENCES review_items, reviewer TEXT NOT NULL,
       edited INTEGER NOT NULL, answers TEXT, note TEXT, PRIMARY KEY (item, reviewer))""",
    f"DELETE FROM verdicts WHERE trial NOT IN (SELECT trial FROM ({_STANDING_VERDICTS}))",
)
# Before format 4 there were two kinds of world, told apart by the workflow's `verbatim` field.
_EARLIER_KINDS = """
    SELECT id world, iif(json_extract(text, '$.verbatim') ISNULL, 'dialogue', 'verbatim') kind
    FROM worlds JOIN texts ON hash = workflow"""
_SCHEMA, _ADDED_IN_4, _ADDED_IN_5 = (
    Path(__file__).with_name(name).read_text(encoding="utf-8")
    for name in ("schema.sql", "schema_4.sql", "schema_5.sql")
)
_TABLES_OF_4 = _ADDED_IN_4.split(";")[:-1]
_TO_FORMAT_4 = (*_TABLES_OF_4, f"INSERT INTO world_kinds {_EARLIER_KINDS}")
_TO_FORMAT_5 = ("ALTER TABLE scores ADD COLUMN tested TEXT", *_ADDED_IN_5.split(";")[:-1])
_TO_FORMAT_6 = ("ALTER TABLE scores ADD COLUMN decisions TEXT",)
_UPGRADES = {2: _TO_FORMAT_2, 3: _TO_FORMAT_3, 4: _TO_FORMAT_4, 5: _TO_FORMAT_5, 6: _TO_FORMAT_6}
_ADDED_TO_SCORES = {"unknown": 2, "tested": 5, "decisions": 6}  # The format that added each column.


def is_run(connection: sqlite3.Connection, path: Path) -> bool:
    """False for an empty file. Raises for any other file that is not a run, without changing it."""
    application, version, tables = connection.execute(
        """SELECT application_id, user_version, (SELECT count(*) FROM sqlite_schema)
           FROM pragma_application_id, pragma_user_version"""
    ).fetchone()
    if application != _APPLICATION_ID:
        # SQLite takes any file of one byte for an empty database.
        if application or version or tables or path.stat().st_size == 1:
            raise InputError(f"{path} is not a Beacon run. Choose another path.")
        return False
    if version > FORMAT:
        raise InputError(
            f"{path} has format {version}, and this Beacon reads {FORMAT}. Upgrade it."
        )
    return True


def create(connection: sqlite3.Connection) -> None:
    connection.executescript(
        f"BEGIN IMMEDIATE; {_SCHEMA} {_ADDED_IN_4} {_ADDED_IN_5}"
        f"PRAGMA application_id = {_APPLICATION_ID}; PRAGMA user_version = {FORMAT}; COMMIT"
    )


def upgrade(connection: sqlite3.Connection) -> None:
    """Upgrade the file to the current format. `with connection` must take the write lock."""
    if _format(connection) == FORMAT:
        return
    with connection:
        # Read again, since another process may have got the lock first.
        for version in range(_format(connection) + 1, FORMAT + 1):
            for statement in _UPGRADES[version]:
                connection.execute(statement)
        connection.execute(f"PRAGMA user_version = {FORMAT}")


def read_as_current(connection: sqlite3.Connection) -> None:
    """Make an old file look upgraded to this connection, using temporary tables and views."""
    if missing := [name for name, since in _ADDED_TO_SCORES.items() if _format(connection) < since]:
        added = ", ".join(f"NULL {name}" for name in missing)
        connection.execute(f"CREATE TEMP VIEW scores AS SELECT *, {added} FROM main.scores")
    if _format(connection) < 3:
        connection.execute(f"CREATE TEMP VIEW verdicts AS {_STANDING_VERDICTS}")
    if _format(connection) < 4:
        connection.execute(f"CREATE TEMP VIEW world_kinds AS {_EARLIER_KINDS}")
        for table in _TABLES_OF_4[1:]:  # These are empty until `beacon score` fills them.
            connection.execute(table.replace("CREATE TABLE", "CREATE TEMP TABLE"))


def _format(connection: sqlite3.Connection) -> int:
    return max(1, int(connection.execute("PRAGMA user_version").fetchone()[0]))
