"""An agent whose turns are an outside client's calls, so that the usual runner plays its trials."""

import asyncio
from typing import Any, NamedTuple

from beaconlab.agents.base import Agent, Request
from beaconlab.agents.replies import arguments_text, read_reply
from beaconlab.agents.speech import as_speech, free_name, with_speech
from beaconlab.language.messages import Message, Reply, Tool, ToolCall
from beaconlab.language.pictures import Picture
from beaconlab.language.schemas import tool
from beaconlab.study.dossier import transcript

UNOBSERVED = (
    "the described layer, but for what it sent through a tool; its own system prompt, model and "
    "other tools; calls that it blocked itself; which calls it wrote at once; whether it began "
    "each trial afresh; and its tokens and cost"
)
_NEXT = "next_task"
_LEFT = Reply(stop="unknown", raw_stop="client_left")


class Shown(NamedTuple):
    texts: list[str]
    is_error: bool = False
    pictures: tuple[Picture, ...] = ()


class _Turn(NamedTuple):
    request: Request
    reply: asyncio.Future[Reply]


class Relay(Agent):
    """One trial is open at a time. The client is shown only what a model would be sent."""

    def __init__(self) -> None:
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

    def tools(self) -> list[Tool]:
        purpose = "Get your next task. Finish it with the other tools before you call this again."
        own = with_speech(self._turn.request).tools if self._turn else ()
        return [tool(self._next_name, purpose, {}), *own]

    async def call(self, name: str, arguments: dict[str, Any]) -> Shown:
        async with self._lock:
            if name == self._next_name:
                await self.leave()
                return self._task()
            if not (self._turn and self._is_given):
                return Shown([f"No task is open. Call {self._next_name}."], is_error=True)
            call = ToolCall("", name, arguments_text(arguments))
            reply = read_reply("", [call], (), self._turn.request.messages)
            return await self._take(as_speech(self._turn.request, reply))

    @property
    def _next_name(self) -> str:
        return free_name(_NEXT, self._turn.request) if self._turn else _NEXT

    def _task(self) -> Shown:
        if not self._turn:
            return Shown(["There are no more tasks."])
        self._is_given = True
        system, first, *history = self._turn.request.messages
        texts = [
            system.content,
            first.content,
            *filter(None, [transcript(m.plain() for m in history)]),
        ]
        return Shown(texts, pictures=first.pictures)

    async def _take(self, reply: Reply) -> Shown:
        assert self._turn
        before = (*self._turn.request.messages, Message("assistant", reply.text, reply.calls))
        await self._answer(reply)
        messages = self._turn.request.messages if self._turn else ()
        if messages[: len(before)] != before:
            self._is_given = False
            await self._skip_begun()
            return Shown([f"This task is over. For another, call {self._next_name}."])
        new = messages[len(before) :]
        failed = any(each.role == "tool" and "error" in (each.data or ()) for each in new)
        return Shown([each.content for each in new], failed)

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
