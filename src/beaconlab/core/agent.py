"""What the runner asks of an agent."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import Any, Literal

from beaconlab.core.condition import Condition, Seat, Speaker
from beaconlab.core.link import Link
from beaconlab.core.messages import Message, Reply, Tool
from beaconlab.core.world import World


@dataclass(frozen=True)
class Request:
    messages: tuple[Message, ...]
    tools: tuple[Tool, ...]
    seed: int = 0  # Differs by trial and turn, for agents that sample in this process.
    seat: Seat = Seat()
    # If set, the agent is stuck in a loop, and may call only this tool. Local models enforce that.
    only: str | None = None
    # Only scripted baselines read these: the world, and the conversations of earlier members.
    setting: tuple[World, Condition] | None = None
    earlier: tuple[Message, ...] = ()
    can_speak: bool = False  # This and `exact_schemas` are copied from the world's `Kind`.
    exact_schemas: bool = False
    choosing: bool = False  # The request is for the requester's model, which picks a reply.
    is_replay: bool = False
    link: Link | None = None  # Only an agent that runs its own loop uses this.

    @property
    def speaker(self) -> Speaker | None:
        return "requester" if self.choosing else self.seat.member


@dataclass
class CallFailed(Exception):
    """One request gave no reply. The message holds no API key.

    - `transient` and `rate_limit`: the same request may succeed later.
    - `trial`: this conversation cannot go on (it outgrew the context, say), but others can.
    - `unavailable`: no request to this model will succeed until the user fixes something.
    - `incompatible`: the model lacks something that the study needs, such as tool calls.
    """

    kind: Literal["transient", "rate_limit", "trial", "unavailable", "incompatible"]
    message: str
    retry_after: float | None = None  # Seconds, where the provider named a wait.
    may_be_billed: bool = False  # The request got through, and its answer was lost.

    def __str__(self) -> str:
        return self.message


class Agent(ABC):
    """Gives the next turn of any conversation.

    It keeps no state, so a resume loses nothing, unless it runs its own loop.
    """

    runs_own_loop = False  # Whether it holds the conversation and calls the tools itself.

    @abstractmethod
    async def reply(self, request: Request) -> Reply:
        """Make exactly one attempt, or raise `CallFailed`. Retrying is the runner's job."""

    def describe(self) -> dict[str, Any]:
        """The settings that shape this agent's replies, without secrets, for the run's manifest."""
        return {}

    def max_output_tokens(self) -> int | None:
        """The most tokens that one reply can be billed for, if that is known."""
        return None

    def files_read(self) -> dict[str, str | None]:
        """The hash of each file that the agent's code has read. None for one that it writes."""
        return {}

    def answering(self, request: Request) -> "Agent":
        """The agent that will answer: this one or, for a team, the member whose turn it is."""
        return self

    async def close(self) -> None:  # noqa: B027 - most agents hold nothing open
        """Release connections and threads."""
