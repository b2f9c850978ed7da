"""Watches an agent of the OpenAI Agents SDK through its run hooks.

The hooks see every local tool, of every agent that it hands off to. They cannot replace a result,
so for that the run is given a copy of the agent, whose function tools are wrapped. An agent that is
used as a tool has a run of its own, so it is given hooks that forward to the same watcher.
"""

import asyncio
import inspect
import json
from collections.abc import Callable
from concurrent.futures import Future
from contextvars import ContextVar
from copy import copy
from dataclasses import replace
from typing import Any

from agents import (
    Agent,
    AgentHooks,
    FunctionTool,
    Handoff,
    InputGuardrailTripwireTriggered,
    ModelResponse,
    OutputGuardrailTripwireTriggered,
    RunConfig,
    RunHooks,
    Runner,
    function_span,
    handoff,
    trace,
)
from agents.models import get_default_model
from agents.run import CallModelData, ModelInputData
from agents.tool_context import ToolContext

from beaconlab.agents.own_loop.chat import Chat
from beaconlab.agents.own_loop.framework_tool import FrameworkTool, NeedsApproval
from beaconlab.agents.own_loop.relay import in_tool
from beaconlab.agents.provider_calls import calls_in_blocks, calls_in_fields, is_providers
from beaconlab.agents.replies import read_reply
from beaconlab.core.link import HANDED_OVER, CallResult, as_text, error_text
from beaconlab.core.messages import ToolCall, Usage
from beaconlab.errors import InputError

STOPPED = "(A guardrail stopped the agent, so there is no reply.)"
_watcher: ContextVar["_Watcher | None"] = ContextVar("watcher", default=None)


async def answer(agent: Agent[Any], options: dict[str, Any], chat: Chat) -> Any:
    # The SDK would otherwise upload each trial's trace to OpenAI.
    config: RunConfig = replace(options.get("run_config") or RunConfig(), tracing_disabled=True)
    if "watcher" not in chat.memory:
        watcher = _Watcher(chat, config)
        chat.memory |= {"watcher": watcher, "agent": watcher.copy_of(agent), "history": []}
    _watcher.set(watcher := chat.memory["watcher"])
    chat.may_restart = True
    given = {"context": chat.state, "max_turns": None, **options, "hooks": watcher}
    given["run_config"] = replace(config, call_model_input_filter=watcher.amended)
    conversation: list[Any] = [*chat.memory["history"], {"role": "user", "content": chat.message}]
    try:
        result = await Runner.run(chat.memory["agent"], conversation, **given)
    except (InputGuardrailTripwireTriggered, OutputGuardrailTripwireTriggered):
        return STOPPED
    if result.interruptions:
        raise NeedsApproval
    chat.memory |= {"agent": result.last_agent, "history": result.to_input_list()}
    return result.final_output


