"""Recognises a run file, lays out a new one, and upgrades one of an earlier format."""

import sqlite3
from pathlib import Path

from beaconlab.errors import InputError

FORMAT = 2
_APPLICATION_ID = int.from_bytes(b"BEAC")

# Format 1 kept an adjudicator's verdict even after a reviewer had corrected an answer. This
# selects the verdicts that were not corrected. `well_written` is about style, and settles nothing.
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
_UPGRADE = (
    "ALTER TABLE scores ADD COLUMN unknown TEXT",
    """CREATE TABLE reservations
       (id INTEGER PRIMARY KEY, account TEXT NOT NULL, dollars REAL NOT NULL)""",
    """CREATE TABLE drafts (
       item TEXT NOT NULL REFERENCES review_items, reviewer TEXT NOT NULL,
       edited INTEGER NOT NULL, answers TEXT, note TEXT, PRIMARY KEY (item, reviewer))""",
    f"DELETE FROM verdicts WHERE trial NOT IN (SELECT trial FROM ({_STANDING_VERDICTS}))",
    "PRAGMA user_version = 2",
)


def is_run(connection: sqlite3.Connection, path: Path) -> bool:
    """False for an empty file. Any other file that is not a run is refused untouched."""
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
    schema = Path(__file__).with_name("schema.sql").read_text(encoding="utf-8")
    connection.executescript(
        f"BEGIN IMMEDIATE; {schema} PRAGMA application_id = {_APPLICATION_ID};"
        f"PRAGMA user_version = {FORMAT}; COMMIT"
    )


def upgrade(connection: sqlite3.Connection) -> None:
    """Brings the file to the current format. `with connection` has to take the write lock."""
    if _is_current(connection):
        return
    with connection:
        if not _is_current(connection):  # Another process may have got the lock first.
            for statement in _UPGRADE:
                connection.execute(statement)


def read_as_current(connection: sqlite3.Connection) -> None:
    """Shows this connection the scores and verdicts that an upgrade would leave in the file."""
    if not _is_current(connection):
        connection.execute("CREATE TEMP VIEW scores AS SELECT *, NULL unknown FROM main.scores")
        connection.execute(f"CREATE TEMP VIEW verdicts AS {_STANDING_VERDICTS}")


def _is_current(connection: sqlite3.Connection) -> bool:
    return bool(connection.execute("PRAGMA user_version").fetchone() == (FORMAT,))
