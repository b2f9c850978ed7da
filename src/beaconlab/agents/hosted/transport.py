"""The HTTP transport under the providers' SDKs."""

from contextlib import suppress
from contextvars import ContextVar
from functools import cache
from ssl import SSLContext
from typing import Any
from urllib.request import getproxies, proxy_bypass

import aiohttp
import httpx2

CONNECT_SECONDS = 30
# uvicorn, which serves vLLM, closes an idle connection after five seconds. Drop it sooner.
KEEP_ALIVE_SECONDS = 4

_RECEIVED: ContextVar[list[httpx2.Response]] = ContextVar("received")


def watch_responses() -> list[httpx2.Response]:
    """Return a list that will collect the HTTP responses to the current asyncio task."""
    _RECEIVED.set(received := list[httpx2.Response]())
    return received


def last_body(received: list[httpx2.Response]) -> dict[str, Any]:
    """The last response's JSON. Empty after an error, or if the SDK used its own transport."""
    with suppress(ValueError, httpx2.ResponseNotRead):
        if received and received[-1].is_success and isinstance(body := received[-1].json(), dict):
            return body
    return {}


class Transport(httpx2.AsyncBaseTransport):
    """Sends httpx requests through aiohttp. Only the runner limits the number of connections.

    httpx2's own transport takes about twice the CPU. httpx-aiohttp is as fast as this one, but it
    ignores `HTTPS_PROXY`, and it reports a connection that drops after the request was sent as a
    failure to connect. A call that may have been billed would then count as free.

    The figures in docs/measurements.md are the client's CPU for one `HostedAgent.reply` from
    `benchmarks/server.py`: the median of five rounds of 1,024 calls, with transports alternating.
    """

    def __init__(self) -> None:
        self._session: aiohttp.ClientSession | None = None
        # aiohttp's `trust_env` would look the proxy up on every request.
        self._proxy = cache(_environment_proxy)

    async def handle_async_request(self, request: httpx2.Request) -> httpx2.Response:
        self._session = self._session or _open_session()
        url = request.url
        try:
            async with self._session.request(
                request.method,
                # httpx has already turned any credentials in the URL into a header.
                str(url.copy_with(userinfo=b"") if url.userinfo else url),
                headers=request.headers.multi_items(),
                data=await request.aread(),
                proxy=self._proxy(url.scheme, url.netloc.decode()),
                allow_redirects=False,
            ) as response:
                body = httpx2.ByteStream(await response.read())
        except aiohttp.ClientError as error:
            raise httpx2.NetworkError(str(error), request=request) from error
        answer = httpx2.Response(response.status, headers=response.raw_headers, stream=body)
        _RECEIVED.get([]).append(answer)
        return answer

    async def aclose(self) -> None:
        if self._session is not None:
            await self._session.close()
            self._session = None


@cache
def tls_context() -> SSLContext:
    """Shared, as loading the certificates takes tens of milliseconds."""
    return httpx2.create_ssl_context()


def _open_session() -> aiohttp.ClientSession:
    return aiohttp.ClientSession(
        connector=aiohttp.TCPConnector(
            limit=0, keepalive_timeout=KEEP_ALIVE_SECONDS, ssl=tls_context()
        ),
        timeout=aiohttp.ClientTimeout(sock_connect=CONNECT_SECONDS),
        cookie_jar=aiohttp.DummyCookieJar(),
        auto_decompress=False,  # httpx decompresses the body.
    )


def _environment_proxy(scheme: str, host: str) -> str | None:
    proxies = getproxies()
    proxy = proxies.get(scheme) or proxies.get("all")
    if not proxy or proxy_bypass(host):
        return None
    return proxy if "://" in proxy else f"http://{proxy}"
