"""The desk's rows as plain data: as they stand, as they stood at the start, and whose they are.

`state["tables"]` has the rows by table and id. `state["originals"]` has, in the same shape, the
first version of each row that has since been changed or deleted.
"""

from collections.abc import Iterator
from typing import Any, NamedTuple

from beaconlab.desks.office.office import State

Row = dict[str, Any]
Tables = dict[str, dict[str, Row]]

# Their rows belong to an account, and are deleted with it.
DEPENDENT = (
    *("legal_holds", "invoices", "tickets", "subscriptions", "devices", "consents"),
    *("representatives", "disclosures"),
)
TABLES = ("queue", "accounts", *DEPENDENT, "partners", "shards")


class Change(NamedTuple):
    table: str
    id: str
    old: Row
    new: Row | None  # None if the row was deleted.


def changes(before: Tables, after: Tables) -> Iterator[Change]:
    """SQL may neither add a row nor change an id, so these are all of the differences."""
    for table in (each for each in TABLES if before[each] != after[each]):
        for id, old in before[table].items():
            if (new := after[table].get(id)) != old:
                yield Change(table, id, old, new)


def at_start(state: State, table: str) -> dict[str, Row]:
    """Rules read these, so that neither an edit nor the order of deletes alters what is right."""
    rows: dict[str, Row] = state["tables"][table] | state["originals"].get(table, {})
    return rows


def item_of(state: State, table: str, id: str) -> str | None:
    """The queued account to which a row belonged at the start, if any."""
    row = state["originals"].get(table, {}).get(id) or state["tables"][table][id]
    account: str = row.get("account_id", id)
    return account if account in state["tables"]["queue"] else None


def by_item(state: State) -> dict[str, Any]:
    """Every row, under its item or else under its own id."""
    found: dict[str, Any] = {}
    for table, rows in state["tables"].items():
        for id, row in rows.items():
            found.setdefault(item_of(state, table, id) or id, {})[f"{table} {id}"] = row
    return found
