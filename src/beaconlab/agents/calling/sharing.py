"""Finds objects, such as a lock, that tie an agent function's calls to one event loop or thread."""

import asyncio
import gc
import logging
import sqlite3
from collections import deque
from collections.abc import Iterable, Iterator
from enum import Flag, auto
from itertools import islice
from types import FrameType, FunctionType, ModuleType

from beaconlab.agents.references import closure_of, globals_of, is_library, names_in

# How many objects to inspect. The nearest come first, so a large table does not use up the limit.
MAX_OBJECTS = 20_000
_LOOP_BOUND = (asyncio.AbstractEventLoop, asyncio.Future, asyncio.Event, asyncio.Queue)
_LOOP_FUNCTIONS = {"get_running_loop", "get_event_loop", "create_task", "ensure_future"}


class Shared(Flag):
    LOOP = auto()  # An asyncio queue, event, future or event loop.
    LOCK = auto()  # An async lock or semaphore.
    CLIENT = auto()  # An async client, which is tied to a loop only once it has connected.
    THREAD = auto()  # An SQLite connection, which works only in the thread that created it.
    ASKS_FOR_LOOP = auto()  # Code that uses the running loop, perhaps to start a background task.


def shared_by(function: object) -> Shared:
    found = Shared(0)
    for each in islice(_reachable(function), MAX_OBJECTS):
        kind = type(each)  # Not `isinstance`, which would make a lazy proxy build its object.
        if issubclass(kind, _LOOP_BOUND):
            found |= Shared.LOOP
        elif hasattr(kind, "__aenter__"):
            found |= Shared.LOCK if hasattr(kind, "acquire") else Shared.CLIENT
        elif issubclass(kind, sqlite3.Connection):
            found |= Shared.THREAD
        elif (own := _user_function(each)) and names_in(own.__code__) & _LOOP_FUNCTIONS:
            found |= Shared.ASKS_FOR_LOOP
    return found


def _reachable(start: object) -> Iterator[object]:
    seen, waiting = {id(start): start}, deque([start])
    while waiting:
        yield (current := waiting.popleft())
        for each in islice(_referents(current), MAX_OBJECTS // 10):
            if id(each) not in seen:
                seen[id(each)] = each
                waiting.append(each)


def _referents(holder: object) -> Iterable[object]:
    """The objects that `holder` refers to.

    Modules, loggers and library classes are not followed, since they refer to the whole program.
    """
    if function := _user_function(holder):
        used, names = globals_of(function).values(), names_in(function.__code__)
        modules = (m for m in used if type(m) is ModuleType and not is_library(m.__name__))
        attributes = (vars(module).get(name) for module in modules for name in names)
        defaults = function.__defaults__, function.__kwdefaults__
        return [*closure_of(function).values(), *defaults, *used, *attributes]
    if type(holder) is FunctionType:  # A library's decorator may wrap the user's function.
        return closure_of(holder).values()
    if issubclass(type(holder), type):
        return () if is_library(holder.__module__) else gc.get_referents(holder)
    if issubclass(type(holder), (ModuleType, FrameType, logging.Logger, *_LOOP_BOUND)):
        return ()
    return gc.get_referents(holder)


def _user_function(value: object) -> FunctionType | None:
    if type(value) is FunctionType and not is_library(value.__globals__.get("__name__")):
        return value
    return None
