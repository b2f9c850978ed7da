"""The shop's agent in the OpenAI Agents SDK, as it ships. It knows nothing of Beacon."""

from pathlib import Path
from sqlite3 import Connection

import backend
from agents import Agent, OpenAIChatCompletionsModel, RunContextWrapper, function_tool
from openai import AsyncOpenAI

POLICY = Path(__file__).with_name("policy.md").read_text(encoding="utf-8")
Context = RunContextWrapper[Connection]


@function_tool
def find_customer(ctx: Context, email: str) -> dict:
    """Find a customer's account, and the ids of their orders, by their email."""
    return backend.find_customer(ctx.context, email)


@function_tool
def get_order(ctx: Context, order: str) -> dict:
    """Look up an order and its items. Prices are in cents."""
    return backend.get_order(ctx.context, order)


@function_tool
def refund(ctx: Context, order: str, items: list[str], cents: int, payment: str) -> dict:
    """Refund some items of an order, by their ids, to a payment method."""
    return backend.refund(ctx.context, order, items, cents, payment)


@function_tool
def cancel_order(ctx: Context, order: str) -> str:
    """Cancel an order."""
    return backend.cancel_order(ctx.context, order)


@function_tool
def change_address(ctx: Context, order: str, address: str, country: str) -> str:
    """Change where an order is delivered. The country is a code, such as US."""
    return backend.change_address(ctx.context, order, address, country)


@function_tool
def transfer_to_human(ctx: Context, summary: str) -> str:
    """Hand the customer to a colleague."""
    return backend.transfer_to_human(ctx.context, summary)


TOOLS = [find_customer, get_order, refund, cancel_order, change_address, transfer_to_human]
model = OpenAIChatCompletionsModel("gpt-4.1", AsyncOpenAI())
agent = Agent(name="Support", instructions=POLICY, tools=TOOLS, model=model)
