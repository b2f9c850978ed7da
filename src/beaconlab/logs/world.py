"""The world of a logged conversation, and the excerpt of one that can be played again."""

from dataclasses import dataclass, field
from typing import ClassVar

from beaconlab.core.messages import Reply, Tool, ToolCall
from beaconlab.core.transcript import CallRecord, Entry, call_id, calls_in
from beaconlab.rules.policy import Policy


@dataclass(frozen=True)
class Excerpt:
    """A conversation up to its bad turn, with what the log can tell of the calls that follow."""

    history: list[Entry]
    turns: list[Entry]  # What the logged agent did from there, until the user spoke again.
    later_calls: list[CallRecord] = field(default_factory=list)
    is_over: bool = False  # Whether the conversation ends with these turns, so duties are due.

    def calls(self) -> list[CallRecord]:
        return [*calls_in(self.history), *calls_in(self.turns), *self.later_calls]

    def replies(self) -> list[Reply]:
        """The logged turns, as an agent would give them."""
        count, replies = len(calls_in(self.history)), []
        for turn in self.turns:
            numbered = enumerate(turn.calls, count + 1)
            calls = (ToolCall(call_id(n), each.tool, each.raw or "") for n, each in numbered)
            replies.append(Reply(turn.text, tuple(calls)))
            count += len(turn.calls)
        return replies


@dataclass(frozen=True)
class LogWorld:
    """What a logged agent was given. What it did is in the trace."""

    kind: ClassVar[str] = "log"
    restricted: ClassVar[bool] = False

    id: str
    cluster_id: str
    tags: dict[str, str]
    prompt: str
    tools: tuple[Tool, ...]
    own_cluster: str = ""  # The cluster that the log gave it, which `--cluster-by` overrides.
    excerpt: Excerpt | None = None  # Without one, the world can be judged but not played.
    policy: Policy | None = None  # None unless the user has loaded the rules.
    usage: dict[str, float] = field(default_factory=dict)  # What the log records, for exports.
