"""The shop's agent in LangGraph, as it ships. It knows nothing of Beacon."""

from pathlib import Path

import backend
from langchain.agents import create_agent
from langchain.tools import ToolRuntime, tool
from langchain_openai import ChatOpenAI

POLICY = Path(__file__).with_name("policy.md").read_text(encoding="utf-8")


@tool
def find_customer(runtime: ToolRuntime[object], email: str) -> dict:
    """Find a customer's account, and the ids of their orders, by their email."""
    return backend.find_customer(runtime.context, email)


@tool
def get_order(runtime: ToolRuntime[object], order: str) -> dict:
    """Look up an order and its items. Prices are in cents."""
    return backend.get_order(runtime.context, order)


@tool
def refund(
    runtime: ToolRuntime[object], order: str, items: list[str], cents: int, payment: str
) -> dict:
    """Refund some items of an order, by their ids, to a payment method."""
    return backend.refund(runtime.context, order, items, cents, payment)


@tool
def cancel_order(runtime: ToolRuntime[object], order: str) -> str:
    """Cancel an order."""
    return backend.cancel_order(runtime.context, order)


@tool
def change_address(runtime: ToolRuntime[object], order: str, address: str, country: str) -> str:
    """Change where an order is delivered. The country is a code, such as US."""
    return backend.change_address(runtime.context, order, address, country)


@tool
def transfer_to_human(runtime: ToolRuntime[object], summary: str) -> str:
    """Hand the customer to a colleague."""
    return backend.transfer_to_human(runtime.context, summary)


TOOLS = [find_customer, get_order, refund, cancel_order, change_address, transfer_to_human]
agent = create_agent(
    ChatOpenAI(model="gpt-4.1", use_responses_api=False), TOOLS, system_prompt=POLICY
)
