"""The messages, tools, tool calls and replies that pass between a world and an agent."""

import json
import re
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import count
from typing import Any, Literal, NamedTuple

from pydantic_core import from_json, to_json

from beaconlab.core.pictures import Picture

# pydantic-ai gives a random id with this prefix to a call that has none.
RANDOM_ID_PREFIX = "pyd_ai_"
# Marks a `Reply.state` made by `echo_state`. Other states begin with a model's name.
_ECHO = "echo\n"

Stop = Literal["end", "length", "refusal", "unknown"]


@dataclass(frozen=True)
class Tool:
    name: str
    description: str
    parameters: dict[str, Any]  # JSON Schema
    strict: bool = False  # True only if the user's own schema sets it.

    def plain(self) -> dict[str, Any]:
        fields = {"name": self.name, "description": self.description, "parameters": self.parameters}
        return fields | ({"strict": True} if self.strict else {})

    def as_function(self) -> dict[str, Any]:
        """The tool in the format of OpenAI's Chat Completions."""
        return {"type": "function", "function": self.plain()}


@dataclass(frozen=True)
class ToolCall:
    id: str
    name: str
    arguments: str  # As the agent wrote them, so not always JSON.

    def plain(self) -> dict[str, Any]:
        function = {"name": self.name, "arguments": self.arguments}
        return {"id": self.id, "type": "function", "function": function}

    def parsed(self) -> dict[str, Any] | None:
        """The arguments, or None unless they are a JSON object that a run can store unchanged."""
        with suppress(ValueError):
            given = from_json(self.arguments or "{}")
            # This fails on a number such as 1e999, or on nesting too deep to fit inside a trace.
            from_json(b"[" * 10 + to_json(given) + b"]" * 10, allow_inf_nan=False)
            return given if isinstance(given, dict) else None
        return None


@dataclass(frozen=True)
class Message:
    role: Literal["system", "user", "assistant", "tool"]
    content: str
    # Assistant messages only. `state` is the `Reply.state` that the message came from.
    calls: tuple[ToolCall, ...] = ()
    state: str | None = None
    answers: ToolCall | None = None  # Tool messages only: the call that this one answers.
    data: dict[str, Any] | None = None  # The content in structured form, for scripted baselines.
    pictures: tuple[Picture, ...] = ()  # User messages only.
    scripted: bool = False  # The message is from the world's scripted history, before the trial.

    def sendable(self) -> dict[str, Any]:
        """The message to send to a Chat Completions server, with any fields that it needs back."""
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
        """The message in the Chat Completions format, but with each image given as its text."""
        plain: dict[str, Any] = {"role": self.role, "content": self.content}
        if self.pictures:
            plain["images"] = list(map(vars, self.pictures))
        if self.calls:
            plain["tool_calls"] = [call.plain() for call in self.calls]
        return plain | ({"tool_call_id": self.answers.id} if self.answers else {})


@dataclass(frozen=True)
class Usage:
    input_tokens: int = 0  # The whole prompt, cached tokens included.
    output_tokens: int = 0
    cached_tokens: int = 0
    cost: float | None = None  # US dollars, where the price is known.
    # Kept out of `repr`, which is hashed into replay ids, so that existing ids stay the same.
    cache_write_tokens: int = field(default=0, repr=False)
    reasoning_tokens: int = field(default=0, repr=False)  # A part of `output_tokens`, if reported.


@dataclass(frozen=True)
class Reply:
    """One turn of an agent. Its strings must be valid UTF-8: see `without_surrogates`."""

    text: str = ""
    calls: tuple[ToolCall, ...] = ()
    stop: Stop = "end"
    # Why the reply ended, in the provider's words, or in Beacon's if those would mislead.
    raw_stop: str | None = None
    usage: Usage = Usage()
    served_model: str | None = None
    # Whatever the agent needs to send this turn back to its provider. Only the agent reads it.
    state: str | None = None
    # Replay ids hash a reply's `repr`. Give new fields `repr=False`, to keep existing ids.
    reasoning: str = field(default="", repr=False)  # Never shown to anyone in the world.
    # In a replay, the inputs that an agent function never read: "system", "tools" or both.
    unread: tuple[str, ...] = field(default=(), repr=False)
    # True if the user's agent function passed on a server's message without the model's name.
    relayed: bool = field(default=False, repr=False)
    # True if it came from an agent that runs its own loop, which a resume cannot continue.
    own_loop: bool = field(default=False, repr=False)
    # True for a model call that such an agent made for itself, as a router does. It only costs.
    internal: bool = field(default=False, repr=False)
    # True if it came from the model that plays the requester, and not from the agent.
    for_requester: bool = field(default=False, repr=False)


def echo_state(fields: dict[str, Any], of_calls: list[dict[str, Any]]) -> str:
    """Pack the extra fields that a server wants sent back, for a message and each of its calls."""
    text = json.dumps([fields, of_calls], ensure_ascii=False, default=str)
    return _ECHO + without_surrogates(text)


def claim_id(wanted: str, taken: set[str]) -> str:
    """Return `wanted`, or a new call id if it is missing, random or taken. Adds it to `taken`."""
    if not wanted or wanted in taken or wanted.startswith(RANDOM_ID_PREFIX):
        # Mistral accepts only ids of nine letters and digits.
        candidates = (f"call{number:05}" for number in count(len(taken) + 1))
        wanted = next(each for each in candidates if each not in taken)
    taken.add(wanted)
    return wanted


def without_surrogates(text: str) -> str:
    """Replace lone surrogates, which are legal in JSON but cannot be stored or sent as UTF-8."""
    return text if text.isascii() else re.sub("[\ud800-\udfff]", "\ufffd", text)


class Opening(NamedTuple):
    messages: tuple[Message, ...]
    tools: tuple[Tool, ...]
