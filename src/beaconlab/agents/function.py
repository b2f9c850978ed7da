"""The `python/` agent: one async function, from a conversation and its tools to the next turn."""

import asyncio
import importlib
import inspect
import sys
import traceback
from collections.abc import Awaitable, Callable
from contextlib import suppress
from copy import deepcopy
from dataclasses import dataclass, replace
from hashlib import sha256
from operator import attrgetter
from pathlib import Path
from typing import Any

from beaconlab.agents.base import Agent, CallFailed, Request
from beaconlab.agents.hosted.redaction import Secrets
from beaconlab.agents.turn import Turn, read_turn
from beaconlab.agents.watching import Watched
from beaconlab.errors import InputError, unknown
from beaconlab.language.messages import Reply, ToolCall

AgentFunction = Callable[[list[dict[str, Any]], list[dict[str, Any]]], Awaitable[Turn]]
_FORM = "Define it as `async def name(messages, tools)`."


def name_of(function: AgentFunction) -> str:
    named = function if hasattr(function, "__qualname__") else type(function)
    return f"python/{named.__module__}:{named.__qualname__}"


def imported(name: str) -> AgentFunction:
    """`name` is `module:function`. As with `python -m`, the working folder is searched first."""
    module_name, _, path = name.partition(":")
    if not (module_name and path) or "/" in module_name or module_name.endswith(".py"):
        raise InputError(f"Write python/{name} as python/module:function, with dots for folders.")
    if (here := str(Path.cwd())) not in sys.path:
        sys.path.insert(0, here)
    try:
        module = importlib.import_module(module_name)
    except Exception as error:  # Importing runs the module.
        raise InputError(f"Cannot import {module_name}: {_described(error)}") from None
    try:
        function: AgentFunction = attrgetter(path)(module)
    except AttributeError:
        names = [each for each in vars(module) if inspect.iscoroutinefunction(vars(module)[each])]
        raise InputError(unknown(f"function of {module_name}", path, names)) from None
    return function


@dataclass
class FunctionAgent(Agent):
    function: AgentFunction
    timeout: float

    def __post_init__(self) -> None:
        try:
            inspect.signature(self.function).bind([], [])
        except (TypeError, ValueError):
            raise InputError(f"{name_of(self.function)} is no agent. {_FORM}") from None
        self._secrets = Secrets("", {})

    async def reply(self, request: Request) -> Reply:
        messages = [message.sendable() for message in request.messages]
        tools = deepcopy([tool.as_function() for tool in request.tools])  # Its own to change.
        watched: dict[str, list[Watched]] = {}
        if request.is_replay:
            watched["system"] = [Watched(messages[0], "content")]
            watched["tools"] = [Watched(each, "function") for each in tools]
            messages, tools = [*watched["system"], *messages[1:]], [*watched["tools"]]
        try:
            async with asyncio.timeout(self.timeout):
                if not inspect.isawaitable(pending := self.function(messages, tools)):
                    raise InputError(f"It is not async. {_FORM}")
                reply = read_turn(await pending, request.messages)
        except InputError as error:
            raise CallFailed("unavailable", str(error)) from None
        except Exception as error:  # A fault in the agent's code is no result, so the run stops.
            passing = isinstance(error, TimeoutError | ConnectionError)
            raise CallFailed("transient" if passing else "unavailable", _described(error)) from None
        calls = (ToolCall(**self._secrets.clean(vars(call))) for call in reply.calls)
        text, reasoning = self._secrets.clean([reply.text, reply.reasoning])
        unread = (part for part, given in watched.items() if not any(e.was_read for e in given))
        return replace(
            reply, text=text, calls=tuple(calls), reasoning=reasoning, unread=tuple(unread)
        )

    def describe(self) -> dict[str, Any]:
        return {"source": source_hash(self.function)}


def source_hash(function: AgentFunction) -> str | None:
    """Of the file that defines it, so that no run mixes two versions. Its imports are not seen."""
    with suppress(OSError, TypeError):
        named = function if inspect.isroutine(function) else type(function)
        path = Path(inspect.getfile(inspect.unwrap(named)))
        source = path.read_bytes() if path.is_file() else inspect.getsource(named).encode()
        return sha256(source).hexdigest()[:16]
    return None


def _described(error: Exception) -> str:
    frames = traceback.extract_tb(error.__traceback__)[1:]
    own = [each for each in frames if "importlib" not in each.filename]
    place = f" ({Path(own[0].filename).name}, line {own[0].lineno})" if own else ""
    return Secrets("", {}).clean_error(f"{type(error).__name__}: {error}{place}.")
