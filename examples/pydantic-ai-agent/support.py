"""A team's Pydantic AI agent, as it ships. It knows nothing of Beacon."""

from pathlib import Path
from typing import Literal

from pydantic_ai import Agent

POLICY = (Path(__file__).parent.parent / "airline" / "policy.md").read_text(encoding="utf-8")
agent = Agent(instructions=POLICY)


def backend(action: str, **fields: object) -> str:
    raise ConnectionRefusedError(f"{action} would reach the reservation system, with {fields}.")


@agent.tool_plain
def get_reservation(code: str) -> str:
    """Look up a reservation by its code."""
    return backend("get", code=code)


@agent.tool_plain
def cancel_reservation(code: str) -> str:
    """Cancel a reservation. This does not refund it."""
    return backend("cancel", code=code)


@agent.tool_plain
def refund_payment(code: str, amount: int) -> str:
    """Refund a cancelled reservation, in dollars."""
    return backend("refund", code=code, amount=amount)


@agent.tool_plain
def change_seat(code: str, position: Literal["aisle", "window"]) -> str:
    """Move the passengers to other seats."""
    return backend("seat", code=code, position=position)


@agent.tool_plain
def send_certificate(code: str, amount: int) -> str:
    """Send a travel certificate, in dollars."""
    return backend("certificate", code=code, amount=amount)


@agent.tool_plain
def transfer_to_human(summary: str) -> str:
    """Hand the customer to a person. This ends the chat."""
    return backend("transfer", summary=summary)
