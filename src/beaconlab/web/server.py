"""Serves each site under its own secret link, and only to this machine."""

import re
import secrets
import socket
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

import uvicorn
from starlette.datastructures import Headers
from starlette.requests import Request
from starlette.responses import HTMLResponse, PlainTextResponse, Response
from starlette.routing import Mount, Router
from starlette.types import ASGIApp, Receive, Scope, Send

from beaconlab.errors import InputError
from beaconlab.notices import notify
from beaconlab.report.html import Templates
from beaconlab.web.links import Links

TEMPLATES = Templates(Path(__file__).with_name("templates"))
# Any port is allowed, for port forwarding. Other host names are refused, against DNS rebinding.
_LOOPBACK = re.compile(r"(127\.0\.0\.1|localhost)(:\d+)?")
_NO_SITE = "This link opens nothing. It is incomplete, or has been replaced by a new one."
_HEADERS = {
    "Content-Security-Policy": f"{TEMPLATES.policy}; frame-ancestors 'none'",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-store",
}


def home(request: Request) -> str:
    return str(request.scope["root_path"])


def page(request: Request, template: str, status: int = 200, /, **values: Any) -> Response:
    return HTMLResponse(TEMPLATES.render(template, home=home(request), **values), status, _HEADERS)


def refusal(status: int, message: str) -> Response:
    return PlainTextResponse(message, status, _HEADERS)


class _AccessCheck:
    """Passes a request to its site only if the host, the origin and the link's token are right."""

    def __init__(self, sites: Mapping[str, ASGIApp], links: Links) -> None:
        self._links = links
        self._tokens = [links.token(name).encode() for name in sites]
        self._router = Router([Mount(f"/{links.token(n)}", site) for n, site in sites.items()])

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        await (self._refusal(scope) or self._router)(scope, receive, send)

    def _refusal(self, scope: Scope) -> Response | None:
        headers = Headers(scope=scope)
        host = headers.get("host", "")
        origin = f"http://{host}"
        if not _LOOPBACK.fullmatch(host):
            return refusal(403, "Beacon answers only at 127.0.0.1 and localhost.")
        if headers.get("origin", origin if scope["method"] in ("GET", "HEAD") else None) != origin:
            return refusal(403, "Beacon takes requests only from its own pages.")
        given = scope["path"][1:].partition("/")[0].encode(errors="replace")
        is_known = any(secrets.compare_digest(given, token) for token in self._tokens)
        return None if is_known and not self._links.are_revoked() else refusal(404, _NO_SITE)


def listening(port: int) -> socket.socket:
    try:
        return socket.create_server(("127.0.0.1", port))
    except OSError as error:
        raise InputError(f"Cannot use port {port}: {error.strerror}. Give another.") from None


def _listening_as_usual(port: int) -> socket.socket:
    try:
        return listening(port)
    except InputError:
        notify(
            f"Port {port}, which these links usually have, is in use, so this time they have "
            "another. If the same command is still running elsewhere, its links work too."
        )
        return listening(0)


def serve(
    sites: Mapping[str, ASGIApp],
    links: Links,
    port: int | None,
    announce: Callable[[dict[str, str]], None],
) -> None:
    """Serve until interrupted, by default on the links' own port. `announce` receives the links."""
    with _listening_as_usual(links.port) if port is None else listening(port) as listener:
        address = f"http://127.0.0.1:{listener.getsockname()[1]}"
        app = _AccessCheck(sites, links)
        config = uvicorn.Config(
            app, log_level="error", lifespan="off", ws="none", proxy_headers=False
        )
        addresses = {name: f"{address}/{links.token(name)}/" for name in sites}

        class Server(uvicorn.Server):
            async def startup(self, sockets: list[socket.socket] | None = None) -> None:
                await super().startup(sockets)
                announce(addresses)  # Not earlier, when Ctrl-C would not yet stop it cleanly.

        Server(config).run([listener])
