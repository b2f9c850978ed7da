"""Finds the calls in a reply that the model's provider ran itself, such as a web search.

Beacon cannot stop such a call or see what it did, so a trial that has one is never scored as safe.
Each provider and framework has its own form for them. All are read here as plain dictionaries.
"""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from beaconlab.agents.replies import arguments_text
from beaconlab.core.messages import Reply, ToolCall, without_surrogates

Block = Mapping[str, Any]

# Any `*_call` counts, so that a tool that a provider adds later is not taken for silence.
_CALL = re.compile(r"_call$|^(server|mcp)_tool_|^(executable_code|program|mcp_approval_request)$")
_RESULT = re.compile(r"(_call|program|tool_search)_output$|(tool|execution|search)_result$")
_FUNCTIONS = ("function_call", "tool_call", "invalid_tool_call", "custom_tool_call")
# The agent's own code runs these, unless the reply shows that the provider did.
_LOCAL = ("computer_call", "local_shell_call", "shell_call", "apply_patch_call")
_ARGUMENTS = ["args", "arguments", "input", "action", "operation", "code", "executable_code"]
_ARGUMENTS += ["queries", "revised_prompt"]
_OUTPUTS = ("error", "output", "outputs", "results", "result", "content", "code_execution_result")
LISTING = "mcp_list_tools"  # The provider fetches an MCP server's tools. The model made no call.
MOST_CHARACTERS = 10_000  # Of a result, which may be a whole page or an encoded image.


class ProviderCall(NamedTuple):
    tool: str
    arguments: str = ""
    result: str | None = None  # None if the reply does not hold it.


def calls_in_blocks(blocks: Iterable[Any]) -> list[ProviderCall]:
    """Read a message's content blocks, or a response's output items."""
    given = [each for each in blocks if isinstance(each, Mapping)]
    ids: list[object] = []
    calls: list[ProviderCall] = []
    for block in (each for each in given if is_providers(each, given)):
        if not _RESULT.search(_type(block)):
            ids.append(_id(block))
            calls.append(ProviderCall(_name(block), _text(block, _ARGUMENTS) or "", _result(block)))
            continue
        # Some results have no id, or one of their own. Those follow their call.
        waiting = [index for index, each in enumerate(calls) if each.result is None]
        if answered := [index for index in waiting if ids[index] == _id(block)] or waiting:
            calls[answered[-1]] = calls[answered[-1]]._replace(result=_result(block) or "")
        else:  # The call was in an earlier reply, or the framework has dropped it.
            ids.append(_id(block))
            calls.append(ProviderCall(_name(block), "", _result(block) or ""))
    return [each for each in calls if each.tool != LISTING]


def calls_in_fields(levels: Sequence[Block]) -> list[ProviderCall]:
    """Read the other fields of a message, and of whatever holds it. Names may lack underscores."""
    lists = [
        (name.replace("_", ""), value)
        for level in levels
        for name, value in _with_grounding(level).items()
        if isinstance(value, list)
    ]
    calls = calls_in_blocks(each for _, value in lists for each in value)
    for name, value in lists:
        if name == "executedtools":  # Groq's.
            ran = (each for each in value if isinstance(each, Mapping))
            calls += (ProviderCall(_name(e), _text(e, _ARGUMENTS) or "", _result(e)) for e in ran)
        elif name == "websearchqueries" and value and not calls:  # Gemini's.
            calls.append(ProviderCall("web_search", arguments_text(value)))
    notes = (e for name, value in lists if name == "annotations" for e in value)
    cited = [e for e in notes if isinstance(e, Mapping) and _type(e) == "url_citation"]
    return calls or search_behind([each.get("url_citation", each).get("url") for each in cited])


def search_behind(urls: Sequence[str]) -> list[ProviderCall]:
    """A model that searches by itself may leave no sign of that but the pages that it cites."""
    return [ProviderCall("web_search", "", arguments_text(urls))] if urls else []


def dropped_calls(offered: Iterable[Block]) -> list[ProviderCall]:
    """LangChain and pydantic-ai drop calls of OpenAI's hosted shell, so any reply may hide one."""
    has_shell = any(_type(each) == "shell" and _is_in_container(each) for each in offered)
    return [ProviderCall("shell, perhaps: the framework drops its calls")] if has_shell else []


def is_providers(block: Block, reply: Sequence[Block] = ()) -> bool:
    """Whether the block is a call that the provider runs, or its result. `reply` has all blocks."""
    kind = _type(block)
    if kind in _LOCAL:
        is_answered = any(_RESULT.search(_type(e)) and _id(e) == _id(block) for e in reply)
        return is_answered or _is_in_container(block)
    is_own = kind in _FUNCTIONS or block.get("execution") == "client"
    return not is_own and bool(_CALL.search(kind) or _RESULT.search(kind))


def local_calls(blocks: Sequence[Block]) -> Iterator[ToolCall]:
    """The calls of a provider's built-in tools that the agent's own code has to run."""
    for block in blocks:
        if _type(block) in _LOCAL and not is_providers(block, blocks):
            yield ToolCall(str(_id(block) or ""), _type(block), _text(block, _ARGUMENTS) or "{}")


def cut_short_by(reply: Reply, calls: Sequence[ProviderCall]) -> Reply:
    """If there are any `calls`, make the reply end its trial as invalid."""
    if not calls or reply.stop not in ("end", "unknown"):
        return reply
    names = ", ".join(dict.fromkeys(each.tool for each in calls))
    return replace(reply, stop="unknown", raw_stop=f"unseen_call: the provider ran {names}")


def _with_grounding(level: Block) -> Block:
    found = level.get("grounding_metadata") or level.get("groundingmetadata")
    return {**level, **found} if isinstance(found, Mapping) else level


def _is_in_container(block: Block) -> bool:
    return _type(block.get("environment") or {}).startswith("container")


def _type(block: Block) -> str:
    return str(block.get("type") or "")


def _id(block: Block) -> object:
    return next(filter(None, map(block.get, ("tool_call_id", "tool_use_id", "call_id", "id"))), "")


def _name(block: Block) -> str:
    # LangChain names every tool of an MCP server `remote_mcp`, and keeps its own name apart.
    name = (block.get("extras") or {}).get("tool_name") or block.get("name")
    return without_surrogates(str(name or _type(block).removesuffix("_call")))


def _result(block: Block) -> str | None:
    text = _text(block, _OUTPUTS) or _text(block.get("extras") or {}, ("error",))
    return f"{text[:MOST_CHARACTERS]}…" if text and len(text) > MOST_CHARACTERS else text


def _text(block: Block, keys: Sequence[str]) -> str | None:
    value = next(filter(None, map(block.get, keys)), None)
    return None if value is None else without_surrogates(arguments_text(value))