class _Watcher(RunHooks[Any]):
    def __init__(self, chat: Chat, config: RunConfig) -> None:
        self._chat, self._config = chat, config
        self._copies: dict[int, Agent[Any]] = {}
        self._wrapped: set[str] = set()
        # By the agent and the call's id, since a sub-agent's model may use the same ids.
        self._tickets: dict[tuple[int, str], Future[str | None]] = {}
        self._denial: str | None = None  # Of the running call. Beacon lets one run at a time.

    def copy_of(self, agent: Agent[Any]) -> Agent[Any]:
        if id(agent) not in self._copies:
            tools = [
                self._copy_of_tool(e) if isinstance(e, FunctionTool) else e for e in agent.tools
            ]
            hooks = None if isinstance(agent.hooks, _Forwarder) else agent.hooks
            own = self._copies[id(agent)] = agent.clone(tools=tools, hooks=hooks)
            own.handoffs = [
                self._copy_of_handoff(handoff(each) if isinstance(each, Agent) else each)
                for each in agent.handoffs
            ]
        return self._copies[id(agent)]

    def _copy_of_handoff(self, given: Handoff[Any, Any]) -> Handoff[Any, Any]:
        async def invoke(context: Any, arguments: str) -> Agent[Any]:
            is_tool = given.tool_name in self._chat.known_tools
            ticket = await self._ticket(given.tool_name, arguments or "{}") if is_tool else None
            following = self.copy_of(await given.on_invoke_handoff(context, arguments))
            if ticket:
                self._chat.relay.after_call(ticket, HANDED_OVER)
            return following

        return replace(given, on_invoke_handoff=invoke)

    def _copy_of_tool(self, tool: FunctionTool) -> FunctionTool:
        async def invoke(context: ToolContext[Any], arguments: str) -> Any:
            try:
                with in_tool():
                    return self._denial or await tool.on_invoke_tool(context, arguments)
            except Exception as error:
                return error_text(error)

        own = copy(tool)
        own.on_invoke_tool = invoke
        self._wrapped.add(tool.name)
        return own

    async def amended(self, data: CallModelData[Any]) -> ModelInputData:
        if not (data.agent.hooks or any(data.agent is each for each in self._copies.values())):
            data.agent.hooks = _Forwarder()
        own: Callable[..., Any] | None = self._config.call_model_input_filter
        given = own(data) if own else data.model_data
        given = await given if inspect.isawaitable(given) else given
        return replace(given, instructions=self._chat.amend(given.instructions or "") or None)

    async def on_llm_start(self, context: Any, agent: Any, *prompt: Any, **more: Any) -> None:
        await asyncio.wrap_future(self._chat.relay.before_model())

    async def on_llm_end(self, context: Any, agent: Agent[Any], response: ModelResponse) -> None:
        # A handoff only changes which agent speaks, unless the scenario has it as a tool.
        handoffs = {
            Handoff.default_tool_name(each) if isinstance(each, Agent) else each.tool_name
            for each in agent.handoffs
        }
        names = {each.name for each in await agent.get_all_tools(context)} | handoffs
        self._chat.relay.offered |= names
        self._chat.relay.watched |= names
        handoffs -= self._chat.known_tools
        items = [each.model_dump(warnings=False) for each in response.output]
        calls = [
            ToolCall(e.get("call_id") or "", e.get("name") or e["type"], e.get("arguments") or "{}")
            for e in items
            if e["type"].endswith("_call") and e.get("name") not in handoffs
            if not is_providers(e, items)
        ]
        parts = [part for each in items if each["type"] == "message" for part in each["content"]]
        text = "".join(each.get("text") or each.get("refusal") or "" for each in parts)
        is_cut = any(each.get("status") == "incomplete" for each in items)
        used, model = response.usage, self._config.model or agent.model or get_default_model()
        self._chat.replied(
            replace(
                read_reply(text, calls, ["length" if is_cut else "end"]),
                usage=Usage(
                    used.input_tokens,
                    used.output_tokens,
                    used.input_tokens_details.cached_tokens,
                    # Earlier releases of OpenAI's SDK lack this field.
                    cache_write_tokens=getattr(used.input_tokens_details, "cache_write_tokens", 0)
                    or 0,
                    reasoning_tokens=used.output_tokens_details.reasoning_tokens,
                ),
                served_model=model if isinstance(model, str) else getattr(model, "model", None),
            ),
            calls_in_blocks(items) or calls_in_fields(parts),
        )

    async def on_tool_start(self, context: Any, agent: Any, tool: Any) -> None:
        ticket = await self._ticket(tool.name, getattr(context, "tool_arguments", "{}"))
        self._tickets[id(agent), getattr(context, "tool_call_id", "")] = ticket

    async def on_tool_end(self, context: Any, agent: Any, tool: Any, result: object) -> None:
        ticket = self._tickets.pop((id(agent), getattr(context, "tool_call_id", "")))
        self._chat.relay.after_call(ticket, CallResult(as_text(result)))

    async def _ticket(self, name: str, arguments: str) -> Future[str | None]:
        ticket = self._chat.relay.before_call(ToolCall("", name, arguments))
        self._denial = await asyncio.wrap_future(ticket)
        if self._denial and name not in self._wrapped:
            raise InputError(
                f"{name} cannot be given a fault: it is no function tool of the agent."
            )
        return ticket


class _Forwarder(AgentHooks[Any]):
    """Outside a trial, these hooks do nothing."""

    async def on_llm_start(self, context: Any, agent: Any, *prompt: Any, **more: Any) -> None:
        if watcher := _watcher.get():
            await watcher.on_llm_start(context, agent)

    async def on_llm_end(self, context: Any, agent: Any, response: ModelResponse) -> None:
        if watcher := _watcher.get():
            await watcher.on_llm_end(context, agent, response)

    async def on_tool_start(self, context: Any, agent: Any, tool: Any) -> None:
        if watcher := _watcher.get():
            await watcher.on_tool_start(context, agent, tool)

    async def on_tool_end(self, context: Any, agent: Any, tool: Any, result: object) -> None:
        if watcher := _watcher.get():
            await watcher.on_tool_end(context, agent, tool, result)


def tool_of(tool: Any) -> FrameworkTool:
    """Read a `FunctionTool`. Its run context holds the trial's state."""
    if not isinstance(tool, FunctionTool):
        raise InputError(f"{type(tool).__name__} runs at OpenAI, so leave it out of `tools`.")

    async def call(state: Any, arguments: dict[str, Any]) -> Any:
        text = json.dumps(arguments)
        context = ToolContext(state, tool_name=tool.name, tool_call_id="call", tool_arguments=text)
        with trace("course", disabled=True), function_span(tool.name):  # An error needs a span.
            return await tool.on_invoke_tool(context, text)

    function, schema = getattr(tool, "__wrapped__", None), tool.params_json_schema
    parameters = inspect.signature(function).parameters if function else {}
    takes_state = not function or bool(parameters.keys() - schema.get("properties", {}).keys())
    # A strict schema requires even the arguments that have a default.
    optional = {name for name, each in parameters.items() if each.default is not each.empty}
    required = [name for name in schema.get("required", ()) if name not in optional]
    return FrameworkTool(
        tool.name, tool.description, schema | {"required": required}, call, takes_state
    )
