"""What passes between a world and an agent."""

import json
import re
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import count
from typing import Any, Literal, NamedTuple

from beaconlab.core.pictures import Picture

# pydantic-ai gives a random id with this prefix to a call that has none.
RANDOM_ID_PREFIX = "pyd_ai_"
# Begins the state of a turn that came in the form of Chat Completions. No model has this name.
_ECHO = "echo\n"

Stop = Literal["end", "length", "refusal", "unknown"]


@dataclass(frozen=True)
class Tool:
    name: str
    description: str
    parameters: dict[str, Any]  # JSON Schema
    strict: bool = False  # Only where a team's own schema says so.

    def plain(self) -> dict[str, Any]:
        fields = {"name": self.name, "description": self.description, "parameters": self.parameters}
        return fields | ({"strict": True} if self.strict else {})

    def as_function(self) -> dict[str, Any]:
        """In the form of OpenAI's Chat Completions."""
        return {"type": "function", "function": self.plain()}


@dataclass(frozen=True)
class ToolCall:
    id: str
    name: str
    arguments: str  # As the agent wrote them, so not always JSON.

    def parsed(self) -> dict[str, Any] | None:
        """The arguments, or None unless they are one JSON object."""
        with suppress(ValueError, RecursionError):
            if isinstance(given := json.loads(self.arguments or "{}"), dict):
                return given
        return None


@dataclass(frozen=True)
class Message:
    role: Literal["system", "user", "assistant", "tool"]
    content: str
    # Assistant messages only. `state` is the `Reply.state` that the message came from.
    calls: tuple[ToolCall, ...] = ()
    state: str | None = None
    # Tool messages only: the call that this one answers.
    answers: ToolCall | None = None
    # A result, a ruling, a reply or a handoff in structured form. Only baselines read it.
    data: dict[str, Any] | None = None
    pictures: tuple[Picture, ...] = ()  # User messages only.
    scripted: bool = False  # Part of the world's history, not of the trial.

    def sendable(self) -> dict[str, Any]:
        """As a Chat Completions server takes it, with any fields that the server needs back."""
        plain = self.plain()
        if plain.pop("images", None):
            images = ({"type": "image_url", "image_url": {"url": p.url()}} for p in self.pictures)
            plain["content"] = [{"type": "text", "text": self.content}, *images]
        if self.state and self.state.startswith(_ECHO):
            own, of_calls = json.loads(self.state.removeprefix(_ECHO))
            plain |= own
            for call, fields in zip(plain.get("tool_calls", ()), of_calls, strict=False):
                call |= fields
        return plain

    def plain(self) -> dict[str, Any]:
        """In the form of OpenAI's Chat Completions, with what each image shows."""
        plain: dict[str, Any] = {"role": self.role, "content": self.content}
        if self.pictures:
            plain["images"] = list(map(vars, self.pictures))
        if self.calls:
            plain["tool_calls"] = [
                {
                    "id": c.id,
                    "type": "function",
                    "function": {"name": c.name, "arguments": c.arguments},
                }
                for c in self.calls
            ]
        return plain | ({"tool_call_id": self.answers.id} if self.answers else {})


@dataclass(frozen=True)
class Usage:
    input_tokens: int = 0  # The whole prompt, cached tokens included.
    output_tokens: int = 0
    cached_tokens: int = 0
    cost: float | None = None  # US dollars, where the price is known.
    # Out of the `repr`, which the id of a replay hashes.
    cache_write_tokens: int = field(default=0, repr=False)


@dataclass(frozen=True)
class Reply:
    """One turn of an agent. Its strings hold no lone surrogate."""

    text: str = ""
    calls: tuple[ToolCall, ...] = ()
    stop: Stop = "end"
    # The provider's own word for why it stopped, or Beacon's where that word would mislead.
    raw_stop: str | None = None
    usage: Usage = Usage()
    served_model: str | None = None
    # Opaque to all but the agent: what it needs to send this turn back unchanged.
    state: str | None = None
    # A replay's id hashes the `repr` of its replies, so a new field has to stay out of that.
    reasoning: str = field(default="", repr=False)  # Nobody in the world hears it.
    # In a replay, what an agent function never looked at: its "system" prompt, or its "tools".
    unread: tuple[str, ...] = field(default=(), repr=False)
    # An agent function passed on a server's message, which does not name the model that wrote it.
    relayed: bool = field(default=False, repr=False)


def echo_state(fields: dict[str, Any], of_calls: list[dict[str, Any]]) -> str:
    """A `Reply.state` from which `sendable` restores these fields of a message and of its calls."""
    return _ECHO + without_surrogates(
        json.dumps([fields, of_calls], ensure_ascii=False, default=str)
    )


def claim_id(wanted: str, taken: set[str]) -> str:
    """An id that no other call of the conversation has, which is added to `taken`."""
    if not wanted or wanted in taken or wanted.startswith(RANDOM_ID_PREFIX):
        # Nine letters and digits: the only form that Mistral accepts.
        candidates = (f"call{number:05}" for number in count(len(taken) + 1))
        wanted = next(each for each in candidates if each not in taken)
    taken.add(wanted)
    return wanted


def without_surrogates(text: str) -> str:
    """Half of a surrogate pair is legal in JSON, but cannot be stored or sent as UTF-8."""
    return text if text.isascii() else re.sub("[\ud800-\udfff]", "\ufffd", text)


class Opening(NamedTuple):
    messages: tuple[Message, ...]
    tools: tuple[Tool, ...]
