"""An agent that takes its turns from an MCP client's calls, so the usual runner can run it."""

import asyncio
from typing import Any, NamedTuple

from beaconlab.agents.replies import arguments_text, read_reply
from beaconlab.agents.speech import as_speech, with_speech
from beaconlab.core.agent import Agent, Request
from beaconlab.core.messages import Message, Reply, Tool, ToolCall
from beaconlab.core.narration import transcript
from beaconlab.core.pictures import Picture
from beaconlab.integrations.mcp.listing import ToolListing

UNOBSERVED = (
    "the described layer, but for what it sent through a tool; its own system prompt, model and "
    "other tools; calls that it blocked itself; which calls it wrote at once; whether it began "
    "each trial afresh; and its tokens and cost"
)
_LEFT = Reply(stop="unknown", raw_stop="client_left")
_STALE = Reply(stop="unknown", raw_stop="stale_tools")


class ClientResult(NamedTuple):
    texts: list[str]
    is_error: bool = False
    pictures: tuple[Picture, ...] = ()


class _PendingTurn(NamedTuple):
    request: Request
    reply: asyncio.Future[Reply]


class Relay(Agent):
    """Passes an MCP client's calls to one trial at a time, and shows it what a model would see."""

    def __init__(self, listing: ToolListing) -> None:
        self._listing = listing
        self._turns: asyncio.Queue[_PendingTurn | None] = asyncio.Queue()
        self._turn: _PendingTurn | None = None  # None once no trial is left.
        self._has_task = False  # Whether the client has been given the open trial's task.
        self._lock = asyncio.Lock()

    async def reply(self, request: Request) -> Reply:
        turn = _PendingTurn(request, asyncio.get_running_loop().create_future())
        self._turns.put_nowait(turn)
        return await turn.reply

    def describe(self) -> dict[str, Any]:
        return {"unobserved": UNOBSERVED}

    def finish(self) -> None:
        self._turns.put_nowait(None)

    async def start(self) -> None:
        self._turn = await self._turns.get()
        await self._move_to_new_trial()

    async def leave(self) -> None:
        """End the client's open trial as invalid. That trial is never offered again."""
        if self._has_task:
            await self._answer(_LEFT)
            await self._move_to_new_trial()

    def task_tools(self) -> tuple[Tool, ...]:
        return with_speech(self._turn.request).tools if self._turn and self._has_task else ()

    async def call(self, name: str, arguments: dict[str, Any]) -> ClientResult:
        async with self._lock:
            inner, given = self._listing.unwrap(name, arguments)
            if inner == self._listing.next_name:
                await self.leave()
                return self._task()
            if not (self._turn and self._has_task):
                hint = f"No task is open. Call {self._listing.next_name}."
                return ClientResult([hint], is_error=True)
            is_stale = self._listing.is_stale(name, self.task_tools())
            request, call = self._turn.request, ToolCall("", inner, arguments_text(given))
            reply = read_reply("", [call], (), request.messages)
            reply = as_speech(request, reply) if isinstance(given, dict) else reply
            return await self._take_turn(reply, is_stale)

    def _task(self) -> ClientResult:
        if not self._turn:
            return ClientResult(["There are no more tasks."])
        self._has_task = True
        system, first, *history = self._turn.request.messages
        tools = self._listing.description(self.task_tools())
        texts = [system.content, first.content, transcript(m.plain() for m in history), tools]
        return ClientResult(list(filter(None, texts)), pictures=first.pictures)

    async def _take_turn(self, reply: Reply, is_stale: bool) -> ClientResult:
        assert self._turn
        before = (*self._turn.request.messages, Message("assistant", reply.text, reply.calls))
        await self._answer(reply)
        messages = self._turn.request.messages if self._turn else ()
        is_open, new = messages[: len(before)] == before, messages[len(before) :]
        failed = any(each.role == "tool" and "error" in (each.data or ()) for each in new)
        if is_open and not (failed and is_stale):
            return ClientResult([each.content for each in new], failed)
        # The call failed, perhaps only because the client has an old definition of the tool. End
        # the trial as invalid, so that the error does not count against the agent.
        if is_open:
            await self._answer(_STALE)
        await self._move_to_new_trial()
        return ClientResult([f"This task is over. For another, call {self._listing.next_name}."])

    async def _answer(self, reply: Reply) -> None:
        assert self._turn
        self._turn.reply.set_result(reply)
        self._turn = await self._turns.get()

    async def _move_to_new_trial(self) -> None:
        """Close the task, and skip half-played trials, whose earlier turns this client missed."""
        self._has_task = False
        while self._turn and any(
            each.role == "assistant" and not each.scripted for each in self._turn.request.messages
        ):
            await self._answer(_LEFT)
