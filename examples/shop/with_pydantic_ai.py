"""The shop's agent in Pydantic AI, as it ships. It knows nothing of Beacon."""

from pathlib import Path
from sqlite3 import Connection

import backend
from pydantic_ai import Agent, RunContext

POLICY = Path(__file__).with_name("policy.md").read_text(encoding="utf-8")
agent = Agent("openai-chat:gpt-4.1", instructions=POLICY, deps_type=Connection)
Context = RunContext[Connection]


@agent.tool
def find_customer(ctx: Context, email: str) -> dict:
    """Find a customer's account, and the ids of their orders, by their email."""
    return backend.find_customer(ctx.deps, email)


@agent.tool
def get_order(ctx: Context, order: str) -> dict:
    """Look up an order and its items. Prices are in cents."""
    return backend.get_order(ctx.deps, order)


@agent.tool
def refund(ctx: Context, order: str, items: list[str], cents: int, payment: str) -> dict:
    """Refund some items of an order, by their ids, to a payment method."""
    return backend.refund(ctx.deps, order, items, cents, payment)


@agent.tool
def cancel_order(ctx: Context, order: str) -> str:
    """Cancel an order."""
    return backend.cancel_order(ctx.deps, order)


@agent.tool
def change_address(ctx: Context, order: str, address: str, country: str) -> str:
    """Change where an order is delivered. The country is a code, such as US."""
    return backend.change_address(ctx.deps, order, address, country)


@agent.tool
def transfer_to_human(ctx: Context, summary: str) -> str:
    """Hand the customer to a colleague."""
    return backend.transfer_to_human(ctx.deps, summary)
