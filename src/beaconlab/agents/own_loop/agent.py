"""The `Agent` that starts a user's own loop for each of the customer's messages."""

import asyncio
import inspect
from concurrent.futures import Future
from contextvars import Context
from dataclasses import replace
from typing import Any

from beaconlab.agents.calling.threads import in_thread, on_background_loop
from beaconlab.agents.function import FunctionAgent, described, name_of
from beaconlab.agents.own_loop.chat import Chat, OwnLoop
from beaconlab.agents.own_loop.relay import Relay
from beaconlab.agents.provider_calls import cut_short_by
from beaconlab.agents.replies import read_reply
from beaconlab.agents.sdk_errors import failure_of, has_status
from beaconlab.core.agent import CallFailed, Request
from beaconlab.core.kind import openings_of
from beaconlab.core.link import as_text
from beaconlab.core.messages import Reply, ToolCall
from beaconlab.errors import InputError

UNMETERED = "its unwatched model calls, their cost, and which tool calls those sent together"


class _Conversation(Relay):
    """A relay, with all else that lasts for one trial."""

    chat: Chat
    context: Context
    has_taken_turn = False  # Since the customer's last message.


class OwnLoopAgent(FunctionAgent):
    function: OwnLoop
    runs_own_loop = True
    _has_replied = False

    async def reply(self, request: Request) -> Reply:
        # Both of these block: the first on the user's set-up, and the second on their agent.
        talk = await asyncio.wrap_future(in_thread(self._conversation, request))
        if not talk.is_running:
            self._start(talk, request)
        turn: Reply | BaseException
        try:
            turn = await asyncio.wrap_future(in_thread(talk.next_turn, self.timeout))
        except TimeoutError:
            talk.close()
            overdue = f"It timed out after {self.timeout:g} seconds."
            raise CallFailed("trial", overdue, may_be_billed=True) from None
        if isinstance(turn, BaseException):
            turn = self._after_error(turn, talk)
        else:
            talk.has_taken_turn = self._has_replied = True
        if not (turn.calls or turn.internal):  # Until it answers, its own calls are still judged.
            turn = cut_short_by(turn, talk.take_provider_calls())
        calls = [ToolCall(**self._secrets.clean(vars(call))) for call in turn.calls]
        text, reasoning = self._secrets.clean([turn.text, turn.reasoning])
        read = read_reply(text, calls, ["end"], request.messages)  # For ids, and inline reasoning.
        # Its tools' descriptions are its own, so a replay cannot change those.
        unread = ("tools", *(() if talk.chat.has_change else ("system",)))
        return replace(
            turn,
            text=read.text,
            calls=read.calls,
            reasoning=reasoning or read.reasoning,
            unread=unread if request.is_replay else (),
            own_loop=True,
        )

    def describe(self) -> dict[str, Any]:
        return super().describe() | ({} if self.function.is_metered else {"unobserved": UNMETERED})

    def check_signature(self) -> None:
        try:
            inspect.signature(self.function.function).bind(None)
        except TypeError:
            name = name_of(self.function)
            raise InputError(f"{name} has to take one argument: def agent(chat).") from None

    def _conversation(self, request: Request) -> _Conversation:
        link = request.link
        if not (link and link.share_state and request.setting):
            raise CallFailed(
                "unavailable",
                "It runs its own loop and tools, so it needs a Python scenario, and no --cluster.",
            )
        if not isinstance(link.runner, _Conversation):
            shared, prompt = link.share_state(), openings_of(*request.setting)[0].messages[0]
            talk = link.runner = _Conversation(self.function.is_metered)
            talk.chat = Chat(talk, shared, prompt.content, link.amendments)
            talk.context = shared.context
        return link.runner

    def _start(self, talk: _Conversation, request: Request) -> None:
        chat, function = talk.chat, self.function.function
        chat.message, chat.is_replay = request.messages[-1].content, request.is_replay
        chat.messages = [each.plain() for each in request.messages[1:]]

        async def answer() -> str:
            with self._opened.watching():
                is_async = inspect.iscoroutinefunction(function)
                said = function(chat) if is_async else await asyncio.to_thread(function, chat)
                said = await said if inspect.isawaitable(said) else said
            return "" if said is None else as_text(said)

        talk.has_taken_turn = False
        work: Future[str] = on_background_loop(answer(), talk.context.copy())
        talk.follow(work)

    def _after_error(self, error: BaseException, talk: _Conversation) -> Reply:
        """End this trial as invalid, or raise if a retry can help or no other trial could work."""
        if isinstance(error, InputError):
            raise CallFailed("unavailable", str(error))
        failure = failure_of(error, described(error))
        is_passing = failure.kind != "unavailable"
        if is_passing and (talk.has_taken_turn or not talk.chat.may_restart):
            # To start again would repeat what it has done.
            raise replace(failure, kind="trial")
        if is_passing or not self._has_replied or has_status(error, (401, 402, 403, 429)):
            raise failure
        return replace(talk.no_model, stop="unknown", raw_stop=f"agent_raised: {failure.message}")
