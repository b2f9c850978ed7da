"""Watches a Pydantic AI agent through a capability that is added to each of its runs."""

import asyncio
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

from pydantic_ai import RunContext, Tool
from pydantic_ai.agent import AbstractAgent
from pydantic_ai.capabilities import AbstractCapability
from pydantic_ai.exceptions import (
    ApprovalRequired,
    CallDeferred,
    ModelRetry,
    ToolFailed,
    ToolFailedError,
    ToolRetryError,
)
from pydantic_ai.messages import (
    InstructionPart,
    ModelRequest,
    ModelResponse,
    SystemPromptPart,
    ToolCallPart,
)
from pydantic_ai.models import ModelRequestContext
from pydantic_ai.models.test import TestModel
from pydantic_ai.output import OutputContext
from pydantic_ai.tools import DeferredToolRequests
from pydantic_ai.usage import RunUsage

from beaconlab.agents.native_tools import native_calls
from beaconlab.agents.own_loop.chat import Chat
from beaconlab.agents.own_loop.framework_tool import FrameworkTool, NeedsApproval
from beaconlab.agents.provider_calls import dropped_calls
from beaconlab.agents.replies import arguments_text, read_reply
from beaconlab.core.link import CallResult, as_text, error_text
from beaconlab.core.messages import ToolCall, Usage

# The framework turns these into a result for the model, or pauses the run.
_HANDLED = (ModelRetry, ToolRetryError, ToolFailed, ToolFailedError, ApprovalRequired, CallDeferred)


async def answer(agent: AbstractAgent[Any, Any], options: dict[str, Any], chat: Chat) -> Any:
    chat.may_restart = True
    given = {"deps": chat.state, **options}
    given["capabilities"] = [*given.get("capabilities", ()), _Watcher(chat)]
    result = await agent.run(chat.message, message_history=chat.memory.get("history"), **given)
    if isinstance(result.output, DeferredToolRequests):
        raise NeedsApproval
    chat.memory["history"] = result.all_messages()
    return result.output


@dataclass
class _Watcher(AbstractCapability[Any]):
    chat: Chat

    async def before_model_request(
        self, ctx: RunContext[Any], request_context: ModelRequestContext
    ) -> ModelRequestContext:
        return amended(request_context, self.chat) if self.chat.is_replay else request_context

    async def prepare_model_request(
        self, ctx: RunContext[Any], request_context: ModelRequestContext
    ) -> ModelRequestContext:
        await asyncio.wrap_future(self.chat.relay.before_model())
        return request_context

    async def after_model_request(
        self, ctx: RunContext[Any], *, request_context: ModelRequestContext, response: ModelResponse
    ) -> ModelResponse:
        # A call of an output tool is the agent's answer. If it runs a function, that is seen then.
        offered = request_context.model_request_parameters
        outputs = {each.name for each in offered.output_tools}
        for names in (self.chat.relay.offered, self.chat.relay.watched):
            names.update(each.name for each in offered.function_tools)
        calls = [_call_of(part) for part in response.tool_calls if part.tool_name not in outputs]
        stop = "end" if response.finish_reason in (None, "tool_call") else response.finish_reason
        reply = read_reply(response.text or "", calls, [stop], reasoning=response.thinking)
        if response.tool_calls and not calls:
            reply = replace(reply, stop="end")
        used = response.usage
        counts = used.input_tokens, used.output_tokens, used.cache_read_tokens
        usage = Usage(*counts, None, used.cache_write_tokens, used.output_reasoning_tokens)
        reply = replace(reply, usage=usage, served_model=response.model_name)
        settings: dict[str, Any] = {**(request_context.model_settings or {})}
        dropped = dropped_calls(settings.get("openai_native_tools", ()))
        self.chat.replied(reply, native_calls(response) or dropped)
        return response

    async def wrap_tool_execute(
        self, ctx: RunContext[Any], *, call: ToolCallPart, tool_def: Any, args: Any, handler: Any
    ) -> Any:
        return await self._watched(_call_of(call), partial(handler, args))

    async def wrap_output_process(
        self, ctx: RunContext[Any], *, output_context: OutputContext, output: Any, handler: Any
    ) -> Any:
        if not (output_context.has_function and (part := output_context.tool_call)):
            return await handler(output)
        call = replace(_call_of(part), name=output_context.function_name or part.tool_name)
        self.chat.relay.offered.add(call.name)
        return await self._watched(call, partial(handler, output))

    async def _watched(self, call: ToolCall, run: Callable[[], Awaitable[Any]]) -> Any:
        relay = self.chat.relay
        ticket = relay.before_call(call)
        try:
            result = await asyncio.wrap_future(ticket) or await run()
        except Exception as error:
            relay.after_call(ticket, CallResult(error_text(error), has_raised=True))
            if isinstance(error, _HANDLED):
                raise
            return error_text(error)
        relay.after_call(ticket, CallResult(as_text(getattr(result, "return_value", result))))
        return result


def _call_of(part: ToolCallPart) -> ToolCall:
    return ToolCall(part.tool_call_id, part.tool_name, arguments_text(part.args))


def amended(request: ModelRequestContext, chat: Chat) -> ModelRequestContext:
    """A copy of the request with a replay's change, in its system prompts or its instructions."""
    requests = [each for each in request.messages if isinstance(each, ModelRequest)]
    system = [p for each in requests for p in each.parts if isinstance(p, SystemPromptPart)]
    instructions = request.model_request_parameters.instruction_parts or []
    texts = chat.amend_parts([*(p.content for p in system), *(p.content for p in instructions)])
    new = {id(part): replace(part, content=text) for part, text in zip(system, texts, strict=False)}
    messages = [
        replace(each, parts=[new.get(id(part), part) for part in each.parts])
        if isinstance(each, ModelRequest)
        else each
        for each in request.messages
    ]
    parts = zip(instructions or [InstructionPart("")], texts[len(system) :], strict=False)
    reworded = [replace(part, content=text) for part, text in parts if text]
    parameters = replace(request.model_request_parameters, instruction_parts=reworded)
    return replace(request, messages=messages, model_request_parameters=parameters)


def tool_of(given: Any) -> FrameworkTool:
    """Read a `Tool`, or a function that takes a `RunContext`. Its `deps` are the trial's state."""
    tool: Tool[Any] = given if isinstance(given, Tool) else Tool(given)
    schema = tool.function_schema

    async def call(state: Any, arguments: dict[str, Any]) -> Any:
        context = RunContext(deps=state, model=TestModel(), usage=RunUsage())
        return await schema.call(schema.validator.validate_python(arguments), context)

    parameters = tool.tool_def.parameters_json_schema
    return FrameworkTool(tool.name, tool.description or "", parameters, call, tool.takes_ctx)
