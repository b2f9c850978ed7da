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
from beaconlab.report.html import Templates

TEMPLATES = Templates(Path(__file__).with_name("templates"))
# Any port is allowed, for port forwarding. Other host names are refused, against DNS rebinding.
_LOOPBACK = re.compile(r"(127\.0\.0\.1|localhost)(:\d+)?")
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

    def __init__(self, sites: Mapping[str, ASGIApp]) -> None:
        self._tokens = [token.encode() for token in sites]
        self._router = Router([Mount(f"/{token}", site) for token, site in sites.items()])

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
        if not any(secrets.compare_digest(given, token) for token in self._tokens):
            return refusal(404, "This link opens nothing. Links change each time Beacon starts.")
        return None


def listening(port: int) -> socket.socket:
    try:
        return socket.create_server(("127.0.0.1", port))
    except OSError as error:
        raise InputError(f"Cannot use port {port}: {error.strerror}. Give another.") from None


def serve(
    sites: Mapping[str, ASGIApp], port: int, announce: Callable[[dict[str, str]], None]
) -> None:
    """Serve until interrupted. `announce` receives each site's link, which is stored nowhere."""
    with listening(port) as listener:
        tokens = {name: secrets.token_hex(20) for name in sites}
        app = _AccessCheck({tokens[name]: site for name, site in sites.items()})
        address = f"http://127.0.0.1:{listener.getsockname()[1]}"
        config = uvicorn.Config(
            app, log_level="error", lifespan="off", ws="none", proxy_headers=False
        )
        announce({name: f"{address}/{token}/" for name, token in tokens.items()})
        uvicorn.Server(config).run([listener])
