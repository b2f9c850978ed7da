"""What the adapters of agent frameworks have in common."""

from collections.abc import Awaitable, Callable
from typing import Any, NamedTuple


class FrameworkTool(NamedTuple):
    """A framework's tool, in a form that a scenario can call without the agent."""

    name: str
    description: str
    parameters: dict[str, Any]
    call: Callable[[Any, dict[str, Any]], Awaitable[Any]]  # Takes the state, then the arguments.
    takes_state: bool


class NeedsApproval(Exception):
    def __str__(self) -> str:
        return "The agent paused for an approval. Resume it from a function with `own_loop`"
