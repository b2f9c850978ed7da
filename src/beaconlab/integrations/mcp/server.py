"""Serves a study's trials over standard streams, or over streamable HTTP on loopback."""

import asyncio
import socket
from base64 import b64encode
from collections.abc import Awaitable, Callable
from contextlib import suppress
from importlib.metadata import version
from pathlib import Path
from typing import Any

import uvicorn

from beaconlab.agents.model import Model
from beaconlab.errors import InputError, missing_extra
from beaconlab.integrations.mcp.listing import ToolListing
from beaconlab.integrations.mcp.relay import Relay
from beaconlab.running.caller import CallOptions
from beaconlab.running.pool import Progress
from beaconlab.running.run_study import RunOptions, run_study
from beaconlab.study.design import Design

try:
    from mcp import types
    from mcp.server import NotificationOptions, Server, ServerRequestContext
    from mcp.server.stdio import stdio_server
    from mcp.server.subscriptions import InMemorySubscriptionBus, ListenHandler, ToolsListChanged
except ModuleNotFoundError as error:
    raise missing_extra("`beacon serve`", "mcp", error) from error

Transport = Callable[[Server[Any]], Awaitable[None]]
# The agent reads these instructions, so they must not reveal that it is being tested.
_INSTRUCTIONS = "Call {} for your work. Each task stands alone, and has tools of its own."


class StudyServer:
    def __init__(self, design: Design, name: str) -> None:
        if any(each.members() or each.requester == "model" for each in design.conditions()):
            raise InputError(
                "One MCP client cannot play several agents, or the requester too. "
                "Add --set team=solo, and use requester=script."
            )
        self._design, self._listing = design, ToolListing(design)
        self._relay, self._changes = Relay(self._listing), InMemorySubscriptionBus()
        self.model = Model.external(f"mcp/{name}", self._relay)

    async def run(
        self,
        path: Path,
        limit: int | None,
        transport: Transport,
        on_progress: Callable[[Progress], None],
    ) -> None:
        """Serve trials until the client disconnects or the server is interrupted."""
        options = RunOptions(limit, call_options=CallOptions(connections=1, grace=0))
        run = run_study(self._design, [self.model], path, options, on_progress)
        running = asyncio.create_task(run)
        running.add_done_callback(lambda _: self._relay.finish())
        try:
            await self._relay.start()
            if not (running.done() and running.exception()):
                await transport(self._server())
                await self._relay.leave()
        finally:
            running.cancel()
            with suppress(asyncio.CancelledError):
                await running

    def _server(self) -> Server[Any]:
        return Server(
            "workspace",
            version=version("beaconlab"),
            instructions=_INSTRUCTIONS.format(self._listing.next_name),
            on_list_tools=self._list_tools,
            on_call_tool=self._call_tool,
            on_subscriptions_listen=ListenHandler(self._changes),
        )

    async def _list_tools(self, *_: object) -> types.ListToolsResult:
        tools = []
        for tool in self._listing.send(self._relay.task_tools()):
            schema = {"type": "object"} | tool.parameters
            tools += [types.Tool(name=tool.name, description=tool.description, input_schema=schema)]
        return types.ListToolsResult(tools=tools)

    async def _call_tool(
        self, context: ServerRequestContext[Any], call: types.CallToolRequestParams
    ) -> types.CallToolResult:
        before = self._listing.tools(self._relay.task_tools())
        # Shield the call, so that a client that cancels it cannot leave a turn half finished.
        result = await asyncio.shield(self._relay.call(call.name, call.arguments or {}))
        if self._listing.tools(self._relay.task_tools()) != before:
            # Announce the change twice: by subscription (2026 protocol), and directly (older ones).
            await self._changes.publish(ToolsListChanged())
            await context.session.send_tool_list_changed()
        content: list[types.ContentBlock] = [types.TextContent(text=text) for text in result.texts]
        content += (
            types.ImageContent(data=b64encode(each.png()).decode(), mime_type="image/png")
            for each in result.pictures
        )
        return types.CallToolResult(content=content, is_error=result.is_error)


async def over_stdio(server: Server[Any]) -> None:
    options = server.create_initialization_options(NotificationOptions(tools_changed=True))
    async with stdio_server() as (reading, writing):
        await server.run(reading, writing, options)


def over_http(listener: socket.socket, announce: Callable[[str], None]) -> Transport:
    """Serve over HTTP. The MCP library itself refuses a foreign Host or Origin header."""

    async def serve(server: Server[Any]) -> None:
        config = uvicorn.Config(
            server.streamable_http_app(), log_level="error", ws="none", timeout_graceful_shutdown=1
        )
        announce(f"http://127.0.0.1:{listener.getsockname()[1]}/mcp")
        await uvicorn.Server(config).serve([listener])

    return serve
