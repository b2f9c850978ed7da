"""A loopback HTTP server that stands in for a model provider.

with ProviderServer(lambda request: chat_completion(calls=[("report", {})])) as server:
    ...  # Use `server.url` as the base URL, then look at `server.requests`.
"""

import asyncio
import json
from collections.abc import Callable, Iterable, Mapping
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from threading import Thread
from typing import Any, Self

from aiohttp import web

MOST_CONCURRENT_REQUESTS = 1024


@dataclass(frozen=True)
class Received:
    path: str  # With the query.
    headers: dict[str, str]  # Names in lower case.
    body: Any  # Parsed from JSON.
    # Its place in `requests`, from 1. That list may have grown by the time a responder runs.
    number: int


@dataclass(frozen=True)
class Response:
    body: Any = None  # Bytes are sent as they are, anything else as JSON.
    status: int = 200
    headers: Mapping[str, str] = field(default_factory=dict)
    delay: float = 0  # Seconds. Leaving the server's context cuts it short.
    drop: bool = False  # Close the connection instead of answering.


class ProviderServer:
    """Answers every POST with `respond(request)`: a `Response`, or just the body of a 200.

    `respond` runs in worker threads, so it may block. What it raises is raised again on exit.
    """

    def __init__(self, respond: Callable[[Received], Any]) -> None:
        self.respond = respond
        self.requests: list[Received] = []
        self.url = ""
        self._errors: list[Exception] = []

    def __enter__(self) -> Self:
        self._workers = ThreadPoolExecutor(MOST_CONCURRENT_REQUESTS)
        self._loop = asyncio.new_event_loop()
        self._runner = self._loop.run_until_complete(self._start())
        self._thread = Thread(target=self._loop.run_forever, daemon=True)
        self._thread.start()
        return self

    def __exit__(self, *_: object) -> None:
        asyncio.run_coroutine_threadsafe(self._runner.cleanup(), self._loop).result()
        self._workers.shutdown()
        self._loop.call_soon_threadsafe(self._loop.stop)
        self._thread.join()
        self._loop.close()
        if self._errors:
            raise self._errors[0]

    async def _start(self) -> web.BaseRunner:
        server = web.Server(self._handle, handler_cancellation=True, access_log=None)
        runner = web.ServerRunner(server, shutdown_timeout=0.05)
        await runner.setup()
        await web.TCPSite(runner, "127.0.0.1", 0, backlog=MOST_CONCURRENT_REQUESTS).start()
        self.url = f"http://127.0.0.1:{runner.addresses[0][1]}/v1"
        return runner

    async def _handle(self, raw: web.BaseRequest) -> web.Response:
        headers = {name.lower(): value for name, value in raw.headers.items()}
        sent = json.loads(await raw.content.read())
        request = Received(raw.path_qs, headers, sent, len(self.requests) + 1)
        self.requests.append(request)
        try:
            answer = await self._loop.run_in_executor(self._workers, self.respond, request)
        except Exception as error:
            self._errors.append(error)
            answer = Response(status=500)
        response = answer if isinstance(answer, Response) else Response(answer)
        await asyncio.sleep(response.delay)
        if response.drop and raw.transport:
            raw.transport.abort()
        body = response.body
        return web.Response(
            body=body if isinstance(body, bytes) else json.dumps(body).encode(),
            status=response.status,
            headers={"Content-Type": "application/json", **response.headers},
        )


def chat_completion(
    text: str | None = None,
    calls: Iterable[tuple[str, Any]] = (),
    *,
    finish_reason: str | None = None,
    prompt_tokens: int = 100,
    completion_tokens: int = 10,
) -> dict[str, Any]:
    """A Chat Completions body. A call is a name and its arguments, as a dict or a raw string."""
    message: dict[str, Any] = {"role": "assistant", "content": text}
    for number, (name, arguments) in enumerate(calls):
        raw = arguments if isinstance(arguments, str) else json.dumps(arguments)
        message.setdefault("tool_calls", []).append(
            {"id": f"c{number}", "type": "function", "function": {"name": name, "arguments": raw}}
        )
    finish_reason = finish_reason or ("tool_calls" if "tool_calls" in message else "stop")
    return {
        "id": "chatcmpl-1",
        "object": "chat.completion",
        "created": 1,
        "model": "served-model",
        "choices": [{"index": 0, "message": message, "finish_reason": finish_reason}],
        "usage": {
            "prompt_tokens": prompt_tokens,
            "completion_tokens": completion_tokens,
            "total_tokens": prompt_tokens + completion_tokens,
        },
    }
