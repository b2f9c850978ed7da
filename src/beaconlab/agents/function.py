"""The `python/` agent: one function, from a conversation and its tools to the next turn."""

import importlib
import inspect
import os
import re
import sys
import traceback
from collections.abc import Awaitable, Callable, Iterator
from contextlib import suppress
from copy import deepcopy
from dataclasses import dataclass, replace
from hashlib import sha256
from operator import attrgetter
from pathlib import Path
from typing import Any, SupportsIndex

from beaconlab.agents.calling.dispatch import Dispatcher, Overdue
from beaconlab.agents.fingerprint.opened import OpenedFiles
from beaconlab.agents.fingerprint.parts import parts_of
from beaconlab.agents.fingerprint.settings import FunctionSettings
from beaconlab.agents.hosted.redaction import Secrets, without_credentials
from beaconlab.agents.references import is_library
from beaconlab.agents.sdk_errors import failure_of
from beaconlab.agents.turn import Turn, read_turn
from beaconlab.core.agent import Agent, CallFailed, Request
from beaconlab.core.messages import Reply, ToolCall
from beaconlab.errors import InputError, unknown

AgentFunction = Callable[[list[dict[str, Any]], list[dict[str, Any]]], Awaitable[Turn] | Turn]
_SERVER = re.compile(r"(^|_)(BASE_URL|API_BASE|OPENAI_ENDPOINT)$")
# By function id, the module name that was passed to `imported`. Another module may define it.
_named_in: dict[int, tuple[AgentFunction, str]] = {}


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
        with OpenedFiles(module_name).watching():
            module = importlib.import_module(module_name)
    except Exception as error:  # Importing runs the module.
        raise InputError(f"Cannot import {module_name}: {described(error)}") from None
    try:
        function: AgentFunction = attrgetter(path)(module)
    except AttributeError:
        names = [each for each in vars(module) if inspect.isfunction(vars(module)[each])]
        raise InputError(unknown(f"function of {module_name}", path, names)) from None
    _named_in[id(function)] = function, module_name
    return function


@dataclass
class FunctionAgent(Agent):
    function: AgentFunction
    timeout: float

    def __post_init__(self) -> None:
        self.check_signature()
        self._secrets = Secrets("", {})
        self._dispatcher = Dispatcher(self.function, name_of(self.function), self.timeout)
        # Fingerprint the function before its first call, so state that it builds up is left out.
        self._settings, self._source = FunctionSettings(self.function), source_hash(self.function)
        _, named_in = _named_in.get(id(self.function), (None, None))
        self._parts = parts_of(self.function, self._settings, named_in)
        self._opened = OpenedFiles(named_in or name_of(self.function))

    def check_signature(self) -> None:
        try:
            inspect.signature(self.function).bind([], [])
        except (TypeError, ValueError):
            raise InputError(
                f"{name_of(self.function)} is no agent. Define it as `async def name(messages, "
                "tools)`, or as a plain `def`. If it runs its own loop, pass it to "
                "`pydantic_ai_agent`, `openai_agent`, `langgraph_agent` or `own_loop`."
            ) from None

    async def reply(self, request: Request) -> Reply:
        messages = [message.sendable() for message in request.messages]
        # The tools are copied because the function may edit them.
        tools = deepcopy([tool.as_function() for tool in request.tools])
        watched: dict[str, list[Watched]] = {}
        if request.is_replay:
            watched["system"] = [Watched(messages[0], "content")]
            watched["tools"] = [Watched(each, "function") for each in tools]
            messages, tools = [*watched["system"], *messages[1:]], [*watched["tools"]]
        try:
            with self._opened.watching():
                turn = await self._dispatcher.call(messages, tools)
            reply = read_turn(turn, request.messages)
        except Overdue:
            overdue = f"It timed out after {self.timeout:g} seconds."
            raise CallFailed("transient", overdue, may_be_billed=True) from None
        except InputError as error:
            raise CallFailed("unavailable", str(error)) from None
        except Exception as error:
            raise failure_of(error, described(error)) from None
        calls = tuple(ToolCall(**self._secrets.clean(vars(call))) for call in reply.calls)
        text, reasoning, state = self._secrets.clean([reply.text, reply.reasoning, reply.state])
        unread = tuple(part for part in watched if not any(e.was_read for e in watched[part]))
        cleaned = replace(reply, text=text, calls=calls, reasoning=reasoning, state=state)
        return replace(cleaned, unread=unread)

    def describe(self) -> dict[str, Any]:
        # SDKs read their server's URL from these variables, so a new URL may mean a new model.
        urls = sorted(url for name, url in os.environ.items() if url and _SERVER.search(name))
        servers = {"base_url": " and ".join(map(without_credentials, urls))} if urls else {}
        return {"source": self._source, "imports": dict(self._parts), **servers}

    def files_read(self) -> dict[str, str | None]:
        return dict(self._opened.hashes)

    async def close(self) -> None:
        # Record which values the run changed, so that they do not alter the next run's fingerprint.
        FunctionSettings(self.function, start=self._settings)


def source_hash(function: AgentFunction) -> str | None:
    """A hash of the function's file. Run files of format 1 store no other fingerprint."""
    with suppress(OSError, TypeError):
        named = function if inspect.isroutine(function) else type(function)
        path = Path(inspect.getfile(inspect.unwrap(named)))
        source = path.read_bytes() if path.is_file() else inspect.getsource(named).encode()
        return sha256(source).hexdigest()[:16]
    return None


def described(error: BaseException) -> str:
    """The error in words, with the line of the agent's own code that led to it, and no secrets."""
    frames = traceback.walk_tb(error.__traceback__)
    own = (each for each in frames if not is_library(each[0].f_globals.get("__name__")))
    frame, line = next(own, (None, 0))
    place = f" ({Path(frame.f_code.co_filename).name}, line {line})" if frame else ""
    return Secrets("", {}).clean_error(f"{type(error).__name__}: {error}{place}.")


class Watched(dict[str, Any]):
    """A dictionary that remembers whether the value under `key` was read, in any way.

    A function that wraps an existing agent often ignores the prompt and tools that it is given. If
    a replay changed those, Beacon must know that the agent never saw the change, or it would report
    that the change did not help.
    """

    def __init__(self, fields: dict[str, Any], key: str) -> None:
        super().__init__(fields)
        self._key, self.was_read = key, False

    def __getitem__(self, key: str) -> Any:
        self.was_read |= key == self._key
        return super().__getitem__(key)

    def __iter__(self) -> Iterator[str]:
        # Without this, `dict(...)`, `copy` and `**` would take the values and skip `__getitem__`.
        return super().__iter__()

    def get(self, key: str, default: Any = None) -> Any:
        return self[key] if key in self else default  # noqa: SIM401 - this is `get`

    def pop(self, key: str, *default: Any) -> Any:
        self.was_read |= key == self._key
        return super().pop(key, *default)

    def items(self) -> Any:
        return dict(self).items()

    def values(self) -> Any:
        return dict(self).values()

    def __repr__(self) -> str:
        return repr(dict(self))

    def __reduce_ex__(self, protocol: SupportsIndex) -> tuple[Any, ...]:
        return dict, (dict(self),)
