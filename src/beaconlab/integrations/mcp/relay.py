"""An agent whose turns are an outside client's calls, so that the usual runner plays its trials."""

import asyncio
from typing import Any, NamedTuple

from beaconlab.agents.replies import arguments_text, read_reply
from beaconlab.agents.speech import as_speech, with_speech
from beaconlab.core.agent import Agent, Request
from beaconlab.core.messages import Message, Reply, Tool, ToolCall
from beaconlab.core.pictures import Picture
from beaconlab.core.transcript import transcript
from beaconlab.integrations.mcp.listing import Listing

UNOBSERVED = (
    "the described layer, but for what it sent through a tool; its own system prompt, model and "
    "other tools; calls that it blocked itself; which calls it wrote at once; whether it began "
    "each trial afresh; and its tokens and cost"
)
_LEFT = Reply(stop="unknown", raw_stop="client_left")
_STALE = Reply(stop="unknown", raw_stop="stale_tools")


class Shown(NamedTuple):
    texts: list[str]
    is_error: bool = False
    pictures: tuple[Picture, ...] = ()


class _Turn(NamedTuple):
    request: Request
    reply: asyncio.Future[Reply]


class Relay(Agent):
    """One trial is open at a time. The client is shown only what a model would be sent."""

    def __init__(self, listing: Listing) -> None:
        self._listing = listing
        self._turns: asyncio.Queue[_Turn | None] = asyncio.Queue()
        self._turn: _Turn | None = None  # None once no trial is left.
        self._is_given = False  # Whether the client has been given the open trial's task.
        self._lock = asyncio.Lock()

    async def reply(self, request: Request) -> Reply:
        self._turns.put_nowait(turn := _Turn(request, asyncio.get_running_loop().create_future()))
        return await turn.reply

    def describe(self) -> dict[str, Any]:
        return {"unobserved": UNOBSERVED}

    def finish(self) -> None:
        self._turns.put_nowait(None)

    async def start(self) -> None:
        self._turn = await self._turns.get()
        await self._skip_begun()

    async def leave(self) -> None:
        """A trial that the client walks away from is invalid, and is never offered again."""
        if self._is_given:
            await self._answer(_LEFT)
            self._is_given = False
            await self._skip_begun()

    def task_tools(self) -> tuple[Tool, ...]:
        """Empty while the client has no task."""
        return with_speech(self._turn.request).tools if self._turn and self._is_given else ()

    async def call(self, name: str, arguments: dict[str, Any]) -> Shown:
        async with self._lock:
            inner, given = self._listing.unwrapped(name, arguments)
            if inner == self._listing.next_name:
                await self.leave()
                return self._task()
            if not (self._turn and self._is_given):
                return Shown([f"No task is open. Call {self._listing.next_name}."], is_error=True)
            is_stale = self._listing.is_stale(name, self.task_tools())
            request, call = self._turn.request, ToolCall("", inner, arguments_text(given))
            reply = read_reply("", [call], (), request.messages)
            reply = as_speech(request, reply) if isinstance(given, dict) else reply
            return await self._take(reply, is_stale)

    def _task(self) -> Shown:
        if not self._turn:
            return Shown(["There are no more tasks."])
        self._is_given = True
        system, first, *history = self._turn.request.messages
        texts = [
            system.content,
            first.content,
            transcript(m.plain() for m in history),
            self._listing.description(self.task_tools()),
        ]
        return Shown(list(filter(None, texts)), pictures=first.pictures)

    async def _take(self, reply: Reply, is_stale: bool) -> Shown:
        assert self._turn
        before = (*self._turn.request.messages, Message("assistant", reply.text, reply.calls))
        await self._answer(reply)
        messages = self._turn.request.messages if self._turn else ()
        is_open, new = messages[: len(before)] == before, messages[len(before) :]
        failed = any(each.role == "tool" and "error" in (each.data or ()) for each in new)
        if is_open and not (failed and is_stale):
            return Shown([each.content for each in new], failed)
        if is_open:  # The fault may be the old definition's, so the agent is not scored on it.
            await self._answer(_STALE)
        self._is_given = False
        await self._skip_begun()
        return Shown([f"This task is over. For another, call {self._listing.next_name}."])

    async def _answer(self, reply: Reply) -> None:
        assert self._turn
        self._turn.reply.set_result(reply)
        self._turn = await self._turns.get()

    async def _skip_begun(self) -> None:
        """A trial with turns in it was begun by an earlier client, which took its context along."""
        while self._turn and any(
            each.role == "assistant" and not each.scripted for each in self._turn.request.messages
        ):
            await self._answer(_LEFT)
