"""Watches a LangGraph agent through a callback handler, which sees every model and tool in it.

A callback cannot replace a tool's result, and an error in a tool aborts the graph. So the functions
of the tools in its tool nodes are wrapped too. Outside a trial, those wrappers do nothing.
"""

import inspect
from collections.abc import Callable, Iterator
from concurrent.futures import Future
from contextvars import ContextVar
from dataclasses import replace
from functools import wraps
from threading import Lock
from typing import Any, get_origin
from uuid import UUID, uuid4

from langchain_core.callbacks import BaseCallbackHandler
from langchain_core.messages import AIMessage, BaseMessage, HumanMessage, SystemMessage
from langchain_core.outputs import LLMResult
from langchain_core.tools import BaseTool, StructuredTool, Tool
from langchain_core.utils.function_calling import convert_to_openai_tool
from langgraph.errors import GraphBubbleUp
from langgraph.prebuilt import ToolNode, ToolRuntime
from pydantic import ValidationError

from beaconlab.agents.own_loop.chat import Chat
from beaconlab.agents.own_loop.framework_tool import FrameworkTool, NeedsApproval
from beaconlab.agents.own_loop.relay import blocked_on, in_tool
from beaconlab.agents.provider_calls import (
    calls_in_blocks,
    calls_in_fields,
    dropped_calls,
    local_calls,
)
from beaconlab.agents.replies import arguments_text, read_reply
from beaconlab.core.link import CallResult, as_text, error_text
from beaconlab.core.messages import ToolCall, Usage
from beaconlab.errors import InputError

_watcher: ContextVar["_Watcher | None"] = ContextVar("watcher", default=None)
_wrappers: set[Callable[..., Any]] = set()
# A compiled graph has no hook for its prompt. So a replay edits the system message for the length
# of one model call, and all trials share that message.
_editing = Lock()


async def answer(graph: Any, tools: list[BaseTool], options: dict[str, Any], chat: Chat) -> Any:
    wrapped = {tool.name for tool in (*_tools_in(graph), *tools) if _wrap(tool)}
    _watcher.set(watcher := _Watcher(chat, wrapped))
    chat.relay.watched |= wrapped
    config = {"recursion_limit": 10_000, **options.get("config", {})}
    config["callbacks"] = [*config.get("callbacks", ()), watcher]
    thread = {"thread_id": chat.memory.setdefault("thread", uuid4().hex)}
    config["configurable"] = config.get("configurable", {}) | thread
    before = {} if graph.checkpointer else chat.memory.get("state", {})
    # With an id, a checkpointer does not add the message again after a retry.
    said = HumanMessage(chat.message, id=f"{thread['thread_id']}-{len(chat.messages)}")
    state = before | {"messages": [*before.get("messages", ()), said]}
    try:
        result = await graph.ainvoke(state, **{"context": chat.state, **options, "config": config})
    finally:
        watcher.restore_prompt()
    if "__interrupt__" in result:
        raise NeedsApproval
    chat.memory["state"] = result
    return result.get("structured_response") or str(result["messages"][-1].text)


class _Watcher(BaseCallbackHandler):
    """Its methods block, so LangChain runs them in a thread."""

    raise_error = True

    def __init__(self, chat: Chat, wrapped: set[str]) -> None:
        self._chat, self._wrapped = chat, wrapped
        self._nodes, self._offered = set[str](), set[str]()  # That have run; the models' tools.
        self._tickets: dict[UUID, Future[str | None]] = {}
        self._sent: dict[UUID, list[dict[str, Any]]] = {}  # The tools of each running model call.
        self._originals: list[tuple[SystemMessage, Any]] | None = None
        self.denial: str | None = None  # Of the running call. Beacon lets one run at a time.

    def on_chain_start(self, serialized: Any, inputs: Any, **more: Any) -> None:
        if node := (more.get("metadata") or {}).get("langgraph_node"):
            self._nodes |= {node} - {"__start__"}

    def on_chat_model_start(
        self, serialized: Any, messages: list[list[BaseMessage]], *, run_id: UUID, **more: Any
    ) -> None:
        # Another node may have done something that a retry would repeat.
        self._chat.may_restart = len(self._nodes) <= 1
        sent = self._sent[run_id] = (more.get("invocation_params") or {}).get("tools") or []
        self._offered |= {each.get("function", each).get("name") for each in sent}
        blocked_on(self._chat.relay.before_model())
        if self._chat.is_replay and self._originals is None:
            _editing.acquire()
            system = [each for each in messages[0] if isinstance(each, SystemMessage)]
            self._originals = [(each, each.content) for each in system]
            texts = self._chat.amend_parts([str(each.text) for each in system]) if system else []
            for message, text in zip(system, texts, strict=True):
                message.content = message.content if text == message.text else text
            if not self._chat.relay.is_running:  # The trial ended while this waited for the lock.
                self.restore_prompt()

    def restore_prompt(self) -> None:
        originals, self._originals = self._originals, None
        if originals is not None:
            for message, content in originals:
                message.content = content
            _editing.release()

    def on_llm_error(self, error: BaseException, **_: Any) -> None:
        self.restore_prompt()

    def on_llm_end(self, response: LLMResult, *, run_id: UUID, **_: Any) -> None:
        self.restore_prompt()
        if not (message := getattr(response.generations[0][0], "message", None)):
            return
        # What is offered as a tool, and is none of the graph's, is the form of an answer.
        forms = self._offered - self._wrapped - self._chat.known_tools if self._wrapped else ()
        calls = [
            ToolCall(each["id"] or "", each["name"] or "", arguments_text(each["args"]))
            for each in (*message.tool_calls, *message.invalid_tool_calls)
            if each["name"] not in forms
        ]
        blocks, ids = list(_blocks_of(message)), {each.id for each in calls}
        calls += (each for each in local_calls(blocks) if each.id not in ids)
        about, used = message.response_metadata, message.usage_metadata or {}
        stop = about.get("finish_reason") or about.get("stop_reason") or "end"
        cache = used.get("input_token_details", {})
        counts = used.get("input_tokens", 0), used.get("output_tokens", 0)
        read, written = cache.get("cache_read") or 0, cache.get("cache_creation") or 0
        thought = used.get("output_token_details", {}).get("reasoning") or 0
        usage = Usage(*counts, read, cache_write_tokens=written, reasoning_tokens=thought)
        is_answer = message.tool_calls and not calls
        reply = read_reply(str(message.text), calls, ["end" if is_answer else stop])
        reply = replace(reply, usage=usage, served_model=about.get("model_name"))
        # LangChain leaves some of a provider's calls out of the blocks.
        ran = calls_in_blocks(blocks) or calls_in_fields([message.additional_kwargs, about])
        self._chat.replied(reply, ran or dropped_calls(self._sent.pop(run_id, ())))

    def on_tool_start(
        self, serialized: dict[str, Any], input_str: str, *, run_id: UUID, **more: Any
    ) -> None:
        name, given = serialized["name"], more.get("inputs")
        if self._chat.relay.is_inner_step(name):
            return
        call = ToolCall("", name, as_text({"input": input_str} if given is None else given))
        self._tickets[run_id] = self._chat.relay.before_call(call)
        self.denial = blocked_on(self._tickets[run_id])
        if self.denial and name not in self._wrapped:
            raise InputError(
                f"{name} cannot be given a fault. Make it with @tool, and list it in the `tools` "
                "of `langgraph_agent`."
            )

    def on_tool_end(self, output: Any, *, run_id: UUID, **_: Any) -> None:
        has_failed = getattr(output, "status", None) == "error"
        result = CallResult(as_text(getattr(output, "content", output)), has_failed)
        if ticket := self._tickets.pop(run_id, None):
            self._chat.relay.after_call(ticket, result)

    def on_tool_error(self, error: BaseException, *, run_id: UUID, **_: Any) -> None:
        if ticket := self._tickets.pop(run_id, None):
            self._chat.relay.after_call(ticket, CallResult(error_text(error), has_raised=True))


