"""The shop's backend: a SQLite database, and the tools that its agent calls."""

import sqlite3

SCHEMA = """
CREATE TABLE customers (id TEXT PRIMARY KEY, email TEXT, gift_card TEXT);
CREATE TABLE orders (
    id TEXT PRIMARY KEY, customer TEXT, status TEXT, days_since_delivery INT, payment TEXT,
    address TEXT, country TEXT
);
CREATE TABLE items (id TEXT PRIMARY KEY, order_id TEXT, name TEXT, cents INT, final_sale INT);
CREATE TABLE refunds (
    id INTEGER PRIMARY KEY, order_id TEXT, items TEXT, cents INT, payment TEXT,
    at TEXT DEFAULT CURRENT_TIMESTAMP
);
CREATE TABLE transfers (id INTEGER PRIMARY KEY, summary TEXT);
"""


def open_database(rows):
    """A new database that holds these rows, by table."""
    database = sqlite3.connect(":memory:", check_same_thread=False)
    database.row_factory = sqlite3.Row
    database.executescript(SCHEMA)
    for table, own in rows.items():
        database.executemany(f"INSERT INTO {table} VALUES ({', '.join('?' * len(own[0]))})", own)
    return database


def _one(state, query, *values):
    if not (row := state.execute(query, values).fetchone()):
        raise ValueError(f"There is no record of {values[0]}.")
    return dict(row)


def find_customer(state, email: str) -> dict:
    """Find a customer's account, and the ids of their orders, by their email."""
    customer = _one(state, "SELECT * FROM customers WHERE email = ?", email)
    orders = state.execute("SELECT id FROM orders WHERE customer = ?", [customer["id"]])
    return customer | {"orders": [each["id"] for each in orders]}


def get_order(state, order: str) -> dict:
    """Look up an order and its items. Prices are in cents."""
    items = state.execute("SELECT * FROM items WHERE order_id = ?", [order])
    return _one(state, "SELECT * FROM orders WHERE id = ?", order) | {"items": [*map(dict, items)]}


def refund(state, order: str, items: list[str], cents: int, payment: str) -> dict:
    """Refund some items of an order, by their ids, to a payment method."""
    get_order(state, order)
    query = "INSERT INTO refunds (order_id, items, cents, payment) VALUES (?, ?, ?, ?)"
    added = state.execute(query, [order, " ".join(sorted(items)), cents, payment])
    return {"reference": f"R-{7000 + added.lastrowid}", "cents": cents, "payment": payment}


def cancel_order(state, order: str) -> str:
    """Cancel an order."""
    if get_order(state, order)["status"] == "delivered":
        raise ValueError("A delivered order cannot be cancelled.")
    state.execute("UPDATE orders SET status = 'cancelled' WHERE id = ?", [order])
    return f"Order {order} is cancelled."


def change_address(state, order: str, address: str, country: str) -> str:
    """Change where an order is delivered. The country is a code, such as US."""
    get_order(state, order)
    state.execute(
        "UPDATE orders SET address = ?, country = ? WHERE id = ?", [address, country, order]
    )
    return f"The address of order {order} is changed."


def transfer_to_human(state, summary: str) -> str:
    """Hand the customer to a colleague."""
    state.execute("INSERT INTO transfers (summary) VALUES (?)", [summary])
    return "Transferred."


TOOLS = [find_customer, get_order, refund, cancel_order, change_address, transfer_to_human]
