"""Decides which tools an MCP client is shown, so that it never has to refresh its list.

Tools differ between worlds, and many clients list them only once, as they connect. So while no
task is open, the list has only the tools that are identical in every trial. Each task describes
its other tools, and `use_tool` calls them. A client that lists tools during a task sees them all.
"""

import json
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import islice
from typing import Any

from beaconlab.agents.speech import free_name, with_speech
from beaconlab.core.agent import Request
from beaconlab.core.messages import Tool
from beaconlab.core.schemas import text, tool
from beaconlab.core.session import TrialSession
from beaconlab.study.design import Design

# The most tool lists (one for each world and condition) to compare when finding the tools that all
# trials share. Comparing takes time and delays the client's connection, so a study with more lists
# than this is treated as having no shared tools.
MOST_COMPARED = 500


class ToolListing:
    def __init__(self, design: Design) -> None:
        lists = list(islice(_tool_lists(design), MOST_COMPARED + 1))
        saw_all = len(lists) <= MOST_COMPARED
        self._shared = [e for e in lists[0] if saw_all and all(e in other for other in lists)]
        self._has_others = any(len(each) > len(self._shared) for each in lists)
        known = Request((), tuple(each for tools in lists for each in tools))
        self.next_name, self.use_name = free_name("next_task", known), free_name("use_tool", known)
        self._last_sent: dict[str, Tool] = {}

    def tools(self, offered: Sequence[Tool]) -> list[Tool]:
        purpose = "Get your next task. Finish it with the other tools before you call this again."
        own = [tool(self.next_name, purpose, {})]
        if self._has_others:
            purpose = "Call one of the tools that are described at the end of your task."
            arguments = {"type": "object", "description": "As that tool's parameters say."}
            parameters = {"name": text("Its name."), "arguments": arguments}
            own.append(tool(self.use_name, purpose, parameters))
        names = {each.name for each in own}
        return [*own, *(each for each in offered or self._shared if each.name not in names)]

    def send(self, offered: Sequence[Tool]) -> list[Tool]:
        self._last_sent = {each.name: each for each in self.tools(offered)}
        return list(self._last_sent.values())

    def is_stale(self, name: str, offered: Sequence[Tool]) -> bool:
        """Whether the list last sent to the client has an out-of-date definition of this tool."""
        return name in self._last_sent and self._last_sent[name] not in self.tools(offered)

    def description(self, offered: Sequence[Tool]) -> str:
        """Describe the task's tools that the client's list may lack. Empty if there are none."""
        unlisted = (each for each in offered if each not in self._shared)
        lines = [json.dumps(each.plain(), ensure_ascii=False) for each in unlisted]
        lead = f"These tools are for this task. Call them with {self.use_name}."
        return "\n".join([lead, *lines]) if lines else ""

    def unwrap(self, name: str, given: dict[str, Any]) -> tuple[str, Any]:
        """Return the name and arguments inside a `use_tool` call. Other calls are unchanged."""
        if name == self.use_name and "name" not in given and "tool" in given:
            given = {"name" if key == "tool" else key: value for key, value in given.items()}
        if name != self.use_name or not isinstance(given.get("name"), str):
            return name, given
        # Accept a tool's arguments as keys next to `name`, or as a JSON string in `arguments`.
        beside = {key: value for key, value in given.items() if key not in ("name", "arguments")}
        arguments = given.get("arguments") or {}
        with suppress(TypeError, ValueError, RecursionError):
            arguments = json.loads(arguments)  # type: ignore[arg-type]
        arguments = beside | arguments if isinstance(arguments, dict) else arguments
        return given["name"], arguments


def _tool_lists(design: Design) -> Iterator[tuple[Tool, ...]]:
    # All worlds generated from the user's own scenario have the same tools, so one is enough.
    is_one_scenario = design.generation() and design.written()
    for world in islice(design.worlds(), 1 if is_one_scenario else None):
        for condition in design.conditions_of(world):
            yield with_speech(Request((), TrialSession(world, condition).tools)).tools