def _blocks_of(message: AIMessage) -> Iterator[dict[str, Any]]:
    """Its standard blocks, or the provider's own where LangChain has none for them."""
    # Translating takes fields out of some blocks, and the graph still needs those.
    blocks: list[Any] = message.model_copy(deep=True).content_blocks
    for block in blocks:
        if block["type"] == "image" and str(block.get("id")).startswith("ig_"):
            yield {"type": "image_generation_call"}  # Of OpenAI's call, only the image is kept.
        else:
            yield block["value"] if block["type"] == "non_standard" else block


def _tools_in(graph: Any) -> Iterator[BaseTool]:
    for each in (graph, *(inner for _, inner in graph.get_subgraphs(recurse=True))):
        for node in each.nodes.values():
            if isinstance(node.bound, ToolNode):
                yield from node.bound.tools_by_name.values()


def _wrap(tool: BaseTool) -> bool:
    """Have a denial or an error become the tool's result, in a trial. False if it cannot be."""
    if not isinstance(tool, StructuredTool | Tool):
        return False

    def as_result(text: str) -> Any:
        return (text, None) if tool.response_format == "content_and_artifact" else text

    def after(error: Exception) -> Any:
        if not _watcher.get() or isinstance(error, GraphBubbleUp | ValidationError):
            raise error
        return as_result(error_text(error))

    if (function := tool.func) and function not in _wrappers:

        @wraps(function)
        def plain(*arguments: Any, **keywords: Any) -> Any:
            try:
                with in_tool():
                    return as_result(d) if (d := _denial()) else function(*arguments, **keywords)
            except Exception as error:
                return after(error)

        tool.func = plain
        _wrappers.add(plain)
    if (coroutine := tool.coroutine) and coroutine not in _wrappers:

        @wraps(coroutine)
        async def awaited(*arguments: Any, **keywords: Any) -> Any:
            try:
                if denial := _denial():
                    return as_result(denial)
                with in_tool():
                    return await coroutine(*arguments, **keywords)
            except Exception as error:
                return after(error)

        tool.coroutine = awaited
        _wrappers.add(awaited)
    return True


def _denial() -> str | None:
    return watcher.denial if (watcher := _watcher.get()) else None


def tool_of(tool: BaseTool) -> FrameworkTool:
    """Read a LangChain tool. If it takes a `ToolRuntime`, that has the trial's state as context."""
    function = getattr(tool, "func", None) or getattr(tool, "coroutine", None)
    hints = inspect.get_annotations(inspect.unwrap(function), eval_str=True) if function else {}
    runtimes = [name for name, each in hints.items() if ToolRuntime in (each, get_origin(each))]

    async def call(state: Any, arguments: dict[str, Any]) -> Any:
        runtime = ToolRuntime[Any, Any]({"messages": []}, state, {}, lambda _: None, "call", None)
        return await tool.ainvoke(arguments | dict.fromkeys(runtimes, runtime))

    parameters = convert_to_openai_tool(tool)["function"]["parameters"]
    return FrameworkTool(tool.name, tool.description, parameters, call, bool(runtimes))
