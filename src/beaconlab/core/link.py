"""Connects a trial's environment to an agent that runs its own loop, and so its own tools.

Such an agent waits before each tool call. The environment still journals, allows or denies the
call, but then has the agent's own code make it.
"""

from collections.abc import Callable
from contextvars import Context
from dataclasses import dataclass
from typing import Any, NamedTuple, Protocol

from pydantic_core import to_json

from beaconlab.core.amendments import Amendments
from beaconlab.core.messages import ToolCall, without_surrogates

MOST_TOOL_SECONDS = 300.0  # After this, a call counts as having no result.


class SharedState(NamedTuple):
    """What the agent's tools need in order to act on this trial's state, and on no other's."""

    value: Any
    context: Context  # Holds the context variables that the user's set-up has set.
    tools: dict[str, Callable[..., Any]]  # The world's own tools, bound to `value`.
    is_on_loop: bool  # Whether Beacon reads the state on the event loop that async agents share.


class CallResult(NamedTuple):
    text: str
    has_raised: bool = False


HANDED_OVER = CallResult("(It handed the work to another agent, whose steps follow.)")


def as_text(result: object) -> str:
    """What a model is sent for a tool's result: text as it is, and anything else as JSON."""

    def plain(value: Any) -> Any:
        if hasattr(value, "keys"):  # Such as a row of SQLite's.
            return dict(value)
        return vars(value) if hasattr(value, "__dict__") else str(value)

    if isinstance(result, str):
        return without_surrogates(result)
    return to_json(result, fallback=plain, bytes_mode="base64").decode()


def error_text(error: BaseException) -> str:
    """What a model is sent if a tool raises."""
    is_plain = str(error) and not isinstance(error, LookupError)  # A `KeyError` has only its key.
    return without_surrogates(f"Error: {error if is_plain else repr(error)}")


class CallRunner(Protocol):
    """The agent's side of one trial."""

    # The tools that are known to be watched, and those that a watched model has been offered.
    watched: set[str]
    offered: set[str]

    def wait_for(self, call: ToolCall, is_well_formed: bool) -> ToolCall | None:
        """Wait until the agent is about to make a call that its model asked for.

        Return the call as it will be made, or None if the agent has gone on without it.
        """

    def run(self, denial: str | None) -> CallResult:
        """Let that call run, or give it the result `denial`. Raises `TimeoutError` if it hangs."""

    def close(self) -> None:
        """Stop the agent. It makes no further call."""


@dataclass
class Link:
    amendments: Amendments
    share_state: Callable[[], SharedState] | None = None  # Opens the environment, so may block.
    runner: CallRunner | None = None  # Set by an agent that runs its own loop.
