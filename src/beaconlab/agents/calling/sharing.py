"""Finds the objects that an agent's calls share, and that work on only one loop or thread."""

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

MOST_OBJECTS = 20_000  # Nearest first, so a large table of data does not hide a lock.
_OF_ONE_LOOP = (asyncio.AbstractEventLoop, asyncio.Future, asyncio.Event, asyncio.Queue)
_LOOP_FUNCTIONS = {"get_running_loop", "get_event_loop", "create_task", "ensure_future"}


class Shared(Flag):
    LOOP = auto()  # A queue, an event, a future or the loop itself.
    LOCK = auto()  # Or a semaphore. Only code that awaits can use one.
    CLIENT = auto()  # An async client, which belongs to a loop only once it has connected.
    THREAD = auto()  # An SQLite connection, which refuses any thread but its first.
    ASKS_FOR_LOOP = auto()  # Its code does, perhaps to leave a task running on it.


def shared_by(function: object) -> Shared:
    found = Shared(0)
    for each in islice(_reachable(function), MOST_OBJECTS):
        kind = type(each)  # Not `isinstance`, which would make a lazy proxy build its object.
        if issubclass(kind, _OF_ONE_LOOP):
            found |= Shared.LOOP
        elif hasattr(kind, "__aenter__"):
            found |= Shared.LOCK if hasattr(kind, "acquire") else Shared.CLIENT
        elif issubclass(kind, sqlite3.Connection):
            found |= Shared.THREAD
        elif (own := _own_function(each)) and names_in(own.__code__) & _LOOP_FUNCTIONS:
            found |= Shared.ASKS_FOR_LOOP
    return found


def _reachable(start: object) -> Iterator[object]:
    seen, waiting = {id(start): start}, deque([start])
    while waiting:
        yield (current := waiting.popleft())
        for each in islice(_held_by(current), MOST_OBJECTS // 10):
            if id(each) not in seen:
                seen[id(each)] = each
                waiting.append(each)


def _held_by(holder: object) -> Iterable[object]:
    """Modules, loggers and libraries' classes lead to the whole program, and are left out."""
    if function := _own_function(holder):
        used, names = globals_of(function).values(), names_in(function.__code__)
        modules = (m for m in used if type(m) is ModuleType and not is_library(m.__name__))
        attributes = (vars(module).get(name) for module in modules for name in names)
        defaults = function.__defaults__, function.__kwdefaults__
        return [*closure_of(function).values(), *defaults, *used, *attributes]
    if type(holder) is FunctionType:  # A library's decorator holds the agent's own function.
        return closure_of(holder).values()
    if issubclass(type(holder), type):
        return () if is_library(holder.__module__) else gc.get_referents(holder)
    if issubclass(type(holder), (ModuleType, FrameType, logging.Logger, *_OF_ONE_LOOP)):
        return ()
    return gc.get_referents(holder)


def _own_function(value: object) -> FunctionType | None:
    if type(value) is FunctionType and not is_library(value.__globals__.get("__name__")):
        return value
    return None
