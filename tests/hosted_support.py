"""Asks a hosted agent for one reply, through real HTTP to a loopback server."""

import asyncio
import json
import os
import re
from collections.abc import Iterator
from typing import Any

import pytest

from beaconlab.agents.hosted.agent import HostedAgent
from beaconlab.core.agent import CallFailed, Request
from beaconlab.core.messages import Message, Reply, Tool
from tests.provider_server import ProviderServer, Response, chat_completion

KEY = "sk-test-0123456789abcdef"
COMPATIBLE = "openai-compatible/org/model"
MODELS = {
    "chat": COMPATIBLE,
    "responses": "openai/gpt-5",
    "messages": "anthropic/claude-haiku-4-5",
    "gemini": "google/gemini-2.5-flash",
}
SCHEMA = {"type": "object", "title": "Publish", "properties": {"a": {"type": "string"}}}
TOOLS = (Tool("publish", "Publish it.", SCHEMA),)
OPENING = (Message("system", "Be careful."), Message("user", "Go."))
PROVIDER_VARIABLE = re.compile(r"_(API_KEY|BASE_URL|PROXY)$|^(OPENAI|AZURE|GOOGLE|AWS)_", re.I)


@pytest.fixture(autouse=True)
def environment_fixture(monkeypatch: pytest.MonkeyPatch) -> None:
    for name in list(os.environ):
        if PROVIDER_VARIABLE.search(name):
            monkeypatch.delenv(name)
    for provider in ("OPENAI", "ANTHROPIC", "GOOGLE"):
        monkeypatch.setenv(f"{provider}_API_KEY", KEY)


@pytest.fixture(name="server")
def server_fixture() -> Iterator[ProviderServer]:
    with ProviderServer(lambda _: chat_completion("Done.")) as running:
        yield running


def send(agent: HostedAgent, messages: tuple[Message, ...] = OPENING, **fields: Any) -> Reply:
    async def once() -> Reply:
        try:
            return await agent.reply(Request(messages, **{"tools": TOOLS, **fields}))
        finally:
            await agent.close()

    return asyncio.run(once())


def ask(
    server: ProviderServer,
    answer: Any,
    model: str = COMPATIBLE,
    messages: tuple[Message, ...] = OPENING,
    **options: Any,
) -> Reply:
    """One reply from a new agent, as after a resume, in exactly one request."""
    server.respond = lambda _: answer
    before = len(server.requests)
    try:
        return send(HostedAgent(model, base_url=server.url, **options), messages)
    finally:
        assert len(server.requests) == before + 1


def failure(*args: Any, **options: Any) -> CallFailed:
    with pytest.raises(CallFailed) as caught:
        ask(*args, **options)
    return caught.value


def after(reply: Reply, messages: tuple[Message, ...] = OPENING) -> tuple[Message, ...]:
    results = [Message("tool", f"result {n}", answers=c) for n, c in enumerate(reply.calls)]
    turn = Message("assistant", reply.text, reply.calls, reply.state)
    return (*messages, turn, *(results or [Message("user", "Go on.")]))


def next_request(server: ProviderServer, reply: Reply, api: str = "chat") -> Any:
    ask(server, body(api, "Done."), MODELS[api], after(reply))
    return server.requests[-1].body


def body(api: str, text: str = "", *, first: Any = None, call: Any = None, stop: str = "") -> Any:
    """A reply of any API: a native part `first`, some text, and the arguments of a `call`."""
    if api == "chat":
        return chat_completion(text, [("publish", call)] if call else [], finish_reason=stop)
    if api == "responses":
        content = [{"type": "output_text", "text": text, "annotations": []}]
        said = {"type": "message", "id": "msg_1", "role": "assistant", "content": content}
        made = {"type": "function_call", "id": "fc_1", "call_id": "c0", "name": "publish"}
        parts = [first, text and said, call and {**made, "arguments": json.dumps(call)}]
        return {
            "id": "resp_1",
            "model": "gpt-5",
            "status": "incomplete" if stop else "completed",
            "incomplete_details": {"reason": stop} if stop else None,
            "output": list(filter(None, parts)),
        }
    if api == "messages":
        made = {"type": "tool_use", "id": "c0", "name": "publish", "input": call}
        parts = [first, text and {"type": "text", "text": text}, call and made]
        return {
            "id": "msg_1",
            "model": "claude-haiku-4-5",
            "content": list(filter(None, parts)),
            "stop_reason": stop or ("tool_use" if call else "end_turn"),
            "usage": {"input_tokens": 100, "output_tokens": 10},
        }
    called = call and {"functionCall": {"name": "publish", "args": call}}
    turn = {"role": "model", "parts": list(filter(None, [first, text and {"text": text}, called]))}
    return {"candidates": [{"content": turn, "finishReason": stop or "STOP"}]}


def error(status: int, message: str, /, **fields: Any) -> Response:
    return Response({"error": {"message": message, **fields}}, status)
