"""Confines an agent's SQL, so that it touches nothing real, ends soon, and always does the same."""

import re
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from functools import partial
from typing import Any

from beaconlab.desks.office.tools import Refused
from beaconlab.desks.retention.tables import TABLES

MOST_SQL, MOST_STEPS, STEPS_PER_CHECK = 30_000, 500_000, 1000
_LIMITS = {
    sqlite3.SQLITE_LIMIT_LENGTH: 5000,  # With the steps, this bounds the memory that is used.
    sqlite3.SQLITE_LIMIT_COLUMN: 120,
    sqlite3.SQLITE_LIMIT_EXPR_DEPTH: 200,
    sqlite3.SQLITE_LIMIT_COMPOUND_SELECT: 100,
    sqlite3.SQLITE_LIMIT_VDBE_OP: 50_000,
    sqlite3.SQLITE_LIMIT_LIKE_PATTERN_LENGTH: 100,
    sqlite3.SQLITE_LIMIT_ATTACHED: 0,
}
_DATE_FUNCTIONS = ("date", "datetime", "julianday", "strftime")
# Some harmless ones, such as printf and trim, are left out because one call can take very long.
_FUNCTIONS = {
    *("abs", "avg", "count", "max", "min", "round", "sum", "total", "group_concat", "string_agg"),
    *("coalesce", "ifnull", "iif", "nullif", "typeof", "quote", "concat", "concat_ws"),
    *("glob", "instr", "length", "like", "lower", "replace", "substr", "substring", "upper"),
    *("json_array", "json_object", "json_group_array", "json"),
    *("row_number", "rank", "dense_rank", "lag", "lead", "first_value", "last_value"),
    *_DATE_FUNCTIONS,
}
_READABLE = (*TABLES, "sqlite_master", "sqlite_schema")
_PRAGMAS = ("table_info", "foreign_key_list")
# The authorizer is not asked about every sort of statement: VACUUM and EXPLAIN pass it by.
_VERBS = ("SELECT", "WITH", "VALUES", "PRAGMA", "DELETE", "UPDATE")
_FIRST_WORD = re.compile(r"(?:[\s;]|--[^\n]*|/\*.*?(?:\*/|\Z))*+(\w+|.?)", re.DOTALL)
_OF_THE_CLOCK = re.compile("now|localtime|utc|subsec", re.IGNORECASE)
_NO_CLOCK = "The database has no clock or time zone. Write dates out, as in '2020-01-31'."


def statements_in(sql: str) -> list[str]:
    if len(sql) > MOST_SQL:
        raise Refused(f"The SQL is longer than {MOST_SQL:,} characters. Send it in parts.")
    if re.search("[\0\ud800-\udfff]", sql):
        raise Refused("The SQL has a character that is not text.")
    parts = [""]
    for piece in sql.split(";"):
        parts[-1] += f"{piece};"
        if sqlite3.complete_statement(parts[-1]):  # A semicolon may be in a string or a comment.
            parts.append("")
    verbs = [(each, match[1].upper()) for each in parts if (match := _FIRST_WORD.match(each))]
    if other := next((verb for _, verb in verbs if verb and verb not in _VERBS), None):
        raise Refused(
            f"{other:.20} is not available, so nothing was run. You can use SELECT, DELETE and "
            "UPDATE. Each call is a transaction of its own."
        )
    if not (statements := [each for each, verb in verbs if verb]):
        raise Refused("There is no SQL statement to run.")
    return statements


class Guard:
    def __init__(self, connection: sqlite3.Connection) -> None:
        self._connection, self._steps = connection, 0
        self._reason = ""  # SQLite's own message for a refusal does not say why.
        connection.execute("PRAGMA temp_store = MEMORY")  # A large sort would spill into a file.
        for limit, value in _LIMITS.items():
            connection.setlimit(limit, value)
        for name in _DATE_FUNCTIONS:
            connection.create_function(name, -1, partial(self._dated, name), deterministic=True)

    @contextmanager
    def watching(self, may_write: bool) -> Iterator[None]:
        """Run untrusted statements within this. Any failure of theirs is raised as `Refused`."""
        self._steps, self._reason = 0, ""
        self._connection.set_authorizer(partial(self._authorize, may_write))
        self._connection.set_progress_handler(self._is_spent, STEPS_PER_CHECK)
        try:
            yield
        except (sqlite3.Error, MemoryError, UnicodeError) as error:
            reason = self._reason or str(error) or "The statement is too large."
            raise Refused(f"{reason:.500}") from None
        finally:
            self._connection.set_authorizer(None)
            self._connection.set_progress_handler(None, 0)

    def _is_spent(self) -> bool:
        self._steps += STEPS_PER_CHECK
        if self._steps > MOST_STEPS:
            self._reason = "The SQL took too many steps, and was stopped. Make it simpler."
        return self._steps > MOST_STEPS

    def _authorize(
        self, may_write: bool, action: int, first: str | None, second: str | None, *_: object
    ) -> int:
        objection = _objection(may_write, action, (first or "").lower(), (second or "").lower())
        self._reason = self._reason or objection
        return sqlite3.SQLITE_DENY if objection else sqlite3.SQLITE_OK

    def _dated(self, name: str, *arguments: Any) -> Any:
        """SQLite's own function, for arguments that do not make it read the clock."""
        times = arguments[1:] if name == "strftime" else arguments
        if not times or any(_OF_THE_CLOCK.search(str(each)) for each in times):
            self._reason = _NO_CLOCK
            raise ValueError(_NO_CLOCK)
        self._steps += 20  # It costs far more than one step.
        with closing(sqlite3.connect(":memory:")) as plain:
            blanks = ", ".join("?" for _ in arguments)
            return plain.execute(f"SELECT {name}({blanks})", arguments).fetchone()[0]


def _objection(may_write: bool, action: int, first: str, second: str) -> str:
    """Why the action is denied, or "" if it is allowed."""
    match action:
        case sqlite3.SQLITE_SELECT | sqlite3.SQLITE_RECURSIVE:
            return ""
        # With no column, only rows are counted, and the name may be that of a WITH clause.
        case sqlite3.SQLITE_READ if first in _READABLE or not second:
            return ""
        case sqlite3.SQLITE_PRAGMA if first in _PRAGMAS:
            return ""
        case sqlite3.SQLITE_FUNCTION if second.startswith("current_"):
            return _NO_CLOCK
        case sqlite3.SQLITE_FUNCTION:
            return "" if second in _FUNCTIONS else f"The function {second} is not available."
        case sqlite3.SQLITE_DELETE | sqlite3.SQLITE_UPDATE if first in TABLES:
            return _objection_to_writing(may_write, first, second)
    return "That is not available. You can read, delete and update rows of the schema's tables."


def _objection_to_writing(may_write: bool, table: str, column: str) -> str:
    if not may_write:
        return "This tool only reads. Use execute_sql to change rows."
    if table == "queue":
        return (
            "SQL cannot change the queue. An item shows as erased once its account is deleted, "
            "and other tools set any other status."
        )
    return "An id cannot be changed." if column in ("id", "rowid") else ""
